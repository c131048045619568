//! Imports run one way: no files of any crate use each other in a circle, and a module of the engine uses
//! only those declared above it in `lib.rs`.

mod imports;

use std::fs;
use std::path::Path;

use imports::{Crate, cycles};

/// Modules that define what their own files share, and also call those files. A use of one of these from
/// inside its folder is not counted. Every other folder keeps its shared types in a file of their own.
const SHARED_WITH_THEIR_FOLDER: &[&str] = &[
    "foldwise/src/audit/diagnostics/mod.rs",
    "foldwise/src/audit/inspect/mod.rs",
    "foldwise/src/audit/leaks/mod.rs",
    "foldwise/src/audit/probe/mod.rs",
    "foldwise/src/audit/verify/mod.rs",
    "foldwise/src/checks/mod.rs",
    "foldwise/src/model/chunked/mod.rs",
    "foldwise/src/model/mlp/mod.rs",
    "foldwise/src/model/mod.rs",
    "foldwise/src/score/mod.rs",
    "foldwise/src/summary/mod.rs",
    "foldwise/src/table/mod.rs",
];

fn crates_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn parse(name: &str) -> Crate {
    let folder = crates_folder().join(name).join("src");
    Crate::parse(&|file| fs::read_to_string(folder.join(file)).ok())
}

/// Each use of a module that is declared below the one that uses it.
fn uses_of_later_modules(parsed: &Crate) -> Vec<String> {
    let order = parsed.top_modules();
    let position = |file: &str| order.iter().position(|module| file.split(['/', '.']).next() == Some(module));
    let mut faults = Vec::new();
    for (file, used) in parsed.graph() {
        let Some(own) = position(&file) else { continue };
        let later = used.iter().filter(|other| position(other) > Some(own));
        faults.extend(later.map(|other| format!("{file} uses {other}")));
    }
    faults
}

#[test]
fn a_module_of_the_engine_uses_only_those_above_it() {
    let engine = parse("foldwise");
    assert!(engine.top_modules().len() > 10);
    let faults = uses_of_later_modules(&engine);
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    let mut faults = Vec::new();
    for entry in fs::read_dir(crates_folder()).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let mut graph = parse(&name).graph();
        for (file, used) in &mut graph {
            used.retain(|other| {
                let is_shared = SHARED_WITH_THEIR_FOLDER.contains(&format!("{name}/src/{other}").as_str());
                !(is_shared && file.starts_with(other.trim_end_matches("mod.rs")))
            });
        }
        for files in cycles(&graph) {
            for file in &files {
                let used: Vec<_> =
                    graph[*file].iter().filter(|other| files.contains(&other.as_str())).collect();
                faults.push(format!("{name}: {file} uses {used:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

/// A crate in which `high` uses `low/inner.rs`, which has this text.
fn made_up(inner: &str) -> Crate {
    let files = [
        ("lib.rs", "mod low; mod high; pub use high::High; pub use low::Low;"),
        ("low/mod.rs", "mod inner; pub use self::inner::*;"),
        ("low/inner.rs", &format!("pub struct Low; {inner}")),
        ("high.rs", "use crate::Low; pub struct High(Low); pub fn make() {}"),
    ];
    Crate::parse(&|name| files.iter().find(|(file, _)| *file == name).map(|(_, text)| text.to_string()))
}

#[test]
fn a_circle_is_seen_however_it_is_written() {
    for inner in [
        "use crate::high::High;",
        "use crate::High;",
        "use crate::{low::Low as Same, high::{make as build}};",
        "use super::super::high::make;",
        "use crate::high::{self}; fn f() { high::make() }",
        "use crate::high::*; fn f() { make() }",
        "pub use crate::High; fn f(_: Vec<High>) {}",
        "fn f() { use crate::{High}; }",
        r#"fn f() { println!("{:?}", crate::high::make()) }"#,
        "mod deeper { fn f() { crate::high::make() } }",
    ] {
        let parsed = made_up(inner);
        assert_eq!(Vec::from_iter(cycles(&parsed.graph())), [["high.rs", "low/inner.rs"]], "{inner}");
        assert_eq!(uses_of_later_modules(&parsed), ["low/inner.rs uses high.rs"], "{inner}");
    }
}

#[test]
fn tests_comments_and_other_crates_make_no_circle() {
    for inner in
        ["#[cfg(test)] mod tests { use crate::High; }", "/// [`crate::High`]\nfn f() {}", "use other::High;"]
    {
        let parsed = made_up(inner);
        assert!(cycles(&parsed.graph()).is_empty() && uses_of_later_modules(&parsed).is_empty(), "{inner}");
    }
}
