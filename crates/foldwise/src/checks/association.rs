//! How much of a variable's variance lies between some sets of rows.

use statrs::function::beta::checked_beta_reg;

use crate::kernel::vector::standardise;
use crate::split::Groups;
use crate::survival::RiskSets;
use crate::table::{Outcome, TargetKind};

/// A one-way analysis of variance.
#[derive(Debug, Clone, Copy)]
pub(super) struct Explained {
    /// The share of the variance that lies between the sets.
    pub share: f64,
    sets: f64,
    rows: f64,
}

impl Explained {
    /// Of `values`, which are spoiled. Missing ones are left out, and a constant has nothing to explain.
    pub fn of_values(values: &mut [f64], sets: &Groups) -> Self {
        standardise(values, 0.0);
        let (mut sums, mut counts) = (vec![0.0; sets.count()], vec![0.0; sets.count()]);
        for (value, &set) in values.iter().zip(sets.of_row()).filter(|(value, _)| !value.is_nan()) {
            sums[set] += value;
            counts[set] += 1.0;
        }
        let present = || sums.iter().zip(&counts).filter(|(_, count)| **count > 0.0);
        let (between, rows) =
            (present().map(|(sum, count)| sum * sum / count).sum::<f64>(), counts.iter().sum());
        Self { share: if rows > 0.0 { between / rows } else { 0.0 }, sets: present().count() as f64, rows }
    }

    /// Of a target. For classes it is Goodman and Kruskal's tau, and for survival, that of the log-rank scores.
    pub fn of_outcome(outcome: &Outcome, sets: &Groups) -> Self {
        match outcome.kind() {
            TargetKind::Numbers => Self::of_values(&mut outcome.values().to_vec(), sets),
            TargetKind::Classes(_) => Self::of_classes(outcome, sets),
            TargetKind::Survival(_) => {
                Self::of_values(&mut RiskSets::unweighted(outcome).martingale_residuals(), sets)
            }
        }
    }

    fn of_classes(outcome: &Outcome, sets: &Groups) -> Self {
        let (counts, sizes, rows) = (outcome.class_counts(), sets.sizes(), sets.of_row().len() as f64);
        let cell = |(row, set): (usize, &usize)| set * counts.len() + outcome.class(row);
        let cells = Groups::new(sets.of_row().iter().enumerate().map(cell));
        let cell_sizes = cells.sizes();
        let agreeing = |(&cell, &set): (&usize, &usize)| cell_sizes[cell] as f64 / sizes[set] as f64;
        let within = cells.of_row().iter().zip(sets.of_row()).map(agreeing).sum::<f64>() / rows;
        let overall: f64 = counts.iter().map(|&count| (count as f64 / rows).powi(2)).sum();
        let share = if overall < 1.0 { (within - overall) / (1.0 - overall) } else { 0.0 };
        Self { share, sets: sets.count() as f64, rows }
    }

    /// The share after taking off what random sets would explain: 0 by chance, and 1 at most.
    pub fn past_chance(self) -> f64 {
        1.0 - (1.0 - self.share) * (self.rows - 1.0) / (self.rows - self.sets).max(f64::MIN_POSITIVE)
    }

    /// The chance that random sets explain as much, by the F test.
    pub fn p(self) -> f64 {
        let (within, between) = ((self.rows - self.sets) / 2.0, (self.sets - 1.0) / 2.0);
        checked_beta_reg(within, between, (1.0 - self.share).clamp(0.0, 1.0)).unwrap_or(1.0)
    }
}

/// The logarithm of `count` factorial.
pub(super) fn ln_factorial(count: usize) -> f64 {
    libm::lgamma(count as f64 + 1.0)
}
