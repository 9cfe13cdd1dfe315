//! Negotiated routing: nets may share a wire at first, and its price rises until none do.
//!
//! McMurchie and Ebeling, "PathFinder: a negotiation-based performance-driven router for FPGAs".

use std::collections::BTreeMap;

use crate::Result;
use crate::design::{Design, Kind};
use crate::fabric::Fabric;
use crate::pins::Pins;
use crate::search::{Congestion, Goal, Hop, Searcher};
use crate::timing::Timing;

const MAX_ROUNDS: usize = 400;
const FIRST_PRICE: f32 = 0.5;
const PRICE_GROWTH: f32 = 1.3;
const HIGHEST_PRICE: f32 = 30.0;
/// Picoseconds added to a wire's cost, for good, each round that it is shared.
const HISTORY_STEP: f32 = 100.0;
const MOST_HASTE: f32 = 0.98;
/// Paths within this share of the longest are routed afresh.
const NEARLY_LONGEST: f32 = 0.94;
const NEARLY_SETTLED: usize = 50;
/// The best legal result of this many rounds is kept.
const POLISHING_ROUNDS: usize = 80;

#[derive(Clone)]
struct Sink {
    connection: usize,
    wire: u32,
    is_carry: bool,
    hop: Option<usize>,
}

#[derive(Clone)]
struct Net {
    tree: Vec<Hop>,
    sinks: Vec<Sink>,
}

/// Gives each net's route as nextpnr's `ROUTING` attribute, by net number.
pub fn route(
    design: &Design,
    fabric: &Fabric<'_>,
    pins: &Pins<'_>,
) -> Result<BTreeMap<u32, String>> {
    let mut nets = nets(design, pins)?;
    let wires = fabric.wire_count();
    let mut congestion = Congestion {
        users: vec![0; wires],
        history: vec![0.0; wires],
        price_of_sharing: FIRST_PRICE,
    };
    let mut searcher = Searcher::new(fabric);
    let timing = Timing::new(design);
    let mut delays = pins.estimated_delays();
    let mut haste = vec![0.0_f32; design.connections.len()];
    let mut analysis = timing.analyse(&delays);

    let mut hurrying = true;
    let mut best: Option<(f32, BTreeMap<u32, Net>)> = None;
    for round in 1..=MAX_ROUNDS {
        // It rises at once and falls slowly, or two paths would take turns at being the longest.
        for (haste, urgency) in haste.iter_mut().zip(&analysis.urgency) {
            *haste = (0.98 * *haste).max(urgency.sqrt()).min(MOST_HASTE);
        }
        let hurry = |sink: &Sink| hurrying && analysis.lateness[sink.connection] > NEARLY_LONGEST;
        for (number, net) in &mut nets {
            net.rip_up(&mut congestion, hurry);
            net.complete(&mut searcher, &mut congestion, &haste)
                .ok_or(format!("net {number} has no route"))?;
            net.measure(&mut delays);
        }
        analysis = timing.analyse(&delays);

        let mut shared = 0;
        for (history, _) in
            congestion.history.iter_mut().zip(&congestion.users).filter(|(_, users)| **users > 1)
        {
            *history += HISTORY_STEP;
            shared += 1;
        }
        eprintln!(
            "round {round}: {shared} wires shared, about {:.0} MHz",
            1e3 / analysis.longest_ns
        );
        if shared == 0 && best.as_ref().is_none_or(|best| analysis.longest_ns < best.0) {
            best = Some((analysis.longest_ns, nets.clone()));
        }
        if let Some((_, nets)) = best.as_ref().filter(|_| round >= POLISHING_ROUNDS) {
            return Ok(nets.iter().map(|(&number, net)| (number, net.describe(fabric))).collect());
        }
        // Hurrying upsets other nets, so near the end it waits until they have settled.
        hurrying = shared == 0 || shared > NEARLY_SETTLED;
        congestion.price_of_sharing =
            (congestion.price_of_sharing * PRICE_GROWTH).min(HIGHEST_PRICE);
    }
    Err("the design is too congested to route: try fewer lanes or another seed".into())
}

