//! `already-encoded`: a feature that was made from its level's mean target, over all rows.
//!
//! However such means are shrunk, scaled or logged, they stay on their side of the overall mean. So one cut in the
//! feature parts the levels above that mean from those below. An honest predictor does not, since chance puts some
//! of the levels that are near the mean on the wrong side. Means that were not shrunk also keep their whole order.

use foldhash::HashMap;
use statrs::distribution::{DiscreteCDF, Poisson};

use super::{Evidence, FALSE_ALARMS};
use crate::kernel::vector::{mean, standardise};
use crate::message::Key;
use crate::table::{Outcome, TargetKind};
use crate::warning::{Code, Warning};
use crate::words::{counted, listed};

/// A column is passed over if under `LEAST_REPEATS` of its first rows repeat a value.
const FIRST_ROWS: usize = 4_096;
const LEAST_REPEATS: f64 = 0.01;
const MOST_CLASSES: usize = 10;
/// The exceptions must be this many times fewer than chance would make.
const FEWER: f64 = 10.0;

pub(super) fn check(evidence: &Evidence<'_>) -> Option<Warning> {
    let (table, responses) = (evidence.table, responses(evidence.outcome?));
    let level = FALSE_ALARMS / (table.width() * responses.len()) as f64;
    // With fewer rows than this, no column could have enough levels near the mean.
    if (table.rows() as f64) < -16.0 * level.ln() {
        return None;
    }
    let first = table.take(&Vec::from_iter(0..table.rows().min(FIRST_ROWS)));
    let repeats = first.map_columns(|column, values| {
        let repeated = values.len() - levels(values).1;
        !table.columns()[column].is_text() && repeated as f64 >= LEAST_REPEATS * values.len() as f64
    });
    let suspects = table.select(&(0..table.width()).filter(|&column| repeats[column]).collect::<Vec<_>>());
    let are_encoded = suspects.map_columns(|_, values| {
        let (of_row, count) = levels(values);
        let enough = count as f64 >= -2.0 * level.ln();
        enough && responses.iter().any(|response| is_encoding(values, (&of_row, count), response, level))
    });
    let names: Vec<&str> =
        suspects.columns().names().zip(are_encoded).filter(|(_, is)| *is).map(|(name, _)| name).collect();
    (!names.is_empty()).then(|| {
        let message = message!(
            "In {} ({}), each value follows the mean target of its rows more closely than chance allows, as after target \
             encoding of the whole table. Give the levels as text, and put targetencode in {}.",
            counted(names.len(), "feature"),
            listed(&names, 3),
            Key::Steps
        );
        Warning::new(Code::AlreadyEncoded, message)
    })
}

/// What an encoder may have averaged, each with a mean of 0.
fn responses(outcome: &Outcome) -> Vec<Vec<f64>> {
    let rows = 0..outcome.values().len();
    let mut responses: Vec<Vec<f64>> = match outcome.kind() {
        TargetKind::Numbers => vec![outcome.values().to_vec()],
        TargetKind::Survival(_) => vec![rows.map(|row| f64::from(outcome.has_event(row))).collect()],
        TargetKind::Classes(classes) => {
            (0..if classes.len() == 2 { 1 } else { classes.len().min(MOST_CLASSES) })
                .map(|class| rows.clone().map(|row| f64::from(outcome.class(row) == class)).collect())
                .collect()
        }
    };
    responses.iter_mut().for_each(|response| standardise(response, 0.0));
    responses
}

/// Each row's number among the distinct values, and how many there are.
fn levels(values: &[f64]) -> (Vec<usize>, usize) {
    let mut numbers: HashMap<u64, usize> = HashMap::default();
    let mut number = |value: &f64| {
        let next = numbers.len();
        *numbers.entry(value.to_bits()).or_insert(next)
    };
    (values.iter().map(&mut number).collect(), numbers.len())
}

#[derive(Clone, Copy, Default)]
struct Level {
    value: f64,
    rows: f64,
    total: f64,
    squares: f64,
}

impl Level {
    fn mean(&self) -> f64 {
        self.total / self.rows
    }

    fn variance_of_mean(&self) -> f64 {
        (self.squares - self.total.powi(2) / self.rows) / (self.rows - 1.0) / self.rows
    }
}

/// The chance that other rows would give a difference the other sign, if it is within a standard error of 0.
fn chance_of_crossing(difference: f64, variance: f64) -> f64 {
    let t = difference.abs() / variance.sqrt();
    if t < 1.0 { 0.5 * libm::erfc(t / std::f64::consts::SQRT_2) } else { 0.0 }
}

fn is_encoding(values: &[f64], (of_row, count): (&[usize], usize), response: &[f64], level: f64) -> bool {
    let (mut levels, overall) = (vec![Level::default(); count], mean(response));
    for ((&value, &number), outcome) in values.iter().zip(of_row).zip(response) {
        let own = &mut levels[number];
        own.value = value;
        own.rows += 1.0;
        own.total += outcome - overall;
        own.squares += (outcome - overall).powi(2);
    }
    // A level that is at the mean has no side.
    levels.retain(|level| !level.value.is_nan() && level.total.abs() > 1e-9 * level.rows);
    levels.sort_by(|a, b| a.value.total_cmp(&b.value));
    keeps_sides(&levels, level) || keeps_order(&levels, level)
}

/// Whether the means only rise or only fall, though many neighbours are too close for that.
fn keeps_order(levels: &[Level], level: f64) -> bool {
    let steps = levels.windows(2).map(|pair| {
        (pair[1].mean() - pair[0].mean(), pair[0].variance_of_mean() + pair[1].variance_of_mean())
    });
    let is_monotone = steps.clone().all(|(step, _)| step > 0.0) || steps.clone().all(|(step, _)| step < 0.0);
    is_monotone && steps.map(|(step, variance)| chance_of_crossing(step, variance)).sum::<f64>() > -level.ln()
}

fn keeps_sides(levels: &[Level], level: f64) -> bool {
    let expected: f64 = levels.iter().map(|own| chance_of_crossing(own.mean(), own.variance_of_mean())).sum();

    // At each cut in turn, the levels that are on the wrong side if the feature rises with the target.
    let mut wrong = levels.iter().filter(|level| level.total < 0.0).count();
    let mut fewest = wrong.min(levels.len() - wrong);
    for own in levels {
        wrong = if own.total < 0.0 { wrong - 1 } else { wrong + 1 };
        fewest = fewest.min(wrong).min(levels.len() - wrong);
    }
    // The choice of the cut saves about one exception.
    FEWER * fewest as f64 <= expected
        && Poisson::new(expected).is_ok_and(|chance| chance.cdf(fewest as u64 + 1) < level)
}
