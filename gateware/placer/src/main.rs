//! `blakesmith-placer PACKED.json TILEGRID.json SEED OUTPUT.json`
//!
//! Places what nextpnr has packed, and writes the site of each cell. A hash pipeline is a thousand
//! words rather than thirty thousand bits, so the words are placed first and the bits only tidied.

mod anneal;
mod chip;
mod design;
mod detail;
mod floorplan;
mod groups;
mod sites;
mod timing;

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::process::ExitCode;

use crate::chip::Chip;
use crate::design::Design;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn place(design: &Design, chip: &Chip, seed: u64) -> Result<BTreeMap<String, String>> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let groups = groups::find(design);
    let plan = floorplan::place(design, chip, &groups, &mut rng)?;
    let sites = detail::place(design, chip, &groups, &plan, &mut rng)?;
    Ok(sites.bel_names(design))
}

fn run() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [packed, tile_grid, seed, output] = arguments.as_slice() else {
        return Err("usage: blakesmith-placer PACKED.json TILEGRID.json SEED OUTPUT.json".into());
    };
    let design = Design::parse(&fs::read_to_string(packed)?)?;
    let chip = Chip::parse(&fs::read_to_string(tile_grid)?)?;
    Ok(fs::write(output, serde_json::to_string(&place(&design, &chip, seed.parse()?)?)?)?)
}

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
