//! The generated reference says what the binary does. `tests/manual` runs the other pages.

use std::fs::read_to_string;

use crate::harness::{Desk, root};

#[test]
fn the_reference_page_is_current() {
    let is_current = read_to_string(root().join("docs/reference/catalog.md")).unwrap()
        == Desk::new().run("explain --markdown").stdout;
    assert!(is_current, "run scripts/regenerate");
}

#[test]
fn the_schema_of_a_saved_model_is_current() {
    let schema = serde_json::to_string_pretty(&foldwise_io::model::schema()).unwrap();
    expect_test::expect_file![root().join("docs/model.schema.json")].assert_eq(&(schema + "\n"));
}

#[test]
fn explain_gives_a_steps_formula_and_what_to_expect_of_it() {
    let screen = Desk::new().run("explain select").stdout;
    for part in ["ANOVA F", "Learns", "Shape", "Outliers", "Choose it", "required"] {
        assert!(screen.contains(part), "{part} is not in {screen}");
    }
}
