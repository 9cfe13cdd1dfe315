//! Gives each piece a logic cell near its group's slot, then anneals all but the carry chains.

use fastrand::Rng;

use crate::Result;
use crate::anneal::{Heat, near};
use crate::chip::{CELLS_PER_TILE, Chip, Point};
use crate::design::Design;
use crate::floorplan::Floorplan;
use crate::groups::Groups;
use crate::sites::{Occupants, Sites};
use crate::timing::{Timing, estimated_delays, wire_delay};

const STEPS: usize = 100;
const MOVES_PER_PIECE: usize = 30;
const HOT: f32 = 6.0;
const COLD: f32 = 0.15;
const WIDEST_REACH: f32 = 6.0;
/// Tiles of wire that a nanosecond is worth, on any timed path and on a lastingly urgent one.
const TIMED_WORTH: f32 = 2.0;
const URGENT_WORTH: f32 = 150.0;

pub fn place<'a>(
    design: &Design,
    chip: &'a Chip,
    groups: &Groups,
    plan: &Floorplan,
    rng: &mut Rng,
) -> Result<Sites<'a>> {
    let mut sites = Sites::new(design, chip);
    let mut movable = Vec::new();
    for (group, &origin) in groups.list.iter().zip(&plan.origins) {
        let (chain, rest) = group.pieces.split_at(group.chain_length);
        for (&piece, site) in chain.iter().zip(sites.first_in(origin).unwrap_or(0)..) {
            sites.set(site, occupants(design, piece));
        }
        for &piece in rest {
            sites.place[piece] = origin;
            movable.extend(design.other_kind(piece).is_none().then_some(piece));
        }
    }
    // Words first, for their own slots. Then like flip-flops together, so that they fill tiles.
    movable.sort_by_key(|&piece| {
        let group = groups.of_piece[piece];
        (!groups.list[group].is_word, group, design.controls(piece))
    });
    let offsets = offsets_by_distance(chip, groups.slot_tiles);
    for &piece in &movable {
        settle(&mut sites, piece, occupants(design, piece), &offsets)?;
    }
    Annealer { sites, design, ties: Vec::new() }.run(&movable, chip, rng)
}

fn occupants(design: &Design, piece: usize) -> Occupants {
    [design.pieces[piece].lut, design.pieces[piece].flip_flop].map(|cell| cell.map(|_| piece))
}

/// From a slot's first tile: the slot's own tiles, and then ever further ones.
fn offsets_by_distance(chip: &Chip, slot_tiles: usize) -> Vec<Point> {
    let reach = chip.columns.len() as i32;
    let mut offsets: Vec<Point> =
        (-reach..reach).flat_map(|x| (-reach..reach).map(move |y| Point { x, y })).collect();
    offsets.sort_by_key(|at| (at.x - at.x.clamp(0, slot_tiles as i32 - 1)).abs() + at.y.abs());
    offsets
}

fn settle(sites: &mut Sites<'_>, piece: usize, needs: Occupants, offsets: &[Point]) -> Result<()> {
    let origin = sites.place[piece];
    let site = offsets
        .iter()
        .filter_map(|at| sites.first_in(Point { x: origin.x + at.x, y: origin.y + at.y }))
        .flat_map(|first| first..first + CELLS_PER_TILE)
        .find(|&site| {
            (0..2).all(|part| needs[part].is_none() || sites.occupants[site][part].is_none())
                && sites.admits(site, needs[1])
        })
        .ok_or("the design has more logic than the chip has room for")?;
    sites.set(site, [0, 1].map(|part| needs[part].or(sites.occupants[site][part])));
    Ok(())
}

struct Tie {
    piece: usize,
    per_tile: f32,
    per_ns: f32,
}

struct Annealer<'a, 'd> {
    sites: Sites<'a>,
    design: &'d Design,
    ties: Vec<Vec<Tie>>,
}

