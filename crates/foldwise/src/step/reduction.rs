//! What the steps that replace many columns by a few new ones share.

use std::sync::Arc;

use super::{Derive, Made, Plan, Writer};
use crate::centred::Centred;
use crate::formula::{Draft, Term};
use crate::kernel::vector::{all_finite, unit_of};
use crate::learned::{Learned, Scope};
use crate::table::{Columns, Map, Op, SHEET, Values};
use crate::training::Training;
use crate::{Error, Result};

fn missing() -> Error {
    Error::new("the value is missing").cure("put `impute` before this step")
}

pub(super) fn require_complete(training: &Training) -> Result<()> {
    training
        .gaps()
        .missing
        .map_or(Ok(()), |(row, column)| Err(missing().at(training.table().locate(row, column))))
}

/// The centred training rows, in a unit in which their squares neither overflow nor vanish, and that unit.
pub(super) fn centred(training: &Training) -> Result<(Centred, f64)> {
    require_complete(training)?;
    let training = &training.summarised();
    let (mut centred, unit) = (Centred::new(training), unit_of(&training.moments().sds(0.0)));
    centred.table = centred.table.mapped(Map::new(Op::Divide, vec![unit; training.table().width()]));
    Ok((centred, unit))
}

/// The parameters of this name that have a key and a value for each column: their keys, and their values.
pub(super) fn vectors(learned: &Learned, name: &str) -> Result<(Vec<String>, Vec<Values>)> {
    let records = learned.parameters.iter().filter(|record| record.name == name);
    let sound = records.map(|record| match &record.key {
        Some(key) if record.of == Scope::EachColumn && all_finite(&record.values) => {
            Ok((key.clone(), record.values.clone()))
        }
        _ => Err(Error::new(format!("a {name} has a value missing"))),
    });
    sound.collect()
}

/// Makes a few cells of a complete row.
pub(super) trait Reduce: Send + Sync + 'static {
    fn write(&self, row: &[f64], out: &mut [f64]);

    /// The same as a formula for export.
    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>>;
}

/// Replaces all the step's columns by those that `reduce` makes. Those of one block carry its name.
pub(super) fn plan(names: Vec<String>, reduce: impl Reduce, columns: &Columns) -> Plan {
    let names = names.into_iter().filter(|_| columns.len() > 0);
    let block = columns.common_block().filter(|&block| block != SHEET);
    let named = |name: String| block.map(|block| format!("{block}:{name}")).unwrap_or(name);
    Plan::deriving(Reduction { columns: names.map(|name| (0, named(name).into())).collect(), reduce })
}

struct Reduction<R> {
    columns: Vec<(usize, Arc<str>)>,
    reduce: R,
}

impl<R: Reduce> Derive for Reduction<R> {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.columns
    }

    fn made(&self, _: usize) -> Made {
        Made::Component
    }

    fn consumes(&self, _: usize) -> bool {
        true
    }

    fn requires(&self, _: usize) -> bool {
        true
    }

    fn writer(&self, _: &Columns) -> Writer<'_> {
        Box::new(|row, out| {
            if !all_finite(row) {
                return Err((row.iter().position(|cell| cell.is_nan()).unwrap_or(0), missing()));
            }
            self.reduce.write(row, out);
            // Overflows of both signs make a NaN, which must not pass for a missing value.
            out.iter_mut().filter(|cell| cell.is_nan()).for_each(|cell| *cell = f64::INFINITY);
            Ok(())
        })
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        cells.iter().for_each(|cell| draft.refuse(cell.is_missing()));
        self.reduce.express(draft, cells)
    }
}
