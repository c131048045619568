//! A formula while it is being written.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::{Across, Binary, Branch, Formula, Node, Order, Outputs, Tree, Unary, Value, part_name};
use crate::table::Field;
use crate::{Error, Result};

/// Collects nodes, and works out at once whatever is constant.
#[derive(Default)]
pub(crate) struct Draft {
    nodes: RefCell<Vec<Node>>,
    facts: RefCell<Vec<Facts>>,
    /// The conditions under which the current part refuses a row, and one for each earlier part.
    refusals: RefCell<[Vec<Value>; 2]>,
    parts: RefCell<Vec<(usize, String)>>,
    /// The first comparison that another runtime could decide otherwise.
    doubt: RefCell<Option<Error>>,
    /// The limits that [`Term::test`] has carried back, by node and by their bits.
    pub(super) limits: RefCell<HashMap<(usize, u64), f64>>,
}

/// A number, a condition or a row in a [`Draft`].
#[derive(Clone, Copy)]
pub(crate) struct Term<'a> {
    pub(super) draft: &'a Draft,
    pub value: Value,
}

type Function = Rc<dyn Fn(f64) -> f64>;

/// What is known of a value in any row that is not refused.
#[derive(Clone, Default)]
pub(super) struct Facts {
    pub is_complete: bool,
    /// Whether every runtime gets the engine's bits. Logarithms and long sums differ in the last.
    pub is_exact: bool,
    /// See [`Term::with_leeway`].
    pub leeway: Option<f64>,
    /// The part that made it, and a value that ranks in its row as this does in that part's output.
    pub ranked_as: Option<(usize, Value)>,
    /// The value that it rises with, and the engine's own function from that one.
    pub source: Option<(Value, Function)>,
}

impl Draft {
    /// Names the step or model that the next nodes belong to.
    pub fn begin(&self, part: String) {
        self.gather_refusals();
        self.parts.borrow_mut().push((self.nodes.borrow().len(), part));
    }

    /// Leaves rows without a result where foldwise would stop with an error.
    pub fn refuse(&self, condition: Term<'_>) {
        self.refusals.borrow_mut()[0].push(condition.value);
    }

    /// One condition for each part, so that a query need not carry every part's columns to its end.
    fn gather_refusals(&self) {
        let [current, earlier] = &mut *self.refusals.borrow_mut();
        earlier.push(self.any(current.drain(..).map(|value| self.term(value))).value);
    }

    /// Refuses the formula, since the current part turns on the last bits of an inexact value.
    pub(super) fn doubt(&self, value: Value) {
        let parts = self.parts.borrow();
        let maker = value.node().map_or("", |node| part_name(&parts, node));
        self.doubt.borrow_mut().get_or_insert_with(|| {
            Error::new(format!(
                "it tells values apart by the last bits that {maker} gives, which another runtime would round otherwise"
            ))
            .cure(format!("fit again without {maker}, or apply this model with foldwise"))
            .at(part_name(&parts, usize::MAX))
        });
    }

    pub(super) fn part(&self) -> usize {
        self.parts.borrow().len()
    }

    pub fn finish(&self, inputs: Vec<Field>, outputs: Outputs) -> Result<Formula> {
        self.doubt.take().map_or(Ok(()), Err)?;
        self.gather_refusals();
        let refused = self.any(self.refusals.take()[1].iter().map(|&value| self.term(value))).value;
        Ok(Formula { inputs, nodes: self.nodes.take(), outputs, refused, parts: self.parts.take() })
    }

