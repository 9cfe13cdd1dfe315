//! Decides which pools to be connected to, and which to mine at. It touches no socket or clock.

mod backoff;
mod session;
mod source;
mod standing;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use blakesmith_stratum::{Event, Job, Share};
use source::Source;

use crate::{
    net::Arrival,
    settings::{Pool, Url},
    snapshot,
};

/// How long the miner stays without work before it dials every pool at once.
const HEAD_START: Duration = Duration::from_secs(2);
/// How long a pool that has been left may stay connected to take its last shares.
const DRAIN_TIME: Duration = Duration::from_secs(120);
const LONGEST_SLEEP: Duration = Duration::from_secs(3600);

/// What to do with a pool's connection.
#[derive(Debug, PartialEq)]
pub enum Order {
    Dial(Url),
    Send(Vec<u8>),
    HangUp,
}

pub enum Report {
    Session(Event),
    /// The pool has failed, for a cause that it did not have just before. It is fit to print.
    Down(String),
}

/// Call [`poll`](Self::poll) after every input and at each [`deadline`](Self::deadline). Pools are
/// known by their index, and the lowest has priority.
pub struct Pools {
    sources: Vec<Source>,
    active: Option<usize>,
    switched_at: Instant,
    /// Since when there has been no pool worth staying at.
    searching_since: Option<Instant>,
    polled_at: Instant,
}

impl Pools {
    pub fn new(pools: &[Pool], seed: u64, now: Instant) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let sources = pools.iter().map(|pool| Source::new(pool.clone(), random.fork(), now));
        Self {
            sources: sources.collect(),
            active: None,
            switched_at: now,
            searching_since: Some(now),
            polled_at: now,
        }
    }

    pub fn on_arrival(&mut self, pool: usize, arrival: Arrival, now: Instant) {
        self.sources[pool].on_arrival(arrival, now);
    }

    /// The share comes back in exactly one verdict.
    pub fn submit(&mut self, pool: usize, share: Share) {
        self.sources[pool].submit(share);
    }

    pub fn poll(&mut self, now: Instant) {
        self.polled_at = now;
        self.sources.iter_mut().for_each(|source| source.poll(now));
        let chosen = self.choose(now);
        if chosen != self.active {
            (self.active, self.switched_at) = (chosen, now);
            for (index, source) in self.sources.iter_mut().enumerate() {
                source.is_active = chosen == Some(index);
            }
        }
        let is_content = chosen.is_some_and(|pool| !self.sources[pool].standing.is_benched(now));
        self.searching_since = (!is_content).then(|| self.searching_since.unwrap_or(now));
        let wanted = self.wanted(now);
        self.sources[..wanted].iter_mut().for_each(|source| source.dial_if_due(now));
    }

    /// Hangs up on pools behind the active one, once `is_drained` says that no share is to come.
    pub fn retire_spares(&mut self, now: Instant, is_drained: impl Fn(usize) -> bool) {
        if self.searching_since.is_none() {
            for pool in self.wanted(now)..self.sources.len() {
                if is_drained(pool) || now >= self.switched_at + DRAIN_TIME {
                    self.sources[pool].retire(now);
                }
            }
        }
    }

    /// Hangs up on every pool, and settles every share.
    pub fn close(&mut self, now: Instant) {
        self.sources.iter_mut().for_each(|source| source.retire(now));
    }

    /// The active pool and its newest job.
    pub fn work(&self) -> Option<(usize, &Arc<Job>)> {
        self.active.and_then(|pool| Some((pool, self.sources[pool].job()?)))
    }

    pub fn deadline(&self) -> Instant {
        let own =
            [self.searching_since.map(|at| at + HEAD_START), Some(self.switched_at + DRAIN_TIME)];
        let timers = self.sources.iter().flat_map(Source::timers).chain(own).flatten();
        timers.filter(|&at| at > self.polled_at).fold(self.polled_at + LONGEST_SLEEP, Instant::min)
    }

    pub fn take_orders(&mut self) -> Vec<(usize, Order)> {
        self.gather(|source| &mut source.orders)
    }

    pub fn take_reports(&mut self) -> Vec<(usize, Report)> {
        self.gather(|source| &mut source.reports)
    }

    pub fn describe(&self, started: Instant) -> impl Iterator<Item = snapshot::Pool> {
        self.sources.iter().map(move |source| source.describe(started))
    }

    fn gather<T>(&mut self, queue: fn(&mut Source) -> &mut Vec<T>) -> Vec<(usize, T)> {
        let sources = self.sources.iter_mut().enumerate();
        sources
            .flat_map(|(pool, source)| queue(source).drain(..).map(move |it| (pool, it)))
            .collect()
    }

    fn choose(&self, now: Instant) -> Option<usize> {
        let has_work = |source: &Source| source.job().is_some();
        let is_fit = |source: &Source| has_work(source) && !source.standing.is_benched(now);
        let is_proven = |source: &Source| source.proven_at().is_some_and(|at| now >= at);
        let first = |test: &dyn Fn(&Source) -> bool| self.sources.iter().position(test);
        if self.active.is_some_and(|pool| is_fit(&self.sources[pool])) {
            first(&|source| source.is_active || is_fit(source) && is_proven(source))
        } else {
            first(&is_fit).or_else(|| first(&has_work))
        }
    }

    /// How many pools, from the first, should be connected.
    fn wanted(&self, now: Instant) -> usize {
        let has_hope = |source: &Source| !source.has_failed() && !source.standing.is_benched(now);
        let last = match self.searching_since {
            None => self.active,
            Some(since) if now < since + HEAD_START => self.sources.iter().position(has_hope),
            Some(_) => None,
        };
        last.map_or(self.sources.len(), |last| last + 1)
    }
}
