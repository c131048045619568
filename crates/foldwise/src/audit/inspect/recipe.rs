//! One `--steps` line for the whole table.

use super::plan::{Encoding, Reshape, Scaler};
use super::{Audience, DataKind, Inspected};
use crate::kernel::Matrix;
use crate::table::Table;
use crate::words::{counted, listed, thousands};

/// A line any longer would not fit a screen, so its steps are then given to every column.
const LONGEST: usize = 78;
/// Among many columns, a smaller share of skewed ones is not worth a step.
const SOME: f64 = 0.05;

#[derive(Default)]
struct Recipe {
    steps: Vec<String>,
    reasons: Vec<String>,
}

impl Recipe {
    fn add(&mut self, step: impl Into<String>, reason: impl Into<String>) {
        self.steps.push(step.into());
        self.reasons.extend(Some(reason.into()).filter(|reason| !reason.is_empty()));
    }
}

/// The line, and the reasons for it.
pub(super) fn write(
    table: &Table,
    columns: &[Inspected],
    kind: DataKind,
    audience: &Audience,
    time: Option<&str>,
) -> (String, Vec<String>) {
    let numeric: Vec<&Inspected> = columns.iter().filter(|column| !column.is_text()).collect();
    let mut recipe = Recipe::default();
    dates(&mut recipe, columns, time);
    let incomplete =
        columns.iter().filter(|column| (column.dates || !column.is_text()) && column.missing > 0).count();
    if incomplete > 0 && audience.minds_shape {
        recipe.add(
            "impute",
            format!(
                "Cells are missing in {}, and this model needs them filled.",
                counted(incomplete, "feature")
            ),
        );
    }
    let is_countable = kind == DataKind::Counts && numeric.iter().all(|column| column.shape.min >= 0.0);
    if is_countable {
        counts(&mut recipe, table, &numeric, audience);
    } else if audience.minds_shape && kind != DataKind::Genotypes {
        reshape(&mut recipe, &numeric);
    }
    encode(&mut recipe, columns);
    let model = &audience.model;
    if audience.needs_scaling {
        let close_calls = numeric.iter().filter(|column| column.advice.plan.keeps_outliers()).count();
        let is_close = !is_countable && close_calls as f64 > SOME * numeric.len() as f64;
        recipe.add(
            if is_close { Scaler::ZScoreOrRobust } else { Scaler::ZScore }.to_string(),
            format!(
                "`{model}` needs scaling, as neighbours, SVMs, penalised models, networks, PCA and k-means all do. \
                 Trees need none."
            ),
        );
    } else if audience.minds_shape {
        recipe.reasons.push(format!("`{model}` needs no scaling: its answers do not depend on the units."));
    } else {
        recipe.reasons.push(format!(
            "`{model}` needs no scaling or reshaping: trees see only the order of the values."
        ));
    }
    let steps = if recipe.steps.is_empty() { "none".to_owned() } else { recipe.steps.join(", ") };
    if steps.contains('|') {
        recipe.reasons.push("Each | is a close call, which the inner folds settle.".to_owned());
    }
    (steps, recipe.reasons)
}

/// `on=[…]` for these columns, unless a name would be read as a glob or an escape.
fn on<'a>(names: impl Iterator<Item = &'a str>) -> Option<String> {
    let is_plain =
        |name: &str| !name.contains(['*', '?', '"', '\'', '\\']) && !name.contains(char::is_control);
    let names: Vec<String> =
        names.map(|name| is_plain(name).then(|| format!("\"{name}\""))).collect::<Option<_>>()?;
    Some(format!("on=[{}]", names.join(", ")))
}

fn dates(recipe: &mut Recipe, columns: &[Inspected], time: Option<&str>) {
    let names = || columns.iter().filter(|column| column.dates).map(|column| column.name.as_str());
    // The column of the folds is a feature only if the step names it.
    let step = match time.and_then(|time| on(names().chain([time]))) {
        Some(on) => format!("dates({on})"),
        None if names().next().is_some() => "dates".to_owned(),
        None => return,
    };
    recipe.add(
        step,
        format!("`dates` gives the year, month, weekday and hour of {}.", listed(names().chain(time), 3)),
    );
}

