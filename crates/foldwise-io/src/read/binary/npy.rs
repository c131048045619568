//! NumPy's `.npy`: a Python dictionary that describes an array, then the array's bytes.

use foldwise::internal::words::{quoted, thousands};
use foldwise::{Error, Result};

use super::Matrix;
use super::damage::damaged;
use super::element::{Element, Kind};
use crate::read::limits::{Budget, zeros};

pub(super) const SIGNATURE: &[u8] = b"\x93NUMPY";

pub(super) fn decode(content: &[u8], budget: &mut Budget) -> Result<Matrix> {
    let unreadable = || damaged("its header cannot be read");
    let (header, data) = split(content).ok_or_else(unreadable)?;
    let element = element(entry(&header, "descr").ok_or_else(unreadable)?)?;
    let is_by_columns = is_fortran_order(&header).ok_or_else(unreadable)?;
    let (rows, columns) = match shape(&header).ok_or_else(unreadable)?[..] {
        [rows] => (rows, 1),
        [rows, columns] => (rows, columns),
        ref other => {
            return Err(Error::new(format!("the array has {} dimensions", other.len()))
                .cure("reshape it to two, samples by features"));
        }
    };
    budget.take_table(rows, columns)?;
    let size = rows * columns * element.size();
    if data.len() != size {
        let declared = thousands(size);
        let found = thousands(data.len());
        return Err(damaged(format_args!("it declares {declared} bytes of numbers and holds {found}")));
    }
    let mut values = zeros(rows * columns)?;
    for (at, value) in element.numbers(data).enumerate() {
        values[if is_by_columns { at % rows * columns + at / rows } else { at }] = value;
    }
    Ok(Matrix::bare(rows, columns, values))
}

/// The header, without spaces and with one kind of quote, and the data.
fn split(content: &[u8]) -> Option<(String, &[u8])> {
    let (length, rest) = match *content.strip_prefix(SIGNATURE)? {
        [1, _, a, b, ref rest @ ..] => (u32::from_le_bytes([a, b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    Some((String::from_utf8_lossy(header).replace(' ', "").replace('"', "'"), data))
}

/// The header from the start of a key's value.
fn entry<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    Some(header.split_once(&format!("'{key}':"))?.1)
}

fn is_fortran_order(header: &str) -> Option<bool> {
    let value = entry(header, "fortran_order")?;
    (value.starts_with("True") || value.starts_with("False")).then(|| value.starts_with("True"))
}

fn shape(header: &str) -> Option<Vec<usize>> {
    let (lengths, _) = entry(header, "shape")?.strip_prefix('(')?.split_once(')')?;
    // Python 2 wrote `3L`.
    lengths.split_terminator(',').map(|length| length.trim_end_matches('L').parse().ok()).collect()
}

fn element(description: &str) -> Result<Element> {
    let refusal = |what: &str| {
        Error::new(format!("the array holds {what}, and only plain numbers can be read"))
            .cure("save `array.astype(float)`, or write a table with pandas' `to_parquet` or `to_csv`")
    };
    let Some((code, _)) = description.strip_prefix('\'').and_then(|rest| rest.split_once('\'')) else {
        return Err(refusal("structured records"));
    };
    let other = || refusal(&format!("values of type {}", quoted(code)));
    let (kind, size) = code.trim_start_matches(['<', '>', '|', '=']).split_at_checked(1).ok_or_else(other)?;
    let kind = match kind {
        "i" => Kind::Signed,
        "u" | "b" => Kind::Unsigned,
        "f" => Kind::Float,
        "O" => return Err(refusal("Python objects")),
        "U" | "S" => return Err(refusal("text")),
        _ => return Err(other()),
    };
    size.parse().ok().and_then(|size| Element::new(kind, size, code.starts_with('>'))).ok_or_else(other)
}
