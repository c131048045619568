//! A decision tree as a `CASE`.
//!
//! One `CASE` runs down the larger side of each split, and only the smaller side nests. So the depth
//! goes with the logarithm of the number of leaves, however deep the tree.

use foldwise::Result;
use foldwise::internal::{Branch, Test, Tree};

use super::expression::Writer;

/// SQLite's parser allows little more. Below this, each arm repeats the tests that lead to it.
const MOST_NESTED: usize = 6;

impl Writer<'_> {
    pub fn tree(&self, tree: &Tree) -> Result<String> {
        let mut leaves = vec![1; tree.len()];
        for (at, branch) in tree.iter().enumerate().rev() {
            if let Branch::Split(_, first) = branch {
                leaves[at] = leaves[*first] + leaves[first + 1];
            }
        }
        Ok(format!("CASE {}END", self.arms(tree, &leaves, 0, &[], 1)?))
    }

    /// The arms for the subtree at `at`, for rows that pass the tests of `path`.
    fn arms(
        &self,
        tree: &Tree,
        leaves: &[usize],
        mut at: usize,
        path: &[String],
        depth: usize,
    ) -> Result<String> {
        let mut arms = String::new();
        loop {
            let (test, first) = match tree[at] {
                Branch::Split(test, first) => (test, first),
                Branch::Leaf(value) => {
                    let when = if path.is_empty() {
                        "ELSE".to_owned()
                    } else {
                        format!("WHEN {} THEN", path.join(" AND "))
                    };
                    return Ok(format!("{arms}{when} {} ", self.dialect.number(value)));
                }
            };
            let holds = leaves[first] <= leaves[first + 1];
            let smaller = first + usize::from(!holds);
            let condition = self.condition(test, holds)?;
            arms += &if leaves[smaller] > 1 && depth < MOST_NESTED {
                format!(
                    "WHEN {condition} THEN CASE {}END ",
                    self.arms(tree, leaves, smaller, &[], depth + 1)?
                )
            } else {
                self.arms(tree, leaves, smaller, &[path, &[condition]].concat(), depth)?
            };
            at = first + usize::from(holds);
        }
    }

    /// The condition that the test holds, or that it does not.
    fn condition(&self, test: Test, holds: bool) -> Result<String> {
        let value = self.value(test.value)?;
        let comparison = self.compare(&value, test.limit, holds);
        Ok(if test.if_missing == Some(holds) {
            format!("({comparison} OR {value} IS NULL)")
        } else {
            comparison
        })
    }
}
