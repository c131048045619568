//! Which nodes become columns, and in which of the query's layers.
//!
//! A node that is read twice is a column, so the query grows as the formula does. Any other is
//! written where it is read, until that would nest too deeply.

use foldwise::internal::{Formula, Key, Node, Unary, Value};
use foldwise::{Error, Result, message};

use crate::export::USE_FOLDWISE;

/// SQLite's parser has room for 100 open symbols, and one `CASE` takes up to six.
const MOST_NESTED: usize = 5;

pub(super) struct Layers {
    /// For each node that is a column, the layer that makes it and the last layer that reads it.
    spans: Vec<Option<[usize; 2]>>,
    count: usize,
}

/// Whether the SQL for a node spells out an operand more than once.
fn repeats(node: &Node) -> bool {
    matches!(node, Node::Unary(Unary::Sqrt | Unary::Ln | Unary::Exp, _) | Node::Trees(_) | Node::Pieces(..))
}

fn operands(node: &Node) -> impl Iterator<Item = usize> + use<> {
    node.operands().into_iter().filter_map(Value::node)
}

impl Layers {
    pub fn new(formula: &Formula) -> Result<Self> {
        let nodes = &formula.nodes;
        let live = formula.live();
        if let Some(&node) = live.iter().find(|&&node| matches!(nodes[node], Node::Order(..))) {
            return Err(Error::new("it sorts the values of each row, which the SQL export cannot do")
                .cure(message!("use {}, or {}", Key::To.set("onnx"), USE_FOLDWISE))
                .at(formula.place(node)));
        }
        // Every result reads the refusal.
        let results: Vec<usize> = formula
            .outputs
            .values()
            .into_iter()
            .chain([formula.refused; 2])
            .filter_map(Value::node)
            .collect();
        let mut reads = vec![0_usize; nodes.len()];
        results.iter().for_each(|&node| reads[node] += 1);
        for &node in live.iter().rev() {
            let is_shared_row = matches!(nodes[node], Node::Row(_)) && reads[node] > 1;
            let times = if is_shared_row || repeats(&nodes[node]) { 2 } else { 1 };
            operands(&nodes[node]).for_each(|operand| reads[operand] += times);
        }

        // For each node, the first layer that can read it, and how deeply it nests there.
        let mut ready = vec![0; nodes.len()];
        let mut depths = vec![0; nodes.len()];
        let mut spans = vec![None; nodes.len()];
        for &node in &live {
            let layer = operands(&nodes[node]).map(|operand| ready[operand]).max();
            let layer = if matches!(nodes[node], Node::Input(_)) { 0 } else { layer.unwrap_or(0).max(1) };
            let depth = 1 + operands(&nodes[node]).map(|operand| depths[operand]).max().unwrap_or(0);
            let is_column = match nodes[node] {
                Node::Row(_) => false,
                Node::Input(_) | Node::Across(..) | Node::Dot(..) | Node::Trees(_) | Node::Pieces(..) => true,
                _ => reads[node] > 1 || depth >= MOST_NESTED,
            };
            (ready[node], depths[node]) = if is_column { (layer + 1, 0) } else { (layer, depth) };
            spans[node] = is_column.then_some([layer; 2]);
        }

        let count = live.iter().map(|&node| ready[node]).max().unwrap_or(0).max(1);
        let mut last_read = vec![0; nodes.len()];
        results.iter().for_each(|&node| last_read[node] = count);
        for &node in live.iter().rev() {
            let written_in = spans[node].map_or(last_read[node], |[layer, _]| layer);
            operands(&nodes[node])
                .for_each(|operand| last_read[operand] = last_read[operand].max(written_in));
            spans[node] = spans[node].map(|[layer, _]| [layer, last_read[node]]);
        }
        Ok(Self { spans, count })
    }

    /// The number of layers before the final `SELECT`.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn is_column(&self, node: usize) -> bool {
        self.spans[node].is_some()
    }

    /// The features that the query reads, which are the columns of its first layer.
    pub fn features(&self) -> Vec<usize> {
        self.columns(0).0
    }

    /// The columns that a layer makes, and those that it carries on from earlier ones.
    pub fn columns(&self, layer: usize) -> (Vec<usize>, Vec<usize>) {
        let is_held =
            |node: &usize| self.spans[*node].is_some_and(|[made, read]| (made..read).contains(&layer));
        (0..self.spans.len())
            .filter(is_held)
            .partition(|&node| self.spans[node].is_some_and(|[made, _]| made == layer))
    }
}
