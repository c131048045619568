//! Steps that give each column new values under its old name.

use std::sync::Arc;

use super::{Derive, Inverse, Plan, Refusal, Step, Traits, Writer, blockwise};
use crate::Result;
use crate::formula::{Draft, Term};
use crate::learned::Learned;
use crate::table::{Column, Columns};

/// A change to one row's cells. A missing cell stays missing.
pub(super) trait Rewrite: Send + Sync + 'static {
    /// Whether a cell's new value depends on the rest of its row.
    const READS_ROW: bool = false;
    /// Whether that rest includes indicators, which are no measurements.
    const READS_INDICATORS: bool = false;

    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal>;

    /// The cell at position `at` that gives `value`. If none does, infinity, on the side where
    /// `value` lies. Only a step that declares an inverse is asked.
    fn undo(&self, _at: usize, value: f64) -> f64 {
        value
    }

    /// [`Self::rewrite`] as a formula for export. `None` if a formula cannot do the same.
    fn express<'a>(&self, _draft: &'a Draft, _cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        None
    }

    /// The same for [`Self::undo`].
    fn express_inverse<'a>(&self, _at: usize, _value: Term<'a>) -> Option<Term<'a>> {
        None
    }
}

/// A rising rewrite that treats all columns alike, as the function that [`Term::rising_with`] takes.
pub(super) fn of_one_cell(rewrite: impl Rewrite) -> impl Fn(f64) -> f64 {
    move |value| {
        let mut cell = [value];
        rewrite.rewrite(&mut cell).map_or(f64::NEG_INFINITY, |()| cell[0])
    }
}

/// Rewrites every column.
pub(super) fn all(rewrite: impl Rewrite, columns: &Columns) -> Plan {
    Plan::deriving(some(rewrite, columns, &(0..columns.len()).collect::<Vec<_>>()))
}

/// Rewrites the `chosen` columns, which are the only ones that `rewrite` sees.
pub(super) fn some(rewrite: impl Rewrite, columns: &Columns, chosen: &[usize]) -> impl Derive + 'static {
    InPlace {
        rewrite,
        columns: chosen.iter().map(|&column| (column, columns[column].shared_name())).collect(),
    }
}

/// Makes a step of a rewrite that learns nothing.
pub(super) fn row_local<R: Rewrite + Clone>(rewrite: R, inverse: Inverse) -> Result<Arc<dyn Step>> {
    let step = RowLocal { rewrite, inverse };
    if R::READS_ROW { blockwise::step(step) } else { Ok(Arc::new(step)) }
}

struct RowLocal<R> {
    rewrite: R,
    inverse: Inverse,
}

impl<R: Rewrite + Clone> Step for RowLocal<R> {
    fn traits(&self) -> Traits {
        let skips_indicators = R::READS_ROW && !R::READS_INDICATORS;
        Traits { inverse: self.inverse, skips_sheet: R::READS_ROW, skips_indicators, ..Traits::ROW_LOCAL }
    }

    fn plan(&self, _: &Learned, columns: &Columns) -> Result<Plan> {
        Ok(all(self.rewrite.clone(), columns))
    }
}

struct InPlace<R> {
    rewrite: R,
    columns: Vec<(usize, Arc<str>)>,
}

impl<R> InPlace<R> {
    fn position(&self, column: usize) -> Option<usize> {
        self.columns.binary_search_by_key(&column, |(source, _)| *source).ok()
    }
}

impl<R: Rewrite> Derive for InPlace<R> {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.columns
    }

    fn requires(&self, _: usize) -> bool {
        R::READS_ROW
    }

    fn writer(&self, _: &Columns) -> Writer<'_> {
        Box::new(|row, out| {
            out.iter_mut().zip(&self.columns).for_each(|(out, (source, _))| *out = row[*source]);
            self.rewrite.rewrite(out).map_err(|(at, error)| (self.columns[at].0, error))
        })
    }

    fn restore(&self, source: usize, derived: &[Option<Vec<f64>>], _: Option<Column>) -> Option<Column> {
        let at = self.position(source)?;
        let undo = |&value: &f64| if value.is_nan() { value } else { self.rewrite.undo(at, value) };
        Some(Column::Numbers(derived[0].as_ref()?.iter().map(undo).collect()))
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        self.rewrite
            .express(draft, &self.columns.iter().map(|(source, _)| cells[*source]).collect::<Vec<_>>())
    }

    fn express_inverse<'a>(&self, source: usize, derived: Term<'a>) -> Option<Term<'a>> {
        self.rewrite.express_inverse(self.position(source)?, derived)
    }
}
