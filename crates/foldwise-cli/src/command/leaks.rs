//! `foldwise leaks`.

use clap::Args;
use foldwise::Result;
use foldwise_io::run::write_json;

use crate::console::{self, Progress};
use crate::options::{RunOptions, Status, StudyOptions};

/// Show what each common shortcut would have reported on these data
///
/// It takes the options of `cv`, runs the honest pipeline, and then runs it wrongly in each way that
/// applies, on the same folds where it can. The leaky fits are never saved.
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise leaks patients.csv --target diagnosis --group subject --steps 'zscore, select(k=50)'
  foldwise leaks --config run/study.toml")]
pub struct Leaks {
    #[command(flatten)]
    study: StudyOptions,
    /// Print the scores and gaps as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

impl Leaks {
    pub fn run(&self) -> Result<Status> {
        self.study.require_target()?;
        let (study, data) = self.study.load(self.run.max_memory())?;
        self.run.note(&data.notes);
        let progress = Progress::new(self.run.quiet);
        let mut leaks = study.on_progress(progress.reporter()).leaks()?;
        drop(progress);
        super::add_warnings(&mut leaks.warnings, &data);
        match self.json {
            true => console::emit(|out| write_json(out, &leaks))?,
            false => console::show(&foldwise_report::leaks(&leaks, super::describe(&data)))?,
        }
        Ok(self.run.warn(&leaks.warnings, usize::MAX))
    }
}
