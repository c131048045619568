//! How many rows were used and why the others were not, and which values are missing.

use foldwise::internal::audit::MissingValues;
use foldwise::internal::words::{counted, percent, thousands};
use foldwise::{LeftOut, Summary};
use maud::{Markup, html};

use super::table;

/// Each reason for which rows were left out, with their number. It follows "because".
pub fn reasons(rows: LeftOut) -> impl Iterator<Item = (usize, &'static str)> {
    let all = [
        (rows.empty, "they were empty"),
        (rows.summary, "they held totals or means"),
        (rows.filtered, "they did not meet the conditions"),
        (rows.unmatched, "they were not in the sample sheet"),
        (rows.not_in_block, "they were not in every block"),
        (rows.missing_target, "they had no outcome"),
        (rows.zero_weight, "they had a weight of 0"),
    ];
    all.into_iter().filter(|(count, _)| *count > 0)
}

/// The cells were counted in so many `rows`.
pub fn tables(summary: &Summary, missing: Option<&MissingValues>, rows: usize) -> [Option<Markup>; 2] {
    [Some(flow(summary)), missing.map(|missing| missing_values(missing, rows))]
}

fn flow(summary: &Summary) -> Markup {
    let line = |label: String, count: usize| [label, thousands(count)];
    let mut lines = vec![line("In the input".to_owned(), summary.rows + summary.left_out.total())];
    lines.extend(
        reasons(summary.left_out).map(|(count, reason)| line(format!("Left out because {reason}"), count)),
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
