//! What to do with one column, by its shape and by the model.

use serde::Serialize;

use super::Inspected;
use super::plan::{Encoding, MANY_LEVELS, Plan, Reshape, Scaler};
use super::shape::SKEWED;
use crate::message::Key;
use crate::model::Reads;
use crate::step::{STEPS, Scale};
use crate::{Error, Result, Spec};

/// A transform that leaves it this much less skewed than another is the better one.
const CLEARLY: f64 = 0.5;

/// What the reader knows of a table, beyond its features' cells.
#[derive(Debug, Clone, Default)]
pub struct Context<'a> {
    /// The features whose text is dates.
    pub dates: Vec<&'a str>,
    /// The column that puts the folds in time order, if it holds dates.
    pub time: Option<&'a str>,
    /// Whether there is a target of numbers or classes.
    pub has_mean_target: bool,
}

/// What a model asks of its features.
#[derive(Debug, Clone, Serialize)]
pub struct Audience {
    /// The model, in the grammar.
    pub model: String,
    /// Whether the units of a column change its answers.
    pub needs_scaling: bool,
    /// Whether skew and outliers do. Trees see only the order of the values.
    #[serde(skip)]
    pub minds_shape: bool,
    #[serde(skip)]
    has_mean_target: bool,
}

impl Audience {
    /// The steps `pca` and `kmeans` count as models here, since they ask the same.
    pub(super) fn new(model: &str, context: &Context<'_>) -> Result<Self> {
        let name = model.split('(').next().unwrap_or_default().trim();
        let as_step = STEPS.find(name).and_then(|_| Spec::parse(&format!("{name}(k=1)"), "none").ok());
        if as_step.is_some_and(|spec| {
            spec.steps[0].filled().all(|step| step.method.traits().scale == Scale::Needed)
        }) {
            return Ok(Self {
                model: name.to_owned(),
                needs_scaling: true,
                minds_shape: true,
                has_mean_target: false,
            });
        }
        let spec = Spec::parse("none", model)?;
        if spec.models().all(|model| model.name == "baseline") {
            return Err(Error::new("the advice needs a model that reads the features")
                .cure(message!("leave out {}, or name one", Key::Model)));
        }
        Ok(Self {
            model: spec.model(),
            has_mean_target: context.has_mean_target,
            needs_scaling: spec.models().any(|model| model.method.needs_scaling()),
            minds_shape: spec.models().any(|model| model.method.reads() == Reads::Numbers),
        })
    }
}

/// The steps for one column, and the reason.
#[derive(Debug, Clone, Default)]
pub struct Advice {
    pub(super) plan: Plan,
    /// All its steps, in the grammar, or `drop`.
    pub steps: String,
    /// The reason, which columns of one kind share.
    pub reason: &'static str,
}

impl Serialize for Advice {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let advice = format!("{}: {}", self.steps, self.reason);
        serializer.collect_map([("steps", &self.steps), ("advice", &advice)])
    }
}

impl Advice {
    pub(super) fn new(column: &Inspected, rows: usize, audience: &Audience) -> Self {
        let shape = &column.shape;
        let advise = |plan: Plan, reason| Self { plan, steps: plan.to_string(), reason };
        if shape.distinct < 2 && (shape.distinct == 0 || column.missing == 0) {
            return advise(Plan::Drop, "It does not vary, so it can predict nothing.");
        } else if column.dates {
            return advise(
                Plan::Dates,
                "It is a date, whose year, month and weekday say more than a column for each day.",
            );
        } else if column.is_text() && rows >= 10 && 2 * shape.distinct > rows {
            return advise(
                Plan::Drop,
                "Most rows have a level of their own, so little can be learned from it.",
            );
        } else if column.is_text() && shape.distinct > MANY_LEVELS {
            let encoding =
                if audience.has_mean_target { Encoding::MeanTarget } else { Encoding::CommonestLevels };
            return advise(Plan::Text(encoding), "It has too many levels for a column each.");
        } else if column.is_text() {
            return advise(Plan::Text(Encoding::EveryLevel), "It is text, and every model needs numbers.");
        } else if !audience.minds_shape {
            return advise(
                Plan::Numbers(None, None),
                "Trees need no scaling: no transform that keeps the order changes their splits.",
            );
        }
        let (reshape, reason) = reshaping(column);
        let scaler = match reshape {
            _ if reshape.is_some_and(Reshape::standardises) || !audience.needs_scaling => None,
            None if shape.distinct > 2 && is_heavy_tailed(column) => Some(Scaler::ZScoreOrRobust),
            _ => Some(Scaler::ZScore),
        };
        let reason = match (reshape, scaler) {
            (None, None) => "Its shape needs no change, and this model does not mind its units.",
            (_, Some(Scaler::ZScoreOrRobust)) => {
                "It is not skewed, but far outliers inflate its sd: a close call."
            }
            _ => reason,
        };
        advise(Plan::Numbers(reshape, scaler), reason)
    }
}

/// A normal column's sd is three quarters of its IQR.
fn is_heavy_tailed(column: &Inspected) -> bool {
    column.shape.iqr > 0.0 && (column.crushed || column.shape.sd > 1.5 * column.shape.iqr)
}

fn reshaping(column: &Inspected) -> (Option<Reshape>, &'static str) {
    let shape = &column.shape;
    let left = |name: &str| column.after.of(name).map_or(f64::INFINITY, |after| after.skewness.abs());
    let power = |is_robust: bool| match shape.min > 0.0 {
        true => Reshape::BoxCox { is_robust },
        false => Reshape::YeoJohnson { is_robust },
    };
    let left_by_power = left(&power(false).written(None));
    if shape.distinct <= 2 {
        (None, "It has two values, so there is no shape to change. Scaling gives it an equal say.")
    } else if shape.skewness.abs() < SKEWED {
        (None, "It is about symmetric, so it needs only a common scale.")
    } else if shape.iqr == 0.0 && shape.min >= 0.0 && shape.skewness > 0.0 {
        (
            Some(Reshape::Log1pOrNone),
            "Most values are equal, and no transform spreads ties. A log tames the rest: a close call.",
        )
    } else if shape.iqr == 0.0 {
        (None, "Most values are equal, and no transform spreads ties.")
    } else if shape.outliers_decide {
        (
            Some(power(true)),
            "It is skewed, which the linear scalers leave as it is. A few outliers would decide the usual power, and a \
             robust fit leaves them far out.",
        )
    } else if left("log") < SKEWED && left("log") < left_by_power + CLEARLY {
        (
            Some(Reshape::Log),
            "It is skewed, which the linear scalers leave as it is. A log removes most of that.",
        )
    } else if left_by_power < SKEWED && shape.min > 0.0 {
        (
            Some(power(false)),
            "It is skewed, which the linear scalers leave as it is. A fitted power does better than a log.",
        )
    } else if left_by_power < SKEWED {
        (
            Some(power(false)),
            "It is skewed, which the linear scalers leave as it is. Values of 0 or less rule out a log.",
        )
    } else {
        (
            Some(Reshape::YeoJohnsonOrQuantile),
            "It stays skewed under any power. Ranks would cure that, but lose the distances.",
        )
    }
}
