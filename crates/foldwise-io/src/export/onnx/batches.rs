//! A formula's nodes, gathered into operators on whole matrices.
//!
//! Nodes of one kind that lie equally deep cannot depend on each other, so one operator serves them
//! all. The graph then has about as many operators for 20,000 columns as for one.

use std::collections::BTreeMap;

use foldwise::internal::{Across, Binary, Formula, Node, Order, Unary, Value};

use super::graph::Graph;
use super::inputs::Inputs;
use super::proto::{DOUBLE, Tensor};
use super::{search, trees};

/// What the nodes of a batch have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind<'a> {
    Numbers,
    Text,
    Level(&'a str),
    Unary(Unary),
    /// With the operands that are constant.
    Binary(Binary, [bool; 2]),
    Choose([bool; 3]),
    /// These three are of one row, at this node.
    Across(Across, usize),
    Dot(usize),
    Order(Order, usize),
    Trees,
    Pieces,
}

impl<'a> Kind<'a> {
    /// `None` for what needs no operator: a row.
    fn of(node: &'a Node, formula: &Formula) -> Option<Self> {
        let is_constant = |value: Value| value.node().is_none();
        Some(match node {
            Node::Input(column) if formula.inputs[*column].is_text() => Self::Text,
            Node::Input(_) => Self::Numbers,
            Node::Level(_, level) => Self::Level(level),
            Node::Unary(op, _) => Self::Unary(*op),
            Node::Binary(op, operands) => Self::Binary(*op, operands.map(is_constant)),
            Node::Choose(operands) => Self::Choose(operands.map(is_constant)),
            Node::Across(across, row) => Self::Across(*across, row.node()?),
            Node::Dot(row, _) => Self::Dot(row.node()?),
            Node::Order(question, [row, _]) => Self::Order(*question, row.node()?),
            Node::Trees(_) => Self::Trees,
            Node::Pieces(..) => Self::Pieces,
            Node::Row(_) => return None,
        })
    }
}

pub(super) struct Batches<'a> {
    formula: &'a Formula,
    graph: &'a Graph,
    inputs: &'a Inputs,
    /// Each batch's result, and its width.
    matrices: Vec<(String, usize)>,
    /// For each node that is written, its batch and its column there.
    places: Vec<[usize; 2]>,
}

impl<'a> Batches<'a> {
    /// Adds the `live` nodes to the graph.
    pub fn write(formula: &'a Formula, live: &[usize], graph: &'a Graph, inputs: &'a Inputs) -> Self {
        let mut depths = vec![0_usize; formula.nodes.len()];
        let mut batches = BTreeMap::<_, Vec<usize>>::new();
        for &node in live {
            let operands = formula.nodes[node].operands().into_iter().filter_map(Value::node);
            depths[node] = 1 + operands.map(|operand| depths[operand]).max().unwrap_or(0);
            if let Some(kind) = Kind::of(&formula.nodes[node], formula) {
                batches.entry((depths[node], kind)).or_default().push(node);
            }
        }
        let mut written =
            Self { formula, graph, inputs, matrices: Vec::new(), places: vec![[0; 2]; formula.nodes.len()] };
        for ((_, kind), mut nodes) in batches {
            nodes
                .iter()
                .enumerate()
                .for_each(|(column, &node)| written.places[node] = [written.matrices.len(), column]);
            // onnxruntime's optimiser takes a lone constant in single precision, to fuse it or to drop it.
            if let (Kind::Binary(_, [true, _] | [_, true]), [only]) = (kind, &nodes[..]) {
                nodes.push(*only);
            }
            let nodes: Vec<&Node> = nodes.iter().map(|&node| &formula.nodes[node]).collect();
            let matrix = written.batch(kind, &nodes);
            written.matrices.push((matrix, nodes.len()));
        }
        written
    }

    /// A matrix with a column for each value.
    pub fn matrix(&self, values: &[Value]) -> String {
        // The columns to take from each batch, and where each goes. Constants are a batch of their own.
        let mut sources = BTreeMap::<Option<usize>, Vec<[usize; 2]>>::new();
        let mut constants = Vec::new();
        for (position, value) in values.iter().enumerate() {
            let (batch, column) = match *value {
                Value::Node(node) => (Some(self.places[node][0]), self.places[node][1]),
                Value::Constant(number) => {
                    constants.push(number);
                    (None, constants.len() - 1)
                }
            };
            sources.entry(batch).or_default().push([column, position]);
        }
        let part = |(batch, picks): (&Option<usize>, &Vec<[usize; 2]>)| match batch
            .map(|batch| &self.matrices[batch])
        {
            Some((name, width)) => {
                self.graph.columns(name, *width, &picks.iter().map(|pick| pick[0]).collect::<Vec<_>>())
            }
            None => self.graph.repeated(&constants),
        };
        let parts: Vec<String> = sources.iter().map(part).collect();
        let joined = match &parts[..] {
            [only] => only.clone(),
            _ => {
                self.graph.op_with("Concat", &parts.iter().map(String::as_str).collect::<Vec<_>>(), "axis", 1)
            }
        };
        let mut order = vec![0; values.len()];
        sources.values().flatten().enumerate().for_each(|(column, &[_, position])| order[position] = column);
        self.graph.columns(&joined, values.len(), &order)
    }

