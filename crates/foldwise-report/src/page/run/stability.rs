//! How far what the folds learned differs between them.

use foldwise::Stability;
use foldwise::internal::audit::{Diagnostics, Variation};
use foldwise::internal::words::{percent, thousands};
use maud::{Markup, html};

use crate::page::{figure, table};
use crate::svg::{Axis, BLUE, Pen, Plot, cut_to, width_of};
use crate::text::{brief, clipped};

const MOST_COEFFICIENTS: usize = 15;

pub fn coefficients(stability: &Stability) -> Option<Markup> {
    let largest = |feature: &'_ foldwise::FeatureUse| {
        let coefficient = feature.coefficients.iter().max_by(|a, b| a.mean.abs().total_cmp(&b.mean.abs()))?;
        let name = match &coefficient.class {
            Some(class) => format!("{} · {}", cut_to(&feature.name, 95.0), cut_to(class, 50.0)),
            None => feature.name.clone(),
        };
        Some((name, [coefficient.min, coefficient.mean, coefficient.max]))
    };
    let shown: Vec<(String, [f64; 3])> =
        stability.features.iter().filter_map(largest).take(MOST_COEFFICIENTS).collect();
    let x = Axis::over("Coefficient", shown.iter().flat_map(|line| line.1).chain([0.0]));
    let mut plot = Plot::new(x, Axis::named("", shown.iter().map(|line| &line.0)));
    plot.vertical(0.0, Pen::CHANCE);
    for ((_, [least, mean, most]), y) in shown.iter().zip((0..).map(f64::from)) {
        plot.line([[*least, y], [*most, y]], Pen::solid(BLUE, 1.5)).dots([[*mean, y]], 3.5, BLUE);
    }
    let caption = "The mean and the range over the folds, for the features used most and then the largest. They are in the units that the steps give.";
    (!shown.is_empty()).then(|| figure("Coefficients", &plot.finish(), caption))
}

pub fn parameters(drawn: &Diagnostics) -> [Option<Markup>; 2] {
    let all = Some(&drawn.variation[..]).filter(|all| !all.is_empty());
    [all.map(worst), all.map(overview)]
}

fn worst(all: &[Variation]) -> Markup {
    let each = if all.len() > 4 { 2 } else { 3 };
    let lines: Vec<_> =
        all.iter().flat_map(|of| of.worst.iter().take(each).map(move |column| (of, column))).collect();
    let x = Axis::over(
        "Difference from the folds' mean, %",
        lines.iter().flat_map(|(_, column)| &column.deviations).map(|x| 100.0 * x),
    );
    let label = |(of, column): &(&Variation, &foldwise::internal::audit::Varying)| {
        format!("{} {}", cut_to(&column.column, 155.0 - width_of(&of.name)), of.name)
    };
    let mut plot = Plot::new(x, Axis::named("", lines.iter().map(label)));
    plot.vertical(0.0, Pen::CHANCE);
    for ((_, column), y) in lines.iter().zip((0..).map(f64::from)) {
        plot.dots(column.deviations.iter().map(|deviation| [100.0 * deviation, y]), 3.5, BLUE);
    }
    let caption = "A dot is one fold of the first repeat. One far from the rest is usually the fold that held out an outlier.";
    figure("The least stable parameters", &plot.finish(), caption)
}

fn overview(all: &[Variation]) -> Markup {
    let row = |of: &Variation| {
        let (worst, name) = (&of.worst[0], format!("{} {}", of.step, of.name));
        let ends = format!("{}: {}", clipped(&worst.column, 24), worst.ends.map(brief).join(" to "));
        [name, thousands(of.columns), percent(of.typical), ends]
    };
    html! {
        div {
            h3 { "Range over the folds" }
            (table(["Parameter", "Features", "Median", "Widest"], all.iter().map(row)))
            p.quiet { "A range is a share of the parameter's size, or for a centre or a limit, of the feature's spread. " code { "foldwise params" } " prints every value." }
        }
    }
}
