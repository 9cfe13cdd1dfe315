//! Takes a session between mining and known-answer tests: at the start, whenever the number of
//! lanes changes, after a run of wrong results, and every few minutes.
//!
//! Frames are checked and sent again until they arrive whole, so a bad line cannot fail a test.

use std::time::{Duration, Instant};

use super::{
    exchange::Ask,
    lanes::Lanes,
    session::{Mode, Session},
};
use crate::{Fault, backlog::Backlog, self_test::SelfTest};

/// A test idles the lanes for a few polls, so this keeps its cost to about a thousandth.
const TEST_INTERVAL: Duration = Duration::from_secs(300);

pub struct Supervisor {
    pub session: Session,
    test: Option<SelfTest>,
    next_test: Instant,
    /// What the device was last told, or chose for itself.
    device_lanes: u8,
    baud: Option<u32>,
    is_up: bool,
}

impl Supervisor {
    pub fn new(session: Session, baud: Option<u32>, now: Instant) -> Self {
        let device_lanes = session.profile.default_lanes();
        Self { session, test: None, next_test: now, device_lanes, baud, is_up: false }
    }

    /// The session, and the books that its jobs belong to.
    pub fn books<'a>(&'a mut self, real: &'a mut Backlog) -> (&'a mut Session, &'a mut Backlog) {
        (&mut self.session, self.test.as_mut().map_or(real, |test| &mut test.backlog))
    }

    /// The next request, if one is due.
    pub fn ask(
        &mut self,
        now: Instant,
        round_trip: Duration,
        lanes: &mut Lanes,
        backlog: &mut Backlog,
    ) -> Result<Option<Ask>, Fault> {
        let goal = self.session.profile.lanes_for(backlog.wanted_lanes);
        lanes.aim_at(goal);
        if self.session.is_idle() && self.conclude_test(now, lanes, backlog)? {
            backlog.counters.running_lanes = self.device_lanes;
            if !std::mem::replace(&mut self.is_up, true) {
                backlog.go_up(self.session.profile.describe(goal, self.baud));
            }
        }
        if self.session.mode == Mode::Mining {
            let is_suspect = now < self.next_test
                && lanes.steer(!self.session.is_idle(), &backlog.counters, now);
            if is_suspect || now >= self.next_test || lanes.running != self.device_lanes {
                self.session.mode = Mode::Draining;
            }
        }
        // Only now, since queued jobs would run on a new lane before it had been tested.
        if self.session.mode == Mode::Draining && self.session.is_idle() {
            self.start_test(lanes.running);
            if std::mem::replace(&mut self.device_lanes, lanes.running) != lanes.running {
                return Ok(Some(Ask::SetLanes(lanes.running)));
            }
        }
        let (session, books) = self.books(backlog);
        session.ask(now, round_trip, books)
    }

    fn start_test(&mut self, lanes: u8) {
        let profile = &self.session.profile;
        // With no filter, every digest is checked all the way to its hash.
        let (per_lane, zero_bits) = if profile.streams { (6, 0) } else { (256, 5) };
        let nonces = per_lane * u32::from(lanes.max(2));
        self.test = Some(SelfTest::new(profile.algorithm, nonces, zero_bits));
        self.session.mode = Mode::Testing;
    }

    /// Gives whether a test has just been passed. One that fails is tried with fewer lanes.
    fn conclude_test(
        &mut self,
        now: Instant,
        lanes: &mut Lanes,
        backlog: &Backlog,
    ) -> Result<bool, Fault> {
        let Some(test) = &mut self.test else { return Ok(false) };
        let mode = match test.passed() {
            Ok(false) => return Ok(false),
            Ok(true) => Mode::Mining,
            Err(_) if lanes.running < self.device_lanes => Mode::Draining,
            Err(fault) if lanes.back_off(&fault.to_string(), now) => Mode::Draining,
            Err(fault) => return Err(fault),
        };
        (self.test, self.session.mode, self.next_test) = (None, mode, now + TEST_INTERVAL);
        lanes.proven(&backlog.counters, now);
        Ok(mode == Mode::Mining)
    }
}
