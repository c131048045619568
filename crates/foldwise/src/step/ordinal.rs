//! A level's position in an order.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::{About, Derive, Plan, Step, Streaming, Takes, Traits, Writer, levels};
use crate::catalog::{Entry, Kind, Setting};
use crate::formula::{Draft, Term};
use crate::learned::{Learned, Scope};
use crate::message::Key;
use crate::summary::ByLevel;
use crate::table::{Columns, Labels, Table};
use crate::training::Summaries;
use crate::warning::{Finding, Unseen};
use crate::words::{listed, quoted};
use crate::{Error, Result};

pub(super) const ORDINAL: Entry<dyn Step> = Entry {
    name: "ordinal",
    summary: "Replace each level of a text column by its position in an order",
    phrase: "ordinal encoding",
    explanation: About {
        formula: "0 for the first level, 1 for the second, and so on. The order is `order`, or else that of an ordered \
            category, and a level outside it is an error. With neither, the training levels are sorted, as numbers if \
            they all are, and a level that training never saw becomes missing. An empty cell stays missing, and \
            so does `NA` in an order that lacks it.",
        learns: "Each `position:LEVEL`, and `declared` for a column whose order was given.",
        shape: "The column becomes whole numbers.",
        outliers: "There are none.",
        choose: "For grades and stages, as in `ordinal(on=[stage], order=[I, II, III, IV])`, or for any text before trees.",
    },
    settings: &[Setting::optional("order", Kind::Levels, "every level, from the lowest")],
    build: |settings| {
        let order = settings.levels("order");
        let mut seen = HashSet::new();
        match order.into_iter().flatten().find(|level| !seen.insert(*level)) {
            Some(level) => {
                Err(Error::new(format!("order= has {} twice", quoted(level))).cure("name each level once"))
            }
            None => Ok(Arc::new(Ordinal { order: order.map(<[String]>::to_vec) })),
        }
    },
};

const DECLARED: &str = "declared";
/// What R writes for a missing cell.
pub(super) const NA: &str = "NA";

struct Ordinal {
    order: Option<Vec<String>>,
}

impl Streaming for Ordinal {
    fn learn_from(&self, summaries: &Summaries) -> Result<Learned> {
        let mut learned = Learned::default();
        for (column, counts) in summaries.levels()?.into_iter().enumerate() {
            let sorted = Labels::new(counts.iter().map(|(level, _)| level.as_str()));
            let declared = self.order.as_deref().or(summaries.columns()[column].order());
            if declared.is_some() {
                learned = learned.with(DECLARED, None, Scope::Column(column), vec![1.0]);
            }
            for (position, level) in declared.unwrap_or(sorted.names()).iter().enumerate() {
                learned = learned.with("position", Some(level), Scope::Column(column), vec![position as f64]);
            }
        }
        Ok(learned)
    }
}

impl Step for Ordinal {
    fn traits(&self) -> Traits {
        Traits { takes: Takes::Text, uses_orders: true, ..Traits::LEARNED }
    }

    fn streaming(&self) -> Option<&dyn Streaming> {
        Some(self)
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let mut orders = vec![Order::default(); columns.len()];
        for record in &learned.parameters {
            let Scope::Column(column) = record.of else { return Err(Error::new("a position has no column")) };
            match &record.key {
                Some(level) => _ = orders[column].positions.insert(level.clone(), record.values[0]),
                None => orders[column].is_declared = true,
            }
        }
        let columns = columns.iter().map(|field| field.shared_name()).enumerate().collect();
        Ok(Plan::deriving(Positions { columns, orders }))
    }
}

#[derive(Clone, Default)]
struct Order {
    positions: BTreeMap<String, f64>,
    is_declared: bool,
}

impl Order {
    /// `None` if the level is refused.
    fn position(&self, level: &str) -> Option<f64> {
        self.positions
            .get(level)
            .copied()
            .or((self.is_missing(level) || !self.is_declared).then_some(f64::NAN))
    }

    /// Whether a level that has no position stands for a missing cell.
    fn is_missing(&self, level: &str) -> bool {
        level.is_empty() || (self.is_declared && level == NA)
    }

    fn refusal(&self, level: &str) -> Error {
        let mut known: Vec<_> = self.positions.iter().collect();
        known.sort_by(|a, b| a.1.total_cmp(b.1));
        Error::new(format!(
            "{} is not among {}",
            quoted(level),
            listed(known.into_iter().map(|(level, _)| level), 8)
        ))
        .cure(message!(
            "check its spelling, add it to the order, give it to {}, or name the ordered columns with on=",
            Key::Na
        ))
    }
}

struct Positions {
    columns: Vec<(usize, Arc<str>)>,
    orders: Vec<Order>,
}

impl Derive for Positions {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.columns
    }

    fn writer(&self, columns: &Columns) -> Writer<'_> {
        let columns = columns.clone();
        let positions: Vec<ByLevel<Option<f64>>> = columns
            .iter()
            .zip(&self.orders)
            .map(|(field, order)| ByLevel::new(field, |level| order.position(level)))
            .collect();
        Box::new(move |row, out| {
            for (column, &cell) in row.iter().enumerate() {
                let refusal =
                    || (column, self.orders[column].refusal(columns[column].level(cell).unwrap_or_default()));
                out[column] = positions[column].of(cell).ok_or_else(refusal)?;
            }
            Ok(())
        })
    }

    fn inspect(&self, rows: &Table, is_needed: &(dyn Fn(usize) -> bool + Sync)) -> Option<Finding> {
        let is_unseen = |column: usize, level: &str| {
            let order = &self.orders[column];
            is_needed(column) && !order.is_missing(level) && !order.positions.contains_key(level)
        };
        levels::report(rows, is_unseen, Unseen::Missing)
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let position = |(&cell, order): (&Term<'a>, &Order)| {
            let [position, is_known] = levels::look_up(draft, cell, order.positions.iter());
            if order.is_declared {
                draft.refuse(
                    draft.any([is_known, cell.is_level(""), cell.is_level(NA)]).indicator().equals(0.0),
                );
            }
            is_known.choose(position, f64::NAN)
        };
        Some(cells.iter().zip(&self.orders).map(position).collect())
    }
}
