//! The copy of a table that a run folder holds, if an input cannot be read a second time.

use foldwise::{Column, Field, Outcome, Table};

use super::cell::truth;
use super::grid::Grid;
use super::omics::counters;
use super::roles::Roles;
use super::{blocks, dates, labels, names, ordered, survival};

/// The columns that have roles, from which the same options give the same study.
#[derive(Debug)]
pub struct TableCopy {
    /// The name of the id column.
    pub id: String,
    /// The columns that must be named as categorical.
    pub categorical: Vec<String>,
    /// The option that gives the features their orders of levels.
    pub ordered: Vec<String>,
    /// The features that must be named, if there are any that would otherwise be left out.
    pub features: Vec<String>,
    /// The option that puts the features in their blocks.
    pub block_columns: Vec<String>,
    /// The columns that are covariates and no features.
    pub drop: Vec<String>,
    roles: Vec<(String, Column)>,
}

/// What was read from a grid.
pub(super) struct Read<'a> {
    pub table: &'a Table,
    pub outcome: Option<&'a Outcome>,
    pub times: Option<&'a Vec<f64>>,
    pub id: Option<&'a str>,
}

impl TableCopy {
    pub(super) fn new(data: Read<'_>, grid: &dyn Grid, roles: &Roles) -> Self {
        let has_numbers = data.outcome.is_some_and(|outcome| outcome.classes().is_none());
        // The outcome itself has lost the values of rows of weight 0.
        let is_numeric =
            |column: usize| roles.weights == Some(column) || (has_numbers && roles.target == Some(column));
        let column = |column: usize| match data.times {
            // The outcome was read from these cells, so they cannot fail now.
            _ if roles.event.is_some() && roles.target == Some(column) => {
                Column::Numbers(survival::follow_up(grid, column, &mut Vec::new()).unwrap_or_default())
            }
            _ if is_numeric(column) => Column::Numbers(grid.numbers(column)),
            Some(times) if roles.time == Some(column) => Column::Numbers(times.clone()),
            _ => {
                Column::Text(labels::read(grid, column, roles.categorical.contains(&column), &mut Vec::new()))
            }
        };
        let mut kept: Vec<usize> = roles.with_roles().filter(|&column| roles.id != Some(column)).collect();
        kept.retain(|&column| roles.features.iter().all(|feature| feature.column != column));
        kept.sort_unstable();
        kept.dedup();
        let categorical = kept.iter().filter(|at| roles.categorical.contains(at));
        // Any other feature of text stays text by its type alone.
        let spells_truths = |field: &&Field| {
            (0..).map_while(|code| field.level(f64::from(code))).any(|level| truth(level).is_some())
        };
        let features = data.table.fields().filter(spells_truths).map(|field| field.name().to_owned());
        let categorical = categorical.map(|&at| grid.names()[at].clone()).chain(features).collect();
        let roles_of_features = &roles.features;
        let texts = roles.features.iter().zip(data.table.fields()).filter(|(_, field)| field.is_text());
        let orders =
            texts.filter_map(|(feature, _)| Some(ordered::as_option(&feature.name, feature.order.as_ref()?)));
        let ordered = orders.flatten().collect();
        let roles: Vec<_> = kept.into_iter().map(|at| (grid.names()[at].clone(), column(at))).collect();
        let others =
            roles.iter().map(|(name, _)| name.as_str()).chain(data.table.fields().map(|field| field.name()));
        let id = data.id.filter(|id| !id.is_empty()).unwrap_or("id");
        let all: Vec<String> = others.chain([id]).map(str::to_owned).collect();
        let mut features: Vec<String> =
            counters::positions(&all).into_iter().map(|at| all[at].clone()).collect();
        features.extend((!features.is_empty()).then(|| "*".to_owned()));
        let covariates = roles_of_features.iter().filter(|feature| feature.is_only_covariate);
        Self {
            features,
            block_columns: blocks::as_option(data.table.fields().collect::<Vec<_>>().into_iter()),
            drop: covariates.map(|feature| feature.name.to_string()).collect(),
            id: names::distinct(&all).pop().unwrap_or_default().into_owned(),
            categorical,
            ordered,
            roles,
        }
    }

    /// The ids, the columns with other roles, then the features.
    pub fn columns(&self, table: &Table) -> Vec<(String, Column)> {
        let ids = (self.id.clone(), Column::Text((0..table.rows()).map(|row| table.id(row)).collect()));
        let column = |at: usize, field: &Field| match table.column(at) {
            Column::Numbers(seconds) if field.is_date() => {
                Column::Text(seconds.into_iter().map(dates::written).collect())
            }
            other => other,
        };
        let features =
            table.fields().enumerate().map(|(at, field)| (field.name().to_owned(), column(at, field)));
        [ids].into_iter().chain(self.roles.iter().cloned()).chain(features).collect()
    }
}
