//! Indicator columns for text.

use std::collections::HashMap;
use std::sync::Arc;

use super::levels::{self, level_name};
use super::ordinal::NA;
use super::{About, Derive, Inverse, Made, Plan, Step, Streaming, Takes, Traits, Writer};
use crate::catalog::{Entry, Kind, Setting, Simpler};
use crate::formula::{Draft, Term};
use crate::learned::{Learned, Scope};
use crate::summary::ByLevel;
use crate::table::{Column, Columns, Field, Labels, Table};
use crate::training::Summaries;
use crate::warning::{Finding, Unseen};
use crate::{Error, Result};

pub(super) const ONEHOT: Entry<dyn Step> = Entry {
    name: "onehot",
    summary: "Turn each text column into a 0/1 column for each training level",
    phrase: "one-hot encoding of any categorical feature",
    explanation: About {
        formula: "A text column becomes `COLUMN=LEVEL` for each training level, in sorted order, and \
            `COLUMN_missing` if a training cell was empty. A level that training never saw gives zeros, and \
            `unseen-category` says so.",
        learns: "Each `level:NAME`, with its count of training rows. With `drop=first`, the level that has no \
            column is listed as `reference:NAME`. It is the first that is neither missing nor too rare, in an \
            ordered category's own order, or else sorted, as numbers if all the levels are. Under \
            `max_levels`, each level that shares the column `COLUMN=other` is listed as `merged:NAME`.",
        shape: "The column is replaced by columns of 0 and 1.",
        outliers: "A rare level gives a column that a scaler blows up; `min_count` prevents that.",
        choose: "Whenever a feature is text.",
    },
    settings: &[
        Setting::new(
            "min_count",
            "1",
            Kind::Count(1, u32::MAX),
            "a level with fewer training rows gets no column, and gives zeros",
        )
        .simpler(Simpler::Larger),
        Setting::optional(
            "max_levels",
            Kind::Count(2, u32::MAX),
            "the most columns for one feature; if it has more levels, the rarest share the last",
        )
        .simpler(Simpler::Smaller),
        Setting::optional(
            "drop",
            Kind::Word(&["first"]),
            "gives the first level no column, so that the others' coefficients are contrasts with it",
        ),
    ],
    build: |settings| {
        let drops_first = settings.optional_word("drop").is_some();
        let max_levels = settings.optional_number("max_levels").map(|most| most as usize);
        Ok(Arc::new(OneHot { min_count: settings.number("min_count"), max_levels, drops_first }))
    },
};

pub(crate) const REFERENCE: &str = "reference";
const MERGED: &str = "merged";

struct OneHot {
    min_count: f64,
    max_levels: Option<usize>,
    drops_first: bool,
}

impl OneHot {
    /// Which levels share one column. Of equally rare ones the earlier do, as in scikit-learn.
    fn merged(&self, counts: &[(String, usize)]) -> Vec<bool> {
        let mut is_merged = vec![false; counts.len()];
        let mut levels: Vec<usize> =
            (0..counts.len()).filter(|&at| counts[at].1 as f64 >= self.min_count).collect();
        if let Some(most) = self.max_levels.filter(|&most| levels.len() > most) {
            levels.sort_by_key(|&at| counts[at].1);
            levels[..=levels.len() - most].iter().for_each(|&at| is_merged[at] = true);
        }
        is_merged
    }

    /// The position of the level that gets no column. The levels are in the order that `ordinal` would give them.
    fn reference(&self, field: &Field, counts: &[(String, usize)], is_merged: &[bool]) -> Option<usize> {
        if !self.drops_first {
            return None;
        }
        let eligible: HashMap<&str, usize> = (0..counts.len())
            .filter(|&at| !is_merged[at] && counts[at].1 as f64 >= self.min_count)
            .map(|at| (counts[at].0.as_str(), at))
            .collect();
        // R writes a missing cell so, and it is no level to compare the others with.
        let sorted = Labels::new(counts.iter().map(|(level, _)| level.as_str()).filter(|&level| level != NA));
        let mut order = field.order().unwrap_or_default().iter().chain(sorted.names());
        order.find_map(|level| eligible.get(level.as_str()).copied())
    }
}

impl Streaming for OneHot {
    fn learn_from(&self, summaries: &Summaries) -> Result<Learned> {
        let mut learned = Learned::default();
        for (column, counts) in summaries.levels()?.into_iter().enumerate() {
            let is_merged = self.merged(&counts);
            let reference = self.reference(&summaries.columns()[column], &counts, &is_merged);
            let mut levels: Vec<_> = counts.into_iter().enumerate().collect();
            levels.sort_by_key(|&(at, _)| is_merged[at]);
            for (at, (level, count)) in levels {
                let name = match (is_merged[at], reference == Some(at)) {
                    (true, _) => MERGED,
                    (_, true) => REFERENCE,
                    _ => "level",
                };
                learned = learned.with(name, Some(&level), Scope::Column(column), vec![count as f64]);
            }
        }
        Ok(learned)
    }
}

