//! Per-column arithmetic that a table applies while it is read.

use std::ops::Range;
use std::sync::Arc;

/// One number for each column.
pub(crate) type Values = Arc<Vec<f64>>;

/// What a map does with a cell and its column's operand. Each is monotone, and all but `Fill`
/// leave a missing value missing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Op {
    Fill,
    Subtract,
    Multiply,
    /// A true division, so that anyone can reproduce the bits from the recorded parameters.
    Divide,
    AtLeast,
    AtMost,
}

impl Op {
    /// The operand that changes nothing.
    pub fn neutral(self) -> f64 {
        match self {
            Self::Fill => f64::NAN,
            Self::Subtract => 0.0,
            Self::Multiply | Self::Divide => 1.0,
            Self::AtLeast => f64::NEG_INFINITY,
            Self::AtMost => f64::INFINITY,
        }
    }

    #[inline(always)]
    fn apply(self, value: f64, operand: f64) -> f64 {
        match self {
            Self::Subtract => value - operand,
            Self::Multiply => value * operand,
            Self::Divide => value / operand,
            Self::Fill if value.is_nan() => operand,
            Self::AtLeast if value <= operand => operand,
            Self::AtMost if value >= operand => operand,
            Self::Fill | Self::AtLeast | Self::AtMost => value,
        }
    }
}

/// One operation, with an operand for each column.
#[derive(Debug, Clone)]
pub(crate) struct Map {
    op: Op,
    operands: Values,
}

impl Map {
    /// `None` if it would change nothing.
    pub fn new(op: Op, operands: impl Into<Values>) -> Option<Self> {
        let (operands, neutral) = (operands.into(), op.neutral().to_bits());
        operands.iter().any(|operand| operand.to_bits() != neutral).then_some(Self { op, operands })
    }

    pub fn op(&self) -> Op {
        self.op
    }

    pub fn operand(&self, column: usize) -> f64 {
        self.operands[column]
    }

    pub(super) fn operands(&self) -> &[f64] {
        &self.operands
    }

    pub fn select(&self, columns: &[usize]) -> Option<Self> {
        Self::new(self.op, columns.iter().map(|&column| self.operands[column]).collect::<Vec<_>>())
    }

    /// The same map for a table of `width` columns, among which its own lie at `columns`.
    pub fn widen(&self, columns: &[usize], width: usize) -> Self {
        let mut operands = vec![self.op.neutral(); width];
        columns.iter().zip(self.operands.iter()).for_each(|(&column, &operand)| operands[column] = operand);
        Self { op: self.op, operands: Arc::new(operands) }
    }

    pub fn apply_to(&self, column: usize, value: f64) -> f64 {
        self.op.apply(value, self.operands[column])
    }

    /// The centres and the scales of some columns, if these maps begin as a scaler's do.
    pub(super) fn scaling(maps: &[Self], columns: Range<usize>) -> Option<[&[f64]; 2]> {
        let [first @ Self { op: Op::Subtract, .. }, second @ Self { op: Op::Divide, .. }, ..] = maps else {
            return None;
        };
        Some([first, second].map(|map| &map.operands[columns.clone()]))
    }

    /// The fills, centres and scales of some columns, if these maps begin as those of the default steps do.
    pub(super) fn filled_scaling(maps: &[Self], columns: Range<usize>) -> Option<[&[f64]; 3]> {
        let [fill @ Self { op: Op::Fill, .. }, later @ ..] = maps else { return None };
        let [centers, scales] = Self::scaling(later, columns.clone())?;
        Some([&fill.operands[columns], centers, scales])
    }

    /// The value that gives `value`. A filled or clamped value stays as it is.
    pub fn undo(&self, column: usize, value: f64) -> f64 {
        let operand = self.operands[column];
        match self.op {
            Op::Subtract => value + operand,
            Op::Multiply => value / operand,
            Op::Divide => value * operand,
            Op::Fill | Op::AtLeast | Op::AtMost => value,
        }
    }

    /// Maps a run of one row's cells.
    #[inline(always)]
    pub fn apply(&self, columns: Range<usize>, cells: &mut [f64]) {
        #[inline(always)]
        fn each(op: Op, cells: &mut [f64], operands: &[f64]) {
            cells.iter_mut().zip(operands).for_each(|(cell, &operand)| *cell = op.apply(*cell, operand));
        }
        // Each arm names its operation, so that each gets a vector loop of its own.
        let operands = &self.operands[columns];
        match self.op {
            Op::Fill => each(Op::Fill, cells, operands),
            Op::Subtract => each(Op::Subtract, cells, operands),
            Op::Multiply => each(Op::Multiply, cells, operands),
            Op::Divide => each(Op::Divide, cells, operands),
            Op::AtLeast => each(Op::AtLeast, cells, operands),
            Op::AtMost => each(Op::AtMost, cells, operands),
        }
    }
}
