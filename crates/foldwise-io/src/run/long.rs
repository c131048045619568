//! Parquet tables with a line for each value of each fold, which can run to many millions.

use std::io;
use std::sync::Arc;

use arrow_array::builder::{Float64Builder, Int32Builder, StringBuilder};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};

pub(super) const BATCH: usize = 65_536;

/// A writer of `repeat`, then columns of text, then columns of numbers.
pub(super) struct Long<'a, const TEXTS: usize, const NUMBERS: usize> {
    writer: ArrowWriter<&'a mut (dyn io::Write + Send)>,
    schema: Arc<Schema>,
    repeats: Int32Builder,
    texts: [StringBuilder; TEXTS],
    numbers: [Float64Builder; NUMBERS],
}

impl<'a, const TEXTS: usize, const NUMBERS: usize> Long<'a, TEXTS, NUMBERS> {
    pub fn new(file: &'a mut (dyn io::Write + Send), names: &[&str]) -> io::Result<Self> {
        let types =
            [vec![DataType::Int32], vec![DataType::Utf8; TEXTS], vec![DataType::Float64; NUMBERS]].concat();
        let fields = names.iter().zip(types).map(|(name, kind)| Field::new(*name, kind, true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(Default::default()))
            .set_statistics_enabled(EnabledStatistics::None);
        let properties = names[1 + TEXTS..].iter().fold(properties, |properties, &name| {
            properties.set_column_dictionary_enabled(name.into(), false)
        });
        Ok(Self {
            writer: ArrowWriter::try_new(file, schema.clone(), Some(properties.build()))?,
            schema,
            repeats: Int32Builder::new(),
            texts: std::array::from_fn(|_| StringBuilder::new()),
            numbers: std::array::from_fn(|_| Float64Builder::new()),
        })
    }

    pub fn line(
        &mut self,
        repeat: usize,
        texts: [Option<&str>; TEXTS],
        numbers: [Option<f64>; NUMBERS],
    ) -> io::Result<()> {
        self.repeats.append_value(repeat as i32);
        self.texts.iter_mut().zip(texts).for_each(|(column, cell)| column.append_option(cell));
        self.numbers.iter_mut().zip(numbers).for_each(|(column, cell)| column.append_option(cell));
        if self.repeats.values_slice().len() < BATCH { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut arrays: Vec<ArrayRef> = vec![Arc::new(self.repeats.finish())];
        arrays.extend(self.texts.iter_mut().map(|column| Arc::new(column.finish()) as ArrayRef));
        arrays.extend(self.numbers.iter_mut().map(|column| Arc::new(column.finish()) as ArrayRef));
        self.writer
            .write(&RecordBatch::try_new(self.schema.clone(), arrays).map_err(io::Error::other)?)
            .map_err(plain)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        self.writer.close().map(drop).map_err(plain)
    }
}

/// Keeps the kind of an I/O error, so that a full disk is called one.
fn plain(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(error) => error.downcast().map_or_else(io::Error::other, |error| *error),
        other => other.into(),
    }
}
