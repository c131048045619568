//! From Arrow's record batches, which Parquet and IPC files both give, to columns.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, RecordBatch};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use foldwise::internal::words::quoted;
use foldwise::internal::{Correction, Rules};
use foldwise::{Column, Error, Result};
use serde_json::Value;

use super::arrays::{bytes_are_text, cells, is_bytes, is_text};
use super::column::Builder;
use super::damage::damaged;
use crate::read::grid::{StoredType, StoredTypes};
use crate::read::limits::Budget;
use crate::read::note::{Note, NoteKind};

/// The key and the value of the metadata that marks 16 bytes as a UUID.
pub(super) const UUID: (&str, &str) = ("ARROW:extension:name", "arrow.uuid");

/// Named, typed columns of one length.
#[derive(Debug, Default)]
pub(in crate::read) struct Frame {
    pub columns: Vec<(String, Column)>,
    /// How many of the first columns are a pandas index.
    pub index: usize,
    pub types: StoredTypes,
}

/// The fields of a schema that can be read.
pub(super) struct Readable {
    schema: SchemaRef,
    pub positions: Vec<usize>,
    rules: Rules,
    /// For each position, whether it holds bytes that proved not to be text.
    is_dropped: Vec<bool>,
    pub types: StoredTypes,
}

impl Readable {
    /// The other fields are named in a note, with their types.
    pub fn new(schema: SchemaRef, rules: Rules, notes: &mut Vec<Note>) -> Result<Self> {
        let is_readable = |field: &Field| match field.data_type() {
            DataType::FixedSizeBinary(_) => rules.has(Correction::TypedColumns) && is_uuid(field),
            kind => is_text(kind).is_some() && (rules.has(Correction::TypedColumns) || !is_bytes(kind)),
        };
        let (positions, others): (Vec<_>, Vec<_>) =
            (0..schema.fields().len()).partition(|&at| is_readable(schema.field(at)));
        if positions.is_empty() {
            return Err(Error::new("it has no column of plain numbers or text")
                .cure("give each value in a list or a record a column of its own"));
        }
        note_types(others.into_iter().map(|at| schema.field(at)), notes);
        let durations =
            schema.fields().iter().filter(|field| matches!(field.data_type(), DataType::Duration(_)));
        let types = durations.map(|field| (field.name().clone(), StoredType::Duration)).collect();
        Ok(Self { is_dropped: vec![false; positions.len()], schema, positions, rules, types })
    }

    /// Joins batches of these fields, which are declared to hold a `span` of `all` the rows.
    pub fn read(
        &mut self,
        (span, all): (Range<usize>, usize),
        batches: impl Iterator<Item = Result<RecordBatch, ArrowError>>,
        budget: &mut Budget,
        notes: &mut Vec<Note>,
    ) -> Result<Frame> {
        let fields: Vec<&Field> = self.positions.iter().map(|&at| self.schema.field(at)).collect();
        budget.take_table(span.len(), fields.len())?;
        let start = |field: &&Field| Builder::new(is_text(field.data_type()) == Some(true), span.len());
        let mut builders = fields.iter().map(start).collect::<Result<Vec<_>>>()?;
        let mut left = span.len();
        for batch in batches {
            let batch = batch.map_err(damaged)?;
            left = left
                .checked_sub(batch.num_rows())
                .ok_or_else(|| damaged("it has more rows than it declares"))?;
            for (at, array) in batch.columns().iter().enumerate().take(fields.len()) {
                let in_column = |error: Error| error.at(format!("column {}", quoted(fields[at].name())));
                if !self.is_dropped[at] && !bytes_are_text(array) {
                    if span.start > 0 {
                        let error = Error::new("its bytes start as text, but do not go on so");
                        return Err(in_column(error.cure("remove the column, or store it as a string")));
                    }
                    self.is_dropped[at] = true;
                    note_types([fields[at]].into_iter(), notes);
                }
                if self.is_dropped[at] {
                    continue;
                }
                if fields[at].dict_is_ordered() == Some(true)
                    && !self.types.contains_key(fields[at].name())
                    && let Some(levels) = dictionary(array, budget).map_err(in_column)?
                {
                    self.types.insert(fields[at].name().clone(), StoredType::Ordered(levels));
                }
                let cell = cells(array).ok_or_else(|| damaged("a column is not of its declared type"))?;
                (0..array.len())
                    .try_for_each(|row| builders[at].push(cell(row), budget))
                    .map_err(in_column)?;
            }
        }
        if left > 0 {
            return Err(damaged("it has fewer rows than it declares"));
        }
        let kept = fields.iter().zip(builders).zip(&self.is_dropped).filter(|(_, is_dropped)| !**is_dropped);
        let mut columns =
            kept.map(|((field, builder), _)| (field.name().clone(), builder.finish())).collect();
        let index = restore_index(&self.schema, span, all, &mut columns);
        let index = if self.rules.has(Correction::TypedColumns) { index } else { 0 };
        Ok(Frame { columns, index, types: self.types.clone() })
    }
}

