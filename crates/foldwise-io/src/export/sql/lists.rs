//! Many alike columns as one list, for DuckDB.
//!
//! DuckDB sets a buffer aside for each operator of a query, and plans in a time that grows faster than their
//! number. Expressions that differ only in their operands are therefore written once, as a loop over lists.

use std::collections::HashMap;

use foldwise::internal::Value;
use foldwise::internal::words::exact;

/// With fewer features, plain columns are quick to plan and quicker to run.
pub(super) const LEAST_FEATURES: usize = 500;

/// The fewest expressions that are worth a loop.
pub(super) const LEAST_ALIKE: usize = 16;

/// An expression with its operands taken out.
pub(super) struct Shape {
    pub text: String,
    pub operands: Vec<Value>,
}

/// Where an operand is read from. Expressions can share a loop only if these agree.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    Constants,
    List(usize),
    Column(usize),
}

/// The lists that the layers have made so far.
#[derive(Default)]
pub(super) struct Lists {
    /// For each node in a list, that list and its position there, from 1.
    places: HashMap<usize, [usize; 2]>,
    lengths: Vec<usize>,
}

pub(super) fn name(list: usize) -> String {
    format!("list{}", list + 1)
}

/// One constant, however long. Its text is parsed in a moment, where a list of literals is not.
pub(super) fn constants(numbers: impl Iterator<Item = f64>) -> String {
    let text = |number: f64| if number.is_nan() { "NULL".to_owned() } else { exact(number) };
    format!("CAST('[{}]' AS DOUBLE[])", numbers.map(text).collect::<Vec<_>>().join(","))
}

/// The list of an expression of `i`, for `i` from 1 to `count`.
pub(super) fn each(expression: &str, count: usize) -> String {
    format!("[{expression} FOR i IN range(1, {})]", count + 1)
}

impl Lists {
    /// Records a new list of these nodes, and gives its name.
    pub fn add(&mut self, nodes: &[usize]) -> String {
        let list = self.lengths.len();
        self.places.extend(nodes.iter().enumerate().map(|(at, &node)| (node, [list, at + 1])));
        self.lengths.push(nodes.len());
        name(list)
    }

    /// The number of values in the lists, for each row.
    pub fn cells(&self) -> usize {
        self.lengths.iter().sum()
    }

    pub fn list_of(&self, node: usize) -> Option<usize> {
        self.places.get(&node).map(|&[list, _]| list)
    }

    /// The node's value, if it is in a list.
    pub fn member(&self, node: usize) -> Option<String> {
        self.places.get(&node).map(|&[list, at]| format!("{}[{at}]", name(list)))
    }

    /// The positions of the shapes, in groups that could share a loop.
    pub fn alike(&self, shapes: &[Shape]) -> Vec<Vec<usize>> {
        let source = |operand: &Value| match *operand {
            Value::Constant(_) => Source::Constants,
            Value::Node(node) => self.list_of(node).map_or(Source::Column(node), Source::List),
        };
        groups(
            shapes.iter().map(|shape| (&shape.text, shape.operands.iter().map(source).collect::<Vec<_>>())),
        )
    }

    /// The `i`th of these operands, which have one source. `None` if they are all the same.
    pub fn indexed(&self, operands: &[Value]) -> Option<String> {
        let bits = |operand: &Value| match *operand {
            Value::Constant(number) => number.to_bits(),
            Value::Node(node) => node as u64,
        };
        if operands.windows(2).all(|pair| bits(&pair[0]) == bits(&pair[1])) {
            return None;
        }
        let places: Vec<[usize; 2]> =
            operands.iter().filter_map(|operand| self.places.get(&operand.node()?).copied()).collect();
        let Some(&[list, first]) = places.first() else {
            let number =
                |operand: &Value| if let Value::Constant(number) = *operand { Some(number) } else { None };
            return Some(format!("{}[i]", constants(operands.iter().filter_map(number))));
        };
        let positions = || places.iter().map(|&[_, at]| at);
        let index = match positions().eq(first..first + places.len()) {
            true if first == 1 => "i".to_owned(),
            true => format!("i + {}", first - 1),
            false => {
                let positions: Vec<String> = positions().map(|at| at.to_string()).collect();
                format!("CAST('[{}]' AS BIGINT[])[i]", positions.join(","))
            }
        };
        Some(format!("{}[{index}]", name(list)))
    }
}

/// The positions of equal keys, in the order in which each key first comes.
pub(super) fn groups<K: Eq + std::hash::Hash>(keys: impl Iterator<Item = K>) -> Vec<Vec<usize>> {
    let mut numbers = HashMap::new();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (at, key) in keys.enumerate() {
        let number = *numbers.entry(key).or_insert(groups.len());
        if number == groups.len() {
            groups.push(Vec::new());
        }
        groups[number].push(at);
    }
    groups
}