impl Step for OneHot {
    fn traits(&self) -> Traits {
        let inverse = if self.max_levels.is_some() { Inverse::None } else { Inverse::Partial };
        let expands_levels = self.max_levels.is_none() && self.min_count <= 1.0;
        Traits {
            takes: Takes::Text,
            inverse,
            expands_levels,
            uses_orders: self.drops_first,
            ..Traits::LEARNED
        }
    }

    fn streaming(&self) -> Option<&dyn Streaming> {
        Some(self)
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let mut encoding = Encoding {
            columns: Vec::new(),
            levels: Vec::new(),
            known: vec![HashMap::new(); columns.len()],
            references: vec![String::new(); columns.len()],
        };
        let mut others = vec![None; columns.len()];
        for record in &learned.parameters {
            let (Scope::Column(column), Some(level)) = (record.of, &record.key) else {
                return Err(Error::new("a level has no column or no name"));
            };
            if record.name == REFERENCE {
                encoding.references[column].clone_from(level);
            }
            let has_column = record.name != REFERENCE && record.values[0] >= self.min_count;
            let is_merged = record.name == MERGED;
            let next = encoding.columns.len();
            let output =
                has_column.then(|| if is_merged { *others[column].get_or_insert(next) } else { next });
            encoding.known[column].insert(level.clone(), output);
            if output == Some(next) {
                encoding
                    .columns
                    .push((column, level_name(&columns[column], if is_merged { "other" } else { level })));
                encoding.levels.push(Vec::new());
            }
            if let Some(output) = output {
                encoding.levels[output].push(level.clone());
            }
        }
        Ok(Plan::deriving(encoding))
    }
}

struct Encoding {
    columns: Vec<(usize, Arc<str>)>,
    /// The levels of each new column: one, unless they were merged.
    levels: Vec<Vec<String>>,
    /// For each input column, its training levels and the new column of each, unless it is too rare.
    known: Vec<HashMap<String, Option<usize>>>,
    /// For each input column, the level that zeros stand for, or else nothing.
    references: Vec<String>,
}

impl Encoding {
    fn outputs(&self, columns: &Columns) -> Vec<ByLevel<Option<usize>>> {
        let outputs_of = |(field, known): (&Field, &HashMap<String, Option<usize>>)| {
            ByLevel::new(field, |level| known.get(level).copied().flatten())
        };
        columns.iter().zip(&self.known).map(outputs_of).collect()
    }
}

impl Derive for Encoding {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.columns
    }

    fn made(&self, _: usize) -> Made {
        Made::Indicator
    }

    fn consumes(&self, _: usize) -> bool {
        true
    }

    fn indicators(&self, columns: &Columns) -> Option<Vec<ByLevel<Option<usize>>>> {
        Some(self.outputs(columns))
    }

    fn writer(&self, columns: &Columns) -> Writer<'_> {
        let outputs = self.outputs(columns);
        Box::new(move |row, out| {
            out.fill(0.0);
            let ones = row.iter().zip(&outputs).filter_map(|(&cell, outputs)| *outputs.of(cell));
            ones.for_each(|one| out[one] = 1.0);
            Ok(())
        })
    }

    fn inspect(&self, rows: &Table, is_needed: &(dyn Fn(usize) -> bool + Sync)) -> Option<Finding> {
        let is_unseen =
            |column: usize, level: &str| is_needed(column) && !self.known[column].contains_key(level);
        levels::report(rows, is_unseen, Unseen::Zeros)
    }

    fn restore(&self, source: usize, derived: &[Option<Vec<f64>>], _: Option<Column>) -> Option<Column> {
        let levels = &self.levels[self.columns.partition_point(|(column, _)| *column < source)..];
        let marks: Vec<&Vec<f64>> = derived.iter().map(Option::as_ref).collect::<Option<_>>()?;
        let level =
            |row: usize| marks.iter().position(|marks| marks[row] > 0.5).map(|one| levels[one][0].clone());
        Some(Column::Text(
            (0..marks.first()?.len())
                .map(|row| level(row).unwrap_or_else(|| self.references[source].clone()))
                .collect(),
        ))
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let indicator = |((source, _), levels): (&(usize, Arc<str>), &Vec<String>)| match &levels[..] {
            [level] => cells[*source].is_level(level).indicator(),
            _ => levels::look_up(draft, cells[*source], levels.iter().map(|level| (level, &1.0)))[0],
        };
        Some(self.columns.iter().zip(&self.levels).map(indicator).collect())
    }
}
