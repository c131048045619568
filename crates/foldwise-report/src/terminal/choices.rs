//! What the folds chose, in a line or two.

use foldwise::internal::words::{counted, thousands};
use foldwise::{FoldChoice, Importance, Metric, Stability, Tuning};

use crate::text::{clipped, figure, line, span};

/// How often each option won, and the range of a penalty that was tuned along a path.
pub fn tuning(tuning: &Tuning) -> String {
    let slot = |winners: &Vec<foldwise::Chosen>| {
        let shown = winners.iter().take(3).map(|winner| format!("{} ×{}", winner.option, winner.folds));
        shown.chain((winners.len() > 3).then(|| "…".to_owned())).collect::<Vec<_>>().join(", ")
    };
    let range = |name: &str, value: fn(&FoldChoice) -> Option<f64>| {
        let values = tuning.folds.iter().filter(|fold| fold.place.is_some()).filter_map(value);
        Some(format!("{name} {}", span(values)?))
    };
    let paths = [range("penalty", |fold| fold.penalty), range("c", |fold| fold.c)];
    let parts: Vec<String> = tuning.choices.iter().map(slot).chain(paths.into_iter().flatten()).collect();
    // A line for each part while there is room, since each can be long.
    let lines: Vec<String> =
        parts.chunks(parts.len().div_ceil(3).max(1)).map(|parts| parts.join("; ")).collect();
    lines.iter().enumerate().map(|(at, text)| line(if at == 0 { "Chosen" } else { "" }, text)).collect()
}

/// How far the folds agree on the features, if they selected any.
pub fn stability(stability: &Stability) -> String {
    if !stability.selected {
        return String::new();
    }
    let chosen = stability.features.iter().filter(|feature| !feature.forced);
    let names: Vec<&str> = chosen.take(5).map(|feature| feature.name.as_str()).collect();
    let counts = match stability.folds {
        1 => counted(stability.used, "feature"),
        _ => format!(
            "{} at least once, {} in every fold",
            counted(stability.used, "feature"),
            thousands(stability.always)
        ),
    };
    let index = stability.index.map_or(String::new(), |index| {
        let chance =
            stability.permuted_index.map(|permuted| format!(", against {permuted:.2} in the permutations"));
        line("Stability", &format!("Nogueira's index {index:.2}{}", chance.unwrap_or_default()))
    });
    line("Selected", &format!("{counts}; led by {}", names.join(", "))) + &index
}

/// The features whose shuffling costs most.
pub fn importance(importance: &Importance, metric: Metric) -> String {
    let helpful = importance.features.iter().take(3).filter(|feature| feature.mean > Some(0.0));
    let named: Vec<String> = helpful
        .map(|feature| format!("{} {}", clipped(&feature.name, 16), figure(feature.mean, metric)))
        .collect();
    let text = if named.is_empty() { "no feature helps".to_owned() } else { named.join(", ") };
    line("Important", &format!("by loss in {}: {text}", metric.name()))
}
