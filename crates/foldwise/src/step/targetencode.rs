//! Target encoding, cross-fitted on the training rows (Micci-Barreca 2001).

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{About, CrossFit, Derive, Plan, Step, Takes, Traits, Writer, levels};
use crate::catalog::{Entry, Kind, Setting};
use crate::formula::{Draft, Term};
use crate::kernel::Matrix;
use crate::kernel::random::Seed;
use crate::kernel::vector::{mean, unit_of};
use crate::learned::{Learned, Scope};
use crate::split::{Rows, Split};
use crate::summary::{ByLevel, tally};
use crate::table::{Columns, Field, Outcome, Table, TargetKind};
use crate::training::Training;
use crate::warning::{Finding, Unseen};
use crate::{Error, Result};

pub(super) const TARGETENCODE: Entry<dyn Step> = Entry {
    name: "targetencode",
    summary: "Replace each level of a text column by its shrunken mean target",
    phrase: "cross-fitted target encoding of categorical features",
    explanation: About {
        formula: "(n × the level's mean + m × the overall mean) / (n + m), for a level of n training rows. m is \
            `smooth`, or under `auto`, the level's variance over the overall variance, as in scikit-learn's \
            `TargetEncoder`. Two classes count as 0 and 1, and more give a column each, named `COLUMN_CLASS`. An empty \
            cell is a level, and one that training never saw gets the overall mean. A training row must not see its own \
            outcome, so the training rows are divided into `folds`, and each gets its value from the others. Those folds \
            keep groups together and time in order. With groups or times, a row whose level is not in the others gets \
            the overall mean, as the earliest rows do. Training rows of one group or one time cannot be divided, and are \
            refused. It takes no survival times.",
        learns: "From the training outcomes too: the `overall` mean, and `encoding:LEVEL`, which held-out and new rows get.",
        shape: "The column becomes numbers on the target's scale.",
        outliers: "An extreme target moves its level, so use steps on the target if it is skewed.",
        choose: "For text with dozens to thousands of levels, above all before trees. `transform` gives every row the \
            values for new rows, so to train a model elsewhere, use `prepare`.",
    },
    settings: &[
        Setting::new(
            "smooth",
            "auto",
            Kind::NumberOrAuto,
            "the number of rows that the overall mean counts for",
        ),
        Setting::new("folds", "5", Kind::Count(2, 100), "the folds in which training rows are encoded"),
    ],
    build: |settings| {
        Ok(Arc::new(TargetEncode {
            smooth: settings.optional_number("smooth"),
            folds: settings.number("folds") as usize,
        }))
    },
};

struct TargetEncode {
    smooth: Option<f64>,
    folds: usize,
}

/// What is averaged, in a unit in which its squares neither overflow nor vanish.
struct Response {
    /// Its class, if there are more than two.
    class: Option<String>,
    values: Vec<f64>,
    unit: f64,
}

fn responses(outcome: &Outcome) -> Result<Vec<Response>> {
    let of_class = |class: usize, name: Option<&String>| {
        let values = outcome.values().iter().map(|&value| f64::from(value == class as f64)).collect();
        Response { class: name.cloned(), values, unit: 1.0 }
    };
    match outcome.kind() {
        TargetKind::Numbers => {
            let unit = unit_of(outcome.values());
            Ok(vec![Response {
                class: None,
                values: outcome.values().iter().map(|value| value / unit).collect(),
                unit,
            }])
        }
        TargetKind::Classes(classes) => Ok(match classes.positive() {
            Some(positive) => vec![of_class(positive, None)],
            None => {
                classes.names().iter().enumerate().map(|(class, name)| of_class(class, Some(name))).collect()
            }
        }),
        TargetKind::Survival(_) => {
            Err(Error::new("it cannot average survival times").cure("use onehot(max_levels=30)"))
        }
    }
}

fn parameter_name(class: Option<&str>) -> String {
    class.map_or("encoding".to_owned(), |class| format!("encoding:{class}"))
}

#[derive(Default, Clone, Copy)]
struct Sums {
    rows: f64,
    total: f64,
    squares: f64,
}

/// The rows of one fold, and those that they are encoded from.
struct Fold {
    held_out: Vec<usize>,
    others: Vec<usize>,
}

