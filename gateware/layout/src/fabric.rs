//! The ECP5's wires and switches.

use std::collections::HashMap;

use crate::Result;
use crate::chip::Point;
use crate::records::{
    DOWNHILL, List, Record, SPEED_GRADES, SWITCH_CLASSES, SWITCHES, TILE_TYPES, TYPE_OF_TILE,
    UPHILL, WIRES,
};

/// The database gives 0 for a switch that it has no timing for. Those must not look like bargains.
const LEAST_HOP_PS: u16 = 120;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Between tiles, or between such wires.
    Track,
    /// Leads from a cell's output, or only to a cell's input.
    Local,
    Clock,
}

/// An item of a nearby tile: a step in tile number, and an index there.
#[derive(Clone, Copy)]
struct Nearby(i16, u16);

#[derive(Clone, Copy)]
pub struct Switch {
    from: Nearby,
    to: Nearby,
    pub delay_ps: u16,
    pub ps_per_fanout: u8,
    /// Trades a LUT's input A or B with C or D, which a carry cell cannot do.
    pub crosses_pairs: bool,
}

struct WireKind<'a> {
    name: &'a str,
    downhill: Vec<Nearby>,
    uphill: Vec<Nearby>,
}

struct Tile {
    tile_type: usize,
    first_wire: u32,
    first_switch: u32,
}

#[derive(Clone, Copy)]
struct Wire {
    kind: u32,
    x: u8,
    y: u8,
    role: Role,
    /// From its tile to its far end.
    reach: (i8, i8),
}

/// Tiles of one type share the descriptions of their wires and switches.
pub struct Fabric<'a> {
    width: i32,
    tiles: Vec<Tile>,
    wires: Vec<Wire>,
    kinds: Vec<WireKind<'a>>,
    switches: Vec<Switch>,
    /// For each tile type.
    wire_by_name: Vec<HashMap<&'a str, u32>>,
}

impl<'a> Fabric<'a> {
    /// Delays are those of the slowest speed grade; the others are nearly in proportion.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let chip = Record::root(bytes);
        let width = chip.int(0);
        if !(1..256).contains(&width) || width.checked_mul(chip.int(4)) != Some(chip.int(8)) {
            return Err("this is not an ECP5 chip database".into());
        }
        let grade = chip.item(SPEED_GRADES, 0);
        let nearby =
            |step: Point, index: i16| Nearby((step.y * width + step.x) as i16, index as u16);
        let (mut kinds, mut switches, mut wire_by_name) = (Vec::new(), Vec::new(), Vec::new());
        let mut of_type = Vec::new();
        for tile_type in chip.list(TILE_TYPES) {
            let (first_kind, first_switch) = (kinds.len() as u32, switches.len() as u32);
            for wire in tile_type.list(WIRES) {
                let list =
                    |list: List| wire.list(list).map(|s| nearby(s.point(0), s.short(4))).collect();
                kinds.push(WireKind {
                    name: wire.text(0),
                    downhill: list(DOWNHILL),
                    uphill: list(UPHILL),
                });
            }
            for switch in tile_type.list(SWITCHES) {
                let class = grade.item(SWITCH_CLASSES, switch.short(12) as usize);
                let swap = switch.short(16);
                switches.push(Switch {
                    from: nearby(switch.point(0), switch.short(8)),
                    to: nearby(switch.point(4), switch.short(10)),
                    delay_ps: class.int(4) as u16,
                    ps_per_fanout: class.int(12).min(255) as u8,
                    crosses_pairs: swap & 0x4000 != 0 && (swap >> 1 ^ swap >> 3) & 1 != 0,
                });
            }
            wire_by_name.push(tile_type.list(WIRES).map(|wire| wire.text(0)).zip(0..).collect());
            of_type.push((first_kind..kinds.len() as u32, first_switch));
        }

