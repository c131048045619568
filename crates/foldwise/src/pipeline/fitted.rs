//! A fitted pipeline, and applying it to rows that it has not seen.

use std::sync::Arc;

use super::align::align;
use super::chain::{self, Chain};
use super::choice::Tuned;
use super::decision::Decision;
use super::head::Head;
use super::slot::Slot;
use super::stage::Stage;
use super::target::TargetSteps;
use super::{Predictions, Spec, on};
use crate::fingerprint::Seen;
use crate::learned::Learned;
use crate::message::Key;

use crate::rules::Rules;
use crate::shift::{Reference, Shift};
use crate::table::{Classes, Columns, Field, Table, Threshold};
use crate::training::Training;
use crate::warning::{Finding, Warning, gather};
use crate::words::counted;
use crate::{Error, Result};

/// A pipeline with everything learned. It never changes, and applying it never sees an outcome.
#[derive(Clone)]
pub struct Fitted {
    spec: Spec,
    pub(super) chain: Chain,
    /// The number of leading steps that all folds shared. Shift is measured after them.
    pub(super) shared: usize,
    /// The steps' output.
    pub(super) outputs: Columns,
    pub(super) head: Option<Head>,
    pub(super) tuning: Vec<Tuned>,
    /// What the steps could not do in the inner folds.
    pub(super) inner_finding: Option<Finding>,
    pub(super) rows: usize,
    pub(super) shift: Option<Reference>,
    /// The training rows, in the features that a prediction needs.
    pub(super) seen: Option<Seen>,
    pub(super) source: serde_json::Value,
    /// Those of the format that it was read from, in which it is also saved again.
    pub(crate) rules: Rules,
}

/// A result, and the warnings that came with it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Applied<T> {
    /// The result.
    pub output: T,
    /// Most serious first.
    pub warnings: Vec<Warning>,
    /// How new rows compare with the training rows, unless the pipeline was fitted without checks.
    pub shift: Option<Shift>,
}

impl<T> Applied<T> {
    pub(crate) fn new(output: T, mut findings: Vec<Finding>, shift: Option<Shift>) -> Self {
        findings.extend(shift.as_ref().and_then(|shift| shift.finding.clone()));
        Self { output, warnings: gather([&findings[..]].into_iter()), shift }
    }
}

impl Fitted {
    pub(super) fn new(
        chain: Chain,
        shared: usize,
        outputs: Columns,
        head: Option<Head>,
        rows: usize,
    ) -> Self {
        let slots =
            |chain: &Chain| chain.iter().map(|stage| Slot::of(Some(stage.step.clone()))).collect::<Vec<_>>();
        let spec = Spec {
            target: head
                .iter()
                .flat_map(|head| &head.target)
                .flat_map(|target| slots(&target.chain))
                .collect(),
            steps: slots(&chain),
            model: Slot::of(head.as_ref().map(|head| head.model.clone())),
            decision: head.as_ref().map(|head| head.decision.rules()).unwrap_or_default(),
        };
        let source = serde_json::Value::Null;
        let rules = head.as_ref().map(|head| head.model.settings.rules).unwrap_or_default();
        Self {
            spec,
            chain,
            shared,
            outputs,
            head,
            tuning: Vec::new(),
            inner_finding: None,
            rows,
            shift: None,
            seen: None,
            source,
            rules,
        }
    }

    /// The pipeline that was fitted, with every choice made.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The number of rows that it was fitted on.
    pub fn training_rows(&self) -> usize {
        self.rows
    }

    /// The classes that it predicts; `None` for any other target, or with no model.
    pub fn classes(&self) -> Option<&Classes> {
        self.head.as_ref()?.kind.classes()
    }

    /// If it predicts survival, the times at which it does so, which may be none.
    pub fn horizons(&self) -> Option<&[f64]> {
        Some(self.head.as_ref()?.kind.horizons()?.given())
    }

    /// A copy of a survival model that predicts at these times instead. None may be past the training rows' follow-up.
    pub fn with_horizons(&self, horizons: &[f64]) -> Result<Self> {
        Ok(Self { head: Some(self.head()?.clone().with_horizons(horizons)?), ..self.clone() })
    }

    /// Whether it predicts classes, and gives their probabilities.
    pub fn has_probabilities(&self) -> bool {
        self.head.as_ref().is_some_and(|head| self.spec.gives().has_probabilities(&head.kind))
    }

    /// The features that it was fitted on, in their order.
    pub fn inputs(&self) -> Vec<Field> {
        self.chain.input.iter().map(Field::without_levels).collect()
    }

