//! The inner score against the number of features kept, and along a penalty path.

use std::collections::BTreeMap;

use crate::Run;
use crate::kernel::vector::mean;
use crate::pipeline::chosen;

/// One value of a setting, and the folds' inner scores there.
#[derive(Debug, Clone, Copy)]
pub struct InnerScore {
    /// The number of features, or the place on the path.
    pub at: usize,
    /// The mean over the folds of the best inner score at this value.
    pub mean: f64,
    /// The least of them and the greatest.
    pub range: [f64; 2],
}

/// By the `k` of the last step that selects.
pub(super) fn by_panel_size(run: &Run) -> Vec<InnerScore> {
    profile(run, |candidate, _| {
        let choice = run.spec.choice(candidate, 0);
        let selecting = chosen(&run.spec.steps, &choice.steps).filter(|step| step.method.traits().selects);
        Some(selecting.filter_map(|step| step.settings.optional_number("k")).last()? as usize)
    })
}

/// By the place from 1, among the candidates of the first model that has a path.
pub(super) fn by_place(run: &Run) -> Vec<InnerScore> {
    let name = |candidate: usize| run.spec.model_of(candidate).map(|model| model.name);
    let first = run.spec.models().find(|model| model.method.places() > 1).map(|model| model.name);
    profile(run, |candidate, place| {
        (name(candidate) == first && run.spec.places(candidate) > 1).then_some(place + 1)
    })
}

/// Empty unless the candidates and places have at least two values.
fn profile(run: &Run, value: impl Fn(usize, usize) -> Option<usize>) -> Vec<InnerScore> {
    let Some(metric) = run.summary.tuning.as_ref().map(|tuning| tuning.metric) else { return Vec::new() };
    let values: Vec<Option<usize>> =
        run.spec.trials().map(|(candidate, place)| value(candidate, place)).collect();
    let mut by_value: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
    for fold in &run.folds {
        let mut least: BTreeMap<usize, f64> = BTreeMap::new();
        for (value, &[score, _]) in values.iter().zip(&fold.trials.scores) {
            if let Some(value) = value.filter(|_| score.is_finite()) {
                let loss = least.entry(value).or_insert(f64::INFINITY);
                *loss = loss.min(metric.as_loss(score));
            }
        }
        least
            .into_iter()
            .for_each(|(value, loss)| by_value.entry(value).or_default().push(metric.as_loss(loss)));
    }
    let point = |(&at, scores): (&usize, &Vec<f64>)| {
        let range = [f64::min, f64::max].map(|end| scores.iter().copied().fold(scores[0], end));
        InnerScore { at, mean: mean(scores), range }
    };
    by_value.iter().filter(|_| by_value.len() > 1).map(point).collect()
}
