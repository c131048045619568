//! Keeping the columns that say most about the target.

mod lasso;

use self::lasso::ByEntry;
use super::keep::{self, Keep, Measure};
use super::{About, Step};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting, Simpler};
use crate::kernel::simd::vectorised;
use crate::rounding::Tolerance;
use crate::summary::{Moments, Summary, correlations, ranks_within};
use crate::survival::score_test;
use crate::table::{Outcome, TargetKind};
use crate::training::{Summaries, Training};

pub(super) const SELECT: Entry<dyn Step> = Entry {
    name: "select",
    summary: "Keep the columns that best follow the target in training",
    phrase: "selection of the {k} features {ranking}",
    explanation: About {
        formula: "Keeps the `k` columns with the highest score, or all if there are fewer. The score is the ANOVA F \
            for classes, |correlation| for numbers, and the χ² of Cox's score test for survival. With `by=rank` \
            it is Kruskal and Wallis's H, |Spearman's correlation|, or the score test of the ranks. A constant column scores 0, and ties go to the earlier column. Columns \
            outside `on=` stay.\n\n\
            With `by=lasso` the score is the penalty at which the standardised column enters the lasso's path, so \
            a column that only repeats an earlier one is passed over. Fewer than `k` stay if fewer ever enter. It takes \
            no missing values.",
        learns: "From the training outcomes too: each column's `score`, and whether it is `kept` or `dropped`.",
        shape: "Unchanged.",
        outliers: "One can make or break a column's F or correlation. `by=rank` ignores their size.",
        choose: "For a short signature from a wide table. Done on the whole cohort, this is the step that \
            makes noise look like signal.",
    },
    settings: &[
        Setting::required("k", "50", Kind::Count(1, u32::MAX), "the number of columns to keep")
            .simpler(Simpler::Smaller),
        Setting::new(
            "by",
            "f",
            Kind::Word(&["f", "rank", "lasso"]),
            "whether to score each column's values or its ranks, or to go by the lasso",
        ),
    ],
    build: |settings| {
        let k = settings.number("k") as usize;
        match settings.word("by") {
            "rank" => keep::step(ByRank(settings.rules.tolerance()), Keep::Top(k), settings),
            "lasso" => keep::step(ByEntry(k), Keep::TopPositive(k), settings),
            _ => keep::step(ByValue, Keep::Top(k), settings),
        }
    },
};

struct ByValue;

impl Measure for ByValue {
    const NAME: &'static str = "score";
    const LEAST_SIZE: f64 = 1e-3;

    type Input = Summaries;

    fn measure(&self, summaries: &Summaries) -> Result<Vec<f64>> {
        Ok(finite(match summaries.target_kind()? {
            TargetKind::Numbers => summaries.correlations()?,
            TargetKind::Classes(_) => f_ratios(&summaries.class_moments()?),
            TargetKind::Survival(_) => summaries.cox_scores()?,
        }))
    }
}

struct ByRank(Tolerance);

impl Measure for ByRank {
    const NAME: &'static str = ByValue::NAME;
    const LEAST_SIZE: f64 = ByValue::LEAST_SIZE;

    type Input = Training;

    fn measure(&self, training: &Training) -> Result<Vec<f64>> {
        let table = training.table();
        let outcome = training.outcome()?;
        Ok(finite(match outcome.kind() {
            TargetKind::Numbers => {
                correlations(table, outcome.values(), |values| ranks_within(&values, self.0))
            }
            TargetKind::Classes(classes) => table.map_columns(|_, values| {
                kruskal_wallis(&ranks_within(values, self.0), outcome, classes.len())
            }),
            TargetKind::Survival(_) => {
                table.map_columns(|_, values| score_test(outcome, &ranks_within(values, self.0)))
            }
        }))
    }
}

/// A constant column has no score, and one that separates the classes perfectly has an infinite F.
fn finite(scores: Vec<f64>) -> Vec<f64> {
    scores.into_iter().map(|score| if score.is_nan() { 0.0 } else { score.min(f64::MAX) }).collect()
}

fn f_ratios(classes: &[Moments]) -> Vec<f64> {
    let mut all = classes[0].clone();
    classes[1..].iter().for_each(|class| all.merge(class));

    // In units of the column's own spread, so that no square overflows.
    let means = all.means();
    let sds = all.sds(0.0);
    let [mut between, mut within, mut groups] = std::array::from_fn(|_| vec![0.0; all.width()]);
    for class in classes {
        let own_means = class.means();
        let own_sds = class.sds(0.0);
        vectorised(
            #[inline(always)]
            || {
                let width = between.len();
                let [counts, own_means, own_sds, means, sds] =
                    [&class.count, &own_means, &own_sds, &means, &sds].map(|values| &values[..width]);
                let within = &mut within[..width];
                let groups = &mut groups[..width];
                for j in 0..width {
                    let is_present = counts[j] > 0.0;
                    let part =
                        |spread: f64| if is_present { counts[j] * (spread / sds[j]).powi(2) } else { 0.0 };
                    between[j] += part(own_means[j] - means[j]);
                    within[j] += part(own_sds[j]);
                    groups[j] += f64::from(is_present);
                }
            },
        );
    }
    let sums = between.iter().zip(&within).zip(groups.iter().zip(&all.count));
    let ratio = |((between, within), (&groups, count)): ((&f64, &f64), (&f64, &f64))| {
        if groups < 2.0 { 0.0 } else { between / (groups - 1.0) / (within / (count - groups)) }
    };
    let mut ratios: Vec<f64> = sums.map(ratio).collect();
    all.constants().into_iter().for_each(|column| ratios[column] = 0.0);
    ratios
}

/// H, with the correction for ties: the share of the ranks' variance that lies between classes, times n − 1.
fn kruskal_wallis(ranks: &[f64], outcome: &Outcome, classes: usize) -> f64 {
    let count = ranks.iter().filter(|rank| !rank.is_nan()).count() as f64;
    let mut sums = vec![(0.0, 0.0); classes];
    let mut squares = 0.0;
    for (row, rank) in ranks.iter().enumerate().filter(|(_, rank)| !rank.is_nan()) {
        let centred = rank - (count + 1.0) / 2.0;
        let (sum, size) = &mut sums[outcome.class(row)];
        (*sum, *size, squares) = (*sum + centred, *size + 1.0, squares + centred * centred);
    }
    let between: f64 = sums.iter().filter(|(_, size)| *size > 0.0).map(|(sum, size)| sum * sum / size).sum();
    (count - 1.0) * between / squares
}
