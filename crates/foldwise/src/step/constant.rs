//! The `constant=` rule: what becomes of a feature that does not vary in training.

use crate::catalog::{Kind, Setting, Settings};
use crate::learned::Learned;
use crate::message::Key;
use crate::table::{Map, Op};
use crate::training::Summaries;
use crate::warning::Finding;
use crate::words::quoted;
use crate::{Error, Result};

pub(super) const CONSTANT: Setting = Setting::new(
    "constant",
    "drop",
    Kind::Word(&["drop", "zero", "unit", "error"]),
    "what to do with a feature that is constant in training: drop it, output 0, centre it with scale 1, or stop",
);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Constant {
    Drop,
    Zero,
    Unit,
    Error,
}

impl Constant {
    pub fn new(settings: &Settings) -> Self {
        match settings.word("constant") {
            "drop" => Self::Drop,
            "zero" => Self::Zero,
            "unit" => Self::Unit,
            _ => Self::Error,
        }
    }

    /// What a step learned, with the constant columns dropped or recorded.
    pub fn settle(self, learned: Learned, summaries: &Summaries) -> Result<Learned> {
        let columns = summaries.columns();
        let moments = summaries.moments()?;
        let constants = moments.constants();
        match (self, constants.first()) {
            (_, None) => Ok(learned),
            (Self::Error, Some(&column)) => {
                Err(Error::new(format!("column {} is constant in training", quoted(columns[column].name())))
                    .cure(message!("leave it out with {}, or give constant=drop, zero or unit", Key::Drop)))
            }
            (Self::Drop, _) => {
                let names = constants.iter().map(|&column| columns[column].shared_name());
                Ok(learned.noting(Finding::about(Finding::ConstantInTraining, names)).dropping(constants))
            }
            (Self::Zero | Self::Unit, _) => {
                let mut values = vec![f64::NAN; columns.len()];
                for column in constants {
                    values[column] = if moments.count[column] == 0.0 { 0.0 } else { moments.mean(column) };
                }
                Ok(learned.each("constant", values))
            }
        }
    }

    /// The maps that the constant columns which stay go through. They leave the others alone.
    pub fn maps(self, learned: &Learned) -> Vec<Map> {
        let Ok(values) = learned.per_column("constant") else { return Vec::new() };
        let map = |op: Op, operand: fn(f64) -> f64| {
            let operands =
                values.iter().map(|&value| if value.is_nan() { op.neutral() } else { operand(value) });
            Map::new(op, operands.collect::<Vec<_>>())
        };
        let maps = match self {
            Self::Zero => [map(Op::AtLeast, |_| 0.0), map(Op::AtMost, |_| 0.0)],
            _ => [None, None],
        };
        [map(Op::Subtract, |value| value)].into_iter().chain(maps).flatten().collect()
    }
}

/// Those of `width` columns that varied in training.
pub(super) fn varying(learned: &Learned, width: usize) -> Vec<usize> {
    let (constants, mut dropped) = (learned.per_column("constant").ok(), learned.dropped.iter().peekable());
    if constants.is_none() && learned.dropped.is_empty() {
        return (0..width).collect();
    }
    let varies = |column: &usize| {
        dropped.next_if_eq(&column).is_none() && constants.is_none_or(|values| values[*column].is_nan())
    };
    (0..width).filter(varies).collect()
}
