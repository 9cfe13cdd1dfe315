//! Workers, which search nonce ranges on the CPU or on an FPGA and give back verified shares.
//!
//! A [`Worker`] looks after its own device: it connects, tests it with a known answer, chooses
//! how many lanes run, and starts again after any fault. Its owner reads [`Event`]s and sends
//! [`Command`]s:
//!
//! ```text
//! Up            the device has passed its test
//! Wants         answer with one Search or Preempt, now or when there is a job
//! Share ...     checked from the bare header, and never repeated
//! Finished      that work is over
//! Down          all its work is finished; Up follows if the device comes back
//! ```
//!
//! A worker asks while it still has work in hand, so a prompt answer keeps the device busy. Any
//! command closes the open request, and the worker then asks again if it needs to. An owner that
//! reads slowly holds the device back, and loses nothing.

mod adapter;
mod backlog;
#[cfg(any(test, feature = "fuzzing"))]
#[cfg_attr(not(test), expect(dead_code, reason = "only the tests give it defects"))]
mod board;
mod cpu;
mod event;
mod fpga;
#[cfg(any(test, feature = "fuzzing"))]
#[doc(hidden)]
pub mod fuzzing;
mod rate;
mod self_test;
mod sieve;
mod spec;
#[cfg(test)]
mod tests;
mod worker;

use std::ops::RangeInclusive;

pub use adapter::Adapter;
use blakesmith_pow::{Header, Target};
pub use event::{Contradiction, Counters, Description, Event, Fault, Outcome, Share};
pub use spec::{Spec, SpecError};
pub use worker::Worker;

/// Nonces to try in one header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Work {
    /// The owner's name for this work, repeated in events.
    pub id: u64,
    /// Of the worker's algorithm. Its own nonce is ignored.
    pub header: Header,
    pub target: Target,
    /// Of any length: the worker cuts it to suit the device.
    pub nonces: RangeInclusive<u32>,
}

/// What an owner tells a worker. Work given to a worker that is not up is dropped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    /// Search this after the work in hand. It answers [`Event::Wants`]; a worker that is sent far
    /// more than it asked for drops what it holds.
    Search(Work),
    /// Drop the work in hand, and search this now. It may be sent unasked, best at the size last
    /// asked for. Shares already found in the dropped work still arrive.
    Preempt(Work),
    /// Drop the work in hand, and idle.
    Stop,
}
