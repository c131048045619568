//! Many fits' parameters as one table, from which Python and R build their data frames.

use std::collections::HashMap;

use foldwise::{Parameters, Result};

use crate::saved::SavedRun;

/// A table of parameters. Its few distinct names repeat over millions of lines, so a line holds their positions.
#[derive(Debug, Default)]
pub struct ParameterList {
    names: Vec<String>,
    positions: HashMap<String, usize>,
    lines: Vec<ParameterLine>,
}

/// One learned value.
#[derive(Debug, Clone, Copy)]
#[allow(missing_docs)]
pub struct ParameterLine {
    /// The position of its fit.
    pub fit: usize,
    pub step: usize,
    pub column: Option<usize>,
    pub parameter: usize,
    pub value: f64,
}

impl ParameterList {
    /// Those of these fits.
    pub fn of<'a>(fits: impl IntoIterator<Item = &'a Parameters>) -> Self {
        let mut list = Self::default();
        for (position, fit) in fits.into_iter().enumerate() {
            fit.iter().for_each(|line| list.add(position, line.step, line.column, &line.name, line.value));
        }
        list
    }

    /// The names of the steps, the columns and the parameters.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The values.
    pub fn lines(&self) -> &[ParameterLine] {
        &self.lines
    }

    fn add(&mut self, fit: usize, step: &str, column: Option<&str>, parameter: &str, value: f64) {
        let step = self.position(step);
        let column = column.map(|column| self.position(column));
        let parameter = self.position(parameter);
        self.lines.push(ParameterLine { fit, step, column, parameter, value });
    }

    fn position(&mut self, name: &str) -> usize {
        if let Some(&position) = self.positions.get(name) {
            return position;
        }
        self.positions.insert(name.to_owned(), self.names.len());
        self.names.push(name.to_owned());
        self.names.len() - 1
    }
}

/// A saved run's parameters, and the repeat and the name of each fold that they refer to.
pub fn saved_parameters(run: &SavedRun) -> Result<(ParameterList, Vec<(String, String)>)> {
    let mut list = ParameterList::default();
    let mut folds: Vec<(String, String)> = Vec::new();
    run.files.parameters(|row| {
        let [repeat, fold, step, column, parameter] = row.texts;
        if folds.last().is_none_or(|last| last.0 != repeat || last.1 != fold) {
            folds.push((repeat.to_owned(), fold.to_owned()));
        }
        let column = Some(column).filter(|column| !column.is_empty());
        list.add(folds.len() - 1, step, column, parameter, row.value);
        true
    })?;
    Ok((list, folds))
}
