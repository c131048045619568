//! `foldwise cv`.

use std::path::PathBuf;

use clap::Args;
use foldwise::Result;
use foldwise_io::run::RunFolder;
use foldwise_report::LINES;
use foldwise_study::internal::{ReportExt, if_exists, require_target};

use crate::console;
use crate::options::{DesignOptions, PipelineOptions, RunOptions, Status, TableOptions};
use crate::request::{Flags, Request};

/// The usual height of the scores, and a line for the warnings that follow them.
const LATER_LINES: usize = 14;

/// Cross-validate a pipeline, learning everything afresh inside each fold
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise cv patients.csv --target diagnosis
  foldwise cv counts.txt.gz --samples sheet.txt --target status --group subject \\
      --steps 'cpm, expressed, log2(offset=1), zscore, select(k=10|50|200)'
  foldwise cv houses.tsv --target price --target-steps log --model 'lasso|boost' --out run
  foldwise cv cohort.csv --target years --event died --horizon 5 --model elasticnet
  foldwise cv --config run/study.toml --seed 1")]
pub struct Cv {
    #[command(flatten)]
    table: TableOptions,
    #[command(flatten)]
    design: DesignOptions,
    #[command(flatten)]
    pipeline: PipelineOptions,
    /// Keep report.html, the predictions, the folds and every fold's parameters in this folder
    #[arg(long, value_name = "RUN", help_heading = "Run")]
    out: Option<PathBuf>,
    /// Print every score and warning as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    run: RunOptions,
}

impl Cv {
    pub fn run(&self) -> Result<Status> {
        let Self { table, design, pipeline, out, json, run } = self;
        let request = Flags { table, design, pipeline, run, out, json: *json }.resolve(&[])?;
        request.run.on_threads(|| cv(&request))
    }
}

fn cv(request: &Request) -> Result<Status> {
    let Request { out, run, json, .. } = request;
    require_target(&request.config)?;
    if let Some(out) = out {
        RunFolder::check(out, run.force)?;
    }
    let room = if *json { usize::MAX } else { LINES };
    let (validation, shown) = request.analyse(room - LATER_LINES, |analysis| analysis.cv())?;
    if let Some(out) = out {
        validation.save(out, if_exists(run.force))?;
    }
    let report = validation.report();
    console::present(&report, *json)?;
    let room = room.saturating_sub(shown.lines + report.styled().lines().count());
    Ok(run.warn_after(report.warnings(), &shown, room))
}
