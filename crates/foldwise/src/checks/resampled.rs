//! `already-resampled`: rows that SMOTE has put on the lines between others of their class.

use rayon::prelude::*;

use super::Evidence;
use crate::kernel::Matrix;
use crate::kernel::vector::{mean, reach, spread, squared_distance};
use crate::message::Key;
use crate::table::Table;
use crate::warning::{Code, Warning};
use crate::words::{percent, quoted};

/// So many columns are looked at, and the most finely measured of them are used.
const CANDIDATE_COLUMNS: usize = 200;
const COLUMNS: usize = 12;
/// The rows of each class that are tried at first, and if some of those lie on lines, in all.
const FIRST_TRIES: usize = 16;
const TRIES: usize = 64;
/// Each is tried with this many of its nearest rows.
const NEAREST: usize = 3;
const LEAST_FOUND: usize = 10;
const MOST_CLASSES: usize = 30;
/// A difference tells the direction of a line if it is this many times the rounding of its column.
const CLEAR: f64 = 10.0;

pub(super) fn check(evidence: &Evidence<'_>) -> Option<Warning> {
    let outcome = evidence.outcome?;
    let classes = outcome.classes().filter(|classes| classes.len() <= MOST_CLASSES)?;
    let columns = finest_columns(evidence.table)?;
    let mut rows = vec![Vec::new(); classes.len()];
    (0..evidence.table.rows()).for_each(|row| rows[outcome.class(row)].push(row));
    let points = |class: usize| Points::new(&evidence.table.take(&rows[class]), &columns);
    let sizes: Vec<usize> = rows.iter().map(Vec::len).collect();
    (0..classes.len()).filter(|&class| sizes[class] >= 2 * LEAST_FOUND).find_map(|class| {
        // Chance and coarse columns put rows on lines too, and more so in a larger class. So another class, which is
        // about as large, must have far fewer.
        let controls: Vec<usize> = (0..classes.len()).filter(|&other| other != class && 10 * sizes[other] >= 9 * sizes[class]).collect();
        let own = controls.first().and_then(|_| points(class)).filter(|own| own.on_lines(FIRST_TRIES) >= 2)?;
        let found = own.on_lines(TRIES);
        let is_control = |other: usize| points(other).is_some_and(|points| 5 * points.on_lines(TRIES) <= found);
        (found >= LEAST_FOUND && controls.into_iter().any(is_control)).then(|| {
            let message = message!(
                "About {} of the rows of the class {} lie on a line with two others, as after SMOTE, so the score is far too \
                 good. Use the table from before that, and put smote in {} if you want it.",
                percent(found as f64 / TRIES.min(sizes[class]) as f64),
                quoted(&classes.names()[class]),
                Key::Steps
            );
            Warning::new(Code::AlreadyResampled, message)
        })
    })
}

#[derive(Clone, Copy)]
struct Measured {
    column: usize,
    sd: f64,
    /// How far rounding may have moved a value, in units of `sd`.
    rounding: f64,
}

/// At least three.
fn finest_columns(table: &Table) -> Option<Vec<Measured>> {
    let numeric = (0..table.width()).filter(|&column| !table.columns()[column].is_text());
    let candidates: Vec<usize> = numeric.step_by(table.width().div_ceil(CANDIDATE_COLUMNS).max(1)).collect();
    let measured = table.take(&table.some_rows(500)).select(&candidates).map_columns(|at, values| {
        let is_multiple =
            |step: &f64| values.iter().all(|value| (value / step - (value / step).round()).abs() < 1e-4);
        let step = [1.0, 0.1, 0.01, 1e-3, 1e-4, 1e-5].into_iter().find(is_multiple);
        // Otherwise it may have been stored in single precision.
        let (sd, rounding) = (spread(values, mean(values)), step.unwrap_or(1e-6 * reach(values, 0.0)));
        Measured { column: candidates[at], sd, rounding: rounding / sd }
    });
    let mut measured: Vec<Measured> =
        measured.into_iter().filter(|own| own.rounding > 0.0 && own.rounding * CLEAR < 1.0).collect();
    measured.sort_by(|a, b| a.rounding.total_cmp(&b.rounding));
    measured.truncate(COLUMNS);
    (measured.len() >= 3).then_some(measured)
}

/// One class's rows, in standard units.
struct Points {
    cells: Matrix,
    rounding: Vec<f64>,
}

impl Points {
    /// `None` if there is no room for them.
    fn new(rows: &Table, columns: &[Measured]) -> Option<Self> {
        let mut cells =
            rows.select(&columns.iter().map(|own| own.column).collect::<Vec<_>>()).to_matrix().ok()?;
        cells.cells_mut().iter_mut().zip(columns.iter().cycle()).for_each(|(cell, own)| *cell /= own.sd);
        Some(Self { cells, rounding: columns.iter().map(|own| own.rounding).collect() })
    }

    /// How many lie on a line with two others, of some rows from across the class.
    fn on_lines(&self, tries: usize) -> usize {
        let (rows, tries) = (self.cells.rows(), tries.min(self.cells.rows()));
        let is_on_a_line = |row: usize| self.nearest(row).into_iter().any(|near| self.has_third(row, near));
        (0..tries).into_par_iter().filter(|at| is_on_a_line(at * rows / tries)).count()
    }

    /// The nearest rows that differ clearly from this one, in three columns or more.
    fn nearest(&self, row: usize) -> Vec<usize> {
        let own = self.cells.row(row);
        let mut nearest: Vec<(f64, usize)> = Vec::new();
        for other in 0..self.cells.rows() {
            let theirs = self.cells.row(other);
            let distance = squared_distance(own, theirs);
            let is_clear =
                |column: &usize| (own[*column] - theirs[*column]).abs() > CLEAR * self.rounding[*column];
            let is_nearer = distance < nearest.get(NEAREST - 1).map_or(f64::INFINITY, |last| last.0);
            if is_nearer && (0..own.len()).filter(is_clear).count() >= 3 {
                nearest.insert(nearest.partition_point(|known| known.0 <= distance), (distance, other));
                nearest.truncate(NEAREST);
            }
        }
        nearest.into_iter().map(|(_, other)| other).collect()
    }

    /// Whether a further row lies on the line through two, to within rounding.
    fn has_third(&self, row: usize, near: usize) -> bool {
        let own = self.cells.row(row);
        let direction: Vec<f64> =
            self.cells.row(near).iter().zip(own).map(|(theirs, own)| theirs - own).collect();
        let clearness = |column: usize| direction[column].abs() / self.rounding[column];
        let pivot = (0..own.len()).max_by(|&a, &b| clearness(a).total_cmp(&clearness(b))).unwrap_or(0);
        (0..self.cells.rows()).map(|other| self.cells.row(other)).any(|theirs| {
            let along = (theirs[pivot] - own[pivot]) / direction[pivot];
            let is_on_line = |column: usize| {
                (theirs[column] - own[column] - along * direction[column]).abs()
                    <= 2.0 * (1.0 + along.abs()) * self.rounding[column]
            };
            let is_apart = along.abs().min((along - 1.0).abs()) * clearness(pivot) > CLEAR;
            is_apart && along.abs() < clearness(pivot) / CLEAR && (0..own.len()).all(is_on_line)
        })
    }
}
