//! The checks. Each says what broke rather than panicking, so that a test can expect it to fail.

use std::collections::BTreeMap;

use super::sample::{ROWS, Sample};
use crate::split::{FoldId, Split, Splits};
use crate::step::Inverse;

use crate::validate::Job;
use crate::{Column, Design, Error, ErrorKind, Fitted, Parameters, Result, Spec, Study, Table};

pub type Check = fn(&Case) -> Result<(), String>;

pub const EVERY_CHECK: &[(&str, Check)] = &[
    ("no influence", no_influence),
    ("no influence on the training rows", no_influence_on_training_rows),
    ("one row at a time", one_row_at_a_time),
    ("the same function later", same_function_later),
    ("reproducible", reproducible),
    ("the training rows alone", agrees_with_the_training_rows_alone),
    ("degenerate input", survives_degenerate_input),
    ("reordered columns", ignores_column_order),
    ("inverse", inverts),
];

pub struct Case {
    pub spec: Spec,
    sample: Sample,
}

impl Case {
    pub fn new(spec: Spec, sample: Sample) -> Self {
        Self { spec, sample }
    }

    /// Whether it refuses the sample, as a step does that takes no missing values.
    pub fn refuses_sample(&self) -> bool {
        let fit = self.study(&self.sample, &Design::default()).fit();
        fit.is_err_and(|error| error.kind() == ErrorKind::Invalid && error.help().is_some())
    }

    /// The saved form of a fit.
    pub fn saved(&self) -> Result<String, String> {
        self.fit_and_new(&self.sample)?.0.to_json().map_err(text)
    }

    fn study(&self, sample: &Sample, design: &Design) -> Study {
        Study::new(sample.table(), self.spec.clone()).outcome(sample.outcome()).design(design.clone())
    }

    /// One fold's fit and inner folds, by the usual merged path. The other folds are not fitted,
    /// as they would train on this one's poison.
    fn fit_fold(&self, sample: &Sample, design: &Design, fold: usize) -> Result<(Fitted, Vec<Vec<usize>>)> {
        let study = self.study(sample, design);
        let job = Job::new(&study)?;
        let fit = job.fit_fold(&job.cohort, &job.splits()?.fold(FoldId { repeat: 0, fold }))?;
        Ok((fit.fitted, fit.inner.held_out))
    }

    /// A fit on the first rows, and the others as new data.
    fn fit_and_new(&self, sample: &Sample) -> Result<(Fitted, Sample), String> {
        let (old, new): (Vec<usize>, Vec<usize>) = (0..ROWS).partition(|&row| row >= 10);
        Ok((
            self.study(&sample.take(&old), &Design::default()).fit().map_err(text)?.output,
            sample.take(&new),
        ))
    }
}

fn text(error: Error) -> String {
    error.to_string()
}

fn ensure(holds: bool, problem: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(problem()) }
}

/// Fixed folds, each with the number of one fold and the rows that it must not learn from: a block a
/// fold; blocks shared among folds, with groups; a holdout; and time, with a gap.
fn designs() -> Vec<(Design, usize, Vec<usize>)> {
    let labelled =
        |label: fn(usize) -> usize| (0..ROWS).map(|row| label(row).to_string()).collect::<Vec<_>>();
    let rows = |test: fn(usize) -> bool| (0..ROWS).filter(|&row| test(row)).collect::<Vec<_>>();
    vec![
        (Design::by_labels(labelled(|row| row % 5)), 0, rows(|row| row % 5 == 0)),
        (Design::by_labels(labelled(|row| row % 5)), 3, rows(|row| row % 5 == 3)),
        (Design::leave_one_out().groups(labelled(|row| row / 2)), 14, rows(|row| row / 2 == 14)),
        (Design::holdout((0..ROWS).map(|row| row < 9).collect()), 0, rows(|row| row < 9)),
        (
            Design::folds(3).times((0..ROWS).map(|row| (row / 2) as f64).collect(), 1),
            1,
            rows(|row| row >= 26),
        ),
    ]
}

/// Each row of the steps' output, by column name, and then the prediction.
fn outputs(fitted: &Fitted, table: &Table) -> Result<Vec<BTreeMap<String, f64>>, String> {
    let transformed = fitted.transform(table).map_err(text)?.output;
    let predicted = fitted.spec().has_model().then(|| fitted.predict(table)).transpose().map_err(text)?;
    let row = |row: usize| {
        let cells =
            transformed.fields().zip(transformed.row(row)).map(|(field, cell)| match field.level(cell) {
                Some(level) => (format!("{} is {level}", field.name()), 1.0),
                None => (field.name().to_owned(), cell),
            });
        let values = predicted.iter().flat_map(|predicted| predicted.output.values(row).iter().enumerate());
        cells.chain(values.map(|(output, &value)| (format!("prediction {output}"), value))).collect()
    };
    Ok((0..table.rows()).map(row).collect())
}

