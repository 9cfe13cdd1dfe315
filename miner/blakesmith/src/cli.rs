//! The command line.

use std::{
    net::SocketAddr,
    num::{NonZeroU64, NonZeroUsize},
    path::PathBuf,
    time::Duration,
};

use blakesmith_device::Spec;
use blakesmith_pow::{Algorithm, Difficulty};
use blakesmith_stratum::{Dialect, Network, Password};
use clap::{Args, Parser, Subcommand};

const ALGORITHMS: &str = "decred, decred-blake256, blakecoin or x11";

/// Mines Decred, Dash and Blakecoin on FPGAs and CPUs
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub mine: MineFlags,
}

#[derive(Subcommand)]
pub enum Command {
    /// Mine at a pool or a dcrd node (the default)
    Mine(MineFlags),
    /// Print a header's proof-of-work hash, as block explorers show it
    Hash {
        #[arg(short, long, alias = "algo", value_name = "ALGO", help = ALGORITHMS)]
        algorithm: Algorithm,
        /// The whole header: 180 bytes for Decred, otherwise 80
        #[arg(value_name = "HEADER_HEX")]
        header: String,
    },
    /// Measure the hash rate, without a pool
    Bench(BenchFlags),
    /// Run a practice pool, which checks shares and pays nothing
    Pool(PracticeFlags),
}

#[derive(Args)]
pub struct MineFlags {
    #[arg(short, long, alias = "algo", value_name = "ALGO", help = ALGORITHMS)]
    pub algorithm: Option<Algorithm>,
    #[command(flatten)]
    pub pool: PoolFlags,
    #[command(flatten)]
    pub hardware: HardwareFlags,
    /// Read settings from a TOML file; flags win over it
    #[arg(short, long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Exit with status 0 once this many shares have been accepted
    #[arg(long, value_name = "N")]
    pub shares: Option<NonZeroU64>,
}

#[derive(Args, Default)]
pub struct PoolFlags {
    // Parsed later, because clap would quote a bad one, with any password in it.
    /// stratum+tcp://HOST:PORT or HOST:PORT for a pool, https://HOST:PORT for a dcrd node
    #[arg(short = 'o', long)]
    pub url: Option<String>,
    /// Worker name, or the node's RPC user
    #[arg(short, long)]
    pub user: Option<String>,
    /// Worker password, or the node's RPC password [default: x]
    #[arg(short, long, alias = "pass", value_name = "PASS", allow_hyphen_values = true)]
    pub password: Option<Password>,
    /// dcrpool's network: mainnet, testnet or simnet [default: mainnet]
    #[arg(long)]
    pub network: Option<Network>,
    /// dcrpool or legacy for Decred, otherwise bitcoin [default: the first that fits]
    #[arg(long, value_name = "NAME")]
    pub dialect: Option<Dialect>,
    /// The name to give the pool [default: cpuminer/1.0.0 for dcrpool, otherwise our own]
    #[arg(long, value_name = "TEXT")]
    pub user_agent: Option<String>,
    /// The node's rpc.cert: the one certificate to trust
    #[arg(long, value_name = "FILE")]
    pub tls_cert: Option<PathBuf>,
}

#[derive(Args, Default)]
pub struct HardwareFlags {
    /// cpu, a serial port as PATH[@BAUD], or tcp://HOST:PORT; may be repeated [default: cpu]
    #[arg(short, long = "device", value_name = "DEVICE")]
    pub devices: Vec<Spec>,
    /// Threads of the cpu device [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct BenchFlags {
    #[arg(short, long, alias = "algo", value_name = "ALGO", help = ALGORITHMS)]
    pub algorithm: Algorithm,
    #[command(flatten)]
    pub hardware: HardwareFlags,
    /// How long to measure
    #[arg(long, value_name = "S", default_value = "5", value_parser = seconds)]
    pub seconds: Duration,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct PracticeFlags {
    #[arg(short, long, alias = "algo", value_name = "ALGO", help = ALGORITHMS)]
    pub algorithm: Algorithm,
    /// Where to listen; port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3333")]
    pub listen: SocketAddr,
    /// Share difficulty; 1 is 2^32 hashes [default: 2^19 hashes, or 2^12 for x11]
    #[arg(long, value_name = "D", value_parser = difficulty, allow_negative_numbers = true)]
    pub difficulty: Option<Difficulty>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number from 0.001 to 1000000")
}

fn difficulty(text: &str) -> Result<Difficulty, &'static str> {
    text.parse().ok().and_then(Difficulty::new).ok_or("expected a positive number")
}
