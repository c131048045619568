//! What a step tells the engine.

use std::sync::Arc;

use crate::Result;
use crate::catalog::Catalogued;
use crate::formula::{Draft, Term};
use crate::kernel::Matrix;
use crate::learned::Learned;
use crate::split::Rows;
use crate::summary::ByLevel;
use crate::table::{Column, Columns, Field, Map, Table};
use crate::training::{Summaries, Training};
use crate::warning::Finding;

/// A step with its settings chosen. It sees only the columns that it is to work on.
pub(crate) trait Step: Send + Sync {
    fn traits(&self) -> Traits;

    /// Names or globs of columns that it reads besides those, such as a batch. Earlier steps pass them by.
    fn covariates(&self) -> &[String] {
        &[]
    }

    /// How it learns of further batches, if it has parameters for each.
    fn batched(&self) -> Option<&dyn Batched> {
        None
    }

    /// How it treats its training rows, if they get other values than new rows would.
    fn cross_fitting(&self) -> Option<&dyn CrossFit> {
        None
    }

    /// How it changes which rows later steps and the model are trained on, if it does. New rows pass through it.
    fn resampling(&self) -> Option<&dyn Resample> {
        None
    }

    /// How it learns, if summaries of the columns are enough. It can then learn from a table in chunks.
    fn streaming(&self) -> Option<&dyn Streaming> {
        None
    }

    /// What it learns from rows in memory. Only a step that reads cells implements this: a streaming step
    /// learns in the same way here as in chunks, and a row-local step learns nothing.
    fn learn(&self, training: &Training) -> Result<Learned> {
        match self.streaming() {
            Some(streaming) => streaming.learn_from(&Summaries::of(training.clone())),
            None => Ok(Learned::default()),
        }
    }

    /// A setting that little of what it learns depends on, so that its values can share the work.
    fn reuses(&self) -> Option<&'static str> {
        None
    }

    /// What it learns, given what it learned from the same rows with a larger value of that setting.
    fn relearn(&self, training: &Training, _earlier: &Learned) -> Result<Learned> {
        self.learn(training)
    }

    /// What it does to any row. `learned` fits the columns, but may come from a damaged file.
    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan>;
}

/// The learning of a step that needs no cells.
pub(crate) trait Streaming {
    fn learn_from(&self, summaries: &Summaries) -> Result<Learned>;
}

/// A step whose output for a row must not come from that row's own outcome.
pub(crate) trait CrossFit {
    /// Whether these rows can be divided, so that some get their output from others.
    fn can_divide(&self, rows: &Rows) -> bool;

    /// The columns that it derives, for its training rows.
    fn cross_fit(&self, training: &Training) -> Result<Matrix>;
}

/// A step that adds training rows, or takes some away.
pub(crate) trait Resample {
    fn resample(&self, training: &Training) -> Result<Resampled>;

    /// Whether it makes new rows from others, rather than only leaving some out.
    fn adds_rows(&self) -> bool {
        true
    }
}

/// The training rows after such a step.
pub(crate) struct Resampled {
    /// For each, the row that it is or was made from. They never descend.
    pub sources: Vec<usize>,
    /// Their cells in the step's own columns, unless those are their sources' too.
    pub cells: Option<Matrix>,
}

/// A step that corrects for batches. It leaves its covariates in the table, and the pipeline removes them once no
/// later step needs them.
pub(crate) trait Batched {
    /// The column that names each row's batch.
    fn column(&self) -> &str;

    /// Whether one feature's parameters depend on the other features.
    fn pools_features(&self) -> bool;

    /// What it has `learned`, with parameters for each new batch among the `reference` rows. Those need not
    /// know their columns' blocks, as the columns that it was `fitted_on` do.
    fn adapt(&self, learned: &Learned, fitted_on: &Columns, reference: &Table) -> Result<Learned>;
}

/// What `explain` and the reference page say of a step.
pub(crate) struct About {
    pub formula: &'static str,
    pub learns: &'static str,
    /// Whether it changes a column's shape.
    pub shape: &'static str,
    pub outliers: &'static str,
    /// When to choose it.
    pub choose: &'static str,
}

impl Catalogued for dyn Step {
    type Explanation = About;
}

/// What the engine needs to know of a step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Traits {
    /// Whether it learns from the training rows. If not it is row-local, and folds can share it.
    pub learns: bool,
    pub takes: Takes,
    /// Whether it asks for quantiles, which makes it worth sorting each column once.
    pub sorts: bool,

    /// Whether all that it does is choose which columns stay.
    pub selects: bool,
    /// Whether it serves a later step's covariates too.
    pub takes_covariates: bool,
    /// Unless `on=` names them, it passes by a sheet's columns, and with the second, indicators.
    pub skips_sheet: bool,
    pub skips_indicators: bool,
    /// Whether what it learns includes whole training rows.
    pub holds_rows: bool,
    /// Whether it makes a column for every level of a text column, however many there are.
    pub expands_levels: bool,
    /// Whether its purpose is to give some columns a larger spread than others, which a later scaler would undo.
    pub weighs: bool,
    /// Whether it goes by the declared order of a column's levels.
    pub uses_orders: bool,
    pub inverse: Inverse,
    pub scale: Scale,
    pub missing: Missing,
}

