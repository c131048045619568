//! The table in docs/reference/warnings.md of every warning that the public data sets raise.

use std::collections::BTreeSet;
use std::fs;

use crate::harness::{Desk, root};
use crate::real_data::folder;
use crate::subjects::follow_advice;

/// It holds certified values, and no table.
const NOT_A_TABLE: &str = "nist_strd";

/// Each command in the table, with the codes in its line and in the lines below that have no command.
fn documented() -> Vec<(String, Vec<String>)> {
    let page = fs::read_to_string(root().join("docs/reference/warnings.md")).unwrap();
    let (_, section) = page.split_once("## On public data").unwrap();
    let mut commands: Vec<(String, Vec<String>)> = Vec::new();
    for line in section.lines().filter(|line| line.starts_with('|')).skip(2) {
        let cells: Vec<&str> = line.split('|').map(|cell| cell.trim().trim_matches('`')).collect();
        if !cells[1].is_empty() {
            commands.push((cells[1].to_owned(), Vec::new()));
        }
        commands.last_mut().unwrap().1.extend((cells[2] != "None").then(|| cells[2].to_owned()));
    }
    commands
}

#[test]
fn each_public_data_set_raises_the_documented_warnings_and_no_others() {
    let Some(data) = folder() else { return };
    let mut untried: BTreeSet<String> = fs::read_dir(&data)
        .unwrap()
        .map(Result::unwrap)
        .filter(|entry| entry.path().is_dir() && entry.file_name() != NOT_A_TABLE)
        .map(|entry| entry.file_name().into_string().unwrap())
        .collect();
    let desk = Desk::new();
    let mut differences = Vec::new();
    for (command, codes) in documented() {
        let place = |word: &str| match word.split_once('/') {
            Some((set, _)) if data.join(set).is_dir() => {
                untried.remove(set);
                format!("'{}'", data.join(word).display())
            }
            _ => word.to_owned(),
        };
        let mut line = command.split(' ').map(place).collect::<Vec<_>>().join(" ");
        if line.starts_with("cv ") && !line.contains("--model") {
            line += " --repeats 1 --model 'ridge(penalty=0.1)'";
        }
        let output = desk.run(&line);
        let raised =
            output.stderr.lines().filter_map(|line| Some(line.strip_prefix("warning[")?.split_once(']')?.0));
        if !raised.eq(codes.iter()) {
            differences.push(format!("{command}\nshould raise {codes:?}, and gave:\n{}", output.stderr));
        }
        if output.warns("ungrouped-subjects")
            && !output.warning("ungrouped-subjects").ends_with("add subjects.")
        {
            follow_advice(&desk, &line, &output);
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(untried.is_empty(), "the table lacks {untried:?}");
}
