//! How many lanes a board may run: one more at a time, and fewer after any sign of strain.

use std::time::{Duration, Instant};

use crate::Counters;

/// How long each number of lanes must hash before another joins.
const STEP_TIME: Duration = Duration::from_secs(2);
/// After this long without work, the supply is spared a step from nothing to everything.
const COLD_TIME: Duration = Duration::from_secs(10);
const REVIEW_INTERVAL: Duration = Duration::from_secs(10);
/// Between two reviews. One stray error is no reason to give up a lane.
const TOO_MANY_ERRORS: u64 = 3;
/// Both are steps of the ECP5's sensor, below the gateware's own trip at 85.
const WARM_CELSIUS: i16 = 76;
const HOT_CELSIUS: i16 = 80;
/// Once is a pulled cable. Twice within this time is a pattern.
const VANISHING_MEMORY: Duration = Duration::from_secs(600);
/// How long a lane that was given up stays off. It doubles each time.
const SHORTEST_REST: Duration = Duration::from_secs(600);
const LONGEST_REST: Duration = Duration::from_secs(6 * 3600);

/// It outlives connections, since a board that has just restarted is no stronger than before.
pub struct Lanes {
    pub running: u8,
    goal: u8,
    /// The most that may run, until a time.
    ceiling: Option<(u8, Instant)>,
    rest: Duration,
    steady_since: Instant,
    last_loaded: Instant,
    /// When, and the count of hardware errors then.
    last_review: (Instant, u64),
    last_vanished: Option<Instant>,
}

impl Lanes {
    pub fn new(now: Instant) -> Self {
        Self {
            running: 1,
            goal: 1,
            ceiling: None,
            rest: SHORTEST_REST / 2,
            steady_since: now,
            last_loaded: now,
            last_review: (now, 0),
            last_vanished: None,
        }
    }

    /// A new goal is the user's word, and overrules what was learnt.
    pub fn aim_at(&mut self, goal: u8) {
        if std::mem::replace(&mut self.goal, goal) != goal {
            (self.ceiling, self.rest) = (None, SHORTEST_REST / 2);
        }
        self.running = self.running.min(goal);
    }

    /// The running lanes have passed a test.
    pub fn proven(&mut self, counters: &Counters, now: Instant) {
        (self.steady_since, self.last_loaded) = (now, now);
        self.last_review = (now, counters.hardware_errors);
    }

    /// Gives whether the board is making errors, and so should be tested.
    pub fn steer(&mut self, is_loaded: bool, counters: &Counters, now: Instant) -> bool {
        self.ceiling.take_if(|(_, until)| now >= *until);
        let errors = counters.hardware_errors - self.last_review.1;
        let celsius = counters.celsius.unwrap_or(0);
        if now >= self.last_review.0 + REVIEW_INTERVAL {
            self.last_review = (now, counters.hardware_errors);
            if errors >= TOO_MANY_ERRORS {
                self.back_off(&format!("{errors} results were wrong"), now);
                return true;
            } else if celsius >= HOT_CELSIUS {
                self.back_off(&format!("the chip is at {celsius} °C"), now);
                return false;
            }
        }
        if is_loaded {
            self.last_loaded = now;
            let limit = self.ceiling.map_or(self.goal, |(ceiling, _)| ceiling);
            let is_well = errors == 0 && celsius < WARM_CELSIUS;
            if self.running < limit && is_well && now >= self.steady_since + STEP_TIME {
                self.running += 1;
            }
        } else if now >= self.last_loaded + COLD_TIME {
            self.running = 1;
        } else if now >= self.last_loaded + STEP_TIME / 2 {
            self.steady_since = now;
        }
        false
    }

    /// Gives up a lane, unless it is the last.
    pub fn back_off(&mut self, cause: &str, now: Instant) -> bool {
        if self.running == 1 {
            return false;
        }
        if self.ceiling.is_none() {
            self.rest = (2 * self.rest).min(LONGEST_REST);
        }
        self.running -= 1;
        self.ceiling = Some((self.running, now + self.rest));
        let (running, goal, minutes) = (self.running, self.goal, self.rest.as_secs() / 60);
        tracing::warn!("running {running} of {goal} lanes for {minutes} minutes, since {cause}");
        true
    }

    /// The board went away while it hashed. Gives whether it is making a habit of that.
    pub fn vanished(&mut self, now: Instant) -> bool {
        self.last_vanished.replace(now).is_some_and(|last| now < last + VANISHING_MEMORY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lane_rests_twice_as_long_each_time_up_to_six_hours() {
        let mut now = Instant::now();
        let mut lanes = Lanes::new(now);
        lanes.aim_at(2);
        let minutes_until_both_run = |_| {
            lanes.back_off("of a test", now);
            let start = now;
            while lanes.running < 2 {
                now += Duration::from_secs(60);
                lanes.steer(true, &Counters::default(), now);
            }
            (now - start).as_secs() / 60
        };
        assert_eq!([(); 9].map(minutes_until_both_run), [1, 10, 20, 40, 80, 160, 320, 360, 360]);
    }
}
