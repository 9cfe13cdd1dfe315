#![no_main]

#[path = "../bodies/stratum.rs"]
mod body;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    body::exercise(input);
});
