//! Tests the scores, the intervals and the permutation test on simulated cohorts, and prints the
//! tables in docs/reference/simulations.md.

use foldwise::{Design, Field, Outcome, Result, Spec, Study, Table};
use foldwise_benchmark::normal;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use rayon::prelude::*;

const COHORTS: u64 = 400;
const WIDTH: usize = 200;
const INFORMATIVE: usize = 10;
/// New subjects, on whom a cohort's final model gets its true score.
const FRESH: usize = 2_000;
/// The fewest that can give p = 0.05.
const PERMUTATIONS: usize = 19;
const STEPS: &str = "zscore, select(k=5|20)";
const MODEL: &str = "ridge(penalty=1|0.05)";

#[derive(Clone, Copy)]
struct Scenario {
    subjects: usize,
    visits: usize,
    /// How far a unit of the target moves each informative feature, in standard deviations.
    effect: f64,
    has_classes: bool,
}

impl Scenario {
    fn title(self) -> String {
        let visits = if self.visits > 1 { format!(" × {} visits", self.visits) } else { String::new() };
        format!(
            "{} subjects{visits}, {}",
            self.subjects,
            if self.has_classes { "two classes" } else { "numbers" }
        )
    }

    /// Normal features. With several visits, 80% of their variance is the subject's own.
    fn cohort(self, random: &mut ChaCha8Rng) -> Result<(Table, Outcome, Design)> {
        let (mut cells, mut target, mut groups) = (Vec::new(), Vec::new(), Vec::new());
        for subject in 0..self.subjects {
            let y = if self.has_classes { (subject % 2) as f64 } else { normal(random) };
            let signal = |column: usize| if column < INFORMATIVE { self.effect * y } else { 0.0 };
            let own: Vec<f64> =
                (0..WIDTH).map(|column| signal(column) + 0.8_f64.sqrt() * normal(random)).collect();
            for _ in 0..self.visits {
                cells.extend(own.iter().map(|level| level + 0.2_f64.sqrt() * normal(random)));
                target.push(y);
                groups.push(subject.to_string());
            }
        }
        let table = Table::from_rows(
            (0..WIDTH).map(|column| Field::numeric(format!("x{column}"))).collect(),
            target.len(),
            cells,
        )?;
        let outcome = match self.has_classes {
            true => Outcome::from_labels(&target.iter().map(f64::to_string).collect::<Vec<_>>())?,
            false => Outcome::from_numbers(target)?,
        };
        let design = Design::default().seed(random.next_u32().into());
        Ok((table, outcome, if self.visits > 1 { design.groups(groups) } else { design }))
    }

    /// The mean over cohorts of each figure that `measure` gives.
    fn average<const N: usize>(
        self,
        measure: impl Fn(Study, Design, &mut ChaCha8Rng) -> Result<[f64; N]> + Sync,
    ) -> Result<[f64; N]> {
        let one = |seed: u64| {
            let random = &mut ChaCha8Rng::seed_from_u64(seed);
            let (table, outcome, design) = self.cohort(random)?;
            let study = Study::new(table, Spec::parse(STEPS, MODEL)?).outcome(outcome).checks(false);
            measure(study.design(design.clone()), design, random)
        };
        let all = (0..COHORTS).into_par_iter().map(one).collect::<Result<Vec<_>>>()?;
        Ok(std::array::from_fn(|at| all.iter().map(|figures| figures[at]).sum::<f64>() / all.len() as f64))
    }

    fn on_noise(self) -> Result<String> {
        let [auc, rejected] = self.average(|study, design, _| {
            let summary = study.design(design.repeats(1)).permutations(PERMUTATIONS).cv()?.summary;
            let p = summary.permutation.and_then(|test| test.p).unwrap_or(f64::NAN);
            Ok([summary.scores[&summary.metric].value().unwrap_or(f64::NAN), f64::from(p <= 0.05)])
        })?;
        Ok(format!("| {} | {auc:.3} | {:.1}% |", self.title(), 100.0 * rejected))
    }

    fn with_signal(self) -> Result<String> {
        let [truth, estimate, covered, width] = self.average(|study, _, random| {
            let (summary, fitted) = (study.cv()?.summary, study.fit()?.output);
            let (table, outcome, _) = Self { subjects: FRESH, visits: 1, ..self }.cohort(random)?;
            let predicted = fitted.predict(&table)?.output;
            let values: Vec<f64> =
                (0..FRESH).map(|row| *predicted.values(row).last().unwrap_or(&f64::NAN)).collect();
            let truth = if self.has_classes {
                auc(&values, outcome.values())
            } else {
                rmse(&values, outcome.values())
            };
            let score = summary.scores[&summary.metric];
            let [estimate, low, high] =
                [score.value(), score.low, score.high].map(|value| value.unwrap_or(f64::NAN));
            Ok([truth, estimate, f64::from(low <= truth && truth <= high), high - low])
        })?;
        let metric = if self.has_classes { "AUC" } else { "RMSE" };
        Ok(format!(
            "| {} | {} | {metric} {truth:.3} | {estimate:.3} | {width:.2} | {:.1}% |",
            self.title(),
            self.effect,
            100.0 * covered
        ))
    }
}

/// From the ranks, for two classes of one size.
fn auc(values: &[f64], classes: &[f64]) -> f64 {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (ranks, half) =
        (order.iter().zip(1..).map(|(&row, rank)| classes[row] * f64::from(rank)), values.len() as f64 / 2.0);
    (ranks.sum::<f64>() - half * (half + 1.0) / 2.0) / (half * half)
}

fn rmse(values: &[f64], truth: &[f64]) -> f64 {
    (values.iter().zip(truth).map(|(value, truth)| (value - truth).powi(2)).sum::<f64>()
        / values.len() as f64)
        .sqrt()
}

fn main() -> Result<()> {
    let classes = |subjects, visits, effect| Scenario { subjects, visits, effect, has_classes: true };
    let numbers = |subjects, effect| Scenario { subjects, visits: 1, effect, has_classes: false };
    println!("| Noise | Mean AUC | Rejected at 0.05 |\n|---|---|---|");
    for scenario in [classes(40, 1, 0.0), classes(24, 2, 0.0)] {
        println!("{}", scenario.on_noise()?);
    }
    println!(
        "\n| Signal | Effect | True score | Mean estimate | Interval's width | Covered |\n|---|---|---|---|---|---|"
    );
    let scenarios = [
        classes(40, 1, 0.5),
        classes(40, 1, 1.0),
        classes(120, 1, 0.4),
        classes(120, 1, 0.8),
        classes(40, 2, 0.7),
    ];
    for scenario in scenarios.into_iter().chain([numbers(40, 0.5), numbers(120, 0.3)]) {
        println!("{}", scenario.with_signal()?);
    }
    Ok(())
}
