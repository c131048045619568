//! Saving a run, or each fold's prepared tables, as a folder.

use std::io;
use std::path::{Path, PathBuf};

use foldwise::internal::Key;
use foldwise::{DesignSummary, Error, Field, Fold, Outcome, Prepared, Result, Run, Table, message};

use super::files::{
    CANDIDATES, DATA, FOLDS, GROUPS, IMPORTANCE, INNER_FOLDS, PARAMETERS, PREDICTIONS, PROVENANCE, REFERENCE,
    REPORT, SCORES, SHIFT, SPLITS, STUDY, SUMMARY, SURVIVAL, WEIGHTS, write_json,
};
use super::provenance::Provenance;
use super::saved::SavedRun;
use super::{choices, folds, parameters, prepared, shift};
use crate::read::{Data, Source};
use crate::write::{CsvWriter, Folder, Staged, check_beside_ids, parquet};

/// A path at which a run may be saved.
#[derive(Debug)]
pub struct RunFolder {
    path: PathBuf,
    force: bool,
}

impl RunFolder {
    /// Checks, before any work is done, that a run can be saved at `path`, and that this would lose nothing.
    pub fn check(path: &Path, force: bool) -> Result<Self> {
        let folder = Self { path: path.to_owned(), force };
        folder.replaceable()?;
        Folder::check(path).map(|()| folder)
    }

    /// Whether a run is saved at `path`.
    pub fn holds_a_run(path: &Path) -> bool {
        Provenance::read(path).is_ok()
    }

    /// The files there that an earlier run wrote.
    fn replaceable(&self) -> Result<Vec<String>> {
        if Folder::is_vacant(&self.path) {
            return Ok(Vec::new());
        }
        let error = match Provenance::read(&self.path) {
            Ok(_) if Folder::is_pinned(&self.path) => Error::new(
                "the run there cannot be replaced, since that is the working directory or a mount point",
            )
            .cure(message!("give {} another name, or replace it from outside", Key::Out)),
            Ok(provenance) if self.force => return Ok(provenance.files),
            Ok(_) => Error::new("a run is already saved there").cure(message!(
                "give {} another name, or replace the run with {}",
                Key::Out,
                Key::Force
            )),
            Err(_) => Error::new("it exists, and is not a run folder").cure(message!(
                "give {} another name: even {} replaces only a run",
                Key::Out,
                Key::Force
            )),
        };
        Err(error.at(self.path.display().to_string()))
    }

    /// Saves a copy of a run that is saved elsewhere.
    pub fn save_copy(&self, run: &SavedRun) -> Result<()> {
        let files = run.files()?;
        let fill = |folder: &Staged| {
            files.iter().try_for_each(|(name, content)| folder.file(name, |out| out.write_all(content)))
        };
        Folder { path: &self.path, ours: &|| self.replaceable() }.replace(fill)
    }

    /// Saves the run. `study` is the text of `study.toml`, and `report` gives that of its page.
    pub fn save(
        &self,
        run: &Run,
        data: &Data,
        study: &str,
        label_type: Option<&str>,
        report: impl FnOnce() -> String + Send,
    ) -> Result<()> {
        let Run { table, folds, .. } = run;
        let common = Common {
            table,
            outcome: Some(&run.outcome),
            groups: run.groups.as_deref(),
            folds,
            design: run.summary.design.as_ref(),
            data,
            study,
            label_type,
        };
        let optional = [
            run.outcome.events().map(|_| SURVIVAL),
            run.summary.tuning.as_ref().map(|_| CANDIDATES),
            run.importance.as_ref().map(|_| IMPORTANCE),
        ];
        let files = [SUMMARY, PREDICTIONS, SCORES, REPORT].into_iter().chain(optional.into_iter().flatten());
        self.replace(common, files.map(str::to_owned).collect(), |folder| {
            folder.file(SUMMARY, |out| write_json(out, &run.summary))?;
            folder.csv(PREDICTIONS, |csv| folds::predictions(csv, run))?;
            folder.file(REPORT, |out| out.write_all(report().as_bytes()))?;
            folder.csv(SCORES, |csv| folds::scores(csv, run))?;
            if run.outcome.events().is_some() {
                folder.csv(SURVIVAL, |csv| folds::survival(csv, run))?;
            }
            if run.summary.tuning.is_some() {
                folder.csv(CANDIDATES, |csv| choices::candidates(csv, run))?;
            }
            if let Some(importance) = &run.importance {
                folder.csv(IMPORTANCE, |csv| choices::importance(csv, importance))?;
            }
            Ok(())
        })
    }

