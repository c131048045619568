//! Adding operators and constants to a graph.

use std::cell::RefCell;

use super::proto::{self, Attribute, Node, Tensor, ValueInfo};

/// Each method returns the name of the tensor that it makes.
pub(super) struct Graph(RefCell<proto::Graph>);

impl Graph {
    /// The first input gives the number of rows.
    pub fn new(input: Vec<ValueInfo>) -> Self {
        Self(RefCell::new(proto::Graph { name: "foldwise".into(), input, ..proto::Graph::default() }))
    }

    pub fn node(
        &self,
        domain: &str,
        op: &str,
        inputs: &[&str],
        attribute: Vec<Attribute>,
        outputs: usize,
    ) -> String {
        let nodes = &mut self.0.borrow_mut().node;
        let name = format!("{}{}", op.to_lowercase(), nodes.len());
        let others = (1..outputs).map(|number| format!("{name}_{number}"));
        nodes.push(Node {
            input: inputs.iter().map(|&input| input.to_owned()).collect(),
            output: [name.clone()].into_iter().chain(others).collect(),
            name: name.clone(),
            op_type: op.into(),
            attribute,
            domain: domain.into(),
        });
        name
    }

    pub fn op(&self, op: &str, inputs: &[&str]) -> String {
        self.node("", op, inputs, Vec::new(), 1)
    }

    /// An operator with one attribute.
    pub fn op_with(&self, op: &str, inputs: &[&str], attribute: &str, value: i32) -> String {
        self.node("", op, inputs, vec![Attribute::int(attribute, value.into())], 1)
    }

    pub fn constant(&self, mut tensor: Tensor) -> String {
        let constants = &mut self.0.borrow_mut().initializer;
        let name = format!("constant{}", constants.len());
        tensor.name.clone_from(&name);
        constants.push(tensor);
        name
    }

    pub fn numbers(&self, values: &[f64]) -> String {
        self.constant(Tensor::doubles(&[values.len()], values))
    }

    pub fn counts(&self, values: &[usize]) -> String {
        self.constant(Tensor::counts(values))
    }

    /// These numbers in each row of the batch.
    pub fn repeated(&self, values: &[f64]) -> String {
        let input = self.0.borrow().input[0].name.clone();
        let rows = self.op_with("Shape", &[&input], "end", 1);
        let shape = self.op_with("Concat", &[&rows, &self.counts(&[values.len()])], "axis", 0);
        self.op("Expand", &[&self.numbers(values), &shape])
    }

    /// These columns of a matrix that has `width` of them.
    pub fn columns(&self, matrix: &str, width: usize, columns: &[usize]) -> String {
        if columns.iter().copied().eq(0..width) {
            return matrix.to_owned();
        }
        self.op_with("Gather", &[matrix, &self.counts(columns)], "axis", 1)
    }

    /// The sums along each row, from left to right.
    pub fn running_sums(&self, matrix: &str) -> String {
        self.op("CumSum", &[matrix, &self.constant(Tensor::scalar(1))])
    }

    /// Gives a matrix as an output: of this width, or else its one column as a vector.
    pub fn output(&self, name: &str, matrix: &str, element: i32, width: Option<usize>) {
        let (op, axis) =
            if width.is_some() { ("Identity", None) } else { ("Squeeze", Some(self.counts(&[1]))) };
        let input = [matrix.to_owned()].into_iter().chain(axis).collect();
        let graph = &mut self.0.borrow_mut();
        graph.node.push(Node {
            input,
            output: vec![name.into()],
            name: name.into(),
            op_type: op.into(),
            ..Node::default()
        });
        graph.output.push(ValueInfo::rows(name, element, width));
    }

    pub fn finish(self) -> proto::Graph {
        self.0.into_inner()
    }
}
