//! Tables as Parquet: doubles and strings, with null for a missing cell.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use foldwise::Column;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

/// About how many cells a row group holds, and so how much is buffered at once.
const GROUP_CELLS: usize = 1 << 24;

/// Writes named columns of one length. NaN and empty text become null.
pub fn parquet(out: &mut dyn Write, columns: &[(String, Column)]) -> io::Result<()> {
    let mut writer = Parquet::new(columns)?;
    writer.add(out, columns)?;
    writer.finish(out)
}

/// A file that is written some rows at a time.
//
// The encoder wants a writer that is `Send`, and would hide the kind of an I/O error. So it fills a
// buffer, which is emptied after each row group.
pub(super) struct Parquet(SerializedFileWriter<Vec<u8>>);

impl Parquet {
    /// For columns like these.
    pub fn new(columns: &[(String, Column)]) -> io::Result<Self> {
        let fields =
            columns.iter().map(|(name, column)| Ok(describe(name, column)?.0)).collect::<Result<_>>()?;
        let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(Self(SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties))?))
    }

    pub fn add(&mut self, out: &mut dyn Write, columns: &[(String, Column)]) -> io::Result<()> {
        let lengths: Vec<usize> =
            columns.iter().map(|(name, column)| Ok(describe(name, column)?.1)).collect::<Result<_>>()?;
        let rows = lengths.first().copied().unwrap_or(0);
        if lengths.iter().any(|&length| length != rows) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the columns differ in length"));
        }
        let step = (GROUP_CELLS / columns.len().max(1)).clamp(1 << 10, 1 << 20);
        for start in (0..rows).step_by(step) {
            let mut group = self.0.next_row_group()?;
            for (_, column) in columns {
                let chunk =
                    group.next_column()?.ok_or_else(|| io::Error::other("the schema lacks a column"))?;
                write_column(chunk, column, start..rows.min(start + step))?;
            }
            group.close()?;
            out.write_all(&std::mem::take(self.0.inner_mut()))?;
        }
        Ok(())
    }

    pub fn finish(self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.0.into_inner()?)
    }
}

/// A column's entry in the schema, and its length.
fn describe(name: &str, column: &Column) -> Result<(Arc<Type>, usize)> {
    let (physical, logical, length) = match column {
        Column::Numbers(values) => (Physical::DOUBLE, None, values.len()),
        Column::Text(texts) => (Physical::BYTE_ARRAY, Some(LogicalType::String), texts.len()),
        _ => return Err(unknown_kind()),
    };
    let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
    Ok((Arc::new(field.with_repetition(Repetition::OPTIONAL).build()?), length))
}

fn write_column(chunk: SerializedColumnWriter<'_>, column: &Column, rows: Range<usize>) -> Result<()> {
    match column {
        Column::Numbers(values) => {
            let cells = values[rows].iter().map(|&value| (!value.is_nan()).then_some(value));
            write_cells::<DoubleType>(chunk, cells)
        }
        Column::Text(texts) => {
            let cells = texts[rows].iter().map(|text| (!text.is_empty()).then(|| ByteArray::from(&**text)));
            write_cells::<ByteArrayType>(chunk, cells)
        }
        _ => Err(unknown_kind()),
    }
}

fn write_cells<T: DataType>(
    mut chunk: SerializedColumnWriter<'_>,
    cells: impl Iterator<Item = Option<T::T>>,
) -> Result<()> {
    let mut values = Vec::new();
    let mut is_present = Vec::new();
    for cell in cells {
        is_present.push(i16::from(cell.is_some()));
        values.extend(cell);
    }
    chunk.typed::<T>().write_batch(&values, Some(&is_present), None)?;
    chunk.close()
}

fn unknown_kind() -> ParquetError {
    ParquetError::General("a column holds neither numbers nor text".to_owned())
}
