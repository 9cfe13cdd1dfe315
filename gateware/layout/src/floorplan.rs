//! Anneals the groups on a grid of slots, each one row high and one carry chain wide.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::Result;
use crate::anneal::{Heat, near};
use crate::chip::{Chip, Point};
use crate::design::{Design, Kind};
use crate::groups::Groups;
use crate::timing::{Timing, estimated_delays};

const STEPS: usize = 200;
const MOVES_PER_GROUP: usize = 400;
const HOT: f32 = 6000.0;
const COLD: f32 = 15.0;
/// The cost of a timed connection's squared length: the longest one sets the clock.
const STRETCH_COST: f32 = 0.08;
/// How many times more that is for one that has long been on the longest path.
const URGENT_STRETCH: f32 = 6.0;

/// For each group: a logic slot's first tile, a block RAM's site, or a pin's.
pub struct Floorplan {
    pub origins: Vec<Point>,
}

#[derive(Clone, Copy, Default)]
struct Tie {
    group: usize,
    per_tile: f32,
    per_square: f32,
}

struct Annealer {
    /// Slots row by row, then block RAMs.
    centres: Vec<Point>,
    occupant: Vec<Option<usize>>,
    /// The groups that can move, and their slots.
    slot_of: Vec<Option<usize>>,
    place: Vec<Point>,
    ties: Vec<Vec<Tie>>,
}

pub fn place(design: &Design, chip: &Chip, groups: &Groups, rng: &mut Rng) -> Result<Floorplan> {
    let width = groups.slot_tiles;
    let (columns, rows) = (chip.columns.len() / width, chip.rows.len());
    let logic_slots = columns * rows;
    let centre = |slot: usize| Point {
        x: chip.columns.start + (slot % columns * width + width / 2) as i32,
        y: chip.rows[slot / columns],
    };
    let centres = (0..logic_slots).map(centre).chain(chip.rams.iter().map(|ram| ram.0)).collect();
    let mut annealer = Annealer::new(design, groups, centres, logic_slots)?;

    let timing = Timing::new(design);
    let mut urgency = vec![0.0; design.connections.len()];
    let mut heat = Heat::new(HOT, COLD, STEPS, chip.columns.len() as f32);
    let count = groups.list.len();
    for step in 0..STEPS {
        let analysis = timing
            .analyse(&estimated_delays(design, |piece| annealer.place[groups.of_piece[piece]]));
        if step % 20 == 19 {
            eprintln!("words {}/{STEPS}: about {:.0} MHz", step + 1, 1e3 / analysis.longest_ns);
        }
        // Remembered, or a connection would spring back as soon as it was no longer the worst.
        urgency.iter_mut().zip(&analysis.urgency).for_each(|(old, new)| *old += 0.1 * (new - *old));
        annealer.tie(design, groups, |index| {
            let timed = f32::from(u8::from(analysis.lateness[index] > 0.0));
            STRETCH_COST * (timed + URGENT_STRETCH * urgency[index])
        });
        for _ in 0..MOVES_PER_GROUP * count {
            let group = rng.u32(..count as u32) as usize;
            let Some(slot) = annealer.slot_of[group] else { continue };
            let reach = heat.reach as usize;
            let target = if slot < logic_slots {
                near(slot / columns, reach, rows, rng) * columns
                    + near(slot % columns, reach / width, columns, rng)
            } else {
                logic_slots + rng.u32(..chip.rams.len() as u32) as usize
            };
            annealer.try_swap(group, slot, target, &mut heat, rng);
        }
        heat.cool(width as f32);
    }
    let origin = |(place, slot): (&Point, &Option<usize>)| match slot {
        Some(slot) if *slot < logic_slots => Point { x: place.x - width as i32 / 2, y: place.y },
        _ => *place,
    };
    Ok(Floorplan { origins: annealer.place.iter().zip(&annealer.slot_of).map(origin).collect() })
}

impl Annealer {
    fn new(
        design: &Design,
        groups: &Groups,
        centres: Vec<Point>,
        logic_slots: usize,
    ) -> Result<Self> {
        let kinds: Vec<_> = groups.list.iter().map(|g| design.other_kind(g.pieces[0])).collect();
        let ram_sites = centres.len() - logic_slots;
        for (kind, room, what) in
            [(None, logic_slots, "word slots"), (Some(Kind::Ram), ram_sites, "block RAMs")]
        {
            let needed = kinds.iter().filter(|other| **other == kind).count();
            eprintln!("{needed} of {room} {what}");
            if needed > room {
                return Err(
                    format!("the design needs {needed} {what}, and the chip has {room}").into()
                );
            }
        }
        let (mut logic, mut rams) = (0.., logic_slots..);
        let mut occupant = vec![None; centres.len()];
        let (mut slot_of, mut place) = (Vec::new(), Vec::new());
        for (group, kind) in kinds.into_iter().enumerate() {
            let (slot, fixed) = match kind {
                None => (logic.next(), Point::default()),
                Some(Kind::Fixed(point)) => (None, point),
                Some(_) => (rams.next(), Point::default()),
            };
            slot.inspect(|&slot| occupant[slot] = Some(group));
            slot_of.push(slot);
            place.push(slot.map_or(fixed, |slot| centres[slot]));
        }
        Ok(Self { centres, occupant, slot_of, place, ties: Vec::new() })
    }

    fn tie(&mut self, design: &Design, groups: &Groups, per_square: impl Fn(usize) -> f32) {
        let mut ties = vec![BTreeMap::<usize, Tie>::new(); groups.list.len()];
        for (index, from, to) in design.links() {
            let (from, to) = (groups.of_piece[from], groups.of_piece[to]);
            for (own, group) in [(from, to), (to, from)].into_iter().filter(|_| from != to) {
                let tie = ties[own].entry(group).or_insert(Tie { group, ..Tie::default() });
                tie.per_tile += design.connections[index].share;
                tie.per_square += per_square(index);
            }
        }
        self.ties = ties.into_iter().map(|ties| ties.into_values().collect()).collect();
    }

    /// What moving `group` to `to` would add, but for its tie to `partner`, which a swap keeps.
    fn added_cost(&self, group: usize, to: Point, partner: Option<usize>) -> f32 {
        let from = self.place[group];
        let change = |tie: &Tie| {
            let there = self.place[tie.group];
            let (old, new) = (from.distance(there), to.distance(there));
            (new - old) * (tie.per_tile + tie.per_square * (new + old))
        };
        self.ties[group].iter().filter(|tie| Some(tie.group) != partner).map(change).sum()
    }

    fn try_swap(
        &mut self,
        group: usize,
        slot: usize,
        target: usize,
        heat: &mut Heat,
        rng: &mut Rng,
    ) {
        let other = self.occupant[target];
        let added = self.added_cost(group, self.centres[target], other)
            + other.map_or(0.0, |other| self.added_cost(other, self.centres[slot], Some(group)));
        if slot != target && heat.accepts(added, rng) {
            self.occupant.swap(slot, target);
            for slot in [slot, target] {
                if let Some(moved) = self.occupant[slot] {
                    (self.slot_of[moved], self.place[moved]) = (Some(slot), self.centres[slot]);
                }
            }
        }
    }
}
