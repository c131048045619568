//! The conformance suite: the checks that every registered step and model must pass.
//!
//! Each has a test of its own name, so `cargo test -p foldwise --lib conformance::zscore` runs one.

mod cases;
mod checks;
mod elsewhere;
mod instructions;
mod leaky;
mod models;
mod sample;
mod steps;

use crate::model::MODELS;
use crate::step::STEPS;

/// Defines a test for each name, and lists the names in `TESTED_STEPS` and `TESTED_MODELS`.
macro_rules! one_test_each {
    (steps: [$($step:ident,)*], models: [$($model:ident,)*],) => {
        const TESTED_STEPS: &[&str] = &[$(stringify!($step)),*];
        const TESTED_MODELS: &[&str] = &[$(stringify!($model)),*];
        $(
            #[test]
            fn $step() {
                steps::assert_conforms(stringify!($step));
            }
        )*
        $(
            #[test]
            fn $model() {
                models::assert_conforms(stringify!($model));
            }
        )*
    };
}

one_test_each! {
    steps: [
        zscore, minmax, robust, maxabs, log, log2, log10, log1p, sqrt, asinh, boxcox, yeojohnson,
        quantile, bin, winsorize, clip, impute, onehot, dropmissing, expressed, topvar, cpm, clr,
        normalize, rowzscore, rowrank, sizefactors, tmm, quantilenorm, residualize, select, pca,
        kmeans, pareto, weigh, refgenes, combat, pls, spline, ordinal, targetencode, dates, smote,
        undersample,
    ],
    models: [
        ridge, logistic, cox, lasso, elasticnet, linear, knn, centroid, svm, mlp, tree, forest, boost,
        baseline,
    ],
}

#[test]
fn every_registered_step_and_model_has_a_test() {
    let steps = STEPS.entries.iter().map(|entry| entry.name).filter(|name| !TESTED_STEPS.contains(name));
    let models = MODELS.entries.iter().map(|entry| entry.name).filter(|name| !TESTED_MODELS.contains(name));
    let untested: Vec<&str> = steps.chain(models).collect();
    assert!(untested.is_empty(), "add {untested:?} to `one_test_each!` in conformance/mod.rs");
}

#[test]
fn nested_searches_conform() {
    cases::assert_all_pass(&cases::searches());
}

#[test]
fn calibrations_and_thresholds_conform() {
    let cases = cases::decisions().into_iter().map(|(spec, sample)| checks::Case::new(spec, sample));
    cases::assert_all_pass(&cases.collect::<Vec<_>>());
    let unweighted =
        cases::decisions().into_iter().filter(|(_, sample)| sample.outcome().weights().is_none());
    elsewhere::assert_agree_in_chunks(unweighted.collect(), 1.0);
}

#[test]
fn pipelines_on_blocks_conform() {
    cases::assert_all_pass(&cases::on_blocks());
}

#[test]
fn pipelines_that_cross_fit_or_resample_conform() {
    cases::assert_all_pass(&cases::reworked());
}

#[test]
fn a_step_that_makes_training_rows_from_held_out_ones_is_caught() {
    for case in ["crossfit", "resample"].map(leaky::case) {
        assert_eq!(checks::no_influence(&case), Ok(()), "what it saves looks honest");
        assert!(
            checks::no_influence_on_training_rows(&case)
                .unwrap_err()
                .contains("changed the fold's training rows")
        );
    }
}

#[test]
fn pipelines_on_codes_conform() {
    cases::assert_all_pass(&cases::after_codes());
}

#[test]
fn a_step_that_peeks_at_held_out_rows_is_caught() {
    let case = leaky::case("peek");
    assert!(checks::no_influence(&case).unwrap_err().contains("changed what the fold learned"));
    assert!(checks::agrees_with_the_training_rows_alone(&case).is_err());
}

#[test]
fn a_step_that_subtracts_held_out_rows_from_a_total_is_caught() {
    let case = leaky::case("subtract");
    assert_eq!(checks::agrees_with_the_training_rows_alone(&case), Ok(()), "on tame data it looks honest");
    assert!(checks::no_influence(&case).unwrap_err().contains("changed what the fold learned"));
}

#[test]
fn a_step_whose_output_depends_on_the_batch_is_caught() {
    assert!(checks::one_row_at_a_time(&leaky::case("batch")).unwrap_err().contains("alone"));
}
