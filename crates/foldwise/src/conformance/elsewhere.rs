//! Tables in chunks, and runs in shares, against the same in one piece.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::checks::{compare, listed};
use super::sample::{ROWS, Sample, Target};

use crate::chunks::{Chunks, Pass, Totals, merge, summarise};
use crate::kernel::parallel::pieces;

use crate::{Design, Field, Result, Run, Spec, Study};

/// Each chunk codes its own levels, and is reached as a cluster's partition would be.
struct Partitioned(Sample);

impl Chunks for Partitioned {
    fn fields(&self) -> Vec<Field> {
        self.0.table().fields().map(Field::without_levels).collect()
    }

    fn answer(&self, pass: &Pass) -> Result<Totals> {
        let questions = pass.questions()?;
        let answer = |rows: std::ops::Range<usize>| {
            summarise(
                &questions,
                &pass.for_rows(rows.clone())?,
                &self.0.take(&rows.collect::<Vec<_>>()).table(),
            )
        };
        let parts = pieces(0..ROWS, 20).map(answer).collect::<Result<Vec<_>>>()?;
        Totals::read(&merge(&questions, &parts.iter().map(Vec::as_slice).collect::<Vec<_>>())?)
    }
}

fn study(spec: &Spec, sample: &Sample, design: Design) -> Study {
    Study::new(sample.table(), spec.clone()).outcome(sample.outcome()).design(design.inner_folds(2))
}

fn chunked(spec: &Spec, sample: &Sample, design: Design) -> Result<Run> {
    study(spec, sample, design).in_chunks(Arc::new(Partitioned(sample.clone()))).cv()
}

fn learned(run: &Run) -> Vec<BTreeMap<String, f64>> {
    run.folds.iter().map(|fold| listed(&fold.parameters)).collect()
}

fn predicted(run: &Run) -> Vec<BTreeMap<String, f64>> {
    let values =
        |cells: &[f64]| cells.iter().enumerate().map(|(at, &value)| (at.to_string(), value)).collect();
    run.folds.iter().map(|fold| values(fold.output.values.cells())).collect()
}

/// Runs in chunks those of `cases` that say that they can be. Each must agree with memory, and no held-out
/// value may move a bit of what it learns.
///
/// Each case has its held-out rows spoiled in two ways. A run that ends in an error tests nothing, so there
/// must be `least_per_case` comparisons for each case, on average.
#[track_caller]
pub fn assert_agree_in_chunks(mut cases: Vec<(Spec, Sample)>, least_per_case: f64) {
    cases.retain(|(spec, _)| spec.needs_memory().is_none());
    let held_out: Vec<usize> = (15..24).collect();
    let design = || Design::holdout((0..ROWS).map(|row| held_out.contains(&row)).collect());
    let mut compared = 0;
    for (spec, sample) in &cases {
        let whole = study(spec, sample, design()).cv();
        let ours = chunked(spec, sample, design());
        assert_eq!(ours.is_ok(), whole.is_ok(), "{spec:?}: {:?} {:?}", ours.err(), whole.err());
        let (Ok(whole), Ok(ours)) = (whole, ours) else { continue };
        assert_eq!(compare(&learned(&ours), &learned(&whole), 1e-9), Ok(()), "{spec:?}");
        assert_eq!(compare(&predicted(&ours), &predicted(&whole), 1e-9), Ok(()), "{spec:?}");
        for (number, text) in [(1e100, "wild"), (f64::NAN, "")] {
            // Applying a step to a missing value may be an error, which is no leak.
            let Ok(poisoned) = chunked(spec, &sample.poisoned(&held_out, number, text), design()) else {
                continue;
            };
            assert_eq!(compare(&learned(&poisoned), &learned(&ours), 0.0), Ok(()), "{spec:?}");
            compared += 1;
        }
    }

    assert!(
        f64::from(compared) >= least_per_case * cases.len() as f64,
        "only {compared} comparisons from {} cases",
        cases.len()
    );
}

#[test]
fn the_documented_steps_and_models_can_learn_from_chunks() {
    let steps = "log, zscore, minmax, maxabs, robust, winsorize, impute, onehot, dropmissing, topvar(k=3), select(k=3)";
    assert_eq!(Spec::parse(steps, "linear|ridge|logistic").unwrap().needs_memory(), None);
    for (steps, model) in
        [("select(k=3, by=rank)", "ridge"), ("expressed", "ridge"), ("none", "ridge(free=[age])")]
    {
        let error =
            chunked(&Spec::parse(steps, model).unwrap(), &Sample::wide(Target::Two), Design::default())
                .unwrap_err();
        assert!(error.message().ends_with("cannot learn from a table in chunks"), "{error}");
    }
}

#[test]
fn searches_agree_in_chunks() {
    let search = Spec::parse("log|none, zscore|robust, select(k=3|8)", "ridge|ridge(penalty=1|3)").unwrap();
    let on_target = search.clone().with_target_steps("asinh|yeojohnson, zscore").unwrap();
    let cases = vec![(search, Sample::wide(Target::Two)), (on_target, Sample::wide(Target::Numbers))];
    // These steps impute nothing, so missing values are an error.
    assert_agree_in_chunks(cases, 1.0);
}

#[test]
fn shares_give_the_bits_of_one_run() {
    for (steps, model) in
        [("impute, onehot, zscore|robust", "lasso|knn(k=3)"), ("impute, select(k=3), onehot", "tree")]
    {
        let study = study(
            &Spec::parse(steps, model).unwrap(),
            &Sample::mixed(Target::Two),
            Design::folds(3).repeats(2),
        );
        let (whole, study) = (study.clone().permutations(3).cv().unwrap(), study.permutations(3));
        let shares: Vec<_> = (0..4).map(|number| study.share(number, 4).unwrap()).collect();
        let ours = study.gather(&shares.iter().map(Vec::as_slice).collect::<Vec<_>>()).unwrap();
        let [summary, expected] = [&ours, &whole].map(|run| serde_json::to_string(&run.summary).unwrap());
        assert_eq!(summary, expected);
        assert_eq!((learned(&ours), predicted(&ours)), (learned(&whole), predicted(&whole)));
        assert!(study.gather(&[&shares[0]]).is_err());
    }
}