impl<'a> Annealer<'a, '_> {
    fn run(mut self, movable: &[usize], chip: &Chip, rng: &mut Rng) -> Result<Sites<'a>> {
        let mut can_move = vec![false; self.design.pieces.len()];
        movable.iter().for_each(|&piece| can_move[piece] = true);
        self.ties.resize_with(can_move.len(), Vec::new);
        let timing = Timing::new(self.design);
        let mut urgency = vec![0.0; self.design.connections.len()];
        let mut heat = Heat::new(HOT, COLD, STEPS, WIDEST_REACH);
        let per_row = self.sites.per_row();
        for step in 0..STEPS {
            let analysis =
                timing.analyse(&estimated_delays(self.design, |piece| self.sites.place[piece]));
            if step % 10 == 9 {
                eprintln!("bits {}/{STEPS}: about {:.0} MHz", step + 1, 1e3 / analysis.longest_ns);
            }
            self.ties.iter_mut().for_each(Vec::clear);
            for (index, from, to) in self.design.links() {
                urgency[index] += 0.2 * (analysis.urgency[index] - urgency[index]);
                let timed = f32::from(u8::from(analysis.lateness[index] > 0.0));
                let per_ns = TIMED_WORTH * timed + URGENT_WORTH * urgency[index].powi(2);
                let per_tile = self.design.connections[index].share;
                self.ties[from].push(Tie { piece: to, per_tile, per_ns });
                self.ties[to].push(Tie { piece: from, per_tile, per_ns });
            }
            for &piece in std::iter::repeat_n(movable, MOVES_PER_PIECE).flatten() {
                let Some(site) = self.sites.site_of[piece] else { continue };
                let reach = heat.reach as usize;
                let target = near(site / per_row, reach, chip.rows.len(), rng) * per_row
                    + near(site % per_row, reach * CELLS_PER_TILE, per_row, rng);
                if site / CELLS_PER_TILE != target / CELLS_PER_TILE {
                    self.try_swap(piece, site, target, &can_move, &mut heat, rng);
                }
            }
            heat.cool(2.0);
        }
        Ok(self.sites)
    }

    fn try_swap(
        &mut self,
        piece: usize,
        site: usize,
        target: usize,
        can_move: &[bool],
        heat: &mut Heat,
        rng: &mut Rng,
    ) {
        let (here, there) = (self.sites.occupants[site], self.sites.occupants[target]);
        // A LUT and its flip-flop stay together, and then take the whole cell with them.
        let whole = here[0] == here[1] || (there[0].is_some() && there[0] == there[1]);
        let swapped = here.map(|occupant| whole || occupant == Some(piece));
        let moving = |from: Occupants| {
            let pieces = [0, 1].map(|part| from[part].filter(|_| swapped[part]));
            [pieces[0], pieces[1].filter(|_| pieces[0] != pieces[1])].into_iter().flatten()
        };
        if !moving(here).chain(moving(there)).all(|piece| can_move[piece]) {
            return;
        }
        let cost = |annealer: &Self| -> f32 {
            moving(here).chain(moving(there)).map(|piece| annealer.cost(piece)).sum()
        };
        let before = cost(self);
        let (from, to) = (self.sites.place[piece], self.sites.point(target));
        let put = |sites: &mut Sites<'_>, first: Point, second: Point| {
            moving(here).for_each(|piece| sites.place[piece] = first);
            moving(there).for_each(|piece| sites.place[piece] = second);
        };
        put(&mut self.sites, to, from);
        let legal = |sites: &Sites<'_>| {
            !swapped[1] || (sites.admits(target, here[1]) && sites.admits(site, there[1]))
        };
        if heat.accepts(cost(self) - before, rng) && legal(&self.sites) {
            self.sites.set(site, [0, 1].map(|i| if swapped[i] { there[i] } else { here[i] }));
            self.sites.set(target, [0, 1].map(|i| if swapped[i] { here[i] } else { there[i] }));
        } else {
            put(&mut self.sites, from, to);
        }
    }

    fn cost(&self, piece: usize) -> f32 {
        let here = self.sites.place[piece];
        let cost = |tie: &Tie| {
            let there = self.sites.place[tie.piece];
            tie.per_tile * here.distance(there) + tie.per_ns * wire_delay(here, there)
        };
        self.ties[piece].iter().map(cost).sum()
    }
}
