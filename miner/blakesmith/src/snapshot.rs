//! The miner's state at one moment. Every report is a view of it.

use std::time::Duration;

use blakesmith_device::Counters;

use crate::ledger::Tally;

/// All its text is fit to print, and holds no password.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    pub uptime: Duration,
    /// In order of priority.
    pub pools: Vec<Pool>,
    /// The index of the pool whose job the devices have. With none, they idle.
    pub active_pool: Option<usize>,
    pub is_job_exhausted: bool,
    pub devices: Vec<Device>,
    pub shares: Tally,
}

#[derive(Clone, Debug, Default)]
pub struct Pool {
    pub url: String,
    pub user: String,
    pub state: PoolState,
    /// From the latest share to its reply.
    pub round_trip: Option<Duration>,
    /// As an uptime.
    pub last_job_at: Option<Duration>,
    /// The pool's latest words for the operator.
    pub message: Option<String>,
    pub shares: Tally,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum PoolState {
    /// Not connected, and not through any failure.
    #[default]
    Standby,
    Connecting,
    /// It has a job, whether or not it is the active pool.
    Working {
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
    pub shares: Tally,
    /// It finds shares faster than the pool takes them.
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

impl Snapshot {
    pub fn total(&self, counter: impl Fn(&Counters) -> u64) -> u64 {
        self.devices.iter().map(|device| counter(&device.counters)).sum()
    }
}
