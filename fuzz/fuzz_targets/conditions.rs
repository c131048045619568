#![no_main]

#[path = "../../crates/foldwise-io/tests/reading/exercise.rs"]
#[allow(dead_code)]
mod exercise;

libfuzzer_sys::fuzz_target!(|input: &[u8]| exercise::conditions(input));
