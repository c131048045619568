//! Choosing a place on a model's path, by inner folds that refit every step.

use crate::Result;
use crate::kernel::parallel::try_map;
use crate::kernel::random::Branch;
use crate::learned::Learned;
use crate::pipeline::{Choice, Prefix};
use crate::score::{Metric, Scorer, mean_of_defined};
use crate::split::Split;
use crate::training::{Cohort, Training};
use crate::warning::{Code, Finding};
use crate::words::counted;

/// Losses that differ by less than this share are tied: rounding must not pick the smaller penalty.
const TIE: f64 = 1e-12;

/// Picks the place with the least mean loss over the `inner` folds, of which `wanted` were asked for.
/// Ties go to the simpler model.
pub(super) fn tune(
    prefix: &Prefix,
    training: &Training,
    inner: &Split,
    wanted: usize,
    fitted_one: &(dyn Fn() + Sync),
) -> Result<Choice> {
    let (outcome, places) = (training.outcome()?, prefix.spec.places());
    // AUC saturates, and tuning by it picks a nearly constant model.
    let metric = [if outcome.classes().is_some() { Metric::LogLoss } else { Metric::Rmse }];
    let cohort = Cohort::within(training);
    let folds = cohort.folds(inner);
    let losses = try_map(inner.len(), |fold| -> Result<Vec<_>> {
        let seed = training.seed().branch(Branch::InnerFold(fold));
        let path = prefix.try_path(&folds.training(fold).seeded(seed), &folds.held_out(fold));
        let path = path.map_err(|error| error.at(format!("inner fold {}", fold + 1)))?;
        let truth = outcome.take(&inner.held_out[fold]);
        fitted_one();
        Ok(path.iter().map(|predicted| Scorer::new(&truth, predicted, &metric).scores(None)[0]).collect())
    })?;
    let means = (0..places)
        .filter_map(|place| Some((place, mean_of_defined(losses.iter().map(|fold| fold[place]))?)));
    let best = means.reduce(|best, next| if next.1 < best.1 * (1.0 - TIE) { next } else { best });

    let (place, loss) = best.unwrap_or((places / 2, f64::NAN));
    let shortage = match inner.len() {
        0 => "There were too few rows to tune, so the middle of the path was used".to_owned(),
        folds if folds < wanted => {
            format!("The rows allowed only {}, not {wanted},", counted(folds, "inner fold"))
        }
        _ => String::new(),
    };
    let name = if outcome.classes().is_some() { "inner_log_loss" } else { "inner_rmse" };
    let record = Learned::default().one("place", place as f64 + 1.0).one(name, loss);
    Ok(Choice { place, record: record.noting(Finding::saying(Code::SmallClass, shortage)) })
}
