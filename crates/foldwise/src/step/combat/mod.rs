//! ComBat (Johnson, Li and Rabinovic 2007), fitted on the training rows and then frozen.

mod correction;
mod estimate;
mod prior;

use std::sync::Arc;

use self::correction::{Correction, Pooled};
use self::estimate::{Estimate, Estimator, Sample, remove_kept};
use self::prior::{Effect, shrink};
use super::batch::{BatchColumn, REFERENCE_ROWS, TRAINING_ROWS, UNSEEN};
use super::blockwise::blocks;
use super::covariates::DesignMatrix;
use super::{About, Batched, Plan, Step, Traits};
use crate::catalog::{Entry, Kind, Setting};
use crate::learned::{Learned, Scope};
use crate::names::matching;
use crate::table::{Columns, Table};
use crate::training::Training;
use crate::warning::Finding;
use crate::words::{listed, quoted};
use crate::{Error, Result};

pub(super) const COMBAT: Entry<dyn Step> = Entry {
    name: "combat",
    summary: "Remove each batch's shift and stretch by ComBat, frozen after training",
    phrase: "parametric empirical Bayes correction (ComBat) for {by}",
    explanation: About {
        formula: "(x − fit − sd × γ) / √δ + fit, where the fit is the feature's mean plus the effects of the columns in \
            `keep`. A batch's γ and δ are shrunk towards those of its other features in the same block. On the training rows it \
            equals `ComBat` in R's sva. As there, a feature that is constant in any batch is left as it is, and \
            `uncorrected-feature` says so. So is a batch with no parameters, until `adapt` learns them from reference rows.",
        learns: "Each feature's `mean`, pooled `sd`, `coefficient:TERM`, `gamma:BATCH` and `delta:BATCH`, and \
            `rows:BATCH`. A batch needs two rows.",
        shape: "Unchanged within each batch.",
        outliers: "They inflate a batch's δ, so take logs first.",
        choose: "For log intensities of many features, measured in batches with a like mix of outcomes. A batch with \
            more cases loses that part of the signal. `keep` cannot name the target, which is not known when \
            predicting. Earlier steps pass the `by` and `keep` columns by, except `impute`. The batch then leaves \
            the table, and a `keep` column stays if it is a feature.",
    },
    settings: &[
        Setting::required("by", "batch", Kind::Column, "the column that names each row's batch"),
        Setting::optional(
            "keep",
            Kind::Columns,
            "covariates whose effects are to be preserved, such as [age, sex]",
        ),
        Setting::optional("reference", Kind::Level, "a batch to leave unchanged, and to bring the others to"),
        UNSEEN,
        Setting::new(
            "adjust",
            "true",
            Kind::Flag,
            "false only removes the batch, which is what `|none` means here",
        ),
    ],
    build: |settings| {
        let by = settings.optional_name("by").unwrap_or_default();
        Ok(Arc::new(ComBat {
            column: BatchColumn::new(by, settings),
            covariates: [by.to_owned()].into_iter().chain(settings.names("keep")).collect(),
            reference: settings.optional_name("reference").map(str::to_owned),
            adjust: settings.flag("adjust"),
        }))
    },
};

struct ComBat {
    column: BatchColumn,
    /// The batch, and then those to keep.
    covariates: Vec<String>,
    reference: Option<String>,
    adjust: bool,
}

impl ComBat {
    /// The positions of the columns in `keep`.
    fn kept(&self, columns: &Columns) -> Vec<usize> {
        let mut kept: Vec<usize> =
            self.covariates[1..].iter().flat_map(|name| matching(name, columns.names())).collect();
        kept.sort_unstable();
        kept.dedup();
        kept
    }

    fn reference_among(&self, batches: &[(String, Vec<usize>)]) -> Result<Option<usize>> {
        let Some(reference) = &self.reference else { return Ok(None) };
        batches.iter().position(|(name, _)| name == reference).map(Some).ok_or_else(|| {
            Error::new(format!("the training rows have no batch {} to be the reference", quoted(reference)))
                .cure(format!(
                    "name one that every fold trains on; here they are {}",
                    listed(batches.iter().map(|(name, _)| name), 8)
                ))
        })
    }
}

/// The positions of each block's columns among the `features`.
fn blocks_of(columns: &Columns, features: &[usize]) -> Vec<Vec<usize>> {
    blocks(&columns.select(features)).into_iter().map(|(_, own)| own).collect()
}

/// One batch's parameters, with its number of `rows` listed under `size`. Each block has its own priors, because two
/// assays have unrelated batch effects.
fn of_batch(
    name: &str,
    size: &'static str,
    rows: usize,
    effects: &[Option<Effect>],
    blocks: &[Vec<usize>],
) -> Learned {
    let mut gammas = vec![f64::NAN; effects.len()];
    let mut deltas = gammas.clone();
    for block in blocks {
        let own: Vec<_> = block.iter().map(|&at| effects[at]).collect();
        for (&at, posterior) in block.iter().zip(shrink(&own)) {
            (gammas[at], deltas[at]) = posterior;
        }
    }
    Learned::default().one(size, rows as f64).each("gamma", gammas).each("delta", deltas).keyed(Some(name))
}

