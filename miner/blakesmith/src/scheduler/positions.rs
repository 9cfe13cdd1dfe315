//! How far the search of each job has come.

use std::{
    collections::{HashMap, VecDeque},
    ops::RangeInclusive,
};

use blakesmith_pow::Header;
use blakesmith_stratum::Job;

/// Hours of jobs: no pool comes back to work that is older.
const REMEMBERED: usize = 4096;

/// Kept by a job's headers, not its id, and across connections, so that work which is sent again
/// in any guise goes on from where it was.
#[derive(Default)]
pub struct Positions {
    /// The roll above the nonce. All before it has been handed out.
    next: HashMap<Header, u128>,
    oldest_first: VecDeque<Header>,
}

impl Positions {
    pub fn next_roll(&self, job: &Job) -> Option<u64> {
        let roll = self.next.get(&job.space()).map_or(0, |next| next >> 32);
        u64::try_from(roll).ok().filter(|&roll| roll <= job.last_roll())
    }

    /// A roll and up to `count` of its nonces, never given before; `None` once the job has no more.
    pub fn take(&mut self, job: &Job, count: u64) -> Option<(u64, RangeInclusive<u32>)> {
        let roll = self.next_roll(job)?;
        if !self.next.contains_key(&job.space()) {
            if self.oldest_first.len() == REMEMBERED {
                self.next.remove(&self.oldest_first.pop_front()?);
            }
            self.oldest_first.push_back(job.space());
        }
        let next = self.next.entry(job.space()).or_default();
        let first = *next as u32;
        let last = first.saturating_add(count.saturating_sub(1).try_into().unwrap_or(u32::MAX));
        *next += u128::from(last - first) + 1;
        Some((roll, first..=last))
    }
}
