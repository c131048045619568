//! Which columns a step works on.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::stage::Stage;
use crate::catalog::{Configured, Settings};
use crate::message::Key;
use crate::model::{Model, Reads};
use crate::names::matching;
use crate::rules::{Correction, Rules};
use crate::step::{Made, Step, Takes, may_be_derived};
use crate::table::{Columns, DATA, Field, INDICATORS, SHEET, Selector};
use crate::warning::Finding;
use crate::words::{listed, nearest, quoted, suggest};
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
    stages: &[Arc<Stage>],
) -> Result<Vec<usize>> {
    let traits = step.method.traits();
    let takes = traits.takes;
    let skips = traits.skips_sheet && step.settings.rules.has(Correction::RowSteps);
    let (excluded, named_ones) = divided(step.settings.columns("on"), features);
    let is_plain =
        step.settings.columns("on").is_none() && reserved.is_empty() && step.method.covariates().is_empty();
    if is_plain && !skips && matches!(takes, Takes::Numbers | Takes::Any) && columns.are_numbers() {
        return Ok((0..columns.len()).collect());
    }
    let is_skipped = |field: &Field| {
        skips && (field.block() == Some(SHEET) || (traits.skips_indicators && field.is_indicator()))
    };
    let mut chosen = match &named_ones[..] {
        [] => {
            (0..columns.len()).filter(|&at| takes.suits(&columns[at]) && !is_skipped(&columns[at])).collect()
        }
        selectors => named("on", selectors, takes, columns, features)?,
    };
    named("on", &excluded, Takes::Any, columns, features)?;
    for left_out in excluded.iter().map(|selector| selector.covering(columns)) {
        chosen.retain(|column| left_out.binary_search(column).is_err());
    }
    for pattern in reserved.iter().filter(|_| !traits.takes_covariates) {
        let covariates = matching(pattern, columns.names());
        let is_named =
            |column: usize| named_ones.iter().any(|own| !own.is_set && own.name == columns[column].name());
        chosen.retain(|column| covariates.binary_search(column).is_err() || is_named(*column));
    }
    let covariates: Vec<Selector> = step.method.covariates().iter().cloned().map(Selector::quoted).collect();
    let (by, kept) = covariates.split_at(if step.method.batched().is_some() { 1 } else { covariates.len() });
    for (setting, selectors) in [("by", by), ("keep", kept)] {
        for selector in selectors.iter().filter(|selector| selector.matching(columns).is_empty()) {
            refuse_removed(setting, &selector.name, step.settings.rules, stages)?;
        }
        chosen.extend(named(setting, selectors, Takes::Any, columns, features)?);
    }
    chosen.sort_unstable();
    chosen.dedup();
    Ok(chosen)
}

/// Refuses a covariate that is absent because one of the `stages` removed it. One that was dropped for being constant
/// in this fold has no effect to adjust for.
fn refuse_removed(setting: &str, covariate: &str, rules: Rules, stages: &[Arc<Stage>]) -> Result<()> {
    let last_use = |stage: &Stage| matching(covariate, stage.columns.names()).first().copied();
    let Some((stage, own)) = stages.iter().rev().find_map(|stage| Some((stage, last_use(stage)?))) else {
        return Ok(());
    };
    let method = &stage.step.method;
    let is_its_covariate = has_covariate(stage, stage.columns[own].name());
    let was_constant = stage.learned.dropped.contains(&own) && !method.traits().selects && !is_its_covariate;
    if !stage.columns[own].is_text() && (was_constant || !rules.has(Correction::RemovedCovariates)) {
        return Ok(());
    }
    let label = &stage.label;
    let cure = match is_its_covariate {
        true => format!("put this step before {label}, which removes its by= columns"),
        false => format!("put this step before {label}, or give that an on= that leaves the column out"),
    };
    Err(Error::new(format!("{setting}= names {}, which {label} has removed", quoted(covariate))).cure(cure))
}

fn has_covariate(stage: &Stage, name: &str) -> bool {
    stage.step.method.covariates().iter().any(|pattern| !matching(pattern, [name].into_iter()).is_empty())
}

/// Refuses text that reaches a model because it was a step's covariate, which any earlier encoding passed by.
pub(super) fn refuse_text_covariate(
    model: &Configured<dyn Model>,
    columns: &Columns,
    stages: &[Arc<Stage>],
) -> Result<()> {
    let reads_numbers = matches!(model.method.reads(), Reads::Numbers | Reads::NumbersWithGaps);
    let Some(field) = columns.first_text().filter(|_| reads_numbers) else { return Ok(()) };
    let Some(stage) = stages.iter().rfind(|stage| has_covariate(stage, field.name())) else { return Ok(()) };
    let label = &stage.label;
    Err(Error::new(format!("column {} holds text", quoted(field.name())))
        .cure(format!("put `onehot` after {label}; earlier steps pass its keep= columns by")))
}

/// A list's exclusions, and its other items.
fn divided(selectors: Option<&[Selector]>, features: &Columns) -> (Vec<Selector>, Vec<Selector>) {
    selectors
        .unwrap_or_default()
        .iter()
        .map(|selector| selector.among(features))
        .partition(|own| own.excludes)
}

