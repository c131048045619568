//! What all scalers share: the `constant=` rule, and an affine map that cannot overflow.

use std::sync::Arc;

use super::{Plan, Step, Traits};
use crate::catalog::{Kind, Setting, Settings};
use crate::learned::Learned;
use crate::table::{Columns, Map, Op};
use crate::training::Training;
use crate::warning::{Code, Finding};
use crate::words::quoted;
use crate::{Error, Result};

pub(super) const CONSTANT: Setting = Setting::new(
    "constant",
    "drop",
    Kind::Word(&["drop", "zero", "unit", "error"]),
    "what to do with a feature that is constant in training: drop it, output 0, centre it with scale 1, or stop",
);

/// A step that moves and stretches each column, by `N` parameters in the column's own units.
pub(super) trait Scaler<const N: usize>: Send + Sync + 'static {
    /// The parameters that [`Self::affine`] takes.
    const READS: [&'static str; N];

    fn learn(&self, training: &Training) -> Learned;

    fn affine(&self, parameters: [f64; N]) -> Affine;

    fn sorts(&self) -> bool {
        false
    }

    /// Whether `constant=unit` takes the constant off.
    fn centres(&self) -> bool {
        true
    }

    /// Maps that follow the scaling, with one operand for every column.
    fn afterwards(&self) -> Vec<(Op, f64)> {
        Vec::new()
    }
}

/// (x − center) / scale. With no scale, x keeps its units.
pub(super) struct Affine {
    pub center: f64,
    pub scale: Option<f64>,
}

/// Makes a step of a scaler.
pub(super) fn step<const N: usize>(scaler: impl Scaler<N>, settings: &Settings) -> Result<Arc<dyn Step>> {
    Ok(Arc::new(Scaling { scaler, constant: settings.word("constant") }))
}

struct Scaling<S, const N: usize> {
    scaler: S,
    constant: &'static str,
}

impl<S: Scaler<N>, const N: usize> Step for Scaling<S, N> {
    fn traits(&self) -> Traits {
        Traits { sorts: self.scaler.sorts(), ..Traits::LEARNED }
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let training = &training.summarised();
        let (moments, columns) = (training.moments(), training.table().columns());
        let constants: Vec<usize> =
            (0..columns.len()).filter(|&column| moments.is_constant(column)).collect();
        let learned = self.scaler.learn(training);
        match (self.constant, constants.first()) {
            (_, None) => Ok(learned),
            ("error", Some(&column)) => {
                Err(Error::new(format!("column {} is constant in training", quoted(columns[column].name())))
                    .cure("leave it out with --drop, or give constant=drop, zero or unit"))
            }
            ("drop", _) => {
                let names = constants.iter().map(|&column| columns[column].shared_name());
                Ok(learned.noting(Finding::about(Code::ConstantInTraining, names)).dropping(constants))
            }
            _ => {
                let mut values = vec![f64::NAN; columns.len()];
                for column in constants {
                    values[column] = if moments.count[column] == 0.0 { 0.0 } else { moments.mean(column) };
                }
                Ok(learned.each("constant", values))
            }
        }
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let width = columns.len();
        let parameters = S::READS.iter().map(|name| learned.per_column(name)).collect::<Result<Vec<_>>>()?;
        let constants = learned.per_column("constant").ok();
        let constant = |column: usize| constants.map(|values| values[column]).filter(|value| !value.is_nan());

        let (mut centers, mut scales, mut shrunk) = (vec![0.0; width], vec![1.0; width], Vec::new());
        let mut dropped = learned.dropped.iter().peekable();
        for column in (0..width).filter(|column| dropped.next_if_eq(&column).is_none()) {
            if let Some(value) = constant(column) {
                centers[column] = if self.scaler.centres() || self.constant == "zero" { value } else { 0.0 };
                continue;
            }
            // Near the top of the range a difference can overflow, though the quotient would not.
            let values: [f64; N] = std::array::from_fn(|parameter| parameters[parameter][column]);
            let shrink = if values.iter().any(|value| value.abs() > 1e300) { SHRINK } else { 1.0 };
            let Affine { center, scale } = self.scaler.affine(values.map(|value| value * shrink));
            (centers[column], scales[column]) = (center, scale.unwrap_or(shrink));
            if !(center.is_finite() && scales[column].is_finite() && scales[column] > 0.0) {
                let name = quoted(columns[column].name());
                return Err(Error::new(format!("column {name} has no usable centre and scale"))
                    .cure("bring its values between 1e-200 and 1e308 in size"));
            }
            shrunk.extend((shrink != 1.0).then_some(column));
        }

        let only = |op: Op, operand: f64, columns: &[usize]| {
            let map = Map::new(op, vec![operand; columns.len()])?;
            Some(map.widen(columns, width))
        };
        let mut maps = vec![
            only(Op::Multiply, SHRINK, &shrunk),
            Map::new(Op::Subtract, centers),
            Map::new(Op::Divide, scales),
        ];
        let is_zeroed = |&column: &usize| self.constant == "zero" && constant(column).is_some();
        for (op, operand) in self.scaler.afterwards() {
            maps.push(only(op, operand, &(0..width).filter(|column| !is_zeroed(column)).collect::<Vec<_>>()));
        }
        let zeroed: Vec<usize> = constants.map_or_else(Vec::new, |_| (0..width).filter(is_zeroed).collect());
        maps.extend([only(Op::AtLeast, 0.0, &zeroed), only(Op::AtMost, 0.0, &zeroed)]);
        Ok(Plan { maps: maps.into_iter().flatten().collect(), derive: None })
    }
}

/// A power of two, so that shrinking rounds nothing.
const SHRINK: f64 = 0.25;
