//! `foldwise transform`.

use clap::Args;
use foldwise::{Field, Result, Table};
use foldwise_io::write::{Output, check_beside_ids};
use foldwise_study::internal::{NewData, Purpose};

use crate::options::{NewRows, Status};

/// Apply a saved pipeline's steps to new rows, as CSV
#[derive(Debug, Args)]
#[command(before_help = "Examples:
  foldwise transform model.json new.csv --out scaled.csv
  foldwise transform model.json scaled.csv --inverse")]
pub struct Transform {
    /// Undo the steps. Dropped features stay out, and filled or clipped values stay as they are
    #[arg(long)]
    inverse: bool,
    #[command(flatten)]
    pub new: NewRows,
}

impl Transform {
    pub fn run(&self) -> Result<Status> {
        let to = self.new.destinations()?;
        let config = self.new.config()?;
        let model = self.new.open(&config)?;
        let fitted = model.fitted();
        let written = if self.inverse { fitted.inputs() } else { fitted.outputs() };
        check_beside_ids(written.iter().map(Field::name)).map_err(|error| self.new.blame_model(error))?;

        let purpose = if self.inverse { Purpose::Inverse } else { Purpose::Transform };
        let apply = |table: &Table| match self.inverse {
            true => fitted.inverse(table).map(|table| (table, Vec::new(), None)),
            false => fitted.transform(table).map(|applied| (applied.output, applied.warnings, applied.shift)),
        };
        let new = NewData::new(&model, &config, purpose)?;
        let warnings = self.new.convert(&new, &to, apply, |_, output| Output::Table(output))?;
        Ok(self.new.run.warn(&warnings, usize::MAX))
    }
}
