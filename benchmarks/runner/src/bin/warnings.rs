//! Counts the warnings on simulated cohorts, clean and faulty, for docs/reference/warnings.md.

use std::collections::BTreeMap;

use foldwise::{Code, Design, Field, Outcome, Result, Spec, Study, Table};
use foldwise_benchmark::normal;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use rayon::prelude::*;

const COHORTS: u64 = 400;

/// Two equal classes, which move the first five features by half a standard deviation.
struct Cohort {
    cells: Vec<Vec<f64>>,
    ids: Vec<String>,
    batches: Vec<String>,
    random: ChaCha8Rng,
}

impl Cohort {
    fn new([rows, width]: [usize; 2], seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut cell =
            |row: usize, column: usize| normal(&mut random) + 0.5 * f64::from(column < 5 && row % 2 == 1);
        let cells = (0..rows).map(|row| (0..width).map(|column| cell(row, column)).collect()).collect();
        // Ids and batches have a structure, which has nothing to do with the values.
        let ids = (0..rows).map(|row| format!("rack{}_{row}", row / 3)).collect();
        let batches = (0..rows).map(|_| (normal(&mut random) as i32).to_string()).collect();
        Self { cells, ids, batches, random }
    }

    fn codes(self) -> Result<Vec<Code>> {
        let fields = (0..self.cells[0].len()).map(|column| Field::numeric(format!("x{column}"))).collect();
        let labels: Vec<&str> = (0..self.cells.len()).map(|row| ["a", "b"][row % 2]).collect();
        let table = Table::from_rows(fields, labels.len(), self.cells.concat())?.with_ids(self.ids)?;
        let study =
            Study::new(table, Spec::parse("zscore", "centroid")?).outcome(Outcome::from_labels(&labels)?);
        let run = study.design(Design::default().batch("batch", &self.batches)).cv()?;
        Ok(run.summary.warnings.iter().map(|warning| warning.code).collect())
    }
}

/// The codes that each cohort raises, once `change` is made to it.
fn simulate(shape: [usize; 2], change: impl Fn(&mut Cohort) + Sync) -> Result<Vec<Vec<Code>>> {
    let one = |seed: u64| {
        let mut cohort = Cohort::new(shape, seed);
        change(&mut cohort);
        cohort.codes()
    };
    (0..COHORTS).into_par_iter().map(one).collect()
}

fn percent(count: usize) -> String {
    format!("{:.1}%", 100.0 * count as f64 / COHORTS as f64)
}

fn clean(shape: [usize; 2], is_skewed: bool) -> Result<String> {
    let all = simulate(shape, |cohort| {
        cohort.cells.iter_mut().flatten().filter(|_| is_skewed).for_each(|cell| *cell = cell.exp());
    })?;
    let mut counts = BTreeMap::<Code, usize>::new();
    all.iter().flatten().for_each(|&code| *counts.entry(code).or_default() += 1);
    let crushed = counts.remove(&Code::OutlierCrush).unwrap_or(0);
    let any = all.iter().filter(|codes| codes.iter().any(|&code| code != Code::OutlierCrush)).count();
    let which: Vec<String> =
        counts.iter().map(|(code, count)| format!("`{}` {count}", code.name())).collect();
    let ([rows, width], values) = (shape, if is_skewed { "log-normal, σ = 1" } else { "normal" });
    Ok(format!(
        "| {rows} × {width} | {values} | {} | {} | {} |",
        percent(any),
        which.join(", "),
        percent(crushed)
    ))
}

/// Three rows a subject, whose own level has this share of each feature's variance.
fn share_subjects(cohort: &mut Cohort, share: f64) {
    for rows in cohort.cells.chunks_mut(3) {
        for column in 0..rows[0].len() {
            let level = normal(&mut cohort.random) * share.sqrt();
            rows.iter_mut().for_each(|row| row[column] = level + row[column] * (1.0 - share).sqrt());
        }
    }
}

/// Two batches, in which this share of the rows follow their class.
fn confound(cohort: &mut Cohort, share: f64) {
    let following = (share * cohort.cells.len() as f64) as usize;
    cohort.batches =
        (0..cohort.cells.len()).map(|row| ((row + usize::from(row >= following)) % 2).to_string()).collect();
}

fn copy_target(cohort: &mut Cohort, noise: f64) {
    cohort
        .cells
        .iter_mut()
        .enumerate()
        .for_each(|(row, cells)| cells[9] = (row % 2) as f64 + noise * cells[9]);
}

fn main() -> Result<()> {
    println!(
        "| Rows × features | Values | Any but `outlier-crush` | Which | `outlier-crush` |\n|---|---|---|---|---|"
    );
    for shape in [[20, 3], [40, 2_000], [100, 30], [5_000, 10]] {
        println!("{}\n{}", clean(shape, false)?, clean(shape, true)?);
    }
    type Fault = (Code, &'static str, fn(&mut Cohort));
    let faults: [Fault; 7] = [
        (Code::UngroupedSubjects, "Subjects, seen only in the ids, have 40% of the variance", |c| {
            share_subjects(c, 0.4)
        }),
        (Code::UngroupedSubjects, "The same with 60%", |c| share_subjects(c, 0.6)),
        (Code::BatchConfounded, "65% of rows are in their class's batch", |c| confound(c, 0.65)),
        (Code::BatchConfounded, "The same with 75%", |c| confound(c, 0.75)),
        (Code::TargetTwin, "A feature is the 0/1 target plus noise of sd 0.1", |c| copy_target(c, 0.1)),
        (Code::TargetTwin, "The same with sd 0.2", |c| copy_target(c, 0.2)),
        (Code::DuplicateRows, "One row is repeated", |c| c.cells[2] = c.cells[0].clone()),
    ];
    println!("\n| Warning | Fault | Raised |\n|---|---|---|");
    for (code, fault, change) in faults {
        let raised = simulate([60, 30], change)?.iter().filter(|codes| codes.contains(&code)).count();
        println!("| `{}` | {fault} | {} |", code.name(), percent(raised));
    }
    Ok(())
}
