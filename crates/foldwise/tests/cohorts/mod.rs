//! Simulated clinical cohorts with one row a person and no fault, but full of columns that look like one.

use foldwise::{Column, Design, Outcome, Table};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

pub struct Random(ChaCha8Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    pub fn uniform(&mut self) -> f64 {
        (f64::from(self.0.next_u32()) + 0.5) / 2_f64.powi(32)
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// One of `count` categories, the first of which are by far the commonest.
    fn category(&mut self, count: usize) -> usize {
        ((count + 1) as f64).powf(self.uniform()) as usize - 1
    }
}

struct Person {
    /// It drives the target, the measurements and most of the clinical columns.
    severity: f64,
    site: usize,
    job: usize,
}

/// A clinical column: its usual name, and a person's value.
type Clinical = (&'static str, fn(&Person, &mut Random) -> String);

const CLINICAL: [Clinical; 12] = [
    ("tau", |person, random| format!("{:.0}", (3.5 + 0.5 * person.severity + 0.1 * random.normal()).exp())),
    ("crp", |person, random| match (0.7 * person.severity + 0.4 * random.normal()).exp() {
        ..0.5 => "<0.5".to_owned(),
        value => format!("{value:.1}"),
    }),
    ("os_months", |person, random| {
        format!("{:.0}", (-30.0 * random.uniform().ln() * (-person.severity).exp()).min(120.0))
    }),
    ("cost", |person, random| format!("{:.0}0", (3.0 + 0.5 * person.severity + 0.2 * random.normal()).exp())),
    ("nodes", |person, random| format!("{:.0}", (2.0 + 0.6 * person.severity + 0.3 * random.normal()).exp())),
    ("age", |person, random| format!("{:.0}", 60.0 + 6.0 * person.severity + 8.0 * random.normal())),
    ("title", |person, _| format!("Officer {} {}", letters(person.job / 3), "I".repeat(person.job % 3 + 1))),
    ("tss", |person, _| site_code(person.site)),
    ("hospital_id", |person, _| (100 + person.site).to_string()),
    ("enrolled", |_, random| format!("2020-0{}-{}", 1 + random.below(3), 10 + random.below(19))),
    ("receptor", |_, random| random.pick(&["0", "1", "", "", "", "", "", ""]).to_owned()),
    ("icd", |person, random| format!("C{}", (50.0 + 5.0 * person.severity + 4.0 * random.normal()) as i32)),
];

fn letters(number: usize) -> String {
    [number / 26 % 26, number % 26].iter().map(|&letter| char::from(b'A' + letter as u8)).collect()
}

fn site_code(site: usize) -> String {
    format!("{}{}", &letters(site / 10)[1..], site % 10)
}

/// A study's rows, and as many new rows from the same population.
pub struct Cohort {
    pub table: Table,
    pub outcome: Outcome,
    pub design: Design,
    pub new: Table,
}

impl Cohort {
    pub fn new(rows: usize, seed: u64) -> Self {
        let random = &mut Random::new(seed);
        let (sites, jobs) = (rows / random.pick(&[3, 6, 12]), rows / random.pick(&[2, 5]));
        let are_sites_even = random.below(4) == 0;
        let person = |_| Person {
            severity: random.normal(),
            site: if are_sites_even { random.below(sites) } else { random.category(sites) },
            job: random.category(jobs),
        };
        let mut people: Vec<Person> = (0..2 * rows).map(person).collect();
        // A table is often sorted by something.
        match random.below(4) {
            0 => people[..rows].sort_by_key(|person| person.site),
            1 => people[..rows].sort_by(|a, b| a.severity.total_cmp(&b.severity)),
            _ => {}
        }

        let mut design = Design::default().repeats(1);
        let mut columns = Vec::new();
        for (number, (name, value)) in CLINICAL.into_iter().enumerate() {
            let values: Vec<String> = people.iter().map(|person| value(person, random)).collect();
            // Half of the names say nothing, so that the values alone must clear the column.
            let name = if random.below(2) == 0 { name.to_owned() } else { format!("v{number}") };
            match random.below(3) {
                0 => columns.push((name, typed(values))),
                1 => design = design.annotation(&name, &values[..rows]),
                _ => {}
            }
        }
        columns.extend(measurements(&people, sites, random));

        let form = random.below(3);
        let id = |(row, person): (usize, &Person)| match form {
            0 => format!("TCGA-{}-A{row:03}-01", site_code(person.site)),
            1 => format!("{}-{row:04}", site_code(person.site)),
            _ => format!("plate{}_{}{}", row / 96, &letters(row % 8)[1..], row / 8 % 12),
        };
        let ids: Vec<String> = people.iter().enumerate().map(id).collect();
        let [table, new] = [0..rows, rows..2 * rows].map(|span| {
            let part = |column: &Column| match column {
                Column::Numbers(values) => Column::Numbers(values[span.clone()].to_vec()),
                Column::Text(values) => Column::Text(values[span.clone()].to_vec()),
                _ => unreachable!(),
            };
            let table =
                Table::from_columns(columns.iter().map(|(name, column)| (name.as_str(), part(column))));
            table.unwrap().with_ids(ids[span.clone()].to_vec()).unwrap()
        });
        Self { table, outcome: outcome(&people[..rows], jobs, random), design, new }
    }
}

fn typed(values: Vec<String>) -> Column {
    let number = |text: &String| if text.is_empty() { Some(f64::NAN) } else { text.parse().ok() };
    values.iter().map(number).collect::<Option<_>>().map_or(Column::Text(values), Column::Numbers)
}

/// Correlated features with a small effect of the site, which may be skewed, rounded or have gaps.
fn measurements(people: &[Person], sites: usize, random: &mut Random) -> Vec<(String, Column)> {
    let (width, loading) = (random.pick(&[3, 10, 40]), random.pick(&[0.3, 1.0]));
    let (is_skewed, step, gaps) =
        (random.below(2) == 0, random.pick(&[1e-4, 0.1]), random.pick(&[0.0, 0.02, 0.2]));
    let column = |number: usize| {
        let effects: Vec<f64> = (0..sites).map(|_| 0.3 * random.normal()).collect();
        let value = |person: &Person| {
            let value = 5.0 + loading * person.severity + effects[person.site] + random.normal();
            let value = if is_skewed { (value / 2.0).exp() } else { value };
            if random.uniform() < gaps { f64::NAN } else { (value / step).round() * step }
        };
        (format!("x{number}"), Column::Numbers(people.iter().map(value).collect()))
    };
    (0..width).map(column).collect()
}

/// Classes or a number that follow severity, or a salary that the job all but settles.
fn outcome(people: &[Person], jobs: usize, random: &mut Random) -> Outcome {
    let risks: Vec<f64> = people.iter().map(|person| person.severity + 0.7 * random.normal()).collect();
    let mut sorted = risks.clone();
    sorted.sort_by(f64::total_cmp);
    let classes = |names: &[&'static str], shares: &[f64]| {
        let is_past = |risk: f64, share: f64| risk >= sorted[(share * risks.len() as f64) as usize];
        let class = |&risk: &f64| names[shares.iter().filter(|&&share| is_past(risk, share)).count()];
        Outcome::from_labels(&risks.iter().map(class).collect::<Vec<_>>())
    };
    match random.below(5) {
        0 => classes(&["control", "disease"], &[0.5]),
        1 => classes(&["no", "yes"], &[0.75]),
        2 => classes(&["I", "II", "III"], &[0.4, 0.7]),
        3 => Outcome::from_numbers(risks),
        _ => {
            let pay: Vec<f64> = (0..jobs).map(|_| random.normal()).collect();
            Outcome::from_numbers(
                people.iter().map(|person| pay[person.job] + 0.2 * random.normal()).collect(),
            )
        }
    }
    .unwrap()
}
