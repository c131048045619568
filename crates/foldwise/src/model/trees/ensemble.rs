//! Fitted trees: predicting with them, saving them and loading them.

use super::cut::Cut;
use crate::formula::{Branch, Draft, Term};
use crate::kernel::Matrix;
use crate::kernel::vector::all_finite;
use crate::learned::{Learned, Scope};
use crate::model::classes::softmax;
use crate::model::{Predictor, overflow, stacked};
use crate::table::{Table, TargetKind};
use crate::{Error, Result};

#[derive(Clone, Copy, Default)]
struct Node {
    threshold: f64,
    /// A split's column, or the number of a leaf.
    subject: u32,
    /// The left child, which comes after its parent and just before the right one. 0 in a leaf.
    left: u32,
    missing_left: bool,
}

/// The fields of a saved node.
const FIELDS: usize = 4;

pub(super) struct Tree {
    nodes: Vec<Node>,
    /// The values of each leaf in turn.
    values: Vec<f64>,
}

/// A tree that is being grown, with what each split gained on which column.
pub(super) struct Growth {
    tree: Tree,
    gains: Vec<(usize, f64)>,
}

impl Growth {
    pub const ROOT: usize = 0;

    pub fn new() -> Self {
        Self { tree: Tree { nodes: vec![Node::default()], values: Vec::new() }, gains: Vec::new() }
    }

    /// Splits a node, and returns its children.
    pub fn split(&mut self, node: usize, cut: &Cut, threshold: f64, gain: f64) -> [usize; 2] {
        let (left, missing_left) = (self.tree.nodes.len(), cut.missing_left);
        self.tree.nodes[node] =
            Node { threshold, subject: cut.column as u32, left: left as u32, missing_left };
        self.tree.nodes.extend([Node::default(); 2]);
        self.gains.push((cut.column, gain.max(0.0)));
        [left, left + 1]
    }

    pub fn leaf(&mut self, node: usize, values: &[f64]) {
        self.tree.nodes[node].subject = (self.tree.values.len() / values.len()) as u32;
        self.tree.values.extend(values);
    }
}

impl Tree {
    fn leaf(&self, row: &[f64]) -> usize {
        let mut node = &self.nodes[0];
        while node.left != 0 {
            let value = row[node.subject as usize];
            let goes_left = (value <= node.threshold) | (value.is_nan() & node.missing_left);
            node = &self.nodes[node.left as usize + usize::from(!goes_left)];
        }
        node.subject as usize
    }

    /// Only a damaged file can make it so, and writing out every path could then take for ever.
    fn shares_a_node(&self) -> bool {
        let mut has_parent = vec![false; self.nodes.len()];
        let lefts = self.nodes.iter().map(|node| node.left as usize).filter(|&left| left != 0);
        lefts.flat_map(|left| [left, left + 1]).any(|child| std::mem::replace(&mut has_parent[child], true))
    }

    /// Takes a tree of `size` nodes off the front of what was saved. `None` unless every walk down
    /// it ends at a leaf with `outputs` values, by way of columns under `width`.
    fn read(size: f64, [nodes, values]: &mut [&[f64]; 2], width: usize, outputs: usize) -> Option<Self> {
        let index = |value: f64, bound: usize| {
            (f64::from(value as u32) == value && value < bound as f64).then_some(value as u32)
        };
        let size = index(size, nodes.len() / FIELDS + 1).filter(|size| size % 2 == 1)? as usize;
        let leaves = size.div_ceil(2);
        let node = |(position, &[threshold, subject, left, missing_left]): (usize, &[f64; FIELDS])| {
            let left =
                index(left, (size - 1).max(1)).filter(|&left| left == 0 || left as usize > position)?;
            let subject = index(subject, if left == 0 { leaves } else { width })?;
            Some(Node { threshold, subject, left, missing_left: index(missing_left, 2)? == 1 })
        };
        Some(Self {
            nodes: nodes
                .split_off(..size * FIELDS)?
                .as_chunks()
                .0
                .iter()
                .enumerate()
                .map(node)
                .collect::<Option<_>>()?,
            values: values.split_off(..leaves * outputs)?.to_vec(),
        })
        .filter(|tree| !tree.shares_a_node())
    }
}

