//! The memory that a run's results take, which grows with every fold that ends.

use super::job::Job;
use crate::Result;
use crate::memory::{Need, Reservation};
use crate::message::{Key, Message};
use crate::pipeline::Parameters;
use crate::split::Splits;
use crate::words::counted;

/// A fold's scores, name and findings take about as much as this many numbers.
const NUMBERS_IN_FOLD: f64 = 100.0;

fn fewer_folds() -> Message {
    message!("give fewer {} or {}", Key::Repeats, Key::Folds)
}

impl Job<'_> {
    /// Refuses a design whose results could not be kept, before any fold is drawn.
    pub(super) fn afford_results(&self) -> Result<()> {
        let repeats = self.design.shuffles(self.rows().len());
        self.results(repeats, 2, |need| self.cohort.table().budget().afford(need))
    }

    pub(super) fn reserve_results(&self, splits: &Splits) -> Result<Reservation> {
        self.results(splits.len(), splits.folds_per_repeat(), |need| {
            self.cohort.table().budget().reserve(need)
        })
    }

    /// Has `settle` deal with the memory for each row's fold, inner folds and predictions, and for scoring them.
    fn results<T>(&self, repeats: usize, folds: usize, settle: impl Fn(&Need<'_>) -> Result<T>) -> Result<T> {
        let rows = self.rows().len();
        let outputs = self.rows().outcome.as_ref().map_or(0, |outcome| outcome.kind().outputs());
        let inner = if self.study.spec.has_inner_folds() { folds - 1 } else { 0 };
        // Chunks are the last resort, so their first repeat is let through with a note.
        let counted_repeats = repeats - usize::from(self.study.chunks.is_some());
        let numbers = counted_repeats as f64 * rows as f64 * (3 + inner + 2 * outputs) as f64;
        let what = || format!("the results of {} of {}", counted(repeats, "repeat"), counted(rows, "row"));
        settle(&Need { numbers, explain: &|| (what(), fewer_folds()) })
    }

    /// Refuses to go on if so many `folds` with as many parameters as this one could not be kept.
    pub(super) fn afford_parameters(&self, parameters: &Parameters, folds: usize) -> Result<()> {
        let numbers = folds as f64 * (parameters.count() as f64 + NUMBERS_IN_FOLD);
        let explain = || (format!("the parameters of {}", counted(folds, "fold")), fewer_folds());
        self.cohort.table().budget().afford(&Need { numbers, explain: &explain })
    }

    pub(super) fn reserve_parameters(&self, parameters: &Parameters) -> Result<Reservation> {
        let numbers = parameters.count() as f64 + NUMBERS_IN_FOLD;
        let explain = || ("keeping its parameters".to_owned(), fewer_folds());
        self.cohort.table().budget().reserve(&Need { numbers, explain: &explain })
    }
}
