//! Reads `client.reconnect`.

use std::time::Duration;

use serde_json::Value;

use crate::wire;

const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MAX_HOST_BYTES: usize = 253;

/// Where and when the pool wants the miner to connect again. What it leaves out stays as it is.
#[derive(Debug, PartialEq, Eq)]
pub struct Redirect {
    /// A name or an address, without brackets.
    pub host: Option<String>,
    pub port: Option<u16>,
    pub wait: Duration,
}

impl Redirect {
    pub(crate) fn parse(params: &Value) -> Result<Self, String> {
        let given = |index: usize| Some(&params[index]).filter(|v| !v.is_null() && **v != "");
        let is_host = |host: &&str| {
            (1..=MAX_HOST_BYTES).contains(&host.len())
                && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_:".contains(&byte))
        };
        let host = given(0).map(|value| {
            let host = value.as_str().map(|host| host.trim_matches(['[', ']'])).filter(is_host);
            host.map(str::to_owned).ok_or_else(|| format!("{value} is not a host"))
        });
        let port = given(1)
            .map(|value| wire::number(value).ok_or_else(|| format!("{value} is not a port")));
        let seconds = wire::number(&params[2]).filter(|&seconds: &f64| seconds > 0.0);
        Ok(Self {
            host: host.transpose()?,
            port: port.transpose()?.filter(|&port| port != 0),
            wait: Duration::from_secs_f64(seconds.unwrap_or(0.0).min(LONGEST_WAIT.as_secs_f64())),
        })
    }
}
