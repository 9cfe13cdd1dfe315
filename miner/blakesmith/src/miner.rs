//! `mine`: joins the coordinator to the sockets, the workers and the clock, and says what happens.

use std::{
    num::NonZeroU64,
    time::{Duration, Instant},
};

use anyhow::bail;
use blakesmith_device::{self as device, Spec};
use blakesmith_stratum::{Event, Outcome, Share, printable};
use tokio::{sync::watch, time::sleep_until};
use tracing::{info, warn};

use crate::{
    coordinator::{Coordinator, Output},
    log::{self, Throttle, figure},
    net::Links,
    pools::Report,
    settings::Settings,
    snapshot::{self, DeviceState, Snapshot},
    workers::Workers,
};

const SNAPSHOT_INTERVAL: Duration = Duration::from_secs(1);
/// How long the last shares get to reach the pool once mining stops.
const FLUSH_TIME: Duration = Duration::from_millis(800);

pub async fn run(settings: Settings, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
    let mut miner = Miner::start(settings);
    let reports = tokio::spawn(log::report_periodically(miner.published.subscribe()));
    let result = tokio::select! {
        result = miner.run_until(Miner::has_enough_shares) => result,
        () = stop => Ok(()),
    };
    reports.abort();
    miner.finish().await;
    result
}

struct Miner {
    coordinator: Coordinator,
    links: Links,
    workers: Workers,
    specs: Vec<Spec>,
    share_limit: Option<NonZeroU64>,
    /// The pool and difficulty that the log last named.
    announced: Option<(usize, f64)>,
    snapshot: Snapshot,
    published: watch::Sender<Snapshot>,
    warnings: Throttle,
    work_changes: Throttle,
    stale_shares: Throttle,
}

impl Miner {
    fn start(Settings { algorithm, pools, hardware, share_limit, .. }: Settings) -> Self {
        let urls: Vec<_> = pools.iter().map(|pool| pool.route.url.to_string()).collect();
        let version = env!("CARGO_PKG_VERSION");
        info!("blakesmith {version} mines {algorithm} at {}", urls.join(", else "));
        let describe = |spec: &Spec| snapshot::Device {
            name: printable(&spec.to_string()),
            ..Default::default()
        };
        let mut snapshot = Snapshot {
            devices: hardware.devices.iter().map(describe).collect(),
            ..Default::default()
        };
        let now = Instant::now();
        let coordinator = Coordinator::new(&pools, hardware.devices.len(), fastrand::u64(..), now);
        coordinator.describe(&mut snapshot, now);
        Self {
            coordinator,
            links: Links::new(&pools),
            workers: Workers::spawn(algorithm, &hardware),
            specs: hardware.devices,
            share_limit,
            announced: None,
            published: watch::Sender::new(snapshot.clone()),
            snapshot,
            warnings: Throttle::default(),
            work_changes: Throttle::default(),
            stale_shares: Throttle::default(),
        }
    }

    fn has_enough_shares(&self) -> bool {
        self.share_limit.is_some_and(|limit| self.coordinator.ledger.total.accepted >= limit.get())
    }

