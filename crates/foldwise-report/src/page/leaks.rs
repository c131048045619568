//! The page of `leaks`.

use foldwise::internal::audit::Leaks;
use maud::{Markup, html};

use super::{figure, name, page, prose, section, study, table, warnings};
use crate::Input;
use crate::svg::{Axis, BLUE, ORANGE, PALE, Pen, Plot};
use crate::terminal::leaks::{conclusions, verdict};
use crate::text::{self, metric_name, signed};

const MOST_SHORTCUTS: usize = 40;
const MOST_REPEATS: usize = 50;

/// Each shortcut's gap, beside its spread over the repeats.
pub fn leaks(leaks: &Leaks, input: Input<'_>) -> String {
    let (metric, shown) = (leaks.metric, || leaks.shortcuts.iter().rev().take(MOST_SHORTCUTS).rev());
    let rows = shown().map(|shortcut| {
        let (score, gap) = (text::figure(shortcut.score, metric), signed(shortcut.gap, metric));
        let other = shortcut.metric.map(|other| format!(" ({})", metric_name(other)));
        [shortcut.name.clone() + &other.unwrap_or_default(), score, gap, verdict(shortcut.effect).to_owned()]
    });
    let scores =
        html! { div { h3 { "Scores" } (table(["Shortcut", metric_name(metric), "Gap", "Effect"], rows)) } };
    let parts = [gaps(leaks), scores].map(|part| Some(part).filter(|_| !leaks.shortcuts.is_empty()));
    let body = html! {
        p.score { strong { (text::figure(leaks.honest, metric)) } " " (metric_name(metric)) " with no shortcut, pooled over the folds" }
        @for sentence in conclusions(leaks) { p { (prose(&sentence)) } }
        (study(&leaks.summary, input))
        (section("The shortcuts", parts))
        @for shortcut in shown() { p.quiet { code { (name(&shortcut.name)) } ": " (prose(&shortcut.what)) "." } }
        (warnings(&leaks.warnings, input.spelling))
    };
    page(&format!("What shortcuts would report on {}", name(input.name)), body)
}

fn gaps(leaks: &Leaks) -> Markup {
    let shown: Vec<_> = leaks.shortcuts.iter().rev().take(MOST_SHORTCUTS).rev().collect();
    let values = shown
        .iter()
        .flat_map(|shortcut| shortcut.gaps.iter().copied().chain([shortcut.noise, -shortcut.noise]));
    let x = Axis::over(&format!("{} less the honest score", metric_name(leaks.metric)), values);
    let mut plot = Plot::of_height(
        x,
        Axis::named("", shown.iter().map(|shortcut| &shortcut.name)),
        28.0 * shown.len() as f64,
    );
    for (shortcut, y) in shown.iter().zip((0..).map(f64::from)) {
        plot.boxes([[[-shortcut.noise, y - 0.3], [shortcut.noise, y + 0.3]]], PALE);
        plot.dots(shortcut.gaps.iter().take(MOST_REPEATS).map(|&gap| [gap, y]), 3.0, BLUE);
        plot.line(
            shortcut.gap.into_iter().flat_map(|gap| [[gap, y - 0.35], [gap, y + 0.35]]),
            Pen::solid(ORANGE, 2.5),
        );
    }
    plot.vertical(0.0, Pen::CHANCE)
        .key("mean gap", Pen::solid(ORANGE, 2.5))
        .key("noise", Pen::solid(PALE, 10.0));
    figure(
        "Gaps",
        &plot.finish(),
        "A dot is one repeat. A mean gap inside the grey band could come from another draw of the folds.",
    )
}
