//! A fitted survival forest: trees whose leaves hold Nelson-Aalen hazards, as lists of their jumps.

use super::ensemble::{Combine, Ensemble, Growth};
use super::log_rank::Jump;
use crate::kernel::Matrix;
use crate::kernel::vector::{all_finite, dot};
use crate::learned::{Learned, Scope};
use crate::model::survival::TrainingRisks;
use crate::model::{CENTER, Predictor, SurvivalModel, listed, stacked};
use crate::table::{Outcome, Table, TargetKind};
use crate::warning::Finding;
use crate::{Error, Result};

/// Added to a mortality before its logarithm is taken, since leaves may hold no event.
const LEAST_MORTALITY: f64 = 1e-6;

/// One tree as it was grown.
pub(super) struct Grown {
    pub growth: Growth,
    pub leaves: Vec<Vec<Jump>>,
    /// Whether each training row was in its sample.
    pub in_bag: Vec<bool>,
}

pub(super) struct SurvivalForest {
    /// Gives a row's mortality: its cumulative hazard, averaged over the training rows' event times.
    ensemble: Ensemble,
    times: Vec<f64>,
    /// The jumps of every leaf of every tree in turn, and where each leaf's start. One more start ends the last.
    jumps: Vec<Jump>,
    starts: Vec<usize>,
    center: f64,
    training_risks: TrainingRisks,
    listed: Learned,
}

fn log(mortality: f64) -> f64 {
    (mortality.max(0.0) + LEAST_MORTALITY).ln()
}

fn starts(counts: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut starts = vec![0_usize];
    counts.for_each(|count| starts.push(starts[starts.len() - 1].saturating_add(count)));
    starts
}

impl SurvivalForest {
    pub fn fitted(grown: Vec<Grown>, times: Vec<f64>, table: &Table, outcome: &Outcome) -> Result<Self> {
        let leaves = || grown.iter().flat_map(|tree| &tree.leaves);
        let (jumps, starts) = (leaves().flatten().copied().collect(), starts(leaves().map(Vec::len)));
        let (growths, in_bag): (Vec<_>, Vec<_>) =
            grown.into_iter().map(|tree| (tree.growth, tree.in_bag)).unzip();
        let ensemble = Ensemble::new(growths, table.width(), Combine::Mean, 1)?;

        // A training row is judged by the trees that did not see it, so that its risk spreads as a new row's does.
        let of_tile = |rows: std::ops::Range<usize>, tile: &Matrix| {
            let mut sums = vec![[[0.0; 2]; 2]; tile.rows()];
            ensemble.visit_leaves(tile, |tree, row, _, mortality| {
                let [sum, count] = &mut sums[row][usize::from(in_bag[tree][rows.start + row])];
                (*sum, *count) = (*sum + mortality, *count + 1.0);
            });
            let mean = |[unseen, seen]: [[f64; 2]; 2]| {
                if unseen[1] > 0.0 { unseen[0] / unseen[1] } else { seen[0] / seen[1] }
            };
            sums.into_iter().map(|sums| log(mean(sums))).collect::<Vec<_>>()
        };
        let logs = table.map_rows(of_tile).concat();
        let center = dot(&logs, &outcome.relative_weights()) / logs.len() as f64;
        let training_risks =
            TrainingRisks::new(&Vec::from_iter(logs.iter().map(|log| log - center)), outcome);
        let is_flat = ensemble.leaf_count() == ensemble.tree_count();
        let listed = ensemble.learned().one(CENTER, center).noting(is_flat.then_some(Finding::NoSplit));
        Ok(Self { ensemble, times, jumps, starts, center, training_risks, listed })
    }

