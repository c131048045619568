//! Permutation importance: how much worse the main score is when one feature is shuffled among held-out rows.

use serde::{Deserialize, Serialize};

use super::job::{Job, needs_memory};
use crate::kernel::interrupt::checkpoint;
use crate::kernel::random::{Branch, Purpose};
use crate::memory::try_map;
use crate::message::Key;
use crate::names::matching;
use crate::pipeline::{Fitted, Predictions};
use crate::score::survival::CensoringWeights;
use crate::score::{Evaluation, Scorer, mean_of_defined};
use crate::split::{FitId, FoldRows, Groups, Splits};
use crate::table::{Table, TargetKind};
use crate::warning::{Code, Warning};
use crate::words::{counted, percent, thousands};
use crate::{Error, Result};

const MOST_SHUFFLES: usize = 1_000;
/// The most cells that one fold may pass through its pipeline again, which takes some minutes.
const MOST_CELLS: f64 = 2e10;
/// The share of the held-out rows that batches may keep from being shuffled, without a warning.
const MOST_UNMOVED: f64 = 0.25;
/// The summary lists this many features.
const SHORT_LIST: usize = 100;

/// The features by importance, the most important first.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Importance {
    /// The shuffles of each feature in each fold.
    pub shuffles: usize,
    /// All of them in a run, and the first 100 in its summary.
    pub features: Vec<FeatureImportance>,
}

/// The loss in the main score when one feature is shuffled. It is positive if the feature helps.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FeatureImportance {
    /// The feature, as the table has it.
    pub name: String,
    /// The mean over the folds where the score is defined.
    pub mean: Option<f64>,
    /// The lower end of its 95% interval. A single fold gives none.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
}

impl Importance {
    pub(crate) fn shortened(&self) -> Self {
        Self { shuffles: self.shuffles, features: self.features.iter().take(SHORT_LIST).cloned().collect() }
    }
}

