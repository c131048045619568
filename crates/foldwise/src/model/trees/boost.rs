//! Gradient boosting: each tree is a Newton step on the loss that the earlier trees leave.

use std::ops::Range;
use std::sync::Arc;

use super::cut::SplitLimits;
use super::ensemble::{Combine, Ensemble, Growth};
use super::histogram::{Binned, Grower, Tally};
use super::{DEPTH, Limits, min_leaf};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting, Simpler};
use crate::kernel::Matrix;
use crate::kernel::interrupt::checkpoint;
use crate::kernel::vector::reach;
use crate::learned::Learned;
use crate::memory::Reservation;
use crate::model::classes::{BALANCE, check_balance, row_weights, softmax};
use crate::model::survival::refuse_survival;
use crate::model::{Model, Predictor, Reads};
use crate::table::{Outcome, Table, TargetKind};
use crate::training::Training;

pub(in crate::model) const BOOST: Entry<dyn Model> = Entry {
    name: "boost",
    summary: "Gradient-boosted trees, for numbers or classes",
    phrase: "{rounds} rounds of gradient-boosted trees",
    explanation: "Adds up small trees, each fitted to what the earlier ones got wrong, under the squared error \
        or the log loss. With many classes, each round grows a tree for each. Features are first cut into \
        `bins` at quantiles of the training rows. It lists `trees`, `total_leaves` and each feature's \
        `importance`.\n\n\
        The method and the defaults are those of scikit-learn's histogram gradient boosting, but for three \
        things. It never stops early, so tune `rounds` instead. Its bins come from all the training rows, \
        not a sample. And it splits as `tree` does, at a training value.\n\n\
        It needs no scaler and no `impute`. It is often the best model for a table of thousands of rows. \
        With under a hundred, lower `min_leaf`, or it can hardly split at all.",
    settings: &[
        Setting::new("rounds", "100", Kind::Count(1, 100_000), "the number of rounds of boosting")
            .simpler(Simpler::Smaller),
        Setting::new(
            "rate",
            "0.1",
            Kind::Number(0.0, 1.0),
            "the share of each tree's correction that is kept",
        )
        .simpler(Simpler::Smaller),
        Setting::new("leaves", "31", Kind::Count(2, 65_536), "the most leaves in a tree")
            .simpler(Simpler::Smaller),
        DEPTH,
        min_leaf("20"),
        Setting::new("penalty", "0", Kind::Number(0.0, 1e100), "the squared penalty on the leaves' values")
            .simpler(Simpler::Larger),
        Setting::new(
            "bins",
            "255",
            Kind::Count(2, 255),
            "the most bins for a feature, besides one for missing values",
        ),
        BALANCE,
    ],
    build: |settings| {
        Ok(Arc::new(Boost {
            rounds: settings.number("rounds") as usize,
            rate: settings.number("rate"),
            leaves: settings.number("leaves") as usize,
            limits: Limits::new(settings),
            penalty: settings.number("penalty"),
            bins: settings.number("bins") as usize,
            balance: settings.flag("balance"),
        }))
    },
};

/// A leaf with less curvature than this would take a wild step.
const LEAST_CURVATURE: f64 = 1e-3;
/// The share at which a class with no training rows starts.
const ABSENT: f64 = 1e-15;

struct Boost {
    rounds: usize,
    rate: f64,
    leaves: usize,
    limits: Limits,
    penalty: f64,
    bins: usize,
    balance: bool,
}

/// The sum of the trees so far, on the training rows.
struct Fit<'a> {
    outcome: &'a Outcome,
    weights: Vec<f64>,
    /// The best constant for each score. The first trees' leaves include it.
    start: Vec<f64>,
    /// A numeric outcome's residuals are measured in this, so that their squares stay in range.
    unit: f64,
    /// For each row, what the trees have added to each score.
    added: Matrix,
}

impl<'a> Fit<'a> {
    fn new(outcome: &'a Outcome, weights: Vec<f64>) -> Self {
        let y = outcome.values();
        let (start, unit) = match outcome.kind() {
            TargetKind::Numbers | TargetKind::Survival(_) => {
                let level = outcome.mean();
                (vec![level], reach(y, level))
            }
            TargetKind::Classes(classes) => {
                let mut shares = vec![0.0; classes.len()];
                (0..y.len()).for_each(|row| shares[outcome.class(row)] += weights[row] / y.len() as f64);
                let logs: Vec<f64> = shares.iter().map(|share| share.max(ABSENT).ln()).collect();
                (if let [first, second] = logs[..] { vec![second - first] } else { logs }, 1.0)
            }
        };
        Self { outcome, weights, added: Matrix::zeros(y.len(), start.len()), start, unit }
    }

