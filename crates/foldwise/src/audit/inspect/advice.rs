//! What to do with one column, by its shape and by the model.

use serde::Serialize;

use super::Inspected;
use super::shape::SKEWED;
use crate::message::Key;
use crate::model::Reads;
use crate::step::{STEPS, Scale};
use crate::{Error, Result, Spec};

/// A transform that leaves it this much less skewed than another is the better one.
const CLEARLY: f64 = 0.5;
pub(super) const ROBUST: &str = "(robust=true)";

/// Text with more levels than this is not worth a column for each.
const MANY_LEVELS: usize = 30;
const COMMONEST: &str = "onehot(max_levels=30)";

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
    /// What changes its shape, in the grammar; empty if nothing should.
    pub(super) reshape: &'static str,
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
        let plain = |steps: &str, reason| Self { reshape: "", steps: steps.to_owned(), reason };
        if shape.distinct < 2 && (shape.distinct == 0 || column.missing == 0) {
            return plain("drop", "It does not vary, so it can predict nothing.");
        } else if column.dates {
            return plain(
                "dates",
                "It is a date, whose year, month and weekday say more than a column for each day.",
            );
        } else if column.is_text() && rows >= 10 && 2 * shape.distinct > rows {
            return plain("drop", "Most rows have a level of their own, so little can be learned from it.");
        } else if column.is_text() && shape.distinct > MANY_LEVELS {
            let steps = if audience.has_mean_target { "targetencode" } else { COMMONEST };
            return plain(steps, "It has too many levels for a column each.");
        } else if column.is_text() {
            return plain("onehot", "It is text, and every model needs numbers.");
        } else if !audience.minds_shape {
            return plain(
                "none",
                "Trees need no scaling: no transform that keeps the order changes their splits.",
            );
        }
        let (reshape, reason) = reshaping(column);
        let is_standard = ["boxcox", "yeojohnson"].contains(&reshape.trim_end_matches(ROBUST));
        let scaler = match reshape {
            _ if is_standard || !audience.needs_scaling => "",
            "" if shape.distinct > 2 && is_heavy_tailed(column) => "zscore|robust",
            _ => "zscore",
        };
        let reason = match (reshape, scaler) {
            ("", "") => "Its shape needs no change, and this model does not mind its units.",
            (_, "zscore|robust") => "It is not skewed, but far outliers inflate its sd: a close call.",
            _ => reason,
        };
        let steps: Vec<&str> = [reshape, scaler].into_iter().filter(|step| !step.is_empty()).collect();
        Self { reshape, steps: if steps.is_empty() { "none".to_owned() } else { steps.join(", ") }, reason }
    }
}

/// A normal column's sd is three quarters of its IQR.
fn is_heavy_tailed(column: &Inspected) -> bool {
    column.shape.iqr > 0.0 && (column.crushed || column.shape.sd > 1.5 * column.shape.iqr)
}

fn reshaping(column: &Inspected) -> (&'static str, &'static str) {
    let shape = &column.shape;
    let left = |name: &str| column.after.of(name).map_or(f64::INFINITY, |after| after.skewness.abs());
    let power = if shape.min > 0.0 { "boxcox" } else { "yeojohnson" };
    if shape.distinct <= 2 {
        ("", "It has two values, so there is no shape to change. Scaling gives it an equal say.")
    } else if shape.skewness.abs() < SKEWED {
        ("", "It is about symmetric, so it needs only a common scale.")
    } else if shape.iqr == 0.0 && shape.min >= 0.0 && shape.skewness > 0.0 {
        (
            "log1p|none",
            "Most values are equal, and no transform spreads ties. A log tames the rest: a close call.",
        )
    } else if shape.iqr == 0.0 {
        ("", "Most values are equal, and no transform spreads ties.")
    } else if shape.outliers_decide {
        (
            if shape.min > 0.0 { "boxcox(robust=true)" } else { "yeojohnson(robust=true)" },
            "It is skewed, which the linear scalers leave as it is. A few outliers would decide the usual power, and a \
             robust fit leaves them far out.",
        )
    } else if left("log") < SKEWED && left("log") < left(power) + CLEARLY {
        ("log", "It is skewed, which the linear scalers leave as it is. A log removes most of that.")
    } else if left(power) < SKEWED && shape.min > 0.0 {
        (
            power,
            "It is skewed, which the linear scalers leave as it is. A fitted power does better than a log.",
        )
    } else if left(power) < SKEWED {
        (power, "It is skewed, which the linear scalers leave as it is. Values of 0 or less rule out a log.")
    } else {
        (
            "yeojohnson|quantile",
            "It stays skewed under any power. Ranks would cure that, but lose the distances.",
        )
    }
}
