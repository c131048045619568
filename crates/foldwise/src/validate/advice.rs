//! Remarks on options that are sound, but may not do what the user expects.

use super::study::Study;
use crate::message::{Key, Message};
use crate::score::Metric;

impl Study {
    /// That the main score depends on a threshold, and tuning goes by another that does not.
    pub(crate) fn tuning_advice(&self) -> Option<Message> {
        let main = self.metric.filter(|metric| metric.is_thresholded())?;
        let tuning = Metric::for_tuning(self.outcome.as_ref()?.kind(), self.spec.models_give(), main);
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