/// Every net that touches logic, since one left for later could find its way blocked.
fn nets(design: &Design, pins: &Pins<'_>) -> Result<BTreeMap<u32, Net>> {
    let mut nets = BTreeMap::new();
    for (index, connection) in design.connections.iter().enumerate() {
        let is_fixed = |cell: usize| matches!(design.cells[cell].kind, Kind::Fixed(_));
        if is_fixed(connection.from) && is_fixed(connection.to) {
            continue;
        }
        let wire = pins.wire(connection.from, &connection.from_port)?;
        let source = Hop { wire, parent: 0, delay_ps: 0, ps_per_fanout: 0, arrival_ps: 0.0 };
        let net =
            nets.entry(connection.net).or_insert(Net { tree: vec![source], sinks: Vec::new() });
        net.sinks.push(Sink {
            connection: index,
            wire: pins.wire(connection.to, &connection.to_port)?,
            is_carry: design.cells[connection.to].kind == Kind::Carry,
            hop: None,
        });
    }
    Ok(nets)
}

impl Net {
    /// Drops the paths that share a wire or must be hurried, and keeps the rest.
    fn rip_up(&mut self, congestion: &mut Congestion, hurry: impl Fn(&Sink) -> bool) {
        let is_shared = |hop: &Hop| congestion.users[hop.wire as usize] > 1;
        if !self.tree.iter().any(is_shared) && !self.sinks.iter().any(&hurry) {
            return;
        }
        let mut spoilt = vec![false; self.tree.len()];
        for (index, hop) in self.tree.iter().enumerate().skip(1) {
            spoilt[index] = spoilt[hop.parent] || is_shared(hop);
        }
        let mut kept = vec![false; self.tree.len()];
        kept[0] = true;
        // A hurried pin gets first pick, so the others must not hold it to their trunk.
        let start_over = self.sinks.len() < 64 && self.sinks.iter().any(&hurry);
        for sink in &mut self.sinks {
            sink.hop = sink.hop.filter(|&hop| !start_over && !spoilt[hop] && !hurry(sink));
            let mut hop = sink.hop.unwrap_or(0);
            while !std::mem::replace(&mut kept[hop], true) {
                hop = self.tree[hop].parent;
            }
        }
        let mut renumbered = vec![0; self.tree.len()];
        for (index, hop) in std::mem::take(&mut self.tree).into_iter().enumerate() {
            if kept[index] {
                renumbered[index] = self.tree.len();
                self.tree.push(Hop { parent: renumbered[hop.parent], ..hop });
            } else {
                congestion.users[hop.wire as usize] -= 1;
            }
        }
        self.sinks.iter_mut().for_each(|sink| sink.hop = sink.hop.map(|hop| renumbered[hop]));
    }

    fn complete(
        &mut self,
        searcher: &mut Searcher<'_>,
        congestion: &mut Congestion,
        haste: &[f32],
    ) -> Option<()> {
        let mut missing: Vec<&mut Sink> =
            self.sinks.iter_mut().filter(|sink| sink.hop.is_none()).collect();
        missing.sort_by(|a, b| haste[b.connection].total_cmp(&haste[a.connection]));
        for sink in missing {
            let known = self.tree.len();
            let goal =
                Goal { wire: sink.wire, is_carry: sink.is_carry, haste: haste[sink.connection] };
            sink.hop = Some(searcher.extend(&mut self.tree, &goal, congestion)?);
            self.tree[known..].iter().for_each(|hop| congestion.users[hop.wire as usize] += 1);
        }
        Some(())
    }

    /// A wire is slower for each switch that it drives.
    fn measure(&mut self, delays_ns: &mut [f32]) {
        let mut fanout = vec![0.0; self.tree.len()];
        self.tree.iter().skip(1).for_each(|hop| fanout[hop.parent] += 1.0);
        for index in 1..self.tree.len() {
            let Hop { parent, delay_ps, ps_per_fanout, .. } = self.tree[index];
            let own = f32::from(delay_ps) + fanout[parent] * f32::from(ps_per_fanout);
            self.tree[index].arrival_ps = self.tree[parent].arrival_ps + own;
        }
        for sink in &self.sinks {
            delays_ns[sink.connection] = self.tree[sink.hop.unwrap_or(0)].arrival_ps / 1e3;
        }
    }

    /// `wire;switch;strength` for each hop. Strength 4 stops nextpnr from moving it.
    fn describe(&self, fabric: &Fabric<'_>) -> String {
        let entry = |hop: &Hop| {
            let switch =
                fabric.switch_name(self.tree[hop.parent].wire, hop.wire).unwrap_or_default();
            format!("{};{switch};4", fabric.wire_name(hop.wire))
        };
        self.tree.iter().map(entry).collect::<Vec<_>>().join(";")
    }
}
