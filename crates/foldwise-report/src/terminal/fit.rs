//! The screens of `fit` and `adapt`.

use foldwise::Fitted;
use foldwise::internal::words::{counted, exact, in_a_series, rounded, thousands};
use foldwise::internal::{Needs, needs};

use super::screen::{Input, data, decision};
use crate::text::{clipped, line, paragraph};

/// What `fit` fitted.
pub fn fitted(fitted: &Fitted, input: Input<'_>) -> String {
    let mut screen = data(input, fitted.training_rows()) + &line("Steps", &fitted.spec().steps());
    if fitted.spec().has_model() {
        let parameters = fitted.parameters();
        let chosen =
            |name: &str| parameters.iter().find(|value| value.column.is_none() && value.name == name);
        let tuned = chosen("place").and(chosen("penalty").or(chosen("c")));
        let tuned = tuned
            .map_or(String::new(), |tuned| format!(", tuned to {}={}", tuned.name, rounded(tuned.value)));
        let target = fitted
            .spec()
            .target_steps()
            .map_or(String::new(), |steps| format!(", on the target after {steps}"));
        screen += &line("Model", &format!("{}{tuned}{target}", fitted.spec().model()));
        if chosen("place").is_some_and(|place| place.value == 1.0) {
            screen +=
                &line("", "That is the simplest on its path: the inner folds found little in the features.");
        }
        if let Some(horizons) = fitted.horizons().filter(|horizons| !horizons.is_empty()) {
            let times = horizons.iter().copied().map(exact).collect();
            screen += &line("Predicts", &format!("a risk, and survival at {}", in_a_series(times, "and")));
        }
        let threshold = Vec::from_iter(chosen("threshold").map(|threshold| threshold.value));
        let spec = fitted.spec();
        let decision =
            decision(spec.calibration(), spec.threshold_rule(), &threshold, fitted.has_probabilities());
        screen.extend(decision.map(|text| line("Decision", &text)));
    }
    screen + &requirements(fitted)
}

/// A panel of up to this many columns is listed.
const MOST_NAMED: usize = 30;

/// The columns that new rows must have, unless that is simply all of them, and any training rows that it holds.
fn requirements(fitted: &Fitted) -> String {
    let Needs { columns, names, used, steps, holding_rows } = needs(fitted);
    let all = fitted.inputs().len();
    let mut screen = String::new();
    let is_widened = !steps.is_empty() && used < columns;
    if columns < all || is_widened {
        let share = if columns < all { format!("{} of the", thousands(columns)) } else { "all".to_owned() };
        let readers =
            steps.iter().map(|step| format!("{} reads {}", step.step, thousands(step.reads))).collect();
        let user = if fitted.spec().has_model() { "the model uses" } else { "the steps give" };
        let why =
            is_widened.then(|| format!(": {user} {}, and {}", thousands(used), in_a_series(readers, "and")));
        screen += &paragraph(
            "Needs",
            &format!("{share} {}{}", counted(all, "input column"), why.unwrap_or_default()),
        );
    }
    if columns < all && columns <= MOST_NAMED {
        let names = Vec::from_iter(names.iter().map(|name| clipped(name, 40)));
        screen.extend((!names.is_empty()).then(|| paragraph("", &names.join(", "))));
    }
    if !holding_rows.is_empty() {
        let holders = in_a_series(holding_rows, "and");
        screen += &paragraph(
            "Holds",
            &format!("training rows, in {holders}; share the model only as you would the data"),
        );
    }
    screen
}

/// The `batches` that `adapt` learned from a `file` of so many `rows`, each with its own number of them.
pub fn adapted(fitted: &Fitted, file: &str, rows: usize, batches: &[(String, usize)]) -> String {
    let batch =
        |(name, rows): &(String, usize)| format!("{} from {}", clipped(name, 40), counted(*rows, "row"));
    line("Reference", &format!("{}: {}", clipped(file, 40), counted(rows, "row")))
        + &line("Steps", &fitted.spec().steps())
        + &paragraph("Learned", &in_a_series(batches.iter().map(batch).collect(), "and"))
}
