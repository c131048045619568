//! `foldwise adapt`.

use std::path::PathBuf;

use clap::Args;
use foldwise::Result;
use foldwise::internal::Worded;
use foldwise_io::write::Destination;
use foldwise_study::internal::{if_exists, inputs, open_model};

use crate::console;
use crate::options::{LayoutOptions, RunOptions, Status};
use crate::spelling::as_flag;

/// Teach a saved model a new batch from unlabelled reference rows, and save a new model
///
/// It serves zscore(by=), robust(by=) and combat. The batches that the model knew, the other steps and the
/// coefficients do not change. The reference rows should have the training rows' mix of outcomes.
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise adapt model.json reference.csv --out adapted.json
  foldwise adapt model.json genes.csv --samples sheet.csv --where use=reference --out adapted.json")]
pub struct Adapt {
    /// A model saved by `foldwise fit`
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// Samples of the new batch, in any format, with the column that names their batch
    #[arg(value_name = "REFERENCE")]
    data: PathBuf,
    /// The column that names the rows [default: as in training]
    #[arg(long, value_name = "COL", help_heading = "Table")]
    id: Option<String>,
    #[command(flatten)]
    layout: LayoutOptions,
    /// Where to save the new model
    #[arg(long, value_name = "MODEL.json", help_heading = "Run")]
    out: PathBuf,
    /// Print what was learned as one JSON object
    #[arg(long, help_heading = "Run")]
    json: bool,
    #[command(flatten)]
    pub run: RunOptions,
}

impl Adapt {
    pub fn run(&self) -> Result<Status> {
        let mut config = self.layout.of_new_rows(&self.data, self.run.max_memory)?;
        config.id = self.id.clone();
        Destination::check(&self.out, self.run.force, &[inputs(&config), vec![&self.model]].concat())?;
        let adapted = open_model(&self.model, config.max_memory.unwrap_or(usize::MAX))?.adapt(&config)?;
        self.run.note(&adapted.notes);
        adapted.model.save(&self.out, if_exists(self.run.force))?;
        console::present(&adapted.report, self.json)?;
        if !self.json {
            console::show(&foldwise_report::saved(&self.out.display().to_string()))?;
        }
        Ok(self.run.warn(&adapted.report.warnings().to_vec().spelled(as_flag), usize::MAX))
    }
}
