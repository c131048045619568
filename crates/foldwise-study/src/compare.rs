//! Whether one pipeline beats another on the same folds.

use foldwise::internal::compare::Record;
use foldwise::{Error, Metric, Result, Summary, TuneRule};
use foldwise_io::run::{record_of, saved_record};
use foldwise_report::{Compared, Comparison, page};

use crate::cv::CrossValidation;
use crate::report::{Report, to_json};
use crate::saved::SavedRun;

/// A run that is to be compared, under a name.
#[derive(Debug, Clone)]
pub struct Contender {
    name: String,
    pipeline: String,
    metric: Metric,
    record: Record,
}

impl Contender {
    /// A run that has just been made.
    pub fn of(name: &str, validation: &CrossValidation) -> Result<Self> {
        Ok(Self::new(name, &validation.run().summary, record_of(validation.run())?))
    }

    /// A run that was saved.
    pub fn saved(name: &str, run: &SavedRun) -> Result<Self> {
        let summary = run.summary()?;
        Ok(Self::new(name, &summary, saved_record(&run.files, &summary)?))
    }

    fn new(name: &str, summary: &Summary, record: Record) -> Self {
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

/// Compares each later run with the first, by `metric` or else by the first's main score. They must have
/// the same rows, weights and folds.
pub fn compare(runs: &[Contender], metric: Option<Metric>) -> Result<Report> {
    let Some((reference, others)) = runs.split_first().filter(|(_, others)| !others.is_empty()) else {
        let cure = "give the reference first, and then the others";
        return Err(Error::new("a comparison needs at least two runs").cure(cure));
    };
    let metric = metric.unwrap_or(reference.metric);
    let compared = |other: &Contender| {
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
    let comparison = Comparison {
        format: 1,
        metric,
        reference: reference.name.clone(),
        pipeline: reference.pipeline.clone(),
        by_fold: reference.record.fold_scores(metric)?,
        comparisons: others.iter().map(compared).collect::<Result<_>>()?,
    };
    let page = page::compared(&comparison);
    Ok(Report::new(comparison.screen(), move || to_json(&comparison)).with_page(move || Ok(page.clone())))
}
