//! A table as it was read, and the making of one from a grid of samples.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use foldwise::internal::{Labels, levels};
use foldwise::{Field, Given, LeftOut, Outcome, Result, Table, Warning};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cell::level;
use super::copy::Read;
use super::dates::{self, DateOrders};
use super::limits::Budget;
use super::note::Note;
use super::roles::Roles;
use super::samples::Samples;
use super::{Axis, Event, Expected, Form, JoinedForms, Options, Source, Spool, TableCopy};
use super::{annotations, features, groups, labels, survival, survival_pair, target, times};

/// A table as it was read.
#[derive(Debug)]
pub struct Data {
    /// The features, and the rows' ids.
    pub table: Table,
    /// The features of a table that is read in chunks. `table` then has only the rows.
    pub spool: Option<Arc<Spool>>,
    /// The target's name and values.
    pub target: Option<(String, Outcome)>,
    /// For survival, the column that marks the event. The target is then the follow-up time.
    pub event: Option<Event>,
    /// The name of the id column, if the ids are a column of the data.
    pub id: Option<String>,
    /// Each row's group.
    pub groups: Option<Vec<String>>,
    /// Each row's value in the fold column.
    pub folds: Option<Labels>,
    /// Whether each row has the holdout's value.
    pub holdout: Option<Vec<bool>>,
    /// Each row's time: a number as it is, or a date as days since 1970.
    pub times: Option<Vec<f64>>,
    /// The name of their column, if it held dates.
    pub dated_time: Option<String>,
    /// How the features that were read as dates were written.
    pub date_orders: DateOrders,
    /// Splits that another tool drew. The reader leaves them to its caller.
    pub splits: Option<Vec<Given>>,
    /// Each batch column's name and labels.
    pub batches: Vec<(String, Vec<String>)>,
    /// The same for the columns that are no features and might name subjects, if they were asked for.
    pub annotations: Vec<(String, Vec<String>)>,
    /// The columns of the sample sheet, or of a format that has its own.
    pub fields: Vec<String>,
    /// The file.
    pub source: Source,
    /// Its full path, unless the table was in memory.
    pub(crate) path: Option<PathBuf>,
    /// The sample sheet's file.
    pub sheet: Option<Source>,
    /// The files of the blocks, and then any file whose features it kept to.
    pub others: Vec<Source>,
    /// How the file was parsed.
    pub parsed: Parsed,
    /// How the sheet and the blocks were written.
    pub forms: JoinedForms,
    /// What a copy of the table needs besides its features, if an input cannot be read a second time.
    pub copy: Option<TableCopy>,
    /// Each guess that was made, with the option that overrides it.
    pub notes: Vec<Note>,
    /// The rows of the input that the table lacks. Those with no target are still in it.
    pub left_out: LeftOut,
    /// Each row's number in the input, from 1, unless the rows are simply the input's first.
    pub(super) row_numbers: Option<Vec<usize>>,
    /// What was left out in a join, and which features could not be told apart.
    pub warnings: Vec<Warning>,
}

/// How a file was parsed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parsed {
    /// The format's name.
    pub format: String,
    /// The way that its samples run.
    pub samples_in: Axis,
    /// What was given or guessed. `None` is what did not apply or did not matter.
    pub form: Form,
}

/// What is known of a table before its columns are read.
pub(super) struct Opened {
    pub samples: Samples,
    pub source: Source,
    pub path: Option<PathBuf>,
    pub sheet: Option<Source>,
    pub others: Vec<Source>,
    pub parsed: Parsed,
    pub forms: JoinedForms,
    pub needs_copy: bool,
    pub notes: Vec<Note>,
    pub warnings: Vec<Warning>,
}

impl Data {
    /// A table with the features' names and kinds, though perhaps no row.
    pub fn columns(&self) -> &Table {
        self.spool.as_ref().map_or(&self.table, |spool| &spool.columns)
    }

    /// The names of the features that were read as text, and look like dates.
    pub fn date_features(&self) -> Vec<&str> {
        self.columns()
            .fields()
            .filter(|field| dates::look_like_dates(levels(field)))
            .map(Field::name)
            .collect()
    }

    /// The names of the target's column and of any event's.
    pub fn target_names(&self) -> Vec<&str> {
        let event = self.event.iter().map(|event| event.name.as_str());
        self.target.iter().map(|(name, _)| name.as_str()).chain(event).collect()
    }

    /// Whether two readings of a whole table give the same study.
    pub fn is_like(&self, other: &Self) -> bool {
        fn cells(table: &Table, row: usize) -> impl Iterator<Item = (&str, Option<&str>, Option<f64>)> {
            table.fields().zip(table.row(row)).map(|(field, cell)| {
                (
                    field.name(),
                    field.level(cell),
                    Some(cell).filter(|cell| !cell.is_nan() && !field.is_text()),
                )
            })
        }
        let target = |data: &Self| {
            let (_, outcome) = data.target.as_ref()?;
            let values: Vec<Option<f64>> =
                outcome.values().iter().map(|&value| Some(value).filter(|value| !value.is_nan())).collect();
            Some((outcome.classes().map(|classes| classes.names().to_vec()), values))
        };
        let is_same_row = |row: usize| {
            self.table.id(row) == other.table.id(row) && cells(&self.table, row).eq(cells(&other.table, row))
        };
        self.table.rows() == other.table.rows()
            && (0..self.table.rows()).all(is_same_row)
            && target(self) == target(other)
            && (&self.groups, &self.folds, &self.holdout, &self.times)
                == (&other.groups, &other.folds, &other.holdout, &other.times)
    }