    pub fn load(saved: &Learned, width: usize) -> Result<Self> {
        let ensemble = Ensemble::read(saved, width, &TargetKind::Numbers, Combine::Mean)?;
        let bulk = |name| saved.find(name, None, Scope::Bulk);
        let [times, counts, positions, sizes] =
            [bulk("times")?, bulk("jump_counts")?, bulk("jump_times")?, bulk("jump_sizes")?];
        let center = saved.find(CENTER, None, Scope::Whole)?[0];
        let starts = starts(counts.iter().map(|&count| count as usize));
        let is_sound = center.is_finite()
            && times.is_sorted()
            && all_finite(times)
            && counts.len() == ensemble.leaf_count()
            && [positions.len(), sizes.len()] == [starts[counts.len()]; 2]
            && positions.iter().all(|position| (0.0..times.len() as f64).contains(position))
            && sizes.iter().all(|size| (0.0..=1.0).contains(size));
        if !is_sound {
            return Err(Error::new("the leaves' hazards do not hold together"));
        }
        let jumps = positions.iter().map(|&position| position as u32).zip(sizes.iter().copied()).collect();
        let training_risks = TrainingRisks::load(saved)?;
        Ok(Self {
            ensemble,
            times: times.to_vec(),
            jumps,
            starts,
            center,
            training_risks,
            listed: listed(saved),
        })
    }
}

impl Predictor for SurvivalForest {
    fn predict(&self, rows: &Table) -> Result<Matrix> {
        let mut risks = self.ensemble.predict(rows)?;
        risks.cells_mut().iter_mut().for_each(|mortality| *mortality = log(*mortality) - self.center);
        Ok(risks)
    }

    fn learned(&self) -> Learned {
        self.listed.clone()
    }

    fn saved(&self) -> Result<Learned> {
        let hazards: [(_, Vec<f64>); 4] = [
            ("times", self.times.clone()),
            ("jump_counts", self.starts.windows(2).map(|ends| (ends[1] - ends[0]) as f64).collect()),
            ("jump_times", self.jumps.iter().map(|jump| jump.0.into()).collect()),
            ("jump_sizes", self.jumps.iter().map(|jump| jump.1).collect()),
        ];
        let bulk = self.ensemble.bulk().into_iter().chain(hazards);
        let saved =
            bulk.fold(self.learned(), |saved, (name, values)| saved.with(name, None, Scope::Bulk, values));
        Ok(self.training_risks.save(saved))
    }

    fn uses(&self, column: usize) -> bool {
        self.ensemble.uses(column)
    }

    fn survival(&self) -> Option<&dyn SurvivalModel> {
        Some(self)
    }
}

impl SurvivalModel for SurvivalForest {
    fn curves(&self, rows: &Table, _: &[f64], times: &[f64]) -> Matrix {
        if times.is_empty() {
            return Matrix::zeros(rows.rows(), 0);
        }
        let mut ascending = times.to_vec();
        ascending.sort_unstable_by(f64::total_cmp);
        // The leaves' Kaplan-Meier curves are averaged, which errs less than the exponential of their mean hazard.
        // Each drop is added to the first time that it counts for, and running sums then pass it on.
        let slot = |time: f64| ascending.partition_point(|&other| other < time);
        let slots: Vec<usize> = self.times.iter().map(|&time| slot(time)).collect();
        let of_tile = |_, tile: &Matrix| {
            let mut drops = Matrix::zeros(tile.rows(), times.len() + 1);
            self.ensemble.visit_leaves(tile, |_, row, leaf, _| {
                let mut survival = 1.0;
                for &(at, size) in &self.jumps[self.starts[leaf]..self.starts[leaf + 1]] {
                    drops[(row, slots[at as usize])] += survival * size;
                    survival *= 1.0 - size;
                }
            });
            let mut curves = Vec::with_capacity(tile.rows() * times.len());
            for row in 0..tile.rows() {
                let fallen = drops.row_mut(row);
                (1..fallen.len()).for_each(|at| fallen[at] += fallen[at - 1]);
                let trees = self.ensemble.tree_count() as f64;
                curves.extend(times.iter().map(|&time| (1.0 - fallen[slot(time)] / trees).clamp(0.0, 1.0)));
            }
            curves
        };
        stacked(rows.map_rows(of_tile), rows.rows(), times.len())
    }

    fn rank(&self, risk: f64) -> f64 {
        self.training_risks.rank(risk)
    }
}
