//! Distances to k-means centres.

use std::sync::Arc;

use super::reduction::{self, Reduce};
use super::{About, Missing, Plan, Scale, Step, Traits};
use crate::catalog::{Entry, Kind, Setting, Simpler};
use crate::formula::{Draft, Term};
use crate::kernel::Matrix;
use crate::kernel::linalg::product;
use crate::kernel::parallel::{map_pieces, reduce};
use crate::kernel::random::Random;
use crate::kernel::vector::{add_scaled, distance, dot, largest, squared_distance, unit_of};
use crate::learned::{Learned, Scope};
use crate::rounding::Tolerance;
use crate::table::{Columns, Values};
use crate::training::Training;
use crate::warning::{Finding, Solver};
use crate::words::counted;
use crate::{Error, Result};

pub(super) const KMEANS: Entry<dyn Step> = Entry {
    name: "kmeans",
    summary: "Replace the columns by the distances to cluster centres",
    phrase: "distances to {k} k-means centres",
    explanation: About {
        formula: "`cluster1`, `cluster2` and so on: the Euclidean distance from the row to each centre. Centres \
            start by greedy k-means++, from the seed, and move by Lloyd's method. It takes no missing values.",
        learns: "Each `center:clusterN`, and the `rows` nearest to it.",
        shape: "The columns are replaced.",
        outliers: "One far row can claim a centre of its own.",
        choose: "After a scaler, to let a linear model see which group of samples a row is near.",
    },
    settings: &[Setting::required("k", "8", Kind::Count(1, u32::MAX), "the number of centres")
        .simpler(Simpler::Smaller)],
    build: |settings| {
        Ok(Arc::new(KMeans {
            k: settings.number("k") as usize,
            tolerance: settings.rules.tolerance().tight(),
        }))
    },
};

const MOST_ROUNDS: usize = 1_000;
/// The centres have settled when their squared moves sum to this share of a column's mean variance.
const TOLERANCE: f64 = 1e-4;
const TILE_CELLS: usize = 32_768;

struct KMeans {
    k: usize,
    tolerance: Tolerance,
}

/// Each new centre is the best of a few rows, drawn by their squared distance from the centres so far.
fn start(x: &Matrix, k: usize, random: &mut Random) -> Matrix {
    let nearer = |nearest: &[f64], centre: usize| {
        let one = |row: usize| squared_distance(x.row(row), x.row(centre)).min(nearest[row]);
        map_pieces(x.rows(), TILE_CELLS / x.columns().max(1), |rows| rows.map(one).collect::<Vec<_>>())
            .concat()
    };
    let mut centres = vec![random.below(x.rows())];
    let mut nearest = nearer(&vec![f64::INFINITY; x.rows()], centres[0]);
    while centres.len() < k {
        let running: Vec<f64> =
            nearest.iter().scan(0.0, |sum, next| Some(std::mem::replace(sum, *sum + next) + next)).collect();
        let tries = (0..2 + (k as f64).ln() as usize).map(|_| {
            let drawn = random.uniform() * running[x.rows() - 1];
            let row = running.partition_point(|&sum| sum < drawn).min(x.rows() - 1);
            let after = nearer(&nearest, row);
            (after.iter().sum::<f64>(), row, after)
        });
        // Two rows that are each other's only neighbour tie, and rounding must not choose between them.
        let Some((_, row, after)) =
            tries.reduce(|best, next| if next.0 < best.0 * (1.0 - 1e-12) { next } else { best })
        else {
            break;
        };
        centres.push(row);
        nearest = after;
    }
    Matrix::from_fn(k, x.columns(), |centre, column| x[(centres[centre], column)])
}

