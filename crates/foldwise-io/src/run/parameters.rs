//! `parameters.parquet`: every value that every fold learned.

use std::fs::File;
use std::io;
use std::path::Path;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type, Int64Type};
use foldwise::{Fold, Result};
use parquet::arrow::arrow_reader::{ArrowReaderOptions, ParquetRecordBatchReaderBuilder};

use super::files::{self, PARAMETERS};
use super::long::{BATCH, Long};
use super::provenance::Provenance;
use crate::file_error;

/// The columns of the table of parameters.
pub const PARAMETER_COLUMNS: [&str; 6] = ["repeat", "fold", "step", "column", "parameter", "value"];

/// One learned value.
#[derive(Debug, Clone, Copy)]
pub struct ParameterRow<'a> {
    /// Its repeat, fold, step, column and parameter. One that does not apply is empty.
    pub texts: [&'a str; 5],
    /// The value.
    pub value: f64,
}

pub(super) fn write<T>(file: &mut (dyn io::Write + Send), folds: &[Fold<T>]) -> io::Result<()> {
    let mut table = Long::new(file, &PARAMETER_COLUMNS)?;
    for fold in folds {
        for row in fold.parameters.iter() {
            let texts = [Some(fold.name.as_str()), Some(row.step), row.column, Some(&row.name)];
            table.line(fold.repeat, texts, [Some(row.value)])?;
        }
    }
    table.finish()
}

/// Calls `visit` with each line of the parameters of the run in `folder`, until it returns false.
pub(crate) fn read_parameters(folder: &Path, mut visit: impl FnMut(ParameterRow<'_>) -> bool) -> Result<()> {
    Provenance::read(folder).map_err(|error| error.at(folder.display().to_string()))?;
    let path = folder.join(PARAMETERS);
    let damaged = |reason: &dyn std::fmt::Display| files::damaged(&path, reason);
    let file = File::open(&path).map_err(|error| file_error(&path, "read", &error))?;
    // Another library may have saved the file again, with Arrow types of its own.
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let reader = ParquetRecordBatchReaderBuilder::try_new_with_options(file, options)
        .and_then(|builder| builder.with_batch_size(BATCH).build());
    for batch in reader.map_err(|error| damaged(&error))? {
        let batch = batch.map_err(|error| damaged(&error))?;
        let columns = || {
            let texts =
                [1, 2, 3, 4].map(|at| batch.column_by_name(PARAMETER_COLUMNS[at])?.as_string_opt::<i32>());
            let repeats = batch.column_by_name("repeat")?;
            let widened = || Some(repeats.as_primitive_opt::<Int32Type>()?.unary(i64::from));
            let repeats = repeats.as_primitive_opt::<Int64Type>().cloned().or_else(widened)?;
            let values = batch.column_by_name("value")?.as_primitive_opt::<Float64Type>()?;
            Some((repeats, texts[0]?, texts[1]?, texts[2]?, texts[3]?, values))
        };
        let (repeats, folds, steps, columns, names, values) =
            columns().ok_or_else(|| damaged(&"a column is wrong"))?;
        for (at, column) in columns.iter().enumerate() {
            let repeat = repeats.value(at).to_string();
            let texts =
                [&repeat, folds.value(at), steps.value(at), column.unwrap_or_default(), names.value(at)];
            if !visit(ParameterRow { texts, value: values.value(at) }) {
                return Ok(());
            }
        }
    }
    Ok(())
}
