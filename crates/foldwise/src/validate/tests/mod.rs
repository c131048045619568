//! The fold loop, on tables small enough to work out by hand.

mod folds;
mod survival;
mod tuning;
mod warnings;

use crate::{Code, Column, Design, Outcome, Run, Spec, Study, Table};

fn table(cells: &[f64]) -> Table {
    Table::from_columns([("x", Column::Numbers(cells.to_vec()))]).unwrap()
}

fn study(x: &[f64], y: Outcome, steps: &str, model: &str) -> Study {
    Study::new(table(x), Spec::parse(steps, model).unwrap()).outcome(y)
}

fn numbers(values: &[f64]) -> Outcome {
    Outcome::from_numbers(values.to_vec()).unwrap()
}

/// A class for each letter.
fn classes(letters: &str) -> Outcome {
    Outcome::from_labels(&labels(letters)).unwrap()
}

fn labels(letters: &str) -> Vec<String> {
    letters.chars().map(String::from).collect()
}

fn counting(rows: u32) -> Vec<f64> {
    (0..rows).map(f64::from).collect()
}

/// The message of a run's one warning with this code.
fn warning(run: &Run, code: Code) -> Option<&str> {
    let mut all = run.summary.warnings.iter().filter(|warning| warning.code == code);
    all.next().inspect(|_| assert_eq!(all.next(), None)).map(|warning| warning.message.as_str())
}

#[track_caller]
fn assert_refused(study: Study, problem: &str) {
    let error = study.cv().unwrap_err();
    assert!(error.message().contains(problem) && error.help().is_some(), "{error}");
}
