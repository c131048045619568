//! What foldwise's other crates need beyond the public API. None of it is promised to other callers, so
//! those crates depend on this one's exact version.

use std::sync::Arc;

pub use crate::chunks::{Chunks, Pass, Totals, merge, summarise};
pub use crate::explain::Topic;
pub use crate::formula::{
    Across, Binary, Branch, Formula, Node, Order, Outputs, Pieces, Test, Tree, Unary, Value,
};
pub use crate::kernel::interrupt::{Interrupted, watch};
pub use crate::message::{Argument, Key, Mention, Spelling, Worded, as_key, fill, joined, placeholders};
pub use crate::outside::{Estimator, FittedEstimator, InnerSplit, Outside, Prefitted, TrainingRows};
pub use crate::pipeline::{Abilities, DateColumns, Needs, OutsideFits, schema};
pub use crate::rules::{Correction, FORMAT, Rules};
pub use crate::score::IntervalMethod;
pub use crate::split::DEFAULT_INNER_FOLDS;
pub use crate::table::{CustomScore, DATA, INDICATORS, Labels, SHEET, ScoredRows, faulty_time};
pub use crate::validate::{OnChecks, compare, score_given};

use crate::Predictions;
use crate::score::survival::CensoringWeights;
pub use crate::score::survival::RowTerms;
use crate::summary::{Moments, Summary, at_rank, sort};
use crate::table::Role;
use crate::{Design, Error, Field, Fitted, Message, Outcome, Result, Run, Score, Spec, Study, Table};

/// Verifying a run, measuring shortcuts, probing scripts, and the figures that reports draw.
pub mod audit {
    pub use crate::audit::*;
}

/// Matching the names that users type.
pub mod names {
    pub use crate::names::*;
}

/// Wording that messages share.
pub mod words {
    pub use crate::words::*;
}

/// The error with a further sentence after its cure, if it has one.
pub fn with_hint(error: Error, hint: Message) -> Error {
    error.with_hint(hint)
}

/// A warning's message with `glue` for each space in an option that is meant to be pasted.
pub fn glued(warning: &crate::Warning, glue: char) -> String {
    warning.glued(glue)
}

/// A target of classes, from labels that are not spelled out row by row.
pub fn coded_outcome(labels: Labels) -> Result<Outcome> {
    Outcome::from_coded(labels)
}

/// The first row that has an outcome and no valid weight, and what is wrong with it.
pub fn faulty_weight(outcome: &Outcome, weights: &[f64]) -> Option<(usize, Error)> {
    outcome.faulty_weight(weights)
}

/// Each row's weight, scaled so that they average 1.
pub fn relative_weights(outcome: &Outcome) -> Vec<f64> {
    outcome.relative_weights()
}

/// For each of a fold's `held_out` rows, all its terms in the survival scores, unless the outcome is of another kind.
pub fn survival_terms(
    outcome: &Outcome,
    training: impl FnOnce() -> Vec<usize>,
    held_out: &[usize],
    predicted: &Predictions,
) -> Option<Vec<RowTerms>> {
    Some(CensoringWeights::of_fold(outcome, training)?.terms(&outcome.take(held_out), &predicted.values))
}

/// The design that holds out the rows of each of such labels once.
pub fn coded_design(labels: Labels) -> Design {
    Design::by_coded(labels)
}

/// The spec with a model from outside foldwise, which `text` describes. See [`with_outside`].
pub fn with_outside_model(spec: Spec, text: &str) -> Spec {
    spec.with_outside_model(text)
}

/// The names or globs of the columns that steps take as covariates, and not as features.
pub fn covariates(spec: &Spec) -> Vec<String> {
    spec.covariates().map(str::to_owned).collect()
}

/// Those of them that hold batches, and so are read as text.
pub fn batch_columns(spec: &Spec) -> Vec<String> {
    spec.batch_columns().into_iter().map(str::to_owned).collect()
}

/// The columns that are to be read as dates, if they are.
pub fn date_columns(spec: &Spec) -> DateColumns {
    spec.date_columns()
}

/// The table's columns of text whose every level gets an indicator.
pub fn one_hot_columns<'a>(spec: &Spec, table: &'a Table) -> Vec<&'a Field> {
    spec.one_hot_columns(table.columns()).into_iter().map(|column| &table.columns()[column]).collect()
}

/// The levels of a column of text, over all rows.
pub fn levels(field: &Field) -> &[String] {
    field.levels()
}

/// Those that were declared for it, from the lowest.
pub fn order(field: &Field) -> Option<&[String]> {
    field.order()
}

/// The number of steps in a text of the grammar. Alternatives count as one.
pub fn step_count(text: &str) -> Result<usize> {
    Ok(crate::catalog::parse(text)?.len())
}

/// The study's rows that have an outcome, as the steps of its final fit gave them to the model, but for any resampling.
/// `None` if that is what they would give as new rows.
pub fn cross_fitted(study: &Study, fitted: &Fitted) -> Result<Option<Table>> {
    fitted.spec().reworks_training_rows().then(|| study.cross_fitted(fitted)).transpose()
}

/// The field of a column that is read only for the steps that name it.
pub fn only_covariate(field: Field) -> Field {
    field.with_role(Role::Covariate)
}

/// How many input columns a pipeline needs, and why.
pub fn needs(fitted: &Fitted) -> Needs {
    fitted.needs()
}

