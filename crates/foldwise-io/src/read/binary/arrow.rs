//! From Arrow's record batches, which Parquet and IPC files both give, to columns.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::temporal_conversions::{as_date, as_datetime, as_time};
use arrow_array::types::*;
use arrow_array::{Array, RecordBatch};
use arrow_schema::{ArrowError, DataType, Schema, TimeUnit};
use foldwise::internal::words::quoted;
use foldwise::{Column, Error, Result};
use serde_json::Value;

use super::column::{Builder, Cell, note_left_out};
use super::damage::damaged;
use crate::read::limits::Budget;
use crate::read::note::Note;

/// Gives the cell in a row.
type Cells<'a> = Box<dyn Fn(usize) -> Cell<'a> + 'a>;

/// The positions of the fields that can be read. The others are named in a note.
pub(super) fn readable(schema: &Schema, notes: &mut Vec<Note>) -> Result<Vec<usize>> {
    let (kept, left_out): (Vec<_>, Vec<_>) =
        (0..schema.fields().len()).partition(|&at| is_text(schema.field(at).data_type()).is_some());
    if kept.is_empty() {
        return Err(Error::new("it has no column of plain numbers or text")
            .cure("give each value in a list or a record a column of its own"));
    }
    note_left_out(&left_out.iter().map(|&at| schema.field(at).name()).collect::<Vec<_>>(), notes);
    Ok(kept)
}

/// Joins batches of the `kept` fields, which are declared to hold `rows` rows in all.
pub(super) fn columns(
    schema: &Schema,
    kept: &[usize],
    rows: usize,
    batches: impl Iterator<Item = Result<RecordBatch, ArrowError>>,
    budget: &mut Budget,
) -> Result<Vec<(String, Column)>> {
    some_rows(schema, kept, (0..rows, rows), batches, budget)
}

/// The same for a `span` of all the rows.
pub(super) fn some_rows(
    schema: &Schema,
    kept: &[usize],
    (span, all): (Range<usize>, usize),
    batches: impl Iterator<Item = Result<RecordBatch, ArrowError>>,
    budget: &mut Budget,
) -> Result<Vec<(String, Column)>> {
    let rows = span.len();
    budget.take_table(rows, kept.len())?;
    let start = |&at: &usize| {
        let field = schema.field(at);
        Ok((field.name().clone(), Builder::new(is_text(field.data_type()) == Some(true), rows)?))
    };
    let mut builders = kept.iter().map(start).collect::<Result<Vec<_>>>()?;
    let mut left = rows;
    for batch in batches {
        let batch = batch.map_err(damaged)?;
        left =
            left.checked_sub(batch.num_rows()).ok_or_else(|| damaged("it has more rows than it declares"))?;
        for ((name, builder), array) in builders.iter_mut().zip(batch.columns()) {
            let cell = cells(array).ok_or_else(|| damaged("a column is not of its declared type"))?;
            (0..array.len())
                .try_for_each(|row| builder.push(cell(row), budget))
                .map_err(|error| error.at(format!("column {}", quoted(name))))?;
        }
    }
    if left > 0 {
        return Err(damaged("it has fewer rows than it declares"));
    }
    let mut columns = builders.into_iter().map(|(name, builder)| (name, builder.finish())).collect();
    restore_index(schema, span, all, &mut columns);
    Ok(columns)
}

