//! Whether each fold's training rows were followed as long as the horizons and its held-out rows need.

use super::job::Job;
use crate::Result;
use crate::message::Key;
use crate::score::survival::censoring_imbalance;
use crate::split::{DesignKind, FoldId, Splits};
use crate::warning::{Code, Warning};
use crate::words::{exact, percent};

impl Job<'_> {
    /// Refuses a fold that stands for another site or period, if a fit on its training rows would refuse a horizon.
    /// In any other design one long row can decide that, so there is only a warning.
    pub(super) fn check_follow_up(&self, splits: &Splits) -> Result<()> {
        match self.design.kind() {
            DesignKind::Time | DesignKind::FoldColumn | DesignKind::Holdout => {}
            DesignKind::Stratified | DesignKind::LeaveOneOut | DesignKind::Given => return Ok(()),
        }
        let outcome = self.target()?;
        let Some(horizons) = outcome.kind().horizons() else { return Ok(()) };
        splits.ids().into_iter().try_for_each(|id| {
            let last = outcome.take(&splits.fold(id).training()).last_time();
            horizons.check_within(last, "the training rows").map_err(|error| error.at(splits.locate(id)))
        })
    }

    pub(super) fn follow_up_warnings(&self, splits: &Splits) -> impl Iterator<Item = Warning> {
        self.short_follow_up(splits).into_iter().chain(self.censoring_differs(splits))
    }

    fn short_follow_up(&self, splits: &Splits) -> Option<Warning> {
        let outcome = self.rows().outcome.as_ref()?;
        let horizon = outcome.kind().horizons()?.latest()?;
        let long: Vec<usize> =
            (0..self.rows().len()).filter(|&row| outcome.values()[row] >= horizon).collect();
        let is_short = |id: &FoldId| !long.iter().any(|&row| splits[id.repeat].trains_on(id.fold, row));
        let short = splits.ids().into_iter().filter(is_short).count();
        (short > 0).then(|| {
            let message = message!(
                "No training row was followed to the horizon {}{}, so survival there is that at the last event, and \
                 too high. Give an earlier {}.",
                exact(horizon),
                in_folds(short, splits),
                Key::Horizon
            );
            Warning::new(Code::ShortFollowUp, message)
        })
    }

    fn censoring_differs(&self, splits: &Splits) -> Option<Warning> {
        let outcome = self.rows().outcome.as_ref().filter(|outcome| !outcome.horizons().is_empty())?;
        let imbalance = |id: FoldId| {
            let fold = splits.fold(id);
            censoring_imbalance(outcome, &self.rows().groups, fold.held_out(), || fold.training())
        };
        let means: Vec<f64> = splits.ids().into_iter().filter_map(imbalance).collect();
        let worst = means.iter().copied().max_by(|a, b| (a - 1.0).abs().total_cmp(&(b - 1.0).abs()))?;
        let (when, brier) = if worst < 1.0 { ("sooner", "low") } else { ("later", "high") };
        let message = message!(
            "Held-out rows are censored {} than the training rows{}, and their censoring weights add up to {} of \
             what they should{}. So `brier` and `integrated_brier` are too {}, and `uno_c` and `auc` may be off. To \
             weight such rows by their own censoring, `fit` on the training rows, and `predict` the others with {}.",
            when,
            in_folds(means.len(), splits),
            percent(worst),
            if means.len() > 1 { " in the worst" } else { "" },
            brier,
            Key::Target
        );
        Some(Warning::new(Code::CensoringDiffers, message))
    }
}

fn in_folds(count: usize, splits: &Splits) -> String {
    if splits.fold_count() > 1 {
        format!(" in {count} of {} folds", splits.fold_count())
    } else {
        String::new()
    }
}