    pub(super) fn term(&self, value: Value) -> Term<'_> {
        Term { draft: self, value }
    }

    pub(super) fn facts(&self, value: Value) -> Facts {
        match value {
            Value::Node(node) => self.facts.borrow()[node].clone(),
            Value::Constant(number) => {
                Facts { is_complete: !number.is_nan(), is_exact: true, ..Facts::default() }
            }
        }
    }

    pub(super) fn note(&self, value: Value, change: impl FnOnce(&mut Facts)) {
        if let Value::Node(node) = value {
            change(&mut self.facts.borrow_mut()[node]);
        }
    }

    pub(super) fn push(&self, node: Node) -> Term<'_> {
        let operands: Vec<Facts> = node.operands().into_iter().map(|value| self.facts(value)).collect();
        let is_complete = match &node {
            Node::Input(_) => false,
            Node::Level(..) | Node::Unary(Unary::IsMissing, _) | Node::Trees(_) | Node::Across(..) => true,
            Node::Binary(Binary::Below | Binary::AtMost | Binary::Equal, _) | Node::Order(..) => true,
            Node::Binary(Binary::Fill, _) => operands[1].is_complete,
            _ => operands.iter().all(|facts| facts.is_complete),
        };
        let is_exact = match &node {
            Node::Unary(Unary::Ln | Unary::Exp, _) | Node::Across(Across::Sum, _) | Node::Dot(..) => false,
            Node::Order(Order::SumToRank, _) | Node::Trees(_) => false,
            Node::Unary(Unary::IsMissing, _) => true,
            Node::Pieces(..) => operands[1].is_exact,
            _ => operands.iter().all(|facts| facts.is_exact),
        };
        self.facts.borrow_mut().push(Facts { is_complete, is_exact, ..Facts::default() });
        self.nodes.borrow_mut().push(node);
        self.term(Value::Node(self.nodes.borrow().len() - 1))
    }

    pub fn input(&self, column: usize) -> Term<'_> {
        self.push(Node::Input(column))
    }

    pub fn constant(&self, number: f64) -> Term<'_> {
        self.term(Value::Constant(number))
    }

    pub fn row<'a>(&'a self, terms: impl IntoIterator<Item = Term<'a>>) -> Term<'a> {
        let values = terms.into_iter().map(|term| term.value).collect();
        self.push(Node::Row(values))
    }

    fn across<'a>(&'a self, kind: Across, terms: impl IntoIterator<Item = Term<'a>>) -> Term<'a> {
        let (neutral, join): (f64, fn(f64, f64) -> f64) = match kind {
            Across::Sum | Across::SumInOrder => (0.0, |a, b| a + b),
            Across::Greatest => (f64::NEG_INFINITY, f64::max),
            Across::Any => (0.0, f64::max),
        };
        let mut known = neutral;
        let mut rest = Vec::new();
        for term in terms {
            match term.value {
                Value::Constant(number) => known = join(known, number),
                Value::Node(_) => rest.push(term),
            }
        }
        if rest.is_empty() || (kind == Across::Any && known != neutral) {
            return self.constant(known);
        }
        rest.extend((known != neutral).then(|| self.constant(known)));
        match rest[..] {
            [only] => only,
            _ => self.push(Node::Across(kind, self.row(rest).value)),
        }
    }

    /// The sum of terms that are not missing. [`Term::fill`] makes them so.
    pub fn sum<'a>(&'a self, terms: impl IntoIterator<Item = Term<'a>>) -> Term<'a> {
        self.across(Across::Sum, terms)
    }

    /// The same from left to right, which gives every runtime the same bits.
    pub fn sum_in_order<'a>(&'a self, terms: impl IntoIterator<Item = Term<'a>>) -> Term<'a> {
        // Well within the depth that databases allow an expression.
        const RUN: usize = 200;
        let terms: Vec<_> = terms.into_iter().collect();
        terms.chunks(RUN).fold(self.constant(0.0), |sum, run| match run {
            [_, _, ..] if run.iter().any(|term| term.value.node().is_some()) => {
                self.push(Node::Across(Across::SumInOrder, self.row([&[sum], run].concat()).value))
            }
            _ => run.iter().fold(sum, |sum, &term| sum + term),
        })
    }

    /// The greatest of terms that are not missing.
    pub fn greatest<'a>(&'a self, terms: impl IntoIterator<Item = Term<'a>>) -> Term<'a> {
        self.across(Across::Greatest, terms)
    }

    pub fn any<'a>(&'a self, conditions: impl IntoIterator<Item = Term<'a>>) -> Term<'a> {
        self.across(Across::Any, conditions)
    }

    /// The inner product of `terms` with each list of weights. A term that has no weight is not read.
    pub fn dots<'a>(&'a self, terms: &[Term<'a>], weights: &[&[f64]]) -> Vec<Term<'a>> {
        let used: Vec<usize> =
            (0..terms.len()).filter(|&at| weights.iter().any(|each| each[at] != 0.0)).collect();
        let row = self.row(used.iter().map(|&at| terms[at])).value;
        let dot = |each: &&[f64]| match each.iter().all(|&weight| weight == 0.0) {
            true => self.constant(0.0),
            false => self.push(Node::Dot(row, used.iter().map(|&at| each[at]).collect())),
        };
        weights.iter().map(dot).collect()
    }

    /// The same for indicators of which at most one is 1. Nothing is rounded, in whatever order they are summed.
    pub fn picked<'a>(&'a self, indicators: &[Term<'a>], values: &[&[f64]]) -> Vec<Term<'a>> {
        let picked = self.dots(indicators, values);
        picked.iter().for_each(|term| self.note(term.value, |facts| facts.is_exact = true));
        picked
    }

    /// The sum of the leaves that these trees reach.
    pub fn trees(&self, trees: Vec<Tree>) -> Term<'_> {
        let lone = |tree: &Tree| if let [Branch::Leaf(value)] = tree[..] { Some(value) } else { None };
        let known: f64 = trees.iter().filter_map(lone).sum();
        let grown: Vec<Tree> = trees.into_iter().filter(|tree| lone(tree).is_none()).collect();
        if grown.is_empty() { self.constant(known) } else { self.push(Node::Trees(grown)) + known }
    }
}
