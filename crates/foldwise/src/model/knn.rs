//! Nearest neighbours.

use std::ops::Range;
use std::sync::Arc;

use super::{Model, Predictor, overflow, stacked};
use crate::catalog::{Entry, Kind, Setting};
use crate::kernel::Matrix;
use crate::kernel::parallel::{map_pieces, pieces};
use crate::kernel::simd::vectorised;
use crate::kernel::vector::{all_finite, sum_pairs};
use crate::learned::{Learned, Scope};
use crate::table::{Classes, Table};
use crate::training::Training;
use crate::words::counted;
use crate::{Error, Result};

pub(super) const KNN: Entry<dyn Model> = Entry {
    name: "knn",
    summary: "Vote or average among the nearest training rows",
    explanation: "Predicts the class shares, or the mean outcome, of the k nearest training rows. Of rows at \
        one distance the earlier is nearer, and a tied vote goes to the first class in sorted order. With \
        `weights=distance`, rows at distance zero take all the weight.\n\n\
        It needs a scaler, or the feature with the largest units decides everything. A saved model \
        contains the training rows, so share it only where you could share the data.",
    settings: &[
        Setting::new("k", "5", Kind::Count(1, u32::MAX), "the number of neighbours"),
        Setting::new(
            "weights",
            "uniform",
            Kind::Word(&["uniform", "distance"]),
            "equal votes, or 1 / distance",
        ),
        Setting::new(
            "distance",
            "euclidean",
            Kind::Word(&["euclidean", "manhattan", "cosine"]),
            "what near means",
        ),
    ],
    build: |settings| {
        let distance = match settings.word("distance") {
            "euclidean" => Distance::Euclidean,
            "manhattan" => Distance::Manhattan,
            _ => Distance::Cosine,
        };
        let weighted = settings.word("weights") == "distance";
        Ok(Arc::new(Knn { k: settings.number("k") as usize, weighted, distance }))
    },
};

/// Rows that are compared with each training tile while it is in cache.
const QUERIES: usize = 32;
const TILE_COLUMNS: usize = 1024;
const TILE_CELLS: usize = 2048;

#[derive(Clone, Copy)]
struct Knn {
    k: usize,
    weighted: bool,
    distance: Distance,
}

#[derive(Clone, Copy, PartialEq)]
enum Distance {
    Euclidean,
    Manhattan,
    Cosine,
}

impl Knn {
    fn remember(
        self,
        rows: Table,
        outcomes: Vec<f64>,
        classes: Option<&Classes>,
    ) -> Result<Box<dyn Predictor>> {
        if self.k > rows.rows() {
            return Err(Error::new(format!(
                "k={} is more than the {}",
                self.k,
                counted(rows.rows(), "training row")
            ))
            .cure(format!("give knn(k={}) or fewer", rows.rows())));
        }
        let lengths = if self.distance == Distance::Cosine { lengths(&rows) } else { Vec::new() };
        Ok(Box::new(Neighbours { knn: self, rows, lengths, outcomes, classes: classes.map(Classes::len) }))
    }
}

impl Model for Knn {
    fn fit(&self, training: &Training, _: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        let outcome = training.outcome()?;
        Ok(vec![self.remember(training.table().clone(), outcome.values().to_vec(), outcome.classes())?])
    }

    fn load(
        &self,
        saved: &Learned,
        columns: &Table,
        classes: Option<&Classes>,
    ) -> Result<Box<dyn Predictor>> {
        let (cells, outcomes) =
            (saved.find("cells", None, Scope::Bulk)?, saved.find("outcomes", None, Scope::Bulk)?);
        let is_outcome = |&value: &f64| {
            classes.is_none_or(|all| value.fract() == 0.0 && (0.0..all.len() as f64).contains(&value))
        };
        if !(all_finite(cells) && all_finite(outcomes) && outcomes.iter().all(is_outcome)) {
            return Err(Error::new("a training row has a missing value or an unknown class"));
        }
        let rows = Table::from_rows(columns.fields().cloned().collect(), outcomes.len(), cells.to_vec())?;
        self.remember(rows, outcomes.to_vec(), classes)
    }
}

struct Neighbours {
    knn: Knn,
    /// A view of the training rows, not a copy.
    rows: Table,
    /// Each training row's length, for the cosine.
    lengths: Vec<f64>,
    outcomes: Vec<f64>,
    classes: Option<usize>,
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
    fn sums(&self, queries: &Table, span: Range<usize>) -> Matrix {
        let mut sums = Matrix::zeros(span.len(), self.rows.rows());
        let (mut ours, mut theirs) = (Matrix::zeros(0, 0), Matrix::zeros(0, 0));
        for columns in pieces(0..self.rows.width(), TILE_COLUMNS) {
            queries.read(span.clone(), columns.clone(), &mut theirs);
            for rows in pieces(0..self.rows.rows(), TILE_CELLS / columns.len()) {
                self.rows.read(rows.clone(), columns.clone(), &mut ours);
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

    /// The k nearest training rows and their distances, nearest first.
    fn nearest(&self, sums: &[f64], query_length: f64) -> Result<Vec<(f64, usize)>> {
        let distance = |row: usize| match self.knn.distance {
            Distance::Euclidean => sums[row].sqrt(),
            Distance::Manhattan => sums[row],
            Distance::Cosine if query_length == 0.0 || self.lengths[row] == 0.0 => 1.0,
            Distance::Cosine => (1.0 - sums[row] / query_length / self.lengths[row]).clamp(0.0, 2.0),
        };
        let mut nearest: Vec<(f64, usize)> = Vec::with_capacity(self.knn.k + 1);
        for row in 0..sums.len() {
            let distance = distance(row);
            if nearest.get(self.knn.k - 1).is_none_or(|&(furthest, _)| distance < furthest) {
                nearest.insert(nearest.partition_point(|&(other, _)| other <= distance), (distance, row));
                nearest.truncate(self.knn.k);
            }
        }
        let is_sound = nearest.iter().all(|(distance, _)| distance.is_finite()) && query_length.is_finite();
        if is_sound && all_finite(&self.lengths) { Ok(nearest) } else { Err(overflow()) }
    }

    fn vote(&self, nearest: &[(f64, usize)]) -> Vec<f64> {
        // Weights are relative to the nearest row's, so that none overflows.
        let weight =
            |distance: f64| if self.knn.weighted && distance > 0.0 { nearest[0].0 / distance } else { 1.0 };
        let total: f64 = nearest.iter().map(|&(distance, _)| weight(distance)).sum();
        let mut votes = vec![0.0; self.classes.unwrap_or(1)];
        for &(distance, row) in nearest {
            match self.classes {
                Some(_) => votes[self.outcomes[row] as usize] += weight(distance),
                None => votes[0] += weight(distance) * self.outcomes[row],
            }
        }
        votes.iter().map(|vote| vote / total).collect()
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
        let lengths = if self.lengths.is_empty() { vec![0.0; rows.rows()] } else { lengths(rows) };
        let tiles = map_pieces(rows.rows(), QUERIES, |span| {
            let sums = self.sums(rows, span.clone());
            let votes = span
                .enumerate()
                .map(|(query, row)| Ok(self.vote(&self.nearest(sums.row(query), lengths[row])?)));
            Ok(votes.collect::<Result<Vec<_>>>()?.concat())
        });
        Ok(stacked(tiles.into_iter().collect::<Result<_>>()?, rows.rows(), self.classes.unwrap_or(1)))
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
            self.outcomes.clone(),
        ))
    }

    fn uses(&self, _: usize) -> bool {
        true
    }
}
