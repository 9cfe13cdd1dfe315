//! Moves bytes for the sessions, and connects again whenever a connection ends.

mod backoff;
mod https;
mod pool;
mod solo;
mod tls;

use anyhow::Context;
use blakesmith_pow::Algorithm;
use blakesmith_stratum::{Event, Login, Share};
pub use https::Node;
use tokio::{net::TcpStream, sync::mpsc, time::Duration};

use crate::settings::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// Far more than the scheduler lets devices find before it holds them back.
const QUEUE_LEN: usize = 4096;

/// Where jobs come from and shares go.
pub enum Source {
    Pool(Url, Login),
    Node(Node, Algorithm),
}

pub enum News {
    Session(Event),
    /// There is no job until the next one. The cause is fit to print.
    Down(String),
}

/// The source's ends of its channels. Every share that it takes comes back in a verdict.
struct Mailbox {
    shares: mpsc::Receiver<Share>,
    news: mpsc::Sender<News>,
}

impl Source {
    pub fn url(&self) -> &Url {
        match self {
            Self::Pool(url, _) => url,
            Self::Node(node, _) => &node.url,
        }
    }

    /// Runs until the runtime ends.
    pub fn spawn(self) -> (mpsc::Sender<Share>, mpsc::Receiver<News>) {
        let (share_sender, shares) = mpsc::channel(QUEUE_LEN);
        let (news, news_receiver) = mpsc::channel(QUEUE_LEN);
        let mailbox = Mailbox { shares, news };
        match self {
            Self::Pool(url, login) => tokio::spawn(pool::run(url, login, mailbox)),
            Self::Node(node, algorithm) => tokio::spawn(solo::run(node, algorithm, mailbox)),
        };
        (share_sender, news_receiver)
    }
}

impl Mailbox {
    async fn tell(&self, events: impl Iterator<Item = Event>) {
        for event in events {
            _ = self.news.send(News::Session(event)).await;
        }
    }

    async fn tell_down(&self, error: &anyhow::Error) {
        _ = self.news.send(News::Down(format!("{error:#}"))).await;
    }
}

/// Looks the name up each time, since a pool's address may change.
async fn connect(url: &Url) -> anyhow::Result<TcpStream> {
    let attempt = tokio::time::timeout(CONNECT_TIMEOUT, TcpStream::connect((&*url.host, url.port)));
    let stream = attempt.await.context("cannot connect")?.context("cannot connect")?;
    // A share must not wait for the acknowledgement of the one before.
    stream.set_nodelay(true)?;
    // Tells a vanished peer from a quiet one.
    let keepalive = socket2::TcpKeepalive::new()
        .with_time(Duration::from_secs(60))
        .with_interval(Duration::from_secs(10));
    socket2::SockRef::from(&stream).set_tcp_keepalive(&keepalive)?;
    Ok(stream)
}
