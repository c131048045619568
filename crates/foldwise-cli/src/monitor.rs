//! Showing an analysis's notes, early warnings and progress while it works.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use foldwise::{Code, Warning};
use foldwise_study::internal::AnalysisExt;
use foldwise_study::{Analysis, StudyConfig};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::console;
use crate::spelling::as_flag;

/// Work that ends sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(700);
/// However many notes there are, one warning can be read in full.
const LEAST_ROOM: usize = 3;

/// What was printed while the work went on.
#[derive(Default)]
pub struct Shown {
    pub lines: usize,
    codes: Vec<Code>,
}

impl Shown {
    /// Those of `warnings` that are still to be printed.
    pub fn rest(&self, warnings: &[Warning]) -> Vec<Warning> {
        warnings.iter().filter(|warning| !self.codes.contains(&warning.code)).cloned().collect()
    }

    fn print(&mut self, text: &str, bar: &ProgressBar) {
        bar.suspend(|| console::say(text));
        self.lines += text.lines().count();
    }
}

fn lock(shown: &Mutex<Shown>) -> MutexGuard<'_, Shown> {
    shown.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Prints notes and early warnings, and on a terminal, a bar that is wiped when this is dropped.
pub struct Monitor {
    bar: ProgressBar,
    quiet: bool,
    /// The lines that notes and early warnings should keep within.
    room: usize,
    shown: Arc<Mutex<Shown>>,
}

impl Monitor {
    pub fn new(quiet: bool, room: usize) -> Self {
        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} fits, {eta} left");
        let bar = ProgressBar::hidden().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar, quiet, room, shown: Arc::default() }
    }

    /// An analysis that reports here.
    pub fn analysis(&self, config: StudyConfig) -> Analysis {
        let analysis = Analysis::new(config).with_spelling(as_flag);
        if self.quiet {
            return analysis;
        }
        let (bar, shown) = (self.bar.clone(), self.shown.clone());
        let analysis =
            analysis.on_notes(move |notes| lock(&shown).print(&foldwise_report::notes(notes), &bar));
        let (bar, shown, room) = (self.bar.clone(), self.shown.clone(), self.room);
        let analysis = analysis.on_warnings(move |warnings| {
            let mut shown = lock(&shown);
            let (new, lines) = (shown.rest(warnings), room.saturating_sub(shown.lines).max(LEAST_ROOM));
            shown.print(&foldwise_report::warnings(&new, lines, as_flag), &bar);
            shown.codes.extend(new.iter().map(|warning| warning.code));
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

    /// Wipes the bar.
    pub fn finish(self) -> Shown {
        std::mem::take(&mut lock(&self.shown))
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
