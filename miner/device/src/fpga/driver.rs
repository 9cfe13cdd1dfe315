//! The host's end of one connection, as a state machine: bytes and the time in, steps out.

use std::time::Instant;

use blakesmith_link::{DecodeError, Deframer, INITIAL_BAUD, Reply, refusal};

use super::{
    exchange::{Answered, Ask, Exchange, Progress},
    greeting::Greeting,
    session::Session,
};
use crate::{Fault, backlog::Backlog, self_test::SelfTest};

pub enum Step {
    Send(Vec<u8>),
    SetBaud(u32),
    /// Or until bytes or a command arrive.
    WaitUntil(Instant),
}

pub struct Driver {
    deframer: Deframer,
    connection: Connection,
}

/// It greets until there is a session, tests while there is a test, and then mines.
struct Connection {
    exchange: Exchange,
    greeting: Greeting,
    session: Option<Session>,
    test: Option<SelfTest>,
    port_baud: u32,
    /// The device's count of bad frames, and whether a lost request explains its next rise.
    bad_frames: u32,
    bad_frames_expected: bool,
}

impl Driver {
    pub fn new(greeting: Greeting) -> Self {
        let connection = Connection {
            exchange: Exchange::default(),
            greeting,
            session: None,
            test: None,
            port_baud: INITIAL_BAUD,
            bad_frames: 0,
            bad_frames_expected: false,
        };
        Self { deframer: Deframer::default(), connection }
    }

    pub fn step(&mut self, now: Instant, backlog: &mut Backlog) -> Result<Step, Fault> {
        self.connection.step(now, backlog)
    }

    pub fn receive(
        &mut self,
        bytes: &[u8],
        now: Instant,
        backlog: &mut Backlog,
    ) -> Result<(), Fault> {
        let connection = &mut self.connection;
        for &byte in bytes {
            let Some(frame) = self.deframer.push(byte) else { continue };
            let trying_rates = connection.greeting.is_trying_rates();
            match frame.and_then(|frame| Ok((frame.tag, frame.message()?))) {
                Ok((tag, reply)) => connection.reply(tag, &reply, now, backlog)?,
                // From newer firmware, or a port that echoes requests.
                Err(DecodeError::UnknownKind(_)) => {}
                Err(_) => connection.exchange.receive_damaged(now),
            }
            if trying_rates {
                connection.exchange.forgive_errors();
            }
            backlog.counters.link_errors += connection.exchange.take_errors();
        }
        Ok(())
    }
}

impl Connection {
    fn step(&mut self, now: Instant, backlog: &mut Backlog) -> Result<Step, Fault> {
        if self.port_baud > INITIAL_BAUD && self.exchange.is_noisy() {
            return Err(Fault::Noisy { baud: self.port_baud });
        }
        loop {
            if let Some(baud) = self.greeting.baud().filter(|&baud| baud != self.port_baud) {
                self.port_baud = baud;
                return Ok(Step::SetBaud(baud));
            }
            match (self.exchange.progress(now), &mut self.session) {
                (Progress::Send(frame), _) => return Ok(Step::Send(frame)),
                (Progress::WaitUntil(deadline), _) => return Ok(Step::WaitUntil(deadline)),
                (Progress::GaveUp, _) => self.greeting.unanswered()?,
                (Progress::Idle, None) => self.exchange.begin(self.greeting.ask(), now),
                (Progress::Idle, Some(session)) => {
                    if let Some(test) = &mut self.test
                        && test.passed()?
                    {
                        (self.test, session.testing) = (None, false);
                        backlog.go_up(session.profile.describe(self.greeting.baud()));
                    }
                    let books = self.test.as_mut().map_or(&mut *backlog, |test| &mut test.backlog);
                    match session.ask(now, self.exchange.round_trip(), books)? {
                        Some(ask) => self.exchange.begin(ask, now),
                        None => return Ok(Step::WaitUntil(session.next_poll())),
                    }
                }
            }
        }
    }

    fn reply(
        &mut self,
        tag: u8,
        reply: &Reply<'_>,
        now: Instant,
        backlog: &mut Backlog,
    ) -> Result<(), Fault> {
        let answered = self.exchange.receive(tag, reply, now);
        let Some(session) = &mut self.session else {
            return answered.map_or(Ok(()), |answered| self.greeted(reply, &answered, now));
        };
        let books = self.test.as_mut().map_or(backlog, |test| &mut test.backlog);
        if let Reply::Digests(frame) = reply {
            session.digests(frame, books);
        }
        let Some(Answered { ask, sent, lost_copy, .. }) = answered else { return Ok(()) };
        self.bad_frames_expected |= lost_copy;
        match *reply {
            Reply::Status(ref status) => {
                session.status(status, sent, now, books)?;
                self.count_unexplained(status.bad_frames);
                Ok(())
            }
            Reply::Refused { reason: refusal::NO_SESSION } => Err(Fault::Restarted),
            Reply::Refused { reason } => Err(refused(&ask, &format!("reason {reason}"))),
            Reply::Unsupported { .. } => Err(refused(&ask, "unsupported")),
            _ => Ok(()),
        }
    }

    fn greeted(&mut self, reply: &Reply<'_>, how: &Answered, now: Instant) -> Result<(), Fault> {
        if let Some((profile, number)) = self.greeting.answered(reply, how.clean)? {
            // With no filter, every digest is checked all the way to its hash.
            let (nonces, zero_bits) = if profile.streams { (12, 0) } else { (512, 5) };
            self.test = Some(SelfTest::new(profile.algorithm, nonces, zero_bits));
            self.session = Some(Session::new(profile, number, now));
        }
        Ok(())
    }

    /// Junk that reached the device between requests costs nothing, but tells of a bad line.
    fn count_unexplained(&mut self, bad_frames: u32) {
        let rose = std::mem::replace(&mut self.bad_frames, bad_frames) != bad_frames;
        let expected = std::mem::take(&mut self.bad_frames_expected);
        self.exchange.count_errors((rose && !expected).into());
    }
}

fn refused(ask: &Ask, reason: &str) -> Fault {
    let request = match ask {
        Ask::Job { .. } => "job",
        Ask::Poll(_) => "poll",
        _ => "stop",
    };
    Fault::Protocol(format!("it refused a {request} ({reason})"))
}