/// Each batch that a pipeline has learned from reference rows, as `column=batch`, with their number.
pub fn adapted_batches(fitted: &Fitted) -> Vec<(String, usize)> {
    fitted.adapted_batches()
}

/// The first step or model that must have all its rows in memory, in the grammar.
pub fn needs_memory(spec: &Spec) -> Option<String> {
    spec.needs_memory()
}

/// The study with the code that its pipeline and its scores stand for.
pub fn with_outside(study: Study, outside: Outside) -> Study {
    study.with_outside(outside)
}

/// The model of one fit, if it came from another library.
pub fn estimator(parameters: &crate::Parameters) -> Option<&Arc<dyn FittedEstimator>> {
    parameters.estimator()
}

/// A pipeline's own part as JSON, and the fits that another library made.
pub fn to_parts(fitted: &Fitted) -> Result<(String, OutsideFits)> {
    fitted.to_parts()
}

/// The pipeline again.
pub fn from_parts(json: &str, fits: OutsideFits) -> Result<Fitted> {
    Fitted::from_parts(json, fits)
}

/// Each row's position in the table that it was first read as.
pub fn origins(table: &Table) -> &[usize] {
    table.origins()
}

/// The error, with the one that other code raised as its source.
pub fn caused_by(error: Error, source: Box<dyn std::error::Error + Send + Sync>) -> Error {
    error.caused_by(source)
}

/// The table with a memory limit against which its own cells count, as those of a file do.
pub fn within_memory_limit(table: Table, bytes: usize) -> Table {
    table.within_memory_limit(bytes)
}

/// The study as the rules of an older format have it.
pub fn under(study: Study, rules: Rules) -> Result<Study> {
    study.under(rules)
}

/// The study with a listener for the warnings that need no fit. The result has them too.
pub fn on_checks(study: Study, listener: OnChecks) -> Study {
    Study { on_checks: Some(listener), ..study }
}

/// Remarks on options that are sound, but may not do what the user expects.
pub fn advice(study: &Study) -> Vec<Message> {
    [study.tuning_advice(), study.weighing_advice(), study.dates_advice()].into_iter().flatten().collect()
}

/// Whether inner folds have anything to choose.
pub fn is_tuned(spec: &Spec) -> bool {
    spec.is_tuned()
}

/// The study with its features in `chunks`, which serve `cv` and `fit`.
pub fn in_chunks(study: Study, chunks: Arc<dyn Chunks>) -> Study {
    study.in_chunks(chunks)
}

/// The study with cells of its own, if a fit would go on reading cells that their lender may change.
pub fn detached(study: Study) -> Result<Study> {
    study.detached()
}

/// The most shares that a cross-validation is worth cutting into, for other processes to work out.
pub fn most_shares(study: &Study) -> Result<usize> {
    study.most_shares()
}

/// Works out the share of this `number` among `shares`.
pub fn share(study: &Study, number: usize, shares: usize) -> Result<Vec<u8>> {
    study.share(number, shares)
}

/// What [`Study::cv`] gives, to the bit, from every share in order.
pub fn gather(study: &Study, shares: &[&[u8]]) -> Result<Run> {
    study.gather(shares)
}

/// Cross-validates the pipeline honestly, and then with each shortcut that applies to it.
pub fn leaks(study: &Study) -> Result<audit::Leaks> {
    study.leaks()
}

/// Tests `script` on the last fold of the design. `target` has the names of the target's columns.
pub fn probe(
    study: &Study,
    target: &[&str],
    script: &mut dyn FnMut(&audit::Trial) -> Result<audit::Answer>,
) -> Result<audit::Audit> {
    study.probe(target, script)
}

/// How a score's interval was worked out.
pub fn interval_method(score: &Score) -> IntervalMethod {
    score.method
}

/// The record of where a pipeline's training table came from; null if it has none.
pub fn source(fitted: &Fitted) -> &serde_json::Value {
    fitted.source()
}

/// The rules of the format that a pipeline was saved in.
pub fn rules(fitted: &Fitted) -> Rules {
    fitted.rules
}

/// Attaches such a record, to be saved with the pipeline.
pub fn with_source(fitted: Fitted, source: serde_json::Value) -> Fitted {
    fitted.with_source(source)
}

/// What a pipeline predicts for a row, or with no model, what its steps give, as plain arithmetic.
pub fn formula(fitted: &Fitted) -> Result<Formula> {
    fitted.formula()
}

/// Every cell, row after row.
pub fn cells(table: &Table) -> Result<Vec<f64>> {
    Ok(table.to_matrix()?.into_cells())
}

/// Each column's count, least value, greatest, mean and population standard deviation.
pub fn moments(table: &Table) -> [Vec<f64>; 5] {
    let all = Moments::of(table);
    let [min, max, sd] = [&all.min, &all.max, &all.sds(0.0)].map(|values| all.present(values));
    [all.count.clone(), min, max, all.means(), sd]
}

/// For each column, its quantile at each of `parts` out of `whole`. Whole numbers keep a quantile
/// that falls on a value exactly that value.
pub fn quantiles(table: &Table, parts: &[f64], whole: f64) -> Vec<Vec<f64>> {
    table.map_columns(|_, values| match sort(values) {
        [] => vec![f64::NAN; parts.len()],
        sorted => {
            let last = (sorted.len() - 1) as f64;
            parts.iter().map(|part| at_rank(sorted, (part * last / whole).clamp(0.0, last))).collect()
        }
    })
}
