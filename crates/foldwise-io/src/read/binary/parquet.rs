//! Parquet.

use std::fs::File;
use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Fields, Schema, SchemaRef};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use foldwise::internal::Rules;
use foldwise::{Error, Result};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ProjectionMask};
use parquet::basic::{Compression, LogicalType, Type};
use parquet::column::page::{Page, PageReader};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader, RowGroupMetaData};
use parquet::file::reader::ChunkReader;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::TypePtr;

use super::arrow::{Frame, Readable, UUID, check_integers};
use super::damage::{contained, damaged};
use crate::read::grid::{StoredType, StoredTypes};
use crate::read::limits::Budget;
use crate::read::note::Note;

/// About how many cells are decoded at once.
const BATCH_CELLS: usize = 1 << 22;
/// The writers whose dictionary pages keep a category's order: that of pandas and R, and that of polars. Others
/// list the levels as the rows bring them.
const KEEP_ORDER: [&str; 2] = ["parquet-cpp", "Polars"];

pub(super) fn decode(
    content: &Bytes,
    rules: Rules,
    budget: &mut Budget,
    notes: &mut Vec<Note>,
) -> Result<Frame> {
    let file = load(content)?;
    let mut readable = Readable::new(schema(&file), rules, notes)?;
    let mut rows = 0_usize;
    for group in file.metadata().row_groups() {
        check(group, budget)?;
        rows = rows.saturating_add(group.num_rows().try_into().map_err(damaged)?);
    }
    readable.types.extend(orders(&file, Arc::new(content.clone()))?);
    let projection = ProjectionMask::roots(file.parquet_schema(), readable.positions.iter().copied());
    let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(content.clone(), simplified(file))
        .with_projection(projection)
        .with_batch_size((BATCH_CELLS / readable.positions.len()).clamp(64, 8192))
        .build()
        .map_err(damaged)?;
    readable.read((0..rows, rows), batches, budget, notes)
}

/// A file that is decoded a batch of rows at a time.
pub(in crate::read) struct ParquetBatches {
    reader: ParquetRecordBatchReader,
    readable: Readable,
    done: usize,
    pub rows: usize,
}

impl ParquetBatches {
    /// A batch has about `size` bytes of numbers.
    pub fn open(file: File, size: usize, rules: Rules, notes: &mut Vec<Note>) -> Result<Self> {
        contained(|| {
            let metadata = load(&file)?;
            let mut readable = Readable::new(schema(&metadata), rules, notes)?;
            // Pages are unpacked one at a time, so a column's size is no bar.
            metadata
                .metadata()
                .row_groups()
                .iter()
                .try_for_each(|group| check(group, &Budget::new(usize::MAX)))?;
            readable.types.extend(orders(&metadata, Arc::new(file.try_clone().map_err(damaged)?))?);
            let rows = metadata.metadata().file_metadata().num_rows().try_into().map_err(damaged)?;
            let projection =
                ProjectionMask::roots(metadata.parquet_schema(), readable.positions.iter().copied());
            let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(file, simplified(metadata))
                .with_projection(projection)
                .with_batch_size((size / size_of::<f64>() / readable.positions.len()).max(1));
            Ok(Self { reader: reader.build().map_err(damaged)?, readable, done: 0, rows })
        })
    }

    pub fn next(&mut self, max_memory: usize, notes: &mut Vec<Note>) -> Result<Option<Frame>> {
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
            let budget = &mut Budget::new(max_memory);
            self.readable.read((span, self.rows), [Ok(batch)].into_iter(), budget, notes).map(Some)
        })
    }
}

/// The file's metadata. If only its Arrow schema fails to load, the error names the type at fault.
fn load(input: &impl ChunkReader) -> Result<ArrowReaderMetadata> {
    let metadata = Arc::new(ParquetMetaDataReader::new().parse_and_finish(input).map_err(damaged)?);
    contained(|| ArrowReaderMetadata::try_new(metadata.clone(), ArrowReaderOptions::new()).map_err(damaged))
        .map_err(|error| unknown_type(&metadata).unwrap_or(error))
}

fn unknown_type(metadata: &ParquetMetaData) -> Option<Error> {
    let stored = metadata
        .file_metadata()
        .key_value_metadata()?
        .iter()
        .find(|pair| pair.key == ARROW_SCHEMA_META_KEY)?;
    let bytes = BASE64_STANDARD.decode(stored.value.as_ref()?).ok()?;
    // The message follows a marker and its length.
    check_integers(arrow_ipc::root_as_message(bytes.get(8..)?).ok()?.header_as_schema()?).err()
}

/// Its schema, with the UUIDs marked as Arrow marks them.
fn schema(file: &ArrowReaderMetadata) -> SchemaRef {
    let mark = |(field, stored): (&FieldRef, &TypePtr)| match stored.get_basic_info().logical_type_ref() {
        Some(LogicalType::Uuid) => {
            Arc::new((**field).clone().with_metadata([(UUID.0.to_owned(), UUID.1.to_owned())]))
        }
        _ => field.clone(),
    };
    let fields = file.schema().fields().iter().zip(file.parquet_schema().root_schema().get_fields());
    Arc::new(Schema::new_with_metadata(
        fields.map(mark).collect::<Fields>(),
        file.schema().metadata().clone(),
    ))
}

/// The levels of each ordered category of text. They are taken from its dictionary page, since the decoder may
/// rebuild a dictionary in the order of the rows.
fn orders(file: &ArrowReaderMetadata, input: Arc<impl ChunkReader>) -> Result<StoredTypes> {
    let mut orders = StoredTypes::new();
    let writer = file.metadata().file_metadata().created_by().unwrap_or_default();
    let Some(group) = file.metadata().row_groups().iter().find(|group| group.num_rows() > 0) else {
        return Ok(orders);
    };
    if !KEEP_ORDER.iter().any(|known| writer.starts_with(known)) {
        return Ok(orders);
    }
    for field in file.schema().fields().iter().filter(|field| field.dict_is_ordered() == Some(true)) {
        let mut chunks = group.columns().iter().filter(|chunk| chunk.column_type() == Type::BYTE_ARRAY);
        let Some(chunk) = chunks.find(|chunk| chunk.column_path().parts() == [field.name().as_str()]) else {
            continue;
        };
        let pages = SerializedPageReader::new(input.clone(), chunk, group.num_rows() as usize, None);
        if let Some(Page::DictionaryPage { buf, .. }) =
            pages.and_then(|mut pages| pages.get_next_page()).map_err(damaged)?
        {
            orders.extend(strings(&buf).map(|levels| (field.name().clone(), StoredType::Ordered(levels))));
        }
    }
    Ok(orders)
}

/// Parquet's plain encoding, in which each string follows its length. `None` unless it holds some, all text.
fn strings(mut page: &[u8]) -> Option<Vec<String>> {
    let mut strings = Vec::new();
    while let Some((length, rest)) = page.split_first_chunk() {
        let (string, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        strings.push(str::from_utf8(string).ok()?.to_owned());
        page = rest;
    }
    (!strings.is_empty()).then_some(strings)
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
        DataType::Binary | DataType::LargeBinary => DataType::BinaryView,

        // The decoder panics when it rebuilds some dictionaries, such as one of booleans.
        DataType::Dictionary(_, levels) => simple(levels),
        other => other.clone(),
    }
}
