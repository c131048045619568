//! Small simulated tables, and ways to spoil them.

use crate::kernel::random::{Purpose, Random};
use crate::{Column, Field, Outcome, Table};

pub const ROWS: usize = 52;
/// After several steps of a survival curve, at its first, and before it.
const HORIZONS: [f64; 3] = [4.0, 1.0, 0.5];

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Numbers,
    Two,
    Three,
    Survival,
}

#[derive(Clone)]
pub struct Sample {
    pub columns: Vec<(String, Column)>,
    /// A number, a class's number, or a time, which is negative if it was censored.
    pub truth: Vec<f64>,
    weights: Option<Vec<f64>>,
    target: Target,
    has_blocks: bool,
    has_dates: bool,
}

impl Sample {
    /// Positive, skewed and complete, so that every step takes it and summaries stay shared.
    fn numeric(width: usize, target: Target) -> Self {
        let mut random = Random::new(7, Purpose::Folds, [width, 0]);
        let mut truth: Vec<f64> =
            (0..ROWS).map(|row| (row / 2 % if target == Target::Two { 2 } else { 3 }) as f64).collect();
        if target == Target::Numbers {
            truth.iter_mut().for_each(|value| *value += random.normal());
        }
        let mut column = |j: usize| {
            let cell =
                |truth: &f64| (random.normal() + truth * f64::from(j < 3)).exp() * 10_f64.powi(j as i32 % 3);
            (format!("x{j}"), Column::Numbers(truth.iter().map(cell).collect()))
        };
        let mut columns: Vec<_> = (0..width).map(&mut column).collect();
        columns[3].0 = "age".into();
        if target == Target::Survival {
            // Whole numbers, so that many are tied.
            for (row, risk) in truth.iter_mut().enumerate() {
                let time = (9.0 * -(1.0 - random.uniform()).ln() / (0.4 * *risk).exp()).floor() + 1.0;
                *risk = if row % 4 == 1 { -time } else { time };
            }
        }
        Self { columns, truth, weights: None, target, has_blocks: false, has_dates: false }
    }

    /// More columns than rows.
    pub fn wide(target: Target) -> Self {
        let mut sample = Self::numeric(60, target);
        sample.columns[4].0 = "batch".into();
        sample
    }

    /// Numbers, some missing and some mostly equal, and text with rare and missing levels.
    pub fn mixed(target: Target) -> Self {
        let mut sample = Self::numeric(4, target);
        let gaps = (0..ROWS).map(|row| if row % 7 == 3 { f64::NAN } else { 1.0 + (row * row % 23) as f64 });
        let sparse = (0..ROWS).map(|row| if row % 9 == 4 { 2.0 + row as f64 } else { 1.0 });
        let levels = (0..ROWS).map(|row| ["m", "f", "m", "", "x", "f", "m"][row % 7].to_owned());
        let rare = (0..ROWS).map(|row| if row == 5 { "rare" } else { ["p", "q", "q"][row % 3] }.to_owned());
        sample.columns.insert(1, ("text1".into(), Column::Text(levels.collect())));
        sample.columns.push(("gaps1".into(), Column::Numbers(gaps.collect())));
        sample.columns.push(("sparse".into(), Column::Numbers(sparse.collect())));
        sample.columns.push(("batch".into(), Column::Text(rare.collect())));
        sample
    }

    /// Text with so many levels that their indicators are stored as codes.
    pub fn coded(target: Target) -> Self {
        let mut sample = Self::numeric(4, target);
        for (name, levels) in [("site", 41), ("ward", 23)] {
            let level = |row: usize| if row == 9 { String::new() } else { format!("l{}", row * 5 % levels) };
            sample.columns.insert(1, (name.into(), Column::Text((0..ROWS).map(level).collect())));
        }
        sample
    }

    /// The column `batch` holds two batches, which every training set has.
    pub fn in_batches(mut self) -> Self {
        let batches = (0..ROWS).map(|row| ["p", "q", "q"][row % 3].to_owned()).collect();
        self.columns.iter_mut().find(|(name, _)| name == "batch").unwrap().1 = Column::Text(batches);
        self
    }

    /// `age` is on a sheet, and the columns from `x30` on are the block `second`.
    pub fn in_blocks(self) -> Self {
        Self { has_blocks: true, ..self }
    }

    /// `x1` holds dates.
    pub fn with_dates(mut self) -> Self {
        if let Some((_, Column::Numbers(cells))) = self.columns.iter_mut().find(|(name, _)| name == "x1") {
            cells.iter_mut().for_each(|cell| *cell = (*cell * 1e8).round() - 1e9);
        }
        Self { has_dates: true, ..self }
    }

