//! Runs the fuzz targets' bodies on their samples, whole and damaged, so that they cannot rot.

#[path = "../../../fuzz/bodies/config.rs"]
mod config;
#[path = "../../../fuzz/bodies/stratum.rs"]
mod stratum;

use std::{fs, path::Path};

/// `exercise` gives whether the input was of any use, as each whole sample must be.
fn run(target: &str, exercise: fn(&[u8]) -> bool) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/samples").join(target);
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let sample = fs::read(&path).unwrap();
        assert!(exercise(&sample), "{path:?}");
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (mut input, at) = (sample.clone(), rng.usize(..sample.len()));
            let patch = (0..rng.usize(..3)).map(|_| rng.u8(..)).collect::<Vec<_>>();
            input.splice(at..sample.len().min(at + rng.usize(..3)), patch);
            exercise(&input);
        }
    }
}

#[test]
fn a_damaged_config_is_read_or_refused_in_print() {
    run("config", config::exercise);
}

#[test]
fn a_damaged_conversation_loses_no_share() {
    run("stratum", |input| stratum::exercise(input) > 0);
}
