//! Solo mining against a dcrd node, one JSON-RPC call at a time.

use std::time::{Duration, Instant};

use blakesmith_pow::{Algorithm, Target};
use serde_json::{Value, json};

use crate::{
    Event, Job, Network, Outcome, Share,
    book::Book,
    job::{Rollable, Template, decred},
    printable, wire,
};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Work that differs only in its time is not worth interrupting the devices for, until this old.
const REFRESH_INTERVAL: Duration = Duration::from_secs(30);

const PREVIOUS_BLOCK: std::ops::Range<usize> = 4..36;

/// The node appends the hash's padding to the header, and so tells which hash it wants.
const PADDINGS: [(Algorithm, [u8; 12]); 2] = [
    (Algorithm::Decred, [0; 12]),
    (Algorithm::DecredBlake256, [0x80, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0x05, 0xa0]),
];

/// Why a call brought no work.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum GetworkError {
    #[error("the node has no work: {0}")]
    NoWork(String),
    #[error("the node's reply cannot be used: {0}")]
    Malformed(String),
    #[error("the node's proof of work is {node}, not {ours}; use -a {node}")]
    OtherAlgorithm { node: Algorithm, ours: Algorithm },
}

enum Call {
    Fetch,
    Submit(Share),
}

/// Send each request that [`poll`](Self::poll) gives, and answer it with [`receive`](Self::receive)
/// or [`fail`](Self::fail). The session outlives failures, so that a block survives them too.
pub struct Getwork {
    algorithm: Algorithm,
    miner_id: [u8; 4],
    book: Book,
    open_call: Option<Call>,
    /// A block whose submission got no reply.
    in_doubt: Option<Share>,
    /// When the newest job was made; `None` if the node must be heard before anything is submitted.
    job_made: Option<Instant>,
    fetch_at: Instant,
    last_id: u64,
}

impl Getwork {
    /// A node gives all its miners the same header, so `miner_id` should be random.
    pub fn new(algorithm: Algorithm, miner_id: [u8; 4], now: Instant) -> Self {
        Self {
            algorithm,
            miner_id,
            book: Book::default(),
            open_call: None,
            in_doubt: None,
            job_made: None,
            fetch_at: now,
            last_id: 0,
        }
    }

    pub fn submit(&mut self, share: Share) {
        self.book.add_share(share);
    }

    /// The body of the next request, if one is due and none is open.
    pub fn poll(&mut self, now: Instant) -> Option<String> {
        if self.open_call.is_some() {
            return None;
        }
        let (call, params) = match self.job_made.and_then(|_| self.book.next_share()) {
            Some(share) => {
                let padding = PADDINGS.iter().filter(|(algorithm, _)| *algorithm == self.algorithm);
                let header = share.job.header(share.roll).with_nonce(share.nonce);
                let mut data = header.as_bytes().to_vec();
                data.extend(padding.flat_map(|(_, padding)| padding));
                (Call::Submit(share), json!([hex::encode(data)]))
            }
            None if now >= self.fetch_at => (Call::Fetch, json!([])),
            None => return None,
        };
        self.open_call = Some(call);
        self.last_id += 1;
        let request =
            json!({"jsonrpc": "1.0", "id": self.last_id, "method": "getwork", "params": params});
        Some(request.to_string())
    }

    pub fn deadline(&self) -> Instant {
        self.fetch_at
    }

    /// Takes the reply to the open request. After an error, call [`fail`](Self::fail).
    pub fn receive(&mut self, body: &[u8], now: Instant) -> Result<(), GetworkError> {
        let reply: Value = serde_json::from_slice(body)
            .map_err(|error| GetworkError::Malformed(format!("it is not JSON: {error}")))?;
        match self.open_call.take() {
            Some(Call::Fetch) => return self.on_work(&reply, now),
            Some(Call::Submit(share)) => {
                // The node has moved on, through this block or despite it.
                self.job_made = None;
                match wire::refusal(&reply) {
                    Some(reason) => self.book.settle(share, Outcome::Rejected(printable(&reason))),
                    None => {
                        self.book.settle(share, Outcome::Accepted);
                        self.book.end_jobs();
                        self.fetch_at = now;
                    }
                }
            }
            None => {}
        }
        Ok(())
    }

    /// Ends the open request without a reply. The next good one brings a job again.
    pub fn fail(&mut self) {
        self.job_made = None;
        if let Some(Call::Submit(share)) = self.open_call.take() {
            self.in_doubt = Some(share);
        }
    }

    pub fn next_event(&mut self) -> Option<Event> {
        self.book.events.pop_front()
    }

    fn on_work(&mut self, reply: &Value, now: Instant) -> Result<(), GetworkError> {
        self.fetch_at = now + POLL_INTERVAL;
        let job = self.parse_work(reply)?;
        let (new, old) = (job.space(), self.book.newest_job().map(Job::space));
        let same_in = |range: std::ops::Range<usize>| {
            old.is_some_and(|old| old.as_bytes()[range.clone()] == new.as_bytes()[range])
        };
        let same_parent = same_in(PREVIOUS_BLOCK);
        let is_recent = self.job_made.is_some_and(|made| now < made + REFRESH_INTERVAL);
        if !(is_recent && same_in(0..decred::TIME)) {
            self.job_made = Some(now);
            self.book.add_job(job, !same_parent);
        }
        match self.in_doubt.take() {
            // The chain has not grown, so the node never got the block.
            Some(share) if same_parent => self.book.enqueue(share),
            Some(share) => self.book.settle(share, Outcome::Unanswered),
            None => {}
        }
        Ok(())
    }

    fn parse_work(&self, reply: &Value) -> Result<Job, GetworkError> {
        if let Some(reason) = wire::error(reply) {
            return Err(GetworkError::NoWork(printable(&reason)));
        }
        let work = &reply["result"];
        let data = wire::array::<192>(&work["data"], "data").map_err(GetworkError::Malformed)?;
        let target = wire::array(&work["target"], "target").map_err(GetworkError::Malformed)?;
        let (header, padding) = data.split_at(decred::LEN);
        match PADDINGS.iter().find(|(_, known)| known == padding) {
            Some(&(node, _)) if node == self.algorithm => {}
            Some(&(node, _)) => {
                return Err(GetworkError::OtherAlgorithm { node, ours: self.algorithm });
            }
            None => return Err(GetworkError::Malformed("data has an unknown padding".to_owned())),
        }
        let mut bytes = header.to_vec();
        bytes[decred::EXTRA_DATA..][..4].copy_from_slice(&self.miner_id);
        let ours = decred::EXTRA_DATA + 4..decred::EXTRA_DATA + 12;
        let template = Template::Decred { quoted: ours.clone(), header: Rollable { bytes, ours } };
        let (target, unit) = (Target::from_le_bytes(target), Network::Mainnet.pow_limit());
        Ok(Job::new(self.last_id.into(), self.algorithm, template, target, unit))
    }
}
