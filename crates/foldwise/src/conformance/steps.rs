//! The suite for one step: every check on every setting, in memory and in chunks.

use super::cases::{assert_all_pass, variants};
use super::checks::Case;
use super::elsewhere::assert_agree_in_chunks;
use super::sample::{ROWS, Sample, Target};
use crate::Spec;
use crate::catalog::parse;
use crate::step::{STEPS, Takes};

pub fn assert_conforms(name: &str) {
    assert_all_pass(&cases(name));

    let mut in_chunks = Vec::new();
    for step in variants(&STEPS, name) {
        let spec = Spec::parse(&format!("{step}, impute, onehot, zscore"), "ridge(penalty=0.1)").unwrap();
        in_chunks.extend([Target::Two, Target::Numbers].map(|target| (spec.clone(), Sample::mixed(target))));
    }
    assert_agree_in_chunks(in_chunks, 2.0);
}

pub fn cases(name: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    for step in variants(&STEPS, name) {
        let case = |before: &str, sample: Sample| {
            // The usual sample has a batch of one row, and in the wide one the batch is a number.
            let is_batched = !Spec::parse(&step, "none").unwrap().batch_columns().is_empty();
            let needs_others = step.contains("unseen=error") || (is_batched && sample.columns.len() > ROWS);
            let sample = if needs_others { sample.in_batches() } else { sample };
            let sample = if name == "dates" { sample.with_dates() } else { sample };
            Case::new(Spec::parse(&format!("{before}{step}"), "none").unwrap(), sample)
        };
        let first = if case("", Sample::mixed(Target::Two)).refuses_sample() { "impute, " } else { "" };
        // First in the pipeline it reads merged summaries; behind another step, the mapped cells.
        cases.push(case(first, Sample::mixed(Target::Two)));
        let method = STEPS.configure(&parse(&step).unwrap()[0][0], &step).unwrap().method;
        let target = if method.resampling().is_some() { Target::Three } else { Target::Numbers };
        cases.push(case(&format!("{first}maxabs, "), Sample::mixed(target)));
        if method.traits().takes != Takes::Text {
            cases.push(case("", Sample::wide(Target::Three)));
        }
        if name == "select" {
            cases.extend([Sample::mixed, Sample::wide].map(|sample| case(first, sample(Target::Survival))));
        }
    }
    cases
}
