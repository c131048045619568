//! How far what the folds learned differs between them.

use foldwise::internal::audit::{Diagnostics, Variation};
use foldwise::internal::words::{percent, thousands};
use maud::{Markup, html};

use crate::page::{figure, table};
use crate::svg::{Axis, BLUE, Pen, Plot};
use crate::text::{brief, clipped};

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
        format!("{} {}", column.column, of.name)
    };
    let mut plot = Plot::new(x, Axis::of_features(lines.iter().map(label)));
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
        let ends = format!("{}: {}", clipped(&worst.column, 120), worst.ends.map(brief).join(" to "));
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
