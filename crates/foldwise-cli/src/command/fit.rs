//! `foldwise fit`.

use std::path::PathBuf;

use clap::Args;
use foldwise::{Error, Result, Study};
use foldwise_io::model::{self, Origin};
use foldwise_io::read::{Note, NoteKind};
use foldwise_io::write::Destination;

use crate::console;
use crate::describe::{add_warnings, describe};
use crate::options::{RunOptions, Status, StudyOptions};

/// Fit a pipeline on all rows and save it
///
/// It takes the options of `cv`, so that one --config serves both. Groups, the seed and the inner
/// folds shape the tuning. A fold or holdout column is kept out of the features, and every row trains.
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise fit patients.csv --target diagnosis --out model.json
  foldwise fit --config run/study.toml --out model.json
  foldwise fit table.csv --steps 'log1p, robust' --out steps.json")]
pub struct Fit {
    #[command(flatten)]
    study: StudyOptions,
    /// Where to save the model
    #[arg(long, value_name = "MODEL.json", required_unless_present = "config", help_heading = "Run")]
    out: Option<PathBuf>,
    /// Print what was fitted as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

impl Fit {
    pub fn run(&self) -> Result<Status> {
        let no_out = || Error::new("the model has nowhere to go").cure("name a file with --out");
        let out = self.out.as_ref().ok_or_else(no_out)?;
        let destination = Destination::check(out, self.run.force, &self.study.table.inputs())?;
        let (mut fit, data, _) = self.study.carry_out(&self.run, Study::fit)?;
        if data.holdout.is_some() {
            let remark = foldwise::message!(
                "fitted on every row, those that {} marks too",
                foldwise::internal::Key::Holdout
            );
            self.run.note(&[Note::new(NoteKind::Remark, remark)]);
        }
        add_warnings(&mut fit.warnings, &data);

        let (input, spec) = (describe(&data), fit.output.spec());
        let screen = foldwise_report::fitted(&fit.output, input, &out.display().to_string());
        let json = serde_json::json!({
            "format": 1, "rows": fit.output.training_rows(), "features": data.columns().width(),
            "steps": spec.steps(), "target_steps": spec.target_steps(), "model": spec.model(), "warnings": fit.warnings,
        });
        let origin = Origin::new(&data, &self.study.table.layout.na, self.study.design.seed);
        model::save(&origin.attach(fit.output)?, &destination)?;
        if self.json {
            console::emit(|out| writeln!(out, "{json:#}"))?
        } else {
            console::show(&screen)?
        }
        Ok(self.run.warn(&fit.warnings, usize::MAX))
    }
}