impl Job<'_> {
    /// Refuses a study whose importances could not be measured, before any fit.
    pub(super) fn check_importance(&self, splits: &Splits) -> Result<()> {
        if self.shuffles == 0 {
            return Ok(());
        } else if self.study.chunks.is_some() {
            return Err(needs_memory(Key::Importance));
        } else if self.shuffles > MOST_SHUFFLES {
            return Err(Error::new(format!(
                "importance is past the limit of {} shuffles",
                thousands(MOST_SHUFFLES)
            ))
            .cure(message!("give {}", Key::Importance.set(10))));
        }
        let outcome = self.target()?;
        let can_differ = |rows: &Vec<usize>| match outcome.kind() {
            TargetKind::Numbers => rows.len() > 1,
            TargetKind::Classes(_) | TargetKind::Survival(_) => {
                rows.iter().any(|&row| !outcome.is_same(row, rows[0]))
            }
        };
        if splits[0].held_out.iter().any(can_differ) {
            return Ok(());
        }
        Err(Error::new(
            "no fold holds out rows with different outcomes, so shuffling them would show nothing",
        )
        .cure(message!("give {}, or leave out {}", Key::Folds.set(5), Key::Importance)))
    }

    /// Each feature's importance in one fold, or NaN where the score is undefined. Empty if none was asked for.
    pub(crate) fn importance_in_fold(&self, fitted: &Fitted, fold: &FoldRows) -> Result<Vec<f64>> {
        if self.shuffles == 0 {
            return Ok(Vec::new());
        }
        let rows = self.setup.input.take(fold.held_out());
        let truth = self.target()?.take(fold.held_out());
        let metric = self.setup.metric;
        let censoring = CensoringWeights::of_fold(self.target()?, || fold.training());
        let loss = |predicted: Predictions| {
            let predicted = predicted.reduced_to(self.study.spec.gives());
            let score = match censoring.as_ref().map(|censoring| censoring.terms(&truth, &predicted.values)) {
                Some(terms) => Scorer::of_terms(&truth, &terms, self.study.rules, metric),
                None => Scorer::of_fold(&truth, &predicted, self.study.rules, metric),
            };
            score.map(|score| metric.as_loss(score))
        };
        let seed = FitId::Fold(fold.id).seed(self.design.seed, Purpose::Importance);
        let batches = self.batches(&rows)?;
        let donors = |shuffle: usize| {
            within(&batches, seed.branch(Branch::Part(shuffle)).stream().permutation(rows.rows()))
        };
        let shuffles: Vec<Vec<usize>> = (0..self.shuffles).map(donors).collect();

        let needed = fitted.needed(true).swap_remove(0);
        let contributions = fitted.contributions(&rows)?;
        if contributions.is_none() {
            self.check_cost(&rows, &needed)?;
        }
        let predict = |feature: usize, donors: &[usize]| match &contributions {
            Some(contributions) => contributions.predict(feature, donors),
            None => predict_shuffled(fitted, &rows, feature, donors),
        };
        let Some(own) = loss(predict(0, &Vec::from_iter(0..rows.rows()))?) else {
            return Ok(vec![f64::NAN; rows.width()]);
        };
        try_map(rows.width(), &|feature| {
            if !needed[feature] {
                return Ok(0.0);
            }
            checkpoint();
            let rise = |donors: &Vec<usize>| Ok(loss(predict(feature, donors)?).map(|loss| loss - own));
            let rises = shuffles.iter().map(rise).collect::<Result<Vec<_>>>();
            let rises = rises.map_err(|error| {
                error.at(format!("shuffling {}", crate::words::quoted(rows.columns()[feature].name())))
            })?;
            Ok(mean_of_defined(rises).unwrap_or(f64::NAN))
        })
    }

    /// The rows that share every batch that a step corrects for.
    fn batches(&self, rows: &Table) -> Result<Groups> {
        let names = self.study.spec.batch_columns();
        let named = |name: &str| matching(name, rows.columns().names());
        let mut columns = Vec::from_iter(names.iter().flat_map(|name| named(name)));
        // `residualize` takes out a text column's effect in the same way.
        let steps = self.study.spec.steps.iter().flat_map(|slot| slot.filled());
        let removed =
            steps.filter(|step| step.method.batched().is_none()).flat_map(|step| step.method.covariates());
        columns.extend(removed.flat_map(|name| named(name)).filter(|&at| rows.columns()[at].is_text()));
        columns.sort_unstable();
        columns.dedup();
        let cells = rows.select(&columns).to_matrix()?;
        let batch = |row: usize| Vec::from_iter(cells.row(row).iter().map(|cell| cell.to_bits()));
        Ok(Groups::new((0..rows.rows()).map(batch)))
    }

    /// A shuffle leaves one row in place on average, and a shuffle within batches leaves one in each batch.
    pub(super) fn importance_warning(&self, splits: &Splits) -> Result<Option<Warning>> {
        if self.shuffles == 0 {
            return Ok(None);
        }
        let folds = &splits[0].held_out;
        let batches = |rows: &Vec<usize>| Ok(self.batches(&self.setup.input.take(rows))?.count());
        let unmoved = folds.iter().map(batches).sum::<Result<usize>>()?;
        let share = |count: usize| count as f64 / folds.iter().map(Vec::len).sum::<usize>() as f64;
        Ok((share(unmoved.saturating_sub(folds.len())) > MOST_UNMOVED).then(|| {
            let message = message!(
                "Batches have so few held-out rows that {} of them keep their own value in a shuffle. Each importance \
                 is too small by about as much. Give fewer {}.",
                percent(share(unmoved)),
                Key::Folds
            );
            Warning::new(Code::UnderstatedImportance, message)
        }))
    }

    fn check_cost(&self, rows: &Table, needed: &[bool]) -> Result<()> {
        let features = needed.iter().filter(|&&is_needed| is_needed).count();
        if (features * self.shuffles) as f64 * (rows.rows() * rows.width()) as f64 <= MOST_CELLS {
            return Ok(());
        }
        let problem = format!(
            "importance is past its limit: each of {} would take a pass over the table",
            counted(features, "feature")
        );
        Err(Error::new(problem).cure(message!(
            "select fewer features, leave out steps that look across a row, or give a smaller {}",
            Key::Importance
        )))
    }

    /// From each fold's importances, in the order of the folds of `evaluation`.
    pub(crate) fn importance(&self, evaluation: &Evaluation<'_>, folds: &[&[f64]]) -> Option<Importance> {
        let feature = |(column, name): (usize, &str)| {
            let (mean, interval) =
                evaluation.mean_and_interval(&Vec::from_iter(folds.iter().map(|fold| fold[column])));
            let (low, high) = interval.unzip();
            FeatureImportance { name: name.to_owned(), mean, low, high }
        };
        (self.shuffles > 0).then(|| {
            let mut features: Vec<_> = self.setup.input.columns().names().enumerate().map(feature).collect();
            features.sort_by(|a, b| b.mean.partial_cmp(&a.mean).unwrap_or(std::cmp::Ordering::Equal));
            Importance { shuffles: self.shuffles, features }
        })
    }
}

