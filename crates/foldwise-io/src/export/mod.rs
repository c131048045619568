//! A fitted pipeline for other runtimes. Both writers read its formula, and know no step or model.

mod cells;
mod onnx;
mod sql;

pub use onnx::onnx;
pub use sql::{Dialect, Query, Sql, sql};

use foldwise::internal::{self, Formula, Outputs};
use foldwise::{Error, Fitted, Result};

/// The cure for what neither export can do.
const USE_FOLDWISE: &str = "apply the model with foldwise";

fn formula(fitted: &Fitted) -> Result<Formula> {
    let formula = internal::formula(fitted)?;
    if matches!(&formula.outputs, Outputs::Transformed(columns) if columns.is_empty()) {
        return Err(Error::new("the steps leave no column to export").cure("fit on features that vary"));
    }
    Ok(formula)
}