    /// The features that [`Self::predict`] needs: those that can affect a prediction.
    pub fn predict_needs(&self) -> Result<Vec<Field>> {
        self.head().map(|_| self.needed_fields(&self.needed(true)[0]))
    }

    /// The features that [`Self::transform`] needs: those that reach its output.
    pub fn transform_needs(&self) -> Vec<Field> {
        self.needed_fields(&self.needed(false)[0])
    }

    /// The columns that [`Self::transform`] gives, and [`Self::inverse`] takes.
    pub fn outputs(&self) -> Vec<Field> {
        self.outputs.iter().map(Field::without_levels).collect()
    }

    /// Whatever the caller attached with [`Self::with_source`]; null otherwise.
    pub(crate) fn source(&self) -> &serde_json::Value {
        &self.source
    }

    /// Attaches a record of where the training table came from and how it was read, to be saved too.
    #[must_use]
    pub(crate) fn with_source(self, source: serde_json::Value) -> Self {
        Self { source, ..self }
    }

    /// Has it skip the comparison of new rows with the training rows.
    #[must_use]
    pub fn without_checks(self) -> Self {
        Self { shift: None, seen: None, ..self }
    }

    /// The pipeline with this calibration and threshold after its model.
    pub(crate) fn deciding(mut self, decision: Decision) -> Result<Self> {
        self.spec.decision = decision.rules();
        self.head = self.head.map(|head| head.deciding(decision)).transpose()?;
        Ok(self)
    }

    /// Splits two classes at this probability of the positive one, in place of any threshold that was learned.
    pub fn with_threshold(mut self, threshold: f64) -> Result<Self> {
        let head = self.head.as_mut().ok_or_else(no_model)?;
        let threshold = Threshold::new(threshold, &head.kind)?;
        head.gives().check_threshold(threshold)?;
        head.kind = head.kind.with_threshold(threshold);
        head.decision.threshold = None;
        self.spec.decision.threshold = None;
        Ok(self)
    }

    /// The steps' output for new rows. Columns are matched by name, and extra ones are ignored.
    pub fn transform(&self, table: &Table) -> Result<Applied<Table>> {
        let needed = self.needed(false);
        let (output, findings, shift) =
            self.apply_to_new(&align(table, &self.chain.input, &needed[0])?, &needed)?;
        Ok(Applied::new(output, findings, shift))
    }

    /// Predictions for new rows. Columns are matched by name, and extra ones are ignored.
    pub fn predict(&self, table: &Table) -> Result<Applied<Predictions>> {
        let head = self.head()?;
        let needed = self.needed(true);
        let rows = align(table, &self.chain.input, &needed[0])?;
        let (ready, mut findings, shift) = self.apply_to_new(&rows, &needed)?;
        let (predictions, finding) = head.predict(&ready)?;
        findings.extend(finding);
        findings.extend(self.seen.as_ref().and_then(|seen| seen.repeated(&rows.select(&marked(&needed[0])))));
        Ok(Applied::new(predictions, findings, shift))
    }

    /// The steps on the features.
    pub(crate) fn chain(&self) -> &Chain {
        &self.chain
    }

    /// The steps that a fold fits for itself.
    pub(crate) fn fold_stages(&self) -> &[Arc<Stage>] {
        &self.chain[self.shared..]
    }

    /// The steps' output for some of a fold's rows, which have been through the shared steps.
    pub(crate) fn transform_in_fold(&self, rows: &Table) -> Result<(Table, Vec<Finding>)> {
        chain::apply(self.fold_stages(), rows, None)
    }

    /// The `training` rows with the outcome that the steps and the model were fitted on.
    pub(crate) fn with_fitted_outcome(&self, training: &Training) -> Result<Training> {
        let target = self.head.as_ref().and_then(|head| head.target.as_ref());
        let Some((target, outcome)) = target.zip(training.rows().outcome.as_ref()) else {
            return Ok(training.clone());
        };
        let mapped = TargetSteps::apply(&target.chain, training.table(), outcome.clone())?;
        Ok(training.with_outcome(outcome.with_values(mapped.values().to_vec())))
    }

    /// What its model was trained on, from the `training` rows after the shared steps. That is not what they would give
    /// as new rows if a step cross-fits them, or resamples them where `resamples` allows.
    pub(crate) fn advanced(&self, training: &Training, resamples: bool) -> Result<Training> {
        let mut stages =
            self.fold_stages().iter().filter(|stage| resamples || stage.step.method.resampling().is_none());
        stages.try_fold(self.with_fitted_outcome(training)?, |training, stage| stage.advance(&training))
    }

    /// The features of [`Self::advanced`].
    pub(crate) fn training_output(&self, training: &Training, resamples: bool) -> Result<Table> {
        Ok(self.advanced(training, resamples)?.table().clone())
    }

