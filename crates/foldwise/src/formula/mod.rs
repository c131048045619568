//! A fitted pipeline as plain arithmetic on one row, for other runtimes to carry out.
//!
//! Steps and models write themselves into a [`Draft`], and the exports read the [`Formula`] that
//! results, so neither knows the other. The enums are exhaustive on purpose: a new kind of node must
//! stop each export from compiling until it is written or refused there.

mod arithmetic;
mod cut;
mod draft;
mod functions;
mod term;

pub(crate) use arithmetic::Arithmetic;
pub(crate) use draft::{Draft, Term};

use crate::table::{Classes, Field};

/// What a pipeline gives for a row.
#[derive(Debug)]
#[non_exhaustive]
pub struct Formula {
    /// The features, in their training order.
    pub inputs: Vec<Field>,
    /// Each comes after its operands. Some reach no output.
    pub nodes: Vec<Node>,
    /// The result.
    pub outputs: Outputs,
    /// Whether foldwise would refuse the row, which must then have no result.
    pub refused: Value,
    /// Each step's or model's name, after the position of its first node.
    parts: Vec<(usize, String)>,
}

/// The result of a formula.
#[derive(Debug)]
pub enum Outputs {
    /// The steps' columns. One of text is an input.
    Transformed(Vec<(Field, Value)>),
    /// The predicted number.
    Number(Value),
    /// The predicted class.
    Class {
        /// The classes.
        classes: Classes,
        /// Its position among them.
        position: Value,
        /// A value for each class.
        values: Vec<Value>,
        /// Whether those are probabilities, rather than decision values.
        are_probabilities: bool,
    },
    /// The predictions for a survival time.
    Survival {
        /// The risk.
        risk: Value,
        /// Each horizon, and the chance of surviving past it.
        survival: Vec<(f64, Value)>,
    },
}

/// An operand.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    /// NaN is missing. As a condition, it is 0 or 1.
    Constant(f64),
    /// The result of the node at this position.
    Node(usize),
}

/// One operation, of which not every operand is constant.
///
/// Arithmetic on a missing value gives one, and a comparison with it is false. Both sides of a choice
/// may be worked out, so an operand outside the domain may give any result but must not fail.
#[derive(Debug)]
pub enum Node {
    /// The feature at this position.
    Input(usize),
    /// Whether a feature of text has this level. The empty level is a missing cell.
    Level(Value, String),
    /// A function of one number.
    Unary(Unary, Value),
    /// A function of two.
    Binary(Binary, [Value; 2]),
    /// A condition, the number if it holds, and the number otherwise.
    Choose([Value; 3]),
    /// Values that later nodes take together.
    Row(Vec<Value>),
    /// One value from a row in which none is missing.
    Across(Across, Value),
    /// The sum of a row's values, each times its weight.
    Dot(Value, Vec<f64>),
    /// A question about the order of a row, and its argument. Missing values come last.
    Order(Order, [Value; 2]),
    /// The sum of the leaves that these trees reach.
    Trees(Vec<Tree>),
    /// The first value chooses a piece, which is applied to the second.
    Pieces([Value; 2], Pieces),
}

/// A function of one number.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unary {
    /// The magnitude.
    Abs,
    /// The greatest whole number that is no greater.
    Floor,
    /// The square root.
    Sqrt,
    /// The natural logarithm.
    Ln,
    /// The exponential.
    Exp,
    /// A condition.
    IsMissing,
}

/// A function of two numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binary {
    /// a + b.
    Add,
    /// a − b.
    Subtract,
    /// a × b.
    Multiply,
    /// a / b.
    Divide,
    /// a, or b if that is missing.
    Fill,
    /// The condition a < b.
    Below,
    /// The condition a ≤ b.
    AtMost,
    /// The condition a = b.
    Equal,
}

/// One value from many.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Across {
    /// Their sum, in any order.
    Sum,
    /// Their sum from left to right. There are few enough for one SQL expression.
    SumInOrder,
    /// The greatest.
    Greatest,
    /// Whether any of these conditions holds.
    Any,
}