/// Each row's donor, which is the next of its own batch in `order`. A value from another batch would be corrected
/// by the wrong parameters, and the batch effect would then pass for importance.
fn within(batches: &Groups, order: Vec<usize>) -> Vec<usize> {
    let mut donors = vec![Vec::new(); batches.count()];
    order.into_iter().rev().for_each(|row| donors[batches.of_row()[row]].push(row));
    batches.of_row().iter().filter_map(|&batch| donors[batch].pop()).collect()
}

/// The predictions if each row took this feature's value from its donor, by the whole pipeline.
fn predict_shuffled(fitted: &Fitted, rows: &Table, feature: usize, donors: &[usize]) -> Result<Predictions> {
    let mut cells = rows.to_matrix()?;
    let values: Vec<f64> = donors.iter().map(|&donor| cells[(donor, feature)]).collect();
    values.into_iter().enumerate().for_each(|(row, value)| cells[(row, feature)] = value);
    Ok(fitted.predict_ready(&fitted.after_every_step(&rows.with_same_columns(cells))?)?.0)
}

#[cfg(test)]
mod tests {
    use super::predict_shuffled;
    use crate::kernel::random::{Purpose, Random};
    use crate::{Calibration, Column, Outcome, Spec, Study, Table};

    #[test]
    fn contributions_give_what_the_whole_pipeline_gives() {
        let mut random = Random::new(3, Purpose::Folds, [0, 0]);
        let mut numbers = || Vec::from_iter((0..60).map(|_| random.normal().exp()));
        let (a, b, mut gaps) = (numbers(), numbers(), numbers());
        gaps.iter_mut().step_by(5).for_each(|cell| *cell = f64::NAN);
        let labels = |cuts: &[f64]| {
            let class = |a: &f64| ["x", "y", "z"][cuts.partition_point(|cut| cut < a)];
            Outcome::from_labels(&Vec::from_iter(a.iter().map(class))).unwrap()
        };
        let spec = |steps: &str, model: &str| Spec::parse(steps, model).unwrap();
        let cases = [
            (spec("impute(indicator=true), onehot, zscore", "ridge"), labels(&[1.0])),
            (spec("log, impute, onehot, select(k=3)", "lasso(penalty=0.01)"), labels(&[0.6, 1.5])),
            (spec("impute, onehot, robust", "ridge").with_calibration(Calibration::Sigmoid), labels(&[1.0])),
            (
                spec("yeojohnson, impute, onehot", "linear").with_target_steps("log").unwrap(),
                Outcome::from_numbers(Vec::from_iter(a.iter().zip(&b).map(|(a, b)| a + b))).unwrap(),
            ),
        ];
        let site = Column::Text((0..60).map(|row| ["p", "q", "r"][row * row % 7 % 3].to_owned()).collect());
        let columns = [Column::Numbers(a), site, Column::Numbers(b), Column::Numbers(gaps)];
        let table = Table::from_columns(
            ["a", "site", "b", "gaps"].map(String::from).into_iter().zip(columns).collect::<Vec<_>>(),
        )
        .unwrap();
        let donors = Vec::from_iter((0..60).map(|row| (row * 7 + 3) % 60));
        for (spec, outcome) in cases {
            let fitted = Study::new(table.clone(), spec).outcome(outcome).fit().unwrap().output;
            let contributions = fitted.contributions(&table).unwrap().expect("the fast path applies");
            for feature in 0..table.width() {
                let fast = contributions.predict(feature, &donors).unwrap();
                let plain = predict_shuffled(&fitted, &table, feature, &donors).unwrap();
                for (a, b) in fast.values.cells().iter().zip(plain.values.cells()) {
                    assert!(
                        (a - b).abs() <= 1e-10 * b.abs().max(1.0),
                        "{:?}: {a} against {b}",
                        fitted.spec()
                    );
                }
            }
        }
    }
}
