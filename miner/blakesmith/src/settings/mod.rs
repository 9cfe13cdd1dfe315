//! Joins the flags and the config file, and refuses what cannot work before anything starts.

mod file;
mod url;

use std::num::{NonZeroU64, NonZeroUsize};

use anyhow::{Context, bail, ensure};
use blakesmith_device::Spec;
use blakesmith_pow::Algorithm;
use blakesmith_stratum::{Dialect, Login};
pub use url::{Scheme, Url};

use crate::{
    cli::{HardwareFlags, MineFlags, PoolFlags},
    source::{Node, Source},
};

const MAX_THREADS: usize = 1024;

pub struct Settings {
    pub algorithm: Algorithm,
    pub source: Source,
    pub hardware: Hardware,
    pub share_limit: Option<NonZeroU64>,
}

pub struct Hardware {
    /// At least one.
    pub devices: Vec<Spec>,
    pub threads: NonZeroUsize,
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
        let pool = PoolFlags {
            url: flags.pool.url.or(file.pool.url),
            user: flags.pool.user.or(file.pool.user),
            password: flags.pool.password.or(file.pool.password),
            network: flags.pool.network.or(file.pool.network),
            dialect: flags.pool.dialect.or(file.pool.dialect),
            user_agent: flags.pool.user_agent.or(file.pool.user_agent),
            tls_cert: flags.pool.tls_cert.or(file.pool.tls_cert),
        };
        let devices = Some(flags.hardware.devices).filter(|devices| !devices.is_empty());
        let hardware = Hardware::resolve(HardwareFlags {
            devices: devices.unwrap_or(file.hardware.devices),
            threads: flags.hardware.threads.or(file.hardware.threads),
        })?;
        Ok(Self {
            algorithm,
            source: source(algorithm, pool)?,
            hardware,
            share_limit: flags.shares,
        })
    }
}

impl Hardware {
    pub fn resolve(HardwareFlags { mut devices, threads }: HardwareFlags) -> anyhow::Result<Self> {
        if devices.is_empty() {
            devices.push(Spec::Cpu);
        }
        for (index, device) in devices.iter().enumerate() {
            ensure!(!devices[..index].contains(device), "the device {device} is named twice");
        }
        ensure!(
            threads.is_none_or(|threads| threads.get() <= MAX_THREADS),
            "the most threads allowed is {MAX_THREADS}"
        );
        let threads = threads.or_else(|| std::thread::available_parallelism().ok());
        Ok(Self { devices, threads: threads.unwrap_or(NonZeroUsize::MIN) })
    }
}

fn source(algorithm: Algorithm, pool: PoolFlags) -> anyhow::Result<Source> {
    let url: Url = pool.url.context("no pool; give -o with its URL")?.parse()?;
    let user = pool.user.context("no user; give -u with the worker name or RPC user")?;
    let user = user.trim().to_owned();
    let password = pool.password.unwrap_or_else(|| String::from("x").into());
    match (url.scheme, pool.tls_cert) {
        (Scheme::Stratum, None) => {
            let dialect = pool.dialect.unwrap_or(Dialect::default_for(algorithm));
            ensure!(
                dialect.carries(algorithm),
                "that dialect cannot carry {algorithm}: dcrpool and legacy are for Decred, and \
                 bitcoin for the rest"
            );
            let user_agent = pool.user_agent.unwrap_or_else(|| dialect.default_user_agent().into());
            let network = pool.network.unwrap_or_default();
            Ok(Source::Pool(url, Login { algorithm, dialect, network, user, password, user_agent }))
        }
        (Scheme::Stratum, Some(_)) => {
            bail!("--tls-cert is for https://, and {url} is not encrypted")
        }
        (Scheme::Https, _) if !algorithm.is_decred() => {
            bail!("https:// means a dcrd node, which has no work for {algorithm}; use a pool")
        }
        (Scheme::Https, None) => bail!("a node needs --tls-cert with the path of its rpc.cert"),
        (Scheme::Https, Some(certificate)) => {
            Ok(Source::Node(Node::new(url, &user, &password, &certificate)?, algorithm))
        }
    }
}

/// Reads a file that the user named, which may be anything at all.
pub fn read_small_file(path: &std::path::Path) -> anyhow::Result<Vec<u8>> {
    use std::io::Read;

    const LIMIT: u64 = 1 << 20;
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(LIMIT + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LIMIT, "it is larger than the limit of {LIMIT} bytes");
    Ok(bytes)
}
