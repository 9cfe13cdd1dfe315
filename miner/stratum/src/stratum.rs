//! One connection to a stratum pool.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use blakesmith_pow::{Algorithm, Difficulty, Target};
use serde_json::{Value, json};

use crate::{
    Dialect, Event, Job, LineTooLong, Lines, Network, Outcome, Password, Share,
    book::Book,
    notify::{self, Extranonce},
    wire,
};

const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_IN_FLIGHT: usize = 32;
const LOGIN_TIMEOUT: Duration = Duration::from_secs(30);
const REPLY_TIMEOUT: Duration = Duration::from_secs(60);
/// Four Decred blocks: a pool may well be quiet for minutes.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(20 * 60);

const SUBSCRIBE_ID: u64 = 1;
const AUTHORIZE_ID: u64 = 2;

/// Who mines what at a pool.
#[derive(Clone, Debug)]
pub struct Login {
    pub algorithm: Algorithm,
    /// One that [carries](Dialect::carries) the algorithm.
    pub dialect: Dialect,
    pub network: Network,
    pub user: String,
    pub password: Password,
    pub user_agent: String,
}

/// Why a session cannot go on.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum StratumError {
    #[error(transparent)]
    LineTooLong(#[from] LineTooLong),
    #[error("the pool refused the subscription: {0}")]
    Subscription(String),
    #[error(
        "the pool refused the user agent: {0}; set --user-agent to one that it knows: \
         cpuminer/1.0.0 for any dcrpool, or decred-gominer/2.1.0 from dcrpool 1.3"
    )]
    UserAgent(String),
    #[error("the pool refused the login: {0}")]
    Login(String),
    #[error("the pool's extranonce cannot be used: {0}")]
    Extranonce(String),
    #[error("the pool did not answer the login in {LOGIN_TIMEOUT:?}")]
    LoginTimeout,
    #[error("the pool has gone silent")]
    Silent,
}

/// Call [`poll`](Self::poll) after every other input and at each [`deadline`](Self::deadline), and
/// empty [`next_event`](Self::next_event) as often. However it ends, [`close`](Self::close) it.
pub struct Stratum {
    login: Login,
    lines: Lines,
    output: Vec<u8>,
    book: Book,
    /// Known once subscribed.
    extranonce: Option<Extranonce>,
    authorized: bool,
    difficulty: Option<Difficulty>,
    /// The latest notify that came before the login was through, and the difficulty at that time.
    early_job: Option<(Value, Option<Difficulty>)>,
    /// Shares by request id, which is also by the time at which they were sent.
    in_flight: BTreeMap<u64, (Share, Instant)>,
    last_id: u64,
    opened: Instant,
    last_sent: Instant,
    last_heard: Instant,
}

impl Stratum {
    /// # Panics
    /// If the login's dialect does not carry its algorithm.
    pub fn new(login: Login, now: Instant) -> Self {
        assert!(login.dialect.carries(login.algorithm));
        let subscription = json!([login.user_agent]);
        let mut session = Self {
            login,
            lines: Lines::new(MAX_LINE_BYTES),
            output: Vec::new(),
            book: Book::default(),
            extranonce: None,
            authorized: false,
            difficulty: None,
            early_job: None,
            in_flight: BTreeMap::new(),
            last_id: 0,
            opened: now,
            last_sent: now,
            last_heard: now,
        };
        session.request("mining.subscribe", subscription, now);
        session
    }

    pub fn receive(&mut self, mut bytes: &[u8], now: Instant) -> Result<(), StratumError> {
        while let Some(line) = self.lines.next(&mut bytes)? {
            self.last_heard = now;
            // Lossy, so that a reason in another encoding does not cost a share its verdict.
            match serde_json::from_str::<Value>(&String::from_utf8_lossy(&line)) {
                Ok(message) => match message["method"].as_str() {
                    Some(method) => self.on_notification(method, &message["params"])?,
                    None => self.on_reply(&message, now)?,
                },
                Err(error) => self.warn(&format!("ignored a line that is not JSON: {error}")),
            }
        }
        Ok(())
    }