pub fn listed(parameters: &Parameters) -> BTreeMap<String, f64> {
    parameters
        .iter()
        .map(|value| (format!("{} {:?} {}", value.step, value.column, value.name), value.value))
        .collect()
}

/// With a tolerance of 0, to the bit.
pub fn compare(
    ours: &[BTreeMap<String, f64>],
    theirs: &[BTreeMap<String, f64>],
    tolerance: f64,
) -> Result<(), String> {
    ensure(ours.len() == theirs.len() && !ours.is_empty(), || "the lengths differ".into())?;
    for (ours, theirs) in ours.iter().zip(theirs) {
        ensure(ours.keys().eq(theirs.keys()), || format!("{:?} against {:?}", ours.keys(), theirs.keys()))?;
        for ((name, a), b) in ours.iter().zip(theirs.values()) {
            let is_close = a.to_bits() == b.to_bits() || (a - b).abs() < tolerance * a.abs().max(1.0);
            ensure(is_close, || format!("{name} is {a} against {b}"))?;
        }
    }
    Ok(())
}

/// The saved form holds every learned value, and its numbers read back exactly.
pub fn no_influence(case: &Case) -> Result<(), String> {
    let degenerate = case.sample.clone().with_degenerate_columns();
    for (sample, must_fit) in [(&case.sample, true), (&degenerate, false)] {
        for (design, fold, held_out) in designs() {
            let learn = |sample: &Sample| {
                let (fitted, inner) = case.fit_fold(sample, &design, fold).map_err(text)?;
                Ok::<_, String>((fitted.to_json().map_err(text)?, inner))
            };
            let clean = if must_fit { Ok(learn(sample)?) } else { learn(sample) };
            for (number, level) in [(1e300, "!new, and sorted first"), (f64::NAN, ""), (0.5, "m")] {
                let same = learn(&sample.poisoned(&held_out, number, level)) == clean;
                ensure(same, || format!("{number:e} in fold {fold} changed what the fold learned"))?;
            }
        }
    }
    Ok(())
}

/// Cross-fitted and resampled training rows are in no saved form, so they are compared apart.
pub fn no_influence_on_training_rows(case: &Case) -> Result<(), String> {
    for (design, fold, held_out) in designs().into_iter().filter(|_| case.spec.reworks_training_rows()) {
        let output = |sample: &Sample| {
            let study = case.study(sample, &design);
            let job = Job::new(&study)?;
            let rows = job.splits()?.fold(FoldId { repeat: 0, fold });
            let training = job.cohort.folds(&rows.split).training(fold);
            let table = job.fit_fold(&job.cohort, &rows)?.fitted.training_output(&training, true)?;
            Ok(format!("{:?}", (0..table.width()).map(|column| table.column(column)).collect::<Vec<_>>()))
        };
        let clean = output(&case.sample).map_err(text)?;
        for (number, level) in [(1e300, "!new, and sorted first"), (0.5, "m")] {
            let same = output(&case.sample.poisoned(&held_out, number, level)).map_err(text)? == clean;
            ensure(same, || format!("{number:e} in fold {fold} changed the fold's training rows"))?;
        }
    }
    Ok(())
}

pub fn one_row_at_a_time(case: &Case) -> Result<(), String> {
    let (fitted, new) = case.fit_and_new(&case.sample)?;
    let together = outputs(&fitted, &new.table())?;
    (0..together.len()).try_for_each(|row| {
        let alone = outputs(&fitted, &new.take(&[row]).table())?;
        compare(&alone, &together[row..=row], 1e-12).map_err(|problem| format!("alone, {problem}"))
    })
}

fn same_function_later(case: &Case) -> Result<(), String> {
    let (fitted, new) = case.fit_and_new(&case.sample)?;
    reloads(&fitted, &new.table())
}

fn reloads(fitted: &Fitted, new: &Table) -> Result<(), String> {
    let json = fitted.to_json().map_err(text)?;
    let loaded = Fitted::from_json(&json).map_err(text)?;
    ensure(loaded.to_json().map_err(text)? == json, || "saving it again gives another file".into())?;
    compare(&[listed(&fitted.parameters())], &[listed(&loaded.parameters())], 0.0)?;
    compare(&outputs(fitted, new)?, &outputs(&loaded, new)?, 0.0)
}

