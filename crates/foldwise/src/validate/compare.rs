//! Whether one pipeline beats another, from the held-out predictions that their runs recorded.
//!
//! This module serves the `foldwise` command, and its API is not promised to other callers.

pub use crate::score::{Difference, Verdict};

use crate::kernel::Matrix;
use crate::message::Key;
use crate::model::Gives;
use crate::pipeline::Predictions;
use crate::rounding::Tolerance;
use crate::rules::Rules;
use crate::score::survival::RowTerms;
use crate::score::{Evaluation, Held, HeldTerms, Metric, Scorer};
use crate::split::Groups;
use crate::table::{Horizons, Labels, Outcome, Threshold};
use crate::words::{counted, quoted};
use crate::{Error, Result};

/// A run's held-out predictions: a line for each row of each fold.
#[derive(Debug, Clone)]
pub struct Record {
    /// Each line's row.
    pub ids: Vec<String>,
    /// Each line's group, or else its id.
    pub groups: Vec<String>,
    /// Each line's outcome.
    pub truth: Outcome,
    /// Each line's predicted number, a value for each class, or its risk and survival.
    pub values: Vec<f64>,
    /// For survival, each line's terms, which are scored in their place.
    pub terms: Option<Vec<RowTerms>>,
    /// Whether those are decision values.
    pub has_decisions: bool,
    /// Repeat by repeat.
    pub folds: Vec<RecordedFold>,
    /// Whether the design was leave-one-out.
    pub leave_one_out: bool,
}

/// One fold of a [`Record`].
#[derive(Debug, Clone)]
pub struct RecordedFold {
    /// From 1.
    pub repeat: usize,
    /// The fold's number or label.
    pub name: String,
    /// The number of rows that it trained on.
    pub training: usize,
    /// The probability at which it split two classes, if it learned one.
    pub threshold: Option<f64>,
    /// Its lines, in order of their ids.
    pub lines: Vec<usize>,
}

impl Record {
    /// With the threshold that each fold learned. Decision values have had theirs taken off already.
    #[must_use]
    pub fn with_thresholds(mut self, thresholds: &[f64]) -> Self {
        for (fold, &threshold) in self.folds.iter_mut().zip(thresholds).filter(|_| !self.has_decisions) {
            fold.threshold = Some(threshold);
        }
        self
    }

    /// This run's score less that of `reference`, which must have the same rows and folds.
    pub fn less(&self, reference: &Self, metric: Metric) -> Result<Difference> {
        self.check_against(reference).map_err(|problem| {
            Error::new(format!("the runs' rows or folds differ: {problem}"))
                .cure("run both on one table and design, with the same weights and positive class, and change only the pipeline or the features")
        })?;
        let [ours, theirs] =
            [self, reference].map(|record| record.truth.kind().horizons().and_then(Horizons::first));
        if metric.needs_horizon() && ours != theirs {
            return Err(Error::new(format!("the runs have {} at different horizons", quoted(metric.name())))
                .cure(message!(
                    "run both with the same first {}, or compare them by c_index",
                    Key::Horizon
                )));
        }
        let gives = self.gives().max(reference.gives());
        let metrics = [metric.checked(Key::Metric, self.truth.kind(), gives)?];
        // Both are scored on the reference's lines, so that their resamples are the same.
        let groups = Labels::new(reference.groups.iter().map(String::as_str)).codes;
        let groups = Groups::new(groups.into_iter().map(|code| code.map_or(0, |code| code + 1)));
        let lines = reference
            .folds
            .iter()
            .zip(&self.folds)
            .flat_map(|(theirs, ours)| theirs.lines.iter().zip(&ours.lines));
        let mut own_lines = vec![0; self.ids.len()];
        lines.for_each(|(&theirs, &ours)| own_lines[theirs] = ours);

        let truth = self.truth.take(&own_lines);
        let ours = self.predictions()?;
        let theirs = reference.predictions()?;
        let ours = reference.evaluation(self, &truth, &ours, &groups, &metrics);
        Ok(ours.less(&reference.evaluation(reference, &reference.truth, &theirs, &groups, &metrics)))
    }

    /// The score in each fold.
    pub fn fold_scores(&self, metric: Metric) -> Result<Vec<Option<f64>>> {
        let score = |(fold, predicted): (&RecordedFold, Predictions)| {
            let truth = self.truth.take(&fold.lines);
            match self.terms_of(fold) {
                Some(terms) => Scorer::of_terms(&truth, &terms, Rules::default(), metric),
                None => Scorer::of_fold(&truth, &predicted, Rules::default(), metric),
            }
        };
        Ok(self.folds.iter().zip(self.predictions()?).map(score).collect())
    }

