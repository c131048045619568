//! Teaching a fitted pipeline a new batch, from reference rows that have no labels.

use super::align::align;
use super::chain::Chain;
use super::fitted::{Applied, Fitted};
use super::stage::Stage;
use crate::names::matching;
use crate::step::{LEAST_BATCH, Missing, REFERENCE_ROWS};
use crate::table::{Field, Map, Op, Table};
use crate::warning::{Code, Finding, Warning};
use crate::words::{listed, quoted};
use crate::{Error, Result};

impl Fitted {
    /// A copy of the pipeline, with parameters for each new batch among the `reference` rows. Nothing else changes.
    ///
    /// The reference rows of a batch should have the training rows' mix of outcomes, or the correction takes away
    /// signal too.
    pub fn adapt(&self, reference: &Table) -> Result<Applied<Self>> {
        let needed = self.needed_to_adapt()?;
        let mut rows = align(reference, &self.chain.input, &needed[0])?;
        let mut chain = Chain::new(self.chain.input.clone(), "");
        let mut schema = Table::from_rows(chain.input.iter().cloned().collect(), 0, [])?;
        let mut findings = Vec::new();
        let mut filled = None;
        let mut too_early = None;
        for (stage, needed) in self.chain.iter().zip(&needed) {
            if stage.step.method.traits().missing == Missing::Filled {
                filled = filled.or_else(|| self.first_gap(stage, &rows, needed));
            }
            if stage.step.method.batched().is_some() {
                too_early = too_early.or_else(|| Some(filled_too_early(filled.as_deref()?, stage)));
            }
            let stage = match stage.step.method.batched() {
                None => stage.clone(),
                Some(batched) => {
                    // Earlier steps may have filled the columns that were not read.
                    let blanks: Vec<f64> =
                        needed.iter().map(|&is_needed| if is_needed { 1.0 } else { f64::NAN }).collect();
                    let own = stage.own(&rows.mapped(Map::new(Op::Multiply, blanks)));
                    let adapt = || {
                        let learned = batched.adapt(&stage.learned, &stage.columns, &own)?;
                        learned.refuse_overflow(&stage.columns)?;
                        stage.replaced(stage.step.clone(), learned, schema.columns())
                    };
                    adapt().map_err(Stage::blame(&stage.label))?.into()
                }
            };
            findings.extend(stage.inspect(&rows, Some(needed)));
            (rows, schema) = (stage.apply(&rows)?, stage.apply(&schema)?);
            chain.push(stage);
        }
        let mut adapted = self.clone();
        adapted.chain = chain;
        if adapted.adapted_batches() == self.adapted_batches() {
            return Err(nothing_new(&findings));
        }
        let mut applied = Applied::new(adapted, findings, None);
        applied.warnings.extend(too_early);
        Ok(applied)
    }

    /// The features that [`Self::adapt`] needs.
    pub fn adapt_needs(&self) -> Result<Vec<Field>> {
        Ok(self.needed_fields(&self.needed_to_adapt()?[0]))
    }

    /// Each batch that it has learned from reference rows, with their number.
    pub(crate) fn adapted_batches(&self) -> Vec<(String, usize)> {
        let mut batches = Vec::new();
        for stage in self.chain.iter() {
            let Some(batched) = stage.step.method.batched() else { continue };
            for record in stage.learned.parameters.iter().filter(|record| record.name == REFERENCE_ROWS) {
                let name = format!("{}={}", batched.column(), record.key.as_deref().unwrap_or_default());
                let batch = (name, record.values.iter().sum::<f64>() as usize);
                batches.extend((!batches.contains(&batch)).then_some(batch));
            }
        }
        batches
    }

    /// For the input of each stage, the columns that reach the steps' output or a new batch's parameters.
    fn needed_to_adapt(&self) -> Result<Vec<Vec<bool>>> {
        if self.spec().batch_columns().is_empty() {
            return Err(Error::new("this pipeline has no step that corrects for batches")
                .cure("fit it again with zscore(by=…), robust(by=…) or combat(by=…)"));
        }
        let mut needed = vec![vec![true; self.outputs.len()]];
        for stage in self.chain.iter().rev() {
            let mut inputs = stage.needs(&needed[needed.len() - 1]);
            if stage.step.method.batched().is_some_and(|batched| batched.pools_features()) {
                (0..stage.columns.len()).for_each(|own| inputs[stage.position(own)] = true);
            }
            needed.push(inputs);
        }
        needed.reverse();
        Ok(needed)
    }

    /// The first of a stage's `needed` columns of numbers that has a missing cell. A batch step's covariates do not
    /// count, since they must be filled before it.
    fn first_gap(&self, stage: &Stage, rows: &Table, needed: &[bool]) -> Option<String> {
        let methods = self.chain.iter().map(|stage| &stage.step.method);
        let names =
            methods.filter(|method| method.batched().is_some()).flat_map(|method| method.covariates());
        let covariates = Vec::from_iter(names.flat_map(|name| matching(name, rows.columns().names())));
        let is_corrected =
            |&at: &usize| needed[at] && !rows.columns()[at].is_text() && !covariates.contains(&at);
        let own = (0..stage.columns.len()).map(|own| stage.position(own));
        let rows = rows.select(&Vec::from_iter(own.filter(is_corrected)));
        rows.gaps().missing.map(|(_, column)| rows.columns()[column].name().to_owned())
    }
}

fn filled_too_early(feature: &str, correction: &Stage) -> Warning {
    let message = format!(
        "Gaps in the reference rows, as in {}, were filled from the training batches before {} learned from them. \
         Fit again with `impute` after that step.",
        quoted(feature),
        correction.step.name
    );
    Warning::new(Code::FilledBeforeCorrection, message)
}

fn nothing_new(findings: &[Finding]) -> Error {
    let small = findings
        .iter()
        .find_map(|finding| if let Finding::UnseenBatch(names) = finding { Some(names) } else { None });
    match small {
        Some(names) => Error::new(format!(
            "too few reference rows are in {} to learn from",
            listed(names, 3)
        ))
        .cure(format!("give each new batch a name, and at least {LEAST_BATCH} rows; 20 or more work better")),
        None => Error::new("the model knows every batch of the reference rows already")
            .cure("give rows of a new batch, under a name of its own"),
    }
}