/// Refuses a name in a model's `free=` that no fold could have.
pub(super) fn check_free(
    settings: &Settings,
    columns: &Columns,
    features: &Columns,
    stages: &[Arc<Stage>],
) -> Result<()> {
    refuse_reduced("free", settings, columns, stages)?;
    let (excluded, named_ones) = divided(settings.columns("free"), features);
    named("free", &[named_ones, excluded].concat(), Takes::Any, columns, features).map(drop)
}

/// Refuses a name in this `setting` that went into a step such as `pca`, and so is in no fold.
pub(super) fn refuse_reduced(
    setting: &str,
    settings: &Settings,
    columns: &Columns,
    stages: &[Arc<Stage>],
) -> Result<()> {
    for selector in settings.columns(setting).unwrap_or_default().iter().filter(|selector| !selector.excludes)
    {
        let is_among = |columns: &Columns| !selector.among(columns).covering(columns).is_empty();
        let took_it = |stage: &&Arc<Stage>| {
            stage.derive.as_ref().is_some_and(|derive| derive.made(0) == Made::Component)
                && is_among(&stage.columns)
        };
        if let Some(stage) = stages.iter().find(took_it).filter(|_| !is_among(columns)) {
            return Err(Error::new(format!(
                "{setting}= names {}, which {} has replaced",
                quoted(&selector.literal()),
                stage.label
            ))
            .cure(format!("give {} an on= that leaves it out", stage.label)));
        }
    }
    Ok(())
}

/// The columns in a model's `free=` that a step chose to leave out.
pub(super) fn free_dropped(settings: &Settings, stages: &[Arc<Stage>]) -> Option<Finding> {
    let selectors = settings.columns("free")?;
    let mut names = Vec::new();
    for stage in stages.iter().filter(|stage| stage.step.method.traits().selects) {
        let dropped = stage.columns.select(&stage.learned.dropped);
        names.extend(dropped.covered_by(selectors).into_iter().map(|at| dropped[at].shared_name()));
    }
    Finding::about(Finding::FreeDropped, names)
}

fn named(
    setting: &str,
    selectors: &[Selector],
    takes: Takes,
    columns: &Columns,
    features: &Columns,
) -> Result<Vec<usize>> {
    let suits = |&column: &usize| takes.suits(&columns[column]);
    let mut chosen = Vec::new();
    for selector in selectors {
        let matches = selector.matching(columns);
        let name = &selector.name;
        if selector.is_set {
            check_set(setting, selector, features)?;
        } else if let Some(&column) = matches.first().filter(|_| !matches.iter().any(suits)) {
            return Err(wrong_kind(&columns[column], takes));
        } else if matches.is_empty() && !could_exist(name, features, takes) {
            return Err(Error::new(format!(
                "{setting}= names {}, which is not a feature here",
                quoted(name)
            ))
            .cure(match nearest(name, columns.names()) {
                Some(_) => suggest(name, columns.names()).into(),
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

/// Refuses a block that the table lacks.
fn check_set(setting: &str, set: &Selector, features: &Columns) -> Result<()> {
    let may_be_empty = [DATA, INDICATORS].contains(&&*set.name) || (set.name == SHEET && set.excludes);
    if may_be_empty || features.iter().any(|field| field.block() == Some(&set.name)) {
        return Ok(());
    }
    let blocks: BTreeSet<&str> = features.iter().filter_map(Field::block).chain([DATA, INDICATORS]).collect();
    let cure = match &*set.name {
        SHEET => {
            message!("name the sheet's columns in {}, as in {}", Key::Features, Key::Features.set("*,age"))
        }
        _ => message!(
            "there are {}; {} adds a block from a file, and {} makes one of some columns",
            listed(blocks.into_iter().map(|block| format!("@{block}")), 8),
            Key::Block,
            Key::BlockColumns
        ),
    };
    Err(Error::new(format!("{setting}= names `@{}`, which holds no feature", set.name.escape_debug()))
        .cure(cure))
}

fn wrong_kind(field: &Field, takes: Takes) -> Error {
    let name = quoted(field.name());
    if field.is_date() {
        Error::new(format!("on= names {name}, which holds dates"))
            .cure("put `dates` first, and name the parts that it makes")
    } else if takes == Takes::Dates {
        Error::new(format!("on= names {name}, which holds no dates")).cure("write them as 2020-12-31")
    } else if field.is_text() {
        Error::new(format!("on= names {name}, which holds text")).cure("leave it out, or put `onehot` first")
    } else {
        Error::new(format!("on= names {name}, which holds numbers"))
            .cure(message!("read it as text with {}", Key::Categorical))
    }
}

fn could_exist(pattern: &str, features: &Columns, takes: Takes) -> bool {
    let was_dropped =
        matching(pattern, features.names()).into_iter().any(|column| takes.suits(&features[column]));
    let is_derived = |field: &Field| may_be_derived(pattern, field);
    was_dropped || takes != Takes::Text && (pattern == "*_missing" || features.iter().any(is_derived))
}
