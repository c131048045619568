//! Scores that the training rows do not determine, so that two sound solvers may give different ones.

use super::optimum::{Lasso, is_penalised, unit};
use crate::Result;
use crate::audit::verify::is_close;
use crate::kernel::parallel::run_now;
use crate::kernel::random::Branch;
use crate::pipeline::{Choice, Fitted};
use crate::rules::Rules;
use crate::score::{Headline, Metric, Scorer, mean_of_defined};
use crate::split::{FitId, FoldRows, Split};
use crate::table::{Outcome, Table};
use crate::training::Training;
use crate::validate::Job;

/// The least value of a score, and the greatest.
type Range = (f64, f64);

/// What one fit predicts for a held-out row.
struct Point {
    values: Vec<f64>,
    /// The cells that those come from. Rows with the same ones are tied whatever the solver.
    cells: Vec<f64>,
}

/// What the held-out rows of a penalised linear model show.
#[derive(Default)]
struct HeldOut {
    /// Whether another optimum, or a rounding error at the threshold, may change its score.
    is_ambiguous: bool,
    /// Its least and greatest score, if the only doubt is the side on which some rows that are alike all fall.
    extremes: Option<Range>,
    points: Vec<Point>,
    /// The size against which a prediction near 0 is judged.
    floor: f64,
}

impl HeldOut {
    fn new(
        fitted: &Fitted,
        training: &Training,
        rows: &Table,
        truth: &Outcome,
        metric: Metric,
    ) -> Result<Self> {
        let head = fitted.head()?;
        if !is_penalised(&head.model) {
            return Ok(Self::default());
        }
        let (ready, _) = fitted.transform_in_fold(rows)?;
        let predictions = head.predict(&ready)?.0;
        let predicted = &predictions.values;
        let used = Vec::from_iter((0..ready.width()).filter(|&column| head.predictor.uses(column)));
        let cells = ready.select(&used).to_matrix()?;
        let point =
            |row: usize| Point { values: predicted.row(row).to_vec(), cells: cells.row(row).to_vec() };
        let points: Vec<Point> = (0..ready.rows()).map(point).collect();
        let is_on_the_edge = |Point { values, .. }: &Point| match head.kind.positive() {
            Some(positive) => is_close(values[positive], head.kind.threshold().probability(), 0.0),
            None => {
                let highest = values.iter().copied().fold(0.0, f64::max);
                values.iter().filter(|&&value| is_close(value, highest, 0.0)).count() > 1
            }
        };
        let lasso = Lasso::new(fitted, &fitted.advanced(training, true)?)?;
        let optima_differ = lasso.is_some_and(|lasso| lasso.optima_differ_on(fitted, &ready));
        let mut edge = Vec::from_iter(0..points.len());
        edge.retain(|&row| metric.is_thresholded() && is_on_the_edge(&points[row]));
        let are_alike = edge.iter().all(|&row| points[row].cells == points[edge[0]].cells);
        let score_with = |chance: f64| {
            let positive =
                head.kind.positive().filter(|_| are_alike && !edge.is_empty() && !optima_differ)?;
            let mut moved = predictions.clone();
            for &row in &edge {
                moved.values[(row, positive)] = chance;
                moved.values[(row, 1 - positive)] = 1.0 - chance;
            }
            Scorer::of_fold(truth, &moved, Rules::default(), metric)
        };
        let extremes = score_with(0.0).zip(score_with(1.0)).map(|(a, b)| (a.min(b), a.max(b)));
        let is_ambiguous = optima_differ || !edge.is_empty();
        let floor = if head.kind.classes().is_some() { 0.0 } else { unit(training.outcome()?) };
        Ok(Self { is_ambiguous, extremes, points, floor })
    }

    /// Adds the rows of another fold, none of which is bound to tie with those so far.
    fn pool(&mut self, mut other: Self) {
        let fold = self.points.len() as f64;
        other.points.iter_mut().for_each(|point| point.cells.push(fold));
        self.points.append(&mut other.points);
        self.is_ambiguous |= other.is_ambiguous;
        self.floor = self.floor.max(other.floor);
    }

