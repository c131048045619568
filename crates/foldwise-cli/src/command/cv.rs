//! `foldwise cv`.

use std::path::PathBuf;

use clap::Args;
use foldwise::{Result, Study};
use foldwise_io::run::{RunFolder, write_json};
use foldwise_report::LINES;

use crate::console;
use crate::describe::{add_warnings, describe};
use crate::options::{RunOptions, Status, StudyOptions};

/// Cross-validate a pipeline, learning everything afresh inside each fold
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise cv patients.csv --target diagnosis
  foldwise cv counts.txt.gz --samples sheet.txt --target status --group subject \\
      --steps 'cpm, expressed, log2(offset=1), zscore, select(k=10|50|200)'
  foldwise cv houses.tsv --target price --target-steps log --model 'lasso|boost' --out run
  foldwise cv --config run/study.toml --seed 1")]
pub struct Cv {
    #[command(flatten)]
    pub study: StudyOptions,
    /// Keep report.html, the predictions, the folds and every fold's parameters in this folder
    #[arg(long, value_name = "RUN", help_heading = "Run")]
    out: Option<PathBuf>,
    /// Print every score and warning as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

impl Cv {
    pub fn run(&self) -> Result<Status> {
        self.study.require_target()?;
        let folder = self.out.as_ref().map(|out| RunFolder::check(out, self.run.force)).transpose()?;
        let (mut run, data, noted) = self.study.carry_out(&self.run, Study::cv)?;
        add_warnings(&mut run.summary.warnings, &data);
        folder.iter().try_for_each(|folder| self.study.save(folder, &run, &data))?;
        if self.json {
            console::emit(|out| write_json(out, &run.summary))?;
            return Ok(self.run.warn(&run.summary.warnings, usize::MAX));
        }
        let screen = foldwise_report::scores(&run.summary, describe(&data));
        console::show(&screen)?;
        Ok(self.run.warn(&run.summary.warnings, LINES.saturating_sub(noted + screen.lines().count())))
    }
}
