//! A step that is fitted outside the engine, such as a scikit-learn transformer.

use std::sync::Arc;

use super::{About, Derive, Plan, Step, Takes, Traits, Writer};
use crate::catalog::{Entry, Kind, Setting};
use crate::learned::Learned;
use crate::message::Key;
use crate::outside::{Estimator, OutsideFit, TrainingRows, absent};
use crate::table::Columns;
use crate::training::Training;
use crate::{Error, Result};

pub(crate) const TRANSFORMER: Entry<dyn Step> = Entry {
    name: "transformer",
    summary: "A step from another library",
    phrase: "the transformer {name}",
    explanation: About {
        formula: "It stands for a transformer that was given in Python, and can be fitted only there.",
        learns: "Whatever the transformer does. None of that is listed or saved.",
        shape: "Its output replaces the columns.",
        outliers: "That depends on the transformer.",
        choose: "When no step of foldwise's does the job.",
    },
    settings: &[Setting::required("name", "PCA", Kind::Level, "which one it is")],
    build: |_| Ok(Arc::new(OutsideStep(None))),
};

/// `None` in a saved run or an unpickled model.
pub(crate) struct OutsideStep(pub Option<Arc<dyn Estimator>>);

fn not_here() -> Error {
    absent().cure(message!("give other {}, or run the study from Python", Key::Steps))
}

impl Step for OutsideStep {
    fn traits(&self) -> Traits {
        Traits { takes: Takes::Any, ..Traits::LEARNED }
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        if training.table().width() == 0 {
            return Err(Error::new("no column reaches it").cure("loosen the steps before it"));
        }
        let (estimator, output) = self.0.as_ref().ok_or_else(not_here)?.fit(TrainingRows::of(training))?;
        let training_output = output.map(|output| (training.table().origins().into(), output));
        Ok(Learned { outside: Some(OutsideFit { estimator, training_output }), ..Learned::default() })
    }

    fn plan(&self, learned: &Learned, _: &Columns) -> Result<Plan> {
        let columns = learned.outside.as_ref().ok_or_else(not_here)?.estimator.columns();
        Ok(Plan::deriving(Replacement(columns.iter().map(|field| (0, field.shared_name())).collect())))
    }
}

/// Columns that take the place of all the step's own, and may each depend on any of them.
struct Replacement(Vec<(usize, Arc<str>)>);

impl Derive for Replacement {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.0
    }

    fn consumes(&self, _: usize) -> bool {
        true
    }

    fn requires(&self, _: usize) -> bool {
        true
    }

    /// The stage hands the transformer whole tables instead.
    fn writer(&self, _: &Columns) -> Writer<'_> {
        Box::new(|_, _| Err((0, Error::new("it cannot be applied row by row"))))
    }
}
