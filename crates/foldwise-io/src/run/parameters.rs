//! `parameters.parquet`: every value that every fold learned.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use arrow_array::builder::{Float64Builder, Int32Builder, StringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int32Type};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema};
use foldwise::{Fold, Parameter, Result};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::Compression;
use parquet::file::properties::{EnabledStatistics, WriterProperties};

use super::PARAMETERS;
use super::provenance::Provenance;
use crate::file_error;
use crate::parameters::{Parameters, Row};

const BATCH: usize = 65_536;

fn schema() -> Arc<Schema> {
    let types =
        [DataType::Int32, DataType::Utf8, DataType::Utf8, DataType::Utf8, DataType::Utf8, DataType::Float64];
    let field = |(name, kind)| Field::new(name, kind, name == "column");
    Arc::new(Schema::new(Parameters::NAMES.into_iter().zip(types).map(field).collect::<Vec<_>>()))
}

pub(super) fn write<T>(file: &mut (dyn io::Write + Send), folds: &[Fold<T>]) -> io::Result<()> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(Default::default()))
        .set_column_dictionary_enabled("value".into(), false)
        .set_statistics_enabled(EnabledStatistics::None)
        .build();
    let mut writer = ArrowWriter::try_new(file, schema(), Some(properties))?;
    let mut rows =
        folds.iter().flat_map(|fold| fold.parameters.iter().map(move |row| (fold, row))).peekable();
    while rows.peek().is_some() {
        writer.write(
            &RecordBatch::try_new(schema(), arrays(rows.by_ref().take(BATCH))).map_err(io::Error::other)?,
        )?;
    }
    writer.close()?;
    Ok(())
}

fn arrays<'a, T: 'a>(rows: impl Iterator<Item = (&'a Fold<T>, Parameter<'a>)>) -> Vec<ArrayRef> {
    let (mut repeats, mut values) = (Int32Builder::new(), Float64Builder::new());
    let mut texts: [StringBuilder; 4] = Default::default();
    for (fold, row) in rows {
        repeats.append_value(fold.repeat as i32);
        let cells = [Some(fold.name.as_str()), Some(row.step), row.column, Some(&row.name)];
        texts.iter_mut().zip(cells).for_each(|(column, cell)| column.append_option(cell));
        values.append_value(row.value);
    }
    let texts = texts.map(|mut column| Arc::new(column.finish()) as ArrayRef);
    [Arc::new(repeats.finish()) as ArrayRef]
        .into_iter()
        .chain(texts)
        .chain([Arc::new(values.finish()) as _])
        .collect()
}

/// Calls `visit` with each line of the parameters of the run in `folder`, until it returns false.
pub(crate) fn read_parameters(folder: &Path, mut visit: impl FnMut(Row<'_>) -> bool) -> Result<()> {
    Provenance::read(folder).map_err(|error| error.at(folder.display().to_string()))?;
    let path = folder.join(PARAMETERS);
    let damaged = |reason: &dyn std::fmt::Display| super::damaged(&path, reason);
    let file = File::open(&path).map_err(|error| file_error(&path, "read", &error))?;
    let reader = ParquetRecordBatchReaderBuilder::try_new(file)
        .and_then(|builder| builder.with_batch_size(BATCH).build());
    for batch in reader.map_err(|error| damaged(&error))? {
        let batch = batch.map_err(|error| damaged(&error))?;
        let columns = || {
            let texts =
                [1, 2, 3, 4].map(|at| batch.column_by_name(Parameters::NAMES[at])?.as_string_opt::<i32>());
            let repeats = batch.column_by_name("repeat")?.as_primitive_opt::<Int32Type>()?;
            let values = batch.column_by_name("value")?.as_primitive_opt::<Float64Type>()?;
            Some((repeats, texts[0]?, texts[1]?, texts[2]?, texts[3]?, values))
        };
        let (repeats, folds, steps, columns, names, values) =
            columns().ok_or_else(|| damaged(&"a column is wrong"))?;
        for (at, column) in columns.iter().enumerate() {
            let repeat = repeats.value(at).to_string();
            let texts =
                [&repeat, folds.value(at), steps.value(at), column.unwrap_or_default(), names.value(at)];
            if !visit(Row { texts, value: values.value(at) }) {
                return Ok(());
            }
        }
    }
    Ok(())
}
