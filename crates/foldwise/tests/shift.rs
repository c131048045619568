//! `held-out-shift` on simulated cohorts: quiet when they are clean, and raised by each kind of shift.

use foldwise::{Code, Design, Field, Outcome, Spec, Study, Table};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

fn normal(random: &mut ChaCha8Rng) -> f64 {
    let mut uniform = || (f64::from(random.next_u32()) + 0.5) / 2_f64.powi(32);
    (-2.0 * uniform().ln()).sqrt() * (std::f64::consts::TAU * uniform()).cos()
}

/// The warning's message for a cohort whose cell in each row is `cell(row, a normal draw)`.
fn shift(
    rows: usize,
    width: usize,
    seed: u64,
    design: Design,
    cell: impl Fn(usize, f64) -> f64,
) -> Option<String> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let cells: Vec<f64> = (0..rows * width).map(|at| cell(at / width, normal(&mut random))).collect();
    let table =
        Table::from_rows((0..width).map(|j| Field::numeric(format!("x{j}"))).collect(), rows, cells).unwrap();
    let outcome =
        Outcome::from_labels(&(0..rows).map(|row| ["a", "b"][row % 2]).collect::<Vec<_>>()).unwrap();
    let run = Study::new(table, Spec::parse("none", "baseline").unwrap())
        .outcome(outcome)
        .design(design)
        .cv()
        .unwrap();
    run.summary
        .warnings
        .into_iter()
        .find(|warning| warning.code == Code::HeldOutShift)
        .map(|warning| warning.message)
}

#[test]
fn at_most_one_clean_cohort_in_a_hundred_is_flagged() {
    let mut flagged = Vec::new();
    for seed in 0..25 {
        for (rows, width) in [(20, 3), (40, 1_000), (100, 30), (2_000, 8)] {
            flagged.extend(shift(rows, width, seed, Design::default(), |_, z| z));
            flagged.extend(shift(rows, width, seed, Design::default(), |_, z| z.exp()));
        }
    }
    assert!(flagged.len() <= 2, "{flagged:#?}");
}

#[test]
fn each_kind_of_shift_is_named() {
    let holdout = || Design::holdout((0..100).map(|row| row < 20).collect());
    let message = |cell: fn(usize, f64) -> f64| shift(100, 50, 0, holdout(), cell).unwrap();
    assert!(message(|row, z| if row == 3 { z * 1e3 } else { z }).contains("row `4`"));
    assert!(message(|row, z| if row < 20 { z + 2.0 } else { z }).contains("moved"));
    assert!(message(|row, z| if row < 20 { z * 2.5 } else { z }).contains("by chance"));
}
