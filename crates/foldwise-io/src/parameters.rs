//! The table that `params` prints, from a run folder or a saved model.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use foldwise::internal::Key;
use foldwise::internal::names::matching;
use foldwise::internal::words::{quoted, suggest};
use foldwise::{Error, Result, message};

use crate::run::{PARAMETER_COLUMNS, ParameterRow, read_parameters};

/// Where the values are.
#[derive(Debug)]
pub enum Parameters {
    /// A run folder, which is read as it is visited, since it can hold many millions.
    Run(PathBuf),
    /// A saved model.
    Model(foldwise::Parameters),
}

impl Parameters {
    /// Opens a run folder or a saved model.
    pub fn open(path: &Path, max_memory: usize) -> Result<Self> {
        if !path.is_dir() {
            return Ok(Self::Model(crate::model::open(path, max_memory)?.0.parameters()));
        }
        // Reading the first row finds a damaged run before anything is printed.
        let run = Self::Run(path.to_owned());
        run.visit(|_| false).map(|()| run)
    }

    /// Opens a saved linear model, as an equation on the features' own units. Of two classes, it also gives the
    /// one that the equation is for.
    pub fn in_original_units(path: &Path, max_memory: usize) -> Result<(Self, Option<String>)> {
        let place = path.display().to_string();
        if path.is_dir() {
            let error = Error::new(message!(
                "{} needs a saved model, and a run has one for each fold",
                Key::OriginalUnits
            ));
            return Err(error
                .cure(message!("`fit` the final model with {} naming the run's study.toml", Key::Config))
                .at(place));
        }
        let (fitted, _) = crate::model::open(path, max_memory)?;
        let equation = fitted.original_units().map_err(|error| error.at(place))?;
        let positive =
            fitted.classes().and_then(|classes| Some(classes.names()[classes.positive()?].clone()));
        Ok((Self::Model(equation), positive))
    }

    /// Calls `visit` with each row, until it returns false.
    pub fn visit(&self, mut visit: impl FnMut(ParameterRow<'_>) -> bool) -> Result<()> {
        match self {
            Self::Run(folder) => read_parameters(folder, visit),
            Self::Model(parameters) => {
                _ = parameters.iter().all(|row| {
                    visit(ParameterRow {
                        texts: ["", "", row.step, row.column.unwrap_or_default(), &row.name],
                        value: row.value,
                    })
                });
                Ok(())
            }
        }
    }
}

/// Chooses rows by their repeat, fold, step and column.
#[derive(Debug)]
pub struct Filter([Option<HashSet<String>>; 4]);

impl Filter {
    /// Each pattern is a name or a glob. One that matches nothing in `parameters` is an error.
    pub fn new(patterns: [Option<&str>; 4], parameters: &Parameters) -> Result<Self> {
        let mut present: [HashSet<String>; 4] = Default::default();
        parameters.visit(|row| {
            for at in (0..4).filter(|&at| patterns[at].is_some() && !row.texts[at].is_empty()) {
                if !present[at].contains(row.texts[at]) {
                    present[at].insert(row.texts[at].to_owned());
                }
            }
            patterns.iter().any(Option::is_some)
        })?;
        let mut kept: [Option<HashSet<String>>; 4] = Default::default();
        for (at, pattern) in patterns.into_iter().enumerate().filter_map(|(at, pattern)| Some((at, pattern?)))
        {
            let mut names: Vec<&str> = present[at].iter().map(String::as_str).collect();
            names.sort_unstable();
            let matches = matching(pattern, names.iter().copied());
            let noun = PARAMETER_COLUMNS[at];
            if matches.is_empty() {
                let cure = if names.is_empty() {
                    format!("do not filter by {noun}")
                } else {
                    suggest(pattern, names)
                };
                return Err(
                    Error::new(format!("nothing is recorded for the {noun} {}", quoted(pattern))).cure(cure)
                );
            }
            kept[at] = Some(matches.into_iter().map(|position| names[position].to_owned()).collect());
        }
        Ok(Self(kept))
    }

    /// Whether a row is wanted.
    pub fn keeps(&self, row: &ParameterRow<'_>) -> bool {
        self.0.iter().zip(row.texts).all(|(kept, text)| kept.as_ref().is_none_or(|kept| kept.contains(text)))
    }
}
