//! `foldwise transform`.

use clap::Args;
use foldwise::{Field, Result, Table};
use foldwise_io::write::{Output, check_beside_ids};

use crate::options::{NewData, Status};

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
    pub new: NewData,
}

impl Transform {
    pub fn run(&self) -> Result<Status> {
        let (new, to) = (&self.new, self.new.destinations()?);
        let mut saved = new.open()?;
        if self.inverse {
            // The input is foldwise's own output, in which a marker such as -1 is a real value.
            saved.1 = Default::default();
        }
        let fields = if self.inverse { saved.0.outputs() } else { saved.0.transform_needs() };
        check_beside_ids(
            if self.inverse { saved.0.inputs() } else { saved.0.outputs() }.iter().map(Field::name),
        )
        .map_err(|error| new.in_model(error))?;
        let apply = |table: &Table| match self.inverse {
            true => saved.0.inverse(table).map(|table| (table, Vec::new(), None)),
            false => {
                saved.0.transform(table).map(|applied| (applied.output, applied.warnings, applied.shift))
            }
        };
        let warnings = new.convert((&saved, &fields), &to, apply, |_, output| Output::Table(output))?;
        Ok(new.run.warn(&warnings, usize::MAX))
    }
}
