//! The way to a pool or a node, one step at a time: name lookup, connection, proxy and TLS.

mod https;
mod link;
mod push;
mod tls;

use std::{net::SocketAddr, time::Duration};

use anyhow::{Context, anyhow, bail};
pub use link::{Arrival, Links, first_job};
pub use tls::Tls;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpStream, lookup_host},
    task::JoinSet,
    time::{sleep, timeout},
};
use tokio_socks::tcp::Socks5Stream;

use crate::settings::{Proxy, Url};

const STEP_TIMEOUT: Duration = Duration::from_secs(15);
/// The head start of each address over the next, so that a dead one costs no more than this.
const ADDRESS_STAGGER: Duration = Duration::from_millis(250);
const MAX_ADDRESSES: usize = 16;

pub trait Duplex: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Duplex for T {}
pub type Stream = Box<dyn Duplex>;

/// No error from any step holds a password.
#[derive(Clone)]
pub struct Route {
    pub url: Url,
    pub proxy: Option<Proxy>,
    /// Present exactly if the URL's scheme is encrypted.
    pub tls: Option<Tls>,
}

impl Route {
    /// Every step. The name is looked up each time, since a pool's address may change.
    pub async fn open(&self) -> anyhow::Result<Stream> {
        self.secure(self.connect(&self.look_up().await?).await?).await
    }

    /// The addresses of the first hop. With a proxy, the pool's name is for the proxy to look up.
    pub async fn look_up(&self) -> anyhow::Result<Vec<SocketAddr>> {
        let Url { host, port, .. } = self.proxy.as_ref().map_or(&self.url, |proxy| &proxy.address);
        let addresses = in_time(async { Ok(lookup_host((&**host, *port)).await?) }).await;
        let addresses = addresses.with_context(|| format!("cannot look up {host}"))?;
        Ok(addresses.take(MAX_ADDRESSES).collect())
    }

    /// A connection that reaches the pool, through the proxy if there is one.
    pub async fn connect(&self, addresses: &[SocketAddr]) -> anyhow::Result<TcpStream> {
        let stream = in_time(first_to_accept(addresses)).await;
        let Some(proxy) = &self.proxy else { return stream.context("cannot connect") };
        let stream = stream.with_context(|| format!("cannot connect to the proxy {proxy}"))?;
        let pool = (&*self.url.host, self.url.port);
        let tunnel = in_time(async {
            match &proxy.login {
                Some((user, secret)) => {
                    let secret = secret.expose();
                    Socks5Stream::connect_with_password_and_socket(stream, pool, user, secret).await
                }
                None => Socks5Stream::connect_with_socket(stream, pool).await,
            }
            .map_err(|error| anyhow!("{error}"))
        });
        let tunnel = tunnel.await.with_context(|| format!("cannot connect through {proxy}"))?;
        Ok(tunnel.into_inner())
    }

    /// The TLS handshake, if the URL asks for one.
    pub async fn secure(&self, stream: TcpStream) -> anyhow::Result<Stream> {
        let Some(tls) = &self.tls else { return Ok(Box::new(stream)) };
        let secured = in_time(tls.secure(&self.url.host, stream)).await;
        Ok(Box::new(secured.context("the TLS handshake failed")?))
    }
}

async fn in_time<T>(step: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    timeout(STEP_TIMEOUT, step).await.map_err(|_| anyhow!("no answer in {STEP_TIMEOUT:?}"))?
}

async fn first_to_accept(addresses: &[SocketAddr]) -> anyhow::Result<TcpStream> {
    let mut attempts = JoinSet::new();
    for (rank, &address) in (0..).zip(addresses) {
        attempts.spawn(async move {
            if rank > 0 {
                sleep(rank * ADDRESS_STAGGER).await;
            }
            TcpStream::connect(address).await
        });
    }
    let mut first_error = None;
    while let Some(attempt) = attempts.join_next().await {
        match attempt? {
            Ok(stream) => return Ok(tune(stream)?),
            Err(error) => _ = first_error.get_or_insert(error),
        }
    }
    match first_error {
        Some(error) => Err(error.into()),
        None => bail!("the name has no address"),
    }
}

fn tune(stream: TcpStream) -> std::io::Result<TcpStream> {
    // A share must not wait for the acknowledgement of the one before.
    stream.set_nodelay(true)?;
    // Tells a vanished peer from a quiet one.
    let keepalive = socket2::TcpKeepalive::new()
        .with_time(Duration::from_secs(60))
        .with_interval(Duration::from_secs(10));
    socket2::SockRef::from(&stream).set_tcp_keepalive(&keepalive)?;
    Ok(stream)
}

#[cfg(test)]
mod tests {
    use tokio::net::{TcpListener, TcpSocket};

    use super::*;

    #[tokio::test]
    async fn a_dead_address_gives_way_to_the_next() {
        let deaf = TcpSocket::new_v4().unwrap();
        deaf.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let addresses = [deaf.local_addr().unwrap(), listener.local_addr().unwrap()];
        assert_eq!(first_to_accept(&addresses).await.unwrap().peer_addr().unwrap(), addresses[1]);
        let error = first_to_accept(&addresses[..1]).await.unwrap_err();
        assert!(error.to_string().contains("refused"), "{error}");
    }
}
