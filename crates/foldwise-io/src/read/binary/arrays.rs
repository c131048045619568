//! The cells of an Arrow array, of each type that is read.

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_array::temporal_conversions::{as_date, as_datetime, as_time};
use arrow_array::types::*;
use arrow_schema::{DataType, TimeUnit};

use super::column::Cell;

/// Gives the cell in a row.
type Cells<'a> = Box<dyn Fn(usize) -> Cell<'a> + 'a>;

/// Hive, Impala and old versions of Spark store strings as bare bytes.
pub(super) fn is_bytes(kind: &DataType) -> bool {
    match kind {
        DataType::Dictionary(_, levels) => is_bytes(levels),
        _ => matches!(kind, DataType::Binary | DataType::LargeBinary | DataType::BinaryView),
    }
}

pub(super) fn bytes_are_text(array: &dyn Array) -> bool {
    let is_text = |bytes: &[u8]| !bytes.contains(&0) && str::from_utf8(bytes).is_ok();
    match array.data_type() {
        DataType::Binary => array.as_binary::<i32>().iter().flatten().all(is_text),
        DataType::LargeBinary => array.as_binary::<i64>().iter().flatten().all(is_text),
        DataType::BinaryView => array.as_binary_view().iter().flatten().all(is_text),
        DataType::Dictionary(..) => bytes_are_text(array.as_any_dictionary().values()),
        _ => true,
    }
}

/// Whether a type is read as text or as numbers, if it is read at all.
pub(super) fn is_text(kind: &DataType) -> Option<bool> {
    use DataType::*;
    match kind {
        Utf8 | LargeUtf8 | Utf8View | Date32 | Date64 | Timestamp(..) | Time32(_) | Time64(_) => Some(true),
        Binary | LargeBinary | BinaryView | FixedSizeBinary(16) => Some(true),
        Dictionary(_, levels) if matches!(**levels, FixedSizeBinary(_)) => None,
        Dictionary(_, levels) => is_text(levels).map(|_| true),
        Null | Boolean | Duration(_) => Some(false),
        _ => kind.is_numeric().then_some(false),
    }
}

pub(super) fn cells(array: &dyn Array) -> Option<Cells<'_>> {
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
        Binary => Box::new(|row| Cell::Text(String::from_utf8_lossy(array.as_binary::<i32>().value(row)))),
        LargeBinary => {
            Box::new(|row| Cell::Text(String::from_utf8_lossy(array.as_binary::<i64>().value(row))))
        }
        BinaryView => Box::new(|row| Cell::Text(String::from_utf8_lossy(array.as_binary_view().value(row)))),
        FixedSizeBinary(16) => {
            Box::new(|row| Cell::Text(uuid(array.as_fixed_size_binary().value(row)).into()))
        }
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
            let code = cells(dictionary.keys())?;
            let level = cells(dictionary.values())?;
            Box::new(move |row| code(row).index().map_or(Cell::Missing, &level))
        }
        _ => return None,
    };
    Some(match array.nulls() {
        Some(nulls) => Box::new(move |row| if nulls.is_null(row) { Cell::Missing } else { present(row) }),
        None => present,
    })
}

fn uuid(bytes: &[u8]) -> String {
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    [0..8, 8..12, 12..16, 16..20, 20..32].map(|span| &hex[span]).join("-")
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
