//! Reading a table's columns as foldwise reads a file's: doubles and trimmed text, with NULL for missing.

use std::collections::{HashMap, HashSet};

use foldwise::Result;
use foldwise::internal::words::exact;
use foldwise::internal::{Correction, Formula, Node, Value};
use unicode_normalization::UnicodeNormalization;

use super::Dialect;
use super::names::quote;
use crate::model::Origin;
use crate::read::{MISSING_NUMBERS, level};

/// What a database's loader may have turned into a boolean, whose spelling is then lost.
const TRUTHS: [&str; 6] = ["true", "false", "yes", "no", "t", "f"];

pub(super) struct Inputs<'a> {
    dialect: Dialect,
    /// Whether levels have one spelling, so that the table may hold another.
    is_respelled: bool,
    /// The markers of a missing cell, and the numbers among them.
    markers: Vec<String>,
    missing_numbers: Vec<f64>,
    /// The training levels of each feature of text, by its node.
    levels: HashMap<usize, HashSet<&'a str>>,
}

impl<'a> Inputs<'a> {
    pub fn new(formula: &'a Formula, origin: &'a Origin, dialect: Dialect) -> Self {
        let mut levels: HashMap<usize, HashSet<&str>> = HashMap::new();
        for node in &formula.nodes {
            if let Node::Level(Value::Node(input), level) = node
                && !level.is_empty()
            {
                levels.entry(*input).or_default().insert(level);
            }
        }
        let is_respelled = origin.rules.has(Correction::Values);
        let mut markers: Vec<String> = origin.na.iter().map(|marker| marker.trim().to_owned()).collect();
        let missing_numbers = crate::export::missing_numbers(origin);
        if is_respelled {
            for number in missing_numbers.iter().map(|&number| exact(number)) {
                markers.extend(level::spellings(&number).into_iter().chain([number]));
            }
            markers.sort_unstable();
            markers.dedup();
        }
        Self { dialect, is_respelled, markers, missing_numbers, levels }
    }

    fn list<'b>(&self, texts: impl IntoIterator<Item = &'b str>) -> Result<String> {
        Ok(texts.into_iter().map(|text| self.dialect.text(text)).collect::<Result<Vec<_>>>()?.join(", "))
    }

    pub fn number(&self, name: &str) -> Result<String> {
        let (cell, double) = (cell(name), self.dialect.double());
        let cast = format!("CAST({cell} AS {double})");
        let marked: Vec<String> =
            self.missing_numbers.iter().map(|&marker| self.dialect.number(marker)).collect();
        let marked =
            (!marked.is_empty()).then(|| format!("WHEN {cast} IN ({}) THEN NULL ", marked.join(", ")));
        Ok(match (self.dialect, marked) {
            // Any column can hold text, which a cast would turn into 0. Infinity gets the row refused.
            (Dialect::Sqlite, marked) => {
                let usual: Vec<String> = MISSING_NUMBERS.iter().map(|text| text.to_lowercase()).collect();
                let usual = self.list(usual.iter().map(String::as_str).chain([""]))?;
                let own = match self.markers[..] {
                    [] => String::new(),
                    _ => format!(
                        " AND trim({cell}) NOT IN ({})",
                        self.list(self.markers.iter().map(String::as_str))?
                    ),
                };
                let unmarked =
                    |truth: String, marker| format!("NULLIF({truth}, {})", self.dialect.number(marker));
                let truth = self
                    .missing_numbers
                    .iter()
                    .copied()
                    .fold(format!("(lower(trim({cell})) = 'true')"), unmarked);
                let number = marked.map_or(cast.clone(), |marked| format!("CASE {marked}ELSE {cast} END"));
                format!(
                    "CASE WHEN {cell} = CAST({cell} AS NUMERIC) THEN {number} \
                     WHEN lower(trim({cell})) IN ('true', 'false') THEN {truth} \
                     WHEN lower(trim({cell})) NOT IN ({usual}){own} THEN 9e999 END"
                )
            }
            (_, None) => format!("NULLIF({cast}, CAST('NaN' AS {double}))"),
            (_, Some(marked)) => format!("CASE {marked}ELSE NULLIF({cast}, CAST('NaN' AS {double})) END"),
        })
    }

    pub fn text(&self, name: &str, node: usize) -> Result<String> {
        let is_truth = |level: &&str| TRUTHS.iter().any(|truth| truth.eq_ignore_ascii_case(level));
        let is_recased = |level: &&str| !["true", "false"].contains(level);
        let levels = self.levels.get(&node);
        // With no cast, a boolean column is an error, rather than a column of unseen levels.
        let is_bare = self.dialect != Dialect::Sqlite
            && levels.is_some_and(|levels| levels.iter().all(is_truth) && levels.iter().any(is_recased));
        let text =
            self.dialect.trimmed(&if is_bare { cell(name) } else { format!("CAST({} AS TEXT)", cell(name)) });
        Ok(match self.markers[..] {
            [] => format!("NULLIF({text}, '')"),
            _ => {
                let missing = self.list(self.markers.iter().map(String::as_str).chain([""]))?;
                format!("CASE WHEN {text} NOT IN ({missing}) THEN {text} END")
            }
        })
    }

    /// The condition that `text`, which is the feature at `node`, has this level.
    pub fn is_level(&self, text: &str, node: Option<usize>, level: &str) -> Result<String> {
        if level.is_empty() {
            return Ok(format!("({text} IS NULL)"));
        }
        let mut spellings = vec![level.to_owned(), level.nfd().collect()];
        if let Some(levels) = node.and_then(|node| self.levels.get(&node))
            && let Some(number) = as_number(level)
            && levels
                .iter()
                .all(|other| *other == level || as_number(other).is_some_and(|other| other != number))
        {
            // The column may be of a numeric type, which spells `020` as `20` or `20.0`.
            spellings.push(exact(number));
            spellings.extend((number.fract() == 0.0).then(|| format!("{number:.1}")));
        }
        if self.is_respelled {
            spellings.extend(level::spellings(level));
        }
        spellings.sort_unstable();
        spellings.dedup();
        Ok(format!("({text} IN ({}))", self.list(spellings.iter().map(String::as_str))?))
    }
}

fn as_number(level: &str) -> Option<f64> {
    level.parse().ok().filter(|number: &f64| number.abs() < 1e15)
}

/// SQLite would take a bare quoted name that matches no column for a string.
fn cell(name: &str) -> String {
    format!("t.{}", quote(name))
}
