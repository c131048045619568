//! Which columns a step works on.

use std::sync::Arc;

use super::stage::Stage;
use crate::catalog::{Configured, Settings};
use crate::message::Key;
use crate::names::{covering, matching};
use crate::step::{Scale, Step, Takes};
use crate::table::{Columns, Field};
use crate::warning::Finding;
use crate::words::{nearest, quoted, suggest};
use crate::{Error, Result};

/// The positions in `columns` that a step takes: those that `on=` names, or all of its kind, and
/// its covariates. Those `reserved` for a later step it takes only by their exact name.
///
/// `features` are the pipeline's input. A name may be absent from one fold, where an earlier step
/// dropped it or never made it, so it is a mistake only if no fold could have it.
pub(super) fn resolve(
    step: &Configured<dyn Step>,
    columns: &Columns,
    features: &Columns,
    reserved: &[String],
) -> Result<Vec<usize>> {
    let takes = step.method.traits().takes;
    let is_plain =
        step.settings.columns("on").is_none() && reserved.is_empty() && step.method.covariates().is_empty();
    if is_plain && takes != Takes::Text && columns.first_text().is_none() {
        return Ok((0..columns.len()).collect());
    }
    let mut chosen = match step.settings.columns("on") {
        None => (0..columns.len()).filter(|&column| takes.suits(&columns[column])).collect(),
        Some(patterns) => named("on", patterns, takes, columns, features)?,
    };
    for pattern in reserved.iter().filter(|_| !step.method.traits().takes_covariates) {
        let covariates = matching(pattern, columns.names());
        let on = step.settings.columns("on").unwrap_or_default();
        chosen.retain(|column| {
            covariates.binary_search(column).is_err() || on.iter().any(|name| name == columns[*column].name())
        });
    }
    for covariate in step.method.covariates() {
        let is_text = |&column: &usize| features[column].is_text();
        if matching(covariate, columns.names()).is_empty()
            && matching(covariate, features.names()).iter().any(is_text)
        {
            return Err(Error::new(format!(
                "by= names {}, which an earlier step has replaced",
                quoted(covariate)
            ))
            .cure("leave it out of the on= of `onehot`"));
        }
    }
    chosen.extend(named("by", step.method.covariates(), Takes::Both, columns, features)?);
    chosen.sort_unstable();
    chosen.dedup();
    Ok(chosen)
}

/// Refuses a name in a model's `free=` that no fold could have.
pub(super) fn check_free(
    settings: &Settings,
    columns: &Columns,
    features: &Columns,
    stages: &[Arc<Stage>],
) -> Result<()> {
    refuse_reduced("free", settings, columns, stages)?;
    named("free", settings.columns("free").unwrap_or_default(), Takes::Both, columns, features).map(drop)
}

/// Refuses a name in this `setting` that went into a step such as `pca`, and so is in no fold.
pub(super) fn refuse_reduced(
    setting: &str,
    settings: &Settings,
    columns: &Columns,
    stages: &[Arc<Stage>],
) -> Result<()> {
    for pattern in settings.columns(setting).unwrap_or_default().chunks(1) {
        let is_among = |columns: &Columns| !covering(pattern, columns.names()).is_empty();
        let took_it = |stage: &&Arc<Stage>| {
            stage.step.method.traits().scale == Scale::Needed && is_among(&stage.columns)
        };
        if let Some(stage) = stages.iter().find(took_it).filter(|_| !is_among(columns)) {
            return Err(Error::new(format!(
                "{setting}= names {}, which {} has replaced",
                quoted(&pattern[0]),
                stage.label
            ))
            .cure(format!("give {} an on= that leaves it out", stage.label)));
        }
    }
    Ok(())
}

/// The columns in a model's `free=` that a step chose to leave out.
pub(super) fn free_dropped(settings: &Settings, stages: &[Arc<Stage>]) -> Option<Finding> {
    let patterns = settings.columns("free")?;
    let mut names = Vec::new();
    for stage in stages.iter().filter(|stage| stage.step.method.traits().selects) {
        let dropped = stage.columns.select(&stage.learned.dropped);
        names.extend(covering(patterns, dropped.names()).into_iter().map(|at| dropped[at].shared_name()));
    }
    Finding::about(Finding::FreeDropped, names)
}

fn named(
    setting: &str,
    patterns: &[String],
    takes: Takes,
    columns: &Columns,
    features: &Columns,
) -> Result<Vec<usize>> {
    let suits = |&column: &usize| takes.suits(&columns[column]);
    let mut chosen = Vec::new();
    for pattern in patterns {
        let matches = matching(pattern, columns.names());
        if let Some(&column) = matches.first().filter(|_| !matches.iter().any(suits)) {
            return Err(wrong_kind(&columns[column]));
        }
        if matches.is_empty() && !could_exist(pattern, features, takes) {
            return Err(Error::new(format!(
                "{setting}= names {}, which is not a feature here",
                quoted(pattern)
            ))
            .cure(match nearest(pattern, columns.names()) {
                Some(_) => suggest(pattern, columns.names()).into(),
                None => {
                    message!(
                        "check its name, and that it is not dropped and has no role such as {}",
                        Key::Group
                    )
                }
            }));
        }
        chosen.extend(matches.into_iter().filter(suits));
    }
    Ok(chosen)
}

fn wrong_kind(field: &Field) -> Error {
    let name = quoted(field.name());
    if field.is_text() {
        Error::new(format!("on= names {name}, which holds text")).cure("leave it out, or put `onehot` first")
    } else {
        Error::new(format!("on= names {name}, which holds numbers"))
            .cure(message!("read it as text with {}", Key::Categorical))
    }
}

fn could_exist(pattern: &str, features: &Columns, takes: Takes) -> bool {
    let was_dropped =
        matching(pattern, features.names()).into_iter().any(|column| takes.suits(&features[column]));
    let is_derived = |field: &Field| {
        let ending = pattern.strip_prefix(field.name());
        ending.is_some_and(|ending| ending == "_missing" || ending.starts_with('='))
    };
    was_dropped || takes != Takes::Text && (pattern == "*_missing" || features.iter().any(is_derived))
}
