//! Reading a table, and giving its columns their roles.

#[allow(dead_code)]
mod binary;
mod cell;
mod delimited;
mod features;
mod records;
mod roles;
mod source;
mod target;

use std::path::Path;

use foldwise::words::{counted, quoted};
use foldwise::{Classes, Error, Field, Outcome, Result, Table, Task};

use self::delimited::Delimited;
use self::roles::Roles;
pub use self::source::Source;
pub(crate) use self::source::load;

/// How to read a table. Each field is the option of the same name.
#[derive(Debug, Clone, Default)]
#[allow(missing_docs)]
pub struct Options {
    pub target: Option<String>,
    pub id: Option<String>,
    pub drop: Vec<String>,
    pub features: Vec<String>,
    pub categorical: Vec<String>,
    pub na: Vec<String>,
    pub task: Option<Task>,
    pub positive: Option<String>,
    pub group: Option<String>,
    pub group_pattern: Option<String>,
    pub fold_column: Option<String>,
    pub holdout: Option<String>,
    /// In bytes.
    pub max_memory: usize,
}

/// What a fitted pipeline expects of new data.
#[derive(Debug, Clone, Copy)]
pub struct Expected<'a> {
    /// The features to read, as these kinds. Other columns are not parsed.
    pub fields: &'a [Field],
    /// The id column in training, which is used if the new data has it too.
    pub id: Option<&'a str>,
    /// The classes, if the model predicts classes.
    pub classes: Option<&'a Classes>,
}

/// A table as it was read.
#[derive(Debug)]
pub struct Data {
    /// The features, and the rows' ids.
    pub table: Table,
    /// The target's name and values.
    pub target: Option<(String, Outcome)>,
    /// The name of the id column, if there is one.
    pub id: Option<String>,
    /// Each row's group.
    pub groups: Option<Vec<String>>,
    /// Each row's value in the fold column.
    pub folds: Option<Vec<String>>,
    /// Whether each row has the holdout's value.
    pub holdout: Option<Vec<bool>>,
    /// The file.
    pub source: Source,
    /// Each guess that was made, with the option that overrides it.
    pub notes: Vec<String>,
}

/// Reads a table to train on, or with `expected`, new data for a fitted pipeline.
pub fn read(path: &Path, options: &Options, expected: Option<Expected<'_>>) -> Result<Data> {
    let (source, text) = source::load_text(path, options.max_memory)?;
    let read = || assemble(&Delimited::new(&text, path, &options.na)?, source, options, expected);
    read().map_err(|error| error.at(path.display().to_string()))
}

fn assemble(
    file: &Delimited<'_>,
    source: Source,
    options: &Options,
    expected: Option<Expected<'_>>,
) -> Result<Data> {
    let mut notes = Vec::new();
    let mut roles = Roles::resolve(file.names(), options, expected)?;
    let ids = roles.settle_id(file, expected.is_some(), &mut notes)?;
    if roles.features.is_empty() && expected.is_none() {
        return Err(Error::new("no column is left to be a feature").cure("check --features, --drop and --id"));
    }
    let table = features::read(file, &roles.features, options.max_memory, &mut notes)?;
    let table = match ids {
        Some(ids) => table.with_ids(ids)?,
        None => table,
    };
    let target = roles.target.map(|column| {
        let is_text = roles.categorical.contains(&column);
        let outcome = match expected {
            Some(expected) => target::read_known(file, column, expected.classes),
            None => target::read(file, column, options, is_text, &mut notes),
        };
        Ok::<_, Error>((file.names()[column].clone(), outcome?))
    });
    let target = target.transpose()?;
    let labels = |column: usize| target::labels(file, column);

    let mut groups = roles.group.map(labels).transpose()?;
    if let Some(pattern) = &options.group_pattern {
        let texts = groups.unwrap_or_else(|| (0..table.rows()).map(|row| table.id(row)).collect());
        groups = Some(roles::capture(pattern, &texts, file).map_err(|error| error.at("--group-pattern"))?);
    }
    let holdout = roles
        .holdout
        .as_ref()
        .map(|(column, value)| roles::mark(&labels(*column)?, value, &file.names()[*column]));
    if let (Some(count), Some(column)) = (repeated_ids(&table).filter(|_| groups.is_none()), roles.id) {
        let (name, count) = (quoted(&file.names()[column]), counted(count, "row"));
        notes.push(format!(
            "{count} repeat an earlier id in {name}; if those are one subject's, give --group"
        ));
    }
    Ok(Data {
        id: roles.id.map(|column| file.names()[column].clone()),
        folds: roles.fold.map(labels).transpose()?,
        holdout: holdout.transpose()?,
        table,
        target,
        groups,
        source,
        notes,
    })
}

fn repeated_ids(table: &Table) -> Option<usize> {
    let distinct: std::collections::HashSet<String> = (0..table.rows()).map(|row| table.id(row)).collect();
    Some(table.rows() - distinct.len()).filter(|&repeats| repeats > 0)
}
