//! Scoring predictions that were made elsewhere, and the report on any external test set.

use std::sync::Arc;

use foldwise::internal::audit::{Description, MissingValues, Performance};
use foldwise::internal::{Key, adapted_batches, score_given};
use foldwise::{Design, Error, Fitted, Predictions, Result, Summary, message};
use foldwise_io::read::Note;
use foldwise_report::page::{self, Frozen};

use crate::analysis::Analysis;
use crate::config::{StudyConfig, fixed_threshold};
use crate::loaded::Loaded;
use crate::reading::Layout;
use crate::report::{Report, to_json};

/// The scores of predictions that were made elsewhere.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Scored {
    /// The scores, their intervals and the warnings.
    pub summary: Summary,
    /// The same as a screen, as JSON and as a page.
    pub report: Report,
    /// The guesses that were made about the table.
    pub notes: Vec<Note>,
}

impl Analysis {
    /// Scores the study's `prediction` columns against its target. Nothing is fitted.
    ///
    /// They hold predicted numbers, the probability of the positive one of two classes, or each class's under
    /// the name `p_CLASS`; or with an `event`, risks. The horizon, groups, weights, seed, main score and a fixed threshold apply.
    pub fn score(&self) -> Result<Scored> {
        let config = &self.config;
        if config.target.is_none() || config.prediction.is_empty() {
            let cure = message!("name their columns with {} and {}", Key::Target, Key::Prediction);
            return Err(Error::new("scoring needs the true outcomes and the predictions").cure(cure));
        }
        let threshold = config.threshold.map(fixed_threshold).transpose()?;
        let features = config.prediction.clone();
        let analysis = self.with_config(StudyConfig {
            features,
            drop: Vec::new(),
            // The checks' columns may show that subjects repeat.
            no_checks: false,
            ..StudyConfig::clone(config).without_pipeline()
        });
        let loaded = analysis.load(Layout::Whole)?;
        let Some((_, truth)) = &loaded.data.target else { return Err(Error::new("there is no target")) };
        let truth = truth.clone().with_horizons(&config.horizon)?;
        let truth = threshold.map_or(Ok(truth.clone()), |threshold| truth.with_threshold(threshold))?;
        let (summary, predicted) =
            score_given(&loaded.data.table, &truth, &loaded.design(Design::default()), config.metric)?;
        Ok(scored(summary, predicted, None, &loaded))
    }
}

/// The scores of some predictions, which a `fitted` pipeline may have made.
pub(crate) fn scored(
    mut summary: Summary,
    predicted: Predictions,
    fitted: Option<&Fitted>,
    loaded: &Loaded,
) -> Scored {
    loaded.complete(&mut summary.warnings);
    summary.left_out = loaded.left_out();
    let frozen =
        fitted.map(|fitted| (fitted.spec().clone(), fitted.training_rows(), adapted_batches(fitted)));
    let notes = loaded.data.notes.clone();
    let loaded = loaded.clone();
    let for_json = Arc::new(summary.clone());
    let for_page = for_json.clone();
    let report = Report::new(foldwise_report::scores(&summary, loaded.input()), move || to_json(&for_json));
    let report = report.with_warnings(summary.warnings.clone()).with_page(move || {
        let summary = &*for_page;
        let Some((_, truth)) = &loaded.data.target else { return Err(Error::new("there is no target")) };
        let frozen = frozen.as_ref().map(|(spec, training_rows, adapted)| Frozen {
            description: Description::new(spec, summary.task, summary.classes.len()),
            training_rows: *training_rows,
            adapted: adapted.clone(),
            missing: MissingValues::new(&loaded.data.table),
        });
        let is_grouped = loaded.data.groups.is_some();
        Ok(page::test_set(
            summary,
            &Performance::of_test_set(truth, &predicted),
            frozen.as_ref(),
            is_grouped,
            loaded.input(),
        ))
    });
    Scored { summary, report, notes }
}