impl Fold {
    /// Its rows whose level the others have too.
    fn shared<'a>(&'a self, field: &Field, cells: &'a [f64]) -> impl Iterator<Item = usize> + use<'a> {
        let mut is_seen = ByLevel::new(field, |_| false);
        self.others.iter().for_each(|&row| *is_seen.of_mut(cells[row]) = true);
        self.held_out.iter().copied().filter(move |&row| *is_seen.of(cells[row]))
    }
}

impl TargetEncode {
    fn split(&self, rows: &Rows, seed: Seed) -> Result<Split> {
        rows.inner_folds(self.folds, &mut seed.stream())
    }

    fn folds(&self, training: &Training) -> Result<Vec<Fold>> {
        let split = self.split(training.rows(), training.seed())?;
        let fold = |fold: usize| Fold {
            held_out: split.held_out[fold].clone(),
            others: split.training(fold, training.rows().len()),
        };
        Ok((0..split.len()).map(fold).collect())
    }

    /// Reports the columns in which each level lies within one group or span of time.
    fn nested(&self, training: &Training) -> Result<Option<Finding>> {
        if training.rows().are_independent() {
            return Ok(None);
        }
        let folds = self.folds(training)?;
        let table = training.table();
        let names = table.map_columns(|column, cells| {
            let field = &table.columns()[column];
            let is_nested = folds.iter().all(|fold| fold.shared(field, cells).next().is_none());
            (is_nested && !folds.is_empty()).then(|| field.shared_name())
        });
        Ok(Finding::about(Finding::NestedLevels, names.into_iter().flatten()))
    }

    /// Each level's value, from these `rows` of its column alone.
    fn encode(&self, field: &Field, cells: &[f64], response: &Response, rows: &[usize]) -> ByLevel<f64> {
        let own: Vec<f64> = rows.iter().map(|&row| response.values[row]).collect();
        let overall = mean(&own);
        let mut sums = ByLevel::new(field, |_| Sums::default());
        for (&row, value) in rows.iter().zip(&own) {
            let level = sums.of_mut(cells[row]);
            level.rows += 1.0;
            level.total += value - overall;
        }
        for (&row, value) in rows.iter().zip(&own) {
            let level = sums.of_mut(cells[row]);
            level.squares += (value - overall - level.total / level.rows).powi(2);
        }
        let variance = mean(&own.iter().map(|value| (value - overall).powi(2)).collect::<Vec<_>>());
        sums.map(|Sums { rows, total, squares }| {
            let shift = total / (rows + self.smooth.unwrap_or(squares / rows / variance));
            // A level with no rows, or a target that does not vary, gives 0 / 0.
            response.unit * if shift.is_nan() { overall } else { overall + shift }
        })
    }
}

impl Step for TargetEncode {
    fn traits(&self) -> Traits {
        Traits { takes: Takes::Text, ..Traits::LEARNED }
    }

    fn cross_fitting(&self) -> Option<&dyn CrossFit> {
        Some(self)
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let table = training.table();
        let responses = responses(training.outcome()?)?;
        let all = Vec::from_iter(0..table.rows());
        let overall = |learned: Learned, response: &Response| {
            learned.with(
                "overall",
                response.class.as_deref(),
                Scope::Whole,
                vec![response.unit * mean(&response.values)],
            )
        };
        let by_column = table.map_columns(|column, cells| {
            let field = &table.columns()[column];
            let mut learned = Learned::default();
            for response in &responses {
                let values = self.encode(field, cells, response, &all);
                let mut is_seen = ByLevel::new(field, |_| false);
                let by_name: BTreeMap<&str, f64> = cells
                    .iter()
                    .filter(|&&cell| !std::mem::replace(is_seen.of_mut(cell), true))
                    .map(|&cell| (field.level(cell).unwrap_or_default(), *values.of(cell)))
                    .collect();
                for (level, _) in tally(field, cells) {
                    learned = learned.with(
                        parameter_name(response.class.as_deref()),
                        Some(level),
                        Scope::Column(column),
                        vec![by_name[level]],
                    );
                }
            }
            learned
        });
        let learned = responses.iter().fold(Learned::default(), overall).noting(self.nested(training)?);
        Ok(by_column.into_iter().fold(learned, Learned::and))
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let overall: Vec<_> = learned
            .parameters
            .iter()
            .filter(|record| record.name == "overall" && record.of == Scope::Whole)
            .collect();
        let names: Vec<String> = overall.iter().map(|record| parameter_name(record.key.as_deref())).collect();
        let mut encoding = Encoding { columns: Vec::new(), values: Vec::new(), overall: Vec::new() };
        for (column, field) in columns.iter().enumerate() {
            for record in &overall {
                let name = record
                    .key
                    .as_ref()
                    .map_or_else(|| field.shared_name(), |class| format!("{}_{class}", field.name()).into());
                encoding.columns.push((column, name));
                encoding.values.push(BTreeMap::new());
                encoding.overall.push(record.values[0]);
            }
        }
        for record in learned.parameters.iter().filter(|record| record.of != Scope::Whole) {
            let response = names.iter().position(|name| *name == record.name);
            let (Scope::Column(column), Some(level), Some(response)) = (record.of, &record.key, response)
            else {
                return Err(Error::new("an encoding has no column, level or overall mean"));
            };
            encoding.values[column * names.len() + response].insert(level.clone(), record.values[0]);
        }
        Ok(Plan::deriving(encoding))
    }
}

