//! How many rows were used and why the others were not, and which values are missing.

use foldwise::Summary;
use foldwise::internal::audit::MissingValues;
use foldwise::internal::words::{counted, percent, thousands};
use maud::{Markup, html};

use super::table;
use crate::left_out::reasons;

/// The cells were counted in so many `rows`.
pub fn tables(summary: &Summary, missing: Option<&MissingValues>, rows: usize) -> [Option<Markup>; 2] {
    [Some(flow(summary)), missing.map(|missing| missing_values(missing, rows))]
}

fn flow(summary: &Summary) -> Markup {
    let line = |label: String, count: usize| [label, thousands(count)];
    let mut lines = vec![line("In the input".to_owned(), summary.rows + summary.left_out.total())];
    lines.extend(
        reasons(summary.left_out)
            .map(|reason| line(format!("Left out because {}", reason.plural), reason.rows)),
    );
    lines.push(line("Analysed".to_owned(), summary.rows));
    let classes = summary.classes.iter().filter(|_| summary.classes.len() <= 12);
    lines.extend(classes.map(|class| line(format!("Of those, {}", class.name), class.rows)));
    html! { div { h3 { "Rows" } (table(["", "Rows"], lines)) } }
}

fn missing_values(missing: &MissingValues, rows: usize) -> Markup {
    let line = |(name, count): &(String, usize)| {
        [name.clone(), thousands(*count), percent(*count as f64 / rows as f64)]
    };
    html! {
        div {
            h3 { "Missing values" }
            @if missing.features == 0 {
                p.quiet { "No feature has a missing value." }
            } @else {
                (table(["Feature", "Missing", "Share"], missing.worst.iter().map(line)))
                p.quiet {
                    "Values are missing in " (counted(missing.features, "feature")) " and " (counted(missing.rows, "row")) "."
                    @if missing.features > missing.worst.len() { " These features lack the most." }
                }
            }
        }
    }
}
