//! Runs and prepared folds. They stay in the engine, and Python asks for the parts that it wants.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use foldwise::{Error, Fold, Parameters, Predictions, Result};
use foldwise_cli::embed::plain;
use foldwise_io::run::RunFolder;
use foldwise_io::write::Destination;
use foldwise_report::page;
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::frame::{Block, Written};
use crate::study::Loaded;
use crate::work::work;

/// An audit's JSON, its screen, and its page if it has one.
pub type Report = (String, String, Option<String>);

/// Writes a page as the command would.
#[pyfunction]
pub fn save_page(py: Python<'_>, page: &str, path: PathBuf, force: bool) -> PyResult<()> {
    work(py, 0, |_| Destination::check(&path, force, &[])?.write(|out| out.write_all(page.as_bytes())))
}

pub fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::new(error.to_string()))
}

/// A table of parameters: some names, and for each line, its fit's position, the positions of its
/// step, column and parameter among those names, and its value.
pub type Listed = (Vec<String>, Block);

pub fn listed<'a>(fits: impl Iterator<Item = &'a Parameters>) -> Listed {
    let (mut names, mut numbers, mut cells) = (Vec::new(), HashMap::new(), Vec::new());
    let mut number = |name: &str| {
        numbers.get(name).copied().unwrap_or_else(|| {
            names.push(name.to_owned());
            *numbers.entry(name.to_owned()).or_insert(names.len() as f64 - 1.0)
        })
    };
    for (fit, position) in fits.zip(0_u32..) {
        for line in fit.iter() {
            let column = line.column.map_or(-1.0, &mut number);
            cells.extend([position.into(), number(line.step), column, number(&line.name), line.value]);
        }
    }
    let shape = [cells.len() / 5, 5];
    (names, Block(cells, shape))
}

/// Each row's values, and in a last column, the position of its predicted class or NaN.
pub fn predicted<'a>(all: impl Iterator<Item = &'a Predictions>) -> Block {
    let (mut cells, mut rows) = (Vec::new(), 0);
    for predictions in all {
        let names = predictions.classes().map_or(&[][..], |classes| classes.names());
        for row in 0..predictions.rows() {
            let class = names.iter().position(|name| Some(name.as_str()) == predictions.class(row));
            cells.extend(
                predictions.values(row).iter().copied().chain([class.map_or(f64::NAN, |class| class as f64)]),
            );
        }
        rows += predictions.rows();
    }
    let shape = [rows, cells.len() / rows.max(1)];
    Block(cells, shape)
}

/// A fold's repeat, its name and its held-out rows.
type Placed<'py> = (usize, String, Bound<'py, PyArray1<usize>>);

fn placed<'py, T>(py: Python<'py>, folds: &[Fold<T>]) -> Vec<Placed<'py>> {
    folds
        .iter()
        .map(|fold| (fold.repeat, fold.name.clone(), PyArray1::from_slice(py, fold.held_out())))
        .collect()
}

#[pyclass(frozen, module = "foldwise._native")]
pub struct Run {
    pub run: foldwise::Run,
    pub loaded: Arc<Loaded>,
}

#[pymethods]
impl Run {
    fn summary(&self, py: Python<'_>) -> PyResult<String> {
        work(py, 0, |_| to_json(&self.run.summary))
    }

    fn screen(&self, py: Python<'_>) -> PyResult<String> {
        work(py, 0, |_| {
            let scores = foldwise_report::scores(&self.run.summary, self.loaded.input());
            Ok(plain(&(scores + &foldwise_report::warnings(&self.run.summary.warnings, usize::MAX))))
        })
    }

    fn page(&self, py: Python<'_>) -> PyResult<String> {
        work(py, 0, |_| Ok(page::run(&self.run, self.loaded.input())))
    }

    fn folds<'py>(&self, py: Python<'py>) -> Vec<Placed<'py>> {
        placed(py, &self.run.folds)
    }

    /// The held-out rows' predictions fold by fold, and whether they are probabilities.
    fn predictions(&self, py: Python<'_>) -> PyResult<(Block, bool)> {
        let all = || self.run.folds.iter().map(|fold| &fold.output);
        work(py, 0, |_| Ok((predicted(all()), all().all(Predictions::has_probabilities))))
    }

    /// A row for each fold, with the summary's scores in order.
    fn scores(&self) -> Block {
        let cells = self
            .run
            .folds
            .iter()
            .flat_map(|fold| fold.scores.values().map(|score| score.unwrap_or(f64::NAN)));
        Block(cells.collect(), [self.run.folds.len(), self.run.summary.scores.len()])
    }

    fn parameters(&self, py: Python<'_>) -> PyResult<Listed> {
        work(py, 0, |_| Ok(listed(self.run.folds.iter().map(|fold| &fold.parameters))))
    }

    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        work(py, 0, |_| {
            if self.loaded.partitions.is_some() {
                return Err(Error::new(
                    "a run folder holds a copy of its table, and this one lies on a cluster",
                )
                .cure("keep the run's summary, predictions and parameters instead"));
            }
            let (folder, Loaded { options, memory, data, .. }) =
                (RunFolder::check(&path, force)?, &*self.loaded);
            // Only now is it worth gathering what the copy of the table needs.
            let again = memory.as_ref().map(|memory| {
                options.study.load_with(options.run.max_memory(), data.splits.clone(), |reading| {
                    memory.read(reading, None, true)
                })
            });
            let again = again.transpose()?;
            let data = again.as_ref().map_or(data, |(_, data)| data);
            options.study.save(&folder, &self.run, data)
        })
    }
}

#[pyclass(frozen, module = "foldwise._native")]
pub struct Prepared(pub foldwise::Prepared);

#[pymethods]
impl Prepared {
    fn warnings(&self, py: Python<'_>) -> PyResult<String> {
        work(py, 0, |_| to_json(&self.0.warnings))
    }

    fn count(&self) -> usize {
        self.0.folds.len()
    }

    fn folds<'py>(&self, py: Python<'py>) -> Vec<Placed<'py>> {
        placed(py, &self.0.folds)
    }

    fn parameters(&self, py: Python<'_>) -> PyResult<Listed> {
        work(py, 0, |_| Ok(listed(self.0.folds.iter().map(|fold| &fold.parameters))))
    }

    /// One fold's training rows, and its training and held-out tables.
    fn tables(&self, py: Python<'_>, fold: usize) -> PyResult<(Vec<usize>, Written, Written)> {
        work(py, 0, |_| {
            let fold = self.0.folds.get(fold).ok_or_else(|| Error::new("there is no such fold"))?;
            let [training, held_out] = self.0.tables(fold)?;
            Ok((fold.training(), Written::new(&training)?, Written::new(&held_out)?))
        })
    }
}