    pub fn table(&self) -> Table {
        let table = Table::from_columns(self.columns.clone()).unwrap();
        let placed = |field: &Field| match field.name().strip_prefix('x').map(str::parse) {
            _ if self.has_dates => {
                if field.name() == "x1" {
                    Field::date("x1")
                } else {
                    field.clone()
                }
            }
            _ if field.name() == "age" => field.clone().in_block("sheet"),
            Some(Ok(30..)) => field.clone().in_block("second"),
            _ => field.clone(),
        };
        if self.has_blocks || self.has_dates {
            table.with_cells(table.fields().map(placed).collect(), table.to_matrix().unwrap())
        } else {
            table
        }
    }

    pub fn weighted(self) -> Self {
        let weights = (0..self.truth.len()).map(|row| 0.3 + (row * row % 11) as f64 / 3.0);
        Self { weights: Some(weights.collect()), ..self }
    }

    pub fn outcome(&self) -> Outcome {
        match &self.weights {
            Some(weights) => self.unweighted_outcome().with_weights(weights.clone()).unwrap(),
            None => self.unweighted_outcome(),
        }
    }

    fn unweighted_outcome(&self) -> Outcome {
        if self.target == Target::Numbers {
            return Outcome::from_numbers(self.truth.clone()).unwrap();
        }
        if self.target == Target::Survival {
            let (times, events) = self.truth.iter().map(|&time| (time.abs(), time > 0.0)).unzip();
            let outcome = Outcome::from_survival(times, events).unwrap();
            // A subset of a row or two may end before a horizon.
            let horizons: Vec<f64> =
                HORIZONS.into_iter().filter(|&time| time <= outcome.last_time()).collect();
            return outcome.with_horizons(&horizons).unwrap();
        }
        let names = &["a", "b", "c"][..if self.target == Target::Two { 2 } else { 3 }];
        let labels: Vec<&str> =
            self.truth.iter().map(|&class| if class.is_nan() { "" } else { names[class as usize] }).collect();
        Outcome::among(Outcome::from_labels(names).unwrap().classes().unwrap(), &labels).unwrap()
    }

    /// A sample that physically holds only these rows.
    pub fn take(&self, rows: &[usize]) -> Self {
        let column = |(name, column): &(String, Column)| match column {
            Column::Numbers(cells) => {
                (name.clone(), Column::Numbers(rows.iter().map(|&row| cells[row]).collect()))
            }
            Column::Text(cells) => {
                (name.clone(), Column::Text(rows.iter().map(|&row| cells[row].clone()).collect()))
            }
        };
        let own = |values: &Vec<f64>| rows.iter().map(|&row| values[row]).collect();
        let (truth, weights) = (own(&self.truth), self.weights.as_ref().map(own));
        Self { columns: self.columns.iter().map(column).collect(), truth, weights, ..*self }
    }

    /// Sets every feature of these rows to `number` or `text`, and changes their outcomes and any weights. The
    /// second of them, if there is one, loses its outcome altogether.
    pub fn poisoned(&self, rows: &[usize], number: f64, text: &str) -> Self {
        let mut sample = self.clone();
        for &row in rows {
            for (_, column) in &mut sample.columns {
                match column {
                    Column::Numbers(cells) => cells[row] = number,
                    Column::Text(cells) => cells[row] = text.to_owned(),
                }
            }
            sample.truth[row] = match self.target {
                Target::Numbers => 1e300,
                Target::Two | Target::Three => f64::from(self.truth[row] == 0.0),
                Target::Survival => -self.truth[row].signum() * [1e300, 0.25][row % 2],
            };
            sample.weights.iter_mut().for_each(|weights| weights[row] = number.max(1e-300));
        }
        rows.get(1).into_iter().for_each(|&row| sample.truth[row] = f64::NAN);
        sample
    }

    /// Adds a constant column and an empty one of each kind.
    pub fn with_degenerate_columns(mut self) -> Self {
        let rows = self.truth.len();
        self.columns.insert(0, ("constant".into(), Column::Numbers(vec![0.1; rows])));
        self.columns.insert(2, ("empty1".into(), Column::Numbers(vec![f64::NAN; rows])));
        if self.columns.iter().any(|(_, column)| matches!(column, Column::Text(_))) {
            self.columns.push(("same".into(), Column::Text(vec!["only".into(); rows])));
            self.columns.push(("blank".into(), Column::Text(vec![String::new(); rows])));
        }
        self
    }
}
