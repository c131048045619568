//! Standard output for results, and standard error for everything else.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::time::{Duration, Instant};

use foldwise::{Error, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A run that ends sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(700);

/// Writes notes, warnings or an error, in colour only on a terminal.
pub fn say(text: &str) {
    // There is nowhere left to report a failure to print.
    _ = anstream::stderr().write_all(text.as_bytes());
}

/// Writes a screen, in colour only on a terminal.
pub fn show(text: &str) -> Result<()> {
    finish(anstream::stdout().write_all(text.as_bytes()))
}

/// Writes CSV or JSON: byte for byte, except that a terminal gets no control codes.
pub fn emit(content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let stdout = io::stdout().lock();
    let stream: Box<dyn Write> =
        if stdout.is_terminal() { Box::new(anstream::StripStream::new(stdout)) } else { Box::new(stdout) };
    let mut out = BufWriter::new(stream);
    finish(content(&mut out).and_then(|()| out.flush()))
}

/// A closed pipe means that the reader has had enough.
fn finish(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {error}"))
                .cure("check where it is sent, and the disk"))
        }
        _ => Ok(()),
    }
}

/// A bar that appears on a terminal once the work has run for a while, and is wiped when dropped.
pub struct Progress {
    bar: ProgressBar,
    is_wanted: bool,
}

impl Progress {
    pub fn new(quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} fits, {eta} left");
        let bar = ProgressBar::hidden().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar, is_wanted: !quiet && io::stderr().is_terminal() }
    }

    /// What to give `Study::on_progress`.
    pub fn reporter(&self) -> impl Fn(usize, usize) + Send + Sync + 'static {
        let (bar, is_wanted, start) = (self.bar.clone(), self.is_wanted, Instant::now());
        move |done, total| {
            if is_wanted && bar.is_hidden() && start.elapsed() > PATIENCE {
                bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(state.pos().max(done as u64));
            });
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
