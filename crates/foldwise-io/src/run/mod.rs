//! The run folder: a cross-validation's results, and all that is needed to repeat and check it.

mod parameters;
mod provenance;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use foldwise::{Error, Result, Run, Summary};

pub(crate) use self::parameters::read_parameters;
use self::provenance::Provenance;
use crate::file_error;
use crate::read::Data;
use crate::write::{Folder, Sheet, Staged, parquet};

const SUMMARY: &str = "summary.json";
const PREDICTIONS: &str = "predictions.csv";
const FOLDS: &str = "folds.csv";
const INNER_FOLDS: &str = "inner-folds.csv";
const STUDY: &str = "study.toml";
const PARAMETERS: &str = "parameters.parquet";
const PROVENANCE: &str = "provenance.json";
/// The table itself, where it came from a stream that cannot be read again.
pub const DATA: &str = "data.parquet";

/// A path at which a run may be saved.
#[derive(Debug)]
pub struct RunFolder {
    path: PathBuf,
    force: bool,
}

impl RunFolder {
    /// Checks, before any work is done, that saving a run at `path` would lose nothing.
    pub fn check(path: &Path, force: bool) -> Result<Self> {
        let folder = Self { path: path.to_owned(), force };
        folder.replaceable().map(|_| folder)
    }

    /// The files there that an earlier run wrote.
    fn replaceable(&self) -> Result<Vec<String>> {
        let refuse = |problem: &str, cure: &str| {
            Err(Error::new(problem).cure(cure).at(self.path.display().to_string()))
        };
        if !self.path.exists() || self.path.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
            return Ok(Vec::new());
        }
        match Provenance::read(&self.path) {
            Ok(provenance) if self.force => Ok(provenance.files),
            Ok(_) => refuse(
                "a run is already saved there",
                "give --out another name, or replace the run with --force",
            ),
            Err(_) => refuse(
                "it exists, and is not a run folder",
                "give --out another name: even --force replaces only a run",
            ),
        }
    }

    /// Saves the run. `study` is the text of `study.toml`.
    pub fn save(&self, run: &Run, data: &Data, study: &str) -> Result<()> {
        let is_tuned = run.summary.design.as_ref().is_some_and(|design| design.inner_folds.is_some());
        let files = [SUMMARY, PREDICTIONS, FOLDS, STUDY, PARAMETERS, PROVENANCE]
            .into_iter()
            .chain(is_tuned.then_some(INNER_FOLDS))
            .chain(data.copy.as_ref().map(|_| DATA));
        let provenance = Provenance::new(run, data, files.map(str::to_owned).collect());
        let fill = |folder: &Staged| {
            folder.text(SUMMARY, |out| write_summary(out, &run.summary))?;
            folder.text(PREDICTIONS, |out| write_predictions(Sheet::new(out, b','), run))?;
            folder.text(FOLDS, |out| write_folds(Sheet::new(out, b','), run))?;
            if is_tuned {
                folder.text(INNER_FOLDS, |out| write_inner_folds(Sheet::new(out, b','), run))?;
            }
            if let Some(copy) = &data.copy {
                folder.text(DATA, |out| parquet(out, &copy.columns(&data.table)))?;
            }
            folder.text(STUDY, |out| out.write_all(study.as_bytes()))?;
            folder.file(PARAMETERS, |file| parameters::write(file, run))?;
            folder.text(PROVENANCE, |out| write_json(out, &provenance))
        };
        let mut ours = self.replaceable()?;
        // A run that is repeated in place reads the earlier copy of the table, and still needs it.
        ours.retain(|name| name != DATA || data.copy.is_some() || data.source.name != DATA);
        let folder = Folder { path: &self.path, ours: &ours };
        folder.replace(fill).map_err(|error| file_error(&self.path, "write", &error))
    }
}

/// Writes the object that `--json` prints and `summary.json` holds.
pub fn write_summary(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    write_json(out, summary)
}

fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

fn write_predictions(mut sheet: Sheet<'_>, run: &Run) -> io::Result<()> {
    let classes = run.outcome.classes();
    sheet.texts(["repeat", "fold", "id", "truth"])?.prediction_names(classes)?.end_row()?;
    for fold in &run.folds {
        for (position, &row) in fold.held_out().iter().enumerate() {
            sheet.number(fold.repeat as f64)?.texts([&fold.name, &run.table.id(row)])?;
            let truth = run.outcome.values()[row];
            match classes {
                Some(classes) => sheet.texts([&classes.names()[truth as usize]])?,
                None => sheet.number(truth)?,
            };
            sheet.prediction(&fold.output, position)?.end_row()?;
        }
    }
    sheet.finish()
}

fn write_folds(mut sheet: Sheet<'_>, run: &Run) -> io::Result<()> {
    sheet.texts(["repeat", "fold", "id"])?.end_row()?;
    for (fold, &row) in run.folds.iter().flat_map(|fold| fold.held_out().iter().map(move |row| (fold, row))) {
        sheet.number(fold.repeat as f64)?.texts([&fold.name, &run.table.id(row)])?.end_row()?;
    }
    sheet.finish()
}

fn write_inner_folds(mut sheet: Sheet<'_>, run: &Run) -> io::Result<()> {
    sheet.texts(["repeat", "fold", "inner", "id"])?.end_row()?;
    for fold in &run.folds {
        for (rows, inner) in fold.inner_folds().into_iter().zip(1_u32..) {
            for row in rows {
                sheet.number(fold.repeat as f64)?.texts([&fold.name])?;
                sheet.number(inner.into())?.texts([run.table.id(row)])?.end_row()?;
            }
        }
    }
    sheet.finish()
}