fn reproducible(case: &Case) -> Result<(), String> {
    let study = case.study(&case.sample, &Design::folds(3).repeats(2).seed(11));
    let on_threads = |threads: usize| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let job = Job::new(&study)?;
            let folds = job.each_fold(&job.plan(1)?, false, &|_, _| Ok(((), Vec::new())))?;
            let mut all: Vec<_> = folds.iter().map(|fold| listed(&fold.parameters)).collect();
            for fold in if case.spec.has_model() { study.cv()?.folds } else { Vec::new() } {
                let predicted = fold.held_out().iter().enumerate();
                all.push(predicted.map(|(at, row)| (row.to_string(), fold.output.values(at)[0])).collect());
            }
            Ok(all)
        })
    };
    compare(&on_threads(1).map_err(text)?, &on_threads(3).map_err(text)?, 0.0)
}

/// The merged path against the plain one, on a table that has never held the other rows.
pub fn agrees_with_the_training_rows_alone(case: &Case) -> Result<(), String> {
    for (design, fold, held_out) in designs() {
        let (merged, _) = case.fit_fold(&case.sample, &design, fold).map_err(text)?;
        let study = case.study(&case.sample, &design);
        let rows = Job::new(&study).and_then(|job| job.splits()).map_err(text)?[0].training(fold, ROWS);
        let (sample, design) = (case.sample.take(&rows), design.take(&rows));
        let study = case.study(&sample, &design);
        let job = Job::new(&study).map_err(text)?;
        // The fit takes only its seed from the fold.
        let fold_rows = Splits::new(vec![Split::default()], 0).fold(FoldId { repeat: 0, fold });
        let plain = job.fit_in_memory(&job.cohort.plain(), Some(&fold_rows)).map_err(text)?.fitted;
        compare(&[listed(&merged.parameters())], &[listed(&plain.parameters())], 1e-9)?;
        let held_out = case.sample.take(&held_out).table();
        compare(&outputs(&merged, &held_out)?, &outputs(&plain, &held_out)?, 1e-9)?;
    }
    Ok(())
}

/// Constant and empty columns, and a single row: a sound fit, or an error with a cure.
fn survives_degenerate_input(case: &Case) -> Result<(), String> {
    let degenerate = case.sample.clone().with_degenerate_columns();
    for rows in [(0..ROWS).collect(), vec![0], vec![0, 2], vec![0, 0, 2, 2, 4, 4]] {
        match case.study(&degenerate.take(&rows), &Design::default()).fit() {
            Err(error) => ensure(error.help().is_some(), || format!("no cure for: {error}"))?,
            Ok(fit) => {
                let values = outputs(&fit.output, &degenerate.table())?.into_iter().flatten();
                let mut unsound = values
                    .filter(|(name, value)| value.is_infinite() || (value.is_nan() && name.starts_with('x')));
                unsound.next().map_or(Ok(()), |(name, value)| Err(format!("{name} is {value}")))?;
                reloads(&fit.output, &degenerate.table())?;
            }
        }
    }
    Ok(())
}

fn ignores_column_order(case: &Case) -> Result<(), String> {
    let (fitted, mut new) = case.fit_and_new(&case.sample)?;
    let expected = outputs(&fitted, &new.table())?;
    new.columns.reverse();
    new.columns.push(("extra".into(), Column::Numbers(vec![-1.0; expected.len()])));
    compare(&outputs(&fitted, &new.table())?, &expected, 0.0)?;

    // These meet exact ties in every sample, and a tie goes to the earlier column.
    if case.spec.models().any(|model| ["tree", "forest", "boost", "lasso"].contains(&model.name)) {
        return Ok(());
    }
    let mut reversed = case.sample.clone();
    reversed.columns.reverse();
    compare(&outputs(&case.fit_and_new(&reversed)?.0, &new.table())?, &expected, 1e-9)
}

/// Every training cell that is present comes back, but for a level too rare to have a column.
fn inverts(case: &Case) -> Result<(), String> {
    let table = case.sample.table();
    let fitted = case.study(&case.sample, &Design::default()).fit().map_err(text)?.output;
    let restored = fitted.inverse(&fitted.transform(&table).map_err(text)?.output).map_err(text);
    let mut steps = fitted.spec().steps.iter().flat_map(|slot| slot.filled());
    if steps.any(|step| step.method.traits().inverse == Inverse::None) {
        return ensure(restored.is_err(), || "it gives an inverse that it does not declare".into());
    }
    let restored = restored?;
    ensure(restored.columns().names().eq(table.columns().names()), || "the columns differ".into())?;
    (0..table.width()).try_for_each(|column| {
        let is_same = match (table.column(column), restored.column(column)) {
            (Column::Numbers(a), Column::Numbers(b)) => {
                a.iter().zip(b).all(|(a, b)| a.is_nan() || (a - b).abs() <= 1e-9 * a.abs())
            }
            (Column::Text(a), Column::Text(b)) => {
                a.iter().zip(b).all(|(a, b)| *a == b || (a == "rare" && b.is_empty()))
            }
            _ => false,
        };
        ensure(is_same, || format!("column {column} does not come back"))
    })
}