/// How the trees' leaves make a prediction.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Combine {
    /// Each leaf holds a whole prediction, and they are averaged.
    Mean,
    /// Each leaf adds to one score, and the trees take the scores in turn. A score is the predicted
    /// number, the log odds of the second of two classes, or that of one of many.
    Sum,
}

impl Combine {
    /// The number of scores that trees add to, for a prediction of `outputs` values.
    pub fn scores(outputs: usize) -> usize {
        if outputs == 2 { 1 } else { outputs }
    }
}

pub(super) struct Ensemble {
    trees: Vec<Tree>,
    combine: Combine,
    outputs: usize,
    is_used: Vec<bool>,
    listed: Learned,
}

impl Ensemble {
    pub fn fitted(
        grown: Vec<Growth>,
        width: usize,
        combine: Combine,
        outputs: usize,
    ) -> Result<Box<dyn Predictor>> {
        Ok(Box::new(Self::new(grown, width, combine, outputs)?))
    }

    pub fn new(grown: Vec<Growth>, width: usize, combine: Combine, outputs: usize) -> Result<Self> {
        let (mut importance, mut trees) = (vec![0.0; width], Vec::new());
        let total: f64 = grown.iter().flat_map(|growth| &growth.gains).map(|(_, gain)| gain).sum();
        for Growth { tree, gains } in grown {
            gains
                .iter()
                .for_each(|&(column, gain)| importance[column] += gain / total.max(f64::MIN_POSITIVE));
            trees.push(tree);
        }
        if !(total.is_finite() && trees.iter().all(|tree| all_finite(&tree.values))) {
            return Err(overflow());
        }
        let leaves: usize = trees.iter().map(|tree| tree.nodes.len().div_ceil(2)).sum();
        // `boost` has a setting named `leaves`, which is listed too if it was tuned.
        let name = if combine == Combine::Sum { "total_leaves" } else { "leaves" };
        let listed = Learned::default().one("trees", trees.len() as f64).one(name, leaves as f64);
        Ok(Self::of(trees, combine, outputs, width, listed.each("importance", importance)))
    }

    pub fn load(
        saved: &Learned,
        width: usize,
        kind: &TargetKind,
        combine: Combine,
    ) -> Result<Box<dyn Predictor>> {
        Ok(Box::new(Self::read(saved, width, kind, combine)?))
    }

    pub fn read(saved: &Learned, width: usize, kind: &TargetKind, combine: Combine) -> Result<Self> {
        let bulk = |name| saved.find(name, None, Scope::Bulk).map(|values| values.as_slice());
        let (outputs, mut rest) = (kind.outputs(), [bulk("nodes")?, bulk("values")?]);
        let is_share = |value: &f64| (0.0..=1.0).contains(value);
        let holds_shares = match kind {
            TargetKind::Numbers | TargetKind::Survival(_) => false,
            TargetKind::Classes(_) => combine == Combine::Mean,
        };
        let is_sound =
            rest.iter().all(|values| all_finite(values)) && (!holds_shares || rest[1].iter().all(is_share));
        let in_leaf = if combine == Combine::Mean { outputs } else { 1 };
        let trees: Option<Vec<Tree>> =
            bulk("sizes")?.iter().map(|&size| Tree::read(size, &mut rest, width, in_leaf)).collect();
        let Some(trees) =
            trees.filter(|trees| is_sound && !trees.is_empty() && rest.iter().all(|rest| rest.is_empty()))
        else {
            return Err(Error::new("a tree does not hold together"));
        };
        Ok(Self::of(trees, combine, outputs, width, crate::model::listed(saved)))
    }

    fn of(trees: Vec<Tree>, combine: Combine, outputs: usize, width: usize, listed: Learned) -> Self {
        let mut is_used = vec![false; width];
        let splits = trees.iter().flat_map(|tree| &tree.nodes).filter(|node| node.left != 0);
        splits.for_each(|node| is_used[node.subject as usize] = true);
        Self { trees, combine, outputs, is_used, listed }
    }

    pub fn tree_count(&self) -> usize {
        self.trees.len()
    }