        let (mut tiles, mut wires) = (Vec::new(), Vec::new());
        for (number, entry) in (0..).zip(chip.list(TYPE_OF_TILE)) {
            let tile_type = entry.int(0) as usize;
            let (own_kinds, first_switch) = of_type[tile_type].clone();
            tiles.push(Tile { tile_type, first_wire: wires.len() as u32, first_switch });
            wires.extend(own_kinds.map(|kind| {
                let name = kinds[kind as usize].name;
                let (x, y) = ((number % width) as u8, (number / width) as u8);
                Wire { kind, x, y, role: role(name), reach: reach(name) }
            }));
        }
        Ok(Self { width, tiles, wires, kinds, switches, wire_by_name })
    }

    pub fn wire_count(&self) -> usize {
        self.wires.len()
    }

    pub fn find(&self, at: Point, name: &str) -> Option<u32> {
        let tile = self.tiles.get((at.y * self.width + at.x) as usize)?;
        Some(tile.first_wire + self.wire_by_name[tile.tile_type].get(name)?)
    }

    pub fn role(&self, wire: u32) -> Role {
        self.wires[wire as usize].role
    }

    pub fn tile(&self, wire: u32) -> Point {
        let Wire { x, y, .. } = self.wires[wire as usize];
        Point { x: x.into(), y: y.into() }
    }

    pub fn far_end(&self, wire: u32) -> Point {
        let (tile, (x, y)) = (self.tile(wire), self.wires[wire as usize].reach);
        Point { x: tile.x + i32::from(x), y: tile.y + i32::from(y) }
    }

    pub fn downhill(&self, wire: u32) -> impl Iterator<Item = (u32, Switch)> {
        self.switches_at(wire, &self.kind(wire).downhill).map(|(tile, mut switch)| {
            let next = self.wire_near(tile, switch.to);
            if self.role(next) == Role::Track {
                switch.delay_ps = switch.delay_ps.max(LEAST_HOP_PS);
            }
            (next, switch)
        })
    }

    pub fn uphill(&self, wire: u32) -> impl Iterator<Item = u32> {
        let switches = self.switches_at(wire, &self.kind(wire).uphill);
        switches.map(|(tile, switch)| self.wire_near(tile, switch.from))
    }

    /// As nextpnr names it.
    pub fn wire_name(&self, wire: u32) -> String {
        let Point { x, y } = self.tile(wire);
        format!("X{x}/Y{y}/{}", self.kind(wire).name)
    }

    /// As nextpnr names it.
    pub fn switch_name(&self, from: u32, to: u32) -> Option<String> {
        let mut switches = self.switches_at(from, &self.kind(from).downhill);
        let (tile, _) = switches.find(|&(tile, switch)| self.wire_near(tile, switch.to) == to)?;
        let (x, y) = (tile % self.width, tile / self.width);
        let end = |wire: u32| {
            let at = self.tile(wire);
            format!("{}_{}_{}", at.x - x, at.y - y, self.kind(wire).name)
        };
        Some(format!("X{x}/Y{y}/{}->{}", end(from), end(to)))
    }

    fn kind(&self, wire: u32) -> &WireKind<'a> {
        &self.kinds[self.wires[wire as usize].kind as usize]
    }

    /// Each switch, with the number of its tile.
    fn switches_at(&self, wire: u32, list: &[Nearby]) -> impl Iterator<Item = (i32, Switch)> {
        let Point { x, y } = self.tile(wire);
        list.iter().map(move |&Nearby(step, index)| {
            let tile = y * self.width + x + i32::from(step);
            let first = self.tiles[tile as usize].first_switch;
            (tile, self.switches[(first + u32::from(index)) as usize])
        })
    }

    fn wire_near(&self, tile: i32, Nearby(step, index): Nearby) -> u32 {
        self.tiles[(tile + i32::from(step)) as usize].first_wire + u32::from(index)
    }
}

fn role(name: &str) -> Role {
    match name.get(..2) {
        Some("H0" | "V0") => Role::Track,
        Some("G_" | "L_" | "R_") => Role::Clock,
        _ => Role::Local,
    }
}

/// A track such as `H06E0003` spans six tiles eastwards, and belongs to the one in its middle.
fn reach(name: &str) -> (i8, i8) {
    let half = match name.get(..3) {
        Some("H06" | "V06") => 3,
        Some("H02" | "V02") => 1,
        _ => 0,
    };
    match name.get(3..4) {
        Some("E") => (half, 0),
        Some("W") => (-half, 0),
        Some("S") => (0, half),
        _ => (0, -half),
    }
}
