//! `foldwise fit`.

use std::path::PathBuf;

use clap::Args;
use foldwise::{Error, Result};
use foldwise_io::write::Destination;
use foldwise_study::internal::if_exists;

use crate::options::{DesignOptions, PipelineOptions, RunOptions, Status, TableOptions};
use crate::request::{Flags, Request};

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
    table: TableOptions,
    #[command(flatten)]
    design: DesignOptions,
    #[command(flatten)]
    pipeline: PipelineOptions,
    /// Where to save the model
    #[arg(long, value_name = "MODEL.json", required_unless_present = "config", help_heading = "Run")]
    out: Option<PathBuf>,
    /// Print what was fitted as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    run: RunOptions,
}

impl Fit {
    pub fn run(&self) -> Result<Status> {
        let Self { table, design, pipeline, out, json, run } = self;
        let request = Flags { table, design, pipeline, run, out, json: *json }.resolve(&[])?;
        request.run.on_threads(|| fit(&request))
    }
}

fn fit(request: &Request) -> Result<Status> {
    let no_out = || Error::new("the model has nowhere to go").cure("name a file with --out");
    let out = request.out.as_ref().ok_or_else(no_out)?;
    Destination::check(out, request.run.force, &request.inputs())?;
    let (fit, shown) = request.analyse(usize::MAX, |analysis| analysis.fit())?;
    fit.model.save(out, if_exists(request.run.force))?;
    request.conclude_saved(&fit.report, &shown, &out.display().to_string())
}
