//! Notices a board that finishes its jobs and finds nothing. It counts in results owed, not in
//! seconds, and so suits any rate.

/// By chance alone, this many fail to come once in e^24, or 26 billion, tries.
const MOST_RESULTS_OWED: f64 = 24.0;
/// A stream owes a digest for each nonce, but a bad line loses them by the frame.
const DIGESTS_PER_RESULT: f64 = 64.0;

#[derive(Default)]
pub struct Watchdog {
    owed: f64,
    /// Whether a true result has come since the last job finished.
    is_fed: bool,
}

impl Watchdog {
    pub fn feed(&mut self) {
        self.is_fed = true;
    }

    /// A job has run to its end. `zero_bits` is `None` for a digest stream.
    pub fn job_finished(&mut self, nonces: u64, zero_bits: Option<u8>) {
        let per_result = zero_bits.map_or(DIGESTS_PER_RESULT, |bits| f64::from(bits).exp2());
        // No one job decides it: a stream's job is long enough to, and may be lost in one burst.
        let owed = (nonces as f64 / per_result).min(MOST_RESULTS_OWED / 4.0);
        self.owed = if std::mem::take(&mut self.is_fed) { 0.0 } else { self.owed + owed };
    }

    pub fn is_starved(&self) -> bool {
        self.owed > MOST_RESULTS_OWED && !self.is_fed
    }
}