    /// It can be cancelled without losing an event.
    async fn run_until(&mut self, is_done: fn(&Self) -> bool) -> anyhow::Result<()> {
        let mut ticks = tokio::time::interval(SNAPSHOT_INTERVAL);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Skip);
        loop {
            while self.act() {}
            if is_done(self) {
                return Ok(());
            }
            tokio::select! {
                (pool, arrival) = self.links.next() => {
                    self.coordinator.on_arrival(pool, arrival, Instant::now());
                }
                event = self.workers.next_event() => self.on_device(event?)?,
                () = sleep_until(self.coordinator.deadline().into()) => {}
                _ = ticks.tick() => self.publish(),
            }
        }
    }

    /// Leaves the boards idle and the ledger with no share pending.
    async fn finish(mut self) {
        self.coordinator.stop();
        let flush = self.run_until(|miner| miner.coordinator.is_settled());
        _ = tokio::time::timeout(FLUSH_TIME, flush).await;
        while let Some((index, event)) = self.workers.waiting_event() {
            self.coordinator.on_device(index, &event);
        }
        // First, so that the last report shows the pools as they were.
        self.publish();
        for (pool, report) in self.coordinator.close(Instant::now()) {
            self.log_report(pool, report);
        }
        self.snapshot.shares = self.coordinator.ledger.total;
        info!("stopping; overall {}", log::report(&Snapshot::default(), &self.snapshot));
        self.workers.shutdown().await;
    }

    /// Does what the coordinator asks. Returns whether that has given it more to think about.
    fn act(&mut self) -> bool {
        let now = Instant::now();
        let Output { commands, orders, reports } = self.coordinator.poll(now);
        for (index, command) in commands {
            self.workers.all[index].send(command);
        }
        for (pool, report) in reports {
            self.log_report(pool, report);
        }
        self.log_work(now);
        let mut has_more = false;
        for (pool, order) in orders {
            if let Some(arrival) = self.links.obey(pool, order) {
                self.coordinator.on_arrival(pool, arrival, now);
                has_more = true;
            }
        }
        has_more
    }

    fn log_work(&mut self, now: Instant) {
        let work = self.coordinator.work();
        let before = std::mem::replace(&mut self.announced, work);
        match work {
            _ if work == before => {}
            Some((pool, difficulty)) => {
                if before.is_none_or(|(old, _)| old != pool) || self.work_changes.allows(now) {
                    let url = &self.snapshot.pools[pool].url;
                    info!("{url} gives work at difficulty {}", figure(difficulty));
                }
            }
            None => info!("no pool has work, so the devices idle"),
        }
    }

    fn log_report(&mut self, pool: usize, report: Report) {
        let url = &self.snapshot.pools[pool].url;
        let mut is_allowed = || self.warnings.allows(Instant::now());
        match report {
            Report::Down(cause) => warn!("{url}: {cause}; trying again"),
            Report::Session(Event::Verdict(share, outcome)) => self.log_verdict(&share, &outcome),
            Report::Session(Event::Warning(text)) if is_allowed() => warn!("{url}: {text}"),
            Report::Session(Event::Message(text)) if is_allowed() => info!("{url}: {text}"),
            Report::Session(Event::Traffic(text)) => info!("{url} {text}"),
            Report::Session(_) => {}
        }
    }

    fn on_device(&mut self, (index, event): (usize, device::Event)) -> anyhow::Result<()> {
        self.coordinator.on_device(index, &event);
        let snapshot::Device { name, state, .. } = &mut self.snapshot.devices[index];
        match event {
            device::Event::Up(description) => {
                info!("{name} passed its known-answer test: {description}");
                *state = DeviceState::Up;
            }
            device::Event::Down(fault) => {
                let cause = fault.to_string();
                warn!("{name} is down: {cause}");
                // Nobody can plug a CPU in again.
                let is_final = fault.is_mismatch() || self.specs[index] == Spec::Cpu;
                *state = if is_final {
                    DeviceState::Failed { cause }
                } else {
                    DeviceState::Down { cause }
                };
                self.ensure_a_device_is_left()?;
            }
            device::Event::Finished { outcome: device::Outcome::Refused(cause), .. }
                if self.warnings.allows(Instant::now()) =>
            {
                warn!("{name} cannot take this job: {cause}");
            }
            _ => {}
        }
        Ok(())
    }

    fn ensure_a_device_is_left(&self) -> anyhow::Result<()> {
        let failures = self.snapshot.devices.iter().map(|device| match &device.state {
            DeviceState::Failed { cause } => Some(format!("{}: {cause}", device.name)),
            _ => None,
        });
        match failures.collect::<Option<Vec<_>>>() {
            Some(failures) => bail!("no device can mine; {}", failures.join("; ")),
            None => Ok(()),
        }
    }

    fn log_verdict(&mut self, share: &Share, outcome: &Outcome) {
        let finder = &self.snapshot.devices[share.finder()].name;
        let about = || {
            format!(
                "found by {finder}, difficulty {}, hash {}",
                figure(share.difficulty()),
                share.hash()
            )
        };
        match outcome {
            Outcome::Accepted => info!("share accepted: {}", about()),
            Outcome::Rejected(reason) => warn!("share rejected: {}: {reason}", about()),
            Outcome::Unanswered => warn!("share unanswered: {}", about()),
            // These come by the dozen on a test network, and the periodic report counts them all.
            Outcome::Stale if !self.stale_shares.allows(Instant::now()) => {}
            Outcome::Stale => info!("share stale, not sent: {}", about()),
        }
    }

    fn publish(&mut self) {
        self.coordinator.describe(&mut self.snapshot, Instant::now());
        for (index, device) in self.snapshot.devices.iter_mut().enumerate() {
            device.counters = self.workers.all[index].counters();
        }
        self.published.send_replace(self.snapshot.clone());
    }
}
