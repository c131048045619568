//! Steps: what happens to the features before the model sees them.
//!
//! A step says what it learns from the training rows, and what follows from that for any row.
//! Folds, threads, `on=`, saving and the parameter table belong to the engine.

mod impute;
mod log;
mod maxabs;
mod minmax;
mod onehot;
mod robust;
mod scaler;
mod zscore;

use std::sync::Arc;

use crate::Result;
use crate::catalog::{Kind, Registry, Setting};
use crate::learned::Learned;
use crate::table::{Column, Columns, Map, Table};
use crate::training::Training;
use crate::warning::Finding;

pub(crate) static STEPS: Registry<dyn Step> = Registry {
    noun: "step",
    entries: &[
        zscore::ZSCORE,
        minmax::MINMAX,
        robust::ROBUST,
        maxabs::MAXABS,
        log::LOG,
        log::LOG2,
        log::LOG10,
        log::LOG1P,
        impute::IMPUTE,
        onehot::ONEHOT,
    ],
    common: &[Setting::optional(
        "on",
        Kind::Columns,
        "limits the step to these columns, as in on=[age, \"x_*\"]",
    )],
};

/// A step with its settings chosen. It sees only the columns that it is to work on.
pub(crate) trait Step: Send + Sync {
    fn traits(&self) -> Traits;

    /// What it learns. A row-local step learns nothing, and is never asked.
    fn learn(&self, _training: &Training) -> Result<Learned> {
        Ok(Learned::default())
    }

    /// What it does to any row. `learned` fits the columns, but may come from a damaged file.
    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan>;
}

/// What the engine needs to know of a step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Traits {
    /// Whether it learns from the training rows. If not it is row-local, and folds can share it.
    pub learns: bool,
    /// Whether it takes text columns rather than numbers.
    pub takes_text: bool,
    /// Whether it asks for quantiles, which makes it worth sorting each column once.
    pub sorts: bool,
}

impl Traits {
    pub const ROW_LOCAL: Self = Self { learns: false, takes_text: false, sorts: false };
    pub const LEARNED: Self = Self { learns: true, ..Self::ROW_LOCAL };
}

/// What a fitted step does. Columns listed in [`Learned::dropped`] go in any case.
#[derive(Default)]
pub(crate) struct Plan {
    /// Applied to the columns that stay, as they are read.
    pub maps: Vec<Map>,
    /// New columns, written from the unmapped input.
    pub derive: Option<Box<dyn Derive>>,
}

/// Writes a row's new cells from its input cells. Seeing one row, it cannot depend on the batch.
pub(crate) type Writer<'a> = Box<dyn Fn(&[f64], &mut [f64]) -> Result<(), Refusal> + Sync + 'a>;

/// A cell outside the step's domain: the position of its column, and the error.
pub(crate) type Refusal = (usize, crate::Error);

/// Columns that a step makes.
pub(crate) trait Derive: Send + Sync {
    /// Each new column's source and name, in the order of their sources.
    fn columns(&self) -> &[(usize, Arc<str>)];

    /// Whether the new columns take the place of the step's input, rather than join it.
    fn replaces(&self) -> bool;

    /// The writer for a table with these columns, whose text may be coded in any order.
    fn writer(&self, columns: &Columns) -> Writer<'_>;

    /// What is worth reporting about the needed columns of rows that the step was not fitted on.
    fn inspect(&self, _rows: &Table, _is_needed: &(dyn Fn(usize) -> bool + Sync)) -> Option<Finding> {
        None
    }

    /// Recovers an input column from the columns derived from it and, if it stayed, from itself.
    /// `None` stands for a column that a later step dropped.
    fn restore(&self, source: usize, derived: &[Option<Vec<f64>>], kept: Option<Column>) -> Option<Column>;
}
