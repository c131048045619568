//! What the figures of predictions share, whatever the target.

use foldwise::Summary;
use foldwise::internal::audit::RiskGroup;

use crate::svg::{Axis, BLUE, ORANGE, Pen, Plot};

pub(super) const SIDE: f64 = 270.0;

pub(super) fn is_repeated(summary: &Summary) -> bool {
    summary.design.as_ref().is_some_and(|design| design.repeats > 1)
}

/// Says which repeat a figure is of, if there are several.
pub(super) fn first_repeat(summary: &Summary) -> &'static str {
    if is_repeated(summary) { " in the first repeat" } else { "" }
}

/// Observed against predicted risks, under these two titles.
pub(super) fn risk_groups([x, y]: [&str; 2], groups: &[RiskGroup], smooth: &[[f64; 2]]) -> Plot {
    // The risks of a rare class would otherwise fill one corner.
    let values = groups
        .iter()
        .flat_map(|group| [group.predicted, group.interval.1])
        .chain(smooth.iter().flatten().copied());
    let most = Some(values.fold(0.0, f64::max)).filter(|&most| most < 0.7).unwrap_or(1.0);
    let mut plot = Plot::of_height(Axis::over(x, [0.0, most]), Axis::over(y, [0.0, most]), SIDE);
    plot.diagonal();
    for &RiskGroup { predicted, observed, interval: (low, high) } in groups {
        plot.line([[predicted, low], [predicted, high]], Pen::solid(BLUE, 1.2)).dots(
            [[predicted, observed]],
            4.0,
            BLUE,
        );
    }
    if !smooth.is_empty() {
        plot.line(smooth.iter().copied(), Pen::solid(ORANGE, 2.0))
            .key("smooth (loess)", Pen::solid(ORANGE, 2.0));
    }
    plot
}
