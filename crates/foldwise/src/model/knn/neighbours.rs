//! Finding the nearest training rows, and counting their votes.

use std::ops::Range;

use super::screen::contenders;
use super::{Distance, Knn};
use crate::kernel::Matrix;
use crate::kernel::parallel::{map_pieces, pieces};
use crate::kernel::simd::vectorised;
use crate::kernel::vector::{all_finite, sum_pairs};
use crate::learned::{Learned, Scope};
use crate::model::classes::row_weights;
use crate::model::{Predictor, overflow, stacked};
use crate::table::{Outcome, Table, TargetKind};
use crate::words::counted;
use crate::{Error, Result};

/// Rows that are compared with each training tile while it is in cache.
const QUERIES: usize = 32;
const TILE_COLUMNS: usize = 1024;
const TILE_CELLS: usize = 2048;
/// A cosine distance is 1 less a ratio, so rounding in a smaller one than this is judged as in this.
const LEAST_COSINE: f64 = 1e-3;

impl Knn {
    pub(super) fn remember(self, rows: Table, outcome: Outcome) -> Result<Neighbours> {
        if self.k > rows.rows() {
            return Err(Error::new(format!(
                "k={} is more than the {}",
                self.k,
                counted(rows.rows(), "training row")
            ))
            .cure(format!("give knn(k={}) or fewer", rows.rows())));
        }
        let lengths = if self.distance == Distance::Cosine { lengths(&rows) } else { Vec::new() };
        Ok(Neighbours { knn: self, rows, lengths, weights: row_weights(&outcome, self.balance), outcome })
    }
}

pub(super) struct Neighbours {
    knn: Knn,
    /// A view of the training rows, not a copy.
    rows: Table,
    /// Each training row's length, for the cosine.
    lengths: Vec<f64>,
    outcome: Outcome,
    /// Each training row's class weight.
    weights: Vec<f64>,
}

fn lengths(table: &Table) -> Vec<f64> {
    let length = |row: &[f64]| crate::kernel::vector::dot(row, row).sqrt();
    table.map_rows(|_, tile| (0..tile.rows()).map(|row| length(tile.row(row))).collect::<Vec<_>>()).concat()
}

impl Neighbours {
    /// For each query and training row, the sum over columns that their distance follows from.
    ///
    /// Differences are taken directly. A matrix product would be faster, but would round equal
    /// distances differently from batch to batch.
    fn sums(&self, training: &Table, queries: &Table, span: Range<usize>) -> Matrix {
        let mut sums = Matrix::zeros(span.len(), training.rows());
        let (mut ours, mut theirs) = (Matrix::zeros(0, 0), Matrix::zeros(0, 0));
        for columns in pieces(0..training.width(), TILE_COLUMNS) {
            queries.read(span.clone(), columns.clone(), &mut theirs);
            for rows in pieces(0..training.rows(), TILE_CELLS / columns.len()) {
                training.read(rows.clone(), columns.clone(), &mut ours);
                match self.knn.distance {
                    Distance::Euclidean => {
                        add_sums(&mut sums, rows, &theirs, &ours, |a, b| (a - b) * (a - b))
                    }
                    Distance::Manhattan => add_sums(&mut sums, rows, &theirs, &ours, |a, b| (a - b).abs()),
                    Distance::Cosine => add_sums(&mut sums, rows, &theirs, &ours, |a, b| a * b),
                }
            }
        }
        sums
    }

    /// The same for all training rows. A lone query cannot share the cost of scaling them, so those
    /// that are plainly too far from it get infinity.
    fn screened_sums(&self, queries: &Table, span: Range<usize>) -> Matrix {
        let is_lone = span.len() == 1 && self.knn.distance == Distance::Euclidean;
        let Some(near) =
            is_lone.then(|| contenders(&self.rows, &queries.row(span.start), self.knn.k)).flatten()
        else {
            return self.sums(&self.rows, queries, span);
        };
        let (sums, mut all) =
            (self.sums(&self.rows.take(&near), queries, span), vec![f64::INFINITY; self.rows.rows()]);
        near.iter().zip(sums.cells()).for_each(|(&row, &sum)| all[row] = sum);
        Matrix::new(1, self.rows.rows(), all)
    }

