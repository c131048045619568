//! A cross-validation cut into shares, which other processes work out.

use serde::{Deserialize, Serialize};

use super::cv::Judged;
use super::job::Job;
use super::permutation::Estimates;
use super::tuning::Winner;
use super::{Fold, Run, Study};
use crate::kernel::Matrix;
use crate::learned::Learned;
use crate::model::Gives;
use crate::pipeline::{Parameters, Predictions, Usage};
use crate::split::Split;
use crate::table::{PackedColumns, Values};
use crate::warning::Finding;
use crate::wire::{decode, encode};
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
struct Share {
    folds: Vec<PackedFold>,
    permutations: Vec<Estimates>,
}

#[derive(Serialize, Deserialize)]
struct PackedFold {
    parameters: (Vec<(String, PackedColumns, Learned)>, usize),
    predicted: (Matrix, Gives, Vec<f64>),
    winner: Winner,
    usage: Option<PackedUsage>,
    inner: Split,
    findings: Vec<Finding>,
}

type PackedUsage = (PackedColumns, Vec<bool>, Vec<(Option<String>, Values)>, bool);

impl Study {
    /// The most shares that it is worth cutting into.
    pub(crate) fn most_shares(&self) -> Result<usize> {
        let splits = Job::new(self)?.plan_cv()?;
        Ok((splits.len() * splits[0].len()).max(self.permutations))
    }

    /// Works out the share of this `number` among `shares`: some of the folds, and of the permutations.
    pub(crate) fn share(&self, number: usize, shares: usize) -> Result<Vec<u8>> {
        let job = Job::new(self)?;
        let (splits, usual) = (job.plan_cv()?, job.cohort.table().columns());
        let own = |count: usize| count * number / shares..count * (number + 1) / shares;
        let pack = |fold: Fold<Judged>| {
            let Judged { predicted: (predictions, baseline), winner, usage } = fold.output;
            let part = |(step, columns, learned)| (step, PackedColumns::new(&columns, usual), learned);
            PackedFold {
                parameters: (fold.parameters.parts.into_iter().map(part).collect(), fold.parameters.steps),
                predicted: (predictions.values, predictions.gives, baseline),
                winner,
                usage: usage.map(|Usage { columns, used, coefficients, selects }| {
                    (PackedColumns::new(&columns, usual), used, coefficients, selects)
                }),
                inner: fold.inner,
                findings: fold.findings,
            }
        };
        let folds = job.judge(&splits, own(splits.len() * splits[0].len()), [self.checks, false])?;
        let permutations = job.permutations(own(self.permutations), splits.len() * splits[0].len())?;
        encode(&Share { folds: folds.into_iter().map(pack).collect(), permutations })
    }

    /// What [`Self::cv`] gives, to the bit, from every share in order.
    pub(crate) fn gather(&self, shares: &[&[u8]]) -> Result<Run> {
        let job = Job::new(self)?;
        let (splits, table) = (job.plan_cv()?, job.cohort.table());
        let shares =
            shares.iter().map(|share| decode(share).map(|share: Share| (share.folds, share.permutations)));
        let (packed, permutations): (Vec<_>, Vec<_>) = shares.collect::<Result<_>>()?;
        let (packed, permutations): (Vec<_>, _) =
            (packed.into_iter().flatten().collect(), permutations.concat());
        if (packed.len(), permutations.len()) != (splits.len() * splits[0].len(), self.permutations) {
            return Err(Error::new("the workers' results do not make up this study"));
        }
        let kind = job.target()?.kind().with_threshold(self.threshold);
        let unpack = |(number, fold): (usize, PackedFold)| {
            let (place, (values, gives, baseline)) =
                ([number / splits[0].len(), number % splits[0].len()], fold.predicted);
            let judged = Judged {
                predicted: (Predictions::new(values, kind.clone(), gives), baseline),
                winner: fold.winner,
                usage: fold.usage.map(|(columns, used, coefficients, selects)| Usage {
                    columns: columns.unpacked(table.columns()),
                    used,
                    coefficients,
                    selects,
                }),
            };
            let part = |(step, columns, learned): (_, PackedColumns, _)| {
                (step, columns.unpacked(table.columns()), learned)
            };
            let parameters = Parameters {
                parts: fold.parameters.0.into_iter().map(part).collect(),
                steps: fold.parameters.1,
            };
            Fold::new((&splits[place[0]], place, table.rows()), parameters, judged, fold.inner, fold.findings)
        };
        let mut folds: Vec<_> = packed.into_iter().enumerate().map(unpack).collect();
        job.watch(&splits, &mut folds);
        job.conclude(&splits, folds, &permutations, Vec::new())
    }
}
