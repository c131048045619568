//! Gathering typed cells into a column of numbers or of text.

use std::borrow::Cow;

use foldwise::internal::words::{exact, listed};
use foldwise::{Column, Result};

use crate::read::limits::{Budget, room};
use crate::read::note::{Note, NoteKind};

/// A value as a typed format stores it.
#[derive(Debug, Clone)]
pub(super) enum Cell<'a> {
    Missing,
    Integer(i128),
    Number(f64),
    Text(Cow<'a, str>),
}

impl<'a> Cell<'a> {
    /// The nearest number, or NaN.
    pub fn number(&self) -> f64 {
        match *self {
            // The narrower conversion is one instruction, and the wider one a call.
            Self::Integer(value) => i64::try_from(value).map_or_else(|_| value as f64, |value| value as f64),
            Self::Number(value) => value,
            Self::Missing | Self::Text(_) => f64::NAN,
        }
    }

    /// The value as a position in a list, if it can be one.
    pub fn index(&self) -> Option<usize> {
        match *self {
            Self::Integer(value) => value.try_into().ok(),
            _ => None,
        }
    }

    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Text(text) => text,
            Self::Integer(value) => value.to_string().into(),
            Self::Number(value) if !value.is_nan() => exact(value).into(),
            Self::Number(_) | Self::Missing => "".into(),
        }
    }

    /// An integer that a float would round is an id, and rounding could merge two of them.
    fn needs_text(&self) -> bool {
        match *self {
            Self::Integer(value) => value.unsigned_abs() > 1 << 53 && value as f64 as i128 != value,
            Self::Text(_) => true,
            Self::Number(_) | Self::Missing => false,
        }
    }
}

/// A column in the making. One of numbers turns to text at the first cell that needs it.
pub(super) enum Builder {
    Numbers(Vec<f64>),
    Text(Vec<String>),
}

impl Builder {
    pub fn new(is_text: bool, rows: usize) -> Result<Self> {
        Ok(if is_text { Self::Text(Vec::new()) } else { Self::Numbers(room(rows)?) })
    }

    pub fn push(&mut self, cell: Cell<'_>, budget: &mut Budget) -> Result<()> {
        match self {
            Self::Numbers(values) if cell.needs_text() => {
                let earlier = std::mem::take(values).into_iter().map(|value| match value.fract() {
                    0.0 => Cell::Integer(value as i128),
                    _ => Cell::Number(value),
                });
                *self = Self::Text(Vec::new());
                earlier.chain([cell]).try_for_each(|cell| self.push(cell, budget))?;
            }
            Self::Numbers(values) => values.push(cell.number()),
            Self::Text(texts) => {
                let text = cell.text();
                budget.take_text(&text)?;
                texts.push(text.into_owned());
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Column {
        match self {
            Self::Numbers(values) => Column::Numbers(values),
            Self::Text(texts) => Column::Text(texts),
        }
    }
}

pub(super) fn note_left_out(names: &[impl AsRef<str>], notes: &mut Vec<Note>) {
    if !names.is_empty() {
        notes.push(Note::new(
            NoteKind::LeftOut,
            format!("left out {}: neither plain numbers nor text", listed(names, 3)),
        ));
    }
}