/// The steps for text other than dates.
fn encode(recipe: &mut Recipe, columns: &[Inspected]) {
    let text: Vec<&Inspected> = columns.iter().filter(|column| column.is_text() && !column.dates).collect();
    let shortened = |column: &Inspected| {
        column.advice.plan.encoding().filter(|&encoding| encoding != Encoding::EveryLevel)
    };
    let many: Vec<&Inspected> = text.iter().copied().filter(|column| shortened(column).is_some()).collect();
    let names = || many.iter().map(|column| column.name.as_str());
    let Some(step) = many.first().and_then(|column| shortened(column)) else {
        return recipe.steps.extend(text.first().map(|_| "onehot".to_owned()));
    };
    let reason = format!("There are too many levels for a column each in {}.", listed(names(), 3));
    match on(names())
        .filter(|on| step == Encoding::MeanTarget && many.len() < text.len() && 2 * on.len() <= LONGEST)
    {
        Some(on) => recipe.add(format!("{step}({on}), onehot"), reason),
        None => recipe.add(step.to_string(), reason),
    }
}

fn counts(recipe: &mut Recipe, table: &Table, numeric: &[&Inspected], audience: &Audience) {
    let own: Vec<usize> = (0..table.width()).filter(|&column| !table.columns()[column].is_text()).collect();
    let has_reads = |_, tile: &Matrix| (0..tile.rows()).all(|row| tile.row(row).iter().any(|&x| x > 0.0));
    if table.select(&own).map_rows(has_reads).into_iter().all(|all| all) {
        recipe.add("cpm", "Samples differ in their total counts, which `cpm` takes out.");
    } else {
        recipe
            .reasons
            .push("Some samples have no counts at all. Remove them, and start the steps with `cpm`.".into());
    }
    let is_rare = |column: &&&Inspected| 10 * column.shape.zeros > 8 * table.rows();
    let rare = numeric.iter().filter(is_rare).count();
    // Where nearly every feature is sparse, as in single cells, the usual filter would keep too few.
    if rare > 0 && 2 * rare < numeric.len() {
        recipe.add(
            "expressed",
            format!("`expressed` drops rarely seen features, about {} here.", thousands(rare)),
        );
    }
    if audience.minds_shape {
        recipe.add(
            "log2(offset=1)",
            "Counts are skewed, which the linear scalers leave as it is, and a log does not.",
        );
    }
}

fn reshape(recipe: &mut Recipe, numeric: &[&Inspected]) {
    let skewed: Vec<&Inspected> =
        numeric.iter().copied().filter(|column| column.advice.plan.reshape().is_some()).collect();
    let share = skewed.len() as f64 / numeric.len() as f64;
    let reason = format!(
        "{} of {} skewed. The linear scalers (zscore, minmax, robust) leave the skew as it is.",
        thousands(skewed.len()),
        counted(numeric.len(), "numeric feature") + if skewed.len() == 1 { " is" } else { " are" },
    );
    if let Some(steps) = one_by_one(&skewed, numeric.len()) {
        return recipe.add(steps, reason);
    } else if share < SOME {
        return;
    }
    let by_log = skewed.iter().filter(|column| column.advice.plan.reshape() == Some(Reshape::Log)).count();
    let suits_log = numeric.iter().all(|column| column.shape.min > 0.0) && 2 * by_log > skewed.len();
    let robustly =
        skewed.iter().filter(|column| column.advice.plan.reshape().is_some_and(Reshape::is_robust)).count();
    let steps = match (suits_log, share > 0.5) {
        _ if 2 * robustly > skewed.len() => "yeojohnson(robust=true|false)",
        (true, true) => "log|yeojohnson",
        (true, false) => "none|log|yeojohnson",
        (false, true) => "yeojohnson|quantile",
        (false, false) => "none|yeojohnson",
    };
    recipe.add(steps, reason);
}

/// Each skewed column's own step, if they are few enough to name.
fn one_by_one(skewed: &[&Inspected], numeric: usize) -> Option<String> {
    let mut kinds: Vec<Reshape> =
        skewed.iter().take(LONGEST).filter_map(|column| column.advice.plan.reshape()).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let step = |kind: Reshape| {
        let own = skewed.iter().filter(|column| column.advice.plan.reshape() == Some(kind)).take(LONGEST);
        let names: Vec<&str> = own.map(|column| column.name.as_str()).collect();
        let on = if names.len() == numeric { None } else { Some(on(names.into_iter())?) };
        Some(kind.written(on.as_deref()))
    };
    let steps = kinds.into_iter().map(step).collect::<Option<Vec<_>>>()?.join(", ");
    (!steps.is_empty() && steps.len() + "impute, , onehot, zscore".len() <= LONGEST).then_some(steps)
}
