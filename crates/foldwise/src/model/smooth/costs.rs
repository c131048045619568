//! What each part of the work costs, in multiply-adds of a large matrix product.
//!
//! The factors were measured roughly. They follow from the training rows' shape alone, and decide how the
//! optimum is reached, never where it lies.

use super::shape::{Form, Shape};

/// Many scores get their whole Hessian only if they have this few weights in all.
const MOST_IN_WHOLE: usize = 48;
/// In chunks, where it saves passes.
const MOST_IN_WHOLE_IN_CHUNKS: usize = 160;
/// With a weak penalty there may be no optimum to be found, which only Newton's method can tell.
const MOST_IN_WHOLE_IF_WEAK: usize = 2048;
/// Hessians and their factors may take this many numbers, or twice as many as the rows do in memory.
const LEAST_ALLOWANCE: f64 = 4e6;

/// Where the rows are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::model) enum Source {
    Memory,
    Chunks,
}

pub(super) struct Costs {
    /// The best form of Hessian that is worth having.
    pub form: Form,
    /// Whether that form leaves nothing out.
    pub is_complete: bool,
    /// Reading the rows, which all the penalties in a pass share.
    pass: f64,
    /// One penalty's gradient, and its step.
    gradient: f64,
    pub hessian: f64,
    pub factoring: f64,
    /// Using the factor, in each step.
    pub solving: f64,
    /// The numbers that one Hessian holds.
    pub size: f64,
    /// How many penalties may hold a Hessian of that form at once.
    pub most_hessians: usize,
}

impl Costs {
    pub fn new(shape: &Shape, scores: usize, source: Source, is_weak: bool) -> Self {
        let most_in_whole = match (is_weak, source) {
            (true, _) => MOST_IN_WHOLE_IF_WEAK,
            (false, Source::Memory) => MOST_IN_WHOLE,
            (false, Source::Chunks) => MOST_IN_WHOLE_IN_CHUNKS,
        };
        let is_whole = scores > 1 && shape.levels.is_empty() && scores * shape.width() <= most_in_whole;
        let [rows, sets, width, coupled, scores] =
            [shape.rows, shape.levels.len(), shape.width(), shape.coupled(), scores]
                .map(|count| count as f64);
        let cells = shape.cells();
        let stored = width - shape.intercept() as f64;
        let zeros = if shape.is_triangular { (shape.dense as f64).powi(3) / 3.0 } else { 0.0 };
        let products = rows * stored * stored / 2.0 - zeros + rows * sets * (4.0 * stored + 15.0 * sets);
        let (blocks, side, size) = match is_whole {
            true => (1.0, scores * width, (scores * width).powi(2)),
            false => (scores, coupled, scores * width * coupled),
        };
        let (pass, allowance) = match source {
            Source::Memory => (16.0 * cells, LEAST_ALLOWANCE.max(2.0 * cells)),
            Source::Chunks => (100.0 * (cells + rows * sets), 4.0 * LEAST_ALLOWANCE),
        };
        Self {
            form: if is_whole { Form::Whole } else { Form::Blocks },
            is_complete: is_whole || scores == 1.0,
            pass,
            gradient: 2e4 + scores * (2.4 * cells + rows * (50.0 + 30.0 * sets) + 100.0 * width),
            hessian: scores * (1.3 * products * (scores / blocks) + 8.0 * cells) + 4.0 * size,
            factoring: blocks * side.powi(3) / 4.0 + 20.0 * size,
            solving: 12.0 * blocks * side * side,
            size,
            most_hessians: ((allowance / (2.0 * size)) as usize).max(usize::from(is_weak)),
        }
    }

    /// How many penalties share a pass. With more, reading the rows would be a small part of it, and each would
    /// start further from its optimum.
    pub fn at_once(&self) -> usize {
        ((2.5 * self.pass / self.gradient).round() as usize).max(1)
    }

    /// One penalty's part in a pass that so many share.
    pub fn iteration(&self, sharers: usize) -> f64 {
        self.pass / sharers as f64 + self.gradient
    }
}
