//! `foldwise inspect`.

use std::path::PathBuf;

use clap::Args;
use foldwise::{Result, Spec};
use foldwise_io::run::write_json;
use foldwise_io::write::Destination;

use crate::console;
use crate::describe::Inspected;
use crate::options::{DesignOptions, RunOptions, Status, TableOptions};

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
    /// The model to give advice for, or pca or kmeans
    #[arg(long, value_name = "TEXT", default_value = Spec::DEFAULT_MODEL, help_heading = "Pipeline")]
    model: String,
    /// Also write a page that draws each feature before and after each transform
    #[arg(long, value_name = "PAGE.html", help_heading = "Run")]
    out: Option<PathBuf>,
    /// Print every feature as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

impl Inspect {
    pub fn run(&self) -> Result<Status> {
        let out = self
            .out
            .as_ref()
            .map(|out| Destination::check(out, self.run.force, &self.table.inputs()))
            .transpose()?;
        let data = self
            .design
            .read(self.table.reading(self.run.max_memory()), |options| self.table.read(options))?;
        self.run.note(&data.notes);
        let inspected = Inspected::new(&data, &self.model)?;
        if let Some(out) = out {
            out.write(|out| out.write_all(inspected.page().as_bytes()))?;
        }
        match self.json {
            true => console::emit(|out| write_json(out, &inspected))?,
            false => console::show(&inspected.screen())?,
        }
        Ok(self.run.warn(&inspected.inspection.warnings, usize::MAX))
    }
}
