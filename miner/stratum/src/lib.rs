//! The client's side of stratum and getwork, as state machines that touch no socket and no clock.
//!
//! The caller moves the bytes and passes the time in. Both kinds of session give out [`Job`]s and
//! take [`Share`]s, and each share comes back in exactly one [`Event::Verdict`].

mod book;
mod dialect;
mod getwork;
mod job;
mod lines;
mod notify;
mod stratum;
mod text;
mod wire;

use std::sync::Arc;

pub use dialect::{Dialect, Network, UnknownName};
pub use getwork::{Getwork, GetworkError};
pub use job::{Job, Share};
pub use lines::{LineTooLong, Lines};
pub use stratum::{Login, Stratum, StratumError};
pub use text::{Password, printable};

/// What a session tells the miner. Any text in it has been through [`printable`].
#[derive(Debug)]
pub enum Event {
    /// The job to search from now on. Shares of earlier jobs are still welcome.
    Job(Arc<Job>),
    Verdict(Share, Outcome),
    /// Something was wrong with a message, and the session goes on without it.
    Warning(String),
}

/// How a share ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Accepted,
    /// With the pool's reason.
    Rejected(String),
    /// Not sent: its job had ended.
    Stale,
    /// Sent, but no reply came.
    Unanswered,
    /// Not sent: it repeats an earlier share, or the queue was full of better ones.
    Dropped,
}
