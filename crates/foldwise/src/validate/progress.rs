//! Counting fits, for a progress bar.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Told how many fits are done, and how many there will be.
pub(crate) type Report = Arc<dyn Fn(usize, usize) + Send + Sync>;

pub(super) struct Progress {
    report: Option<Report>,
    done: AtomicUsize,
    total: AtomicUsize,
    /// The inner folds that were expected of each training set.
    inner_folds: AtomicUsize,
}

impl Progress {
    pub fn new(report: Option<Report>) -> Self {
        Self { report, done: 0.into(), total: 0.into(), inner_folds: 0.into() }
    }

    pub fn expect(&self, training_sets: usize, inner_folds: usize) {
        self.total.store(training_sets.saturating_mul(1 + inner_folds), Ordering::Relaxed);
        self.inner_folds.store(inner_folds, Ordering::Relaxed);
        self.tick(0);
    }

    /// Counts as done the inner folds that were expected of a training set, beyond those that it `had`.
    pub fn skip_inner_folds(&self, had: usize) {
        self.tick(self.inner_folds.load(Ordering::Relaxed).saturating_sub(had));
    }

    pub fn tick(&self, fits: usize) {
        if let Some(report) = &self.report {
            let total = self.total.load(Ordering::Relaxed);
            // A fit that waited for memory is started again, and counted again.
            report((self.done.fetch_add(fits, Ordering::Relaxed) + fits).min(total), total);
        }
    }
}
