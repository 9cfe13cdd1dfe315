//! `mine`: joins the source, the scheduler and the workers, and says what happens.

use std::{
    num::NonZeroU64,
    time::{Duration, Instant},
};

use anyhow::{Context, bail};
use blakesmith_device::{self as device, Spec};
use blakesmith_stratum::{Event, Outcome, Share, printable};
use tokio::sync::{mpsc, watch};
use tracing::{info, warn};

use crate::{
    log::{self, Throttle, figure},
    scheduler::Scheduler,
    settings::Settings,
    snapshot::{self, DeviceState, Snapshot, SourceState},
    source::News,
    workers::Workers,
};

const SNAPSHOT_INTERVAL: Duration = Duration::from_secs(1);
/// How long the last shares get to reach the pool after Ctrl-C.
const FLUSH_TIME: Duration = Duration::from_millis(700);

pub async fn run(settings: Settings, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
    let mut miner = Miner::start(settings);
    let reports = tokio::spawn(log::report_periodically(miner.published.subscribe()));
    let result = miner.mine(stop).await;
    reports.abort();
    miner.publish();
    info!("stopping; overall {}", log::report(&Snapshot::default(), &miner.snapshot));
    miner.workers.shutdown().await;
    result
}

struct Miner {
    scheduler: Scheduler,
    workers: Workers,
    specs: Vec<Spec>,
    source_name: String,
    submissions: mpsc::Sender<Share>,
    news: mpsc::Receiver<News>,
    share_limit: Option<NonZeroU64>,
    is_stopping: bool,
    started: Instant,
    snapshot: Snapshot,
    published: watch::Sender<Snapshot>,
    warnings: Throttle,
    unsent_shares: Throttle,
}

impl Miner {
    fn start(Settings { algorithm, source, hardware, share_limit }: Settings) -> Self {
        let source_name = source.url().to_string();
        info!("blakesmith {} mines {algorithm} at {source_name}", env!("CARGO_PKG_VERSION"));
        let (submissions, news) = source.spawn();
        let describe = |spec: &Spec| snapshot::Device {
            name: printable(&spec.to_string()),
            ..Default::default()
        };
        let snapshot = Snapshot {
            devices: hardware.devices.iter().map(describe).collect(),
            ..Default::default()
        };
        Self {
            scheduler: Scheduler::new(hardware.devices.len()),
            workers: Workers::spawn(algorithm, &hardware),
            specs: hardware.devices,
            source_name,
            submissions,
            news,
            share_limit,
            is_stopping: false,
            started: Instant::now(),
            published: watch::Sender::new(snapshot.clone()),
            snapshot,
            warnings: Throttle::default(),
            unsent_shares: Throttle::default(),
        }
    }

    async fn mine(&mut self, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
        tokio::select! {
            result = self.run_until(|_| false) => return result,
            () = stop => {}
        }
        self.is_stopping = true;
        self.scheduler.set_job(None);
        let flush = self.run_until(Scheduler::is_settled);
        tokio::time::timeout(FLUSH_TIME, flush).await.unwrap_or(Ok(()))
    }

    /// Also ends at the share limit. It can be cancelled without losing an event.
    async fn run_until(&mut self, is_done: fn(&Scheduler) -> bool) -> anyhow::Result<()> {
        let mut ticks = tokio::time::interval(SNAPSHOT_INTERVAL);
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Skip);
        loop {
            for (index, command) in self.scheduler.take_commands() {
                self.workers.all[index].send(command);
            }
            let accepted = self.snapshot.shares.accepted;
            if is_done(&self.scheduler) || self.share_limit.is_some_and(|n| accepted >= n.get()) {
                return Ok(());
            }
            tokio::select! {
                news = self.news.recv() => self.on_news(news.context("the source has crashed")?),
                event = self.workers.next_event() => self.on_device(event?)?,
                _ = ticks.tick() => self.publish(),
            }
        }
    }

    fn on_news(&mut self, news: News) {
        match news {
            News::Session(Event::Job(_)) if self.is_stopping => {}
            News::Session(Event::Job(job)) => {
                let difficulty = job.difficulty();
                if self.set_source(SourceState::Mining { difficulty }) {
                    info!("{} gives work at difficulty {}", self.source_name, figure(difficulty));
                }
                self.scheduler.set_job(Some(job));
            }
            News::Session(Event::Verdict(share, outcome)) => self.on_verdict(&share, &outcome),
            News::Session(Event::Warning(text)) => {
                if self.warnings.allows(Instant::now()) {
                    warn!("{}: {text}", self.source_name);
                }
            }
            News::Down(cause) => {
                if self.set_source(SourceState::Down { cause: cause.clone() }) {
                    warn!("{}: {cause}; trying again", self.source_name);
                }
                self.scheduler.set_job(None);
            }
        }
    }

    fn on_device(&mut self, (index, event): (usize, device::Event)) -> anyhow::Result<()> {
        if let Some(share) = self.scheduler.on_event(index, &event)
            && let Err(refused) = self.submissions.try_send(share)
        {
            self.on_verdict(&refused.into_inner(), &Outcome::Dropped);
        }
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

    fn on_verdict(&mut self, share: &Share, outcome: &Outcome) {
        self.scheduler.settle(share.finder());
        self.snapshot.shares.count(outcome);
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
            Outcome::Stale | Outcome::Dropped if !self.unsent_shares.allows(Instant::now()) => {}
            Outcome::Stale => info!("share stale, not sent: {}", about()),
            Outcome::Dropped => {
                warn!("share dropped as a repeat or from a full queue: {}", about())
            }
        }
    }

    /// Returns whether that is a change.
    fn set_source(&mut self, state: SourceState) -> bool {
        std::mem::replace(&mut self.snapshot.source, state) != self.snapshot.source
    }

    fn publish(&mut self) {
        self.snapshot.uptime = self.started.elapsed();
        self.snapshot.is_job_exhausted = self.scheduler.is_exhausted();
        for (index, device) in self.snapshot.devices.iter_mut().enumerate() {
            device.counters = self.workers.all[index].counters();
            device.is_held_back = self.scheduler.is_holding_back(index);
        }
        self.published.send_replace(self.snapshot.clone());
    }
}