    pub(super) fn new(
        mut opened: Opened,
        options: &Options,
        expected: Option<Expected<'_>>,
        budget: &mut Budget,
    ) -> Result<Self> {
        let roles = Roles::resolve(&opened.samples, options, expected, &mut opened.notes)?;
        let table =
            features::read(&*opened.samples.grid, &roles.features, options, budget, &mut opened.notes)?;
        let (table, date_orders) =
            dates::convert(table, &*opened.samples.grid, &roles.features, options, &mut opened.notes)?;
        Ok(Self { date_orders, ..Self::with_roles(opened, roles, table, options, expected)? })
    }

    /// Reads the columns that have roles, to go with the features in `table`.
    pub(super) fn with_roles(
        opened: Opened,
        mut roles: Roles,
        table: Table,
        options: &Options,
        expected: Option<Expected<'_>>,
    ) -> Result<Self> {
        let Opened {
            samples,
            source,
            path,
            sheet,
            others,
            parsed,
            forms,
            needs_copy,
            mut notes,
            mut warnings,
        } = opened;
        let grid = &*samples.grid;
        let names = samples.grid.names();
        let repeats =
            roles.ids.as_ref().map_or(0, |ids| ids.len() - ids.iter().collect::<HashSet<_>>().len());
        let numbered = || Some(samples.numbers.as_ref()?.iter().map(usize::to_string).collect());
        let table = match roles.ids.take().map(|ids| level::names(ids, options.rules)).or_else(numbered) {
            Some(ids) => table.with_ids(ids)?,
            None => table,
        };
        if expected.is_some() {
            warnings.extend(roles.ambiguous_features(names));
        }

        if options.annotations && expected.is_none() && !options.are_predictions {
            warnings.extend(survival_pair::check(grid, &roles));
        }
        let target = roles.target.map(|column| match expected {
            _ if let Some(event) = &roles.event => {
                survival::read(grid, column, event, expected.is_some(), &mut notes, &mut warnings)
            }
            Some(expected) => target::read_known(grid, column, expected.classes, &mut notes),
            None => target::read(grid, column, options, roles.categorical.contains(&column), &mut notes),
        });
        let target = match (target.transpose()?, roles.weights) {
            (Some(outcome), Some(column)) => Some(target::weighted(outcome, grid, column, &mut notes)?),
            (outcome, _) => outcome,
        };
        let target = roles.target.map(|column| names[column].clone()).zip(target);
        let times = roles.time.map(|column| times::read(grid, column, options, &mut notes)).transpose()?;
        let folds = roles
            .fold
            .map(|column| labels::coded(grid, column, roles.categorical.contains(&column), &mut notes));
        let mut labels =
            |column: usize| labels::read(grid, column, roles.categorical.contains(&column), &mut notes);
        let holdout = roles
            .holdout
            .as_ref()
            .map(|(column, value)| labels::mark(&labels(*column), value, &names[*column]));
        let batches = roles.batches.iter().map(|&column| (names[column].clone(), labels(column))).collect();
        let groups = groups::read(grid, &roles, &table, options, &mut notes)?;
        let annotations = match options.annotations && groups.is_none() {
            true => annotations::columns(&roles, &samples, options, repeats > 0)?,
            false => Vec::new(),
        };
        let annotations = annotations.into_iter().map(|column| labels::annotation(grid, column)).collect();
        if repeats > 0 && groups.is_none() {
            notes.push(groups::advice(repeats, roles.id.map(|column| names[column].as_str())));
        }

        let id = roles.id.map(|column| names[column].clone());
        let holdout = holdout.transpose()?;
        let fields = names[samples.own..].iter().filter(|name| !name.is_empty()).cloned().collect();
        let mut data = Self {
            table,
            spool: None,
            target,
            event: roles.event.clone(),
            id,
            groups,
            folds,
            holdout,
            dated_time: roles
                .time
                .filter(|_| times.as_ref().is_some_and(|times| times.are_dates))
                .map(|column| names[column].clone()),
            times: times.map(|times| times.values),
            date_orders: DateOrders::new(),
            splits: None,
            batches,
            annotations,
            fields,
            source,
            path,
            sheet,
            others,
            parsed,
            forms,
            copy: None,
            notes,
            left_out: samples.left_out,
            row_numbers: samples.numbers.clone(),
            warnings,
        };
        let read = Read {
            table: &data.table,
            outcome: data.target.as_ref().map(|(_, outcome)| outcome),
            times: data.times.as_ref(),
            id: data.id.as_deref(),
        };
        data.copy = needs_copy.then(|| TableCopy::new(read, grid, &roles));
        Ok(data)
    }
}
