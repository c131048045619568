//! Training by Adam, with decoupled weight decay, until rows set aside stop getting better.

use super::Mlp;
use super::network::Network;
use crate::Result;
use crate::kernel::Matrix;
use crate::kernel::interrupt::checkpoint;
use crate::kernel::random::Random;
use crate::kernel::simd::vectorised;
use crate::kernel::vector::{all_finite, mean, spread};
use crate::model::classes::{log_loss, row_weights};
use crate::model::overflow;
use crate::rules::Correction;
use crate::split::Rows;
use crate::table::{Outcome, Table, TargetKind};

/// An epoch that lowers the loss by less than this has made no progress.
const PROGRESS: f64 = 1e-4;

pub(super) struct Trained {
    pub network: Network,
    /// The epoch after which the network was at its best, and kept.
    pub epoch: usize,
    pub converged: bool,
}

struct Examples<'a> {
    table: &'a Table,
    outcome: &'a Outcome,
    weights: Vec<f64>,
    /// A numeric outcome is learned in standard units, so that one rate suits every target.
    level: f64,
    unit: f64,
}

impl<'a> Examples<'a> {
    fn new(table: &'a Table, outcome: &'a Outcome, balance: bool) -> Self {
        let (y, level) = (outcome.values(), mean(outcome.values()));
        let unit = spread(y, level);
        Self { table, outcome, weights: row_weights(outcome, balance), level, unit }
    }

    fn read(&self, rows: &[usize], tile: &mut Matrix) {
        self.table.take(rows).read(0..rows.len(), 0..self.table.width(), tile);
    }

    /// Returns these rows' summed loss, and turns their scores into the gradient of its mean.
    fn judge(&self, rows: &[usize], scores: &mut Matrix) -> f64 {
        let (mut total, mut rest) = (0.0, vec![0.0; scores.columns()]);
        for (position, &row) in rows.iter().enumerate() {
            let (scores, weight) = (scores.row_mut(position), self.weights[row]);
            match self.outcome.kind() {
                TargetKind::Classes(_) => {
                    let class = self.outcome.class(row);
                    total += weight * log_loss(scores, &mut rest, Some(class));
                    scores[class] = -rest[class];
                }
                TargetKind::Numbers | TargetKind::Survival(_) => {
                    scores[0] -= (self.outcome.values()[row] - self.level) / self.unit.max(f64::MIN_POSITIVE);
                    total += weight * scores[0] * scores[0] / 2.0;
                }
            }
            scores.iter_mut().for_each(|error| *error *= weight / rows.len() as f64);
        }
        total
    }

    /// Of independent rows, those to learn from and those to watch: a `share` of each class, rounded down.
    fn divide(&self, share: f64, random: &mut Random) -> [Vec<usize>; 2] {
        let stratum = |row: usize| match self.outcome.kind() {
            TargetKind::Numbers | TargetKind::Survival(_) => 0,
            TargetKind::Classes(_) => self.outcome.class(row),
        };
        let mut rows = random.permutation(self.table.rows());
        rows.sort_by_key(|&row| stratum(row));
        let (mut learned, mut watched) = (Vec::new(), Vec::new());
        for rows in rows.chunk_by(|&a, &b| stratum(a) == stratum(b)) {
            let (aside, rest) = rows.split_at((share * rows.len() as f64) as usize);
            watched.extend(aside);
            learned.extend(rest);
        }
        [learned, watched]
    }
}

/// Kingma and Ba's running means of the gradient and of its square.
struct Adam {
    means: Network,
    squares: Network,
    steps: f64,
}

impl Adam {
    const MEMORY: [f64; 2] = [0.9, 0.999];

    fn step(&mut self, network: &mut Network, gradient: &Network, rate: f64, decay: f64) {
        self.steps += 1.0;
        let [first, second] = Self::MEMORY;
        let stride = rate * (1.0 - second.powf(self.steps)).sqrt() / (1.0 - first.powf(self.steps));
        for (number, layer) in network.layers.iter_mut().enumerate() {
            let biases = (layer.rows() - 1) * layer.columns();
            let moments =
                self.means.layers[number].cells_mut().iter_mut().zip(self.squares.layers[number].cells_mut());
            let cells = layer.cells_mut().iter_mut().zip(gradient.layers[number].cells()).zip(moments);
            vectorised(
                #[inline(always)]
                || {
                    for (position, ((weight, slope), (mean, square))) in cells.enumerate() {
                        // A dead unit's moments would otherwise sink into the slow subnormal range.
                        let slope = slope + 1e-100;
                        *mean = first * *mean + (1.0 - first) * slope;
                        *square = second * *square + (1.0 - second) * slope * slope;
                        let kept = if position < biases { 1.0 - rate * decay } else { 1.0 };
                        *weight = kept * *weight - stride * *mean / (square.sqrt() + 1e-8);
                    }
                },
            );
        }
    }
}

impl Mlp {
    pub(super) fn train(
        &self,
        table: &Table,
        rows: &Rows,
        sizes: &[usize],
        mut random: Random,
    ) -> Result<Trained> {
        let outcome = rows.require_outcome()?;
        let examples = Examples::new(table, outcome, self.balance);
        let [mut learned, watched] = if rows.are_independent() || !self.rules.has(Correction::EarlyStopping) {
            examples.divide(self.validation, &mut random)
        } else {
            rows.set_aside(self.validation, &mut random)?
                .unwrap_or_else(|| [(0..rows.len()).collect(), Vec::new()])
        };
        let (mut network, mut gradient) = (Network::random(sizes, &mut random), Network::zeros(sizes));
        let mut adam = Adam { means: gradient.clone(), squares: gradient.clone(), steps: 0.0 };
        let mut best = Trained { network: network.clone(), epoch: 0, converged: false };
        let (mut least, mut tile) = (f64::INFINITY, Matrix::zeros(0, 0));
        for epoch in 1..=self.epochs {
            checkpoint();
            learned =
                random.permutation(learned.len()).into_iter().map(|position| learned[position]).collect();
            let mut loss = 0.0;
            // Batches are of nearly one size, as a last one of a few rows would be mostly noise.
            for batch in learned.chunks(learned.len().div_ceil(learned.len().div_ceil(self.batch))) {
                examples.read(batch, &mut tile);
                let mut outputs = network.forward(&tile);
                let mut errors = outputs.swap_remove(outputs.len() - 1);
                loss += examples.judge(batch, &mut errors) / learned.len() as f64;
                network.backward(&tile, &outputs, errors, &mut gradient);
                adam.step(&mut network, &gradient, self.rate, self.decay);
            }
            if !watched.is_empty() {
                let judge = |rows: &[usize]| {
                    examples.read(rows, &mut tile);
                    examples.judge(rows, &mut network.scores(&tile))
                };
                loss = watched.chunks(self.batch).map(judge).sum::<f64>() / watched.len() as f64;
            }
            if !(loss.is_finite() && adam.squares.layers.iter().all(|squares| all_finite(squares.cells()))) {
                return Err(overflow());
            } else if loss < least - PROGRESS {
                (least, best.epoch) = (loss, epoch);
                best.network.clone_from(&network);
            } else if epoch - best.epoch >= self.patience {
                best.converged = true;
                break;
            }
        }
        if let (TargetKind::Numbers, Some(last)) = (outcome.kind(), best.network.layers.last_mut()) {
            last.cells_mut().iter_mut().for_each(|weight| *weight *= examples.unit);
            last.row_mut(last.rows() - 1)[0] += examples.level;
        }
        Ok(best)
    }
}