/// The levels of an array of codes, in their stored order.
fn dictionary(array: &dyn Array, budget: &mut Budget) -> Result<Option<Vec<String>>> {
    let levels =
        array.as_any_dictionary_opt().map(|codes| codes.values()).filter(|levels| !levels.is_empty());
    let Some((levels, level)) = levels.and_then(|levels| Some((levels, cells(levels)?))) else {
        return Ok(None);
    };
    let text = |at: usize| {
        let text = level(at).text();
        budget.take_text(&text).map(|()| Some(text.into_owned()))
    };
    (0..levels.len()).map(text).collect()
}

fn note_types<'a>(fields: impl Iterator<Item = &'a Field>, notes: &mut Vec<Note>) {
    let described = |field: &Field| {
        let kind = match field.data_type() {
            DataType::Struct(_) | DataType::Map(..) | DataType::Union(..) => "records".to_owned(),
            DataType::Interval(_) => "intervals".to_owned(),
            kind if is_bytes(kind) || matches!(kind, DataType::FixedSizeBinary(_)) => "bytes".to_owned(),
            kind if kind.is_nested() => "lists".to_owned(),
            kind => kind.to_string(),
        };
        format!("{} ({kind})", quoted(field.name()))
    };
    let mut fields: Vec<String> = fields.map(described).collect();
    if fields.len() > 3 {
        fields[3] = format!("{} more", fields.len() - 3);
        fields.truncate(4);
    }
    if !fields.is_empty() {
        notes.push(Note::new(
            NoteKind::LeftOut,
            format!("left out {}: neither plain numbers nor text", fields.join(", ")),
        ));
    }
}

/// Refuses integers of more than 64 bits, which polars writes and Arrow's readers take for damage.
pub(super) fn check_integers(schema: arrow_ipc::Schema<'_>) -> Result<()> {
    for field in schema.fields().into_iter().flatten() {
        if let Some(bits) = field.type_as_int().map(|kind| kind.bitWidth()).filter(|&bits| bits > 64) {
            let name = quoted(field.name().unwrap_or_default());
            return Err(Error::new(format!(
                "column {name} holds {bits}-bit integers, which foldwise does not read"
            ))
            .cure("cast it to 64-bit integers or to text, or leave it out of the file"));
        }
    }
    Ok(())
}

fn is_uuid(field: &Field) -> bool {
    *field.data_type() == DataType::FixedSizeBinary(16)
        && field.metadata().get(UUID.0).is_some_and(|name| name == UUID.1)
}

/// pandas stores its index last, or only describes it if it is a range. This puts it first, and
/// returns its number of columns.
fn restore_index(
    schema: &Schema,
    span: Range<usize>,
    rows: usize,
    columns: &mut Vec<(String, Column)>,
) -> usize {
    let pandas = schema.metadata().get("pandas").and_then(|text| serde_json::from_str::<Value>(text).ok());
    let Some(levels) = pandas.as_ref().and_then(|pandas| pandas["index_columns"].as_array()) else {
        return 0;
    };
    let mut count = 0;
    for level in levels.iter().rev() {
        if let Some(at) = columns.iter().position(|(name, _)| level == name) {
            columns[..=at].rotate_right(1);
            count += 1;
            if columns[0].0 == "__index_level_0__" {
                columns[0].0.clear();
            }
        }
    }
    // A range without a name is only pandas' own numbering of the rows.
    if let [range] = &levels[..]
        && let Some(name) = range["name"].as_str()
        && let [Some(start), Some(stop), Some(step)] =
            ["start", "stop", "step"].map(|key| range[key].as_f64())
        && ((stop - start) / step).ceil() == rows as f64
        && columns.iter().all(|(other, _)| other != name)
    {
        let values = span.map(|row| start + step * row as f64).collect();
        columns.insert(0, (name.to_owned(), Column::Numbers(values)));
        count = 1;
    }
    count
}
