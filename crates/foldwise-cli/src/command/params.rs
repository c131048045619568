//! `foldwise params`.

use std::io;
use std::path::PathBuf;

use clap::Args;
use foldwise::Result;
use foldwise::internal::words::quoted;
use foldwise_io::parameters::{Filter, Parameters};
use foldwise_io::run::PARAMETER_COLUMNS;
use foldwise_io::write::CsvWriter;
use foldwise_study::internal::default_memory;

use crate::console;
use crate::options::Status;

/// Print what a run's folds, or a saved model, learned, as CSV
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise params run --step zscore --column 'mean radius'
  foldwise params run --repeat 1 --fold 3
  foldwise params model.json --step ridge
  foldwise params model.json --original-units")]
pub struct Params {
    /// A run folder from `cv --out`, or a model from `fit`
    #[arg(value_name = "RUN|MODEL")]
    path: PathBuf,
    /// Only this repeat
    #[arg(long, value_name = "N")]
    repeat: Option<String>,
    /// Only this fold, in each repeat
    #[arg(long, allow_hyphen_values = true)]
    fold: Option<String>,
    /// Only this step or model; the second of two alike is zscore#2
    #[arg(long)]
    step: Option<String>,
    /// Only this column; a glob is allowed
    #[arg(long, value_name = "COL")]
    column: Option<String>,
    /// Print a linear model's equation, with its scalers folded in, and its odds or hazard ratios
    #[arg(long)]
    original_units: bool,
}

impl Params {
    pub fn run(&self) -> Result<Status> {
        let parameters = self.open()?;
        let filter = Filter::new(
            [&self.repeat, &self.fold, &self.step, &self.column].map(Option::as_deref),
            &parameters,
        )?;
        let mut read = Ok(());
        console::emit(|out| {
            let (mut csv, mut written) = (CsvWriter::new(out, b','), io::Result::Ok(()));
            csv.texts(PARAMETER_COLUMNS)?.end_row()?;
            read = parameters.visit(|row| {
                if filter.keeps(&row) {
                    written = csv.texts(row.texts).and_then(|csv| csv.number(row.value)?.end_row());
                }
                written.is_ok()
            });
            written.and_then(|()| csv.finish())
        })?;
        read.map(|()| Status::Done)
    }

    fn open(&self) -> Result<Parameters> {
        if !self.original_units {
            return Parameters::open(&self.path, default_memory());
        }
        let (equation, positive) = Parameters::in_original_units(&self.path, default_memory())?;
        if let Some(class) = positive {
            let note = format!("a positive coefficient counts toward the class {}", quoted(&class));
            console::say(&foldwise_report::notes(&[note]));
        }
        Ok(equation)
    }
}