    /// The k nearest training rows and their distances, nearest first.
    fn nearest(&self, sums: &[f64], query_length: f64) -> Result<Vec<(f64, usize)>> {
        let tolerance = self.knn.tolerance;
        let least_size = if self.knn.distance == Distance::Cosine { LEAST_COSINE } else { 0.0 };
        let distance = |row: usize| match self.knn.distance {
            Distance::Euclidean => sums[row].sqrt(),
            Distance::Manhattan => sums[row],
            Distance::Cosine if query_length == 0.0 || self.lengths[row] == 0.0 => 1.0,
            Distance::Cosine => tolerance
                .denoised((1.0 - sums[row] / query_length / self.lengths[row]).clamp(0.0, 2.0), least_size),
        };
        let mut nearest: Vec<(f64, usize)> = Vec::with_capacity(self.knn.k + 1);
        for row in 0..sums.len() {
            let distance = distance(row);
            // A later row must be nearer by more than rounding.
            let at_most = distance + tolerance.of(distance.max(least_size));
            if nearest.get(self.knn.k - 1).is_none_or(|&(furthest, _)| at_most < furthest) {
                nearest.insert(nearest.partition_point(|&(other, _)| other <= at_most), (distance, row));
                nearest.truncate(self.knn.k);
            }
        }
        let is_sound = nearest.iter().all(|(distance, _)| distance.is_finite()) && query_length.is_finite();
        if is_sound && all_finite(&self.lengths) { Ok(nearest) } else { Err(overflow()) }
    }

    fn outputs(&self) -> usize {
        self.outcome.kind().outputs()
    }

    fn vote(&self, nearest: &[(f64, usize)]) -> Vec<f64> {
        // Weights are relative to the nearest row's, so that none overflows.
        let closeness =
            |distance: f64| if self.knn.weighted && distance > 0.0 { nearest[0].0 / distance } else { 1.0 };
        let (mut votes, mut total) = (vec![0.0; self.outputs()], 0.0);
        for &(distance, row) in nearest {
            let weight = closeness(distance) * self.weights[row];
            total += weight;
            match self.outcome.kind() {
                TargetKind::Classes(_) => votes[self.outcome.class(row)] += weight,
                TargetKind::Numbers | TargetKind::Survival(_) => {
                    votes[0] += weight * self.outcome.values()[row]
                }
            }
        }
        votes.iter().map(|vote| vote / total).collect()
    }

    /// Predictions with each of these numbers of neighbours, none above k, from one search.
    pub fn votes(&self, rows: &Table, counts: &[usize]) -> Result<Vec<Matrix>> {
        let lengths = if self.lengths.is_empty() { vec![0.0; rows.rows()] } else { lengths(rows) };
        let tiles = map_pieces(rows.rows(), QUERIES, |span| {
            let (sums, mut votes) = (self.screened_sums(rows, span.clone()), vec![Vec::new(); counts.len()]);
            for (query, row) in span.enumerate() {
                let nearest = self.nearest(sums.row(query), lengths[row])?;
                votes.iter_mut().zip(counts).for_each(|(votes, &k)| votes.extend(self.vote(&nearest[..k])));
            }
            Ok(votes)
        });
        let mut tiles = tiles.into_iter().collect::<Result<Vec<_>>>()?;
        let gather = |count: usize| {
            let own = tiles.iter_mut().map(|tile| std::mem::take(&mut tile[count]));
            stacked(own.collect(), rows.rows(), self.outputs())
        };
        Ok((0..counts.len()).map(gather).collect())
    }
}

fn add_sums(
    sums: &mut Matrix,
    rows: Range<usize>,
    queries: &Matrix,
    tile: &Matrix,
    term: impl Fn(f64, f64) -> f64,
) {
    vectorised(
        #[inline(always)]
        || {
            for query in 0..queries.rows() {
                for (row, sum) in sums.row_mut(query)[rows.clone()].iter_mut().enumerate() {
                    *sum += sum_pairs(queries.row(query), tile.row(row), &term);
                }
            }
        },
    );
}

impl Predictor for Neighbours {
    fn predict(&self, rows: &Table) -> Result<Matrix> {
        Ok(self.votes(rows, &[self.knn.k])?.remove(0))
    }

    fn learned(&self) -> Learned {
        Learned::default().one("k", self.knn.k as f64).one("rows", self.rows.rows() as f64)
    }

    fn saved(&self) -> Result<Learned> {
        let cells = self.rows.to_matrix()?.into_cells();
        Ok(self.learned().with("cells", None, Scope::Bulk, cells).with(
            "outcomes",
            None,
            Scope::Bulk,
            self.outcome.values().to_vec(),
        ))
    }

    fn uses(&self, _: usize) -> bool {
        true
    }
}
