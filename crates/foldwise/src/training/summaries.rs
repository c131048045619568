//! Training rows as a streaming step sees them: as summaries of their columns, with no way to a cell.

use std::convert::identity;
use std::sync::{Arc, OnceLock};

use super::Training;
use super::replay::{Replay, Request};
use crate::kernel::vector::mean;
use crate::split::no_target;
use crate::summary::{Moments, Tally, correlations, half_deviation, quantiles_of, tallies};
use crate::survival::{score_test, score_tests};
use crate::table::{Columns, Map, Op, Outcome, Table, TargetKind};
use crate::{Error, Result};

/// Summaries of some training rows, whether those are in memory or in chunks.
///
/// A method fails if its summary needs a pass over the chunks. Pass the error on with `?`: the step is run
/// again after that pass.
pub(crate) struct Summaries {
    source: Source,
    row_count: usize,
    moments: OnceLock<Arc<Moments>>,
}

enum Source {
    Memory(Box<Training>),
    /// `schema` has the columns, and no row.
    Chunks {
        schema: Table,
        kind: Option<TargetKind>,
        replay: Arc<Replay>,
    },
}

impl Summaries {
    pub fn of(training: Training) -> Self {
        Self {
            row_count: training.table().rows(),
            source: Source::Memory(Box::new(training)),
            moments: OnceLock::new(),
        }
    }

    /// Of `row_count` rows in chunks, which have the columns of `schema`.
    pub fn in_chunks(schema: Table, row_count: usize, kind: Option<TargetKind>, replay: Arc<Replay>) -> Self {
        let source = match schema.width() {
            // Every summary of no columns is empty, and needs no pass.
            0 => Source::Memory(Box::new(Training::plain(
                schema,
                kind.map(|kind| Outcome::of(kind, Vec::new())),
            ))),
            _ => Source::Chunks { schema, kind, replay },
        };
        Self { source, row_count, moments: OnceLock::new() }
    }

    pub fn row_count(&self) -> usize {
        self.row_count
    }

    pub fn columns(&self) -> &Columns {
        match &self.source {
            Source::Memory(training) => training.table().columns(),
            Source::Chunks { schema, .. } => schema.columns(),
        }
    }

    pub fn target_kind(&self) -> Result<&TargetKind> {
        match &self.source {
            Source::Memory(training) => Ok(training.outcome()?.kind()),
            Source::Chunks { kind, .. } => kind.as_ref().ok_or_else(no_target),
        }
    }

    /// Those of some of the columns.
    pub fn select(&self, columns: &[usize]) -> Self {
        match &self.source {
            Source::Memory(training) => {
                Self { row_count: self.row_count, ..Self::of(training.select(columns)) }
            }
            Source::Chunks { schema, kind, replay } => {
                Self::in_chunks(schema.select(columns), self.row_count, kind.clone(), replay.clone())
            }
        }
    }

    /// They are worked out once, however often they are asked for.
    pub fn moments(&self) -> Result<&Moments> {
        if let Some(moments) = self.moments.get() {
            return Ok(moments);
        }
        let moments = match &self.source {
            Source::Memory(training) => training.moments(),
            Source::Chunks { replay, .. } => {
                Arc::new(replay.moments(self.columns(), Request::Moments { about: None })?.swap_remove(0))
            }
        };
        Ok(self.moments.get_or_init(|| moments))
    }

    /// For each share, every column's quantile.
    pub fn quantiles<const N: usize>(&self, shares: [f64; N]) -> Result<[Vec<f64>; N]> {
        match &self.source {
            Source::Memory(training) => Ok(training.quantiles(shares)),
            Source::Chunks { replay, .. } => {
                let request = Request::Quantiles { shares: shares.to_vec(), about: None };
                let mut by_share = replay.figures(self.columns(), request)?;
                Ok(std::array::from_fn(|share| std::mem::take(&mut by_share[share])))
            }
        }
    }

    /// The median of half of each value's distance from its column's centre.
    pub fn median_half_deviations(&self, centers: &[f64]) -> Result<Vec<f64>> {
        match &self.source {
            Source::Memory(training) => {
                Ok(of_half_deviations(training.table(), centers, |values| quantiles_of(values, &[0.5])[0]))
            }
            Source::Chunks { replay, .. } => {
                let request = Request::Quantiles { shares: vec![0.5], about: Some(centers.to_vec()) };
                Ok(replay.figures(self.columns(), request)?.swap_remove(0))
            }
        }
    }

    /// The mean of the same.
    pub fn mean_half_deviations(&self, centers: &[f64]) -> Result<Vec<f64>> {
        match &self.source {
            Source::Memory(training) => {
                Ok(of_half_deviations(training.table(), centers, |values| mean(values)))
            }
            Source::Chunks { replay, .. } => {
                let request = Request::Moments { about: Some(centers.to_vec()) };
                Ok(replay.moments(self.columns(), request)?[0].means())
            }
        }
    }

    /// The moments of each class's rows.
    pub fn class_moments(&self) -> Result<Vec<Moments>> {
        match &self.source {
            Source::Memory(training) => training.class_moments(),
            Source::Chunks { replay, .. } => replay.moments(self.columns(), Request::ClassMoments),
        }
    }

    /// The size of each column's correlation with a numeric outcome.
    pub fn correlations(&self) -> Result<Vec<f64>> {
        match &self.source {
            Source::Memory(training) => {
                Ok(correlations(training.table(), training.outcome()?.values(), identity))
            }
            Source::Chunks { replay, .. } => {
                Ok(replay.figures(self.columns(), Request::Correlations)?.swap_remove(0))
            }
        }
    }

    /// Each column's Cox score statistic, on the rows that have it.
    pub fn cox_scores(&self) -> Result<Vec<f64>> {
        let Source::Memory(training) = &self.source else {
            return Err(Error::new("survival times cannot be used with a table in chunks"));
        };
        let table = training.table();
        let outcome = training.outcome()?;
        let moments = training.near_moments();
        let scaling = [Map::new(Op::Subtract, moments.means()), Map::new(Op::Divide, moments.sds(0.0))];
        let mut scores = score_tests(outcome, &table.mapped(scaling.into_iter().flatten()));
        let constants = moments.constants();
        let is_incomplete =
            |&column: &usize| scores[column].is_nan() && constants.binary_search(&column).is_err();
        let incomplete: Vec<usize> = (0..scores.len()).filter(is_incomplete).collect();
        let own = table.select(&incomplete).map_columns(|_, values| score_test(outcome, values));
        incomplete.into_iter().zip(own).for_each(|(column, score)| scores[column] = score);
        constants.into_iter().for_each(|column| scores[column] = 0.0);
        Ok(scores)
    }

    /// The levels of each column, which must hold text.
    pub fn levels(&self) -> Result<Vec<Tally>> {
        match &self.source {
            Source::Memory(training) => Ok(tallies(training.table())),
            Source::Chunks { replay, .. } => replay.levels(self.columns()),
        }
    }
}

fn of_half_deviations(table: &Table, centers: &[f64], statistic: fn(&mut Vec<f64>) -> f64) -> Vec<f64> {
    table.map_columns(|column, values| {
        values.retain(|value| !value.is_nan());
        values.iter_mut().for_each(|value| *value = half_deviation(*value, centers[column]));
        statistic(values)
    })
}
