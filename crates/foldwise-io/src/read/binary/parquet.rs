//! Parquet.

use std::fs::File;
use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Fields, Schema, SchemaRef};
use bytes::Bytes;
use foldwise::{Column, Error, Result};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Compression;
use parquet::file::metadata::RowGroupMetaData;

use super::arrow;
use super::damage::{contained, damaged};
use crate::read::limits::Budget;
use crate::read::note::Note;

/// About how many cells are decoded at once.
const BATCH_CELLS: usize = 1 << 22;

pub(super) fn decode(
    content: &Bytes,
    budget: &mut Budget,
    notes: &mut Vec<Note>,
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

/// A file that is decoded a batch of rows at a time.
pub(in crate::read) struct ParquetBatches {
    reader: ParquetRecordBatchReader,
    schema: SchemaRef,
    kept: Vec<usize>,
    done: usize,
    pub rows: usize,
}

impl ParquetBatches {
    /// A batch has about `size` bytes of numbers.
    pub fn open(file: File, size: usize, notes: &mut Vec<Note>) -> Result<Self> {
        contained(|| {
            let metadata = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new()).map_err(damaged)?;
            let (schema, groups) = (metadata.schema().clone(), metadata.metadata().row_groups());
            let kept = arrow::readable(&schema, notes)?;
            // Pages are unpacked one at a time, so a column's size is no bar.
            groups.iter().try_for_each(|group| check(group, &Budget::new(usize::MAX)))?;
            let rows = metadata.metadata().file_metadata().num_rows().try_into().map_err(damaged)?;
            let projection = ProjectionMask::roots(metadata.parquet_schema(), kept.iter().copied());
            let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(file, simplified(metadata))
                .with_projection(projection)
                .with_batch_size((size / size_of::<f64>() / kept.len()).max(1));
            Ok(Self { reader: reader.build().map_err(damaged)?, schema, kept, done: 0, rows })
        })
    }

    pub fn next(&mut self, max_memory: usize) -> Result<Option<Vec<(String, Column)>>> {
        contained(|| {
            let Some(batch) = self.reader.next().transpose().map_err(damaged)? else {
                return if self.done == self.rows {
                    Ok(None)
                } else {
                    Err(damaged("its rows are not those that it declares"))
                };
            };
            let span = self.done..self.done + batch.num_rows();
            self.done = span.end;
            let (batch, budget) = ([Ok(batch)].into_iter(), &mut Budget::new(max_memory));
            arrow::some_rows(&self.schema, &self.kept, (span, self.rows), batch, budget).map(Some)
        })
    }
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
