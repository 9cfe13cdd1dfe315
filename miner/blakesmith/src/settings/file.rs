//! The config file.

use std::{
    fmt::Display,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, anyhow, ensure};
use blakesmith_device::Spec;
use blakesmith_pow::Algorithm;
use blakesmith_stratum::{Dialect, Network, Password, printable};
use serde::{Deserialize, Deserializer, de::Error};

use crate::cli::{HardwareFlags, PoolFlags};

const VERSION: u32 = 1;

/// What the file says, in the terms of the flags that can overrule it.
#[derive(Default)]
pub struct Config {
    pub algorithm: Option<Algorithm>,
    pub pool: PoolFlags,
    pub hardware: HardwareFlags,
}

#[derive(Deserialize)]
struct Outline {
    version: Option<u32>,
    pool: Option<toml::Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    algorithm: Option<Parsed<Algorithm>>,
    #[serde(default)]
    devices: Vec<Parsed<Spec>>,
    threads: Option<NonZeroUsize>,
    #[serde(default)]
    pool: Vec<Pool>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pool {
    url: Option<String>,
    user: Option<String>,
    #[serde(default, deserialize_with = "password")]
    password: Option<Password>,
    network: Option<Parsed<Network>>,
    dialect: Option<Parsed<Dialect>>,
    user_agent: Option<String>,
    tls_cert: Option<PathBuf>,
}

/// A string that is read as the matching flag would be.
struct Parsed<T>(T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        String::deserialize(input)?.parse().map(Self).map_err(Error::custom)
    }
}

/// serde's own complaint would quote the value.
fn password<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Password>, D::Error> {
    let text =
        String::deserialize(input).map_err(|_| Error::custom("put the password in quotes"))?;
    Ok(Some(text.into()))
}

pub fn read(path: &Path) -> anyhow::Result<Config> {
    let config = super::read_small_file(path).and_then(|bytes| {
        let text = std::str::from_utf8(&bytes).context("it is not UTF-8 text")?;
        parse(text, path.parent().unwrap_or(path))
    });
    config.with_context(|| format!("cannot use the config {path:?}"))
}

fn parse(text: &str, directory: &Path) -> anyhow::Result<Config> {
    // Not toml's own display, which shows the line: it may be the password's.
    let explain = |error: toml::de::Error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start.min(text.len()))];
        let line = before.split(|&byte| byte == b'\n').count();
        anyhow!("line {line}: {}", printable(error.message()))
    };
    // The version comes first, or a newer file would be refused for its new keys.
    let outline: Outline = toml::from_str(text).map_err(explain)?;
    let version = outline.version.unwrap_or(VERSION);
    ensure!(version == VERSION, "it is of version {version}, and this program reads {VERSION}");
    ensure!(outline.pool.is_none_or(|pool| pool.is_array()), "a pool's heading is [[pool]]");

    let mut file: File = toml::from_str(text).map_err(explain)?;
    ensure!(file.pool.len() <= 1, "it has {} pools, and only one is supported", file.pool.len());
    let pool = file.pool.pop().unwrap_or_default();
    Ok(Config {
        algorithm: file.algorithm.map(|parsed| parsed.0),
        pool: PoolFlags {
            url: pool.url,
            user: pool.user,
            password: pool.password,
            network: pool.network.map(|parsed| parsed.0),
            dialect: pool.dialect.map(|parsed| parsed.0),
            user_agent: pool.user_agent,
            tls_cert: pool.tls_cert.map(|path| directory.join(path)),
        },
        hardware: HardwareFlags {
            devices: file.devices.into_iter().map(|parsed| parsed.0).collect(),
            threads: file.threads,
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_in_the_manual_reads_even_as_notepad_saves_it() {
        let manual = include_str!("../../../../docs/mining.md");
        let example = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
        let saved = format!("\u{feff}{}", example.replace("\n#", "\n").replace('\n', "\r\n"));
        let config = parse(&saved, Path::new("/etc/rig")).unwrap();
        assert_eq!(config.algorithm, Some(Algorithm::Decred));
        assert_eq!(config.hardware.devices[1], Spec::Cpu);
        assert_eq!(config.pool.dialect, Some(Dialect::Dcrpool));
        assert_eq!(config.pool.tls_cert, Some("/etc/rig/rpc.cert".into()));
    }

    #[test]
    fn mistakes_are_named_with_their_line_and_without_the_password() {
        for (text, cause) in [
            ("version = 2\nnew = 1", "version 2"),
            ("\nalgoritm = 'x11'", "line 2: unknown field `algoritm`"),
            ("algorithm = 'x12'", "line 1: unknown algorithm \"x12\""),
            ("devices = ['gpu']", "bad device \"gpu\""),
            ("threads = 0", "nonzero"),
            ("[[pool]]\npasword = '1234'", "line 2: unknown field `pasword`"),
            ("[[pool]]\npassword = 1234", "line 2: put the password in quotes"),
            ("[[pool]]\npassword = '1234", "line 2: "),
            ("[[pool]]\n[[pool]]", "only one"),
            ("[pool]\npassword = '1234'", "[[pool]]"),
        ] {
            let error = parse(text, Path::new("")).err().unwrap().to_string();
            assert!(error.contains(cause) && !error.contains("1234"), "{error}");
        }
    }
}
