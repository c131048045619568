//! Showing an analysis's notes and progress while it works.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use foldwise_study::internal::AnalysisExt;
use foldwise_study::{Analysis, StudyConfig};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::console;
use crate::spelling::as_flag;

/// Work that ends sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(700);

/// Prints notes, and on a terminal, a bar that is wiped when this is dropped.
pub struct Monitor {
    bar: ProgressBar,
    quiet: bool,
    note_lines: Arc<AtomicUsize>,
}

impl Monitor {
    pub fn new(quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} fits, {eta} left");
        let bar = ProgressBar::hidden().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar, quiet, note_lines: Arc::default() }
    }

    /// An analysis that reports here.
    pub fn analysis(&self, config: StudyConfig) -> Analysis {
        let analysis = Analysis::new(config).with_spelling(as_flag);
        if self.quiet {
            return analysis;
        }
        let bar = self.bar.clone();
        let lines = self.note_lines.clone();
        let analysis = analysis.on_notes(move |notes| {
            let text = foldwise_report::notes(notes);
            bar.suspend(|| console::say(&text));
            lines.fetch_add(text.lines().count(), Relaxed);
        });
        if io::stderr().is_terminal() { analysis.on_progress(self.progress()) } else { analysis }
    }

    fn progress(&self) -> impl Fn(usize, usize) + Send + Sync + 'static {
        let bar = self.bar.clone();
        let start = Instant::now();
        move |done, total| {
            if bar.is_hidden() && start.elapsed() > PATIENCE {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.update(|state| {
                state.set_len(total as u64);
                // Threads report out of order, but only work that starts afresh reports 0.
                state.set_pos(if done == 0 { 0 } else { state.pos().max(done as u64) });
            });
        }
    }

    /// Wipes the bar, and gives the number of lines that notes have taken.
    pub fn finish(self) -> usize {
        self.note_lines.load(Relaxed)
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
