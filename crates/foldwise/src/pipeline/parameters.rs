//! Everything that one fit learned, as a long table.

use std::borrow::Cow;

use super::Fitted;
use crate::learned::{Learned, Record, Scope};
use crate::table::Columns;

/// Everything that one fit learned: its steps, its tuning and its model.
#[derive(Debug, Clone)]
pub struct Parameters {
    parts: Vec<(String, Columns, Learned)>,
}

/// One learned value.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Parameter<'a> {
    /// The step or model; a repeated step is `zscore#2`.
    pub step: &'a str,
    /// The column that the value belongs to, if any.
    pub column: Option<&'a str>,
    /// Such as `mean`, `dropped`, or `level:red` for a value that belongs to a level or class.
    pub name: Cow<'a, str>,
    /// The value, which is finite.
    pub value: f64,
}

impl Fitted {
    /// Everything that was learned.
    pub fn parameters(&self) -> Parameters {
        let steps = self
            .stages
            .iter()
            .map(|stage| (stage.label.clone(), stage.columns.clone(), stage.learned.clone()));
        let model = self.spec.model.iter().zip(&self.model).flat_map(|(spec, model)| {
            [model.tuning.clone(), model.predictor.learned()]
                .map(|part| (spec.name.to_owned(), self.outputs.clone(), part))
        });
        Parameters { parts: steps.chain(model).collect() }
    }
}

impl Parameters {
    /// Each value, step by step, and within a step column by column.
    pub fn iter(&self) -> impl Iterator<Item = Parameter<'_>> {
        self.parts.iter().flat_map(|(step, columns, learned)| list(step, columns, learned))
    }
}

fn list<'a>(
    step: &'a str,
    columns: &'a Columns,
    learned: &'a Learned,
) -> impl Iterator<Item = Parameter<'a>> {
    let parameter = move |column: Option<usize>, name: Cow<'a, str>, value: f64| Parameter {
        step,
        column: column.map(|column| columns[column].name()),
        name,
        value,
    };
    let single = learned.parameters.iter().filter_map(move |record| match record.of {
        Scope::Whole => Some(parameter(None, name(record), record.values[0])),
        Scope::Column(column) => Some(parameter(Some(column), name(record), record.values[0])),
        Scope::EachColumn | Scope::Bulk => None,
    });
    let each: Vec<&Record> =
        learned.parameters.iter().filter(|record| record.of == Scope::EachColumn).collect();
    let by_column = (0..columns.len() * each.len()).map(move |cell| {
        let (column, record) = (cell / each.len(), each[cell % each.len()]);
        parameter(Some(column), name(record), record.values[column])
    });
    let dropped = learned.dropped.iter().map(move |&column| parameter(Some(column), "dropped".into(), 1.0));
    single.chain(by_column).chain(dropped).filter(|parameter| !parameter.value.is_nan())
}

fn name(record: &Record) -> Cow<'_, str> {
    record.key.as_ref().map_or(Cow::Borrowed(&record.name), |key| format!("{}:{key}", record.name).into())
}
