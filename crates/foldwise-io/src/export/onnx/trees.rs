//! Sums of trees as one `TreeEnsemble`. The older tree operators round their results to single precision.

use std::collections::HashMap;

use foldwise::internal::{Branch, Tree, Value};

use super::graph::Graph;
use super::proto::{Attribute, Tensor};

pub(super) const DOMAIN: &str = "ai.onnx.ml";

/// The `nodes_modes` of a test for "at most".
const BRANCH_LEQ: u8 = 0;

/// The attributes with a value for each split, in the order of [`Ensemble::splits`].
const OF_SPLITS: [&str; 6] = [
    "nodes_featureids",
    "nodes_missing_value_tracks_true",
    "nodes_truenodeids",
    "nodes_trueleafs",
    "nodes_falsenodeids",
    "nodes_falseleafs",
];

#[derive(Default)]
struct Ensemble {
    /// The values that the splits test, and the position of each among them by its node.
    tested: Vec<Value>,
    columns: HashMap<usize, usize>,
    roots: Vec<i64>,
    splits: Vec<[i64; 6]>,
    limits: Vec<f64>,
    targets: Vec<i64>,
    weights: Vec<f64>,
}

impl Ensemble {
    fn column(&mut self, value: Value) -> i64 {
        let next = self.tested.len();
        let column = value.node().map_or(next, |node| *self.columns.entry(node).or_insert(next));
        self.tested.extend((column == next).then_some(value));
        column as i64
    }

    /// For each branch of the next tree, its number and whether it is a leaf. Splits and leaves are numbered apart.
    fn numbers(&self, tree: &Tree) -> Vec<[i64; 2]> {
        let mut counts = [self.splits.len() as i64, self.weights.len() as i64];
        let number = |branch: &Branch| {
            let is_leaf = matches!(branch, Branch::Leaf(_));
            counts[usize::from(is_leaf)] += 1;
            [counts[usize::from(is_leaf)] - 1, i64::from(is_leaf)]
        };
        tree.iter().map(number).collect()
    }

    fn add(&mut self, tree: &Tree, target: i64) {
        self.roots.push(self.splits.len() as i64);
        let mut numbers = self.numbers(tree);
        // onnxruntime 1.21 to 1.23 take a root for a leaf if its children have one number, even though one is
        // a split and the other a leaf. A leaf that nothing reaches moves them apart.
        if let Some(&Branch::Split(_, first)) = tree.first()
            && numbers[first][0] == numbers[first + 1][0]
        {
            self.targets.push(target);
            self.weights.push(0.0);
            numbers = self.numbers(tree);
        }
        for branch in tree {
            match *branch {
                Branch::Leaf(weight) => {
                    self.targets.push(target);
                    self.weights.push(weight);
                }
                Branch::Split(test, first) => {
                    let ([yes, yes_is_leaf], [no, no_is_leaf]) = (numbers[first], numbers[first + 1]);
                    let column = self.column(test.value);
                    let if_missing = i64::from(test.if_missing == Some(true));
                    self.splits.push([column, if_missing, yes, yes_is_leaf, no, no_is_leaf]);
                    self.limits.push(test.limit);
                }
            }
        }
    }
}

/// A column for each sum of trees. `matrix` gives the values that they test.
pub(super) fn ensemble<'a>(
    graph: &Graph,
    sums: impl Iterator<Item = &'a [Tree]>,
    matrix: impl Fn(&[Value]) -> String,
) -> String {
    let mut all = Ensemble::default();
    let mut targets = 0;
    for trees in sums {
        trees.iter().for_each(|tree| all.add(tree, targets));
        targets += 1;
    }
    let doubles = |values: &[f64]| Tensor::doubles(&[values.len()], values);
    let mut attributes = vec![
        Attribute::int("n_targets", targets),
        Attribute::ints("tree_roots", all.roots),
        Attribute::tensor("nodes_modes", Tensor::bytes(vec![BRANCH_LEQ; all.splits.len()])),
        Attribute::tensor("nodes_splits", doubles(&all.limits)),
        Attribute::ints("leaf_targetids", all.targets),
        Attribute::tensor("leaf_weights", doubles(&all.weights)),
    ];
    let of_splits =
        |(at, name)| Attribute::ints(name, all.splits.iter().map(|split: &[i64; 6]| split[at]).collect());
    attributes.extend(OF_SPLITS.into_iter().enumerate().map(of_splits));
    graph.node(DOMAIN, "TreeEnsemble", &[&matrix(&all.tested)], attributes, 1)
}