/// pandas stores its index last, or only describes it if it is a range. Ids are looked for first.
fn restore_index(schema: &Schema, span: Range<usize>, rows: usize, columns: &mut Vec<(String, Column)>) {
    let pandas = schema.metadata().get("pandas").and_then(|text| serde_json::from_str::<Value>(text).ok());
    let Some(levels) = pandas.as_ref().and_then(|pandas| pandas["index_columns"].as_array()) else { return };
    for level in levels.iter().rev() {
        if let Some(at) = columns.iter().position(|(name, _)| level == name) {
            columns[..=at].rotate_right(1);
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
    }
}

/// Whether a type is read as text or as numbers, if it is read at all.
fn is_text(kind: &DataType) -> Option<bool> {
    use DataType::*;
    match kind {
        Utf8 | LargeUtf8 | Utf8View | Date32 | Date64 | Timestamp(..) | Time32(_) | Time64(_) => Some(true),
        Dictionary(_, levels) => is_text(levels).map(|_| true),
        Null | Boolean | Duration(_) => Some(false),
        _ => kind.is_numeric().then_some(false),
    }
}

fn cells(array: &dyn Array) -> Option<Cells<'_>> {
    use DataType::*;
    use TimeUnit::*;
    let present: Cells<'_> = match array.data_type() {
        Null => Box::new(|_| Cell::Missing),
        Boolean => Box::new(|row| Cell::Integer(array.as_boolean().value(row).into())),
        Int8 => integers::<Int8Type>(array),
        Int16 => integers::<Int16Type>(array),
        Int32 => integers::<Int32Type>(array),
        Int64 => integers::<Int64Type>(array),
        UInt8 => integers::<UInt8Type>(array),
        UInt16 => integers::<UInt16Type>(array),
        UInt32 => integers::<UInt32Type>(array),
        UInt64 => integers::<UInt64Type>(array),
        Float16 => floats::<Float16Type>(array),
        Float32 => floats::<Float32Type>(array),
        Float64 => floats::<Float64Type>(array),
        Decimal32(_, scale) => decimals::<Decimal32Type>(array, *scale),
        Decimal64(_, scale) => decimals::<Decimal64Type>(array, *scale),
        Decimal128(_, scale) => decimals::<Decimal128Type>(array, *scale),
        Decimal256(_, scale) => decimals::<Decimal256Type>(array, *scale),
        Utf8 => Box::new(|row| Cell::Text(array.as_string::<i32>().value(row).into())),
        LargeUtf8 => Box::new(|row| Cell::Text(array.as_string::<i64>().value(row).into())),
        Utf8View => Box::new(|row| Cell::Text(array.as_string_view().value(row).into())),
        Date32 => dates::<Date32Type>(array),
        Date64 => dates::<Date64Type>(array),
        Timestamp(Second, zone) => timestamps::<TimestampSecondType>(array, zone.is_some()),
        Timestamp(Millisecond, zone) => timestamps::<TimestampMillisecondType>(array, zone.is_some()),
        Timestamp(Microsecond, zone) => timestamps::<TimestampMicrosecondType>(array, zone.is_some()),
        Timestamp(Nanosecond, zone) => timestamps::<TimestampNanosecondType>(array, zone.is_some()),
        Time32(Second) => times::<Time32SecondType>(array),
        Time32(Millisecond) => times::<Time32MillisecondType>(array),
        Time64(Microsecond) => times::<Time64MicrosecondType>(array),
        Time64(Nanosecond) => times::<Time64NanosecondType>(array),
        Duration(Second) => seconds::<DurationSecondType>(array, 1.0),
        Duration(Millisecond) => seconds::<DurationMillisecondType>(array, 1e3),
        Duration(Microsecond) => seconds::<DurationMicrosecondType>(array, 1e6),
        Duration(Nanosecond) => seconds::<DurationNanosecondType>(array, 1e9),
        Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let (code, level) = (cells(dictionary.keys())?, cells(dictionary.values())?);
            Box::new(move |row| code(row).index().map_or(Cell::Missing, &level))
        }
        _ => return None,
    };
    Some(match array.nulls() {
        Some(nulls) => Box::new(move |row| if nulls.is_null(row) { Cell::Missing } else { present(row) }),
        None => present,
    })
}

fn each<'a, T: ArrowPrimitiveType>(
    array: &'a dyn Array,
    cell: impl Fn(T::Native) -> Cell<'a> + 'a,
) -> Cells<'a> {
    let values = array.as_primitive::<T>().values();
    Box::new(move |row| cell(values[row]))
}

fn integers<T: ArrowPrimitiveType<Native: Into<i128>>>(array: &dyn Array) -> Cells<'_> {
    each::<T>(array, |value| Cell::Integer(value.into()))
}

fn floats<T: ArrowPrimitiveType<Native: Into<f64>>>(array: &dyn Array) -> Cells<'_> {
    each::<T>(array, |value| Cell::Number(value.into()))
}

fn seconds<T: ArrowPrimitiveType<Native = i64>>(array: &dyn Array, ticks_a_second: f64) -> Cells<'_> {
    each::<T>(array, move |ticks| Cell::Number(ticks as f64 / ticks_a_second))
}

/// Parsing the digits rounds once, as reading them from CSV would. Dividing could round twice.
fn decimals<T: DecimalType<Native: ToString>>(array: &dyn Array, scale: i8) -> Cells<'_> {
    each::<T>(array, move |value| {
        let digits = value.to_string();
        match digits.parse() {
            Ok(whole) if scale == 0 => Cell::Integer(whole),
            _ => format!("{digits}e{}", -i16::from(scale)).parse().map_or(Cell::Missing, Cell::Number),
        }
    })
}

/// A count of ticks as text. One that is outside the calendar stays a count.
fn calendar<'a, T: ArrowPrimitiveType<Native: Into<i64>>>(
    array: &'a dyn Array,
    text: impl Fn(i64) -> Option<String> + 'a,
) -> Cells<'a> {
    each::<T>(array, move |ticks| {
        let ticks: i64 = ticks.into();
        Cell::Text(text(ticks).unwrap_or_else(|| ticks.to_string()).into())
    })
}

fn dates<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &dyn Array) -> Cells<'_> {
    calendar::<T>(array, |ticks| Some(as_date::<T>(ticks)?.to_string()))
}

fn times<T: ArrowPrimitiveType<Native: Into<i64>>>(array: &dyn Array) -> Cells<'_> {
    calendar::<T>(array, |ticks| Some(as_time::<T>(ticks)?.to_string()))
}

/// Arrow counts in UTC whenever a column has a zone.
fn timestamps<T: ArrowTimestampType>(array: &dyn Array, has_zone: bool) -> Cells<'_> {
    let zone = if has_zone { "Z" } else { "" };
    calendar::<T>(array, move |ticks| {
        as_datetime::<T>(ticks).map(|at| format!("{}T{}{zone}", at.date(), at.time()))
    })
}
