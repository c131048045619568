//! Counting fits, for a progress bar.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Told how many fits are done, and how many there will be.
pub(crate) type Report = Arc<dyn Fn(usize, usize) + Send + Sync>;

pub(super) struct Progress {
    report: Option<Report>,
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Progress {
    pub fn new(report: Option<Report>) -> Self {
        Self { report, done: 0.into(), total: 0.into() }
    }

    pub fn expect(&self, fits: usize) {
        self.total.store(fits, Ordering::Relaxed);
        self.tick(0);
    }

    pub fn tick(&self, fits: usize) {
        if let Some(report) = &self.report {
            report(self.done.fetch_add(fits, Ordering::Relaxed) + fits, self.total.load(Ordering::Relaxed));
        }
    }
}
