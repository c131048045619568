//! The summaries that one pass can make, and how those of two chunks merge.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::kernel::Matrix;
use crate::kernel::vector::add_scaled;
use crate::model::{Sum, Summed};
use crate::pipeline::SavedModel;
use crate::rules::Rules;
use crate::split::no_target;
use crate::summary::{
    InRange, KeyRange, Moments, Summary, Tails, Tally, class_moments, half_deviations, merge_tallies, tallies,
};
use crate::table::{Column, Outcome, Table};
use crate::warning::Finding;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Statistic {
    Moments,
    ClassMoments,
    Tails,
    Levels,
    /// Their columns ascend.
    Ranges(Vec<KeyRange>),
    /// Sums of 1, x, y, x², y² and xy where x is present, each first moved and scaled by a pair of these.
    /// The outcome's pair is the last.
    Pairs(Vec<[f64; 2]>),
    Sum(Sum),
    Predictions(Vec<SavedModel>),
    Cells,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Total {
    Moments(Vec<Moments>),
    Tails(Tails),
    Levels(Vec<Tally>),
    Ranges(Vec<InRange>),
    Pairs(Matrix),
    Summed(Summed),
    /// Each model's, row after row.
    Predictions(Vec<Vec<f64>>, Vec<Finding>),
    /// Each column's numbers and its text, of which one is empty.
    Cells(Vec<(Vec<f64>, Vec<String>)>),
}

impl Statistic {
    /// Of one chunk's rows, after their steps. With `about`, values are taken as half their distance from it.
    pub fn of(
        &self,
        table: &Table,
        about: Option<&[f64]>,
        outcome: Option<&Outcome>,
        mut findings: Vec<Finding>,
    ) -> Result<Total> {
        let table = &about.map_or_else(|| Ok(table.clone()), |about| half_deviations(table, about))?;
        let outcome = || outcome.ok_or_else(no_target);
        Ok(match self {
            Self::Moments => Total::Moments(vec![Moments::of(table)]),
            Self::ClassMoments => Total::Moments(class_moments(table, outcome()?)),
            Self::Tails => Total::Tails(Tails::of(table)),
            Self::Levels => Total::Levels(tallies(table)),
            Self::Ranges(ranges) => {
                let of_column: Vec<&[KeyRange]> = ranges.chunk_by(|a, b| a.column == b.column).collect();
                let columns: Vec<usize> = of_column.iter().map(|ranges| ranges[0].column).collect();
                let look = |at: usize, values: &mut Vec<f64>| {
                    of_column[at].iter().map(|range| range.look(values)).collect::<Vec<_>>()
                };
                Total::Ranges(table.select(&columns).map_columns(look).into_iter().flatten().collect())
            }
            Self::Pairs(scales) => Total::Pairs(pairs(table, outcome()?.values(), scales)),
            Self::Sum(sum) => Total::Summed(sum.of(table, outcome()?)?),
            Self::Predictions(models) => {
                let ready = table.settled()?;
                let mut all = Vec::new();
                for model in models {
                    let (predictions, finding) =
                        model.clone().rebuild(&ready.take(&[]), Rules::default())?.predict(&ready)?;
                    all.push(predictions.values.into_cells());
                    findings.extend(finding);
                }
                Total::Predictions(all, findings)
            }
            Self::Cells => Total::Cells(
                (0..table.width())
                    .map(|column| match table.column(column) {
                        Column::Numbers(numbers) => (numbers, Vec::new()),
                        Column::Text(texts) => (Vec::new(), texts),
                    })
                    .collect(),
            ),
        })
    }
}

impl Total {
    /// The total over the rows of both, where its own come first.
    pub fn merged(mut self, second: Self) -> Self {
        fn each<T>(ours: &mut [T], theirs: Vec<T>, merge: impl Fn(&mut T, T)) {
            ours.iter_mut().zip(theirs).for_each(|(ours, theirs)| merge(ours, theirs));
        }
        match (&mut self, second) {
            (Self::Moments(ours), Self::Moments(theirs)) => each(ours, theirs, |a, b| a.merge(&b)),
            (Self::Tails(ours), Self::Tails(theirs)) => ours.merge(&theirs),
            (Self::Levels(ours), Self::Levels(theirs)) => each(ours, theirs, merge_tallies),
            (Self::Ranges(ours), Self::Ranges(theirs)) => each(ours, theirs, InRange::merge),
            (Self::Pairs(ours), Self::Pairs(theirs)) => add_scaled(ours.cells_mut(), 1.0, theirs.cells()),
            (Self::Summed(ours), Self::Summed(theirs)) => ours.merge(theirs),
            (Self::Predictions(ours, findings), Self::Predictions(theirs, mut more)) => {
                each(ours, theirs, |a, b| a.extend(b));
                more.retain(|finding| !findings.contains(finding));
                findings.extend(more);
            }
            (Self::Cells(ours), Self::Cells(theirs)) => each(ours, theirs, |(numbers, texts), more| {
                numbers.extend(more.0);
                texts.extend(more.1);
            }),
            _ => {}
        }
        self
    }
}

fn pairs(table: &Table, outcomes: &[f64], scales: &[[f64; 2]]) -> Matrix {
    let scaled = |value: f64, [center, scale]: [f64; 2]| (value - center) / scale;
    let sums = table.map_columns(|column, values| {
        let mut sums = [0.0; 6];
        for (&x, &y) in values.iter().zip(outcomes).filter(|(x, _)| !x.is_nan()) {
            let (x, y) = (scaled(x, scales[column]), scaled(y, scales[table.width()]));
            sums.iter_mut().zip([1.0, x, y, x * x, y * y, x * y]).for_each(|(sum, term)| *sum += term);
        }
        sums
    });
    Matrix::new(table.width(), 6, sums.into_flattened())
}
