//! Whether the inner folds can have made a recorded choice, where some of their scores are undetermined.

use super::undetermined::undetermined_folds;
use crate::Result;
use crate::audit::verify::is_close;
use crate::audit::verify::parameters::Recorded;
use crate::kernel::parallel::run_now;
use crate::pipeline::Choice;
use crate::split::FoldRows;
use crate::training::Training;
use crate::validate::Job;

/// The recorded choice, if only candidates whose scores are undetermined can keep it from winning. It has its
/// recorded score if its own is undetermined too, and otherwise the one that the `training` rows give.
pub(in crate::audit::verify) fn possible_choice(
    job: &Job<'_>,
    fold: &FoldRows,
    training: &Training,
    recorded: &Recorded<'_>,
) -> Result<Option<Choice>> {
    let spec = &job.study.spec;
    let metric = job.setup.tune_metric;
    let Some(claimed) = recorded.choice(spec) else { return Ok(None) };
    let score = spec
        .model_of(claimed.number)
        .and_then(|model| recorded.find([model.name, "", &format!("inner_{}", metric.name())]));
    let Some(score) = score else { return Ok(None) };
    let (tuner, mut search) = run_now(job.search(training, Some(fold)))?;
    let inner = search.inner.clone();
    let undetermined = |choice: &Choice| undetermined_folds(job, fold, (training, &inner), choice);

    let own = undetermined(&claimed)?;
    let mut open = Vec::new();
    let mut ranges = Vec::new();
    let mut total = 0.0;
    for (number, losses) in search.losses.iter_mut().enumerate() {
        let Some(loss) = &mut losses[claimed.number][claimed.place] else { continue };
        total += metric.as_loss(score);
        if let Some(&(_, range)) = own.iter().find(|(open, _)| *open == number) {
            open.push(loss);
            ranges.push(range);
        } else {
            total -= *loss;
        }
    }
    // The undetermined folds must make up the recorded mean, with losses that the score can take.
    let each = total / open.len() as f64;
    let least = ranges.iter().map(|range| range.0).sum::<f64>() / ranges.len() as f64;
    let greatest = ranges.iter().map(|range| range.1).sum::<f64>() / ranges.len() as f64;
    let needed = metric.as_loss(each);
    if !open.is_empty() && !is_close(needed, needed.clamp(least, greatest), 1.0) {
        return Ok(None);
    }
    open.into_iter().for_each(|loss| *loss = each);

    loop {
        let (winner, _) = tuner.choose(&search)?;
        if (winner.number, winner.place) == (claimed.number, claimed.place) {
            return Ok(Some(winner));
        }
        let is_scored = winner.inner.as_ref().is_some_and(|inner| inner.score.is_some());
        if !is_scored || undetermined(&winner)?.is_empty() {
            return Ok(None);
        }
        search.losses.iter_mut().for_each(|losses| losses[winner.number][winner.place] = None);
    }
}
