//! The run folder: a cross-validation's results, and all that is needed to repeat and check it.

mod folds;
mod lines;
mod long;
mod parameters;
mod prepared;
mod provenance;
mod record;
mod shift;
mod verify;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use foldwise::{DesignSummary, Error, Field, Fold, Outcome, Prepared, Result, Run, Table};

pub(crate) use self::parameters::read_parameters;
use self::provenance::Provenance;
pub use self::record::SavedRun;
pub use self::verify::Claimed;
use crate::file_error;
use crate::read::{Data, Source};
use crate::write::{Folder, Staged, check_beside_ids, parquet};

const SUMMARY: &str = "summary.json";
const PREDICTIONS: &str = "predictions.csv";
const REPORT: &str = "report.html";
const SCORES: &str = "scores.csv";
const SHIFT: &str = "shift.parquet";
const FOLDS: &str = "folds.csv";
const INNER_FOLDS: &str = "inner-folds.csv";
const GROUPS: &str = "groups.csv";
const STUDY: &str = "study.toml";
const PARAMETERS: &str = "parameters.parquet";
const PROVENANCE: &str = "provenance.json";
/// The table itself, where it came from a stream that cannot be read again.
pub const DATA: &str = "data.parquet";

/// The splits, where another tool drew them.
pub const SPLITS: &str = "splits.csv";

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

    /// Whether a run is saved at `path`.
    pub fn holds_a_run(path: &Path) -> bool {
        Provenance::read(path).is_ok()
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
            Ok(_) if Folder::is_pinned(&self.path) => refuse(
                "the run there cannot be replaced, since that is the working directory or a mount point",
                "give --out another name, or replace it from outside",
            ),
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

    /// Saves the run. `study` is the text of `study.toml`, and `report` gives that of its page.
    pub fn save(
        &self,
        run: &Run,
        data: &Data,
        study: &str,
        report: impl FnOnce() -> String + Send,
    ) -> Result<()> {
        let (table, folds) = (&run.table, &run.folds[..]);
        let common = Common {
            table,
            outcome: Some(&run.outcome),
            folds,
            design: run.summary.design.as_ref(),
            data,
            study,
        };
        let files =
            [SUMMARY, PREDICTIONS, SCORES, REPORT].into_iter().chain(run.groups.as_ref().map(|_| GROUPS));
        self.replace(common, files.map(str::to_owned).collect(), |folder| {
            folder.file(SUMMARY, |out| write_json(out, &run.summary))?;
            folder.csv(PREDICTIONS, |csv| folds::predictions(csv, run))?;
            folder.file(REPORT, |out| out.write_all(report().as_bytes()))?;
            folder.csv(SCORES, |csv| folds::scores(csv, run))?;
            let Some(groups) = &run.groups else { return Ok(()) };
            folder.csv(GROUPS, |csv| {
                folds::held_out(csv, (table, folds), ["group".to_owned()], |csv, _, _, row| {
                    csv.texts([&groups[row]]).map(drop)
                })
            })
        })
    }

    /// Saves each fold's tables. `study` is the text of `study.toml`.
    pub fn save_prepared(&self, prepared: &Prepared, data: &Data, study: &str) -> Result<()> {
        let Prepared { table, outcome, folds, design, .. } = prepared;
        let common = Common { table, outcome: outcome.as_ref(), folds, design: Some(design), data, study };
        let target = data.target.as_ref().map(|(name, _)| name.as_str());
        let outputs = folds.first().map(|fold| fold.output.outputs()).unwrap_or_default();
        check_beside_ids(outputs.iter().map(Field::name).chain(target))?;
        self.replace(common, folds.iter().flat_map(prepared::files).collect(), |folder| {
            prepared::write(folder, prepared, target)
        })
    }

    /// Writes what every such folder holds, and has `more` write these other `files`.
    fn replace<T: Sync>(
        &self,
        common: Common<'_, T>,
        mut files: Vec<String>,
        more: impl FnOnce(&Staged) -> io::Result<()> + Send,
    ) -> Result<()> {
        let Common { table, folds, design, data, study, .. } = common;
        let is_tuned = design.is_some_and(|design| design.inner_folds.is_some());
        let is_watched = folds.iter().any(|fold| fold.shift.is_some());
        let optional = [
            is_tuned.then_some(INNER_FOLDS),
            is_watched.then_some(SHIFT),
            data.copy.as_ref().map(|_| DATA),
            data.splits.as_ref().map(|_| SPLITS),
        ];
        files.extend(
            [FOLDS, STUDY, PARAMETERS, PROVENANCE]
                .into_iter()
                .chain(optional.into_iter().flatten())
                .map(str::to_owned),
        );
        // A run that is repeated in place reads the earlier copy of the table, and still needs it.
        let mut ours = self.replaceable()?;
        files.extend(
            ours.extract_if(.., |name| name == DATA && data.copy.is_none() && data.source.name == DATA),
        );
        let others = |folder: &Staged| {
            more(folder)?;
            folder.csv(FOLDS, |csv| folds::held_out(csv, (table, folds), [], |_, _, _, _| Ok(())))?;
            if is_tuned {
                folder.csv(INNER_FOLDS, |csv| folds::inner(csv, table, folds))?;
            }
            if is_watched {
                folder.file(SHIFT, |out| shift::write(out, folds))?;
            }
            if let Some(splits) = &data.splits {
                folder.csv(SPLITS, |csv| crate::splits::write(csv, splits))?;
            }
            let mut copied = None;
            if let Some(copy) = &data.copy {
                let mut content = Vec::new();
                parquet(&mut content, &copy.columns(&data.table))?;
                folder.file(DATA, |out| out.write_all(&content))?;
                copied = Some(Source::new(Path::new(DATA), &[content]));
            }
            folder.file(STUDY, |out| out.write_all(study.as_bytes()))?;
            let provenance = Provenance::new(&common, files, copied).map_err(io::Error::other)?;
            folder.file(PROVENANCE, |out| write_json(out, &provenance))
        };
        let fill = |folder: &Staged| {
            let written = rayon::join(
                || folder.file(PARAMETERS, |out| parameters::write(out, folds)),
                || others(folder),
            );
            written.0.and(written.1)
        };
        let folder = Folder { path: &self.path, ours: &ours };
        folder.replace(fill).map_err(|error| file_error(&self.path, "write", &error))
    }
}

/// What a run and a preparation both have.
struct Common<'a, T> {
    table: &'a Table,
    outcome: Option<&'a Outcome>,
    folds: &'a [Fold<T>],
    design: Option<&'a DesignSummary>,
    data: &'a Data,
    study: &'a str,
}

/// Writes an object as `--json` prints it.
pub fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

fn damaged(path: &Path, reason: impl std::fmt::Display) -> Error {
    Error::new(format!("the file is damaged: {reason}"))
        .cure("repeat the run with `foldwise cv --config` and its study.toml")
        .at(path.display().to_string())
}
