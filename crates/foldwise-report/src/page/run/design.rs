//! What each fold did with each row, and how its held-out rows compare with its training rows.

use foldwise::internal::audit::{FoldMap, Role};
use foldwise::internal::words::counted;
use foldwise::{FoldShift, ShiftExtreme, Summary};
use maud::{Markup, html};

use crate::page::{figure, table};
use crate::svg::{Axis, BLUE, COLOURS, INK, ORANGE, PALE, Pen, Plot};
use crate::text::{brief, clipped};

const MOST_FOLDS: usize = 300;
const LISTED: usize = 5;

/// Each run of equal values, as its ends and its value.
fn runs<T: PartialEq + Copy>(values: &[T]) -> impl Iterator<Item = ([f64; 2], T)> {
    values.chunk_by(|a, b| a == b).scan(0.0, |start, run| {
        *start += run.len() as f64;
        Some(([*start - run.len() as f64, *start], run[0]))
    })
}

pub fn folds(map: &FoldMap, summary: &Summary) -> Option<Markup> {
    let design = summary.design.as_ref()?;
    let (title, classes): (_, Vec<&str>) = match summary.events {
        Some(_) => ("outcome", vec!["censored", "event"]),
        None => ("class", summary.classes.iter().map(|class| class.name.as_str()).collect()),
    };
    let has_classes = (1..=COLOURS.len()).contains(&classes.len());
    let label = |(repeat, name, _): &(usize, String, _)| match design.repeats {
        1 => format!("fold {}", clipped(name, 12)),
        _ => format!("repeat {repeat}, fold {name}"),
    };
    let y = Axis::named("", map.folds.iter().map(label).chain(has_classes.then(|| title.to_owned())));
    let order = match (map.is_by_time, design.groups) {
        (true, _) => "Rows, in order of time",
        (_, Some(_)) => "Rows, by outcome and then by group",
        _ => "Rows, by outcome",
    };
    let height = 16.0 * y.marks.len() as f64;
    let mut plot = Plot::of_height(Axis::bare(order, [0.0, map.outcomes.len() as f64]), y, height);
    let band = |[from, to]: [f64; 2], y: usize| [[from, y as f64 - 0.4], [to, y as f64 + 0.4]];
    for (role, colour, name) in [(Role::Training, PALE, "training"), (Role::HeldOut, INK, "held out")] {
        let lines =
            map.folds.iter().enumerate().flat_map(|(y, (.., roles))| runs(roles).map(move |run| (y, run)));
        plot.boxes(lines.filter(|(_, run)| run.1 == role).map(|(y, run)| band(run.0, y)), colour);
        plot.key(name, Pen::solid(colour, 10.0));
    }
    for ((class, colour), number) in classes.iter().zip(COLOURS).zip(0..).filter(|_| has_classes) {
        let own = runs(&map.outcomes).filter(|run| run.1 == f64::from(number));
        plot.boxes(own.map(|run| band(run.0, map.folds.len())), colour).key(class, Pen::solid(colour, 10.0));
    }
    let all = design.folds * design.repeats;
    let folds = if map.folds.len() < all {
        format!("The first {} of {all} folds", map.folds.len())
    } else {
        "Every fold".to_owned()
    };
    let rows = if map.outcomes.len() < summary.rows {
        format!(", on a sample of {}", counted(map.outcomes.len(), "row"))
    } else {
        String::new()
    };
    Some(figure("Folds", &plot.finish(), &format!("{folds}{rows}. A fold learns from its pale rows alone.")))
}

pub fn shift(summary: &Summary) -> Vec<Option<Markup>> {
    let Some(shift) = &summary.shift else { return Vec::new() };
    let folds = &shift.folds[..shift.folds.len().min(MOST_FOLDS)];
    let row = |extreme: &ShiftExtreme| {
        let place = extreme
            .id
            .as_ref()
            .map_or(format!("repeat {}, fold {}", extreme.repeat, extreme.fold), |id| format!("row {id}"));
        [extreme.feature.clone(), clipped(&place, 30), brief(extreme.sds)]
    };
    let extremes = html! {
        div {
            h3 { "The largest shifts, in training sds" }
            (table(["Value beyond the range", "", "sds"], shift.furthest.iter().take(LISTED).map(row)))
            br;
            (table(["Held-out mean", "", "sds"], shift.moved.iter().take(LISTED).map(row)))
            p.quiet { "Among many features and folds, chance alone makes some of these large. Shift is reported, never corrected." }
        }
    };
    vec![
        Some(extremes),
        Some(against_chance(folds, "Values beyond the training range", "Held-out values", |fold| {
            [fold.beyond as f64, fold.expected]
        })),
        Some(against_chance(folds, "Move of the held-out means", "Typical move, in sds", |fold| {
            [fold.mean_shift, fold.chance]
        })),
    ]
}

/// `measure` gives what a fold saw, and what chance gives.
fn against_chance(
    folds: &[FoldShift],
    title: &str,
    unit: &str,
    measure: fn(&FoldShift) -> [f64; 2],
) -> Markup {
    let y = Axis::over(unit, folds.iter().flat_map(measure).chain([0.0]));
    let mut plot =
        Plot::of_height(Axis::counts("Fold, repeat by repeat", folds.len() as f64 + 0.5), y, 150.0);
    let placed = || folds.iter().zip((1..).map(f64::from));
    plot.line(
        placed().flat_map(|(fold, x)| [-0.5, 0.5].map(|side| [x + side, measure(fold)[1]])),
        Pen::CHANCE,
    );
    for (is_flagged, radius, colour) in [(false, 3.5, BLUE), (true, 5.5, ORANGE)] {
        plot.dots(
            placed().filter(|(fold, _)| fold.flagged == is_flagged).map(|(fold, x)| [x, measure(fold)[0]]),
            radius,
            colour,
        );
    }
    plot.key("chance", Pen::CHANCE);
    let caption = match folds.iter().any(|fold| fold.flagged) {
        true => "A dot is one fold. A large one raised `held-out-shift`.",
        false => "A dot is one fold. None raised `held-out-shift`.",
    };
    figure(title, &plot.finish(), caption)
}
