use std::{collections::HashMap, time::Instant};

use blakesmith_device::{Fault, Outcome};
use blakesmith_pow::{Algorithm, Header};
use blakesmith_stratum::{Dialect, Login, Network, Stratum};
use serde_json::json;

use super::*;

/// So low that every nonce is a share.
const TRIVIAL: f64 = 1e-30;
const EVERY_NONCE: u64 = 1 << 32;

/// A job as a pool would give it, on a connection of its own. `content` decides its headers.
fn job(content: u8, extranonce2_size: usize, difficulty: f64) -> Option<Arc<Job>> {
    let login = Login {
        algorithm: Algorithm::Decred,
        dialect: Dialect::Dcrpool,
        network: Network::Mainnet,
        user: String::new(),
        password: String::new().into(),
        user_agent: String::new(),
    };
    let (previous, rest, word) = (hex::encode([content; 32]), "00".repeat(144), "00000000");
    let script = [
        json!({"id": 1, "result": [null, word, extranonce2_size]}),
        json!({"id": 2, "result": true}),
        json!({"method": "mining.set_difficulty", "params": [difficulty]}),
        json!({"method": "mining.notify", "params": ["j", previous, rest, "", [], word, word, word]}),
    ];
    let mut session = Stratum::new(login, Instant::now());
    for line in script {
        session.receive(format!("{line}\n").as_bytes(), Instant::now()).unwrap();
    }
    match session.next_event() {
        Some(blakesmith_stratum::Event::Job(job)) => Some(job),
        other => panic!("{other:?}"),
    }
}

fn works(scheduler: &mut Scheduler) -> Vec<(usize, Work)> {
    let work = |(index, command)| match command {
        Command::Search(work) | Command::Preempt(work) => Some((index, work)),
        Command::Stop => None,
    };
    scheduler.take_commands().into_iter().filter_map(work).collect()
}

fn ask(scheduler: &mut Scheduler, index: usize, nonces: u64) -> Option<Work> {
    scheduler.take_commands();
    scheduler.on_event(index, &Event::Wants { nonces });
    works(scheduler).pop().map(|(_, work)| work)
}

fn finished(work: &Work) -> Event {
    Event::Finished { work: work.id, outcome: Outcome::Searched }
}

fn found(work: &Work, nonce: u32) -> Event {
    let header = work.header.with_nonce(nonce);
    Event::Share(blakesmith_device::Share { work: work.id, header, hash: header.pow_hash() })
}

#[test]
fn the_extranonce_rolls_at_the_last_nonce_and_an_exhausted_job_is_not_searched_again() {
    let mut scheduler = Scheduler::new(1);
    scheduler.set_job(job(1, 1, 1e6));
    let mut given = Vec::new();
    while let Some(work) = ask(&mut scheduler, 0, EVERY_NONCE - 5) {
        scheduler.on_event(0, &finished(&work));
        given.push((work.header.as_bytes()[148], work.nonces));
    }
    let expected =
        (0..=255).flat_map(|roll| [(roll, 0..=u32::MAX - 5), (roll, u32::MAX - 4..=u32::MAX)]);
    assert_eq!(given, expected.collect::<Vec<_>>());
    scheduler.set_job(None);
    scheduler.set_job(job(1, 1, 1.0));
    assert_eq!(ask(&mut scheduler, 0, 1), None);
    assert!(scheduler.is_exhausted());
    scheduler.set_job(job(2, 1, 1.0));
    assert!(!scheduler.is_exhausted());
}

#[test]
fn a_job_sent_again_goes_on_from_where_it_was() {
    let mut scheduler = Scheduler::new(1);
    scheduler.set_job(job(1, 4, 1.0));
    assert_eq!(ask(&mut scheduler, 0, 100).unwrap().nonces, 0..=99);
    scheduler.set_job(job(1, 4, 1.0));
    assert_eq!(scheduler.take_commands(), []);
    scheduler.set_job(job(1, 4, 2.0));
    let [(0, Command::Preempt(work))] = &scheduler.take_commands()[..] else { panic!() };
    assert_eq!((work.nonces.clone(), work.target.leading_zero_bits()), (100..=199, 33));
    scheduler.set_job(None);
    assert_eq!(scheduler.take_commands(), [(0, Command::Stop)]);
}

#[test]
fn a_result_that_misses_the_target_is_never_a_share() {
    let mut scheduler = Scheduler::new(1);
    scheduler.set_job(job(1, 4, 1e6));
    let work = ask(&mut scheduler, 0, 100).unwrap();
    assert!(scheduler.on_event(0, &found(&work, 7)).is_none());
}

#[test]
fn a_flood_holds_back_only_its_device_and_only_until_verdicts_come() {
    let mut scheduler = Scheduler::new(2);
    scheduler.set_job(job(1, 4, TRIVIAL));
    let mut shares = 0;
    while let Some(work) = ask(&mut scheduler, 0, EVERY_NONCE) {
        shares +=
            work.nonces.clone().filter_map(|n| scheduler.on_event(0, &found(&work, n))).count();
        scheduler.on_event(0, &finished(&work));
        assert!(shares <= 16);
    }
    assert!(scheduler.is_holding_back(0));
    assert!(ask(&mut scheduler, 1, EVERY_NONCE).is_some());
    scheduler.settle(0);
    assert!(matches!(works(&mut scheduler)[..], [(0, _)]));
}

#[test]
fn whatever_comes_and_goes_no_nonce_is_given_twice_and_no_share_is_lost() {
    let jobs = [None, job(1, 0, TRIVIAL), job(1, 0, 1.0), job(2, 1, 1.0), job(3, 4, TRIVIAL)];
    let mut shares = 0;
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut scheduler = Scheduler::new(3);
        let mut in_hand: [VecDeque<Work>; 3] = Default::default();
        let mut given = HashMap::<Header, Vec<_>>::new();
        for _ in 0..200 {
            let index = random.usize(..3);
            match (random.u8(..8), in_hand[index].front().cloned()) {
                (0, _) => scheduler.set_job(random.choice(&jobs).unwrap().clone()),
                (1, _) => _ = scheduler.on_event(index, &Event::Down(Fault::Silent)),
                (2 | 3, Some(work)) => {
                    in_hand[index].pop_front();
                    scheduler.on_event(index, &finished(&work));
                }
                (4, Some(work)) if work.target.leading_zero_bits() == 0 => {
                    let nonce = random.u32(work.nonces.clone());
                    let share = scheduler.on_event(index, &found(&work, nonce)).expect("a share");
                    assert_eq!(share.hash(), work.header.with_nonce(nonce).pow_hash());
                    scheduler.settle(share.finder());
                    shares += 1;
                }
                _ => {
                    _ = scheduler
                        .on_event(index, &Event::Wants { nonces: random.u64(1..=EVERY_NONCE) })
                }
            }
            for (index, work) in works(&mut scheduler) {
                let (first, last) = work.nonces.clone().into_inner();
                let earlier = given.entry(work.header).or_default();
                let is_apart = |&(start, end): &(u32, u32)| last < start || end < first;
                assert!(first <= last && earlier.iter().all(is_apart), "seed {seed}");
                earlier.push((first, last));
                in_hand[index].push_back(work);
            }
        }
    }
    assert!(shares > 1000);
}
