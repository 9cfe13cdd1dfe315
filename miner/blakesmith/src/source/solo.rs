//! getwork over HTTPS.

use std::{iter, time::Instant};

use blakesmith_pow::Algorithm;
use blakesmith_stratum::Getwork;
use tokio::time::{sleep, sleep_until};

use super::{Mailbox, Node, backoff::Backoff};

pub async fn run(node: Node, algorithm: Algorithm, mut mailbox: Mailbox) {
    let mut session = Getwork::new(algorithm, fastrand::u32(..).to_le_bytes(), Instant::now());
    let mut backoff = Backoff::default();
    loop {
        mailbox.tell(iter::from_fn(|| session.next_event())).await;
        let Some(request) = session.poll(Instant::now()) else {
            tokio::select! {
                Some(share) = mailbox.shares.recv() => session.submit(share),
                () = sleep_until(session.deadline().into()) => {}
            }
            continue;
        };
        let reply = node.call(request).await;
        match reply.and_then(|body| Ok(session.receive(&body, Instant::now())?)) {
            Ok(()) => backoff = Backoff::default(),
            Err(error) => {
                session.fail();
                mailbox.tell_down(&error).await;
                sleep(backoff.next_delay()).await;
            }
        }
        iter::from_fn(|| mailbox.shares.try_recv().ok()).for_each(|share| session.submit(share));
    }
}
