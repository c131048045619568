//! `report.html`: the page of a run.

mod choices;
mod design;
mod features;
mod stability;

use foldwise::Run;
use foldwise::internal::audit::Diagnostics;
use maud::html;

use super::{cohort, methods, name, page, predictions, scores, section, study, warnings};
use crate::Input;

/// The score first, then its warnings, and then the evidence for both.
pub fn run(run: &Run, input: Input<'_>) -> String {
    let (summary, drawn) = (&run.summary, Diagnostics::new(run));
    let body = html! {
        (scores::headline(summary))
        (study(summary, input))
        (warnings(&summary.warnings, input.spelling))
        (section("Scores", [Some(scores::table(summary)), scores::by_fold(run), scores::permutations(summary)]))
        (section("Held-out predictions", predictions::figures(&drawn.performance, summary)))
        (section("What the folds chose", choices::figures(summary, &drawn)))
        (section("Features", features::figures(summary)))
        (section("How far the learned parameters vary", stability::parameters(&drawn)))
        (section("Rows and missing values", cohort::tables(summary, drawn.missing.as_ref(), summary.rows)))
        (section("Design and shift", [design::folds(&drawn.folds, summary)].into_iter().chain(design::shift(summary))))
        h2 { "Methods" }
        p.methods { (methods::of_run(run, drawn.missing.as_ref(), input)) }
    };
    page(
        &format!("Predicting {} from {}", name(input.target.unwrap_or("the target")), name(input.name)),
        body,
    )
}
