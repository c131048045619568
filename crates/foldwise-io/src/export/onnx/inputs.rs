//! The model's inputs: a matrix of numbers, and one of text if any text affects the result.

use foldwise::internal::{Formula, Node};

use super::graph::Graph;
use super::proto::{Attribute, DOUBLE, STRING, ValueInfo};
use crate::export::cells::{Cells, SPACE};

/// One input.
pub(super) struct Matrix {
    pub name: &'static str,
    element: i32,
    /// The positions of its features among all, ascending.
    pub features: Vec<usize>,
}

impl Matrix {
    pub fn declaration(&self) -> ValueInfo {
        ValueInfo::rows(self.name, self.element, Some(self.features.len()))
    }

    fn columns(&self, graph: &Graph, features: &[usize]) -> String {
        let column = |feature: &usize| self.features.partition_point(|other| other < feature);
        graph.columns(self.name, self.features.len(), &features.iter().map(column).collect::<Vec<_>>())
    }
}

pub(super) struct Inputs {
    numbers: Matrix,
    text: Matrix,
    cells: Cells,
    /// For each feature, the values that mark a missing cell.
    markers: Vec<Vec<f64>>,
}

impl Inputs {
    pub fn new(formula: &Formula, live: &[usize], cells: Cells) -> Self {
        let is_text = |feature: usize| formula.inputs[feature].is_text();
        let reads_text =
            live.iter().any(|&node| matches!(formula.nodes[node], Node::Input(feature) if is_text(feature)));
        let (text, numbers) = (0..formula.inputs.len()).partition(|&feature| reads_text && is_text(feature));
        Self {
            numbers: Matrix { name: "features", element: DOUBLE, features: numbers },
            text: Matrix { name: "text", element: STRING, features: text },
            markers: formula.inputs.iter().map(|field| cells.missing_values(field)).collect(),
            cells,
        }
    }

    /// Those that the model has. The first gives the number of rows.
    pub fn matrices(&self) -> Vec<&Matrix> {
        match (&self.numbers.features[..], &self.text.features[..]) {
            (_, []) => vec![&self.numbers],
            ([], _) => vec![&self.text],
            _ => vec![&self.numbers, &self.text],
        }
    }

    /// These numeric features, with NaN for each marker of a missing cell.
    pub fn numbers(&self, graph: &Graph, features: &[usize]) -> String {
        let markers: Vec<&Vec<f64>> = features.iter().map(|&feature| &self.markers[feature]).collect();
        // Only dates have markers of their own, so one number usually serves every column.
        let columns = if markers.windows(2).all(|pair| pair[0] == pair[1]) { 1 } else { markers.len() };
        let most = markers.iter().map(|own| own.len()).max().unwrap_or(0);
        (0..most).fold(self.numbers.columns(graph, features), |cells, at| {
            let row: Vec<f64> =
                markers[..columns].iter().map(|own| own.get(at).copied().unwrap_or(f64::NAN)).collect();
            let is_marked = graph.op("Equal", &[&cells, &graph.numbers(&row)]);
            graph.op("Where", &[&is_marked, &graph.numbers(&[f64::NAN]), &cells])
        })
    }

    /// These features of text, as they are given.
    pub fn text(&self, graph: &Graph, features: &[usize]) -> String {
        self.text.columns(graph, features)
    }

    /// Whether each cell of `text` has this level. No operator trims text, so a pattern allows for padding.
    pub fn is_level(&self, graph: &Graph, text: &str, level: &str) -> String {
        let spellings: Vec<String> =
            self.cells.spellings(level).iter().map(|each| regex::escape(each)).collect();
        let pattern = format!("{SPACE}*(?:{}){SPACE}*", spellings.join("|"));
        graph.node("", "RegexFullMatch", &[text], vec![Attribute::text("pattern", pattern)], 1)
    }
}