    /// Saves each fold's tables. `study` is the text of `study.toml`.
    pub fn save_prepared(&self, prepared: &Prepared, data: &Data, study: &str) -> Result<()> {
        let Prepared { table, outcome, folds, design, .. } = prepared;
        let common = Common {
            table,
            outcome: outcome.as_ref(),
            groups: prepared.groups.as_deref(),
            folds,
            design: Some(design),
            data,
            study,
            label_type: None,
        };
        let target = &data.target_names();
        let outputs = folds.first().map(|fold| fold.output.outputs()).unwrap_or_default();
        check_beside_ids(outputs.iter().map(Field::name).chain(target.iter().copied()))?;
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
        let Common { table, outcome, groups, folds, design, data, study, label_type } = common;
        let has_inner_folds = design.is_some_and(|design| design.inner_folds.is_some())
            || folds.first().is_some_and(|fold| !fold.inner_folds().is_empty());
        let has_reference = design.is_some_and(|design| design.reference_rows.is_some());
        let is_watched = folds.iter().any(|fold| fold.shift.is_some());
        let weights = outcome.and_then(Outcome::weights);
        let optional = [
            groups.map(|_| GROUPS),
            has_reference.then_some(REFERENCE),
            weights.map(|_| WEIGHTS),
            has_inner_folds.then_some(INNER_FOLDS),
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
        let reads_copy = self.path.join(DATA).canonicalize().is_ok_and(|copy| data.path == Some(copy));
        let is_needed = |name: &String| name == DATA && data.copy.is_none() && reads_copy;
        files.extend(self.replaceable()?.into_iter().filter(is_needed));
        let ours = || Ok(self.replaceable()?.into_iter().filter(|name| !is_needed(name)).collect());
        let others = |folder: &Staged| {
            more(folder)?;
            folder.csv(FOLDS, |csv| folds::held_out(csv, table, folds, [], |_, _, _, _| Ok(())))?;
            if let Some(groups) = groups {
                let group =
                    |csv: &mut CsvWriter<'_>, _: &_, _, row: usize| csv.texts([&groups[row]]).map(drop);
                folder.csv(GROUPS, |csv| folds::held_out(csv, table, folds, ["group".to_owned()], group))?;
            }
            if has_reference {
                folder.csv(REFERENCE, |csv| folds::reference(csv, table, folds))?;
            }
            if let Some(weights) = weights {
                let weight =
                    |csv: &mut CsvWriter<'_>, _: &_, _, row: usize| csv.number(weights[row]).map(drop);
                folder
                    .csv(WEIGHTS, |csv| folds::held_out(csv, table, folds, ["weight".to_owned()], weight))?;
            }
            if has_inner_folds {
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
            let mut provenance =
                Provenance::new(table, outcome, folds, data, files, copied).map_err(io::Error::other)?;
            provenance.label_type = label_type.map(str::to_owned);
            folder.file(PROVENANCE, |out| write_json(out, &provenance))
        };
        let fill = |folder: &Staged| {
            let written = rayon::join(
                || folder.file(PARAMETERS, |out| parameters::write(out, folds)),
                || others(folder),
            );
            written.0.and(written.1)
        };
        Folder { path: &self.path, ours: &ours }.replace(fill)
    }
}

/// What a run and a preparation both have.
struct Common<'a, T> {
    table: &'a Table,
    outcome: Option<&'a Outcome>,
    groups: Option<&'a [String]>,
    folds: &'a [Fold<T>],
    design: Option<&'a DesignSummary>,
    data: &'a Data,
    study: &'a str,
    label_type: Option<&'a str>,
}
