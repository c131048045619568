//! Covariates as centred numbers: one term for a number, and one for each level of text.

use std::collections::HashMap;
use std::ops::Range;

use crate::formula::{Draft, Term};
use crate::kernel::Matrix;
use crate::learned::{Learned, Scope};
use crate::step::Writer;
use crate::step::levels::{self, level_name};
use crate::summary::{ByLevel, tally};
use crate::table::{Columns, Table};
use crate::training::Training;
use crate::warning::{Finding, Unseen};
use crate::{Error, Result};

pub(in crate::step) struct DesignMatrix {
    pub names: Vec<String>,
    means: Vec<f64>,
    covariates: Vec<Covariate>,
}

struct Covariate {
    column: usize,
    terms: Range<usize>,
    /// The term of each training level, if the column holds text.
    levels: HashMap<String, usize>,
}

impl DesignMatrix {
    /// Records each term's training mean, which for a level is its share of the rows.
    pub fn learn(training: &Training, covariates: &[usize]) -> Learned {
        let table = training.table();
        let mut learned = Learned::default();
        let means = training.select(covariates).moments().means();
        for (&column, mean) in covariates.iter().zip(means) {
            let field = &table.columns()[column];
            if !field.is_text() {
                learned = learned.with("mean", None, Scope::Column(column), vec![mean]);
                continue;
            }
            for (level, count) in
                tally(field, &(0..table.rows()).map(|row| table.cell(row, column)).collect::<Vec<_>>())
            {
                learned = learned.with(
                    "mean",
                    Some(level),
                    Scope::Column(column),
                    vec![count as f64 / table.rows() as f64],
                );
            }
        }
        learned
    }

    pub fn new(learned: &Learned, columns: &Columns, covariates: &[usize]) -> Result<Self> {
        let mut terms = Self { names: Vec::new(), means: Vec::new(), covariates: Vec::new() };
        for &column in covariates {
            let field = &columns[column];
            let first = terms.names.len();
            let mut levels = HashMap::new();
            for record in learned.parameters.iter().filter(|record| record.of == Scope::Column(column)) {
                levels.extend(record.key.clone().map(|level| (level, terms.names.len())));
                terms.names.push(
                    record
                        .key
                        .as_ref()
                        .map_or(field.shared_name(), |level| level_name(field, level))
                        .to_string(),
                );
                terms.means.push(record.values[0]);
            }
            if terms.names.len() - first != if field.is_text() { levels.len() } else { 1 } {
                return Err(Error::new("a covariate has no mean"));
            }
            terms.covariates.push(Covariate { column, terms: first..terms.names.len(), levels });
        }
        Ok(terms)
    }

    /// Writes a row's terms, less their means. Those of an unseen level are all 0: the training average.
    pub fn writer(&self, columns: &Columns) -> Writer<'_> {
        let lookup = |covariate: &Covariate| {
            let field = &columns[covariate.column];
            field.is_text().then(|| ByLevel::new(field, |level| covariate.levels.get(level).copied()))
        };
        let lookups: Vec<_> = self.covariates.iter().map(lookup).collect();
        Box::new(move |row, out| {
            for (Covariate { column, terms, .. }, lookup) in self.covariates.iter().zip(&lookups) {
                let cell = row[*column];
                if lookup.is_none() && cell.is_nan() {
                    return Err((
                        *column,
                        Error::new("the covariate is missing")
                            .cure("put `impute` before this step, with the median or the mean"),
                    ));
                }
                for term in terms.clone() {
                    out[term] = match lookup.as_ref().map(|lookup| *lookup.of(cell)) {
                        None => cell - self.means[term],
                        Some(Some(own)) => f64::from(own == term) - self.means[term],
                        Some(None) => 0.0,
                    };
                }
            }
            Ok(())
        })
    }

    /// The same terms as a formula.
    pub fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Vec<Term<'a>> {
        let mut out = vec![draft.constant(0.0); self.means.len()];
        for Covariate { column, terms, levels } in &self.covariates {
            let cell = cells[*column];
            if levels.is_empty() && !terms.is_empty() {
                draft.refuse(cell.is_missing());
                out[terms.start] = cell - self.means[terms.start];
                continue;
            }
            let mut levels: Vec<_> = levels.iter().map(|(level, &term)| (term, level)).collect();
            levels.sort_unstable();
            let tests: Vec<_> =
                levels.into_iter().map(|(term, level)| (term, cell.is_level(level))).collect();
            let is_seen = draft.any(tests.iter().map(|&(_, test)| test));
            for (term, test) in tests {
                out[term] = is_seen.choose(test.indicator() - self.means[term], 0.0);
            }
        }
        out
    }

    /// Every row's terms.
    pub fn evaluate(&self, table: &Table) -> Result<Matrix> {
        let write = self.writer(table.columns());
        let mut design = Matrix::zeros(table.rows(), self.names.len());
        for row in 0..table.rows() {
            write(&table.row(row), design.row_mut(row))
                .map_err(|(column, error)| error.at(table.locate(row, column)))?;
        }
        Ok(design)
    }

    pub fn unseen(&self, rows: &Table) -> Option<Finding> {
        let is_unseen = |column: usize, level: &str| {
            self.covariates
                .iter()
                .any(|covariate| covariate.column == column && !covariate.levels.contains_key(level))
        };
        levels::report(rows, is_unseen, Unseen::TrainingAverage)
    }
}
