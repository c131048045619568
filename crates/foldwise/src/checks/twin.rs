//! `target-twin`: one feature that all but equals the target, or a few that add up to it.

use std::collections::{BTreeSet, HashMap, HashSet};

use statrs::function::beta::checked_beta_reg;

use super::association::{Explained, ln_factorial};
use super::{Evidence, FALSE_ALARMS, sum};
use crate::kernel::vector::{dot, standardise};
use crate::message::Key;
use crate::split::Groups;
use crate::summary::ranks;
use crate::table::{Outcome, Table, TargetKind};
use crate::warning::{Code, Warning};
use crate::words::{counted, listed};

/// A twin is a twin on any sample of the rows.
const MOST_ROWS: usize = 4_000;
/// The share of a measurement's variance that the classes explain, or of the classes' that a code does.
const MEASURED_CLASSES: f64 = 0.95;
const CODED_CLASSES: f64 = 0.8;
/// The rank correlation with a numeric target.
const RANKED: f64 = 0.99;
/// Cohen's kappa for cells that equal a numeric target exactly.
const COPIED: f64 = 0.9;
/// A column with less than this share in common with the target is not looked at closely.
const SCREEN: f64 = 0.4;

pub(super) fn check(evidence: &Evidence<'_>) -> Option<Warning> {
    let rows = evidence.table.some_rows(MOST_ROWS);
    let (table, outcome) = (evidence.table.take(&rows), evidence.outcome?.take(&rows));
    let (twins, terms) = match outcome.kind() {
        TargetKind::Numbers => (twins(&table, &outcome), sum::terms(&table, outcome.values())),
        TargetKind::Classes(_) => (twins(&table, &outcome), None),
        TargetKind::Survival(_) => {
            let flags: Vec<&str> =
                (0..rows.len()).map(|row| if outcome.has_event(row) { "1" } else { "0" }).collect();
            let parts = [Outcome::from_numbers(outcome.values().to_vec()), Outcome::from_labels(&flags)];
            let found: BTreeSet<usize> =
                parts.iter().flatten().flat_map(|part| twins(&table, part)).collect();
            (found.into_iter().collect(), None)
        }
    };
    warning(&table, twins, terms)
}

/// The columns that all but equal a target of numbers or classes.
fn twins(table: &Table, outcome: &Outcome) -> Vec<usize> {
    let classes = outcome.classes().map(|_| Groups::new((0..table.rows()).map(|row| outcome.class(row))));
    let mut standard = outcome.values().to_vec();
    standardise(&mut standard, 0.0);
    let chances = table.map_columns(|column, values| match (&classes, table.columns()[column].is_text()) {
        (Some(_), true) => as_code(values, outcome),
        (Some(classes), false) => {
            let explained = Explained::of_values(values, classes);
            match explained.share {
                MEASURED_CLASSES.. => {
                    // The few values of a column that is mostly missing often follow the classes by chance.
                    let present: Vec<usize> =
                        (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
                    Some(explained.p().max(same_partition(&outcome.take(&present))))
                }
                SCREEN.. => as_code(values, outcome),
                _ => None,
            }
        }
        (None, true) => None,
        (None, false) => as_copy(values, outcome.values()).or_else(|| as_ranking(values, &standard)),
    });
    let is_twin =
        |&column: &usize| chances[column].is_some_and(|p| p * (table.width() as f64) < FALSE_ALARMS);
    (0..table.width()).filter(is_twin).collect()
}

fn warning(table: &Table, twins: Vec<usize>, terms: Option<Vec<usize>>) -> Option<Warning> {
    let named = |columns: &[usize], most: usize| {
        let names = listed(columns.iter().map(|&at| table.columns()[at].name()), most);
        format!("{} ({names})", counted(columns.len(), "feature"))
    };
    let finding = match terms {
        None if twins.is_empty() => return None,
        None => format!("is all but equal to {}. If that is", named(&twins, 3)),
        Some(terms) => {
            let others: Vec<usize> = twins.into_iter().filter(|twin| !terms.contains(twin)).collect();
            let others = if others.is_empty() {
                String::new()
            } else {
                format!(", and all but equals {}", named(&others, 3))
            };
            format!("can be added up from {}{others}. If any is", named(&terms, terms.len()))
        }
    };
    let message = message!(
        "The target {} worked out from the outcome, or is known only after it, leave it out with {}.",
        finding,
        Key::Drop
    );
    Some(Warning::new(Code::TargetTwin, message))
}

/// If a column's few values give away the class, the chance of that.
fn as_code(values: &[f64], outcome: &Outcome) -> Option<f64> {
    let (most, mut seen) = (2 * outcome.kind().outputs() + 1, HashSet::new());
    let codes = || values.iter().map(|value| if value.is_nan() { u64::MAX } else { value.to_bits() });
    if codes().any(|code| seen.insert(code) && seen.len() > most) {
        return None;
    }
    let explained = Explained::of_outcome(outcome, &Groups::new(codes()));
    (explained.share >= CODED_CLASSES).then(|| explained.p().max(same_partition(outcome)))
}

/// The chance of dividing the rows just as the classes do. With a rare class it is not small.
fn same_partition(outcome: &Outcome) -> f64 {
    let ways = outcome.class_counts().into_iter().map(ln_factorial).sum::<f64>();
    2.0 * (ways - ln_factorial(outcome.values().len())).exp()
}

/// If a column equals the target in nearly every row, the chance of that. A few cells of -999 would hide such a
/// copy from a correlation.
fn as_copy(values: &[f64], target: &[f64]) -> Option<f64> {
    let count = values.len() as f64;
    let equal = values.iter().zip(target).filter(|(ours, theirs)| ours == theirs).count() as f64;
    if equal < COPIED * count {
        return None;
    }
    // Two columns that are mostly 0 agree by chance.
    let mut tally: HashMap<u64, f64> = HashMap::new();
    target.iter().for_each(|value| *tally.entry((value + 0.0).to_bits()).or_default() += 1.0);
    let matches: f64 = values.iter().filter_map(|value| tally.get(&(value + 0.0).to_bits())).sum();
    let by_chance = matches / count.powi(2);
    let kappa = (equal / count - by_chance) / (1.0 - by_chance);
    checked_beta_reg(equal, count - equal + 1.0, by_chance).ok().filter(|_| kappa >= COPIED)
}

/// If a column ranks the rows as the `standard` target does, the chance of that.
fn as_ranking(values: &mut [f64], standard: &[f64]) -> Option<f64> {
    standardise(values, 0.0);
    let (ours, theirs): (Vec<f64>, Vec<f64>) =
        values.iter().zip(standard).filter(|(value, _)| !value.is_nan()).unzip();
    let count = ours.len() as f64;
    if 2 * ours.len() < values.len() || (dot(&ours, &theirs) / count).powi(2) < SCREEN {
        return None;
    }
    let [ours, theirs] = [ours, theirs].map(|values| {
        let mut ranks = ranks(&values);
        standardise(&mut ranks, 0.0);
        ranks
    });
    let rho = (dot(&ours, &theirs) / count).abs().min(1.0);
    let p = checked_beta_reg(count / 2.0 - 1.0, 0.5, 1.0 - rho * rho).ok()?;
    (rho >= RANKED).then(|| p.max(2.0 * (-ln_factorial(ours.len())).exp()))
}