impl CrossFit for TargetEncode {
    fn can_divide(&self, rows: &Rows) -> bool {
        self.split(rows, Seed::default()).is_ok_and(|split| split.len() > 0)
    }

    fn cross_fit(&self, training: &Training) -> Result<Matrix> {
        let table = training.table();
        let responses = responses(training.outcome()?)?;
        let folds = self.folds(training)?;
        // The earliest inner fold of a sound study can be one time, so there it is only a warning.
        if folds.is_empty() && !training.is_inner_fold() {
            return Err(Error::new(
                "the training rows are too few groups or times to be encoded from each other",
            )
            .cure("use onehot(max_levels=30), or folds that each train on more groups or times"));
        }
        let are_independent = training.rows().are_independent();
        let encoded = table.map_columns(|column, cells| {
            let field = &table.columns()[column];
            let of_response = |response: &Response| {
                let mut values = vec![response.unit * mean(&response.values); cells.len()];
                for fold in &folds {
                    let encoding = self.encode(field, cells, response, &fold.others);
                    let encode = |row: usize| values[row] = *encoding.of(cells[row]);
                    // The others' mean is low just when this fold's is high. With whole levels inside groups, a
                    // model would learn that backwards, so their rows keep the mean of all.
                    if are_independent {
                        fold.held_out.iter().copied().for_each(encode);
                    } else {
                        fold.shared(field, cells).for_each(encode);
                    }
                }
                values
            };
            responses.iter().map(of_response).collect::<Vec<_>>()
        });
        let encoded: Vec<Vec<f64>> = encoded.into_iter().flatten().collect();
        Ok(Matrix::from_fn(table.rows(), encoded.len(), |row, column| encoded[column][row]))
    }
}

struct Encoding {
    columns: Vec<(usize, Arc<str>)>,
    /// For each new column, the training levels' values, and that of any other level.
    values: Vec<BTreeMap<String, f64>>,
    overall: Vec<f64>,
}

impl Derive for Encoding {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.columns
    }

    fn writer(&self, columns: &Columns) -> Writer<'_> {
        let by_level = |new: usize| {
            let value = |level: &str| self.values[new].get(level).copied().unwrap_or(self.overall[new]);
            ByLevel::new(&columns[self.columns[new].0], value)
        };
        let values: Vec<ByLevel<f64>> = (0..self.columns.len()).map(by_level).collect();
        Box::new(move |row, out| {
            for ((out, (source, _)), values) in out.iter_mut().zip(&self.columns).zip(&values) {
                *out = *values.of(row[*source]);
            }
            Ok(())
        })
    }

    fn inspect(&self, rows: &Table, is_needed: &(dyn Fn(usize) -> bool + Sync)) -> Option<Finding> {
        let known =
            |column: usize| &self.values[self.columns.partition_point(|(source, _)| *source < column)];
        levels::report(
            rows,
            |column, level| is_needed(column) && !known(column).contains_key(level),
            Unseen::TrainingAverage,
        )
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let encoded = |new: usize| {
            let [value, is_known] =
                levels::look_up(draft, cells[self.columns[new].0], self.values[new].iter());
            is_known.choose(value, self.overall[new])
        };
        Some((0..self.columns.len()).map(encoded).collect())
    }
}
