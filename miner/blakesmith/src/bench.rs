//! `bench`: the hash rate through the same workers that mine.

use std::{
    fmt,
    pin::pin,
    time::{Duration, Instant},
};

use anyhow::bail;
use blakesmith_device::{Command, Event, Outcome, Work};
use blakesmith_pow::{Algorithm, Target};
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
    let (header, target) = (algorithm.known_block().header, Target::BITCOIN_UNIT);
    let mut stop = pin!(stop);
    let mut last_work = 0;
    let mut is_warm = vec![false; workers.all.len()];
    // The clock starts once every device has finished a first work, so that start-up is left out.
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
            Event::Up(description) => info!("{device}: {description}"),
            Event::Down(fault) => bail!("{device}: {fault}"),
            Event::Finished { outcome: Outcome::Refused(cause), .. } => bail!("{device}: {cause}"),
            Event::Finished { .. } => is_warm[index] = true,
            Event::Wants { nonces } => {
                last_work += 1;
                let nonces = 0..=(nonces - 1) as u32;
                workers.all[index].send(Command::Search(Work {
                    id: last_work,
                    header,
                    target,
                    nonces,
                }));
            }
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
