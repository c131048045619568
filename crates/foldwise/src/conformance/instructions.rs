//! The suite again with each set of vector instructions, which takes a process for each.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Write, stderr};
use std::process::Command;

use super::{cases, models, steps};
use crate::kernel::simd::{FORCED, named};
use crate::model::MODELS;
use crate::step::STEPS;

/// Runs some of this program's tests, and returns what they print.
fn run(instructions: &str, tests: &str) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.env(FORCED, instructions).arg(tests).arg("--nocapture").output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "with {instructions}: {printed}");
    printed
}

/// A hash of every bit that each case learns.
fn digest() -> String {
    let mut hasher = DefaultHasher::new();
    let of_steps = STEPS.entries.iter().flat_map(|entry| steps::cases(entry.name));
    let of_models = MODELS.entries.iter().flat_map(|entry| models::untuned_cases(entry.name));
    for case in of_steps.chain(cases::searches()).chain(of_models) {
        case.saved().unwrap().hash(&mut hasher);
    }
    format!("digest {:x}", hasher.finish())
}

/// The sets that this processor has.
fn available() -> impl Iterator<Item = &'static str> {
    ["scalar", "avx2", "avx512"].into_iter().filter(|name| {
        // `eprintln!` would be captured, and the skip would go unseen.
        if named(name).is_none() {
            writeln!(stderr(), "skipped {name}: this processor lacks it").unwrap();
        }
        named(name).is_some()
    })
}

#[test]
fn every_set_of_instructions_learns_the_same_bits() {
    let expected = digest();
    if std::env::var(FORCED).is_ok() {
        return println!("{expected}");
    }
    for instructions in available() {
        assert!(run(instructions, "learns_the_same_bits").contains(&expected), "{instructions} differs");
    }
}

#[test]
#[ignore = "takes minutes for each set"]
fn every_set_of_instructions_conforms() {
    for instructions in available() {
        assert!(run(instructions, "conformance").contains("conformance::ridge ... ok"));
    }
}
