//! `bench`: the hash rate through the same workers that mine.

use std::{
    fmt,
    pin::pin,
    time::{Duration, Instant},
};

use anyhow::bail;
use blakesmith_device::{Command, Description, Event, Outcome, Work};
use blakesmith_pow::{Algorithm, Header, Target};
use serde::Serialize;
use tracing::info;

use crate::{log, settings::Hardware, workers::Workers};

pub const DEFAULT_TIME: Duration = Duration::from_secs(5);

#[derive(Serialize)]
pub struct Report {
    algorithm: &'static str,
    hashes: u64,
    seconds: f64,
    hashes_per_second: f64,
    hardware_errors: u64,
}

/// Well over what a sound board needs to get this many lanes running.
pub fn ramp_time(lanes: u8) -> Duration {
    Duration::from_secs(10) * (u32::from(lanes) + 1)
}

/// Work that only keeps a device busy.
pub struct Filler {
    header: Header,
    last_work: u64,
}

impl Filler {
    pub fn new(header: Header) -> Self {
        Self { header, last_work: 0 }
    }

    /// Starts anywhere: one range with no result in it, over and over, would trip the watchdog.
    pub fn search(&mut self, nonces: u64) -> Command {
        self.last_work += 1;
        let span = (nonces - 1) as u32;
        let first = fastrand::u32(..=u32::MAX - span);
        let (header, target) = (self.header, Target::BITCOIN_UNIT);
        Command::Search(Work { id: self.last_work, header, target, nonces: first..=first + span })
    }
}

pub async fn run(
    algorithm: Algorithm,
    hardware: Hardware,
    duration: Duration,
    stop: impl Future<Output = ()>,
) -> anyhow::Result<Report> {
    let mut workers = Workers::spawn(algorithm, &hardware);
    let report = measure(algorithm, &hardware, &mut workers, duration, stop).await;
    workers.shutdown().await;
    report
}

async fn measure(
    algorithm: Algorithm,
    hardware: &Hardware,
    workers: &mut Workers,
    duration: Duration,
    stop: impl Future<Output = ()>,
) -> anyhow::Result<Report> {
    let hashes =
        |workers: &Workers| workers.all.iter().map(|worker| worker.counters().hashes).sum::<u64>();
    let mut filler = Filler::new(algorithm.known_block().header);
    let mut stop = pin!(stop);
    let mut is_warm = vec![false; workers.all.len()];
    let mut ramps = vec![(0, Instant::now()); workers.all.len()];
    // The clock starts once every device has finished a work with all its lanes running.
    let mut start: Option<(Instant, u64)> = None;
    loop {
        let left = start.map_or(duration, |(time, _)| duration.saturating_sub(time.elapsed()));
        let (index, event) = tokio::select! {
            biased;
            () = &mut stop => break,
            () = tokio::time::sleep(left), if start.is_some() => break,
            event = workers.next_event() => event?,
        };
        let device = &hardware.devices[index];
        match event {
            Event::Up(description) => {
                info!("{device}: {description}");
                if let Description::Fpga { running_lanes, .. } = description {
                    ramps[index] = (running_lanes, Instant::now() + ramp_time(running_lanes));
                }
            }
            Event::Down(fault) => bail!("{device}: {fault}"),
            Event::Finished { outcome: Outcome::Refused(cause), .. } => bail!("{device}: {cause}"),
            Event::Finished { .. } => {
                let (lanes, deadline) = ramps[index];
                let running = workers.all[index].counters().running_lanes;
                is_warm[index] |= running >= lanes || Instant::now() >= deadline;
            }
            Event::Wants { nonces } => workers.all[index].send(filler.search(nonces)),
            Event::Share(_) => {}
        }
        if start.is_none() && !is_warm.contains(&false) {
            start = Some((Instant::now(), hashes(workers)));
        }
    }
    let (hashes, seconds) = start.map_or((0, 0.0), |(time, before)| {
        (hashes(workers) - before, time.elapsed().as_secs_f64())
    });
    Ok(Report {
        algorithm: algorithm.name(),
        hashes,
        seconds,
        hashes_per_second: if hashes == 0 { 0.0 } else { hashes as f64 / seconds },
        hardware_errors: workers.all.iter().map(|worker| worker.counters().hardware_errors).sum(),
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { algorithm, hashes, seconds, hashes_per_second, hardware_errors } = *self;
        let rate = log::hash_rate(hashes_per_second);
        write!(
            f,
            "{algorithm}: {rate} ({hashes} hashes in {seconds:.2} s, {hardware_errors} hardware errors)"
        )
    }
}
