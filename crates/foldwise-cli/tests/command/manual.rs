//! The docs say what the binary does.

use std::fs::read_to_string;

use crate::harness::{Desk, root};

#[test]
fn the_reference_page_is_current() {
    let is_current = read_to_string(root().join("docs/reference.md")).unwrap()
        == Desk::new().run("explain --markdown").stdout;
    assert!(is_current, "run scripts/regenerate");
}

#[test]
fn explain_gives_a_steps_formula_and_what_to_expect_of_it() {
    let screen = Desk::new().run("explain select").stdout;
    for part in ["ANOVA F", "Learns", "Shape", "Outliers", "Choose it", "required"] {
        assert!(screen.contains(part), "{part} is not in {screen}");
    }
}

#[test]
fn the_commands_on_the_example_tables_run() {
    for page in [
        "README.md",
        "docs/first-study.md",
        "docs/commands.md",
        "docs/auditing.md",
        "docs/decisions.md",
        "docs/survival.md",
        "docs/transforms.md",
        "docs/export.md",
    ] {
        let (desk, text) = (Desk::new(), read_to_string(root().join(page)).unwrap().replace("\\\n", ""));
        let blocks = text.split("```").filter(|block| block.starts_with("sh") && block.contains("examples/"));
        let arguments = |line: &str| {
            Some(
                line.strip_prefix("foldwise ")
                    .or(line.strip_prefix("cargo run --release -- "))?
                    .replace("examples/", ""),
            )
        };
        let commands: Vec<String> = blocks.flat_map(str::lines).filter_map(arguments).collect();
        assert!(!commands.is_empty(), "{page}");
        commands.iter().for_each(|command| drop(desk.run(command)));
    }
}
