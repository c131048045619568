//! Reading a table's columns as foldwise reads a file's: doubles and trimmed text, with NULL for missing.

use std::collections::{BTreeSet, HashMap};

use foldwise::internal::{Formula, Node, Value};
use foldwise::{Field, Result};

use super::names::quote;
use super::{Dialect, levels};
use crate::export::cells::Cells;
use crate::read::{MISSING_NUMBERS, NO_DATE};

/// What a database's loader may have turned into a boolean, whose spelling is then lost.
const TRUTHS: [&str; 6] = ["true", "false", "yes", "no", "t", "f"];

/// The ISO dates that every database reads as foldwise does.
const ISO_DATE: &str = "^[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([T ][0-9]{1,2}:[0-9]{2}(:[0-9]{2}([.][0-9]+)?)? ?(Z|UTC|[+-][0-9:]+)?)?$";
/// The end of one that has an offset from UTC.
const OFFSET: &str = ":[0-9.]+ ?[+-][0-9:]+$";

pub(super) struct Inputs<'a> {
    dialect: Dialect,
    cells: Cells,
    /// The training levels of each feature of text, by its node.
    levels: HashMap<usize, BTreeSet<&'a str>>,
}

impl<'a> Inputs<'a> {
    pub fn new(formula: &'a Formula, cells: Cells, dialect: Dialect) -> Self {
        let mut levels: HashMap<usize, BTreeSet<&str>> = HashMap::new();
        for node in &formula.nodes {
            if let Node::Level(Value::Node(input), level) = node
                && !level.is_empty()
            {
                levels.entry(*input).or_default().insert(level);
            }
        }
        Self { dialect, cells, levels }
    }

