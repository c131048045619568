//! ROC, calibration and confusion for classes; predicted against true and residuals for numbers.

use foldwise::Summary;
use foldwise::internal::audit::{Calibration, Confusion, Curve, Diagnostics};
use foldwise::internal::words::{counted, thousands};
use maud::Markup;

use crate::page::{figure, name};
use crate::svg::{Axis, BLUE, INK, Pen, Plot, cut_to, width_of};
use crate::text::clipped;

const SIDE: f64 = 270.0;

pub fn figures(drawn: &Diagnostics, summary: &Summary) -> [Option<Markup>; 5] {
    let held_out = summary.design.as_ref().map_or(0, |design| design.held_out);
    let points = Some(&drawn.predicted[..]).filter(|points| !points.is_empty());
    [
        (!drawn.roc.is_empty()).then(|| roc(&drawn.roc, summary)),
        (!drawn.calibration.is_empty()).then(|| calibration(&drawn.calibration, summary)),
        drawn.confusion.as_ref().map(confusion),
        points.map(|points| predicted(points, held_out)),
        points.map(residuals),
    ]
}

fn roc(curves: &[Curve], summary: &Summary) -> Markup {
    let mut plot =
        Plot::of_height(Axis::shares("False positive rate"), Axis::shares("True positive rate"), SIDE);
    plot.diagonal();
    for (number, Curve { class, points }) in curves.iter().enumerate() {
        let pen = class.as_ref().map_or(Pen::solid(BLUE, 1.3), |_| Pen::series(number));
        plot.line(points.iter().copied(), pen);
        class.iter().for_each(|class| _ = plot.key(class, pen));
    }
    let caption = match &summary.positive {
        Some(positive) => {
            format!("`{}` is the positive class. A line pools the folds of one repeat.", name(positive))
        }
        None if curves.len() < summary.classes.len() => {
            "The largest classes, each against the rest, in the first repeat.".into()
        }
        None => "Each class against the rest, in the first repeat.".into(),
    };
    figure("ROC", &plot.finish(), &caption)
}

fn calibration(bins: &[Calibration], summary: &Summary) -> Markup {
    let (x, y) = match &summary.positive {
        Some(positive) => (format!("Predicted probability of {}", clipped(positive, 24)), "Observed share"),
        None => ("Probability of the predicted class".to_owned(), "Share predicted rightly"),
    };
    let mut plot = Plot::of_height(Axis::shares(&x), Axis::shares(y), SIDE);
    plot.diagonal();
    for &Calibration { predicted, observed, interval: (low, high) } in bins {
        plot.line([[predicted, low], [predicted, high]], Pen::solid(BLUE, 1.2)).dots(
            [[predicted, observed]],
            4.0,
            BLUE,
        );
    }
    figure(
        "Calibration",
        &plot.finish(),
        "Rows of the first repeat with like probabilities, and a 95% interval. On the diagonal, a probability means what it says.",
    )
}

fn confusion(Confusion { classes, counts }: &Confusion) -> Markup {
    const SHADES: [&str; 5] = ["#f5f7f9", "#d6e8f4", "#a3cbe5", "#4f9bcb", BLUE];
    // Long names would collide under the columns, so those are then numbered.
    let is_numbered =
        classes.iter().any(|class| (width_of(class) + 6.0) * classes.len() as f64 + width_of(class) > 340.0);
    let numbered = || classes.iter().zip(1..).map(|(class, number)| (class, number.to_string()));
    let x = Axis::named(
        "Predicted class",
        numbered().map(|(class, number)| if is_numbered { number } else { class.clone() }),
    );
    let y = Axis::named(
        "True class",
        numbered().map(|(class, number)| {
            if is_numbered { format!("{} {number}", cut_to(class, 120.0)) } else { class.clone() }
        }),
    );
    let mut plot = Plot::of_height(x, y, (56.0 * classes.len() as f64).clamp(130.0, SIDE));
    for (row, y) in counts.iter().zip((0..).map(f64::from)) {
        let total: f64 = row.iter().sum();
        for (&count, x) in row.iter().zip((0..).map(f64::from)) {
            let shade = (4.0 * count / total).ceil().min(4.0) as usize;
            plot.boxes(
                [[[x - 0.49, y - 0.49], [x + 0.49, y + 0.49]]],
                SHADES[if total > 0.0 { shade } else { 0 }],
            );
            let text = match count {
                _ if count.fract() != 0.0 && count < 100.0 && classes.len() <= 8 => format!("{count:.1}"),
                1e3.. if classes.len() > 5 => format!("{:.0}k", count / 1e3),
                _ => thousands(count.round() as usize),
            };
            if count > 0.0 || classes.len() <= 5 {
                plot.text([x, y], if shade == 4 && total > 0.0 { "#fff" } else { INK }, &text);
            }
        }
    }
    figure(
        "Confusion",
        &plot.finish(),
        "Held-out rows, averaged over the repeats. Darker is a larger share of the true class.",
    )
}

fn predicted(points: &[[f64; 2]], held_out: usize) -> Markup {
    let axis = |title| Axis::over(title, points.iter().flatten().copied());
    let mut plot = Plot::of_height(axis("True value"), axis("Predicted value"), SIDE);
    plot.dots(points.iter().copied(), 2.5, BLUE).diagonal();
    let caption = match points.len() < held_out {
        true => format!(
            "{} of the first repeat's {}, with the worst among them.",
            thousands(points.len()),
            counted(held_out, "held-out row")
        ),
        false => "Each held-out row in the first repeat.".to_owned(),
    };
    figure("Predicted against true", &plot.finish(), &caption)
}

fn residuals(points: &[[f64; 2]]) -> Markup {
    let residuals = || points.iter().map(|&[truth, predicted]| [predicted, truth - predicted]);
    let x = Axis::over("Predicted value", residuals().map(|point| point[0]));
    let mut plot = Plot::of_height(
        x,
        Axis::over("True less predicted", residuals().map(|point| point[1]).chain([0.0])),
        SIDE,
    );
    plot.dots(residuals(), 2.5, BLUE).horizontal(0.0, Pen::CHANCE);
    figure(
        "Residuals",
        &plot.finish(),
        "The same rows. A fan suggests taking the log of the target, and a curve a more flexible model.",
    )
}
