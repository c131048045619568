//! What each transform would do to each column, found by running the steps themselves.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::shape::SKEWED;
use super::{Advice, Shape};
use crate::Result;
use crate::kernel::Matrix;
use crate::kernel::parallel::{pieces, run_now};
use crate::pipeline::{Prefix, Spec};
use crate::step::outliers_decide_the_power;
use crate::summary::sort;
use crate::table::{Table, Threshold};
use crate::training::Training;

/// The steps that are tried. The first three are linear.
pub const TRANSFORMS: [&str; 7] = ["zscore", "minmax", "robust", "log", "boxcox", "yeojohnson", "quantile"];
/// Columns are worked on in strips of about this many cells, which bounds the memory.
const STRIP_CELLS: usize = 1 << 22;

impl Advice {
    /// Those of [`TRANSFORMS`] that are among its steps.
    pub fn transforms(&self) -> Vec<&'static str> {
        let steps = crate::catalog::parse(&self.steps).unwrap_or_default();
        TRANSFORMS.into_iter().filter(|name| steps.iter().flatten().any(|step| step.name == *name)).collect()
    }
}

/// A column's shape after each of [`TRANSFORMS`]; `None` where one does not apply.
#[derive(Debug, Clone, Default)]
pub struct After(pub [Option<Shape>; 7]);

impl After {
    /// The shape after the transform of this name.
    pub fn of(&self, name: &str) -> Option<&Shape> {
        self.0[TRANSFORMS.iter().position(|known| *known == name)?].as_ref()
    }
}

/// The figures that change, and no histogram: a wide table has seven of these for each of many columns.
impl Serialize for After {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Brief {
            skewness: f64,
            min: f64,
            median: f64,
            max: f64,
            outliers: usize,
            bulk: f64,
        }
        let brief = |&Shape { skewness, min, median, max, outliers, bulk, .. }: &Shape| Brief {
            skewness,
            min,
            median,
            max,
            outliers,
            bulk,
        };
        let mut map = serializer.serialize_map(Some(TRANSFORMS.len()))?;
        for (name, shape) in TRANSFORMS.iter().zip(&self.0) {
            map.serialize_entry(name, &shape.as_ref().map(brief))?;
        }
        map.end()
    }
}

/// Each column's shape, before and after. Those of a column of text mean nothing.
pub(super) fn shapes(table: &Table) -> Result<Vec<(Shape, After)>> {
    let mut all = Vec::with_capacity(table.width());
    for strip in pieces(0..table.width(), (STRIP_CELLS / table.rows().max(1)).max(16)) {
        // Every transform keeps the order of the values, so one sort serves them all.
        let sorted = sort_columns(&table.select(&strip.collect::<Vec<_>>()))?;
        let mut shapes = sorted.map_columns(|_, values| {
            let shape = Shape::of_sorted(values);
            let is_skewed = shape.outliers > 0 && shape.skewness.abs() >= SKEWED;
            (
                Shape { outliers_decide: is_skewed && outliers_decide_the_power(sort(values)), ..shape },
                After::default(),
            )
        });
        for (position, name) in TRANSFORMS.into_iter().enumerate() {
            let least = if ["log", "boxcox"].contains(&name) { 0.0 } else { f64::NEG_INFINITY };
            let applies = |&column: &usize| {
                let shape = &shapes[column].0;
                !sorted.columns()[column].is_text() && shape.distinct > 1 && shape.min > least
            };
            let columns: Vec<usize> = (0..sorted.width()).filter(applies).collect();
            let after = transformed(&sorted.select(&columns), &Spec::parse(name, "none")?);
            columns.into_iter().zip(after).for_each(|(column, shape)| shapes[column].1.0[position] = shape);
        }
        all.extend(shapes);
    }
    Ok(all)
}

fn sort_columns(table: &Table) -> Result<Table> {
    table.afford(table.rows(), 3 * table.width())?;
    let columns = table.map_columns(|_, values| sort(values).to_vec());
    let cell = |row: usize, column: usize| columns[column].get(row).copied().unwrap_or(f64::NAN);
    Ok(table
        .with_cells(table.fields().cloned().collect(), Matrix::from_fn(table.rows(), table.width(), cell)))
}

/// A column that the step refuses or drops is found by halving, and has no shape.
fn transformed(sorted: &Table, spec: &Spec) -> Vec<Option<Shape>> {
    let apply = || {
        let (prefix, shared) = Prefix::new(spec, sorted, Threshold::EVEN)?;
        let fitted = run_now(prefix.fit(&Training::plain(shared.clone(), None), &spec.choice(0, 0)))?;
        Ok::<_, crate::Error>(fitted.transform_in_fold(&shared)?.0)
    };
    match (apply().ok().filter(|output| output.width() == sorted.width()), sorted.width()) {
        (Some(output), _) => output.map_columns(|_, values| Some(Shape::of_sorted(values))),
        (None, width @ ..2) => vec![None; width],
        (None, width) => pieces(0..width, width.div_ceil(2))
            .flat_map(|half| transformed(&sorted.select(&half.collect::<Vec<_>>()), spec))
            .collect(),
    }
}