impl Traits {
    pub const ROW_LOCAL: Self = Self {
        learns: false,
        takes: Takes::Numbers,
        sorts: false,

        selects: false,
        takes_covariates: false,
        skips_sheet: false,
        skips_indicators: false,
        holds_rows: false,
        expands_levels: false,
        weighs: false,
        uses_orders: false,
        inverse: Inverse::None,
        scale: Scale::Ignored,
        missing: Missing::Kept,
    };
    pub const LEARNED: Self = Self { learns: true, ..Self::ROW_LOCAL };
    /// Of a step that makes the measurements in a row comparable with those in other rows.
    pub const NORMALISING: Self = Self { skips_sheet: true, skips_indicators: true, ..Self::LEARNED };
    pub const SELECTING: Self = Self { selects: true, ..Self::LEARNED };
}

/// The kind of column that a step works on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Takes {
    Numbers,
    Text,
    Dates,
    Any,
}

impl Takes {
    pub fn suits(self, field: &Field) -> bool {
        match self {
            Self::Numbers => !field.is_text() && !field.is_date(),
            Self::Text => field.is_text(),
            Self::Dates => field.is_date(),
            Self::Any => true,
        }
    }
}

/// What a step has to do with its columns' scales.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scale {
    Ignored,
    /// It weighs columns by their spread, so they should be scaled first.
    Needed,
    /// It is a scaler, whose divisor one outlier can decide.
    SetByExtremes,
    /// It is a scaler that goes by quantiles.
    SetByBulk,
}

/// What a step does with a missing value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Missing {
    Kept,
    Filled,
    Refused,
}

/// How far a step can be undone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Inverse {
    None,
    /// Cells that were present come back.
    Partial,
    /// The step is an increasing function of each column, and so can serve a target.
    Increasing,
}

/// What a fitted step does. Columns listed in [`Learned::dropped`] go in any case.
#[derive(Default)]
pub(crate) struct Plan {
    /// Applied to the columns that stay, as they are read.
    pub maps: Vec<Map>,
    /// New columns, written from the unmapped input.
    pub derive: Option<Box<dyn Derive>>,
}

impl Plan {
    pub fn mapping(maps: impl IntoIterator<Item = Option<Map>>) -> Self {
        Self { maps: maps.into_iter().flatten().collect(), derive: None }
    }

    pub fn deriving(derive: impl Derive + 'static) -> Self {
        Self { maps: Vec::new(), derive: Some(Box::new(derive)) }
    }
}

/// Writes a row's new cells from its input cells. Seeing one row, it cannot depend on the batch.
pub(crate) type Writer<'a> = Box<dyn Fn(&[f64], &mut [f64]) -> Result<(), Refusal> + Sync + 'a>;

/// A cell outside the step's domain: the position of its column, and the error.
pub(crate) type Refusal = (usize, crate::Error);

/// What a new column is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Made {
    /// Its source's values in another form.
    Values,
    Indicator,
    /// A mixture of all the step's columns.
    Component,
}

/// Columns that a step makes.
pub(crate) trait Derive: Send + Sync {
    /// Each new column's source and name, in the order of their sources.
    fn columns(&self) -> &[(usize, Arc<str>)];

    fn made(&self, _new: usize) -> Made {
        Made::Values
    }

    /// Whether the new columns join their sources, rather than replace them.
    fn joins(&self) -> bool {
        false
    }

    /// Whether an input column leaves the table even if it is no source.
    fn consumes(&self, _column: usize) -> bool {
        false
    }

    /// Whether new data must have an input column, even if nothing derived from it is used.
    fn requires(&self, _column: usize) -> bool {
        false
    }

    /// The writer for a table with these columns, whose text may be coded in any order.
    fn writer(&self, columns: &Columns) -> Writer<'_>;

    /// If the new columns are indicators: for each of these columns, the one that each of its levels sets to 1.
    fn indicators(&self, _columns: &Columns) -> Option<Vec<ByLevel<Option<usize>>>> {
        None
    }

    /// What is worth reporting about the needed columns of rows that the step was not fitted on.
    fn inspect(&self, _rows: &Table, _is_needed: &(dyn Fn(usize) -> bool + Sync)) -> Option<Finding> {
        None
    }

    /// Recovers an input column from the columns derived from it and, if it stayed, from itself.
    /// `None` stands for a column that a later step dropped.
    fn restore(
        &self,
        _source: usize,
        _derived: &[Option<Vec<f64>>],
        _kept: Option<Column>,
    ) -> Option<Column> {
        None
    }

    /// What the writer does, as a formula for export. `None` if a formula cannot do the same.
    fn express<'a>(&self, _draft: &'a Draft, _cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        None
    }

    /// The same for [`Self::restore`], where one column is derived from the source.
    fn express_inverse<'a>(&self, _source: usize, _derived: Term<'a>) -> Option<Term<'a>> {
        None
    }
}
