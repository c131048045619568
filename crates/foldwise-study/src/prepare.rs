//! Fitting each fold's steps, for a model that lives elsewhere.

use std::fmt;
use std::path::Path;

use foldwise::{Prepared, Result};
use foldwise_io::run::RunFolder;
use serde_json::json;

use crate::analysis::Analysis;
use crate::if_exists::IfExists;
use crate::loaded::Loaded;
use crate::report::{Report, to_json};

/// Every fold's fitted steps, with all that it takes to save their tables.
pub struct Preparation {
    prepared: Prepared,
    loaded: Loaded,
}

impl Analysis {
    /// Fits the steps in each fold of the design. The model serves only to choose between steps.
    pub fn prepare(&self) -> Result<Preparation> {
        let (mut prepared, loaded) = self.in_memory(|study| study.prepare())?;
        loaded.complete(&mut prepared.warnings);
        Ok(Preparation { prepared, loaded })
    }
}

impl Preparation {
    /// The folds, and their tables.
    pub fn prepared(&self) -> &Prepared {
        &self.prepared
    }

    /// What was fitted, and the warnings.
    pub fn report(&self) -> Report {
        let Prepared { table, spec, design, warnings, .. } = &self.prepared;
        let summary = json!({
            "format": 1,
            "rows": table.rows(),
            "left_out": self.loaded.left_out(),
            "features": table.width(),
            "steps": spec.steps(),
            "design": design,
            "warnings": warnings,
        });
        let screen = foldwise_report::prepared(&self.prepared, self.loaded.input());
        Report::new(screen, move || to_json(&summary)).with_warnings(warnings.clone())
    }

    /// Saves each fold's tables in a folder.
    pub fn save(&self, folder: impl AsRef<Path>, if_exists: IfExists) -> Result<()> {
        let study = self.loaded.study_toml(&self.prepared.design, None)?;
        RunFolder::check(folder.as_ref(), if_exists.replaces())?.save_prepared(
            &self.prepared,
            &self.loaded.data,
            &study,
        )
    }
}

impl fmt::Debug for Preparation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Preparation").field("design", &self.prepared.design).finish_non_exhaustive()
    }
}