    /// The same, except that constants alone are left for the operator to repeat.
    fn operand(&self, values: &[Value]) -> String {
        let constant = |value: &Value| if let Value::Constant(number) = *value { Some(number) } else { None };
        let constants: Option<Vec<f64>> = values.iter().map(constant).collect();
        constants.map_or_else(|| self.matrix(values), |constants| self.graph.numbers(&constants))
    }

    fn batch(&self, kind: Kind<'_>, nodes: &[&Node]) -> String {
        let graph = self.graph;
        let values = |at: usize| nodes.iter().map(|node| node.operands()[at]).collect::<Vec<_>>();
        let operand = |at: usize| self.operand(&values(at));
        let row = |row: usize| self.formula.row(Value::Node(row));
        let feature = |node: &&Node| if let Node::Input(column) = node { Some(*column) } else { None };
        let features = || nodes.iter().filter_map(feature).collect::<Vec<_>>();
        match kind {
            Kind::Numbers => self.inputs.numbers(graph, &features()),
            Kind::Text => self.inputs.text(graph, &features()),
            Kind::Level(level) => self.inputs.is_level(graph, &operand(0), level),
            Kind::Unary(op) => graph.op(unary(op), &[&operand(0)]),
            Kind::Binary(op, _) => binary(graph, op, &operand(0), &operand(1)),
            Kind::Choose(_) => graph.op("Where", &[&operand(0), &operand(1), &operand(2)]),
            Kind::Across(across, of) => {
                let cells = self.matrix(row(of));
                let width = row(of).len();
                match across {
                    Across::Sum => graph.op("ReduceSum", &[&cells, &graph.counts(&[1])]),
                    Across::SumInOrder => graph.columns(&graph.running_sums(&cells), width, &[width - 1]),
                    Across::Greatest => graph.op("ReduceMax", &[&cells, &graph.counts(&[1])]),
                    Across::Any => {
                        let count = graph.op(
                            "ReduceSum",
                            &[&graph.op_with("Cast", &[&cells], "to", DOUBLE), &graph.counts(&[1])],
                        );
                        graph.op("Less", &[&graph.numbers(&[0.0]), &count])
                    }
                }
            }
            Kind::Dot(of) => {
                let weight =
                    |node: &Node, at: usize| if let Node::Dot(_, weights) = node { weights[at] } else { 0.0 };
                let width = row(of).len();
                let weights: Vec<f64> =
                    (0..width).flat_map(|at| nodes.iter().map(move |node| weight(node, at))).collect();
                graph.op(
                    "MatMul",
                    &[
                        &self.matrix(row(of)),
                        &graph.constant(Tensor::doubles(&[width, nodes.len()], &weights)),
                    ],
                )
            }
            Kind::Order(question, of) => {
                search::order(graph, question, &self.matrix(row(of)), row(of).len(), &self.matrix(&values(1)))
            }
            Kind::Trees => {
                let sums = nodes
                    .iter()
                    .filter_map(|node| if let Node::Trees(trees) = node { Some(&trees[..]) } else { None });
                trees::ensemble(graph, sums, |tested| self.matrix(tested))
            }
            Kind::Pieces => {
                let all = nodes
                    .iter()
                    .filter_map(|node| if let Node::Pieces(_, pieces) = node { Some(pieces) } else { None });
                search::pieces(
                    graph,
                    &all.collect::<Vec<_>>(),
                    &self.matrix(&values(0)),
                    &self.matrix(&values(1)),
                )
            }
        }
    }
}

fn unary(op: Unary) -> &'static str {
    match op {
        Unary::Abs => "Abs",
        Unary::Floor => "Floor",
        Unary::Sqrt => "Sqrt",
        Unary::Ln => "Log",
        Unary::Exp => "Exp",
        Unary::IsMissing => "IsNaN",
    }
}

fn binary(graph: &Graph, op: Binary, left: &str, right: &str) -> String {
    let name = match op {
        Binary::Add => "Add",
        Binary::Subtract => "Sub",
        Binary::Multiply => "Mul",
        Binary::Divide => "Div",
        Binary::Below => "Less",
        Binary::AtMost => "LessOrEqual",
        Binary::Equal => "Equal",
        Binary::Fill => return graph.op("Where", &[&graph.op("IsNaN", &[left]), right, left]),
    };
    graph.op(name, &[left, right])
}