/// A question about the order of a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// The value at this rank, from 0.
    AtRank,
    /// The sum of the values up to this rank, and at it.
    SumToRank,
    /// The number of values below this one.
    CountBelow,
    /// The number at or below this one.
    CountAtMost,
}

/// A decision tree. Its root comes first, and each child after its parent.
pub type Tree = Vec<Branch>;

/// A node of a tree.
#[derive(Debug, Clone, Copy)]
pub enum Branch {
    /// The result.
    Leaf(f64),
    /// A test, and the position of the child to take if it holds. The other child follows that one.
    Split(Test, usize),
}

/// Whether a value is at most a limit.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Test {
    /// The value.
    pub value: Value,
    /// It may be infinite.
    pub limit: f64,
    /// The answer for a missing value, unless the value is never missing.
    pub if_missing: Option<bool>,
}

/// A function that is straight between cuts.
#[derive(Debug)]
#[non_exhaustive]
pub struct Pieces {
    /// Ascending. Each is the last value of its piece, and the last piece has none.
    pub cuts: Vec<f64>,
    /// For each piece, `[level, from, run]`. It gives level + (x − from) / run, and is flat if the run is infinite.
    pub lines: Vec<[f64; 3]>,
}

/// The line of a piece that stays at one level.
pub(crate) fn flat(level: f64) -> [f64; 3] {
    [level, 0.0, f64::INFINITY]
}

impl Node {
    /// The values that it reads.
    pub fn operands(&self) -> Vec<Value> {
        let tested =
            |branch: &Branch| if let Branch::Split(test, _) = branch { Some(test.value) } else { None };
        match self {
            Self::Input(_) => Vec::new(),
            Self::Level(value, _) | Self::Unary(_, value) | Self::Across(_, value) | Self::Dot(value, _) => {
                vec![*value]
            }
            Self::Binary(_, values) | Self::Order(_, values) | Self::Pieces(values, _) => values.to_vec(),
            Self::Choose(values) => values.to_vec(),
            Self::Row(values) => values.clone(),
            Self::Trees(trees) => trees.iter().flatten().filter_map(tested).collect(),
        }
    }
}

impl Value {
    /// The position of its node, unless it is constant.
    pub fn node(self) -> Option<usize> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }
}

impl Outputs {
    /// Every value in them.
    pub fn values(&self) -> Vec<Value> {
        match self {
            Self::Transformed(columns) => columns.iter().map(|(_, value)| *value).collect(),
            Self::Number(value) => vec![*value],
            Self::Class { position, values, .. } => [&[*position], &values[..]].concat(),
            Self::Survival { risk, survival } => {
                [*risk].into_iter().chain(survival.iter().map(|(_, value)| *value)).collect()
            }
        }
    }
}

fn part_name(parts: &[(usize, String)], node: usize) -> &str {
    parts.iter().rfind(|(first, _)| *first <= node).map_or("", |(_, name)| name)
}

impl Formula {
    /// The positions of the nodes that reach the result, ascending.
    pub fn live(&self) -> Vec<usize> {
        let mut is_live = vec![false; self.nodes.len()];
        let results = self.outputs.values().into_iter().chain([self.refused]);
        results.filter_map(Value::node).for_each(|node| is_live[node] = true);
        for node in (0..self.nodes.len()).rev() {
            if is_live[node] {
                let operands = self.nodes[node].operands().into_iter();
                operands.filter_map(Value::node).for_each(|operand| is_live[operand] = true);
            }
        }
        (0..self.nodes.len()).filter(|&node| is_live[node]).collect()
    }

    /// The step or model that a node belongs to, as the place of an error.
    pub fn place(&self, node: usize) -> &str {
        part_name(&self.parts, node)
    }

    /// The members of a row.
    pub fn row(&self, row: Value) -> &[Value] {
        match row.node().map(|node| &self.nodes[node]) {
            Some(Node::Row(values)) => values,
            _ => &[],
        }
    }
}
