//! How often the folds used each feature, and with what coefficients.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::kernel::vector::{mean, unit_of, variance};
use crate::pipeline::Usage;

/// If a fold's model uses more columns than this, the list would swamp the summary.
const MOST_USED: usize = 1_000;
const SHORT_LIST: usize = 100;

/// The columns that reached the model and counted in it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stability {
    /// The number of folds.
    pub folds: usize,
    /// The number of columns that any fold used.
    pub used: usize,
    /// The number that every fold used.
    pub always: usize,
    /// Whether a step or the model chose among the columns.
    pub selected: bool,
    /// Nogueira's measure of how far the folds agree on a selection: 1 if wholly, and 0 if no more than by chance.
    /// Forced columns do not count.
    pub index: Option<f64>,
    /// Its mean over the permutations, if there were any. Training sets overlap, so even that is above 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permuted_index: Option<f64>,
    /// Those used most often first, and then those with the largest coefficients. If a fold used more
    /// than 1,000, only the first 100 are here.
    pub features: Vec<FeatureUse>,
}

/// One column across the folds.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FeatureUse {
    /// The column.
    pub name: String,
    /// The number of folds that used it.
    pub folds: usize,
    /// Whether it was kept without competing in a selection, as one in `free=` or outside a step's `on=` is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub forced: bool,
    /// For a linear model: one, or one for each of many classes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub coefficients: Vec<Coefficient>,
}

/// A coefficient over the folds that used its column.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coefficient {
    /// The class, if there are more than two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// The mean.
    #[serde(deserialize_with = "crate::wire::number")]
    pub mean: f64,
    /// The standard deviation; `None` of a single fold.
    pub sd: Option<f64>,
    /// The least.
    #[serde(deserialize_with = "crate::wire::number")]
    pub min: f64,
    /// The greatest.
    #[serde(deserialize_with = "crate::wire::number")]
    pub max: f64,
}

/// Numbers the columns of all folds by name. Folds that are views of one table look its names up once.
#[derive(Default)]
struct Index<'a> {
    names: Vec<&'a str>,
    of_fold: Vec<Arc<Vec<usize>>>,
}

impl<'a> Index<'a> {
    fn new(usages: &'a [Usage]) -> Self {
        let (mut index, mut numbers, mut stores) = (Self::default(), HashMap::new(), HashMap::new());
        for store in usages.iter().map(|usage| usage.columns.store()) {
            let mut number = |name: &'a str| {
                *numbers.entry(name).or_insert_with(|| {
                    index.names.push(name);
                    index.names.len() - 1
                })
            };
            let numbered = stores
                .entry(Arc::as_ptr(store))
                .or_insert_with(|| Arc::new(store.iter().map(|field| number(field.name())).collect()));
            index.of_fold.push(Arc::clone(numbered));
        }
        index
    }

    /// Calls `visit` with each used column's number, its fold and its position there.
    fn each_use(&self, usages: &'a [Usage], mut visit: impl FnMut(usize, &'a Usage, usize)) {
        for (usage, numbers) in usages.iter().zip(&self.of_fold) {
            let used = (0..usage.used.len()).filter(|&column| usage.used[column]);
            used.for_each(|column| visit(numbers[usage.columns.stored(column)], usage, column));
        }
    }
}

fn is_selected(usages: &[Usage]) -> bool {
    usages.iter().any(|usage| usage.competed.contains(&true))
}

/// For each numbered column, the folds that used it, and whether it competed for its place in any.
struct Tally {
    counts: Vec<usize>,
    competed: Vec<bool>,
}