/// For each centre, the sum of the rows nearest to it, and in a last column their number. A row that is as near
/// to several goes to the first.
fn gather(x: &Matrix, centres: &Matrix, tolerance: Tolerance) -> Matrix {
    let k = centres.rows();
    let width = x.columns();
    let halves: Vec<f64> = (0..k).map(|centre| dot(centres.row(centre), centres.row(centre)) / 2.0).collect();
    let nearest = |closeness: &[f64]| {
        let best = largest(closeness);
        let size = |centre: usize| halves[centre] + halves[best] + closeness[best].abs();
        (0..best)
            .find(|&centre| tolerance.is_tied(closeness[centre], closeness[best], size(centre)))
            .unwrap_or(best)
    };
    let leaf = |rows: std::ops::Range<usize>| {
        let mut closeness = product(x.view().subrows(rows.start, rows.len()), centres.transposed());
        let mut sums = Matrix::zeros(k, width + 1);
        for (offset, row) in rows.enumerate() {
            add_scaled(closeness.row_mut(offset), -1.0, &halves);
            let sum = sums.row_mut(nearest(closeness.row(offset)));
            add_scaled(sum, 1.0, x.row(row));
            sum[width] += 1.0;
        }
        sums
    };
    reduce(0..x.rows(), (TILE_CELLS / width.max(1)).max(4 * k), &leaf, &Matrix::plus)
}

impl Step for KMeans {
    fn traits(&self) -> Traits {
        Traits { scale: Scale::Needed, missing: Missing::Refused, ..Traits::LEARNED }
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let rows = training.table().rows();
        let width = training.table().width();
        if self.k > rows {
            return Err(Error::new(format!(
                "k={} is more than the {}",
                self.k,
                counted(rows, "training row")
            ))
            .cure(format!("give kmeans(k={rows}) or fewer")));
        }
        let _memory = training.table().reserve(rows, width.max(self.k))?;
        let (features, unit) = reduction::centred(training)?;
        let x = features.table.to_matrix()?;
        let enough = TOLERANCE * dot(x.cells(), x.cells()) / (rows * width.max(1)) as f64;
        let mut centres = start(&x, self.k, &mut training.seed().stream());
        let mut sums = Matrix::zeros(0, 0);
        let has_settled = (0..MOST_ROUNDS).any(|_| {
            sums = gather(&x, &centres, self.tolerance);
            let moved = Matrix::from_fn(self.k, width, |centre, j| match sums[(centre, width)] {
                0.0 => centres[(centre, j)],
                count => sums[(centre, j)] / count,
            });
            squared_distance(std::mem::replace(&mut centres, moved).cells(), centres.cells()) <= enough
        });

        let mut learned = Learned::default().noting(Finding::unless_converged(has_settled, Solver::KMeans));
        for centre in 0..self.k {
            let name = format!("cluster{}", centre + 1);
            let center: Vec<f64> =
                centres.row(centre).iter().zip(&features.center).map(|(at, mean)| at * unit + mean).collect();
            learned = learned.with("rows", Some(&name), Scope::Whole, vec![sums[(centre, width)]]);
            learned = learned.with("center", Some(&name), Scope::EachColumn, center);
        }
        Ok(learned)
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let (names, centres) = reduction::vectors(learned, "center")?;
        Ok(reduction::plan(names, Centres::new(centres, self.tolerance), columns))
    }
}

struct Centres {
    centres: Vec<Values>,
    /// Under this distance, a row is at the centre.
    noise: f64,
}

impl Centres {
    fn new(centres: Vec<Values>, tolerance: Tolerance) -> Self {
        let apart = centres.iter().map(|centre| distance(centre, &centres[0])).fold(0.0, f64::max);
        let size = centres.first().map_or(0.0, |centre| unit_of(centre));
        Self { noise: tolerance.of(apart + size), centres }
    }
}

impl Reduce for Centres {
    fn write(&self, row: &[f64], out: &mut [f64]) {
        for (out, centre) in out.iter_mut().zip(&self.centres) {
            let distance = distance(row, centre);
            *out = if distance < self.noise { 0.0 } else { distance };
        }
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        // In extreme units the squares would overflow or vanish.
        let unit = self.centres.iter().map(|centre| unit_of(centre)).fold(0.0, f64::max);
        let unit = if unit == f64::MIN_POSITIVE || (1e-100..1e100).contains(&unit) { 1.0 } else { unit };
        let distance = |centre: &Values| {
            let squares = cells.iter().zip(centre.iter()).map(|(&cell, &at)| ((cell - at) / unit).square());
            (draft.total_in_lanes(squares).sqrt() * unit).with_leeway(0.0)
        };
        Some(self.centres.iter().map(distance).collect())
    }
}
