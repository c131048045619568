//! Only the command knows its flags, and the other faces do not go through it.

use std::fs;
use std::path::{Path, PathBuf};

/// Lines that give a command of another program, or that write a comment in SQL or Markdown.
const OTHER_PROGRAMS: [&str; 3] = ["plink", "--export", "<!--"];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|ending| ending == "rs")).collect()
}

/// Each line of a crate that is no comment and passes `test`, with its file.
fn lines(name: &str, test: fn(&str) -> bool) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(name).join("src");
    let mut found = Vec::new();
    // The conformance suite passes flags to the test harness.
    for file in sources(&folder).iter().filter(|file| !file.starts_with(folder.join("conformance"))) {
        let source = fs::read_to_string(file).unwrap();
        let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
        found.extend(code.filter(|line| test(line)).map(|line| format!("{}: {line}", file.display())));
    }
    found
}

fn names_a_flag(line: &str) -> bool {
    let has_flag =
        line.split("--").skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase() || c == '{'));
    has_flag && !OTHER_PROGRAMS.iter().any(|word| line.contains(word))
}

#[test]
fn no_crate_but_the_command_names_a_flag() {
    assert!(!lines("foldwise-cli", names_a_flag).is_empty());
    for name in ["foldwise", "foldwise-io", "foldwise-report", "foldwise-study", "foldwise-py", "foldwise-r"]
    {
        assert_eq!(lines(name, names_a_flag), [""; 0]);
    }
}

#[test]
fn the_binding_uses_the_command_only_to_run_it() {
    let uses = lines("foldwise-py", |line| line.contains("foldwise_cli"));
    assert!(uses.len() == 1 && uses[0].contains("foldwise_cli::run("), "{uses:?}");
}
