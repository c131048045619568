//! How near each column comes to entering the model, over a batch of solutions.
//!
//! Residuals change smoothly along the path. So the table is multiplied only by every few of them, and the
//! Cauchy-Schwarz inequality bounds what a column's correlation with those between could add.

use crate::Result;
use crate::centred::overflow;
use crate::kernel::Matrix;
use crate::kernel::simd::{greater, vectorised};
use crate::kernel::vector::{add_scaled, all_finite, dot, mean};
use crate::table::Table;

/// The share of its limit that the bound may add for a column of the usual length.
const MOST_SLACK: f64 = 0.15;

/// A solution's residuals, with a row for each score, and the correlation past which a column would enter.
pub(super) type Trial<'a> = (&'a Matrix, f64);

/// For each column of these `lengths`, at least its greatest correlation in any trial, as a share of the limit.
pub(super) fn screening_ratios(table: &Table, lengths: &[f64], trials: &[Trial<'_>]) -> Result<Vec<f64>> {
    let anchors_every = |spacing: usize| -> Vec<usize> {
        (0..trials.len()).filter(|&at| at % spacing == 0 || at + 1 == trials.len()).collect()
    };
    let usual = mean(lengths);
    let mut spaced =
        [12, 6, 3].into_iter().map(anchors_every).map(|anchors| (slack(trials, &anchors), anchors));
    let (slack, anchors) =
        spaced.find(|(slack, _)| slack * usual <= MOST_SLACK).unwrap_or((0.0, anchors_every(1)));

    let scores = trials[0].0.rows();
    let cells = anchors.iter().flat_map(|&at| trials[at].0.cells()).copied().collect();
    let correlations = table.combine_rows(&Matrix::new(anchors.len() * scores, table.rows(), cells));
    all_finite(correlations.cells()).then_some(()).ok_or_else(overflow)?;
    let mut ratios = vec![0.0; table.width()];
    vectorised(
        #[inline(always)]
        || {
            for row in 0..correlations.rows() {
                let limit = trials[anchors[row / scores]].1;
                for (ratio, correlation) in ratios.iter_mut().zip(correlations.row(row)) {
                    *ratio = greater(correlation.abs() / limit, *ratio);
                }
            }
        },
    );
    if slack > 0.0 {
        add_scaled(&mut ratios, slack * (1.0 + 1e-6), lengths);
    }
    Ok(ratios)
}

/// With residuals in units of their limits, the furthest that any lie from the line between two anchors.
fn slack(trials: &[Trial<'_>], anchors: &[usize]) -> f64 {
    let mut most = 0.0_f64;
    for pair in anchors.windows(2) {
        for at in pair[0] + 1..pair[1] {
            let share = (at - pair[0]) as f64 / (pair[1] - pair[0]) as f64;
            for score in 0..trials[at].0.rows() {
                let mut gap = vec![0.0; trials[at].0.columns()];
                for (at, factor) in [(at, 1.0), (pair[0], share - 1.0), (pair[1], -share)] {
                    add_scaled(&mut gap, factor / trials[at].1, trials[at].0.row(score));
                }
                let distance = dot(&gap, &gap).sqrt();
                most = if distance.is_nan() { f64::INFINITY } else { most.max(distance) };
            }
        }
    }
    most
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::random::Seed;
    use crate::table::Field;

    #[test]
    fn a_screening_ratio_is_never_under_the_truth_and_never_far_over() {
        let mut random = Seed::default().stream();
        let fields = (0..300).map(|column| Field::numeric(column.to_string())).collect();
        let table =
            Table::from_rows(fields, 30, Vec::from_iter((0..9_000).map(|_| random.normal()))).unwrap();
        let columns = table.map_columns(|_, values| values.clone());
        let lengths: Vec<f64> = columns.iter().map(|values| dot(values, values).sqrt()).collect();
        for speed in [0.01, 0.05, 1.0] {
            let wave = |at: usize| {
                Matrix::from_fn(2, 30, |k, row| (speed * at as f64 + (k * 7 + row * row) as f64).sin())
            };
            let residuals: Vec<Matrix> = (0..25).map(wave).collect();
            let trials: Vec<Trial<'_>> =
                residuals.iter().zip((0..).map(|at| 10.0 * 0.99_f64.powi(at))).collect();
            for (values, bound) in columns.iter().zip(screening_ratios(&table, &lengths, &trials).unwrap()) {
                let each = trials.iter().flat_map(|(residuals, limit)| {
                    [0, 1].map(|k| dot(values, residuals.row(k)).abs() / limit)
                });
                let truth = each.fold(0.0, f64::max);
                assert!((truth - 1e-12..truth + 2.0 * MOST_SLACK).contains(&bound), "{speed}");
            }
        }
    }
}
