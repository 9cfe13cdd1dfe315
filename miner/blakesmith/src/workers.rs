//! One worker for each device, all on one channel.

use anyhow::Context;
use blakesmith_device::{Event, Worker};
use blakesmith_pow::Algorithm;
use tokio::{sync::mpsc, task::JoinSet};

use crate::settings::Hardware;

pub struct Workers {
    pub all: Vec<Worker>,
    events: mpsc::Receiver<(usize, Event)>,
}

impl Workers {
    pub fn spawn(algorithm: Algorithm, Hardware { devices, threads, lanes }: &Hardware) -> Self {
        let (sender, events) = mpsc::channel(64);
        let spawn = |(index, spec)| Worker::spawn(spec, algorithm, *threads, index, sender.clone());
        let all: Vec<_> = devices.iter().enumerate().map(spawn).collect();
        all.iter().for_each(|worker| worker.set_lanes(*lanes));
        Self { all, events }
    }

    /// With the index of its worker.
    pub async fn next_event(&mut self) -> anyhow::Result<(usize, Event)> {
        self.events.recv().await.context("every worker has crashed")
    }

    /// One that has already come.
    pub fn waiting_event(&mut self) -> Option<(usize, Event)> {
        self.events.try_recv().ok()
    }

    /// Leaves the boards idle.
    pub async fn shutdown(self) {
        drop(self.events);
        self.all.into_iter().map(Worker::shutdown).collect::<JoinSet<()>>().join_all().await;
    }
}
