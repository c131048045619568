//! What the steps that choose columns share.

use std::sync::Arc;

use super::{Missing, Plan, Step, Streaming, Takes, Traits};
use crate::Result;
use crate::catalog::Settings;
use crate::learned::Learned;
use crate::rounding::mark_largest;
use crate::rules::{Correction, Rules};
use crate::table::{Columns, Values};
use crate::training::{Summaries, Training};

/// Under the rules before [`Correction::Ties`], scores were tied within this share of each other.
const FORMER_TIE: f64 = 1e-12;

/// A step that gives each column a figure, and keeps some by it.
pub(super) trait Measure: Send + Sync + 'static {
    /// The name under which the figure is recorded.
    const NAME: &'static str;
    const TAKES: Takes = Takes::Numbers;
    const MISSING: Missing = Missing::Kept;
    /// Whether the figure means something for measurements alone, and not for a sheet's columns or for indicators.
    const MEASUREMENTS_ONLY: bool = false;
    /// Rounding in a smaller figure than this is judged as in this. It is 0 for a figure that has units.
    const LEAST_SIZE: f64 = 0.0;

    /// [`Summaries`] if they are enough, which lets the step learn from chunks, and otherwise [`Training`].
    type Input: Input;

    fn measure(&self, input: &Self::Input) -> Result<Vec<f64>>;
}

/// What a measure can be taken of.
pub(super) trait Input: Sized {
    fn of(training: &Training) -> Self;

    fn streaming<M: Measure<Input = Self>>(step: &Keeping<M>) -> Option<&dyn Streaming>;
}

impl Input for Training {
    fn of(training: &Training) -> Self {
        training.clone()
    }

    fn streaming<M: Measure<Input = Self>>(_: &Keeping<M>) -> Option<&dyn Streaming> {
        None
    }
}

impl Input for Summaries {
    fn of(training: &Training) -> Self {
        Self::of(training.clone())
    }

    fn streaming<M: Measure<Input = Self>>(step: &Keeping<M>) -> Option<&dyn Streaming> {
        Some(step)
    }
}

/// Which columns stay.
#[derive(Clone, Copy)]
pub(super) enum Keep {
    AtMost(f64),
    AtLeast(f64),
    /// Ties go to the earlier column.
    Top(usize),
    /// The same among those whose figure is above 0, though one always stays.
    TopPositive(usize),
}

impl Keep {
    /// Figures are tied within the `margin` that is given for the last to stay.
    fn kept(self, figures: &[f64], margin: &dyn Fn(f64) -> f64) -> Vec<bool> {
        match self {
            Self::AtMost(limit) => figures.iter().map(|&figure| figure <= limit).collect(),
            Self::AtLeast(limit) => figures.iter().map(|&figure| figure >= limit).collect(),
            Self::TopPositive(count) => {
                let positive = figures.iter().filter(|&&figure| figure > 0.0).count();
                Self::Top(count.min(positive).max(1)).kept(figures, margin)
            }
            Self::Top(count) => mark_largest(figures, count, margin),
        }
    }
}

pub(super) fn step(measure: impl Measure, keep: Keep, settings: &Settings) -> Result<Arc<dyn Step>> {
    Ok(Arc::new(Keeping { measure, keep, rules: settings.rules }))
}

pub(super) struct Keeping<M> {
    measure: M,
    keep: Keep,
    rules: Rules,
}

impl<M: Measure> Keeping<M> {
    fn choose(&self, figures: Values) -> Learned {
        let kept = self.keep.kept(&figures, &|last| match self.rules.has(Correction::Ties) {
            true => self.rules.tolerance().of(last.max(M::LEAST_SIZE)),
            false => FORMER_TIE * last,
        });
        Learned::default().each(M::NAME, figures).keeping(&kept)
    }
}

impl<M: Measure<Input = Summaries>> Streaming for Keeping<M> {
    fn learn_from(&self, summaries: &Summaries) -> Result<Learned> {
        Ok(self.choose(self.measure.measure(summaries)?.into()))
    }
}

impl<M: Measure> Step for Keeping<M> {
    fn traits(&self) -> Traits {
        Traits {
            takes: M::TAKES,
            missing: M::MISSING,
            skips_sheet: M::MEASUREMENTS_ONLY,
            skips_indicators: M::MEASUREMENTS_ONLY,
            ..Traits::SELECTING
        }
    }

    fn streaming(&self) -> Option<&dyn Streaming> {
        M::Input::streaming(self)
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        Ok(self.choose(self.measure.measure(&M::Input::of(training))?.into()))
    }

    fn reuses(&self) -> Option<&'static str> {
        Some("k")
    }

    fn relearn(&self, _: &Training, earlier: &Learned) -> Result<Learned> {
        Ok(self.choose(earlier.per_column(M::NAME)?.clone()))
    }

    fn plan(&self, _: &Learned, _: &Columns) -> Result<Plan> {
        Ok(Plan::default())
    }
}
