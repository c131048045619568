//! `foldwise prepare`.

use std::path::PathBuf;

use clap::Args;
use foldwise::{Error, Result};
use foldwise_io::read::{Note, NoteKind};
use foldwise_io::run::RunFolder;

use crate::console::{self, Progress};
use crate::describe::{add_warnings, describe};
use crate::options::{RunOptions, Status, StudyOptions};

/// Write each fold's transformed training and held-out tables, for a model in R or elsewhere
///
/// It takes the options of `cv`, and makes the same folds. The model serves only to choose between
/// steps written with |. The target is written as it was read.
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise prepare patients.csv --target diagnosis --steps 'impute, yeojohnson' --out folds
  foldwise prepare --config run/study.toml --out folds")]
pub struct Prepare {
    #[command(flatten)]
    study: StudyOptions,
    /// The folder for repeat-R/fold-F/training.csv and held-out.csv
    #[arg(long, value_name = "DIR", required_unless_present = "config", help_heading = "Run")]
    out: Option<PathBuf>,
    /// Print what was written as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

impl Prepare {
    pub fn run(&self) -> Result<Status> {
        let no_out = || Error::new("the tables have nowhere to go").cure("name a folder with --out");
        let out = self.out.as_ref().ok_or_else(no_out)?;
        let folder = RunFolder::check(out, self.run.force)?;
        let (study, mut data) = self.study.load(self.run.max_memory())?;
        if self.study.target_steps.is_some() {
            let remark =
                foldwise::message!("wrote the target without its {}", foldwise::internal::Key::TargetSteps);
            data.notes.push(Note::new(NoteKind::Remark, remark));
        }
        self.run.note(&data.notes);
        let progress = Progress::new(self.run.quiet);
        let mut prepared = study.on_progress(progress.reporter()).prepare()?;
        drop(progress);
        add_warnings(&mut prepared.warnings, &data);
        folder.save_prepared(&prepared, &data, &self.study.record(&data, &prepared.design, None)?)?;

        if self.json {
            let json = serde_json::json!({
                "format": 1, "rows": prepared.table.rows(), "features": prepared.table.width(),
                "steps": prepared.spec.steps(), "design": prepared.design, "warnings": prepared.warnings,
            });
            console::emit(|out| writeln!(out, "{json:#}"))?;
        } else {
            console::show(&foldwise_report::prepared(
                &prepared,
                describe(&data),
                &out.display().to_string(),
            ))?;
        }
        Ok(self.run.warn(&prepared.warnings, usize::MAX))
    }
}