    pub fn submit(&mut self, share: Share) {
        self.book.add_share(share);
    }

    /// Acts on the time, and returns the bytes to send.
    pub fn poll(&mut self, now: Instant) -> Result<Vec<u8>, StratumError> {
        if now >= self.give_up_at() {
            return Err(if self.authorized {
                StratumError::Silent
            } else {
                StratumError::LoginTimeout
            });
        }
        while let Some(oldest) = self.in_flight.first_entry()
            && now >= oldest.get().1 + REPLY_TIMEOUT
        {
            let (share, sent) = oldest.remove();
            self.book.settle(share, Outcome::Unanswered);
            if self.last_heard <= sent {
                return Err(StratumError::Silent);
            }
        }
        while self.submit_at().is_some_and(|at| now >= at)
            && let Some(share) = self.book.next_share()
        {
            let (extranonce, time) = share.job.quote(share.roll);
            let [time, nonce] = [time, share.nonce.to_le_bytes()]
                .map(|field| hex::encode(self.login.dialect.reorder(field)));
            let params =
                json!([self.login.user, share.job.id, hex::encode(extranonce), time, nonce]);
            self.request("mining.submit", params, now);
            self.in_flight.insert(self.last_id, (share, now));
        }
        if self.keepalive_at().is_some_and(|at| now >= at) {
            // The only harmless method that dcrpool does not hang up on.
            self.request("mining.extranonce.subscribe", json!([]), now);
        }
        Ok(std::mem::take(&mut self.output))
    }

    pub fn deadline(&self) -> Instant {
        let reply_due = self.in_flight.values().next().map(|(_, sent)| *sent + REPLY_TIMEOUT);
        let timers = [reply_due, self.submit_at(), self.keepalive_at()];
        timers.into_iter().flatten().fold(self.give_up_at(), Instant::min)
    }

    pub fn next_event(&mut self) -> Option<Event> {
        self.book.events.pop_front()
    }

    /// The remaining events, with a verdict for every share that had none.
    pub fn close(mut self) -> impl Iterator<Item = Event> {
        for (share, _) in self.in_flight.into_values() {
            self.book.settle(share, Outcome::Unanswered);
        }
        self.book.end_jobs();
        self.book.events.into_iter()
    }

    fn give_up_at(&self) -> Instant {
        if self.authorized {
            self.last_heard + SILENCE_TIMEOUT
        } else {
            self.opened + LOGIN_TIMEOUT
        }
    }

    fn submit_at(&self) -> Option<Instant> {
        (self.book.has_waiting() && self.in_flight.len() < MAX_IN_FLIGHT)
            .then(|| self.last_sent + self.login.dialect.request_gap())
    }

    fn keepalive_at(&self) -> Option<Instant> {
        self.login.dialect.keepalive().filter(|_| self.authorized).map(|idle| self.last_sent + idle)
    }

    fn request(&mut self, method: &str, params: Value, now: Instant) {
        self.last_id += 1;
        self.last_sent = now;
        let request = json!({"id": self.last_id, "method": method, "params": params});
        self.output.extend(format!("{request}\n").bytes());
    }

