//! Warnings on simulated cohorts: quiet when they are clean, and raised by each kind of shift.

use foldwise::{Code, Design, Field, Outcome, Spec, Study, Table, Warning};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

fn normal(random: &mut ChaCha8Rng) -> f64 {
    let mut uniform = || (f64::from(random.next_u32()) + 0.5) / 2_f64.powi(32);
    (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos()
}

/// The warnings on a cohort whose cell in each row is `cell(row, a normal draw)`.
fn warnings(
    [rows, width]: [usize; 2],
    seed: u64,
    design: Design,
    cell: impl Fn(usize, f64) -> f64,
) -> Vec<Warning> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let cells: Vec<f64> = (0..rows * width).map(|at| cell(at / width, normal(&mut random))).collect();
    let fields = (0..width).map(|j| Field::numeric(format!("x{j}"))).collect();
    let ids = (0..rows).map(|row| format!("rack{}_{row}", row / 3)).collect();
    let table = Table::from_rows(fields, rows, cells).unwrap().with_ids(ids).unwrap();
    let outcome =
        Outcome::from_labels(&(0..rows).map(|row| ["a", "b"][row % 2]).collect::<Vec<_>>()).unwrap();
    let batches: Vec<String> = (0..rows).map(|_| (random.next_u32() % 4).to_string()).collect();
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