impl Tally {
    fn new<'a>(index: &Index<'a>, usages: &'a [Usage]) -> Self {
        let mut tally = Self { counts: vec![0; index.names.len()], competed: vec![false; index.names.len()] };
        index.each_use(usages, |number, usage, column| {
            tally.counts[number] += 1;
            tally.competed[number] |= usage.competed[column];
        });
        tally
    }

    /// One less the variance of the choices, as a share of what random selections of that mean size would have.
    fn nogueira(&self, usages: &[Usage]) -> Option<f64> {
        let folds = usages.len() as f64;
        let (chosen, forced): (Vec<usize>, Vec<usize>) = (0..self.counts.len())
            .filter(|&number| self.counts[number] > 0)
            .partition(|&number| self.competed[number]);
        let offered =
            usages.iter().map(|usage| usage.offered).max()?.saturating_sub(forced.len()).max(chosen.len());
        let shares = || chosen.iter().map(|&number| self.counts[number] as f64 / folds);
        let size: f64 = shares().sum();
        let variance: f64 = shares().map(|share| share * (1.0 - share)).sum::<f64>() * folds / (folds - 1.0);
        Some(1.0 - variance / (size * (1.0 - size / offered as f64))).filter(|index| index.is_finite())
    }
}

/// Nogueira's measure alone, if the folds selected columns.
pub(super) fn index(usages: &[Usage]) -> Option<f64> {
    is_selected(usages).then(|| Tally::new(&Index::new(usages), usages).nogueira(usages))?
}

impl Stability {
    pub(super) fn new(usages: &[Usage]) -> Option<Self> {
        let used = |usage: &Usage| usage.used.iter().filter(|&&used| used).count();
        let selected = is_selected(usages);
        if !selected && usages.iter().all(|usage| usage.coefficients.is_empty()) {
            return None;
        }
        let index = Index::new(usages);
        let tally = Tally::new(&index, usages);
        let counts = &tally.counts;
        let mut sizes = vec![0.0; index.names.len()];
        index.each_use(usages, |number, usage, column| {
            sizes[number] += usage.coefficients.iter().map(|(_, values)| values[column].abs()).sum::<f64>();
        });
        let mut order: Vec<usize> = (0..counts.len()).filter(|&number| counts[number] > 0).collect();
        let (total, always) = (order.len(), counts.iter().filter(|&&count| count == usages.len()).count());
        order.sort_by(|&a, &b| counts[b].cmp(&counts[a]).then(sizes[b].total_cmp(&sizes[a])));
        order.truncate(if usages.iter().any(|usage| used(usage) > MOST_USED) { SHORT_LIST } else { total });

        let mut values = vec![None::<Vec<(&Option<String>, f64)>>; counts.len()];
        order.iter().for_each(|&number| values[number] = Some(Vec::new()));
        index.each_use(usages, |number, usage, column| {
            values[number]
                .iter_mut()
                .for_each(|all| all.extend(usage.coefficients.iter().map(|(class, of)| (class, of[column]))));
        });
        let feature = |number: usize| {
            let mut values = values[number].take().unwrap_or_default();
            values.sort_by_key(|&(class, _)| class);
            let coefficients = values.chunk_by(|a, b| a.0 == b.0).map(Coefficient::new).collect();
            FeatureUse {
                name: index.names[number].to_owned(),
                folds: counts[number],
                forced: selected && !tally.competed[number],
                coefficients,
            }
        };
        Some(Self {
            folds: usages.len(),
            used: total,
            always,
            selected,
            index: tally.nogueira(usages).filter(|_| selected),
            permuted_index: None,
            features: order.into_iter().map(feature).collect(),
        })
    }
}

impl Coefficient {
    fn new(of_class: &[(&Option<String>, f64)]) -> Self {
        let values: Vec<f64> = of_class.iter().map(|&(_, value)| value).collect();
        let unit = unit_of(&values);
        Self {
            class: of_class[0].0.clone(),
            mean: mean(&values),
            sd: (values.len() > 1).then(|| {
                variance(&values.iter().map(|value| value / unit).collect::<Vec<_>>()).sqrt() * unit
            }),
            min: values.iter().copied().fold(f64::INFINITY, f64::min),
            max: values.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        }
    }
}