    fn on_reply(&mut self, reply: &Value, now: Instant) -> Result<(), StratumError> {
        let mask = |text: String| self.login.password.mask_in(&text);
        match wire::number(&reply["id"]) {
            Some(SUBSCRIBE_ID) if self.extranonce.is_none() => {
                match wire::error(reply).map(mask) {
                    Some(reason) if reason.contains("unsupported") => {
                        return Err(StratumError::UserAgent(reason));
                    }
                    Some(reason) => return Err(StratumError::Subscription(reason)),
                    None => self.set_extranonce(&reply["result"][1], &reply["result"][2])?,
                }
                let credentials = json!([self.login.user, self.login.password.expose()]);
                self.request("mining.authorize", credentials, now);
            }
            Some(AUTHORIZE_ID) if self.extranonce.is_some() && !self.authorized => {
                // Some pools say yes to a login with no more than the lack of an error.
                let refusal = if reply["result"].is_null() { wire::error } else { wire::refusal };
                if let Some(reason) = refusal(reply) {
                    return Err(StratumError::Login(mask(reason)));
                }
                self.authorized = true;
                if let Some((params, difficulty)) = self.early_job.take() {
                    self.on_job(&params, difficulty.or(self.difficulty));
                }
            }
            // Any other id is a keepalive's, or that of a share which already has its verdict.
            Some(id) => {
                if let Some((share, _)) = self.in_flight.remove(&id) {
                    let refusal = wire::refusal(reply).map(mask);
                    self.book.settle(share, refusal.map_or(Outcome::Accepted, Outcome::Rejected));
                }
            }
            None => {
                let detail = wire::error(reply).unwrap_or_else(|| "it has no id".to_owned());
                self.warn(&format!("ignored a reply to no request: {detail}"));
            }
        }
        Ok(())
    }

    fn on_notification(&mut self, method: &str, params: &Value) -> Result<(), StratumError> {
        match method {
            "mining.notify" if self.authorized => self.on_job(params, self.difficulty),
            "mining.notify" => self.early_job = Some((params.clone(), self.difficulty)),
            "mining.set_difficulty" => self.on_difficulty(&params[0]),
            "mining.set_extranonce" if self.extranonce.is_some() => {
                self.set_extranonce(&params[0], &params[1])?;
            }
            _ => self.warn(&format!("ignored the method {method}")),
        }
        Ok(())
    }

    fn set_extranonce(&mut self, extranonce1: &Value, size: &Value) -> Result<(), StratumError> {
        let extranonce = Extranonce::parse(extranonce1, size, self.login.dialect)
            .map_err(|cause| StratumError::Extranonce(self.login.password.mask_in(&cause)))?;
        self.extranonce = Some(extranonce);
        Ok(())
    }

    fn on_difficulty(&mut self, value: &Value) {
        let Some(difficulty) = wire::number(value).and_then(Difficulty::new) else {
            return self.warn(&format!("ignored the difficulty {value}: not a positive number"));
        };
        // A change applies from the next job. But the first value is no change: the job before it
        // has been running on a guess.
        if self.difficulty.replace(difficulty).is_none()
            && let Some(mut job) = self.book.newest_job().cloned()
        {
            job.target = Target::from_difficulty(difficulty, self.unit());
            self.book.add_job(job, false);
        }
    }

    fn on_job(&mut self, params: &Value, difficulty: Option<Difficulty>) {
        let Some(extranonce) = &self.extranonce else { return };
        let notify = match notify::parse(params, self.login.dialect, extranonce) {
            Ok(notify) => notify,
            Err(cause) => return self.warn(&format!("ignored a job: {cause}")),
        };
        let unit = self.unit();
        let target = Target::from_difficulty(difficulty.unwrap_or(Difficulty::ONE), unit);
        let job = Job::new(notify.id, self.login.algorithm, notify.template, target, unit);
        if self.login.dialect == Dialect::Dcrpool
            && self.book.newest_job().is_none()
            && notify::is_easier_than(job.space().as_bytes(), unit)
        {
            self.warn(
                "the pool's blocks are too easy for the chosen network, so shares would be \
                 missed; set --network to testnet or simnet",
            );
        }
        self.book.add_job(job, notify.clean);
    }

    fn unit(&self) -> Target {
        self.login.dialect.unit(self.login.network)
    }

    fn warn(&mut self, text: &str) {
        self.book.events.push_back(Event::Warning(self.login.password.mask_in(text)));
    }
}
