//! The target column, as classes or as numbers, and its rows' weights.

use foldhash::{HashSet, HashSetExt};
use foldwise::internal::words::{counted, listed, quoted};
use foldwise::internal::{Correction, Key, Labels, Rules, faulty_weight, joined};
use foldwise::{Classes, Error, Message, Outcome, Result, Task, message};

use super::cell::{Cell, Tally};
use super::grid::Grid;
use super::note::{Note, NoteKind};
use super::{Options, labels};

/// What R, pandas, Excel, SQL and Weka write for a missing cell. `Na` and `null` may be an element and a
/// genotype, so the letter case matters.
pub(super) const MISSING_CLASSES: [&str; 11] =
    ["NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "?", "."];

/// The column as numbers, if it is not text.
pub(super) fn numbers(
    grid: &dyn Grid,
    column: usize,
    may_be_text: bool,
    otherwise: Message,
) -> Result<Option<Vec<f64>>> {
    let cells = grid.numbers(column);
    let tally = Tally::of(&cells);
    if may_be_text && (grid.is_text(column) || tally.is_text(cells.len())) {
        return Ok(None);
    }
    match tally.first_fault {
        Some(row) => Err(Cell::unpack(cells[row])
            .fault(&grid.cell(row, column), otherwise)
            .at(grid.place(row, column))),
        None => Ok(Some(cells)),
    }
}

/// The outcomes with the weights in this column.
pub(super) fn weighted(
    outcome: Outcome,
    grid: &dyn Grid,
    column: usize,
    notes: &mut Vec<Note>,
) -> Result<Outcome> {
    let cure = |error: Error| {
        error.cure(message!("give {} a column of numbers, none negative or missing", Key::Weights))
    };
    let weights = numbers(grid, column, false, Message::default()).map_err(cure)?.unwrap_or_default();
    if let Some((row, error)) = faulty_weight(&outcome, &weights) {
        return Err(error.at(grid.place(row, column)));
    }
    let place = format!("column {}", quoted(&grid.names()[column]));
    let outcome = outcome.with_weights(weights).map_err(|error| error.at(place))?;
    let zeros = outcome.weights().into_iter().flatten().filter(|&&weight| weight == 0.0).count();
    if zeros > 0 {
        notes.push(Note::new(NoteKind::LeftOut, format!("left out {} of weight 0", counted(zeros, "row"))));
    }
    Ok(outcome)
}

/// Reads the target to train on, guessing the task unless it is given.
pub(super) fn read(
    grid: &dyn Grid,
    column: usize,
    options: &Options,
    is_categorical: bool,
    notes: &mut Vec<Note>,
) -> Result<Outcome> {
    let name = quoted(&grid.names()[column]);
    let in_column = |error: Error| error.at(format!("column {name}"));
    let values = match options.task {
        Some(Task::Regression) => numbers(grid, column, false, Message::default())?,
        None if !is_categorical => {
            let otherwise = message!(
                ", or read the target as classes with {} or {}",
                Key::Task.set("classification"),
                Key::Categorical
            );
            numbers(grid, column, true, otherwise)?.filter(|values| has_three_values(values))
        }
        _ => None,
    };
    let mut outcome = match values {
        Some(values) => Outcome::from_numbers(values)?,
        None => classes(grid, column, is_categorical, options.rules, notes).map_err(in_column)?,
    };
    let names = outcome.classes().map_or(&[][..], Classes::names).to_vec();
    if names.len() > 20.max(grid.rows() / 2) {
        let problem =
            format!("the target has {} in {}", counted(names.len(), "class"), counted(grid.rows(), "row"));
        return Err(in_column(Error::new(problem).cure(message!(
            "check {}; if it holds numbers, give {}",
            Key::Target,
            Key::Task.set("regression")
        ))));
    }
    if let Some(positive) = &options.positive {
        let positive = labels::meant(positive, Cell::plain(positive), &names).unwrap_or(positive);
        outcome = outcome.with_positive(positive).map_err(|error| error.at(Key::Positive))?;
    }

    let mut guesses = Vec::new();
    if options.task.is_none() {
        let kind = if names.is_empty() { "numbers" } else { "classes" };
        guesses.push(message!("{} as {} ({})", &name, kind, Key::Task));
    }
    if let (None, [_, later]) = (&options.positive, names.as_slice()) {
        guesses.push(message!("{} as the positive class ({})", quoted(later), Key::Positive));
    }
    if !guesses.is_empty() {
        notes.push(Note::new(NoteKind::Target, message!("took {}", joined(guesses, ", and "))));
    }
    if let Some(marker) = names.iter().find(|class| Cell::plain(class) == Cell::Missing) {
        notes.push(Note::new(
            NoteKind::MissingMarker,
            message!("took {} as a class; if it marks a missing target, give {}", quoted(marker), Key::Na),
        ));
    }
    Ok(outcome)
}

/// The column as classes. If too few are left, the error says what became of the others.
fn classes(
    grid: &dyn Grid,
    column: usize,
    verbatim: bool,
    rules: Rules,
    notes: &mut Vec<Note>,
) -> Result<Outcome> {
    let mut markers = Vec::new();
    let labels = if grid.is_numbers(column) || verbatim || !rules.has(Correction::MissingMarkers) {
        labels::coded(grid, column, verbatim, notes)
    } else {
        let mut labels = labels::read(grid, column, false, notes);
        for label in labels.iter_mut().filter(|label| MISSING_CLASSES.contains(&label.as_str())) {
            let marker = std::mem::take(label);
            if !markers.contains(&marker) {
                markers.push(marker);
            }
        }
        Labels::new(labels.iter().map(String::as_str))
    };
    if !markers.is_empty() {
        let guess = message!(
            "read {} as a missing target ({} keeps it as a class)",
            listed(&markers, 3),
            Key::Categorical
        );
        notes.push(Note::new(NoteKind::MissingMarker, guess));
    }
    foldwise::internal::coded_outcome(labels).map_err(|error| {
        let mut spellings = labels::read(grid, column, true, &mut Vec::new());
        spellings.sort_unstable();
        spellings.dedup();
        spellings.retain(|spelling| !spelling.is_empty());
        let cause = match markers.is_empty() {
            _ if spellings.len() < 2 => return error,
            true => format!(
                "a single class, since {} were merged as spellings of one label",
                listed(&spellings, 6)
            ),
            false => format!("fewer than two classes, since {} was read as missing", listed(&markers, 3)),
        };
        let name = grid.names()[column].as_str();
        Error::new(format!("the target has {cause}"))
            .cure(message!("to keep every spelling as a class, give {}", Key::Categorical.set(name)))
    })
}

fn has_three_values(values: &[f64]) -> bool {
    let mut seen = HashSet::new();
    values
        .iter()
        .filter(|value| !value.is_nan())
        .any(|value| seen.insert((value + 0.0).to_bits()) && seen.len() > 2)
}

/// Reads the target of an external test set, as the model had it.
pub(super) fn read_known(
    grid: &dyn Grid,
    column: usize,
    classes: Option<&Classes>,
    notes: &mut Vec<Note>,
) -> Result<Outcome> {
    let Some(classes) = classes else {
        return Outcome::from_numbers(numbers(grid, column, false, Message::default())?.unwrap_or_default());
    };
    let texts = grid.column(column);
    let cells = grid.numbers(column);
    let known = |(text, cell): (&String, Cell)| match labels::meant(text, cell, classes.names()) {
        Some(class) => class.clone(),
        None if cell == Cell::Missing || MISSING_CLASSES.contains(&text.as_str()) => String::new(),
        None => text.clone(),
    };
    let labels: Vec<String> =
        texts.iter().zip(cells.iter().map(|&cell| Cell::unpack(cell))).map(known).collect();
    if let Some(row) = (0..labels.len()).find(|&row| {
        !labels[row].is_empty() && labels[row] != texts[row] && Cell::unpack(cells[row]) == Cell::Word
    }) {
        notes.push(Note::new(
            NoteKind::Spelling,
            format!("read {} as the model's class {}", quoted(&texts[row]), quoted(&labels[row])),
        ));
    }
    Outcome::among(classes, &labels).map_err(|error| {
        let row = labels.iter().position(|label| !label.is_empty() && !classes.names().contains(label));
        error.at(grid.place(row.unwrap_or(0), column))
    })
}
