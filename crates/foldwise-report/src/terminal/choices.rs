//! What the folds chose, in a line or two.

use foldwise::internal::words::{counted, rounded, thousands};
use foldwise::{FoldChoice, Stability, Tuning};

use crate::text::line;

/// How often each option won, and the range of a penalty that was tuned along a path.
pub fn tuning(tuning: &Tuning) -> String {
    let slot = |winners: &Vec<foldwise::Chosen>| {
        let shown = winners.iter().take(3).map(|winner| format!("{} ×{}", winner.option, winner.folds));
        shown.chain((winners.len() > 3).then(|| "…".to_owned())).collect::<Vec<_>>().join(", ")
    };
    let range = |name: &str, value: fn(&FoldChoice) -> Option<f64>| {
        let values = tuning.folds.iter().filter(|fold| fold.place.is_some()).filter_map(value);
        let [least, most] = [values.clone().reduce(f64::min)?, values.reduce(f64::max)?].map(rounded);
        Some(if least == most { format!("{name} {least}") } else { format!("{name} {least} to {most}") })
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
    let names: Vec<&str> = stability.features.iter().take(5).map(|feature| feature.name.as_str()).collect();
    let counts = match stability.folds {
        1 => counted(stability.used, "feature"),
        _ => format!(
            "{} in some fold, {} in all",
            counted(stability.used, "feature"),
            thousands(stability.always)
        ),
    };
    line("Selected", &format!("{counts}; led by {}", names.join(", ")))
}