    fn terms_of(&self, fold: &RecordedFold) -> Option<Vec<RowTerms>> {
        let terms = self.terms.as_ref()?;
        Some(fold.lines.iter().map(|&line| terms[line]).collect())
    }

    fn gives(&self) -> Gives {
        if self.has_decisions { Gives::Decisions } else { Gives::Probabilities }
    }

    fn predictions(&self) -> Result<Vec<Predictions>> {
        let (width, kind) = (self.values.len() / self.ids.len(), self.truth.kind());
        let of = |RecordedFold { lines, threshold, .. }: &RecordedFold| {
            let values =
                Matrix::from_fn(lines.len(), width, |at, output| self.values[lines[at] * width + output]);
            // A fixed threshold is kept where a study is given one: beside the classes.
            let threshold =
                threshold.map_or(Ok(kind.threshold()), |learned| Threshold::new(learned, kind))?;
            Ok(Predictions::new(values, kind.with_threshold(threshold), self.gives()))
        };
        self.folds.iter().map(of).collect()
    }

    /// The `predictions` of the run that is `scored`, on this one's lines.
    fn evaluation<'a>(
        &'a self,
        scored: &Self,
        outcome: &'a Outcome,
        predictions: &'a [Predictions],
        groups: &'a Groups,
        metrics: &'a [Metric],
    ) -> Evaluation<'a> {
        let mut predictions = predictions.iter().zip(&scored.folds);
        let mut repeat = |folds: &'a [RecordedFold]| {
            let held =
                |(fold, (predicted, own)): (&'a RecordedFold, (&'a Predictions, &RecordedFold))| Held {
                    rows: &fold.lines,
                    training: fold.training,
                    predicted,
                    baseline: &[],
                    terms: scored.terms_of(own).map(|model| HeldTerms { model, baseline: Vec::new() }),
                };
            folds.iter().zip(predictions.by_ref()).map(held).collect()
        };
        let repeats = self.folds.chunk_by(|a, b| a.repeat == b.repeat).map(&mut repeat).collect();
        Evaluation {
            outcome,
            groups,
            repeats,
            gives: scored.gives(),
            rules: Rules::default(),
            metrics,
            leave_one_out: self.leave_one_out,
            seed: 0,
        }
    }

    fn check_against(&self, other: &Self) -> Result<(), String> {
        let classes = |record: &Self| {
            record.truth.classes().map(|classes| (classes.names().to_vec(), classes.positive()))
        };
        if self.truth.events().is_some() != other.truth.events().is_some() {
            return Err("only one of them is a survival study".to_owned());
        } else if classes(self) != classes(other) {
            return Err("their targets have different classes, or a different positive one".to_owned());
        } else if (self.folds.len(), self.ids.len()) != (other.folds.len(), other.ids.len()) {
            let size = |record: &Self| {
                format!(
                    "{} in {}",
                    counted(record.ids.len(), "prediction"),
                    counted(record.folds.len(), "fold")
                )
            };
            return Err(format!("{} against {}", size(self), size(other)));
        }
        let weights = [self, other].map(|record| record.truth.relative_weights());
        let is_same_weight =
            |a: usize, b: usize| Tolerance::ROUNDING.is_tied(weights[0][a], weights[1][b], weights[0][a]);
        for (ours, theirs) in self.folds.iter().zip(&other.folds) {
            let fold = format!("repeat {}, fold {}", ours.repeat, quoted(&ours.name));
            let pairs = || ours.lines.iter().zip(&theirs.lines);
            if (ours.repeat, ours.lines.len()) != (theirs.repeat, theirs.lines.len())
                || pairs().any(|(&a, &b)| self.ids[a] != other.ids[b])
            {
                return Err(format!("{fold} holds out other rows"));
            } else if ours.training != theirs.training {
                return Err(format!(
                    "{fold} trains on {} against {}",
                    counted(ours.training, "row"),
                    theirs.training
                ));
            } else if let Some((&line, _)) = pairs().find(|&(&a, &b)| {
                (self.truth.values()[a], self.truth.has_event(a))
                    != (other.truth.values()[b], other.truth.has_event(b))
            }) {
                return Err(format!("row {} has another outcome", quoted(&self.ids[line])));
            } else if let Some((&line, _)) = pairs().find(|&(&a, &b)| !is_same_weight(a, b)) {
                return Err(format!("row {} has another weight", quoted(&self.ids[line])));
            }
        }
        Ok(())
    }
}
