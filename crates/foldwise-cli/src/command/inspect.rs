//! `foldwise inspect`.

use std::path::PathBuf;

use clap::Args;
use foldwise::{Result, Spec};
use foldwise_study::internal::without_pipeline;

use crate::options::{DesignOptions, RunOptions, Status, TableOptions};
use crate::request::Flags;

/// Show each feature's shape, what each transform would do to it, and which steps to use
///
/// It also shows how the file was read. A column with a role, such as --target or --group, is no
/// feature, and the advice never looks at it.
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise inspect patients.xlsx --target diagnosis --model knn
  foldwise inspect counts.txt.gz --samples samples.csv --out features.html
  foldwise inspect houses.tsv --features 'Lot Area'")]
pub struct Inspect {
    #[command(flatten)]
    table: TableOptions,
    #[command(flatten)]
    design: DesignOptions,
    /// The model to give advice for, or pca or kmeans [default: ridge]
    #[arg(long, value_name = "TEXT", help_heading = "Pipeline")]
    model: Option<String>,
    /// Also write a page that draws each feature before and after each transform
    #[arg(long, visible_alias = "report", value_name = "PAGE.html", help_heading = "Run")]
    out: Option<PathBuf>,
    /// Print every feature as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    run: RunOptions,
}

impl Inspect {
    /// The file may hold any of `other_keys`.
    pub fn run(&self, other_keys: &[&str]) -> Result<Status> {
        let Self { table, design, model, out, json, run } = self;
        let mut request = Flags { table, design, pipeline: (), run, out, json: *json }.resolve(other_keys)?;
        let model = model.clone().or(request.config.model.clone());
        let model = model.as_deref().unwrap_or(Spec::DEFAULT_MODEL);
        request.config = without_pipeline(request.config);
        let inspect = || {
            request.report_with_page(request.out.as_deref(), |analysis| Ok(analysis.inspect(model)?.report))
        };
        request.run.on_threads(inspect)
    }
}
