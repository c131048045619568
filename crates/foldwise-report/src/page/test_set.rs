//! The page of `predict --target` and of `score`.

use foldwise::Summary;
use foldwise::internal::audit::Performance;
use maud::html;

use super::{cohort, methods, name, page, predictions, scores, section, study, warnings};
use crate::Input;

pub use super::methods::Frozen;

/// The scores of an external test set. There is no `frozen` model if the predictions were made elsewhere.
pub fn test_set(
    summary: &Summary,
    drawn: &Performance,
    frozen: Option<&Frozen>,
    is_grouped: bool,
    input: Input<'_>,
) -> String {
    let missing = frozen.and_then(|frozen| frozen.missing.as_ref());
    let body = html! {
        (scores::headline(summary))
        (study(summary, input))
        (warnings(&summary.warnings, input.spelling))
        (section("Scores", [Some(scores::table(summary))]))
        (section("Predictions", predictions::figures(drawn, summary)))
        (section("Rows and missing values", cohort::tables(summary, missing, input.table.rows())))
        h2 { "Methods" }
        p.methods { (methods::of_test_set(summary, frozen, is_grouped, input)) }
    };
    let kind = if frozen.is_some() { "External validation" } else { "Scores of given predictions" };
    page(&format!("{kind}: {} in {}", name(input.target.unwrap_or("the target")), name(input.name)), body)
}
