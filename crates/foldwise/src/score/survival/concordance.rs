//! How well risks order the times: concordance, and the AUC at one time.

use super::Scorer;

/// A Fenwick tree: weights at some levels, with the sum below any level in logarithmic time.
struct Fenwick(Vec<f64>);

impl Fenwick {
    fn add(&mut self, level: usize, weight: f64) {
        let mut at = level + 1;
        while at < self.0.len() {
            self.0[at] += weight;
            at += at & at.wrapping_neg();
        }
    }

    fn below(&self, level: usize) -> f64 {
        let (mut at, mut sum) = (level, 0.0);
        while at > 0 {
            sum += self.0[at];
            at &= at - 1;
        }
        sum
    }
}

impl Scorer<'_> {
    /// An event is compared with every row that was followed for longer, or was censored at the same time. Its
    /// pairs count by both rows' weights and its own `factor`. Tied risks count half.
    pub(super) fn concordance(&self, weights: &[f64], factor: impl Fn(usize) -> f64) -> f64 {
        let mut levels = vec![0; weights.len()];
        self.ranking
            .ties()
            .enumerate()
            .for_each(|(level, tied)| tied.iter().for_each(|&row| levels[row] = level));
        let mut later = Fenwick(vec![0.0; weights.len() + 1]);
        let mut at_level = vec![0.0; weights.len()];
        let (mut all_later, mut concordant, mut comparable) = (0.0, 0.0, 0.0);
        let order = &self.risk_sets.order;
        let mut counted_from = order.len();
        for set in self.risk_sets.sets.iter().rev() {
            for &row in &order[set.events.end..counted_from] {
                later.add(levels[row], weights[row]);
                at_level[levels[row]] += weights[row];
                all_later += weights[row];
            }
            counted_from = set.events.end;
            for &row in order[set.events.clone()].iter().filter(|&&row| weights[row] * all_later > 0.0) {
                let weight = weights[row] * factor(row);
                concordant += weight * (later.below(levels[row]) + at_level[levels[row]] / 2.0);
                comparable += weight * all_later;
            }
        }
        (concordant / comparable).clamp(0.0, 1.0)
    }

    /// The cumulative and dynamic AUC: rows that have had the event by this time, against those that have outlived it.
    pub fn auc(&self, weights: &[f64], time: f64) -> f64 {
        let (mut cases, mut controls, mut concordant) = (0.0, 0.0, 0.0);
        for tied in self.ranking.ties() {
            let (mut own_cases, mut own_controls) = (0.0, 0.0);
            for &row in tied.iter().filter(|&&row| weights[row] > 0.0) {
                if self.truth.survives(row, time) {
                    own_controls += weights[row];
                } else if self.truth.has_event(row) {
                    own_cases += weights[row] / self.terms[row].uncensored;
                }
            }
            concordant += own_cases * (controls + own_controls / 2.0);
            cases += own_cases;
            controls += own_controls;
        }
        (concordant / (cases * controls)).clamp(0.0, 1.0)
    }
}
