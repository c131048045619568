//! Tables as CSV or TSV: numbers that read back exactly, and text that stays text.

use std::io::{self, Write};
use std::ops::Range;

use foldwise::internal::words::exact;
use foldwise::{Classes, Outcome, Predictions, Table};

use crate::guard::guarded;

/// A writer of delimited rows.
pub struct CsvWriter<'a> {
    writer: csv::Writer<&'a mut dyn Write>,
    digits: zmij::Buffer,
}

/// Keeps the kind of an I/O error, so that a closed pipe and a full disk can be told apart.
fn plain(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

impl<'a> CsvWriter<'a> {
    /// A writer with this delimiter.
    pub fn new(out: &'a mut dyn Write, delimiter: u8) -> Self {
        Self {
            writer: csv::WriterBuilder::new().delimiter(delimiter).from_writer(out),
            digits: zmij::Buffer::new(),
        }
    }

    /// Adds cells of text to the current row.
    pub fn texts<S: AsRef<str>>(&mut self, texts: impl IntoIterator<Item = S>) -> io::Result<&mut Self> {
        texts
            .into_iter()
            .try_for_each(|text| self.writer.write_field(&*guarded(text.as_ref())))
            .map_err(plain)?;
        Ok(self)
    }

    /// Adds a number to the current row. A missing one is an empty cell.
    pub fn number(&mut self, value: f64) -> io::Result<&mut Self> {
        let digits = if value.is_nan() { "" } else { self.digits.format(value) };
        self.writer.write_field(digits.strip_suffix(".0").unwrap_or(digits)).map_err(plain)?;
        Ok(self)
    }

    /// Adds numbers to the current row.
    pub fn numbers(&mut self, values: impl IntoIterator<Item = f64>) -> io::Result<&mut Self> {
        values.into_iter().try_fold(self, Self::number)
    }

    /// Ends the current row.
    pub fn end_row(&mut self) -> io::Result<()> {
        self.writer.write_record(None::<&[u8]>).map_err(plain)
    }

    /// Writes whatever is still buffered.
    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }

    /// Adds a row's cells.
    pub(crate) fn cells(&mut self, table: &Table, row: usize) -> io::Result<&mut Self> {
        for (field, cell) in table.fields().zip(table.row(row)) {
            if field.is_text() {
                self.texts([field.level(cell).unwrap_or_default()])?
            } else {
                self.number(cell)?
            };
        }
        Ok(self)
    }

    /// Adds a row's class, its number, or its time and then 1 for an event.
    pub(crate) fn outcome(&mut self, outcome: &Outcome, row: usize) -> io::Result<&mut Self> {
        match (outcome.classes(), outcome.values()[row]) {
            (Some(classes), class) => self.texts([&classes.names()[class as usize]]),
            (None, number) => {
                self.number(number)?.numbers(outcome.events().map(|events| f64::from(events[row])))
            }
        }
    }

    /// Adds the cells under [`prediction_names`].
    pub(crate) fn prediction(&mut self, predictions: &Predictions, row: usize) -> io::Result<&mut Self> {
        self.texts(predictions.class(row))?
            .numbers(predictions.values(row)[written(predictions)].iter().copied())
    }
}

/// Which classes' values are written. Two classes' decision values mirror each other.
fn written_classes(classes: &Classes, are_probabilities: bool) -> Range<usize> {
    match classes.positive() {
        Some(positive) if !are_probabilities => positive..positive + 1,
        _ => 0..classes.names().len(),
    }
}

/// Which of a row's values are written.
pub(super) fn written(predictions: &Predictions) -> Range<usize> {
    let all = 0..1 + predictions.horizons().map_or(0, <[f64]>::len);
    predictions.classes().map_or(all, |classes| written_classes(classes, predictions.has_probabilities()))
}

/// Each class that is written, and its column: `p_CLASS`, `decision` or `decision_CLASS`.
pub(crate) fn class_columns(
    classes: &Classes,
    are_probabilities: bool,
) -> impl Iterator<Item = (usize, String)> {
    let written = written_classes(classes, are_probabilities);
    let is_alone = written.len() == 1;
    written.map(move |at| match &classes.names()[at] {
        class if are_probabilities => (at, format!("p_{class}")),
        _ if is_alone => (at, "decision".to_owned()),
        class => (at, format!("decision_{class}")),
    })
}

/// The column of the chance of surviving past a horizon.
pub(crate) fn survival_column(horizon: f64) -> String {
    format!("survival_{}", exact(horizon))
}

/// `prediction`, and for classes, their columns; or `risk`, and a column for each horizon.
pub(crate) fn prediction_names(predictions: &Predictions) -> impl Iterator<Item = String> {
    let classes = predictions.classes().into_iter();
    let columns = classes.flat_map(|classes| class_columns(classes, predictions.has_probabilities()));
    let first = if predictions.horizons().is_some() { "risk" } else { "prediction" };
    let survival = predictions.horizons().into_iter().flatten().copied().map(survival_column);
    [first.to_owned()].into_iter().chain(columns.map(|(_, name)| name)).chain(survival)
}
