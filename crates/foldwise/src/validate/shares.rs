//! A cross-validation cut into shares, which other processes work out.

use serde::{Deserialize, Serialize};

use super::cv::Run;
use super::fold::Fold;
use super::fold_loop::Checks;
use super::job::Job;
use super::permutation::Estimates;
use super::predict::{FoldResult, Predicted};
use super::study::Study;
use super::tuning::Winner;
use crate::kernel::Matrix;
use crate::learned::Learned;
use crate::model::Gives;
use crate::pipeline::{Parameters, Predictions, Usage};
use crate::split::{FoldRows, Split};
use crate::table::{Columns, PackedColumns, TargetKind, Threshold, Values};
use crate::warning::Finding;
use crate::wire::{decode, encode};
use crate::{Error, Result};

#[derive(Default, Serialize, Deserialize)]
struct Share {
    folds: Vec<PackedFold>,
    permutations: Vec<Estimates>,
}

/// A fold on its way between processes. Columns that both ends have are sent by position, not by name.
#[derive(Serialize, Deserialize)]
struct PackedFold {
    parameters: Vec<(String, PackedColumns, Learned)>,
    steps: usize,
    predictions: Matrix,
    gives: Gives,
    threshold: Threshold,
    baseline: Vec<f64>,
    cutoff: Option<f64>,
    importance: Vec<f64>,
    winner: Winner,
    usage: Option<PackedUsage>,
    inner: Split,
    findings: Vec<Finding>,
}

#[derive(Serialize, Deserialize)]
struct PackedUsage {
    columns: PackedColumns,
    used: Vec<bool>,
    coefficients: Vec<(Option<String>, Values)>,
    competed: Vec<bool>,
    offered: usize,
}

impl PackedFold {
    fn new(fold: Fold<FoldResult>, known: &Columns) -> Self {
        let FoldResult { predicted, winner, usage, importance } = fold.output;
        let pack = |(step, columns, learned)| (step, PackedColumns::new(&columns, known), learned);
        Self {
            parameters: fold.parameters.parts.into_iter().map(pack).collect(),
            steps: fold.parameters.steps,
            threshold: predicted.predictions.threshold(),
            cutoff: predicted.cutoff,
            importance,
            predictions: predicted.predictions.values,
            gives: predicted.predictions.gives,
            baseline: predicted.baseline,
            winner,
            usage: usage.map(|Usage { columns, used, coefficients, competed, offered }| PackedUsage {
                columns: PackedColumns::new(&columns, known),
                used,
                coefficients,
                competed,
                offered,
            }),
            inner: fold.inner,
            findings: fold.findings,
        }
    }

    fn unpacked(self, rows: FoldRows, known: &Columns, kind: &TargetKind) -> Fold<FoldResult> {
        let unpack =
            |(step, columns, learned): (_, PackedColumns, _)| (step, columns.unpacked(known), learned);
        let parameters =
            Parameters { parts: self.parameters.into_iter().map(unpack).collect(), steps: self.steps };
        let predictions = Predictions::new(self.predictions, kind.with_threshold(self.threshold), self.gives);
        let result =
            FoldResult {
                predicted: Predicted { predictions, baseline: self.baseline, cutoff: self.cutoff },
                importance: self.importance,
                winner: self.winner,
                usage: self.usage.map(|PackedUsage { columns, used, coefficients, competed, offered }| {
                    Usage { columns: columns.unpacked(known), used, coefficients, competed, offered }
                }),
            };
        Fold::new(rows, parameters, result, self.inner, self.findings)
    }
}

impl Study {
    /// The most shares that it is worth cutting into.
    pub(crate) fn most_shares(&self) -> Result<usize> {
        Ok(Job::new(self)?.plan_cv()?.fold_count().max(self.permutations))
    }

    /// Works out the share of this `number` among `shares`: some of the folds, and of the permutations.
    pub(crate) fn share(&self, number: usize, shares: usize) -> Result<Vec<u8>> {
        let job = Job::new(self)?;
        let splits = job.plan_cv()?;
        let own =
            |count: usize| (count * number / shares).min(count)..(count * (number + 1) / shares).min(count);
        // Shift is measured once the shares are gathered.
        let checks = Checks { fits: self.checks, shift: false };
        let (folds, _) = job.predict_folds(&splits, &splits.ids()[own(splits.fold_count())], checks)?;
        let permutations = job.permutations(own(self.permutations), splits.fold_count())?;
        let folds =
            folds.into_iter().map(|fold| PackedFold::new(fold, job.cohort.table().columns())).collect();
        encode(&Share { folds, permutations })
    }

    /// What [`Self::cv`] gives, to the bit, from every share in order.
    pub(crate) fn gather(&self, shares: &[&[u8]]) -> Result<Run> {
        let job = Job::new(self)?;
        let splits = job.plan_cv()?;
        let mut all = Share::default();
        for share in shares {
            let Share { folds, permutations } = decode(share)?;
            all.folds.extend(folds);
            all.permutations.extend(permutations);
        }
        if all.folds.len() != splits.fold_count() || all.permutations.len() != self.permutations {
            return Err(Error::new("the workers' results do not make up this study"));
        }
        let kind = job.target()?.kind();
        let columns = job.cohort.table().columns();
        let packed = all.folds.into_iter().zip(splits.ids());
        let mut folds: Vec<_> =
            packed.map(|(fold, id)| fold.unpacked(splits.fold(id), columns, kind)).collect();
        if self.checks {
            job.add_shift(&splits, &mut folds);
        }
        job.conclude(&splits, folds, &all.permutations, job.study_warnings(&splits))
    }
}
