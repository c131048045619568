//! `foldwise prepare`.

use std::path::PathBuf;

use clap::Args;
use foldwise::{Error, Result};
use foldwise_io::read::{Note, NoteKind};
use foldwise_io::run::RunFolder;
use foldwise_study::internal::if_exists;

use crate::options::{DesignOptions, PipelineOptions, RunOptions, Status, TableOptions};
use crate::request::{Flags, Request};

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
    table: TableOptions,
    #[command(flatten)]
    design: DesignOptions,
    #[command(flatten)]
    pipeline: PipelineOptions,
    /// The folder for repeat-R/fold-F/training.csv and held-out.csv
    #[arg(long, value_name = "DIR", required_unless_present = "config", help_heading = "Run")]
    out: Option<PathBuf>,
    /// Print what was written as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    run: RunOptions,
}

impl Prepare {
    pub fn run(&self) -> Result<Status> {
        let Self { table, design, pipeline, out, json, run } = self;
        let request = Flags { table, design, pipeline, run, out, json: *json }.resolve(&[])?;
        request.run.on_threads(|| prepare(&request))
    }
}

fn prepare(request: &Request) -> Result<Status> {
    let no_out = || Error::new("the tables have nowhere to go").cure("name a folder with --out");
    let out = request.out.as_ref().ok_or_else(no_out)?;
    RunFolder::check(out, request.run.force)?;
    let (preparation, shown) = request.analyse(usize::MAX, |analysis| analysis.prepare())?;
    if request.config.target_steps.is_some() {
        request.run.note(&[Note::new(NoteKind::Remark, "wrote the target without its --target-steps")]);
    }
    preparation.save(out, if_exists(request.run.force))?;
    let folder = out.display().to_string();
    let tables = format!("{}/repeat-R/fold-F/training.csv and held-out.csv", folder.trim_end_matches('/'));
    request.conclude_saved(&preparation.report(), &shown, &tables)
}
