//! Remarks on options that are sound, but may not do what the user expects.

use super::study::Study;
use crate::message::{Key, Message};
use crate::score::Metric;
use crate::step::Scale;

impl Study {
    /// That a scaler undoes the factor of an earlier `weigh`.
    pub(crate) fn weighing_advice(&self) -> Option<Message> {
        let steps = self.spec.steps.iter().flat_map(|slot| slot.filled());
        let is_scaler = |scale: Scale| matches!(scale, Scale::SetByExtremes | Scale::SetByBulk);
        let mut later = steps.skip_while(|step| !step.method.traits().weighs);
        let weighing = later.next()?.name;
        let scaler = later
            .find(|step| is_scaler(step.method.traits().scale) && step.settings.columns("on").is_none())?;
        Some(
            format!("{} comes after {weighing}, and rescales its columns; put {weighing} last", scaler.name)
                .into(),
        )
    }

    /// That `dates` has nothing to do, as when a spreadsheet has saved the dates as serial numbers.
    pub(crate) fn dates_advice(&self) -> Option<Message> {
        let is_idle =
            !self.spec.date_columns().is_empty() && !self.table.fields().any(|field| field.is_date());
        is_idle.then(|| "no feature holds dates, so `dates` does nothing; write them as 2020-12-31".into())
    }

    /// That the main score depends on a threshold, and tuning goes by another that does not.
    pub(crate) fn tuning_advice(&self) -> Option<Message> {
        let main = self.metric.filter(|metric| metric.is_thresholded() || metric.is_custom())?;
        let tuning = Metric::for_tuning(self.outcome.as_ref()?.kind(), &self.spec, main);
        (self.spec.is_tuned() && self.tune_metric.is_none() && tuning != main).then(|| {
            message!(
                "tuning goes by {}, not by {}; {} would change that",
                tuning.name(),
                main.name(),
                Key::TuneMetric.set(main.name())
            )
        })
    }
}
