//! What each layer selects: the columns that it carries on, and those that it makes.

use std::collections::{BTreeSet, HashSet};

use foldwise::Result;
use foldwise::internal::{Formula, Node, Value};

use super::Dialect;
use super::expression::{Writer, column};
use super::input::Inputs;
use super::layers::Layers;
use super::lists::{self, LEAST_ALIKE, LEAST_FEATURES, Lists, Shape};

pub(super) struct Selects<'a> {
    formula: &'a Formula,
    layers: &'a Layers,
    inputs: &'a Inputs<'a>,
    dialect: Dialect,
    /// `None` if the query has none.
    lists: Option<Lists>,
    /// The nodes that a tree or a search reads many times. They have a column even if they are in a list.
    tested: HashSet<usize>,
}

impl<'a> Selects<'a> {
    pub fn new(formula: &'a Formula, layers: &'a Layers, inputs: &'a Inputs<'a>, dialect: Dialect) -> Self {
        let is_wide = dialect == Dialect::DuckDb && layers.features().len() >= LEAST_FEATURES;
        let live = formula.live().into_iter().map(|node| &formula.nodes[node]);
        let testers = live.filter(|node| matches!(node, Node::Trees(_) | Node::Pieces(..)));
        let tested = testers.flat_map(Node::operands).filter_map(Value::node).collect();
        Self { formula, layers, inputs, dialect, lists: is_wide.then(Lists::default), tested }
    }

    /// It can read what the layers so far have made.
    pub fn writer(&self) -> Writer<'_> {
        let Self { formula, layers, inputs, dialect, .. } = *self;
        Writer {
            formula,
            layers,
            inputs,
            dialect,
            lists: self.lists.as_ref(),
            tested: &self.tested,
            stand_in: None,
        }
    }

    /// The number of values in the lists, for each row.
    pub fn listed_cells(&self) -> usize {
        self.lists.as_ref().map_or(0, Lists::cells)
    }

    fn list_of(&self, node: usize) -> Option<usize> {
        self.lists.as_ref()?.list_of(node)
    }

    fn has_column(&self, node: usize) -> bool {
        self.list_of(node).is_none() || self.tested.contains(&node)
    }

    /// The names that hold these nodes.
    pub fn carry(&self, nodes: &[usize]) -> Vec<String> {
        let lists: BTreeSet<usize> = nodes.iter().filter_map(|&node| self.list_of(node)).collect();
        let columns = nodes.iter().filter(|&&node| self.has_column(node)).map(|&node| column(node));
        lists.into_iter().map(lists::name).chain(columns).collect()
    }

    /// The definitions of these nodes, which are all of one layer.
    pub fn make(&mut self, nodes: &[usize]) -> Result<Vec<String>> {
        let mut items = Vec::new();
        if self.lists.is_some() {
            let mut alike = self.alike_features(nodes)?;
            alike.extend(self.alike_expressions(nodes)?);
            for (members, list) in alike {
                items.extend(self.lists.as_mut().map(|lists| format!("{list} AS {}", lists.add(&members))));
            }
        }
        for &node in nodes.iter().filter(|&&node| self.list_of(node).is_none()) {
            items.push(format!("{} AS {}", self.writer().definition(node)?, column(node)));
        }
        Ok(items)
    }

    /// The columns to take out of the lists that were just made of these nodes.
    pub fn unpack(&self, nodes: &[usize]) -> Vec<String> {
        let unpacked =
            |&node: &usize| Some(format!("{} AS {}", self.lists.as_ref()?.member(node)?, column(node)));
        nodes.iter().filter(|node| self.tested.contains(node)).filter_map(unpacked).collect()
    }

    /// Each large group of features that are read in one way, and its list.
    fn alike_features(&self, nodes: &[usize]) -> Result<Vec<(Vec<usize>, String)>> {
        let feature = |&node: &usize| match self.formula.nodes[node] {
            Node::Input(column) => Some((node, &self.formula.inputs[column])),
            _ => None,
        };
        let features: Vec<_> = nodes.iter().filter_map(feature).collect();
        let groups = lists::groups(features.iter().map(|(_, field)| (field.is_text(), field.is_date())));
        let list = |group: Vec<usize>| {
            let stored = group.iter().map(|&at| self.inputs.stored(features[at].1, features[at].0));
            let stored = stored.collect::<Result<Vec<_>>>()?.join(",\n      ");
            let list =
                format!("[{} FOR x IN [\n      {stored}]]", self.inputs.tidied(features[group[0]].1, "x")?);
            Ok((group.iter().map(|&at| features[at].0).collect(), list))
        };
        groups.into_iter().filter(|group| group.len() >= LEAST_ALIKE).map(list).collect()
    }

    /// Each large group of nodes that differ only in their operands, and its list.
    fn alike_expressions(&self, nodes: &[usize]) -> Result<Vec<(Vec<usize>, String)>> {
        let fits_a_loop = |node: &usize| match self.formula.nodes[*node] {
            Node::Input(_) | Node::Trees(_) | Node::Pieces(..) => false,
            // A longer row may be a loop itself.
            Node::Across(_, row) | Node::Dot(row, _) => self.formula.row(row).len() < LEAST_ALIKE,
            _ => true,
        };
        let nodes: Vec<usize> = nodes.iter().copied().filter(fits_a_loop).collect();
        let writer = self.writer();
        let shape = |&node: &usize| writer.shape(|writer| writer.definition(node));
        let shapes: Vec<Shape> = nodes.iter().map(shape).collect::<Result<_>>()?;
        let groups = self.lists.iter().flat_map(|lists| lists.alike(&shapes));
        let list = |group: Vec<usize>| {
            let body = writer.looped(&shapes, &group, |writer| writer.definition(nodes[group[0]]))?;
            Ok((group.iter().map(|&at| nodes[at]).collect(), lists::each(&body, group.len())))
        };
        groups.filter(|group| group.len() >= LEAST_ALIKE).map(list).collect()
    }
}
