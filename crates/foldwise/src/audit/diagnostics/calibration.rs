//! Observed rates against predicted probabilities: in groups, and as a smooth curve.

use super::Pooled;
use crate::kernel::vector::largest;
use crate::score::wilson;
use crate::table::effective_size;

/// The smoother sees rows in at most this many groups, which bounds its cost.
const FINE_GROUPS: usize = 400;
/// The share of the rows that each point of the curve is fitted to.
const SPAN: f64 = 0.75;
const POINTS: usize = 50;
/// Fewer rows than this give a curve that is mostly noise.
const LEAST_ROWS: usize = 30;

/// The calibration of the positive class's probability, or among many classes, of the predicted one's.
#[derive(Debug, Clone)]
pub struct Reliability {
    /// Groups of about equal size.
    pub groups: Vec<RiskGroup>,
    /// A local linear fit (loess) of the outcome on the probability.
    pub smooth: Vec<[f64; 2]>,
}

/// Rows that were given about the same probability.
#[derive(Debug, Clone, Copy)]
pub struct RiskGroup {
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them that have that class.
    pub observed: f64,
    /// Wilson's 95% interval for it.
    pub interval: (f64, f64),
}

#[derive(Clone, Copy)]
struct Row {
    probability: f64,
    event: f64,
    weight: f64,
}

impl Reliability {
    pub(super) fn new(Pooled { truth, values, .. }: &Pooled) -> Self {
        let row = |(row, weight): (usize, f64)| {
            let class = truth.kind().positive().unwrap_or_else(|| largest(values.row(row)));
            Row { probability: values[(row, class)], event: f64::from(truth.class(row) == class), weight }
        };
        let mut rows: Vec<Row> = truth.relative_weights().into_iter().enumerate().map(row).collect();
        rows.sort_unstable_by(|a, b| a.probability.total_cmp(&b.probability));
        let group = |rows: &[Row]| {
            let Row { probability, event, .. } = merged(rows);
            let size = effective_size(&rows.iter().map(|row| row.weight).collect::<Vec<_>>());
            RiskGroup { predicted: probability, observed: event, interval: wilson(event, size) }
        };
        let groups = divided(&rows, if rows.len() > 200 { 10 } else { 5 }).into_iter().map(group).collect();
        let smooth = if rows.len() < LEAST_ROWS { Vec::new() } else { loess(&divided(&rows, FINE_GROUPS)) };
        Self { groups, smooth }
    }
}

/// About `count` equal parts of sorted rows. Rows with one probability stay together.
fn divided(mut rows: &[Row], count: usize) -> Vec<&[Row]> {
    let size = rows.len().div_ceil(count);
    let mut parts = Vec::new();
    while !rows.is_empty() {
        let last = rows[size.min(rows.len()) - 1].probability;
        let (part, rest) = rows.split_at(rows.partition_point(|row| row.probability <= last));
        parts.push(part);
        rows = rest;
    }
    parts
}

/// One row with their total weight, and their weighted means.
fn merged(rows: &[Row]) -> Row {
    let weight: f64 = rows.iter().map(|row| row.weight).sum();
    let mean = |value: fn(&Row) -> f64| rows.iter().map(|row| row.weight * value(row)).sum::<f64>() / weight;
    Row { probability: mean(|row| row.probability), event: mean(|row| row.event).min(1.0), weight }
}

fn loess(parts: &[&[Row]]) -> Vec<[f64; 2]> {
    let rows: Vec<Row> = parts.iter().map(|part| merged(part)).collect();
    // The ends rest on too few rows to be drawn.
    let [low, high] = [rows.len() / 100, rows.len() - 1 - rows.len() / 100].map(|at| rows[at].probability);
    let fit = |step: usize| {
        let at = low + (high - low) * step as f64 / POINTS as f64;
        let mut distances: Vec<f64> = rows.iter().map(|row| (row.probability - at).abs()).collect();
        let reach = *distances.select_nth_unstable_by((SPAN * rows.len() as f64) as usize, f64::total_cmp).1;
        let tricube = |row: &Row| (1.0 - ((row.probability - at).abs() / reach).min(1.0).powi(3)).powi(3);
        let near: Vec<Row> =
            rows.iter().map(|row| Row { weight: row.weight * tricube(row), ..*row }).collect();
        let center = merged(&near);
        let moment = |value: &dyn Fn(&Row) -> f64| {
            near.iter()
                .map(|row| row.weight * (row.probability - center.probability) * value(row))
                .sum::<f64>()
        };
        let slope =
            moment(&|row| row.event - center.event) / moment(&|row| row.probability - center.probability);
        let observed = center.event + slope * (at - center.probability);
        observed.is_finite().then(|| [at, observed.clamp(0.0, 1.0)])
    };
    (0..=POINTS).filter(|_| rows.len() > 4).filter_map(fit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smooth_curve_follows_a_straight_relation_exactly() {
        let row = |at: u32| Row {
            probability: f64::from(at) / 100.0,
            event: 0.1 + f64::from(at) / 200.0,
            weight: f64::from(1 + at % 3),
        };
        let curve = loess(&divided(&Vec::from_iter((0..100).map(row)), FINE_GROUPS));
        assert_eq!(curve.len(), POINTS + 1);
        assert!(curve.iter().all(|[predicted, observed]| (0.1 + predicted / 2.0 - observed).abs() < 1e-12));
    }
}