    fn list<'b>(&self, texts: impl IntoIterator<Item = &'b str>) -> Result<String> {
        Ok(texts.into_iter().map(|text| self.dialect.text(text)).collect::<Result<Vec<_>>>()?.join(", "))
    }

    /// The feature at `node`, in a type that does not depend on its column's. SQLite's cells have their own.
    pub fn stored(&self, field: &Field, node: usize) -> Result<String> {
        let cell = cell(field.name());
        match self.dialect {
            _ if field.is_text() => {
                self.stored_text(cell, self.levels.get(&node).unwrap_or(&BTreeSet::new()))
            }
            _ if field.is_date() => {
                let unmarked =
                    |date: String, marker| format!("NULLIF({date}, {})", self.dialect.number(marker));
                Ok(self.cells.missing_values(field).into_iter().fold(self.seconds(&cell)?, unmarked))
            }
            Dialect::Sqlite => Ok(cell),
            dialect => Ok(format!("CAST({cell} AS {})", dialect.double())),
        }
    }

    /// A date as seconds since 1970, whatever the session's time zone. A cell that is no ISO date gives infinity, which
    /// gets its row refused.
    fn seconds(&self, cell: &str) -> Result<String> {
        let text = match self.dialect {
            // A cast would follow the session's style of dates.
            Dialect::Postgres => format!("trim(to_jsonb({cell}) #>> '{{}}')"),
            Dialect::DuckDb | Dialect::Sqlite => format!("trim(CAST({cell} AS TEXT))"),
        };
        let seconds = match self.dialect {
            Dialect::Sqlite => {
                format!(
                    "CASE WHEN {text} GLOB '[0-9][0-9][0-9][0-9]-*' THEN CAST(strftime('%s', {text}) AS REAL) END"
                )
            }
            Dialect::DuckDb => format!(
                "CASE WHEN NOT regexp_matches({text}, '{ISO_DATE}') THEN NULL \
             WHEN regexp_matches({text}, '{OFFSET}') THEN epoch(TRY_CAST({text} AS TIMESTAMPTZ)) \
             ELSE epoch(TRY_CAST({text} AS TIMESTAMP)) END"
            ),
            Dialect::Postgres => format!(
                "CAST(CASE WHEN {text} !~ '{ISO_DATE}' THEN NULL \
             WHEN {text} ~ '{OFFSET}' THEN EXTRACT(EPOCH FROM CAST({text} AS TIMESTAMPTZ)) \
             ELSE EXTRACT(EPOCH FROM CAST({text} AS TIMESTAMP)) END AS float8)"
            ),
        };
        let usual: Vec<String> =
            MISSING_NUMBERS.iter().chain(&[NO_DATE]).map(|text| text.to_lowercase()).collect();
        let usual = self.list(usual.iter().map(String::as_str))?;
        let own = self.list(self.cells.spellings("").iter().map(String::as_str))?;
        let refused = self.dialect.number(f64::INFINITY);
        Ok(format!(
            "CASE WHEN lower({text}) NOT IN ({usual}) AND {text} NOT IN ({own}) THEN coalesce({seconds}, {refused}) END"
        ))
    }

    /// What is [`Self::stored`], with NULL for a missing cell, and trimmed if it is text.
    pub fn tidied(&self, field: &Field, stored: &str) -> Result<String> {
        match field.is_text() {
            true => self.text(stored),
            false if field.is_date() => Ok(stored.to_owned()),
            false => self.number(stored),
        }
    }

    fn number(&self, cell: &str) -> Result<String> {
        let double = self.dialect.double();
        let cast = if self.dialect == Dialect::Sqlite {
            format!("CAST({cell} AS {double})")
        } else {
            cell.to_owned()
        };
        let marked: Vec<String> =
            self.cells.missing_numbers.iter().map(|&marker| self.dialect.number(marker)).collect();
        let marked =
            (!marked.is_empty()).then(|| format!("WHEN {cast} IN ({}) THEN NULL ", marked.join(", ")));
        Ok(match (self.dialect, marked) {
            // Any column can hold text, which a cast would turn into 0. Infinity gets the row refused.
            (Dialect::Sqlite, marked) => {
                let usual: Vec<String> = MISSING_NUMBERS.iter().map(|text| text.to_lowercase()).collect();
                let usual = self.list(usual.iter().map(String::as_str).chain([""]))?;
                let own = match self.cells.markers[..] {
                    [] => String::new(),
                    _ => format!(
                        " AND trim({cell}) NOT IN ({})",
                        self.list(self.cells.markers.iter().map(String::as_str))?
                    ),
                };
                let unmarked =
                    |truth: String, marker| format!("NULLIF({truth}, {})", self.dialect.number(marker));
                let truth = self
                    .cells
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

    fn stored_text(&self, cell: String, levels: &BTreeSet<&str>) -> Result<String> {
        let is_truth = |level: &&str| TRUTHS.iter().any(|truth| truth.eq_ignore_ascii_case(level));
        let is_recased = |level: &&str| !["true", "false"].contains(level);
        if self.dialect != Dialect::Sqlite && levels.iter().all(is_truth) && levels.iter().any(is_recased) {
            // Trimming it makes a boolean column an error, rather than a column of unseen levels.
            Ok(self.dialect.trimmed(&cell))
        } else if levels.is_empty() || levels.iter().any(|level| level.parse::<f64>().is_ok()) {
            levels::text(&cell, levels, &self.cells, self.dialect)
        } else {
            Ok(format!("CAST({cell} AS TEXT)"))
        }
    }

    fn text(&self, stored: &str) -> Result<String> {
        let text = self.dialect.trimmed(stored);
        Ok(match self.cells.markers[..] {
            [] => format!("NULLIF({text}, '')"),
            _ => {
                let missing = self.list(self.cells.spellings("").iter().map(String::as_str))?;
                format!("CASE WHEN {text} NOT IN ({missing}) THEN {text} END")
            }
        })
    }

    /// The condition that `text` has this level.
    pub fn is_level(&self, text: &str, level: &str) -> Result<String> {
        if level.is_empty() {
            return Ok(format!("({text} IS NULL)"));
        }
        Ok(format!("({text} IN ({}))", self.list(self.cells.spellings(level).iter().map(String::as_str))?))
    }
}

/// SQLite would take a bare quoted name that matches no column for a string.
fn cell(name: &str) -> String {
    format!("t.{}", quote(name))
}
