//! One node as an expression.

use std::collections::HashSet;

use foldwise::internal::words::exact;
use foldwise::internal::{Binary, Formula, Node, Pieces, Unary, Value};
use foldwise::{Error, Result};

use super::Dialect;
use super::input::Inputs;
use super::layers::Layers;
use super::lists::Lists;

/// The most operands in one run. A longer one would pass the limits on depth and on arguments.
const RUN: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Writer<'a> {
    pub formula: &'a Formula,
    pub layers: &'a Layers,
    pub inputs: &'a Inputs<'a>,
    pub dialect: Dialect,
    /// `None` if the query has none.
    pub lists: Option<&'a Lists>,
    /// The nodes that have a column even if they are in a list.
    pub tested: &'a HashSet<usize>,
    /// What to write in place of each constant and column, for a loop.
    pub stand_in: Option<&'a dyn Fn(Value) -> String>,
}

pub(super) fn column(node: usize) -> String {
    format!("v{node}")
}

/// Joins many items, in runs and then in runs of runs.
pub(super) fn nested(mut items: Vec<String>, function: &str, separator: &str) -> String {
    let join = |run: &[String]| match run {
        [only] => only.clone(),
        _ => format!("{function}({})", run.join(separator)),
    };
    while items.len() > 1 {
        items = items.chunks(RUN).map(join).collect();
    }
    items.pop().unwrap_or_default()
}

impl Writer<'_> {
    /// An operand. It needs no parentheses.
    pub fn value(&self, value: Value) -> Result<String> {
        match value {
            Value::Node(node) if !self.layers.is_column(node) => self.definition(node),
            _ => Ok(self.stand_in.map_or_else(|| self.operand(value), |stand_in| stand_in(value))),
        }
    }

    /// A constant, or what an earlier layer has made.
    pub fn operand(&self, value: Value) -> String {
        match value {
            Value::Constant(number) => self.dialect.number(number),
            Value::Node(node) => {
                let lists = self.lists.filter(|_| !self.tested.contains(&node));
                lists.and_then(|lists| lists.member(node)).unwrap_or_else(|| column(node))
            }
        }
    }

    pub fn definition(&self, node: usize) -> Result<String> {
        Ok(match &self.formula.nodes[node] {
            Node::Input(column) => {
                let field = &self.formula.inputs[*column];
                self.inputs.tidied(field, &self.inputs.stored(field, node)?)?
            }
            Node::Level(text, level) => self.inputs.is_level(&self.value(*text)?, level)?,
            Node::Unary(op, value) => self.unary(*op, &self.value(*value)?),
            Node::Binary(op, operands) => self.binary(*op, *operands)?,
            Node::Choose(operands) => {
                let [condition, then, otherwise] = operands.map(|value| self.value(value));
                format!("CASE WHEN {} THEN {} ELSE {} END", condition?, then?, otherwise?)
            }
            Node::Across(across, row) => self.across(*across, self.formula.row(*row))?,
            Node::Dot(row, weights) => self.dot(self.formula.row(*row), weights)?,
            Node::Trees(trees) => {
                nested(trees.iter().map(|tree| self.tree(tree)).collect::<Result<_>>()?, "", "\n      + ")
            }
            Node::Pieces([by, of], pieces) => self.pieces(&self.value(*by)?, &self.value(*of)?, pieces),
            Node::Row(_) | Node::Order(..) => {
                return Err(Error::new("the SQL export cannot express it").at(self.formula.place(node)));
            }
        })
    }

    /// PostgreSQL stops at an operand outside the domain, and so do some versions of DuckDB.
    fn unary(&self, op: Unary, x: &str) -> String {
        match op {
            Unary::Abs => format!("abs({x})"),
            Unary::Floor => format!("floor({x})"),
            Unary::Sqrt => format!("CASE WHEN {x} >= 0 THEN sqrt({x}) END"),
            Unary::Ln => format!("CASE WHEN {x} > 0 THEN ln({x}) END"),
            Unary::Exp if self.dialect == Dialect::Postgres => {
                let [most, infinity] =
                    [f64::MAX.ln().next_down(), f64::INFINITY].map(|end| self.dialect.number(end));
                format!("CASE WHEN {x} < -700 THEN 0 WHEN {x} > {most} THEN {infinity} ELSE exp({x}) END")
            }
            Unary::Exp => format!("exp({x})"),
            Unary::IsMissing => format!("({x} IS NULL)"),
        }
    }

    fn binary(&self, op: Binary, [left, right]: [Value; 2]) -> Result<String> {
        let a = self.value(left)?;
        let b = self.value(right)?;
        Ok(match op {
            Binary::Add => format!("({a} + {b})"),
            Binary::Subtract => format!("({a} - {b})"),
            Binary::Multiply => format!("({a} * {b})"),
            Binary::Divide if matches!(right, Value::Constant(divisor) if divisor != 0.0) => {
                format!("({a} / {b})")
            }
            Binary::Divide => format!("({a} / NULLIF({b}, 0))"),
            Binary::Fill => format!("COALESCE({a}, {b})"),
            Binary::Below => format!("({a} < {b})"),
            Binary::AtMost => format!("({a} <= {b})"),
            Binary::Equal => format!("({a} = {b})"),
        })
    }

    /// The condition that `x` is at most `limit`, or that it is not, by whichever float is shorter to write.
    pub fn compare(&self, x: &str, limit: f64, is_within: bool) -> String {
        let is_open = limit.is_finite() && exact(limit.next_up()).len() < exact(limit).len();
        let sign = match (is_within, is_open) {
            (true, false) => "<=",
            (true, true) => "<",
            (false, false) => ">",
            (false, true) => ">=",
        };
        format!("{x} {sign} {}", self.dialect.number(if is_open { limit.next_up() } else { limit }))
    }

    /// A search in runs, so that a row meets few of the cuts and the nesting stays shallow.
    fn pieces(&self, by: &str, of: &str, pieces: &Pieces) -> String {
        let line = |line: &[f64; 3]| {
            let [level, from, run] = line.map(|number| self.dialect.number(number));
            if line[2].is_infinite() { level } else { format!("{level} + ({of} - {from}) / {run}") }
        };
        let ends = pieces.cuts.iter().copied().chain([f64::INFINITY]);
        let mut arms: Vec<(f64, String)> = ends.zip(pieces.lines.iter().map(line)).collect();
        let join = |run: &[(f64, String)]| {
            let (end, last) = &run[run.len() - 1];
            let when =
                |(end, then): &(f64, String)| format!("WHEN {} THEN {then} ", self.compare(by, *end, true));
            let whens: String = run[..run.len() - 1].iter().map(when).collect();
            (*end, if whens.is_empty() { last.clone() } else { format!("CASE {whens}ELSE {last} END") })
        };
        while arms.len() > 1 {
            arms = arms.chunks(RUN).map(join).collect();
        }
        arms.pop().map(|(_, all)| all).unwrap_or_default()
    }
}
