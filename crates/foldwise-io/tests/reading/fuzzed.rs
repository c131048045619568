//! Inputs from the fuzz targets, kept in `tests/files/fuzzed/TARGET`.

use std::fs;

use crate::exercise;
use crate::harness::fixture;

type Target = fn(&[u8]);

#[test]
fn no_kept_input_causes_a_panic() {
    let targets: [(&str, Target); 4] = [
        ("text", exercise::text),
        ("omics", exercise::omics),
        ("grammar", exercise::grammar),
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
