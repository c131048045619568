//! A fitted pipeline, with the record of how its training table was read.

use std::path::Path;

use foldwise::{Fitted, Result};
use foldwise_io::model::{self, Origin};
use foldwise_io::write::Destination;

use crate::config::{StudyConfig, Threshold, fixed_threshold};
use crate::if_exists::IfExists;
use crate::memory::default_memory;

/// A fitted pipeline that knows how its training table was read, and reads new files in the same way.
///
/// ```
/// use foldwise_study::{Analysis, IfExists, Model, StudyConfig};
/// # let scratch = tempfile::tempdir()?;
/// # let path = scratch.path().join("model.json");
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
///
/// let mut config = StudyConfig::new("examples/breast_cancer.csv");
/// config.target = Some("diagnosis".into());
/// Analysis::new(config).fit()?.model.save(&path, IfExists::Refuse)?;
///
/// let predicted = Model::open(&path)?.predict(&StudyConfig::new("examples/breast_cancer.csv"))?;
/// assert_eq!(predicted.predictions.output.class(0), Some("malignant"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Model {
    pub(crate) fitted: Fitted,
    pub(crate) origin: Origin,
}

impl Model {
    pub(crate) fn new(fitted: Fitted, origin: Origin) -> Result<Self> {
        Ok(Self { fitted: origin.attach(fitted)?, origin })
    }

    /// Opens a saved model.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_within(path.as_ref(), default_memory())
    }

    pub(crate) fn open_within(path: &Path, max_memory: usize) -> Result<Self> {
        model::open(path, max_memory).map(|(fitted, origin)| Self { fitted, origin })
    }

    /// Saves it as JSON.
    pub fn save(&self, path: impl AsRef<Path>, if_exists: IfExists) -> Result<()> {
        model::save(&self.fitted, &Destination::check(path.as_ref(), if_exists.replaces(), &[])?)
    }

    /// The pipeline, for tables that are in memory.
    pub fn fitted(&self) -> &Fitted {
        &self.fitted
    }

    /// A copy that splits two classes at this probability of the positive one.
    pub fn with_threshold(&self, threshold: f64) -> Result<Self> {
        Ok(Self { fitted: self.fitted.clone().with_threshold(threshold)?, origin: self.origin.clone() })
    }

    /// A copy of a survival model that predicts at these times.
    pub fn with_horizons(&self, horizons: &[f64]) -> Result<Self> {
        Ok(Self { fitted: self.fitted.with_horizons(horizons)?, origin: self.origin.clone() })
    }

    /// A copy with the threshold and the horizons of `config`, unless it changes neither.
    pub(crate) fn adjusted_to(&self, config: &StudyConfig) -> Result<Option<Self>> {
        // The study that it was fitted by may be given again, with the rule that it has learned already.
        let learned = self.fitted.spec().threshold_rule().map(Threshold::Learned);
        let mut adjusted = None;
        if let Some(threshold) = config.threshold.filter(|&threshold| Some(threshold) != learned) {
            adjusted = Some(self.with_threshold(fixed_threshold(threshold)?)?);
        }
        if !config.horizon.is_empty() {
            adjusted = Some(adjusted.as_ref().unwrap_or(self).with_horizons(&config.horizon)?);
        }
        Ok(adjusted)
    }

    /// The same model, skipping the comparison of new rows with the training rows.
    #[must_use]
    pub fn without_checks(self) -> Self {
        Self { fitted: self.fitted.without_checks(), ..self }
    }
}
