//! The wire at each port of a placed cell.

use std::collections::BTreeMap;

use crate::Result;
use crate::chip::Point;
use crate::design::{Design, Kind, tile_of};
use crate::fabric::Fabric;
use crate::timing::estimated_delays;

pub struct Pins<'a> {
    design: &'a Design,
    fabric: &'a Fabric<'a>,
    /// For each piece, its tile and which logic cell of that tile it is in.
    places: Vec<(Point, usize)>,
}

impl<'a> Pins<'a> {
    pub fn new(
        design: &'a Design,
        fabric: &'a Fabric<'a>,
        sites: &BTreeMap<String, String>,
    ) -> Self {
        let mut places = vec![(Point::default(), 0); design.pieces.len()];
        for cell in &design.cells {
            if let Some(site) = sites.get(&cell.name).or(cell.site.as_ref()) {
                let slice =
                    ["SLICEA", "SLICEB", "SLICEC", "SLICED"].iter().position(|s| site.contains(s));
                let index = 2 * slice.unwrap_or(0) + usize::from(site.ends_with('1'));
                places[cell.piece] = (tile_of(site).unwrap_or_default(), index);
            }
        }
        Self { design, fabric, places }
    }

    pub fn estimated_delays(&self) -> Vec<f32> {
        estimated_delays(self.design, |piece| self.places[piece].0)
    }

    pub fn wire(&self, cell: usize, port: &str) -> Result<u32> {
        let cell = &self.design.cells[cell];
        let (tile, index) = self.places[cell.piece];
        let slice = ["A", "B", "C", "D"][index / 2];
        let fixed = cell.site.as_deref().and_then(|site| site.rsplit('/').next()).unwrap_or("");
        let name = match (port, index) {
            ("I", _) if fixed.starts_with("PIO") => format!("PADDO{}_PIO", &fixed[3..]),
            ("O", _) if fixed.starts_with("PIO") => format!("JPADDI{}_PIO", &fixed[3..]),
            _ if fixed.starts_with("EHXPLL") => format!("J{port}_PLL"),
            _ if fixed == "DTR" => format!("J{port}_DTR"),
            _ if cell.kind == Kind::Ram => format!("J{port}_EBR"),
            ("FCI", 0) | ("FCO", 7) => format!("{port}_SLICE"),
            ("FCI", 1 | 3 | 5 | 7) | ("FCO", 0 | 2 | 4 | 6) => format!("FCI{slice}1_SLICE"),
            ("FCI" | "FCO", _) => format!("{port}{slice}_SLICE"),
            ("CE" | "LSR", _) => format!("{port}{}_SLICE", index / 2),
            _ => format!("{port}{index}_SLICE"),
        };
        Ok(self.fabric.find(tile, &name).ok_or(format!("{} has no wire {name}", cell.name))?)
    }
}
