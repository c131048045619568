//! The columns that steps name as their batch or their covariates.

use std::collections::HashSet;

use foldwise::internal::names::matching;
use foldwise::internal::words::quoted;
use foldwise::{Error, Result};

use super::options::Options;

/// Positions among a grid's columns.
pub(super) struct Covariates {
    pub all: HashSet<usize>,
    /// Those that are named in full. They are read even if they are dropped, or have a role such as the fold column's.
    pub by_name: HashSet<usize>,
    pub batches: HashSet<usize>,
    /// Those that a step names in full as its dates.
    pub dates: HashSet<usize>,
}

impl Covariates {
    /// Refuses one that is among the `outcomes`, since new rows will not have those.
    pub fn find(names: &[String], options: &Options, outcomes: &[Option<usize>]) -> Result<Self> {
        let matches = |patterns: &[String]| -> HashSet<usize> {
            patterns.iter().flat_map(|pattern| matching(pattern, names.iter().map(String::as_str))).collect()
        };
        let dates: HashSet<usize> =
            (0..names.len()).filter(|&column| options.dates.names(&names[column])).collect();
        let all = &matches(&options.covariates) | &dates;
        let by_name: HashSet<usize> = all
            .iter()
            .copied()
            .filter(|&column| dates.contains(&column) || options.covariates.contains(&names[column]))
            .collect();
        if let Some(&outcome) = outcomes.iter().flatten().find(|column| by_name.contains(column)) {
            return Err(Error::new(format!(
                "a step names {}, which is part of the outcome",
                quoted(&names[outcome])
            ))
            .cure(
                "name there only what is known when predicting; the outcome would leak into the features",
            ));
        }
        Ok(Self { all, by_name, batches: matches(&options.batch_columns), dates })
    }
}