    /// Writes, for each score and row, the loss's curvature and its negative gradient.
    fn differentiate(&self, tallies: &mut [Vec<Tally>]) {
        match self.outcome.kind() {
            TargetKind::Numbers | TargetKind::Survival(_) => self.differentiate_squares(&mut tallies[0]),
            TargetKind::Classes(classes) if classes.len() == 2 => {
                self.differentiate_logistic(&mut tallies[0])
            }
            TargetKind::Classes(classes) => self.differentiate_log_loss(classes.len(), tallies),
        }
    }

    fn differentiate_squares(&self, tallies: &mut [Tally]) {
        let rows = self.outcome.values().iter().zip(&self.weights).zip(self.added.cells());
        for (tally, ((y, &weight), added)) in tallies.iter_mut().zip(rows) {
            *tally = [1.0, weight, weight * (y - self.start[0] - added) / self.unit, 0.0];
        }
    }

    fn differentiate_logistic(&self, tallies: &mut [Tally]) {
        let rows = self.outcome.values().iter().zip(&self.weights).zip(self.added.cells());
        for (tally, ((truth, weight), added)) in tallies.iter_mut().zip(rows) {
            let score = self.start[0] + added;
            let odds = (-score.abs()).exp();
            let chance = std::hint::select_unpredictable(score > 0.0, 1.0, odds) / (1.0 + odds);
            *tally = [1.0, weight * chance * (1.0 - chance), weight * (truth - chance), 0.0];
        }
    }

    fn differentiate_log_loss(&self, classes: usize, tallies: &mut [Vec<Tally>]) {
        let mut chances = vec![0.0; classes];
        for (row, weight) in self.weights.iter().enumerate() {
            let scores = self.start.iter().zip(self.added.row(row)).map(|(start, added)| start + added);
            chances.iter_mut().zip(scores).for_each(|(chance, score)| *chance = score);
            softmax(&mut chances);
            for (class, tallies) in tallies.iter_mut().enumerate() {
                let (chance, truth) = (chances[class], f64::from(class == self.outcome.class(row)));
                tallies[row] = [1.0, weight * chance * (1.0 - chance), weight * (truth - chance), 0.0];
            }
        }
    }
}

impl Boost {
    fn reserve(&self, table: &Table, rows: usize, scores: usize) -> Result<Reservation> {
        let trees = self.rounds as f64 * self.limits.most_numbers(rows, self.leaves, 1);
        let numbers = scores as f64 * (trees + 5.0 * rows as f64);
        table.reserve_for("the trees", numbers, "give fewer `rounds` or `leaves`")
    }

    fn grow(&self, binned: &Binned, mut fit: Fit<'_>) -> Vec<Growth> {
        let split_limits = SplitLimits {
            least_rows: self.limits.min_leaf as f64,
            least_weight: LEAST_CURVATURE,
            penalty: self.penalty,
        };
        let grower = Grower { binned, limits: self.limits, split_limits, leaves: self.leaves };
        let mut tallies = vec![vec![Tally::default(); fit.added.rows()]; fit.start.len()];
        let mut trees = Vec::new();
        for round in 0..self.rounds {
            checkpoint();
            fit.differentiate(&mut tallies);
            for (score, tallies) in tallies.iter().enumerate() {
                trees.push(grower.grow(tallies, |rows, step| {
                    let change = self.rate * step * fit.unit;
                    rows.iter().for_each(|&row| fit.added[(row as usize, score)] += change);
                    change + if round == 0 { fit.start[score] } else { 0.0 }
                }));
            }
        }
        trees
    }
}

impl Model for Boost {
    fn penalty(&self) -> Option<f64> {
        Some(self.penalty)
    }

    fn check_target(&self, kind: &TargetKind) -> Result<()> {
        refuse_survival(kind).and(check_balance(self.balance, kind))
    }

    fn check_cost(&self, table: &Table, rows: usize) -> Result<()> {
        self.reserve(table, rows, 1).map(drop)
    }

    fn reads(&self) -> Reads {
        Reads::NumbersWithGaps
    }

    fn fit(&self, training: &Training, _: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        let (table, outcome) = (training.table(), training.outcome()?);
        let outputs = outcome.kind().outputs();
        // A cell's bin takes a byte, twice over while they are laid out, and each bin has a top and tallies.
        let scratch = table.width() as f64 * (table.rows() / 2 + 5 * self.bins.min(table.rows())) as f64;
        let _memory = self.reserve(table, table.rows(), Combine::scores(outputs))?.with_scratch(scratch);
        let binned = Binned::new(table, self.bins, self.limits.tolerance);
        let trees = self.grow(&binned, Fit::new(outcome, row_weights(outcome, self.balance)));
        Ok(vec![Ensemble::fitted(trees, table.width(), Combine::Sum, outputs)?])
    }

    fn load(&self, saved: &Learned, columns: &Table, kind: &TargetKind) -> Result<Box<dyn Predictor>> {
        Ensemble::load(saved, columns.width(), kind, Combine::Sum)
    }
}