    /// The leaves of all the trees, if each holds one value.
    pub fn leaf_count(&self) -> usize {
        self.trees.iter().map(|tree| tree.values.len()).sum()
    }

    /// Calls `visit` with each tree, each row of the tile, the number of its leaf among those, and the leaf's value.
    pub fn visit_leaves(&self, tile: &Matrix, mut visit: impl FnMut(usize, usize, usize, f64)) {
        let mut earlier = 0;
        for (number, tree) in self.trees.iter().enumerate() {
            for row in 0..tile.rows() {
                let leaf = tree.leaf(tile.row(row));
                visit(number, row, earlier + leaf, tree.values[leaf]);
            }
            earlier += tree.values.len();
        }
    }

    /// The trees, as the lists in which they are saved.
    pub fn bulk(&self) -> [(&'static str, Vec<f64>); 3] {
        let fields =
            |node: &Node| [node.threshold, node.subject.into(), node.left.into(), node.missing_left.into()];
        let sizes: Vec<f64> = self.trees.iter().map(|tree| tree.nodes.len() as f64).collect();
        let nodes: Vec<f64> = self.trees.iter().flat_map(|tree| &tree.nodes).flat_map(fields).collect();
        let values: Vec<f64> = self.trees.iter().flat_map(|tree| &tree.values).copied().collect();
        [("sizes", sizes), ("nodes", nodes), ("values", values)]
    }

    /// Tree by tree, so that each stays in cache for the whole tile.
    fn predict_tile(&self, tile: &Matrix) -> Vec<f64> {
        let (mut sums, scores) = (vec![0.0; tile.rows() * self.outputs], Combine::scores(self.outputs));
        for (number, tree) in self.trees.iter().enumerate() {
            let outputs = match self.combine {
                Combine::Mean => 0..self.outputs,
                Combine::Sum => {
                    self.outputs - scores + number % scores..self.outputs - scores + number % scores + 1
                }
            };
            for (row, sums) in sums.chunks_exact_mut(self.outputs).enumerate() {
                let values = &tree.values[tree.leaf(tile.row(row)) * outputs.len()..];
                sums[outputs.clone()].iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
            }
        }
        match self.combine {
            Combine::Mean => sums.iter_mut().for_each(|sum| *sum /= self.trees.len() as f64),
            Combine::Sum if self.outputs > 1 => sums.chunks_exact_mut(self.outputs).for_each(softmax),
            Combine::Sum => {}
        }
        sums
    }
}

impl Predictor for Ensemble {
    fn predict(&self, rows: &Table) -> Result<Matrix> {
        Ok(stacked(rows.map_rows(|_, tile| self.predict_tile(tile)), rows.rows(), self.outputs))
    }

    fn learned(&self) -> Learned {
        self.listed.clone()
    }

    fn saved(&self) -> Result<Learned> {
        Ok(self
            .bulk()
            .into_iter()
            .fold(self.learned(), |saved, (name, values)| saved.with(name, None, Scope::Bulk, values)))
    }

    fn uses(&self, column: usize) -> bool {
        self.is_used[column]
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let (mut sums, scores) = (vec![Vec::new(); self.outputs], Combine::scores(self.outputs));
        for (number, tree) in self.trees.iter().enumerate() {
            let (first, count) = match self.combine {
                Combine::Mean => (0, self.outputs),
                Combine::Sum => (self.outputs - scores + number % scores, 1),
            };
            for output in 0..count {
                let branch = |node: &Node| match (node.left as usize, node.subject as usize) {
                    (0, leaf) => Branch::Leaf(tree.values[leaf * count + output]),
                    (left, column) => {
                        Branch::Split(cells[column].test(node.threshold, node.missing_left), left)
                    }
                };
                sums[first + output].push(tree.nodes.iter().map(branch).collect());
            }
        }
        let sums: Vec<_> = sums.into_iter().map(|trees| draft.trees(trees)).collect();
        Some(match self.combine {
            Combine::Mean => sums.into_iter().map(|sum| sum / self.trees.len() as f64).collect(),
            Combine::Sum if self.outputs > 1 => draft.softmax(&sums),
            Combine::Sum => sums,
        })
    }
}
