//! Reading a saved run.

use std::path::{Component, Path, PathBuf};

use foldwise::internal::Rules;
use foldwise::{Error, Result, Summary};

use super::files::{PROVENANCE, REPORT, STUDY, SUMMARY, damaged};
use super::lines::Lines;
use super::parameters::{ParameterRow, read_parameters};
use super::provenance::Provenance;
use crate::file_error;

/// The folder of a cross-validation. Its larger files are read when they are asked for.
#[derive(Debug)]
pub struct SavedRun {
    pub(super) folder: PathBuf,
    pub(super) provenance: Provenance,
    summary: Vec<u8>,
}

impl SavedRun {
    /// Opens a folder.
    pub fn open(folder: &Path) -> Result<Self> {
        let provenance = Provenance::of_scored(folder)?;
        Ok(Self { folder: folder.to_owned(), provenance, summary: read(folder, SUMMARY)? })
    }

    /// The rules of the format that it was saved in.
    pub fn rules(&self) -> Result<Rules> {
        Rules::of_format(self.provenance.format)
            .ok_or_else(|| damaged(&self.folder.join(PROVENANCE), "its format number is wrong"))
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The path of its `study.toml`.
    pub fn study(&self) -> PathBuf {
        self.folder.join(STUDY)
    }

    /// The name of the table that it read.
    pub fn input(&self) -> &str {
        &self.provenance.input.name
    }

    /// The type that its classes had in Python, if that saved it.
    pub fn label_type(&self) -> Option<&str> {
        self.provenance.label_type.as_deref()
    }

    /// Its summary, as [`Summary`] or as any other form of JSON.
    pub fn summary_as<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.summary).map_err(|error| damaged(&self.folder.join(SUMMARY), error))
    }

    /// Its summary.
    pub fn summary(&self) -> Result<Summary> {
        self.summary_as()
    }

    /// Its page.
    pub fn page(&self) -> Result<String> {
        self.check_unchanged()?;
        Ok(String::from_utf8_lossy(&read(&self.folder, REPORT)?).into_owned())
    }

    /// Each column of one of its CSV files, with its name. There are none if the run has no such file.
    pub fn columns(&self, file: &str) -> Result<Vec<(String, Vec<String>)>> {
        self.check_unchanged()?;
        if self.has(file) { Ok(Lines::read(&self.folder.join(file), 1)?.columns()) } else { Ok(Vec::new()) }
    }

    pub(super) fn has(&self, file: &str) -> bool {
        self.provenance.files.iter().any(|name| name == file)
    }

    /// Calls `visit` with each value that a fold learned, until it returns false.
    pub fn parameters(&self, visit: impl FnMut(ParameterRow<'_>) -> bool) -> Result<()> {
        self.check_unchanged()?;
        read_parameters(&self.folder, visit)
    }

    /// The name and the content of each file that foldwise wrote.
    pub fn files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        self.check_unchanged()?;
        let file = |name: &String| {
            // The list comes from a file, and must not lead out of the folder.
            if !matches!(Path::new(name).components().collect::<Vec<_>>()[..], [Component::Normal(_)]) {
                return Err(damaged(&self.folder.join(PROVENANCE), "it lists a file outside the run"));
            }
            Ok((name.clone(), read(&self.folder, name)?))
        };
        self.provenance.files.iter().map(file).collect()
    }

    /// Refuses to mix the files of two runs.
    pub fn check_unchanged(&self) -> Result<()> {
        if read(&self.folder, SUMMARY)? == self.summary {
            return Ok(());
        }
        let error = Error::new("the run there has been replaced since it was opened").cure("open it again");
        Err(error.at(self.folder.display().to_string()))
    }
}

fn read(folder: &Path, name: &str) -> Result<Vec<u8>> {
    let path = folder.join(name);
    std::fs::read(&path).map_err(|error| file_error(&path, "read", &error))
}
