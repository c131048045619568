//! Keeping the columns that say most about the target.

use super::keep::{self, Keep, Measure};
use super::{About, Step};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting};
use crate::kernel::vector::{dot, standardise};
use crate::summary::{Moments, Summary, ranks};
use crate::table::{Outcome, TargetKind};
use crate::training::Training;

pub(super) const SELECT: Entry<dyn Step> = Entry {
    name: "select",
    summary: "Keep the columns that best follow the target in training",
    explanation: About {
        formula: "Keeps the `k` columns with the highest score, or all if there are fewer. The score is the ANOVA F \
            for classes, and |correlation| for numbers; with `by=rank`, Kruskal and Wallis's H, or \
            |Spearman's correlation|. A constant column scores 0, and ties go to the earlier column. Columns \
            outside `on=` stay.",
        learns: "From the training outcomes too: each column's `score`, and whether it is `kept` or `dropped`.",
        shape: "Unchanged.",
        outliers: "One can make or break a column's F or correlation. `by=rank` ignores their size.",
        choose: "For a short signature from a wide table. Done on the whole cohort, this is the step that \
            makes noise look like signal.",
    },
    settings: &[
        Setting::required("k", "50", Kind::Count(1, u32::MAX), "the number of columns to keep"),
        Setting::new("by", "f", Kind::Word(&["f", "rank"]), "whether to score the values or their ranks"),
    ],
    build: |settings| {
        keep::step(Select { ranked: settings.word("by") == "rank" }, Keep::Top(settings.number("k") as usize))
    },
};

struct Select {
    ranked: bool,
}

impl Measure for Select {
    const NAME: &'static str = "score";

    fn streams(&self) -> bool {
        !self.ranked
    }

    fn measure(&self, training: &Training) -> Result<Vec<f64>> {
        let (table, outcome) = (training.table(), training.outcome()?);
        let scores = match (outcome.kind(), self.ranked) {
            (TargetKind::Classes(_), false) => f_ratios(&training.class_moments()?),
            (TargetKind::Numbers, false) if let Some(correlations) = training.far_correlations() => {
                correlations
            }
            (TargetKind::Classes(classes), true) => {
                table.map_columns(|_, values| kruskal_wallis(values, outcome, classes.len()))
            }
            (TargetKind::Numbers, _) => {
                let complete = self.standardised(outcome.values().to_vec());
                table.map_columns(|_, values| self.correlation(values, outcome.values(), &complete))
            }
        };
        // A column that separates the classes perfectly has an infinite F.
        Ok(scores.into_iter().map(|score| if score.is_nan() { 0.0 } else { score.min(f64::MAX) }).collect())
    }
}

impl Select {
    fn standardised(&self, values: Vec<f64>) -> Vec<f64> {
        let mut values = if self.ranked { ranks(&values) } else { values };
        standardise(&mut values, 0.0);
        values
    }

    /// `complete` is the standardised target, which serves any column that has no gaps.
    fn correlation(&self, values: &[f64], target: &[f64], complete: &[f64]) -> f64 {
        let present = |side: &[f64]| {
            self.standardised(
                side.iter().zip(values).filter(|(_, x)| !x.is_nan()).map(|(&value, _)| value).collect(),
            )
        };
        let x = present(values);
        let sum = if x.len() == values.len() { dot(&x, complete) } else { dot(&x, &present(target)) };
        sum.abs() / x.len() as f64
    }
}

fn f_ratios(classes: &[Moments]) -> Vec<f64> {
    let mut all = classes[0].clone();
    classes[1..].iter().for_each(|class| all.merge(class));

    let ratio = |j: usize| {
        // In units of the column's own spread, so that no square overflows.
        let (mean, sd) = (all.mean(j), all.sd(j, 0.0));
        let (mut between, mut within, mut groups) = (0.0, 0.0, 0.0);
        for class in classes.iter().filter(|class| class.count[j] > 0.0) {
            between += class.count[j] * ((class.mean(j) - mean) / sd).powi(2);
            within += class.count[j] * (class.sd(j, 0.0) / sd).powi(2);
            groups += 1.0;
        }
        if all.is_constant(j) || groups < 2.0 {
            0.0
        } else {
            between / (groups - 1.0) / (within / (all.count[j] - groups))
        }
    };
    (0..all.width()).map(ratio).collect()
}

/// H, with the correction for ties: the share of the ranks' variance that lies between classes, times n − 1.
fn kruskal_wallis(values: &[f64], outcome: &Outcome, classes: usize) -> f64 {
    let count = values.iter().filter(|value| !value.is_nan()).count() as f64;
    let (mut sums, mut squares) = (vec![(0.0, 0.0); classes], 0.0);
    for (row, rank) in ranks(values).into_iter().enumerate().filter(|(_, rank)| !rank.is_nan()) {
        let (centred, (sum, size)) = (rank - (count + 1.0) / 2.0, &mut sums[outcome.class(row)]);
        (*sum, *size, squares) = (*sum + centred, *size + 1.0, squares + centred * centred);
    }
    let between: f64 = sums.iter().filter(|(_, size)| *size > 0.0).map(|(sum, size)| sum * sum / size).sum();
    (count - 1.0) * between / squares
}
