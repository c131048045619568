//! Parquet.

use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Fields, Schema};
use bytes::Bytes;
use foldwise::{Column, Error, Result};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Compression;
use parquet::file::metadata::RowGroupMetaData;

use super::arrow;
use super::damage::damaged;
use crate::read::limits::Budget;

/// About how many cells are decoded at once.
const BATCH_CELLS: usize = 1 << 22;

pub(super) fn decode(
    content: &Bytes,
    budget: &mut Budget,
    notes: &mut Vec<String>,
) -> Result<Vec<(String, Column)>> {
    let file = ArrowReaderMetadata::load(content, ArrowReaderOptions::new()).map_err(damaged)?;
    let schema = file.schema().clone();
    let kept = arrow::readable(&schema, notes)?;
    let mut rows = 0_usize;
    for group in file.metadata().row_groups() {
        check(group, budget)?;
        rows = rows.saturating_add(group.num_rows().try_into().map_err(damaged)?);
    }
    let projection = ProjectionMask::roots(file.parquet_schema(), kept.iter().copied());
    let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(content.clone(), simplified(file))
        .with_projection(projection)
        .with_batch_size((BATCH_CELLS / kept.len()).clamp(64, 8192))
        .build()
        .map_err(damaged)?;
    arrow::columns(&schema, &kept, rows, batches, budget)
}

fn check(group: &RowGroupMetaData, budget: &Budget) -> Result<()> {
    group.columns().iter().try_for_each(|chunk| {
        if matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO) {
            return Err(Error::new("it is compressed with Brotli or LZO, which foldwise does not read")
                .cure("write it with snappy, zstd, gzip or lz4"));
        }
        budget.allow(chunk.uncompressed_size() as f64, || format!("column {}", chunk.column_path()))
    })
}

/// Asks for each column in the type that is safest to decode.
fn simplified(file: ArrowReaderMetadata) -> ArrowReaderMetadata {
    let simplify = |field: &FieldRef| (**field).clone().with_data_type(simple(field.data_type()));
    let schema = Schema::new(file.schema().fields().iter().map(simplify).collect::<Fields>());
    let options = ArrowReaderOptions::new().with_schema(Arc::new(schema));
    ArrowReaderMetadata::try_new(file.metadata().clone(), options).unwrap_or(file)
}

fn simple(kind: &DataType) -> DataType {
    match kind {
        // A long string is then not copied for every row before it has been counted.
        DataType::Utf8 | DataType::LargeUtf8 => DataType::Utf8View,
        // The decoder panics when it rebuilds some dictionaries, such as one of booleans.
        DataType::Dictionary(_, levels) => simple(levels),
        other => other.clone(),
    }
}
