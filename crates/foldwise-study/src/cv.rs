//! Cross-validating a study, and saving the run.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use foldwise::{Error, ErrorKind, Result, Run};
use foldwise_io::run::RunFolder;
use foldwise_report::page;

use crate::analysis::Analysis;
use crate::if_exists::IfExists;
use crate::loaded::Loaded;
use crate::reading::Layout;
use crate::report::{Report, to_json};

/// A cross-validation, with all that it takes to report and save it.
#[derive(Clone)]
pub struct CrossValidation {
    run: Arc<Run>,
    loaded: Loaded,
    analysis: Analysis,
}

impl Analysis {
    /// Cross-validates the pipeline. A file that is past the memory limit is worked on in chunks.
    pub fn cv(&self) -> Result<CrossValidation> {
        self.config.require_target()?;
        let (run, loaded) = self.in_memory_or_chunks(|study| study.cv())?;
        Ok(CrossValidation::new(run, loaded, self))
    }
}

impl CrossValidation {
    pub(crate) fn new(mut run: Run, loaded: Loaded, analysis: &Analysis) -> Self {
        loaded.complete(&mut run.summary.warnings);
        run.summary.left_out = loaded.left_out();
        Self { run: Arc::new(run), loaded, analysis: analysis.clone() }
    }

    /// The scores, and each fold's predictions and parameters.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The screen, `summary.json` and `report.html`.
    pub fn report(&self) -> Report {
        let summary = &self.run.summary;
        let run = self.run.clone();
        let this = self.clone();
        Report::new(foldwise_report::scores(summary, self.loaded.input()), move || to_json(&run.summary))
            .with_page(move || Ok(page::run(&this.run, this.loaded.input())))
            .with_warnings(summary.warnings.clone())
    }

    /// Saves the run as a folder.
    pub fn save(&self, folder: impl AsRef<Path>, if_exists: IfExists) -> Result<()> {
        self.save_typed(folder.as_ref(), if_exists.replaces(), None)
    }

    /// The same, recording the type that its classes have in a face's language.
    pub(crate) fn save_typed(&self, folder: &Path, force: bool, label_type: Option<&str>) -> Result<()> {
        if self.analysis.partitions.is_some() {
            return Err(Error::new("a run folder holds a copy of its table, and this one lies on a cluster")
                .cure("keep the run's summary, predictions and parameters instead"));
        }
        let folder = RunFolder::check(folder, force)?;
        // A table in memory is read again, since only now is it worth gathering what its copy needs.
        let loaded = match self.analysis.memory {
            Some(_) => self.analysis.load(Layout::WholeToCopy)?,
            None => self.loaded.clone(),
        };
        let summary = &self.run.summary;
        let no_design = || Error::new("the run has no design").with_kind(ErrorKind::Defect);
        let study =
            loaded.study_toml(summary.design.as_ref().ok_or_else(no_design)?, Some(summary.metric))?;
        folder.save(&self.run, &loaded.data, &study, label_type, || page::run(&self.run, loaded.input()))
    }
}

impl fmt::Debug for CrossValidation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CrossValidation").field("summary", &self.run.summary).finish_non_exhaustive()
    }
}
