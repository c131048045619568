//! Curves over thresholds, calibration and confusion for classes; predicted against true and residuals for numbers.

use foldwise::internal::audit::{Benefit, Confusion, Curve, Performance, Reliability};
use foldwise::internal::words::{counted, thousands};
use foldwise::{Metric, Summary};
use maud::Markup;

use crate::page::panels::{SIDE, first_repeat, is_repeated, risk_groups};
use crate::page::{figure, name, survival};
use crate::svg::{Axis, BLUE, GREY, INK, Pen, Plot, Point, cut_to, width_of};
use crate::text::{self, clipped};

pub fn figures(drawn: &Performance, summary: &Summary) -> Vec<Option<Markup>> {
    if let Some(prognosis) = &drawn.prognosis {
        return survival::figures(prognosis, summary).into();
    }
    let curves = Some(&drawn.curves[..]).filter(|curves| !curves.is_empty());
    let points = Some(&drawn.predicted[..]).filter(|points| !points.is_empty());
    vec![
        curves.map(|curves| roc(curves, summary)),
        curves.map(|curves| precision_recall(curves, summary)),
        drawn.calibration.as_ref().map(|reliability| calibration(reliability, summary)),
        (!drawn.decision_curve.is_empty()).then(|| decision_curve(&drawn.decision_curve, summary)),
        drawn.confusion.as_ref().map(|counts| confusion(counts, summary)),
        points.map(|points| predicted(points, summary)),
        points.map(residuals),
    ]
}

fn draw(plot: &mut Plot, curves: &[Curve], points: fn(&Curve) -> &[Point]) {
    for (number, curve) in curves.iter().enumerate() {
        let pen = curve.class.as_ref().map_or(Pen::solid(BLUE, 1.3), |_| Pen::series(number));
        plot.line(points(curve).iter().copied(), pen);
        if let Some(class) = &curve.class {
            plot.key(class, pen);
        }
    }
}

fn roc(curves: &[Curve], summary: &Summary) -> Markup {
    let mut plot =
        Plot::of_height(Axis::shares("False positive rate"), Axis::shares("True positive rate"), SIDE);
    draw(plot.diagonal(), curves, |curve| &curve.roc);
    let caption = match &summary.positive {
        Some(positive) if summary.design.is_none() => format!("`{}` is the positive class.", name(positive)),
        Some(positive) => {
            format!("`{}` is the positive class. A line pools the folds of one repeat.", name(positive))
        }
        None if curves.len() < summary.classes.len() => {
            format!("The largest classes, each against the rest{}.", first_repeat(summary))
        }
        None => format!("Each class against the rest{}.", first_repeat(summary)),
    };
    figure("ROC", &plot.finish(), &caption)
}

fn precision_recall(curves: &[Curve], summary: &Summary) -> Markup {
    let mut plot = Plot::of_height(Axis::shares("Recall (sensitivity)"), Axis::shares("Precision"), SIDE);
    let chance = summary
        .positive
        .as_ref()
        .and(summary.scores.get(&Metric::AveragePrecision))
        .and_then(|score| score.baseline);
    if let Some(share) = chance {
        plot.horizontal(share, Pen::CHANCE).key("chance", Pen::CHANCE);
    }
    draw(&mut plot, curves, |curve| &curve.precision_recall);
    figure(
        "Precision and recall",
        &plot.finish(),
        "The same predictions as in the ROC, as the threshold falls.",
    )
}

fn calibration(Reliability { groups, smooth }: &Reliability, summary: &Summary) -> Markup {
    let (x, y) = match &summary.positive {
        Some(positive) => (format!("Predicted probability of {}", clipped(positive, 24)), "Observed share"),
        None => ("Probability of the predicted class".to_owned(), "Share predicted rightly"),
    };
    let plot = risk_groups([&x, y], groups, smooth);
    let line = [Metric::CalibrationSlope, Metric::CalibrationIntercept]
        .map(|metric| Some(text::figure(Some(summary.scores.get(&metric)?.value()?), metric)));
    let line = match line {
        [Some(slope), Some(intercept)] => format!(" The slope is {slope} and the intercept {intercept}."),
        _ => String::new(),
    };
    let caption = format!(
        "A dot is a group of rows with like probabilities{}, with a 95% interval. On the diagonal, a probability means what it says.{line}",
        first_repeat(summary)
    );
    figure("Calibration", &plot.finish(), &caption)
}

fn decision_curve(benefits: &[Benefit], summary: &Summary) -> Markup {
    let most = benefits.iter().flat_map(|benefit| [benefit.model, benefit.all]).fold(0.0, f64::max);
    let least = -most / 4.0;
    let x =
        Axis::over("Threshold probability", benefits.iter().map(|benefit| benefit.threshold).chain([0.0]));
    let mut plot = Plot::of_height(x, Axis::over("Net benefit", [least, most]), SIDE);
    let [model, all, none] = [Pen::solid(BLUE, 2.0), Pen::series(1), Pen::solid(GREY, 1.2)];
    let points = |value: fn(&Benefit) -> f64| {
        benefits
            .iter()
            .map(move |benefit| [benefit.threshold, value(benefit)])
            .take_while(move |point| point[1] >= least)
    };
    plot.horizontal(0.0, none)
        .line(points(|benefit| benefit.all), all)
        .line(points(|benefit| benefit.model), model);
    plot.key("model", model).key("treat all", all).key("treat none", none);
    let caption = format!(
        "True positives less false positives times the threshold's odds, for each row{}. The model helps where its line is the highest.",
        first_repeat(summary)
    );
    figure("Decision curve", &plot.finish(), &caption)
}

fn confusion(Confusion { classes, counts }: &Confusion, summary: &Summary) -> Markup {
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
    let averaged = if is_repeated(summary) { ", averaged over the repeats" } else { "" };
    let unweighted = if summary.effective_rows.is_some() { ", without their weights" } else { "" };
    figure(
        "Confusion",
        &plot.finish(),
        &format!("Rows{averaged}{unweighted}. Darker is a larger share of the true class."),
    )
}

fn predicted(points: &[[f64; 2]], summary: &Summary) -> Markup {
    let rows = summary.design.as_ref().map_or(summary.rows, |design| design.held_out);
    let axis = |title| Axis::over(title, points.iter().flatten().copied());
    let mut plot = Plot::of_height(axis("True value"), axis("Predicted value"), SIDE);
    plot.dots(points.iter().copied(), 2.5, BLUE).diagonal();
    let caption = match points.len() < rows {
        true => format!(
            "{} of the {}{}, with the worst among them.",
            thousands(points.len()),
            counted(rows, "scored row"),
            first_repeat(summary)
        ),
        false => format!("Each scored row{}.", first_repeat(summary)),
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
