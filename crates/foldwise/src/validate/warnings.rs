//! The warnings of a study: what its folds found, and what its table and design show.

use std::sync::Arc;

use super::fold::Fold;
use super::job::Job;
use crate::checks::{Evidence, doubtful_positive};
use crate::split::{Split, Splits};
use crate::table::TargetKind;
use crate::warning::{Code, Finding, Warning, gather};
use crate::words::{counted, listed};

impl Job<'_> {
    /// The warnings that belong to no one fit. Features in chunks are checked apart, on a sample.
    pub(super) fn study_warnings(&self, splits: &[Arc<Split>]) -> Vec<Warning> {
        let evidence = Evidence {
            table: &self.setup.input,
            outcome: self.rows().outcome.as_ref(),
            design: &self.design,
            groups: &self.rows().groups,
            splits,
        };
        let found = match (self.study.checks, &self.study.chunks) {
            (false, _) => Vec::new(),
            (true, Some(_)) => evidence.of_design(),
            (true, None) => evidence.warnings(),
        };
        // Steps alone make no use of the positive class.
        let scored = evidence.outcome.filter(|_| self.study.checks && self.study.spec.has_model());
        found
            .into_iter()
            .chain(scored.and_then(doubtful_positive))
            .chain(self.ungrouped_search())
            .chain(self.setup.warnings.clone())
            .collect()
    }

    /// The warnings of all folds and of the study itself, most serious first.
    pub(super) fn warnings<T>(
        &self,
        splits: &Splits,
        folds: &[Fold<T>],
        of_table: Vec<Warning>,
    ) -> Vec<Warning> {
        let explained = match self.design.is_timed() {
            true => Finding::in_time,
            false if self.study.spec.batch_columns().is_empty() => Finding::clone,
            false => Finding::before_batch_correction,
        };
        let findings: Vec<Vec<Finding>> =
            folds.iter().map(|fold| fold.findings.iter().map(explained).collect()).collect();
        let mut warnings = gather(findings.iter().map(Vec::as_slice));
        let untuned = findings.iter().filter(|findings| findings.contains(&Finding::NotTuned)).count();
        if let Some(small) = self.small_classes(splits, untuned) {
            warnings.retain(|warning| warning.code != Code::SmallClass);
            warnings.push(small);
        }
        warnings.extend(of_table);
        warnings.sort_by_key(|warning| warning.code);
        warnings
    }

    /// Warns of classes too small to be in every fold, or absent from some training set, and of the folds
    /// that they left `untuned`.
    fn small_classes(&self, splits: &Splits, untuned: usize) -> Option<Warning> {
        let outcome = self.rows().outcome.as_ref()?;
        let names = match outcome.kind() {
            TargetKind::Numbers | TargetKind::Survival(_) => return None,
            TargetKind::Classes(classes) => classes.names(),
        };
        let sizes = self.rows().groups.per_class(outcome);
        let counts = outcome.class_counts();
        let least = if self.design.is_shuffled() { splits.folds_per_repeat() } else { 0 };
        let mut is_small: Vec<bool> = sizes.iter().map(|&size| size < least).collect();
        for id in splits.ids() {
            let trained = splits[id.repeat].training_classes(id.fold, outcome, &counts);
            (0..names.len()).for_each(|class| is_small[class] |= trained.binary_search(&class).is_err());
        }
        let small: Vec<usize> = (0..names.len()).filter(|&class| is_small[class]).collect();
        let fewest = small.iter().map(|&class| sizes[class]).min()?;
        let untuned = match untuned {
            0 => String::new(),
            _ => format!(
                " In {untuned} of {} there were too few rows to tune, so the first candidate and the middle of \
                 its path were used.",
                counted(splits.fold_count(), "fold")
            ),
        };
        let message = format!(
            "Some folds lack {} among their training or held-out rows; the smallest class has {}.{untuned} \
             Use fewer folds, merge rare classes or add rows.",
            listed(small.iter().map(|&class| &names[class]), 3),
            counted(fewest, if self.design.is_grouped() { "group" } else { "row" }),
        );
        Some(Warning::new(Code::SmallClass, message))
    }
}