    /// Predictions for a fold's held-out rows, which have been through the shared steps.
    pub(crate) fn predict_in_fold(&self, held_out: &Table) -> Result<(Predictions, Vec<Finding>)> {
        let (ready, mut findings) = self.transform_in_fold(held_out)?;
        let (predictions, finding) = self.predict_ready(&ready)?;
        findings.extend(finding);
        Ok((predictions, findings))
    }

    /// Predictions for rows that have been through every step.
    pub(crate) fn predict_ready(&self, ready: &Table) -> Result<(Predictions, Option<Finding>)> {
        self.head()?.predict(ready)
    }

    /// What the fit itself found.
    pub(crate) fn findings(&self) -> Vec<Finding> {
        let learned = self
            .all_stages()
            .map(|stage| &stage.learned)
            .chain(self.tuning.iter().map(|tuned| &tuned.learned))
            .chain(self.decision_parts().map(|(_, learned)| learned));
        let model = self.head.iter().flat_map(|head| {
            head.predictor
                .learned()
                .findings
                .into_iter()
                .chain(on::free_dropped(&head.model.settings, &self.chain))
        });
        learned
            .flat_map(|learned| learned.findings.clone())
            .chain(model)
            .chain(self.inner_finding.clone())
            .collect()
    }

    /// The step and the values of any calibration and learned threshold.
    pub(super) fn decision_parts(&self) -> impl Iterator<Item = (&'static str, &Learned)> {
        self.head.iter().flat_map(|head| head.decision.parts())
    }

    pub(crate) fn baseline(&self) -> Result<&[f64]> {
        Ok(&self.head()?.baseline)
    }

    /// Has it compare new rows with the training rows, which were given to it as `input` if they are in memory.
    pub(crate) fn watching(self, shift: Reference, input: Option<&Table>) -> Self {
        let needed = self.head.as_ref().and(input).map(|input| input.select(&marked(&self.needed(true)[0])));
        Self { shift: Some(shift), seen: needed.and_then(|needed| Seen::new(&needed)), ..self }
    }

    /// The steps on the target, and then those on the features.
    pub(crate) fn all_stages(&self) -> impl Iterator<Item = &Stage> {
        let target = self.head.iter().flat_map(|head| &head.target).flat_map(|target| target.chain.iter());
        target.chain(self.chain.iter()).map(|stage| &**stage)
    }

    pub(crate) fn head(&self) -> Result<&Head> {
        self.head.as_ref().ok_or_else(no_model)
    }

    /// For the input of each stage, and then for the output, the columns that reach the result.
    pub(crate) fn needed(&self, predicting: bool) -> Vec<Vec<bool>> {
        let used =
            self.head.as_ref().filter(|_| predicting).map(|head| head.predictor.used(self.outputs.len()));
        let mut needed = vec![used.unwrap_or_else(|| vec![!predicting; self.outputs.len()])];
        for stage in self.chain.iter().rev() {
            needed.push(stage.needs(&needed[needed.len() - 1]));
        }
        needed.reverse();
        needed
    }

    pub(super) fn needed_fields(&self, needed: &[bool]) -> Vec<Field> {
        self.chain
            .input
            .iter()
            .zip(needed)
            .filter(|(_, needed)| **needed)
            .map(|(field, _)| field.without_levels())
            .collect()
    }

    fn apply_to_new(
        &self,
        aligned: &Table,
        needed: &[Vec<bool>],
    ) -> Result<(Table, Vec<Finding>, Option<Shift>)> {
        let (rows, mut findings) = chain::apply(&self.chain[..self.shared], aligned, Some(needed))?;
        let (mut shift, missing) =
            self.shift.as_ref().map(|shift| shift.compare_new(&rows, &needed[self.shared])).unzip();
        findings.extend(missing.flatten());

        if let Some(shift) = shift.as_mut().filter(|_| !self.spec.batch_columns().is_empty()) {
            shift.finding = shift.finding.as_ref().map(Finding::before_batch_correction);
        }
        let (rows, more) = chain::apply(self.fold_stages(), &rows, Some(&needed[self.shared..]))?;
        Ok((rows, [findings, more].concat(), shift))
    }
}

fn no_model() -> Error {
    Error::new("this pipeline has steps but no model")
        .cure(message!("use `transform`, or fit again with a {}", Key::Target))
}

fn marked(marks: &[bool]) -> Vec<usize> {
    (0..marks.len()).filter(|&at| marks[at]).collect()
}

impl std::fmt::Debug for Fitted {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Fitted({:?} on {})", self.spec, counted(self.rows, "row"))
    }
}
