//! The model at the end of a pipeline, and the checks on what goes into it and comes out.

use std::sync::Arc;

use super::Predictions;
use super::decision::Decision;
use super::target::TargetSteps;
use crate::catalog::Configured;
use crate::kernel::Matrix;
use crate::kernel::vector::all_finite;
use crate::message::Key;
use crate::model::{Gives, Model, Predictor, Reads, constant_survival, with_survival};
use crate::survival::StepFunction;
use crate::table::{Gaps, Map, Op, Table, TargetKind};

use crate::warning::Finding;
use crate::words::quoted;
use crate::{Error, Result};

/// A fitted model, with all that turns its output into predictions.
#[derive(Clone)]
pub(crate) struct Head {
    pub model: Configured<dyn Model>,
    pub predictor: Arc<dyn Predictor>,
    pub target: Option<TargetSteps>,
    /// What a model with no features would predict, to score new data against.
    pub baseline: Vec<f64>,
    /// For survival, the training rows' Kaplan-Meier curve, which gives the baseline at any horizon.
    pub kaplan_meier: Option<StepFunction>,
    /// What it predicts. Its classes have the threshold at which it decides between two.
    pub kind: TargetKind,
    pub decision: Decision,
}

impl Head {
    /// The same model, followed by this calibration and threshold.
    pub fn deciding(self, decision: Decision) -> Result<Self> {
        Ok(Self { kind: decision.kind(&self.kind, self.model.method.gives())?, decision, ..self })
    }

    /// What it gives for classes, after any calibration.
    pub fn gives(&self) -> Gives {
        self.decision.rules().gives(self.model.method.gives())
    }

    /// The same model, predicting survival at these times.
    pub fn with_horizons(self, times: &[f64]) -> Result<Self> {
        let kind = self.kind.with_horizons(times)?;
        let Some((horizons, curve)) = kind.horizons().zip(self.kaplan_meier.as_ref()) else {
            return Ok(self);
        };
        horizons.check_within(curve.times[curve.times.len() - 1], "the training rows")?;
        Ok(Self { baseline: constant_survival(curve, horizons), kind, ..self })
    }

    /// Predictions from what the model itself gives for some rows that are `ready` for it.
    pub fn decide(&self, values: Matrix, ready: &Table) -> Result<Predictions> {
        self.decision.apply(
            with_survival(&*self.predictor, ready, values, &self.kind),
            &self.kind,
            self.model.method.gives(),
            self.model.settings.rules.tolerance(),
        )
    }

    /// Predictions for the steps' output.
    pub fn predict(&self, ready: &Table) -> Result<(Predictions, Option<Finding>)> {
        // A column that the model does not use may be absent from new data.
        let fills =
            |used: Vec<bool>| used.iter().map(|&used| if used { f64::NAN } else { 0.0 }).collect::<Vec<_>>();
        let used = Some(self.predictor.used(ready.width())).filter(|used| used.contains(&false));
        let ready = ready.mapped(used.and_then(|used| Map::new(Op::Fill, fills(used))));
        let predict = || {
            require_readable(self.model.method.reads(), &ready, || ready.gaps())?;
            finish(self.predictor.predict(&ready)?, self.target.as_ref(), &ready)
        };
        let (values, finding) = predict().map_err(blame_model(self.model.name))?;
        Ok((self.decide(values, &ready)?, finding))
    }
}

/// Names a model as the source of an error.
pub(crate) fn blame_model(name: &str) -> impl Fn(Error) -> Error {
    move |error| error.at(format!("model {name}"))
}

/// Refuses text, and missing values unless the model takes them.
pub(crate) fn require_readable(reads: Reads, table: &Table, gaps: impl FnOnce() -> Gaps) -> Result<()> {
    if let Some(field) =
        table.columns().first_text().filter(|_| !matches!(reads, Reads::Nothing | Reads::Anything))
    {
        return Err(Error::new(format!("column {} holds text", quoted(field.name()))).cure(message!(
            "add `onehot` to {}, or leave the column out with {}",
            Key::Steps,
            Key::Drop
        )));
    }
    match (reads == Reads::Numbers).then(gaps).and_then(|gaps| gaps.missing) {
        Some((row, column)) => Err(Error::new("the value is missing")
            .cure(message!("add `impute` to {} when fitting, or fill the value in", Key::Steps))
            .at(table.locate(row, column))),
        None => Ok(()),
    }
}

/// Lets no infinity or NaN out of a model, and undoes any steps on the target.
pub(super) fn finish(
    predicted: Matrix,
    target: Option<&TargetSteps>,
    rows: &Table,
) -> Result<(Matrix, Option<Finding>)> {
    let overflowed = |&row: &usize| !all_finite(predicted.row(row));
    if let Some(row) = (0..if all_finite(predicted.cells()) { 0 } else { rows.rows() }).find(overflowed) {
        return Err(Error::new(format!("the prediction for row {} overflows", quoted(&rows.id(row))))
            .cure("look for a wild value in that row"));
    }
    Ok(match target {
        Some(target) => target.restore(predicted),
        None => (predicted, None),
    })
}