/// Reports the features that vary, and yet have no estimate.
fn uncorrected(features: &Training, estimates: &[Option<Estimate>]) -> Option<Finding> {
    let skipped: Vec<usize> = (0..estimates.len()).filter(|&at| estimates[at].is_none()).collect();
    let skipped = (!skipped.is_empty()).then(|| features.select(&skipped))?;
    let moments = skipped.moments();
    let varying = skipped.table().fields().enumerate().filter(|&(at, _)| !moments.is_constant(at));
    Finding::about(Finding::Uncorrected, varying.map(|(_, field)| field.shared_name()))
}

impl Step for ComBat {
    fn traits(&self) -> Traits {
        Traits { learns: self.adjust, ..Traits::NORMALISING }
    }

    fn covariates(&self) -> &[String] {
        &self.covariates
    }

    fn batched(&self) -> Option<&dyn Batched> {
        Some(self)
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        if !self.adjust {
            return Ok(Learned::default());
        }
        let table = training.table();
        let columns = training.table().columns();
        let batch = self.column.position(columns)?;
        let kept = self.kept(columns);
        let features: Vec<usize> =
            (0..table.width()).filter(|at| *at != batch && !kept.contains(at)).collect();
        let batches = self.column.new_batches(&Learned::default(), table)?;
        let reference = self.reference_among(&batches)?;
        let of_terms = DesignMatrix::learn(training, &kept);
        let terms = DesignMatrix::new(&of_terms, columns, &kept)?;
        let _memory =
            table.reserve(8 * batches.len() + 3 * terms.names.len(), table.width().max(table.rows()))?;
        let design = terms.evaluate(table)?;

        let own = training.select(&features);
        let rows = batches.iter().map(|(_, rows)| &rows[..]).collect();
        let estimator = Estimator::new(rows, reference, &design)?;
        let blocks = blocks_of(columns, &features);
        // sva takes one off the count of the pooled variance only if some value in its matrix is missing.
        let mut ddofs = vec![0.0; features.len()];
        for block in blocks.iter().filter(|block| own.select(block).gaps().missing.is_some()) {
            block.iter().for_each(|&at| ddofs[at] = 1.0);
        }
        let estimates = own.table().map_columns(|at, values| estimator.estimate(values, ddofs[at]));
        let each = |value: &dyn Fn(&Estimate) -> f64| -> Vec<f64> {
            estimates.iter().map(|estimate| estimate.as_ref().map_or(f64::NAN, value)).collect()
        };
        let mut learned =
            Learned::default().each("mean", each(&|own| own.mean)).each("sd", each(&|own| own.sd));
        for (term, name) in terms.names.iter().enumerate() {
            learned = learned.with(
                "coefficient",
                Some(name),
                Scope::EachColumn,
                each(&|own| own.coefficients[term]),
            );
        }
        for (at, (name, rows)) in batches.iter().enumerate() {
            let effect = |estimate: &Option<Estimate>| {
                estimate.as_ref()?.effects[at].filter(|_| reference != Some(at))
            };
            let effects: Vec<_> = estimates.iter().map(effect).collect();
            learned = learned.and(of_batch(name, TRAINING_ROWS, rows.len(), &effects, &blocks));
        }
        let learned = of_terms.and(learned.widened(&features, table.width()));
        let too_small = self.column.known(&learned, columns)?.unseen(table);
        Ok(learned.noting(too_small).noting(uncorrected(&own, &estimates).filter(|_| !batches.is_empty())))
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        if !self.adjust {
            return Ok(Plan::default());
        }
        let known = self.column.known(learned, columns)?;
        Ok(Plan::deriving(Correction::new(learned, columns, known, self.kept(columns))?))
    }
}

impl Batched for ComBat {
    fn column(&self) -> &str {
        &self.column.name
    }

    fn pools_features(&self) -> bool {
        self.adjust
    }

    fn adapt(&self, learned: &Learned, fitted_on: &Columns, reference: &Table) -> Result<Learned> {
        let mut adapted = learned.clone();
        if !self.adjust {
            return Ok(adapted);
        }
        let Pooled { features, means, sds, terms, coefficients } =
            Pooled::new(learned, reference.columns(), &self.kept(reference.columns()))?;
        let blocks = blocks_of(fitted_on, &features);
        for (name, rows) in self.column.new_batches(learned, reference)? {
            let own = reference.take(&rows);
            let all = Vec::from_iter(0..rows.len());
            let design = terms.evaluate(&own)?;
            let effects = own.select(&features).map_columns(|at, values| {
                remove_kept(
                    values,
                    &design,
                    &coefficients.iter().map(|slopes| slopes[at]).collect::<Vec<_>>(),
                );
                Some(Sample::of(values, &all, &mut Vec::new())?.effect(means[at], sds[at]))
            });
            let learned = of_batch(&name, REFERENCE_ROWS, rows.len(), &effects, &blocks);
            adapted = adapted.and(learned.widened(&features, reference.width()));
        }
        Ok(adapted)
    }
}
