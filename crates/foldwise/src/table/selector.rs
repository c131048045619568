//! The items of `on=` and `free=`: names, globs, `@` sets and `!` exclusions.

use super::{Columns, Field};
use crate::names::{covering, matching};

/// The set of the main table's columns.
pub const DATA: &str = "data";
/// The block that a sample sheet's columns form.
pub const SHEET: &str = "sheet";
/// The set of the columns that `onehot` and `impute` made.
pub const INDICATORS: &str = "indicators";

/// One item of a list of columns.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Selector {
    /// A name or a glob, or else the name of a set.
    pub name: String,
    pub is_set: bool,
    pub excludes: bool,
}

impl Selector {
    /// A name that was written in quotes, and so has no `@` or `!` to read.
    pub fn quoted(name: String) -> Self {
        Self { name, is_set: false, excludes: false }
    }

    pub fn bare(word: &str) -> Self {
        fn after(word: &str, sign: char) -> (&str, bool) {
            word.strip_prefix(sign).filter(|rest| !rest.is_empty()).map_or((word, false), |rest| (rest, true))
        }
        let (word, excludes) = after(word, '!');
        let (name, is_set) = after(word, '@');
        Self { name: name.to_owned(), is_set, excludes }
    }

    pub fn signs(&self) -> &'static str {
        ["", "@", "!", "!@"][2 * usize::from(self.excludes) + usize::from(self.is_set)]
    }

    /// Its text, signs included.
    pub fn literal(&self) -> String {
        format!("{}{}", self.signs(), self.name)
    }

    /// What it means among these columns. A column that is really called `@home` keeps its name.
    pub fn among(&self, columns: &Columns) -> Self {
        let is_a_name = !self.signs().is_empty() && !covering(&self.literal(), columns.names()).is_empty();
        if is_a_name { Self::quoted(self.literal()) } else { self.clone() }
    }

    /// The columns that it names, whether to take or to exclude them.
    pub fn matching(&self, columns: &Columns) -> Vec<usize> {
        if !self.is_set {
            return matching(&self.name, columns.names());
        }
        let is_member = |field: &Field| match &*self.name {
            INDICATORS => field.is_indicator(),
            block => field.block().unwrap_or(DATA) == block,
        };
        (0..columns.len()).filter(|&column| is_member(&columns[column])).collect()
    }

    /// The same, where a name also stands for the indicators that were made from its column.
    pub fn covering(&self, columns: &Columns) -> Vec<usize> {
        if self.is_set { self.matching(columns) } else { covering(&self.name, columns.names()) }
    }
}

impl Columns {
    /// The positions that a list covers, ascending. A list of only exclusions starts from every column.
    pub fn covered_by(&self, selectors: &[Selector]) -> Vec<usize> {
        let (excluding, including): (Vec<_>, Vec<_>) =
            selectors.iter().map(|selector| selector.among(self)).partition(|selector| selector.excludes);
        let mut is_covered = vec![including.is_empty() && !excluding.is_empty(); self.len()];
        for selector in including.iter().chain(&excluding) {
            selector.covering(self).into_iter().for_each(|column| is_covered[column] = !selector.excludes);
        }
        (0..self.len()).filter(|&column| is_covered[column]).collect()
    }
}
