//! Results, held until the host acknowledges them.

use blakesmith_link::{Found, MAX_RESULTS};
use heapless::{Deque, Vec};

#[derive(Default)]
pub struct Results {
    /// Two frames' worth, so that one fills while the other waits for its acknowledgement.
    held: Deque<Found, { 2 * MAX_RESULTS }>,
    first_number: u32,
    /// How many of them the host has been shown, and so may acknowledge.
    shown: usize,
}

impl Results {
    /// False if there is no room: the result must then stay where it is.
    pub fn hold(&mut self, found: Found) -> bool {
        self.held.push_back(found).is_ok()
    }

    /// Ignores a number that is old, or that the host cannot have seen.
    pub fn acknowledge(&mut self, next_number: u32) {
        let count = next_number.wrapping_sub(self.first_number) as usize;
        if count <= self.shown {
            for _ in 0..count {
                self.held.pop_front();
            }
            self.shown -= count;
            self.first_number = next_number;
        }
    }

    /// The number of the oldest result, and as many as fit in a frame.
    pub fn show(&mut self) -> (u32, Vec<Found, MAX_RESULTS>) {
        self.shown = self.held.len().min(MAX_RESULTS);
        (self.first_number, self.held.iter().take(MAX_RESULTS).copied().collect())
    }

    /// The job of the oldest result that does not fit in a frame yet.
    pub fn first_job_held_back(&self) -> Option<u32> {
        self.held.get(MAX_RESULTS).map(|found| found.job)
    }
}
