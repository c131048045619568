//! Warnings on simulated cohorts: quiet when they are clean, and raised by each kind of shift.

mod cohorts;

use std::collections::BTreeMap;

use foldwise::{Code, Design, Field, Outcome, Spec, Study, Table, Warning};
use rayon::prelude::*;

use crate::cohorts::{Cohort, Random};

/// The warnings on a cohort whose cell in each row is `cell(row, a normal draw)`.
fn warnings(
    [rows, width]: [usize; 2],
    seed: u64,
    design: Design,
    cell: impl Fn(usize, f64) -> f64,
) -> Vec<Warning> {
    let mut random = Random::new(seed);
    let cells: Vec<f64> = (0..rows * width).map(|at| cell(at / width, random.normal())).collect();
    let fields = (0..width).map(|j| Field::numeric(format!("x{j}"))).collect();
    let ids = (0..rows).map(|row| format!("rack{}_{row}", row / 3)).collect();
    let table = Table::from_rows(fields, rows, cells).unwrap().with_ids(ids).unwrap();
    let outcome =
        Outcome::from_labels(&(0..rows).map(|row| ["a", "b"][row % 2]).collect::<Vec<_>>()).unwrap();
    let batches: Vec<String> = (0..rows).map(|_| random.below(4).to_string()).collect();
    let study = Study::new(table, Spec::parse("zscore", "centroid").unwrap()).outcome(outcome);
    study.design(design.batch("plate", &batches)).cv().unwrap().summary.warnings
}

#[test]
fn at_most_ten_clean_cohorts_in_two_hundred_raise_a_warning() {
    let mut raised = Vec::new();
    for seed in 0..25 {
        for shape in [[20, 3], [40, 1_000], [100, 30], [2_000, 8]] {
            raised.extend(warnings(shape, seed, Design::default(), |_, z| z));
            raised.extend(warnings(shape, seed, Design::default(), |_, z| z.exp()));
        }
    }
    raised.retain(|warning| warning.code != Code::OutlierCrush);
    let shifts = raised.iter().filter(|warning| warning.code == Code::HeldOutShift).count();
    assert!(raised.len() <= 10 && shifts <= 2, "{raised:#?}");
}

/// The warnings of a study of a clinical cohort and of its predictions for new rows, which are all false.
fn false_alarms(rows: usize, seed: u64) -> Vec<Warning> {
    // These state a fact about the table, which is as true of a clean cohort.
    let facts = [
        Code::OutlierCrush,
        Code::UnseenCategory,
        Code::ConstantInTraining,
        Code::OneSidedPredictions,
        Code::UndefinedScore,
    ];
    let Cohort { table, outcome, design, new } = Cohort::new(rows, seed);
    let spec = Spec::parse("impute, onehot, zscore", "ridge(penalty=1)").unwrap();
    let study = Study::new(table, spec).outcome(outcome).design(design);
    let mut warnings = study.cv().unwrap().summary.warnings;
    warnings.extend(study.fit().unwrap().output.predict(&new).unwrap().warnings);
    warnings.retain(|warning| !facts.contains(&warning.code));
    warnings
}

/// `FOLDWISE_COHORTS` gives another number of cohorts of each size, for docs/reference/warnings.md.
#[test]
fn under_two_in_a_hundred_clinical_cohorts_raise_a_false_alarm() {
    let each = std::env::var("FOLDWISE_COHORTS").map_or(60, |count| count.parse().unwrap());
    let sizes = [30, 60, 150, 400];
    let mut alarmed = Vec::new();
    for rows in sizes {
        let seeds = (0..each).into_par_iter().map(|number| (number * 1_000 + rows) as u64);
        let raised: Vec<_> =
            seeds.map(|seed| false_alarms(rows, seed)).filter(|all| !all.is_empty()).collect();
        let mut counts = BTreeMap::<&str, usize>::new();
        raised.iter().flatten().for_each(|warning| *counts.entry(warning.code.name()).or_default() += 1);
        println!("{rows} rows: {} of {each} cohorts, {counts:?}", raised.len());
        alarmed.extend(raised);
    }
    let messages: Vec<&str> = alarmed.iter().flatten().map(|warning| warning.message.as_str()).collect();
    assert!(50 * alarmed.len() < each * sizes.len(), "{messages:#?}");
}

#[test]
fn each_kind_of_shift_is_named() {
    let holdout = || Design::holdout((0..100).map(|row| row < 20).collect());
    let message = |cell: fn(usize, f64) -> f64| {
        let mut all = warnings([100, 50], 0, holdout(), cell).into_iter();
        all.find(|warning| warning.code == Code::HeldOutShift).unwrap().message
    };
    assert!(message(|row, z| if row == 3 { z * 1e3 } else { z }).contains("row `rack1_3`"));
    assert!(message(|row, z| if row < 20 { z + 2.0 } else { z }).contains("moved"));
    assert!(message(|row, z| if row < 20 { z * 2.5 } else { z }).contains("by chance"));
}
