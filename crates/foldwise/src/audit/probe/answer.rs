//! A script's output: checking that it makes sense, and comparing it with another.

use std::collections::{BTreeMap, HashMap};

use super::Trial;
use crate::audit::is_close;
use crate::words::{counted, exact, listed, quoted};
use crate::{Error, Result};

/// One cell of a script's output.
#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    /// NaN if it is missing.
    Number(f64),
    /// Such as a predicted class.
    Text(Box<str>),
}

/// What a script gave: a line for every row, or for the held-out rows alone, in any order.
#[derive(Debug, Clone)]
pub struct Answer {
    /// Each line's row.
    pub ids: Vec<String>,
    /// Each other column's name, and its cell in each line.
    pub columns: Vec<(String, Vec<Cell>)>,
}

/// An answer, matched to the rows of its trial.
pub(super) struct Output {
    line_of_row: Vec<Option<usize>>,
    /// A repeated name has a number, as in `x#2`.
    columns: Vec<(String, Vec<Cell>)>,
}

/// What a name has in common with R's repair of it.
fn letters(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).collect()
}

impl Output {
    pub fn new(answer: Answer, trial: &Trial, target: &[&str]) -> Result<Self> {
        let cure =
            "have it write `id` and its features or predictions, for every row or for the held-out ones";
        let refuse = |problem: String| Err(Error::new(format!("the script's output {problem}")).cure(cure));
        let ids: Vec<String> = (0..trial.table.rows()).map(|row| trial.table.id(row)).collect();
        // A script that reads ids as numbers writes `007` back as `7`.
        let as_number = |id: &str| id.parse().ok().map(exact);
        let mut rows: HashMap<String, usize> =
            ids.iter().zip(0..).filter_map(|(id, row)| Some((as_number(id)?, row))).collect();
        rows.extend(ids.iter().cloned().zip(0..));
        let mut line_of_row = vec![None; ids.len()];
        for (line, id) in answer.ids.iter().enumerate() {
            let Some(&row) = rows.get(id).or_else(|| rows.get(&as_number(id)?)) else {
                return refuse(format!("has the id {}, which is not in its input", quoted(id)));
            };
            if line_of_row[row].replace(line).is_some() {
                return refuse(format!("has the id {} twice", quoted(id)));
            }
        }
        let lacking: Vec<&String> = trial
            .rows(true)
            .into_iter()
            .filter(|&row| line_of_row[row].is_none())
            .map(|row| &ids[row])
            .collect();
        if !lacking.is_empty() {
            return refuse(format!(
                "lacks {}: {}",
                counted(lacking.len(), "held-out row"),
                listed(lacking, 3)
            ));
        }

        let is_feature = |name: &str| trial.table.fields().any(|field| field.name() == name);
        let is_target =
            |name: &str| target.iter().any(|target| letters(target) == letters(name)) && !is_feature(name);
        let (mut columns, mut counts) = (answer.columns, HashMap::new());
        columns.retain(|(name, _)| name != "split" && !is_target(name));
        if !columns
            .iter()
            .flat_map(|(_, cells)| cells)
            .any(|cell| !matches!(cell, Cell::Number(x) if x.is_nan()))
        {
            return refuse("has no values besides the id, the split and the target".to_owned());
        }
        for (name, _) in &mut columns {
            if let count @ 2.. = *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
                *name = format!("{name}#{count}");
            }
        }
        Ok(Self { line_of_row, columns })
    }

    pub fn has(&self, row: usize) -> bool {
        self.line_of_row[row].is_some()
    }

    /// The columns that differ in these rows, or that only one output has.
    pub fn differences(&self, other: &Self, rows: &[usize]) -> Vec<String> {
        let mut theirs: BTreeMap<&String, &Vec<Cell>> =
            other.columns.iter().map(|(name, cells)| (name, cells)).collect();
        let mut differs = |(name, ours): &&(String, Vec<Cell>)| {
            let (Some(theirs), size) = (theirs.remove(name), typical_size(ours)) else { return true };
            rows.iter().any(|&row| match (self.line_of_row[row], other.line_of_row[row]) {
                (Some(a), Some(b)) => match (&ours[a], &theirs[b]) {
                    (&Cell::Number(a), &Cell::Number(b)) => {
                        !(is_close(a, b, size) || (a.is_nan() && b.is_nan()))
                    }
                    (a, b) => a != b,
                },
                (a, b) => a.is_some() != b.is_some(),
            })
        };
        let moved: Vec<String> =
            self.columns.iter().filter(&mut differs).map(|(name, _)| name.clone()).collect();
        moved.into_iter().chain(theirs.into_keys().cloned()).collect()
    }
}

/// A value near zero carries the rounding error of its column's usual values.
fn typical_size(cells: &[Cell]) -> f64 {
    let size = |cell: &Cell| if let Cell::Number(value) = cell { Some(value.abs()) } else { None };
    let mut sizes: Vec<f64> = cells.iter().filter_map(size).filter(|size| size.is_finite()).collect();
    let middle = sizes.len() / 2;
    if sizes.is_empty() { 0.0 } else { *sizes.select_nth_unstable_by(middle, f64::total_cmp).1 }
}
