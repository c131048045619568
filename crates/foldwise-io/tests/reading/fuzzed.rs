//! Inputs from the fuzz targets, kept in `tests/files/fuzzed/TARGET`, and slips in good files.

use std::fs;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::exercise;
use crate::harness::fixture;

type Target = fn(&[u8]);

#[test]
fn no_kept_input_causes_a_panic() {
    let targets: [(&str, Target); 5] = [
        ("text", exercise::text),
        ("omics", exercise::omics),
        ("grammar", exercise::grammar),
        ("conditions", exercise::conditions),
        ("model", exercise::model),
    ];
    for (name, target) in targets {
        let inputs: Vec<_> =
            fs::read_dir(fixture("fuzzed").join(name)).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(!inputs.is_empty(), "there is no input for {name}");
        for path in inputs {
            let input = fs::read(&path).unwrap();
            assert!(std::panic::catch_unwind(|| target(&input)).is_ok(), "{}", path.display());
        }
    }
}

#[test]
fn every_seed_of_the_grammar_can_be_fitted() {
    let paths = fs::read_dir(fixture("fuzzed/grammar")).unwrap().map(|entry| entry.unwrap().path());
    let seeds = paths.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with("seed"));
    let idle: Vec<_> = seeds.filter(|path| exercise::fitted_tasks(&fs::read(path).unwrap()) == 0).collect();
    assert!(idle.is_empty(), "{idle:#?}");
}

#[test]
fn no_model_of_format_2_causes_a_panic() {
    for entry in fs::read_dir(fixture("../../../../tests/formats/2/models")).unwrap() {
        let path = entry.unwrap().path();
        let input = fs::read(&path).unwrap();
        assert!(std::panic::catch_unwind(|| exercise::model(&input)).is_ok(), "{}", path.display());
    }
}

const SLIPS: [&str; 16] =
    ["", "", "\t", "\n", "\r", ",", ";", " ", "\"", "#", "0", "9", "é", "1,234", "NA", "s-1"];

fn omics_files() -> Vec<Vec<u8>> {
    let mut files: Vec<_> = fs::read_dir(fixture("omics"))
        .unwrap()
        .map(|entry| fs::read(entry.unwrap().path()).unwrap())
        .collect();
    files.sort();
    files
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_slip_in_a_good_file_causes_a_panic(
        files in prop::collection::vec(select(omics_files()), 1..3),
        slips in prop::collection::vec((any::<Index>(), prop_oneof![0..3_usize, 0..60_usize], select(&SLIPS[..])), 1..4),
    ) {
        let mut input = files.join(&b'\x0c');
        for (at, length, slip) in slips {
            let start = at.index(input.len() + 1);
            input.splice(start..input.len().min(start + length), slip.bytes());
        }
        exercise::omics(&input);
    }
}
