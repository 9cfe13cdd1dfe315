//! The address of a pool or a node, as people type it.

use std::{fmt, net::Ipv6Addr, str::FromStr};

use anyhow::{Context, bail, ensure};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Stratum,
    Https,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Url {
    pub scheme: Scheme,
    /// A name or an address, without brackets.
    pub host: String,
    pub port: u16,
}

impl Url {
    pub fn authority(&self) -> String {
        let Self { host, port, .. } = self;
        if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }
    }
}

impl FromStr for Url {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        // First, so that the messages below may quote the URL.
        ensure!(!text.contains('@'), "the URL has a login in it; give that with -u and -p");
        let text = text.trim();
        let (scheme, rest) = text.split_once("://").unwrap_or(("stratum+tcp", text));
        let scheme = match scheme.to_ascii_lowercase().as_str() {
            "stratum+tcp" | "stratum" => Scheme::Stratum,
            "https" => Scheme::Https,
            _ => bail!("the scheme {scheme:?} is not supported; use stratum+tcp:// or https://"),
        };
        let authority = rest.split(['/', '#', '?']).next().unwrap_or(rest);
        let (host, port) = (authority.rsplit_once(':').filter(|_| !authority.ends_with(']')))
            .with_context(|| format!("the URL {text:?} has no port"))?;
        let port = (port.parse().ok().filter(|&port| port != 0))
            .with_context(|| format!("the port of {text:?} is not from 1 to 65535"))?;
        let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
        let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
        let is_valid = match bracketed {
            Some(address) => address.parse::<Ipv6Addr>().is_ok(),
            None => !host.is_empty() && host.bytes().all(is_name_byte),
        };
        ensure!(
            is_valid,
            "the host of {text:?} is not a name, an IPv4 or a [bracketed IPv6] address"
        );
        Ok(Self { scheme, host: bracketed.unwrap_or(host).to_owned(), port })
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = match self.scheme {
            Scheme::Stratum => "stratum+tcp",
            Scheme::Https => "https",
        };
        write!(f, "{scheme}://{}", self.authority())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_people_type_is_understood() {
        for (typed, meant) in [
            ("pool.example:3333 ", "stratum+tcp://pool.example:3333"),
            ("STRATUM+TCP://pool.example:3333/#xnsub", "stratum+tcp://pool.example:3333"),
            ("[::1]:3333", "stratum+tcp://[::1]:3333"),
            ("https://127.0.0.1:9109/", "https://127.0.0.1:9109"),
        ] {
            assert_eq!(typed.parse::<Url>().unwrap().to_string(), meant);
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (typed, cause) in [
            ("pool.example", "no port"),
            ("[::1]", "no port"),
            ("pool.example:65536", "1 to 65535"),
            ("::1:3333", "bracketed"),
            ("http://pool.example:1", "scheme \"http\""),
        ] {
            let error = typed.parse::<Url>().unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
