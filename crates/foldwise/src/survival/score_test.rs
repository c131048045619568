//! Cox's score test of one feature at a time, under Efron's rule and without weights.

use std::sync::Arc;

use super::likelihood::Coefficients;
use super::{PartialLikelihood, RiskSets, TieRule};
use crate::kernel::Matrix;
use crate::kernel::parallel::{map_pieces, pieces};
use crate::kernel::simd::vectorised;
use crate::kernel::vector::{dot, standardise};
use crate::table::{Outcome, Table};

const TILE_COLUMNS: usize = 256;
const TILE_ROWS: usize = 64;
/// With less information than this for each row, a standardised feature varies only outside the risk sets.
const LEAST_INFORMATION: f64 = 1e-10;

fn null_model(outcome: &Outcome) -> PartialLikelihood {
    let risk_sets = Arc::new(RiskSets::unweighted(outcome));
    PartialLikelihood::new(&risk_sets, &vec![0.0; outcome.values().len()], TieRule::Efron)
}

fn statistic(slope: f64, information: f64, rows: usize) -> f64 {
    if information <= LEAST_INFORMATION * rows as f64 { 0.0 } else { slope * slope / information }
}

/// The χ² statistic of one feature, on the rows that have it.
pub(crate) fn score_test(outcome: &Outcome, values: &[f64]) -> f64 {
    let present: Vec<usize> = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
    let null = null_model(&outcome.take(&present));
    let mut values: Vec<f64> = present.iter().map(|&row| values[row]).collect();
    standardise(&mut values, 0.0);
    let mut curved = values.clone();
    null.multiply(&mut curved);
    statistic(dot(&null.gradient(), &values), dot(&curved, &values), values.len())
}

/// The same for each column of a `standardised` table, in one pass. A column with a missing value gets NaN.
pub(crate) fn score_tests(outcome: &Outcome, standardised: &Table) -> Vec<f64> {
    let null = null_model(outcome);
    let RiskSets { sets, order, .. } = &*null.risk_sets;
    let (gradient, table) = (null.risk_sets.sorted(&null.gradient()), standardised.take(order));
    let of_columns = |columns: std::ops::Range<usize>| {
        let mut tile = Matrix::zeros(0, 0);
        let [mut slopes, mut information, mut at_risk, mut tied] =
            std::array::from_fn(|_| vec![0.0; columns.len()]);
        let mut sets = sets.iter().zip(&null.sums).rev().peekable();
        for rows in Vec::from_iter(pieces(0..order.len(), TILE_ROWS)).into_iter().rev() {
            table.read(rows.clone(), columns.clone(), &mut tile);
            vectorised(
                #[inline(always)]
                || {
                    let width = slopes.len();
                    let (information, at_risk, tied) =
                        (&mut information[..width], &mut at_risk[..width], &mut tied[..width]);
                    for at in rows.clone().rev() {
                        let cells = &tile.row(at - rows.start)[..width];
                        let event = f64::from(sets.peek().is_some_and(|(set, _)| set.events.contains(&at)));
                        let (slope, expected) = (gradient[at], null.expected[at]);
                        for j in 0..width {
                            slopes[j] += slope * cells[j];
                            information[j] += expected * cells[j] * cells[j];
                            at_risk[j] += cells[j];
                            tied[j] += event * cells[j];
                        }
                        let Some((_, sums)) = sets.next_if(|(set, _)| set.events.start == at) else {
                            continue;
                        };
                        let Coefficients { plain, linear, square } = sums.curvature;
                        for j in 0..width {
                            let (all, own) = (at_risk[j], std::mem::take(&mut tied[j]));
                            information[j] -=
                                plain * all * all - 2.0 * linear * all * own + square * own * own;
                        }
                    }
                },
            );
        }
        let pairs = slopes.into_iter().zip(information);
        pairs.map(|(slope, information)| statistic(slope, information, order.len())).collect::<Vec<_>>()
    };
    map_pieces(table.width(), TILE_COLUMNS, of_columns).concat()
}
