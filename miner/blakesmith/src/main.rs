//! The `blakesmith` program.

mod bench;
mod cli;
mod log;
mod miner;
mod practice;
mod scheduler;
mod settings;
mod snapshot;
mod source;
mod workers;

use std::{io::Write, process::ExitCode};

use anyhow::Context;
use blakesmith_pow::Header;
use clap::Parser;
use tokio::signal::unix::{SignalKind, signal};

use crate::{
    cli::{Cli, Command},
    settings::Settings,
};

/// Sets the exit status apart: this is the user's to put right, and a restart will not help.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
struct BadUsage(anyhow::Error);

fn main() -> ExitCode {
    let cli = Cli::parse();
    log::start();
    let Err(error) = run(cli.command.unwrap_or(Command::Mine(cli.mine))) else {
        return ExitCode::SUCCESS;
    };
    _ = writeln!(std::io::stderr(), "error: {error:#}");
    ExitCode::from(if error.is::<BadUsage>() { 2 } else { 1 })
}

fn run(command: Command) -> anyhow::Result<()> {
    // Hashing has threads of its own. What is left is light, and one thread keeps it in order.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        match command {
            Command::Mine(flags) => {
                let settings = Settings::resolve(flags).map_err(BadUsage)?;
                miner::run(settings, stop_signal()?).await
            }
            Command::Hash { algorithm, header } => {
                let header = Header::from_hex(algorithm, &header);
                print_line(header.map_err(|error| BadUsage(error.into()))?.pow_hash())
            }
            Command::Bench(flags) => {
                let hardware = settings::Hardware::resolve(flags.hardware).map_err(BadUsage)?;
                let report =
                    bench::run(flags.algorithm, hardware, flags.seconds, stop_signal()?).await?;
                if flags.json {
                    print_line(serde_json::to_string(&report)?)
                } else {
                    print_line(report)
                }
            }
            Command::Pool(flags) => practice::run(flags, stop_signal()?).await,
        }
    });
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    result
}

/// Resolves at Ctrl-C or SIGTERM, even one that came before it was first awaited.
fn stop_signal() -> anyhow::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Unlike `println!`, does not panic when the reader has gone.
fn print_line(text: impl std::fmt::Display) -> anyhow::Result<()> {
    writeln!(std::io::stdout(), "{text}").context("cannot write to standard output")
}
