//! How far the steps' parameters differ from fold to fold.

use std::collections::HashMap;

use crate::kernel::vector::mean;
use crate::summary::quantiles_of;
use crate::table::{Columns, Values};
use crate::{Fold, Predictions};

const MOST_FOLDS: usize = 10;
const MOST_PARAMETERS: usize = 8;
const LISTED: usize = 3;
/// These are in a column's own units, and mean nothing as a share of themselves.
const LOCATIONS: [&str; 6] = ["mean", "median", "min", "max", "low", "high"];
/// These have no spread beside them to be measured by, or are no estimates.
const UNSHOWN: [&str; 4] = ["fill", "constant", "pivot", "kept"];

/// One parameter of one step, over all its columns.
#[derive(Debug, Clone)]
pub struct Variation {
    /// The step.
    pub step: String,
    /// The parameter.
    pub name: String,
    /// The number of columns that have it in two folds or more.
    pub columns: usize,
    /// The median of their [`Varying::range`].
    pub typical: f64,
    /// The columns where that is largest.
    pub worst: Vec<Varying>,
}

/// One column's parameter in each fold.
#[derive(Debug, Clone)]
pub struct Varying {
    /// The column.
    pub column: String,
    /// The least value and the greatest.
    pub ends: [f64; 2],
    /// Each value less their mean, as a share of the parameter's size, or for a centre or a limit, of
    /// the column's spread.
    pub deviations: Vec<f64>,
    /// The greatest of those less the least.
    pub range: f64,
}

/// A step's values of one parameter in one fold, and those of its other parameters.
struct InFold<'a> {
    columns: &'a Columns,
    values: &'a Values,
    others: Vec<(&'a str, &'a Values)>,
}

pub(super) fn across<'a>(folds: &'a [Fold<Predictions>]) -> Vec<Variation> {
    let mut parameters: Vec<([&str; 2], Vec<InFold<'_>>)> = Vec::new();
    // A step that follows different choices learns in different units, so only like folds are compared.
    let steps = |fold: &'a Fold<Predictions>| fold.parameters.of_steps().map(|(step, ..)| step);
    let some: Vec<_> = folds.iter().step_by(folds.len().div_ceil(MOST_FOLDS)).collect();
    let alike = |fold: &'a Fold<Predictions>| some.iter().filter(move |other| steps(other).eq(steps(fold)));
    for fold in
        some.iter().map(|fold| alike(fold).collect::<Vec<_>>()).max_by_key(Vec::len).unwrap_or_default()
    {
        for (step, columns, mut lists) in fold.parameters.of_steps() {
            lists.retain(|(name, _)| !UNSHOWN.contains(name));
            for &(name, values) in &lists {
                let others = lists.iter().copied().filter(|other| other.0 != name).collect();
                let at =
                    parameters.iter().position(|(key, _)| *key == [step, name]).unwrap_or(parameters.len());
                parameters.extend((at == parameters.len()).then(|| ([step, name], Vec::new())));
                parameters[at].1.push(InFold { columns, values, others });
            }
        }
    }
    let varied = parameters.iter().filter_map(|(key, folds)| variation(*key, folds));
    varied.take(MOST_PARAMETERS).collect()
}

fn variation([step, name]: [&str; 2], folds: &[InFold<'_>]) -> Option<Variation> {
    let mut columns: HashMap<&str, (Vec<f64>, f64)> = HashMap::new();
    for InFold { columns: names, values, others } in folds {
        for (at, &value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            let (values, size) = columns.entry(names[at].name()).or_default();
            values.push(value);
            let spread = |&(other, values): &(&str, &Values)| match other {
                "sd" | "scale" => values[at],
                _ if LOCATIONS.contains(&other) => (values[at] - value).abs(),
                _ => 0.0,
            };
            let spread = others.iter().filter(|_| LOCATIONS.contains(&name)).map(spread).fold(0.0, f64::max);
            *size = size.max(if spread > 0.0 { spread.min(f64::MAX) } else { value.abs() });
        }
    }
    // A power is near 0 or 1, and moves on a scale of its own.
    let least_size = if name == "lambda" { 1.0 } else { f64::MIN_POSITIVE };
    let ends = |values: &[f64]| [f64::min, f64::max].map(|end| values.iter().copied().fold(values[0], end));
    let mut ranked: Vec<(f64, &str, &[f64], f64)> = columns
        .iter()
        .filter(|(_, (values, _))| values.len() > 1)
        .map(|(&column, (values, size))| {
            let ([low, high], size) = (ends(values), size.max(least_size));
            (high / size - low / size, column, &values[..], size)
        })
        .collect();
    let typical = quantiles_of(&mut ranked.iter().map(|column| column.0).collect(), &[0.5])[0];
    ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    let varying = |&(range, column, values, size): &(f64, &str, &[f64], f64)| Varying {
        column: column.to_owned(),
        ends: ends(values),
        deviations: values.iter().map(|value| value / size - mean(values) / size).collect(),
        range,
    };
    let worst: Vec<Varying> = ranked.iter().take(LISTED).map(varying).collect();
    (!worst.is_empty()).then(|| Variation {
        step: step.to_owned(),
        name: name.to_owned(),
        columns: ranked.len(),
        typical,
        worst,
    })
}
