//! Synthetic minority over-sampling (Chawla and others 2002).

use std::sync::Arc;

use rayon::prelude::*;

use super::balance::{self, Class, RATIO};
use super::reduction::require_complete;
use super::{About, Missing, Plan, Resample, Resampled, Scale, Step, Traits};
use crate::catalog::{Entry, Kind, Setting};
use crate::kernel::Matrix;
use crate::kernel::interrupt;
use crate::kernel::vector::distance;
use crate::learned::Learned;
use crate::rounding::{Tolerance, mark_largest};
use crate::table::Columns;
use crate::training::Training;
use crate::words::{counted, quoted};
use crate::{Error, Result};

pub(super) const SMOTE: Entry<dyn Step> = Entry {
    name: "smote",
    summary: "Add synthetic training rows to the smaller classes; a learned threshold usually serves better",
    phrase: "synthetic minority over-sampling (SMOTE) of the training samples, with {k} neighbours",
    explanation: About {
        formula: "Each class grows to `ratio` times the largest. A new row lies at a random point between a random row of \
            its class and one of that row's `k` nearest in the class. In any column that the step does not take, and in \
            its weight, group and time, it copies the first. That happens again in every inner fold. Held-out and new \
            rows pass through unchanged. The training rows may have no missing values.",
        learns: "Each class's size before and after, as `rows:CLASS` and `resampled:CLASS`.",
        shape: "The smaller classes grow denser, and a little narrower.",
        outliers: "One gets a trail of new rows between it and its class.",
        choose: "After the scaler, when a protocol asks for it. It seldom improves the AUC, and makes the predicted \
            probabilities of the rare class too high. A learned threshold usually finds the rare class better, and a \
            calibration mends the probabilities.",
    },
    settings: &[Setting::new("k", "5", Kind::Count(1, 1_000), "the number of neighbours"), RATIO],
    build: |settings| {
        let k = settings.number("k") as usize;
        let ratio = settings.number("ratio");
        Ok(Arc::new(Smote { k, ratio, tolerance: settings.rules.tolerance() }))
    },
};

struct Smote {
    k: usize,
    ratio: f64,
    tolerance: Tolerance,
}

/// A row at this `share` of the way from one training row to another.
struct Point {
    from: usize,
    to: usize,
    share: f64,
}

impl Smote {
    fn classes<'a>(&self, training: &'a Training) -> Result<Vec<Class<'a>>> {
        let classes = balance::classes(training, |size, [_, largest]| {
            size.max((self.ratio * largest as f64).round() as usize)
        })?;
        match classes.iter().find(|class| class.wanted > class.rows.len() && class.rows.len() <= self.k) {
            None => Ok(classes),
            Some(Class { name, rows, .. }) => {
                let size = counted(rows.len(), "training row");
                let neighbours = counted(self.k, "neighbour");
                Err(Error::new(format!(
                    "the class {} has {size}, too few for each to have {neighbours}",
                    quoted(name)
                ))
                .cure("lower k, merge that class with another, or learn a threshold instead"))
            }
        }
    }

    /// The `k` nearest to `row` among the others of `class`, in the table's order. Ties go to the earlier.
    fn neighbours(&self, cells: &Matrix, class: &[usize], row: usize) -> Vec<usize> {
        interrupt::checkpoint();
        let others: Vec<usize> = class.iter().copied().filter(|&other| other != row).collect();
        let nearness: Vec<f64> =
            others.iter().map(|&other| -distance(cells.row(row), cells.row(other))).collect();
        let is_near = mark_largest(&nearness, self.k, |last| self.tolerance.of(last));
        others.into_iter().zip(is_near).filter_map(|(other, is_near)| is_near.then_some(other)).collect()
    }
}

impl Step for Smote {
    fn traits(&self) -> Traits {
        Traits { scale: Scale::Needed, missing: Missing::Refused, ..Traits::LEARNED }
    }

    fn resampling(&self) -> Option<&dyn Resample> {
        Some(self)
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        require_complete(training)?;
        Ok(balance::record(&self.classes(training)?))
    }

    fn plan(&self, _: &Learned, _: &Columns) -> Result<Plan> {
        Ok(Plan::default())
    }
}

impl Resample for Smote {
    fn resample(&self, training: &Training) -> Result<Resampled> {
        let table = training.table();
        let classes = self.classes(training)?;
        let _memory = table.reserve(
            table.rows() + classes.iter().map(|class| class.wanted).sum::<usize>(),
            table.width() + 3,
        )?;
        let cells = table.to_matrix()?;
        let mut random = training.seed().stream();
        let mut points: Vec<Point> =
            (0..table.rows()).map(|row| Point { from: row, to: row, share: 0.0 }).collect();
        for Class { rows, wanted, .. } in classes.iter().filter(|class| class.wanted > class.rows.len()) {
            let neighbours: Vec<Vec<usize>> =
                rows.par_iter().map(|&row| self.neighbours(&cells, rows, row)).collect();
            for _ in rows.len()..*wanted {
                let at = random.below(rows.len());
                points.push(Point {
                    from: rows[at],
                    to: neighbours[at][random.below(self.k)],
                    share: random.uniform(),
                });
            }
        }
        points.sort_by_key(|point| point.from);
        let cell = |row: usize, column: usize| {
            let Point { from, to, share } = points[row];
            cells[(from, column)] + share * (cells[(to, column)] - cells[(from, column)])
        };
        let cells = Some(Matrix::from_fn(points.len(), table.width(), cell));
        Ok(Resampled { sources: points.iter().map(|point| point.from).collect(), cells })
    }
}
