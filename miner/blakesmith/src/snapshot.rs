//! The miner's state at one moment. Every report is a view of it.

use std::time::Duration;

use blakesmith_device::Counters;
use blakesmith_stratum::Outcome;

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub uptime: Duration,
    pub source: SourceState,
    pub is_job_exhausted: bool,
    pub devices: Vec<Device>,
    pub shares: Tally,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum SourceState {
    #[default]
    AwaitingJob,
    Mining {
        difficulty: f64,
    },
    Down {
        cause: String,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Device {
    pub name: String,
    pub state: DeviceState,
    pub counters: Counters,
    /// It finds shares faster than the source takes them.
    pub is_held_back: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum DeviceState {
    #[default]
    Starting,
    Up,
    Down {
        cause: String,
    },
    /// Down until someone changes the bitstream or the settings.
    Failed {
        cause: String,
    },
}

/// Shares by how they ended.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub accepted: u64,
    pub rejected: u64,
    pub stale: u64,
    pub unanswered: u64,
    pub dropped: u64,
}

impl Tally {
    pub fn count(&mut self, outcome: &Outcome) {
        *match outcome {
            Outcome::Accepted => &mut self.accepted,
            Outcome::Rejected(_) => &mut self.rejected,
            Outcome::Stale => &mut self.stale,
            Outcome::Unanswered => &mut self.unanswered,
            Outcome::Dropped => &mut self.dropped,
        } += 1;
    }
}

impl Snapshot {
    pub fn total(&self, counter: impl Fn(&Counters) -> u64) -> u64 {
        self.devices.iter().map(|device| counter(&device.counters)).sum()
    }
}
