//! Turning to chunks when a table, or what a step makes of it, is past the memory limit.

use foldwise::internal::words::{bytes, quoted};
use foldwise::{Error, Result, Study};
use foldwise_io::read::{self, Data};

use super::StudyOptions;
use crate::console::Progress;
use crate::options::RunOptions;

impl StudyOptions {
    /// As [`Self::load`], for `cv` and `fit`, which can work in chunks if the table is past the limit.
    pub fn load_any(&self, max_memory: usize) -> Result<(Study, Data)> {
        self.load_after(None, max_memory)
    }

    /// Does the `work` of `cv` or `fit`, in chunks if that proves to be needed. Also gives the number of
    /// lines that notes took.
    pub fn carry_out<T>(
        &self,
        run: &RunOptions,
        work: impl Fn(&Study) -> Result<T>,
    ) -> Result<(T, Data, usize)> {
        let (limit, mut noted) = (run.max_memory(), Vec::new());
        let mut attempt = |failure: Option<Error>| {
            let (study, mut data) = self.load_after(failure, limit)?;
            data.notes.retain(|note| !noted.contains(note));
            noted.extend(data.notes.clone());
            let (lines, progress) = (run.note(&data.notes), Progress::new(run.quiet));
            Ok::<_, Error>((work(&study.on_progress(progress.reporter())), data, lines))
        };
        let (result, data, lines) = match attempt(None)? {
            // The table fits, but not what a step makes of it.
            (Err(error), data, _)
                if error.kind() == foldwise::ErrorKind::OutOfMemory
                    && data.spool.is_none()
                    && foldwise::internal::needs_memory(&self.spec()?).is_none() =>
            {
                drop(data);
                attempt(Some(error))?
            }
            done => done,
        };
        Ok((result?, data, lines))
    }

    /// `failure` is that of an attempt with the whole table, if there has been one.
    fn load_after(&self, failure: Option<Error>, max_memory: usize) -> Result<(Study, Data)> {
        let (path, obstacle) = (self.table.data()?, foldwise::internal::needs_memory(&self.spec()?));
        self.load_with(max_memory, None, |options| {
            let too_large = match failure.map(Err).or_else(|| self.chunk_rows.is_none().then(|| self.table.read(options))) {
                Some(Err(error)) if error.kind() == foldwise::ErrorKind::OutOfMemory => Some(error),
                Some(whole) => return whole,
                None => None,
            };
            if let Some(name) = obstacle {
                return Err(cannot_stream(&name, read::memory_needed(path, options), max_memory, too_large));
            }
            let unsuited = || {
                Error::new("only a file of delimited text or Parquet can be read in chunks, with samples in rows and no sheet")
                    .cure("save it so, or leave out --chunk-rows")
                    .at(read::shown(path))
            };
            let data = read::read_tall(path, options, self.chunk_rows.map(|rows| rows as usize))?;
            let mut data = data.ok_or_else(|| too_large.unwrap_or_else(unsuited))?;
            let needed = self.design.memory_for_scores(&data);
            let remark = foldwise::message!("scoring so many rows may take {}, which is past {}", bytes(needed), foldwise::internal::Key::MaxMemory);
            data.notes.extend((needed > max_memory as f64).then(|| read::Note::new(read::NoteKind::Remark, remark)));
            Ok(data)
        })
    }
}

/// The refusal of a step or model that needs a whole table, which is `too_large` or was to be in chunks.
fn cannot_stream(name: &str, needed: Option<f64>, limit: usize, too_large: Option<Error>) -> Error {
    let instead =
        "keep to row-local steps, scalers, impute, onehot and select, with ridge, linear or logistic";
    match (too_large, needed) {
        (None, _) => Error::new(format!("{} cannot learn from a table in chunks", quoted(name)))
            .cure(format!("leave out --chunk-rows, or {instead}")),
        (Some(error), None) => error,
        (Some(_), Some(needed)) => Error::new(format!(
            "{} needs the whole table in memory, which takes about {}, past the memory limit of {}",
            quoted(name),
            bytes(needed),
            bytes(limit as f64)
        ))
        .cure(format!("raise --max-memory, or {instead}, which work in chunks")),
    }
}
