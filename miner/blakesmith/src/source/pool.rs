//! Stratum over TCP.

use std::{
    convert::Infallible,
    iter,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use blakesmith_stratum::{Login, Stratum};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::{sleep, sleep_until, timeout},
};

use super::{Mailbox, backoff::Backoff, connect};
use crate::settings::Url;

/// A pool that accepts and then closes, for ever, must not reset the back-off.
const STABLE_SESSION: Duration = Duration::from_secs(60);
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);

pub async fn run(url: Url, login: Login, mut mailbox: Mailbox) {
    let mut backoff = Backoff::default();
    loop {
        let error = match connect(&url).await {
            Ok(stream) => {
                let opened = Instant::now();
                let mut session = Stratum::new(login.clone(), opened);
                let Err(error) = converse(stream, &mut session, &mut mailbox).await;
                mailbox.tell(session.close()).await;
                if opened.elapsed() >= STABLE_SESSION {
                    backoff = Backoff::default();
                }
                error
            }
            Err(error) => error,
        };
        mailbox.tell_down(&error).await;
        sleep(backoff.next_delay()).await;
    }
}

async fn converse(
    mut stream: TcpStream,
    session: &mut Stratum,
    mailbox: &mut Mailbox,
) -> anyhow::Result<Infallible> {
    let mut buffer = vec![0; 16 << 10];
    loop {
        let output = session.poll(Instant::now())?;
        let written = timeout(WRITE_TIMEOUT, stream.write_all(&output)).await;
        written.context("the pool has stopped reading")?.context("the connection was lost")?;
        mailbox.tell(iter::from_fn(|| session.next_event())).await;
        tokio::select! {
            // Reading comes first: what the pool has said may end a share's job.
            biased;
            read = stream.read(&mut buffer) => {
                let len = read.context("the connection was lost")?;
                ensure!(len > 0, "the pool closed the connection");
                session.receive(&buffer[..len], Instant::now())?;
            }
            () = sleep_until(session.deadline().into()) => {}
            Some(share) = mailbox.shares.recv() => session.submit(share),
        }
        iter::from_fn(|| mailbox.shares.try_recv().ok()).for_each(|share| session.submit(share));
    }
}
