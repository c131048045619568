//! The target column, as classes or as numbers.

use std::collections::HashSet;

use foldwise::words::{counted, exact, quoted};
use foldwise::{Classes, Error, Outcome, Result, Task};

use super::Options;
use super::cell::{Cell, Tally, fault};
use super::delimited::Delimited;

/// A number's one spelling, so that `1` and `1.0` are one label. Any other text is left alone, and
/// so is a number too long for a float to tell from its neighbours.
pub(super) fn canonical(text: &str) -> String {
    match Cell::new(text) {
        Cell::Number(value) if value.abs() < 1e15 => exact(value + 0.0),
        _ => text.to_owned(),
    }
}

/// A column of labels. In a column of numbers, each has one spelling, and `NA` is missing.
pub(super) fn labels(file: &Delimited<'_>, column: usize) -> Result<Vec<String>> {
    let texts = file.column(column)?;
    if texts.iter().any(|text| Cell::new(text) == Cell::Word) {
        return Ok(texts);
    }
    Ok(texts
        .iter()
        .map(|text| if Cell::new(text) == Cell::Missing { String::new() } else { canonical(text) })
        .collect())
}

/// The column as numbers, if it is not text.
fn numbers(
    file: &Delimited<'_>,
    column: usize,
    may_be_text: bool,
    otherwise: &str,
) -> Result<Option<Vec<f64>>> {
    let texts = file.column(column)?;
    let cells: Vec<Cell> = texts.iter().map(|text| Cell::new(text)).collect();
    let tally = Tally::of(&cells);
    if may_be_text && tally.is_text(cells.len()) {
        return Ok(None);
    }
    match tally.first_fault() {
        Some(row) => Err(fault(&texts[row], otherwise).at(file.place(row, column))),
        None => Ok(Some(cells.into_iter().map(Cell::value).collect())),
    }
}

/// Reads the target to train on, guessing the task unless it is given.
pub(super) fn read(
    file: &Delimited<'_>,
    column: usize,
    options: &Options,
    is_text: bool,
    notes: &mut Vec<String>,
) -> Result<Outcome> {
    let name = quoted(&file.names()[column]);
    let in_column = |error: Error| error.at(format!("column {name}"));
    let values = match options.task {
        Some(Task::Regression) => numbers(file, column, false, "")?,
        None if !is_text => {
            let otherwise = ", or read the target as classes with --task classification or --categorical";
            numbers(file, column, true, otherwise)?.filter(|values| has_three_values(values))
        }
        _ => None,
    };
    let mut outcome = match values {
        Some(values) => Outcome::from_numbers(values)?,
        None => Outcome::from_labels(&labels(file, column)?).map_err(in_column)?,
    };
    let names = outcome.classes().map_or(&[][..], Classes::names).to_vec();
    if names.len() > 20.max(file.rows() / 2) {
        let problem =
            format!("the target has {} in {}", counted(names.len(), "class"), counted(file.rows(), "row"));
        return Err(in_column(
            Error::new(problem).cure("check --target; if it holds numbers, give --task regression"),
        ));
    }
    if let Some(positive) = &options.positive {
        let positive = if names.contains(positive) { positive.clone() } else { canonical(positive) };
        outcome = outcome.with_positive(&positive).map_err(|error| error.at("--positive"))?;
    }

    let mut guesses = Vec::new();
    if options.task.is_none() {
        guesses.push(format!("{name} as {} (--task)", if names.is_empty() { "numbers" } else { "classes" }));
    }
    if let (None, [_, later]) = (&options.positive, names.as_slice()) {
        guesses.push(format!("{} as the positive class (--positive)", quoted(later)));
    }
    if !guesses.is_empty() {
        notes.push(format!("took {}", guesses.join(", and ")));
    }
    if let Some(marker) = names.iter().find(|class| Cell::new(class) == Cell::Missing) {
        notes.push(format!("took {} as a class; if it marks a missing target, give --na", quoted(marker)));
    }
    Ok(outcome)
}

fn has_three_values(values: &[f64]) -> bool {
    let mut seen = HashSet::new();
    values
        .iter()
        .filter(|value| !value.is_nan())
        .any(|value| seen.insert((value + 0.0).to_bits()) && seen.len() > 2)
}

/// Reads the target of an external test set, as the model had it.
pub(super) fn read_known(file: &Delimited<'_>, column: usize, classes: Option<&Classes>) -> Result<Outcome> {
    let Some(classes) = classes else {
        return Outcome::from_numbers(numbers(file, column, false, "")?.unwrap_or_default());
    };
    let known = |text: &String| match Cell::new(text) {
        _ if classes.names().contains(text) => text.clone(),
        Cell::Missing => String::new(),
        _ => canonical(text),
    };
    let labels: Vec<String> = file.column(column)?.iter().map(known).collect();
    Outcome::among(classes, &labels).map_err(|error| {
        let row = labels.iter().position(|label| !label.is_empty() && !classes.names().contains(label));
        error.at(file.place(row.unwrap_or(0), column))
    })
}
