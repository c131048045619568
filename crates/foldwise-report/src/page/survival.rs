//! The figures of a survival study: the risk groups' curves, the AUC over time, and calibration at the horizon.

use foldwise::internal::audit::{Prognosis, RiskGroup};
use foldwise::internal::words::{exact, thousands};
use foldwise::{Metric, Summary};
use maud::Markup;

use super::figure;
use super::panels::{SIDE, first_repeat, risk_groups};
use crate::svg::{Axis, BLUE, GREY, Pen, Plot};
use crate::text::{self, chance};

const GROUPS: [&str; 3] = ["low risk", "middle", "high risk"];

pub fn figures(drawn: &Prognosis, summary: &Summary) -> [Option<Markup>; 3] {
    [
        Some(kaplan_meier(drawn, summary)),
        (!drawn.auc.is_empty()).then(|| auc(&drawn.auc, summary)),
        summary
            .horizons
            .first()
            .filter(|_| !drawn.calibration.is_empty())
            .map(|&horizon| calibration(&drawn.calibration, horizon, summary)),
    ]
}

fn kaplan_meier(drawn: &Prognosis, summary: &Summary) -> Markup {
    let times = drawn.groups.iter().flat_map(|group| &group.steps).map(|step| step[0]);
    let mut plot = Plot::of_height(
        Axis::over("Time", times.chain([0.0])),
        Axis::shares("Share without the event"),
        200.0,
    );
    let pens = [0, 2, 1].map(Pen::series);
    let present =
        || drawn.groups.iter().zip(pens).zip(GROUPS).filter(|((group, _), _)| !group.steps.is_empty());
    for ((group, pen), name) in present() {
        let mut corners = vec![[0.0, 1.0]];
        for &[time, share] in &group.steps {
            corners.extend([[time, corners[corners.len() - 1][1]], [time, share]]);
        }
        plot.line(corners, pen).key(name, pen);
    }
    plot.title_below("Number at risk");
    present()
        .for_each(|((group, pen), _)| _ = plot.row_below(Some(pen), |time| thousands(group.at_risk(time))));

    let placed = match &summary.design {
        Some(_) => format!(
            "Each held-out row{} is placed by the tertiles of its own fold's training risks.",
            first_repeat(summary)
        ),
        None if summary.prediction_columns.is_empty() => {
            "Each row is placed by the tertiles of the model's training risks.".to_owned()
        }
        None => "The groups are the thirds of the given risks.".to_owned(),
    };
    let test = match summary.risk_groups.as_ref().and_then(|groups| Some((groups.log_rank?, groups.p))) {
        Some((statistic, p @ Some(_))) => {
            format!(" The log-rank statistic is {statistic:.1}, with p = {} by permutation.", chance(p))
        }
        Some((statistic, None)) if summary.design.is_some() => format!(
            " The log-rank statistic is {statistic:.1}. Folds share training rows, so only permutations can give it a p value."
        ),
        Some((statistic, None)) => format!(" The log-rank statistic is {statistic:.1}."),
        None => String::new(),
    };
    figure("Kaplan-Meier curves by risk group", &plot.finish(), &(placed + &test))
}

fn auc(points: &[[f64; 2]], summary: &Summary) -> Markup {
    let horizon = summary.horizons.first().copied();
    let x = Axis::over("Time", points.iter().map(|point| point[0]).chain(horizon).chain([0.0]));
    let y = Axis::over("AUC", points.iter().map(|point| point[1]).chain([0.45, 1.0]));
    let mut plot = Plot::of_height(x, y, SIDE);
    plot.horizontal(0.5, Pen::CHANCE)
        .line(points.iter().copied(), Pen::solid(BLUE, 2.0))
        .key("chance", Pen::CHANCE);
    if let Some(time) = horizon {
        plot.vertical(time, Pen::solid(GREY, 1.2)).key("horizon", Pen::solid(GREY, 1.2));
    }
    let caption = format!(
        "How well the risks{} tell the rows that have had the event by each time from those that are still at risk, \
         with weights for censoring.",
        first_repeat(summary)
    );
    figure("AUC over time", &plot.finish(), &caption)
}

fn calibration(groups: &[RiskGroup], horizon: f64, summary: &Summary) -> Markup {
    let horizon = exact(horizon);
    let plot = risk_groups(
        [&format!("Predicted risk by time {horizon}"), "Observed risk (Kaplan-Meier)"],
        groups,
        &[],
    );
    let ratio = summary.scores.get(&Metric::ObservedExpected).and_then(|score| score.value());
    let ratio = ratio.map(|ratio| {
        format!(" Observed over expected is {}.", text::figure(Some(ratio), Metric::ObservedExpected))
    });
    let caption = format!(
        "A dot is a group of rows with like predictions{}, with a 95% interval. On the diagonal, a risk means what it says.{}",
        first_repeat(summary),
        ratio.unwrap_or_default()
    );
    figure("Calibration at the horizon", &plot.finish(), &caption)
}
