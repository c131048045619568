//! Whether one pipeline beats another on the same folds.

use foldwise::internal::compare::Record;
use foldwise::{Error, Metric, Result, Summary, TuneRule};
use foldwise_io::run::{record_of, saved_record};
use foldwise_report::{Compared, page};

use crate::cv::CrossValidation;
use crate::report::{Report, to_json};
use crate::saved::SavedRun;

/// A run that is to be compared, under a name.
#[derive(Debug, Clone)]
pub struct NamedRun {
    name: String,
    pipeline: String,
    metric: Metric,
    record: Record,
}

impl NamedRun {
    /// A run that has just been made.
    pub fn new(name: &str, validation: &CrossValidation) -> Result<Self> {
        Ok(Self::from_record(name, &validation.run().summary, record_of(validation.run())?))
    }

    /// A run that was saved.
    pub fn from_saved(name: &str, run: &SavedRun) -> Result<Self> {
        let summary = run.summary()?;
        Ok(Self::from_record(name, &summary, saved_record(&run.files, &summary)?))
    }

    fn from_record(name: &str, summary: &Summary, record: Record) -> Self {
        let mut pipeline = format!("{}, {}", summary.steps, summary.model);
        if let Some(steps) = &summary.target_steps {
            pipeline += &format!(" on {steps} of the target");
        }
        if let Some(threshold) = summary.threshold {
            pipeline += &format!(", split at {threshold}");
        }
        if let Some(calibration) = summary.calibration {
            pipeline += &format!(", {calibration} calibration");
        }
        if let Some(rule) = summary.threshold_rule {
            pipeline += &format!(", split by {rule}");
        }
        if summary.tuning.as_ref().is_some_and(|tuning| tuning.rule == TuneRule::OneSe) {
            pipeline += ", tuned by one-se";
        }
        Self { name: name.to_owned(), pipeline, metric: summary.metric, record }
    }
}

/// The paired differences between some runs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Comparison {
    /// Each difference, with its interval and verdict. It has a page.
    pub report: Report,
}

/// Compares each later run with the first, by `metric` or else by the first's main score. They must have
/// the same rows, weights and folds.
pub fn compare(runs: &[NamedRun], metric: Option<Metric>) -> Result<Comparison> {
    let Some((reference, others)) = runs.split_first().filter(|(_, others)| !others.is_empty()) else {
        let cure = "give the reference first, and then the others";
        return Err(Error::new("a comparison needs at least two runs").cure(cure));
    };
    let metric = metric.unwrap_or(reference.metric);
    let compared = |other: &NamedRun| {
        let difference = other
            .record
            .less(&reference.record, metric)
            .map_err(|error| error.at(format!("{} against {}", other.name, reference.name)))?;
        Ok(Compared {
            run: other.name.clone(),
            pipeline: other.pipeline.clone(),
            verdict: difference.verdict(metric),
            difference,
            by_fold: other.record.fold_scores(metric)?,
        })
    };
    let comparison = foldwise_report::Comparison {
        format: 1,
        metric,
        reference: reference.name.clone(),
        pipeline: reference.pipeline.clone(),
        by_fold: reference.record.fold_scores(metric)?,
        comparisons: others.iter().map(compared).collect::<Result<_>>()?,
    };
    let page = page::compared(&comparison);
    let report =
        Report::new(comparison.screen(), move || to_json(&comparison)).with_page(move || Ok(page.clone()));
    Ok(Comparison { report })
}
