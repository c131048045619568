//! Taking apart a pipeline that may hold code from another library, for a face that can store that code.

use std::sync::Arc;

use super::Document;
use crate::learned::Learned;
use crate::outside::{FittedEstimator, OutsideFit};
use crate::pipeline::Fitted;
use crate::{Error, Result};

/// For each step and then for the model, its fit if that was made outside.
pub type OutsideFits = Vec<Option<Arc<dyn FittedEstimator>>>;

impl Document {
    fn learned_mut(&mut self) -> impl Iterator<Item = &mut Learned> {
        let model = self.model.iter_mut().map(|model| &mut model.learned);
        self.steps.iter_mut().map(|step| &mut step.learned).chain(model)
    }
}

impl Fitted {
    /// Its own part as JSON, and the rest.
    pub(crate) fn to_parts(&self) -> Result<(String, OutsideFits)> {
        let mut document = self.document()?;
        let fits = document.learned_mut().map(|learned| Some(learned.outside.take()?.estimator)).collect();
        Ok((document.to_json()?, fits))
    }

    pub(crate) fn from_parts(json: &str, fits: OutsideFits) -> Result<Self> {
        let mut document: Document =
            serde_json::from_str(json).map_err(|error| Error::new(error.to_string()))?;
        document
            .learned_mut()
            .zip(fits)
            .for_each(|(learned, fit)| learned.outside = fit.map(OutsideFit::new));
        document.rebuild()
    }
}
