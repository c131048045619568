//! The optima of a lasso, which has many if the columns that tie for a place in it are collinear.
//!
//! All of them predict the training rows alike, have the same L1 norm, and use only those columns, which are the
//! equicorrelation set of Tibshirani's "The lasso problem and uniqueness".

use std::collections::HashSet;

use crate::Result;
use crate::audit::verify::{TOLERANCE, is_close};
use crate::catalog::Configured;
use crate::kernel::vector::{add_scaled, dot, mean, spread};
use crate::learned::Scope;
use crate::model::Model;
use crate::pipeline::Fitted;
use crate::table::{Outcome, Table, TargetKind};
use crate::training::Training;

/// Within this share, a correlation equals the penalty, and what is left of a column is rounding error.
const MARGIN: f64 = 1e-7;

pub(super) fn is_penalised(model: &Configured<dyn Model>) -> bool {
    ["ridge", "logistic", "lasso", "elasticnet"].contains(&model.name)
}

/// The size of a linear model's scores: the spread of a number, or one unit of log odds.
pub(super) fn unit(outcome: &Outcome) -> f64 {
    match outcome.kind() {
        TargetKind::Numbers => spread(outcome.values(), mean(outcome.values())),
        TargetKind::Classes(_) | TargetKind::Survival(_) => 1.0,
    }
}

/// A column's coefficient in one of the model's scores.
struct Term {
    column: usize,
    score: usize,
    is_free: bool,
}

/// A fitted lasso, with every term that one of its optima may use.
pub(super) struct Lasso {
    /// The training rows, as the model had them.
    table: Table,
    penalty: f64,
    unit: f64,
    /// One, or one for each of many classes.
    scores: usize,
    /// The free ones come first.
    terms: Vec<Term>,
}

impl Lasso {
    /// `None` for any other model. The training rows have been through every step.
    pub fn new(fitted: &Fitted, training: &Training) -> Result<Option<Self>> {
        let head = fitted.head()?;
        let settings = &head.model.settings;
        if head.model.name != "lasso" && settings.optional_number("l1") != Some(1.0) {
            return Ok(None);
        }
        let penalty = head.predictor.learned().find("penalty", None, Scope::Whole)?[0];
        if penalty == 0.0 {
            return Ok(None);
        }
        let table = training.table().clone();
        let residuals = residuals(fitted, training)?;
        let free = table.columns().covered_by(settings.columns("free").unwrap_or_default());
        let columns = table.map_columns(|_, values| centred(values, values.len()));
        let mut terms: Vec<Term> = Vec::new();
        for (score, residuals) in residuals.iter().enumerate() {
            let first = terms.len();
            for (column, values) in columns.iter().enumerate() {
                let is_free = free.binary_search(&column).is_ok();
                // Of identical columns, every solver has kept the earlier.
                let is_copy = || terms[first..].iter().any(|term| are_twins(&columns[term.column], values));
                if is_free || (dot(values, residuals).abs() >= penalty * (1.0 - MARGIN) && !is_copy()) {
                    terms.push(Term { column, score, is_free });
                }
            }
        }
        terms.sort_by_key(|term| !term.is_free);
        Ok(Some(Self { table, penalty, unit: unit(training.outcome()?), scores: residuals.len(), terms }))
    }

    /// Whether `theirs` is an optimum as `ours` is, given that they predict the training rows alike.
    pub fn is_as_good(&self, theirs: &Fitted, ours: &Fitted) -> bool {
        let [theirs_used, ours_used] = [theirs, ours].map(coefficients);
        let [theirs_cost, ours_cost] = [&theirs_used, &ours_used].map(|used| self.cost(used));
        let largest = ours_used.iter().fold(0.0, |most: f64, (_, value)| most.max(value.abs()));
        let is_allowed = |&(column, value): &(usize, f64)| {
            value.abs() <= TOLERANCE * largest || self.terms.iter().any(|term| term.column == column)
        };
        let selected: HashSet<usize> = theirs_used.iter().map(|&(column, _)| column).collect();
        is_close(theirs_cost, ours_cost, self.unit * self.unit)
            && theirs_used.iter().all(is_allowed)
            && theirs.parameters().of_model("selected") == Some(selected.len() as f64)
    }

