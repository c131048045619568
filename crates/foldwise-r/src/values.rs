//! Rust's values as R's vectors, lists and data frames.

use extendr_api::prelude::{
    Attributes, CanBeNA, Doubles, Integers, List, Logicals, Rbool, Rfloat, Rint, Robj, Rstr, Strings,
};
use serde_json::Value;

/// R's own integers end at 2³¹.
pub fn count(number: usize) -> f64 {
    number as f64
}

/// Positions that count from 0, as R's, which count from 1.
pub fn positions(positions: &[usize]) -> Robj {
    Integers::from_values(positions.iter().map(|&at| i32::try_from(at + 1).map_or(Rint::na(), Rint::from)))
        .into()
}

/// NaN becomes `NA`.
pub fn numbers(values: impl ExactSizeIterator<Item = f64>) -> Robj {
    Doubles::from_iter(values.map(|value| if value.is_nan() { Rfloat::na() } else { value.into() })).into()
}

pub fn texts<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> Robj {
    optional_texts(texts.into_iter().map(Some))
}

/// `None` becomes `NA`.
pub fn optional_texts<S: AsRef<str>>(texts: impl IntoIterator<Item = Option<S>>) -> Robj {
    let texts: Vec<Option<S>> = texts.into_iter().collect();
    let mut strings = Strings::new(texts.len());
    for (at, text) in texts.iter().enumerate() {
        let string = match text.as_ref().map(AsRef::as_ref) {
            // R's strings cannot hold a NUL.
            Some(text) if text.contains('\0') => Rstr::from(text.replace('\0', "\u{fffd}")),
            Some(text) => Rstr::from(text),
            None => Rstr::na(),
        };
        strings.set_elt(at, string);
    }
    strings.into()
}

/// A value, or else `NULL`.
pub fn nullable(value: Option<Robj>) -> Robj {
    value.unwrap_or_default()
}

pub fn with_attribute(mut object: Robj, name: &str, value: impl Into<Robj>) -> Robj {
    object.set_attrib(name, value).expect("the attribute suits the object");
    object
}

pub fn named_list<S: AsRef<str>>(items: impl IntoIterator<Item = (S, Robj)>) -> Robj {
    let (names, values): (Vec<S>, Vec<Robj>) = items.into_iter().unzip();
    with_attribute(List::from_values(values).into(), "names", texts(names))
}

pub fn data_frame<S: AsRef<str>>(rows: usize, columns: impl IntoIterator<Item = (S, Robj)>) -> Robj {
    // R's compact form of the row names 1 to n.
    let row_names = Integers::from_values([Rint::na(), Rint::from(-(rows as i32))]);
    with_attribute(with_attribute(named_list(columns), "row.names", row_names), "class", "data.frame")
}

/// An object becomes a list, an array of scalars a vector, and an array of objects a data frame.
///
/// The numbers are those that Rust parsed. R's own parser does not always round to the nearest double.
pub fn json(value: &Value) -> Robj {
    match value {
        Value::Null => Robj::default(),
        Value::Object(fields) => named_list(fields.iter().map(|(key, value)| (key, json(value)))),
        Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_object) => records(items),
        Value::Array(items) => vector(&Vec::from_iter(items)),
        scalar => vector(&[scalar]),
    }
}

fn records(items: &[Value]) -> Robj {
    let mut keys: Vec<&String> = Vec::new();
    for key in items.iter().filter_map(Value::as_object).flat_map(|fields| fields.keys()) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    let column = |key: &String| vector(&items.iter().map(|item| &item[key]).collect::<Vec<_>>());
    data_frame(items.len(), keys.into_iter().map(|key| (key, column(key))))
}

/// A vector if the items are scalars of one type or null, and otherwise a list.
fn vector(items: &[&Value]) -> Robj {
    let are_all =
        |test: fn(&Value) -> bool| !items.is_empty() && items.iter().all(|item| item.is_null() || test(item));
    if are_all(Value::is_number) {
        numbers(items.iter().map(|item| item.as_f64().unwrap_or(f64::NAN)))
    } else if are_all(Value::is_string) {
        optional_texts(items.iter().map(|item| item.as_str()))
    } else if are_all(Value::is_boolean) {
        Logicals::from_values(items.iter().map(|item| item.as_bool().map_or(Rbool::na(), Rbool::from))).into()
    } else {
        List::from_values(items.iter().map(|item| json(item))).into()
    }
}
