#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    blakesmith_device::fuzzing::exercise(input);
});
