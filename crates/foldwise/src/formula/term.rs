//! Arithmetic that is written down rather than done.

use std::ops::{Add, Div, Mul, Neg, Sub};
use std::rc::Rc;

use super::{Binary, Node, Order, Term, Unary, Value};
use crate::table::{Map, Op};

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Constant(number)
    }
}

impl From<Term<'_>> for Value {
    fn from(term: Term<'_>) -> Self {
        term.value
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident),*) => {$(
        impl<T: Into<Value>> $name<T> for Term<'_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Binary::$op, other.into())
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1.0
    }
}

impl Term<'_> {
    pub(super) fn constant(self, number: f64) -> Self {
        self.draft.constant(number)
    }

    fn unary(self, op: Unary, function: fn(f64) -> f64) -> Self {
        match self.value {
            Value::Constant(number) => self.constant(function(number)),
            Value::Node(_) => self.draft.push(Node::Unary(op, self.value)),
        }
    }

    fn binary(self, op: Binary, other: Value) -> Self {
        use Binary::*;
        use Value::Constant;
        let is_missing = |value: Value| matches!(value, Constant(number) if number.is_nan());
        match (op, self.value, other) {
            (_, Constant(a), Constant(b)) => self.constant(match op {
                Add => a + b,
                Subtract => a - b,
                Multiply => a * b,
                Divide => a / b,
                Fill => {
                    if a.is_nan() {
                        b
                    } else {
                        a
                    }
                }
                Below => f64::from(a < b),
                AtMost => f64::from(a <= b),
                Equal => f64::from(a == b),
            }),
            (Add | Subtract, _, Constant(0.0)) | (Multiply | Divide, _, Constant(1.0)) => self,
            (Fill, a, b) if is_missing(b) || self.draft.facts(a).is_complete => self,
            (Add | Subtract | Multiply | Divide, a, b) if is_missing(a) || is_missing(b) => {
                self.constant(f64::NAN)
            }
            _ => self.draft.push(Node::Binary(op, [self.value, other])),
        }
    }

    pub fn abs(self) -> Self {
        self.unary(Unary::Abs, f64::abs)
    }

    pub fn floor(self) -> Self {
        self.unary(Unary::Floor, f64::floor)
    }

    pub fn sqrt(self) -> Self {
        self.unary(Unary::Sqrt, f64::sqrt)
    }

    pub fn ln(self) -> Self {
        self.unary(Unary::Ln, f64::ln)
    }

    pub fn exp(self) -> Self {
        self.unary(Unary::Exp, f64::exp)
    }

    /// Itself, or `other` if it is missing.
    pub fn fill(self, other: impl Into<Value>) -> Self {
        self.binary(Binary::Fill, other.into())
    }

    pub fn below(self, other: impl Into<Value>) -> Self {
        self.binary(Binary::Below, other.into())
    }

    pub fn above(self, other: impl Into<Value>) -> Self {
        self.draft.term(other.into()).below(self)
    }

    pub fn at_most(self, other: impl Into<Value>) -> Self {
        self.binary(Binary::AtMost, other.into())
    }

    pub fn at_least(self, other: impl Into<Value>) -> Self {
        self.draft.term(other.into()).at_most(self)
    }

    pub fn equals(self, other: impl Into<Value>) -> Self {
        self.binary(Binary::Equal, other.into())
    }

    pub fn is_missing(self) -> Self {
        if self.draft.facts(self.value).is_complete { self.constant(0.0) } else { self.is_nan() }
    }

    /// Unlike [`Self::is_missing`], it also looks at a number that only an overflow could spoil.
    pub fn is_nan(self) -> Self {
        self.unary(Unary::IsMissing, |number| f64::from(number.is_nan()))
    }

    pub fn is_infinite(self) -> Self {
        // Some databases put NaN above infinity, and an overflow can give either.
        self.abs().at_least(f64::INFINITY)
    }

    /// Whether a feature of text has this level.
    pub fn is_level(self, level: &str) -> Self {
        match self.value {
            Value::Constant(_) => self.constant(f64::from(level.is_empty())),
            Value::Node(_) => self.draft.push(Node::Level(self.value, level.to_owned())),
        }
    }

    /// `then` where this condition holds, and `otherwise` elsewhere.
    pub fn choose(self, then: impl Into<Value>, otherwise: impl Into<Value>) -> Self {
        match self.value {
            Value::Constant(0.0) => self.draft.term(otherwise.into()),
            Value::Constant(_) => self.draft.term(then.into()),
            Value::Node(_) => self.draft.push(Node::Choose([self.value, then.into(), otherwise.into()])),
        }
    }

    /// 1 where this condition holds, and 0 elsewhere.
    pub fn indicator(self) -> Self {
        self.choose(1.0, 0.0)
    }

    /// Itself, but missing wherever `cell` is.
    pub fn missing_with(self, cell: Self) -> Self {
        cell.is_missing().choose(f64::NAN, self)
    }

    /// Asks about the order of this row. A rank that is out of range is taken as the nearest.
    pub fn order(self, question: Order, argument: Self) -> Self {
        self.draft.push(Node::Order(question, [self.value, argument.value]))
    }

    /// Records that the engine gets this from `source` by `function`, which never falls. It must give −∞
    /// below its domain.
    pub fn rising_with(self, source: Self, function: impl Fn(f64) -> f64 + 'static) -> Self {
        if self.value != source.value {
            self.draft.note(self.value, |facts| facts.source = Some((source.value, Rc::new(function))));
        }
        self
    }

    /// Records that every cell of the row goes through one increasing function, and this one from `cell`.
    pub fn ranked_as(self, cell: Self) -> Self {
        self.draft.note(self.value, |facts| facts.ranked_as = Some((self.draft.part(), cell.value)));
        self
    }

    /// Records that different rows give nearly the same value only by chance, so a value within rounding
    /// of a limit may be taken as on it. It is rounded as terms of this `size` are.
    pub fn with_leeway(self, size: f64) -> Self {
        self.draft.note(self.value, |facts| facts.leeway = Some(size));
        self
    }

    /// Itself after a map, as the cell of that `column`.
    pub fn mapped(self, map: &Map, column: usize) -> Self {
        let operand = map.operand(column);
        let result = match map.op() {
            op if operand == op.neutral() || operand.is_nan() && matches!(op, Op::AtLeast | Op::AtMost) => {
                self
            }
            Op::Fill => self.fill(operand),
            Op::Subtract => self - operand,
            Op::Multiply => self * operand,
            Op::Divide => self / operand,
            Op::AtLeast => self.at_most(operand).choose(operand, self),
            Op::AtMost => self.at_least(operand).choose(operand, self),
        };
        let map = map.clone();
        result.rising_with(self, move |value| map.apply_to(column, value))
    }

    /// Records that this sum has the engine's bits, in whatever order it is taken.
    pub(super) fn exact(self) -> Self {
        self.draft.note(self.value, |facts| facts.is_exact = true);
        self
    }
}