    /// What the penalty adds to the loss for these coefficients.
    fn cost(&self, coefficients: &[(usize, f64)]) -> f64 {
        let is_free = |column: usize| self.terms.iter().any(|term| term.is_free && term.column == column);
        let penalised = coefficients.iter().filter(|(column, _)| !is_free(*column));
        self.penalty * penalised.map(|(_, value)| value.abs()).sum::<f64>()
    }

    /// Whether another optimum than `fitted` may predict some other `rows` otherwise. That takes a term which the
    /// earlier ones can stand in for on the training rows, but not on those.
    pub fn optima_differ_on(&self, fitted: &Fitted, rows: &Table) -> bool {
        if self.cost(&coefficients(fitted)) == 0.0 {
            return false;
        }
        let training = self.table.rows() * self.scores;
        let length = |values: &[f64]| dot(values, values).sqrt();
        let mut basis: Vec<Vec<f64>> = Vec::new();
        for term in &self.terms {
            let mut rest = self.effect(term, rows);
            let noise = MARGIN * length(&rest);
            for direction in &basis {
                let share = dot(&rest[..training], &direction[..training]);
                add_scaled(&mut rest, -share, direction);
            }
            let left = length(&rest[..training]);
            if left > noise {
                basis.push(rest.iter().map(|value| value / left).collect());
            } else if !term.is_free && length(&rest[training..]) > noise {
                return true;
            }
        }
        false
    }

    /// What a term adds to each score of each training row, and then of each of `rows`.
    fn effect(&self, term: &Term, rows: &Table) -> Vec<f64> {
        let column = |table: &Table| table.copy_columns(term.column..term.column + 1).concat();
        let values = centred(&[column(&self.table), column(rows)].concat(), self.table.rows());
        // What is added to every class's score changes no probability.
        let common = if self.scores > 1 { 1.0 / self.scores as f64 } else { 0.0 };
        let shares = Vec::from_iter((0..self.scores).map(|score| f64::from(score == term.score) - common));
        values.iter().flat_map(|value| shares.iter().map(move |share| value * share)).collect()
    }
}

/// Each coefficient other than 0, with its column.
fn coefficients(fitted: &Fitted) -> Vec<(usize, f64)> {
    let lists = fitted.usage().map(|usage| usage.coefficients).unwrap_or_default();
    let all = lists.iter().flat_map(|(_, values)| values.iter().copied().enumerate());
    all.filter(|&(_, value)| value != 0.0).collect()
}

/// For each score, minus the gradient of the mean loss in each training row.
fn residuals(fitted: &Fitted, training: &Training) -> Result<Vec<Vec<f64>>> {
    let head = fitted.head()?;
    let outcome = training.outcome()?;
    let predicted = head.predictor.predict(training.table())?;
    let rows = predicted.rows();
    let Some(classes) = outcome.classes() else {
        let errors = outcome.values().iter().zip(predicted.cells()).map(|(truth, value)| truth - value);
        return Ok(vec![errors.map(|error| error / rows as f64).collect()]);
    };
    let counts = outcome.class_counts();
    let present = Vec::from_iter((0..classes.len()).filter(|&class| counts[class] > 0));
    let is_balanced = head.model.settings.flag("balance");
    let residual = |row: usize, class: usize| {
        let divisor = if is_balanced { present.len() * counts[outcome.class(row)] } else { rows };
        (f64::from(outcome.class(row) == class) - predicted[(row, class)]) / divisor as f64
    };
    let scored = classes.positive().map_or_else(|| present.clone(), |positive| vec![positive]);
    Ok(scored.into_iter().map(|class| (0..rows).map(|row| residual(row, class)).collect()).collect())
}

/// The values less the mean of the first `training` of them.
fn centred(values: &[f64], training: usize) -> Vec<f64> {
    let center = mean(&values[..training]);
    values.iter().map(|value| value - center).collect()
}

/// Whether two centred columns are equal, or each other's negative.
fn are_twins(first: &[f64], second: &[f64]) -> bool {
    let size = spread(first, 0.0);
    [1.0, -1.0].iter().any(|sign| first.iter().zip(second).all(|(&a, &b)| is_close(a, sign * b, size)))
}
