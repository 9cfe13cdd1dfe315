//! Joins the flags and the config file, and refuses what cannot work before anything starts.

mod file;
mod flags;
mod pool;
mod show;
#[cfg(test)]
mod tests;
mod text;
mod url;

use std::{
    num::{NonZeroU8, NonZeroU64, NonZeroUsize},
    path::Path,
};

use anyhow::{Context, ensure};
use blakesmith_device::Spec;
use blakesmith_pow::Algorithm;
pub use flags::PoolFlags;
pub use pool::{Pool, PoolOptions, Secret};
pub use text::read_text;
pub use url::{Proxy, Scheme, Url};

use crate::cli::{HardwareFlags, MineFlags};

const MAX_THREADS: usize = 1024;
const MAX_DEVICES: usize = 1024;
const MAX_POOLS: usize = 256;

pub struct Settings {
    pub algorithm: Algorithm,
    /// In order of priority. At least one, unless this is a benchmark.
    pub pools: Vec<Pool>,
    pub hardware: Hardware,
    pub share_limit: Option<NonZeroU64>,
    pub is_benchmark: bool,
}

pub struct Hardware {
    /// At least one.
    pub devices: Vec<Spec>,
    pub threads: NonZeroUsize,
    pub lanes: Option<NonZeroU8>,
}

impl Settings {
    pub fn resolve(flags: MineFlags) -> anyhow::Result<Self> {
        let file = flags.config.as_deref().map(file::read).transpose()?.unwrap_or_default();
        let algorithm = flags.algorithm.or(file.algorithm).with_context(|| {
            format!(
                "no algorithm; give -a with one of {}",
                Algorithm::ALL.map(Algorithm::name).join(", ")
            )
        })?;
        let is_benchmark = flags.benchmark || file.benchmark;
        let mut options = join_pools(flags.pools.into_options()?, file.pools, file.common)?;
        options.retain(|_| !is_benchmark);
        ensure!(options.len() <= MAX_POOLS, "the most pools allowed is {MAX_POOLS}");
        let (count, dumps_traffic) = (options.len(), flags.protocol_dump || file.protocol_dump);
        let resolve = |(number, options): (usize, PoolOptions)| {
            let pool = options.resolve(algorithm, dumps_traffic);
            if count > 1 { pool.with_context(|| format!("pool {number}")) } else { pool }
        };
        let pools = (1..).zip(options).map(resolve).collect::<Result<_, _>>()?;
        let devices = Some(flags.hardware.devices).filter(|devices| !devices.is_empty());
        let hardware = Hardware::resolve(HardwareFlags {
            devices: devices.unwrap_or(file.hardware.devices),
            threads: flags.hardware.threads.or(file.hardware.threads),
            lanes: flags.hardware.lanes.or(file.hardware.lanes),
        })?;
        let share_limit = flags.shares.or(file.shares);
        Ok(Self { algorithm, pools, hardware, share_limit, is_benchmark })
    }
}

impl Hardware {
    pub fn resolve(
        HardwareFlags { mut devices, threads, lanes }: HardwareFlags,
    ) -> anyhow::Result<Self> {
        if devices.is_empty() {
            devices.push(Spec::Cpu);
        }
        ensure!(devices.len() <= MAX_DEVICES, "the most devices allowed is {MAX_DEVICES}");
        for (index, device) in devices.iter().enumerate() {
            ensure!(!devices[..index].contains(device), "the device {device} is named twice");
        }
        ensure!(
            threads.is_none_or(|threads| threads.get() <= MAX_THREADS),
            "the most threads allowed is {MAX_THREADS}"
        );
        let threads = threads.or_else(|| std::thread::available_parallelism().ok());
        Ok(Self { devices, threads: threads.unwrap_or(NonZeroUsize::MIN), lanes })
    }
}

/// Any `-o` replaces the file's list, each taking what it leaves open from the pool in its place.
fn join_pools(
    flags: Vec<PoolOptions>,
    file: Vec<PoolOptions>,
    common: PoolOptions,
) -> anyhow::Result<Vec<PoolOptions>> {
    let mut file = file.into_iter().map(|pool| pool.or(common.clone())).peekable();
    if flags[0].url.is_none() && file.peek().is_some() {
        let mut pools: Vec<_> = file.map(|pool| flags[0].clone().or(pool)).collect();
        let login = |pool: &PoolOptions| (pool.user.clone(), pool.has_scheme(Scheme::Https));
        ensure!(
            flags[0].secret.is_none() || pools.iter().all(|pool| login(pool) == login(&pools[0])),
            "the config's pools have different logins, so put the password with its pool there"
        );
        if flags[0].tls_cert.is_some() {
            pool::spare_plain_pools(&mut pools);
        }
        return Ok(pools);
    }
    let join = |pool: PoolOptions| pool.or(file.next().unwrap_or_else(|| common.clone()));
    Ok(flags.into_iter().map(join).collect())
}

/// Reads the bytes of a config, and opens none of the files that it names.
pub fn parse_config(bytes: &[u8]) -> anyhow::Result<()> {
    file::parse(&text::decode(bytes)?, Path::new("")).map(drop)
}