    /// Those runs ranked predictions by their last bits, so a tie between different rows could fall either way.
    fn is_undetermined(&self, metric: Metric) -> bool {
        let is_tied_in = |output: usize| {
            let mut order = Vec::from_iter(&self.points);
            order.sort_by(|a, b| a.values[output].total_cmp(&b.values[output]));
            order.windows(2).any(|pair| {
                is_close(pair[0].values[output], pair[1].values[output], self.floor)
                    && pair[0].cells != pair[1].cells
            })
        };
        let goes_by_rank = matches!(metric, Metric::Auc | Metric::AveragePrecision | Metric::Spearman);
        let outputs = self.points.first().map_or(0, |point| point.values.len());
        self.is_ambiguous || (goes_by_rank && (0..outputs).any(is_tied_in))
    }
}

/// The `inner` folds of one fold's `training` rows in which a candidate's score is undetermined, each with the range
/// of scores that it can have.
pub(super) fn undetermined_folds(
    job: &Job<'_>,
    fold: &FoldRows,
    (training, inner): (&Training, &Split),
    choice: &Choice,
) -> Result<Vec<(usize, Range)>> {
    let mut undetermined = Vec::new();
    if !job.study.spec.model_of(choice.number).is_some_and(is_penalised) {
        return Ok(undetermined);
    }
    let metric = job.setup.tune_metric;
    let folds = training.folds(inner);
    let all = training.outcome()?;
    for number in 0..inner.len() {
        let seed = job.seed(FitId::Fold(fold.id)).branch(Branch::InnerFold(number));
        let training = folds.training(number).seeded(seed);
        let fitted = run_now(job.setup.prefix.fit(&training, choice))?;
        let truth = all.take(&inner.held_out[number]);
        let held_out = HeldOut::new(&fitted, &training, &folds.held_out(number), &truth, metric)?;
        let (least, greatest) = held_out.extremes.unwrap_or(metric.range());
        if held_out.is_undetermined(metric) && least < greatest {
            undetermined.push((number, (least, greatest)));
        }
    }
    Ok(undetermined)
}

/// Whether the main score of a whole cross-validation, or any inner score on the way to it, is undetermined.
pub(in crate::audit::verify) fn has_undetermined_score(job: &Job<'_>, headline: Headline) -> Result<bool> {
    let spec = &job.study.spec;
    if !spec.models().any(is_penalised) {
        return Ok(false);
    }
    let metric = job.setup.metric;
    let splits = job.splits()?;
    let mut scored = HeldOut::default();
    for id in splits.ids() {
        let fold = splits.fold(id);
        let folds = job.cohort.folds(&fold.split);
        let training = folds.training(id.fold).seeded(job.seed(FitId::Fold(id)));
        let fit = job.fit_in_memory(&training, Some(&fold))?;
        if headline == Headline::Mean || id.fold == 0 {
            scored = HeldOut::default();
        }
        let truth = job.target()?.take(&fold.split.held_out[id.fold]);
        scored.pool(HeldOut::new(&fit.fitted, &training, &folds.held_out(id.fold), &truth, metric)?);
        if scored.is_undetermined(metric) || may_choose_otherwise(job, &fold, &training, &fit.choice)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the `winner`'s inner score is undetermined, or that of a candidate which could then beat it.
fn may_choose_otherwise(
    job: &Job<'_>,
    fold: &FoldRows,
    training: &Training,
    winner: &Choice,
) -> Result<bool> {
    let spec = &job.study.spec;
    if !spec.has_inner_folds() {
        return Ok(false);
    }
    let metric = job.setup.tune_metric;
    let (_, search) = run_now(job.search(training, Some(fold)))?;
    let losses =
        |choice: &Choice| Vec::from_iter(search.losses.iter().map(|all| all[choice.number][choice.place]));
    let to_beat = mean_of_defined(losses(winner)).unwrap_or(f64::INFINITY);
    for (candidate, place) in spec.trials() {
        let choice = spec.choice(candidate, place);
        let open = undetermined_folds(job, fold, (training, &search.inner), &choice)?;
        let mut best = losses(&choice);
        for &(number, (least, greatest)) in &open {
            best[number] = Some(metric.as_loss(least).min(metric.as_loss(greatest)));
        }
        let could_win =
            mean_of_defined(best).is_none_or(|best| best < to_beat || is_close(best, to_beat, 1.0));
        if !open.is_empty() && could_win {
            return Ok(true);
        }
    }
    Ok(false)
}
