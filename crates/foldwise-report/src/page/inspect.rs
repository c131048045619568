//! The page of `inspect`: each column before and after each transform.

use foldwise::internal::Key;
use foldwise::internal::audit::{Inspected, Inspection, Shape, TRANSFORMS};
use foldwise::internal::words::{counted, thousands};
use maud::{Markup, PreEscaped, html};

use super::{figure, name, page, prose, save_link, section, table, warnings};
use crate::Input;
use crate::svg::{Anchor, Axis, BLUE, Canvas, GREY, INK, ORANGE, PALE, Pen, Plot};
use crate::text::{brief, option, skew};

/// Each column takes about 16 kB.
const MOST_COLUMNS: usize = 80;
const WORST_COLUMNS: usize = 24;
const PANEL: [f64; 2] = [116.0, 104.0];

/// The advice, and then each column's histograms side by side.
pub fn inspected(inspection: &Inspection, input: Input<'_>) -> String {
    let (shown, (kind, signs)) = (inspection.shown(MOST_COLUMNS, WORST_COLUMNS), inspection.kind.about());
    let (text, numeric): (Vec<&Inspected>, Vec<&Inspected>) =
        inspection.columns.iter().partition(|column| column.is_text());
    let level = |column: &&Inspected| {
        let commonest = column.levels.first().map_or(String::new(), |(level, _)| level.clone());
        [
            column.name.clone(),
            thousands(column.missing),
            thousands(column.shape.distinct),
            commonest,
            column.advice.steps.clone(),
        ]
    };
    let body = html! {
        p { (counted(inspection.rows, "row")) " and " (counted(inspection.features, "feature")) ". They look like " (kind) ": " (signs) "." }
        h2 { "Advice for " (name(&inspection.audience.model)) }
        pre { (option(Key::Steps.set(inspection.steps.as_str()), input.spelling)) }
        @for reason in &inspection.reasons { p { (prose(reason)) } }
        (warnings(&inspection.warnings, input.spelling))
        (section("All numeric features", [(numeric.len() > 8).then(|| overview(&numeric))]))
        @if !shown.is_empty() {
            h2 { @if shown.len() < numeric.len() { "The " (shown.len()) " most skewed features" } @else { "Each feature" } }
            p.quiet { "Each histogram spans its own range, and an advised transform is marked with a tick." }
            @for column in shown { (before_and_after(column)) }
        }
        @if !text.is_empty() {
            h2 { "Text" }
            (table(["Feature", "Missing", "Levels", "Commonest", "Advice"], text.iter().take(MOST_COLUMNS).map(level)))
            @if text.len() > MOST_COLUMNS { p.quiet { "And " (thousands(text.len() - MOST_COLUMNS)) " more." } }
        }
    };
    page(&format!("The features of {}", name(input.name)), body)
}

/// How many features each transform leaves skewed.
fn overview(numeric: &[&Inspected]) -> Markup {
    let names = || ["as read"].into_iter().chain(TRANSFORMS);
    let mut plot = Plot::new(Axis::counts("Features", numeric.len() as f64), Axis::named("", names()));
    for (transform, y) in names().zip((0..).map(f64::from)) {
        let shapes = || numeric.iter().filter_map(|column| shape_after(column, transform));
        let (skewed, all) =
            (shapes().filter(|shape| shape.skewness.abs() >= 1.0).count() as f64, shapes().count() as f64);
        plot.boxes([[[0.0, y - 0.35], [all, y + 0.35]]], PALE)
            .boxes([[[0.0, y - 0.35], [skewed, y + 0.35]]], ORANGE);
    }
    plot.key("skewed", Pen::solid(ORANGE, 10.0)).key("about symmetric", Pen::solid(PALE, 10.0));
    figure(
        "Skew after each transform",
        &plot.finish(),
        "Skewed is a skewness beyond ±1. A bar is short where a transform does not apply, as a log does not to zero.",
    )
}

fn shape_after<'a>(column: &'a Inspected, transform: &str) -> Option<&'a Shape> {
    if TRANSFORMS.contains(&transform) { column.after.of(transform) } else { Some(&column.shape) }
}

fn before_and_after(column: &Inspected) -> Markup {
    let Shape { mean, median, sd, iqr, outliers, .. } = column.shape;
    let advised = column.advice.transforms();
    let panels = ["as read"].into_iter().chain(TRANSFORMS);
    let panels: Vec<_> = panels
        .map(|title| (title, panel(title, shape_after(column, title), advised.contains(&title))))
        .collect();
    let mut whole = Canvas::new([PANEL[0] * panels.len() as f64, PANEL[1] + 20.0]);
    whole.text([6.0, 10.0], Anchor::Start, INK, &name(&column.name));
    panels
        .iter()
        .zip(0..)
        .for_each(|((_, panel), at)| whole.place([PANEL[0] * f64::from(at), 20.0], 0.0, panel));
    html! {
        figure.column {
            h3 { (name(&column.name)) }
            div.panels { @for (title, panel) in &panels { (PreEscaped(panel.inline(&format!("Histogram, {title}")))) } }
            figcaption {
                code { (column.advice.steps) } " " (column.advice.reason) br;
                "Mean " (brief(mean)) ", median " (brief(median)) ", sd " (brief(sd)) ", IQR " (brief(iqr)) ", "
                (counted(outliers, "outlier")) ", " (thousands(column.missing)) " missing. "
                (save_link(&name(&column.name), &whole))
            }
        }
    }
}

fn panel(title: &str, shape: Option<&Shape>, is_advised: bool) -> Canvas {
    let (mut canvas, [left, right], [top, bottom]) =
        (Canvas::new(PANEL), [6.0, PANEL[0] - 6.0], [36.0, 84.0]);
    canvas.text([left, 9.0], Anchor::Start, INK, &format!("{title}{}", if is_advised { " ✓" } else { "" }));
    canvas.line([[left, bottom], [right, bottom]], Pen::solid(PALE, 1.0));
    let Some(shape) = shape.filter(|shape| !shape.histogram.is_empty()) else {
        canvas.text([left, 24.0], Anchor::Start, GREY, "does not apply");
        return canvas;
    };
    let (most, width) = (
        shape.histogram.iter().copied().max().unwrap_or(1) as f64,
        (right - left) / shape.histogram.len() as f64,
    );
    // A single outlier must still show.
    let bar = |(&count, at): (&usize, u32)| {
        let x = left + f64::from(at) * width;
        [[x, bottom], [x + width - 0.6, bottom - (count as f64 / most * (bottom - top)).max(2.0)]]
    };
    let colour = if is_advised {
        BLUE
    } else if TRANSFORMS.contains(&title) {
        "#9aa5b1"
    } else {
        INK
    };
    canvas.boxes(shape.histogram.iter().zip(0..).filter(|(count, _)| **count > 0).map(bar), colour);
    canvas.text([left, 24.0], Anchor::Start, GREY, &format!("skew {}", skew(shape.skewness)));
    canvas.text([left, bottom + 10.0], Anchor::Start, GREY, &brief(shape.min));
    canvas.text([right, bottom + 10.0], Anchor::End, GREY, &brief(shape.max));
    canvas
}
