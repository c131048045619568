//! Reading the solver's weights as scores on the features.

use super::path::Solution;
use super::working::Working;
use crate::centred::Centred;
use crate::kernel::Matrix;
use crate::kernel::vector::mean;
use crate::model::classes;
use crate::model::coefficients::Score;
use crate::model::free::Free;
use crate::table::{Outcome, TargetKind};

/// Turns the solver's weights into scores on the penalised `columns` in use, and then the free ones.
pub(super) struct Unpacker<'a> {
    working: &'a Working,
    free: &'a Free,
    pub columns: Vec<usize>,
    center: Vec<f64>,
    /// Each score's class.
    classes: Vec<Option<usize>>,
    /// The mean of a numeric outcome, which the solver never sees.
    level: f64,
}

impl<'a> Unpacker<'a> {
    pub fn new(
        working: &'a Working,
        all: &[Solution],
        features: &Centred,
        free: &'a Free,
        outcome: &Outcome,
    ) -> Self {
        let terms = all.iter().flat_map(|solution| &solution.weights);
        let mut columns: Vec<usize> =
            terms.filter_map(|(term, _)| working.columns[term.slot].source).collect();
        columns.sort_unstable();
        columns.dedup();
        let (classes, level) = match outcome.kind() {
            TargetKind::Classes(_) => (classes::scored(outcome).into_iter().map(Some).collect(), 0.0),
            TargetKind::Numbers => (vec![None], mean(outcome.values())),
            TargetKind::Survival(_) => (vec![None], 0.0),
        };
        let center = columns.iter().map(|&column| features.center[column]).collect();
        Self { working, free, columns, center, classes, level }
    }

    pub fn scores(&self, solution: &Solution) -> Vec<Score> {
        let (scores, directions) = (self.classes.len(), self.free.directions.rows());
        let mut slopes = Matrix::zeros(scores, self.columns.len());
        let mut unpenalised = Matrix::zeros(scores, directions + 1);
        for &(term, weight) in &solution.weights {
            if let Some(column) = self.working.columns[term.slot].source {
                slopes[(term.score, self.columns.partition_point(|&other| other < column))] = weight;
                continue;
            }
            unpenalised[(term.score, term.slot)] += weight;
            if scores > 1 {
                // Many classes' unpenalised weights are given so as to sum to zero, as `ridge` gives them.
                (0..scores).for_each(|score| unpenalised[(score, term.slot)] -= weight / scores as f64);
            }
        }
        let score = |(k, &class): (usize, &Option<usize>)| {
            let level = self.level + unpenalised[(k, directions)];
            let score = Score::through(class, &self.center, level, slopes.row(k));
            self.free.extend(score, &unpenalised.row(k)[..directions])
        };
        self.classes.iter().enumerate().map(score).collect()
    }
}
