//! Finds the cheapest way from a net's wires to one more of its pins.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::chip::Point;
use crate::fabric::{Fabric, Role};

/// What a wire costs for being used at all, in the picoseconds that delay is counted in.
const TRACK_COST: f32 = 250.0;
const LOCAL_COST: f32 = 100.0;
/// More than the least that a tile of distance can cost: the search is much faster for it.
const ESTIMATE_PER_TILE: f32 = 75.0;
const ESTIMATE_PER_TURN: f32 = 60.0;
/// How far a path may stray from the rectangle between its ends.
const MARGIN: i32 = 9;
/// Local wires between a track and a pin.
const APPROACH_DEPTH: usize = 3;

/// A wire of a routed net.
#[derive(Clone, Copy)]
pub struct Hop {
    pub wire: u32,
    /// An index among the net's hops, lower than this one's. The source is its own parent.
    pub parent: usize,
    pub delay_ps: u16,
    pub ps_per_fanout: u8,
    /// From the net's source.
    pub arrival_ps: f32,
}

/// How contested each wire is, and has been.
pub struct Congestion {
    pub users: Vec<u8>,
    pub history: Vec<f32>,
    pub price_of_sharing: f32,
}

pub struct Goal {
    pub wire: u32,
    pub is_carry: bool,
    /// From 0, where only congestion counts, to nearly 1, where only delay does.
    pub haste: f32,
}

#[derive(Clone, Copy, Default)]
struct Visit {
    reached_in: u32,
    approach_in: u32,
    cost: f32,
    /// The wire before this one, or for a wire that the net has already, its hop.
    previous: u32,
    is_seed: bool,
}

pub struct Searcher<'a> {
    fabric: &'a Fabric<'a>,
    visits: Vec<Visit>,
    search: u32,
    queue: BinaryHeap<Reverse<(u32, u32)>>,
}

impl<'a> Searcher<'a> {
    pub fn new(fabric: &'a Fabric<'a>) -> Self {
        let visits = vec![Visit::default(); fabric.wire_count()];
        Self { fabric, visits, search: 0, queue: BinaryHeap::new() }
    }

    /// Adds a path to `tree`, and gives the index of its last hop.
    pub fn extend(
        &mut self,
        tree: &mut Vec<Hop>,
        goal: &Goal,
        congestion: &Congestion,
    ) -> Option<usize> {
        let fabric = self.fabric;
        self.search += 1;
        self.queue.clear();
        self.mark_approach(goal.wire, APPROACH_DEPTH);
        let target = fabric.tile(goal.wire);
        let estimate = |wire: u32| {
            let from = |at: Point| {
                let turn =
                    if at.x != target.x && at.y != target.y { ESTIMATE_PER_TURN } else { 0.0 };
                ESTIMATE_PER_TILE * at.distance(target) + turn
            };
            from(fabric.tile(wire)).min(from(fabric.far_end(wire)))
        };

        let mut anchor = (f32::INFINITY, target);
        for (index, hop) in (0..).zip(tree.iter()) {
            let cost = goal.haste * hop.arrival_ps;
            let visit = &mut self.visits[hop.wire as usize];
            (visit.reached_in, visit.cost, visit.previous, visit.is_seed) =
                (self.search, 0.0, index, true);
            let promise = cost + estimate(hop.wire);
            // A wire on its way into another pin leads nowhere else.
            if promise < anchor.0 && (index == 0 || fabric.role(hop.wire) == Role::Track) {
                anchor = (promise, fabric.tile(hop.wire));
            }
            self.queue.push(Reverse((promise.to_bits(), hop.wire)));
        }
        let within =
            |at: i32, a: i32, b: i32| (a.min(b) - MARGIN..=a.max(b) + MARGIN).contains(&at);
        let in_bounds =
            |at: Point| within(at.x, anchor.1.x, target.x) && within(at.y, anchor.1.y, target.y);

        while let Some(Reverse((promise, wire))) = self.queue.pop() {
            let visit = self.visits[wire as usize];
            if wire == goal.wire {
                return Some(self.graft(tree, wire));
            }
            let cost = if visit.is_seed {
                goal.haste * tree[visit.previous as usize].arrival_ps
            } else {
                visit.cost
            };
            if f32::from_bits(promise) > cost + estimate(wire) + 1.0
                || !in_bounds(fabric.tile(wire))
            {
                continue;
            }
            let on_track = fabric.role(wire) == Role::Track;
            for (next, switch) in fabric.downhill(wire) {
                let role = fabric.role(next);
                let seen = &mut self.visits[next as usize];
                let base = match role {
                    Role::Track => TRACK_COST,
                    Role::Local if !on_track || seen.approach_in == self.search => LOCAL_COST,
                    _ => continue,
                };
                if goal.is_carry && switch.crosses_pairs {
                    continue;
                }
                let sharing =
                    1.0 + congestion.price_of_sharing * f32::from(congestion.users[next as usize]);
                let contest = (base + congestion.history[next as usize]) * sharing;
                let delay = f32::from(switch.delay_ps) + f32::from(switch.ps_per_fanout);
                let cost = cost + goal.haste * delay + (1.0 - goal.haste) * contest;
                if seen.reached_in != self.search || cost < seen.cost {
                    (seen.reached_in, seen.cost, seen.previous, seen.is_seed) =
                        (self.search, cost, wire, false);
                    self.queue.push(Reverse(((cost + estimate(next)).to_bits(), next)));
                }
            }
        }
        None
    }

    /// Most of a track's switches lead into cells. Only those to this pin are worth taking.
    fn mark_approach(&mut self, wire: u32, depth: usize) {
        self.visits[wire as usize].approach_in = self.search;
        let fabric = self.fabric;
        for before in fabric.uphill(wire).filter(|_| depth > 0) {
            if fabric.role(before) == Role::Local {
                self.mark_approach(before, depth - 1);
            }
        }
    }

    fn graft(&self, tree: &mut Vec<Hop>, wire: u32) -> usize {
        let Visit { previous, is_seed, .. } = self.visits[wire as usize];
        if is_seed {
            return previous as usize;
        }
        let parent = self.graft(tree, previous);
        let taken = self.fabric.downhill(previous).find(|&(end, _)| end == wire);
        let (delay_ps, ps_per_fanout) =
            taken.map_or((0, 0), |(_, s)| (s.delay_ps, s.ps_per_fanout));
        let arrival_ps = tree[parent].arrival_ps + f32::from(delay_ps) + f32::from(ps_per_fanout);
        tree.push(Hop { wire, parent, delay_ps, ps_per_fanout, arrival_ps });
        tree.len() - 1
    }
}
