//! `missing-in-new`: features that new rows lack far more often than the training rows did.

use statrs::function::factorial::ln_binomial;

use crate::words::percent;

/// The chance that new rows like the training rows have some feature flagged.
const FALSE_ALARMS: f64 = 1e-3;
/// The share of the values that training leads one to expect which must be gone. Less will do if the gaps
/// have also doubled.
const MOST_LOST: f64 = 0.75;
const MUCH_LOST: f64 = 0.25;
/// Where training's gaps are not known, a column must be empty in all of at least this many new rows.
const LEAST_EMPTY_ROWS: usize = 10;

/// How many of some rows lack a feature.
#[derive(Debug, Clone, Copy)]
pub(super) struct Missing {
    pub count: usize,
    pub rows: usize,
}

impl Missing {
    pub fn share(self) -> f64 {
        self.count as f64 / self.rows as f64
    }

    pub fn is_all(self) -> bool {
        self.count == self.rows
    }

    /// Whether new rows have far more gaps than `training`, as one of so many `tests`.
    pub fn is_far_above(self, training: Option<Self>, tests: usize) -> bool {
        let Some(training) = training else { return self.is_all() && self.rows >= LEAST_EMPTY_ROWS };
        let lost = (self.share() - training.share()) / (1.0 - training.share());
        let is_far = lost >= MOST_LOST || (lost >= MUCH_LOST && self.share() >= 2.0 * training.share());
        is_far && self.p_against(training) * (tests as f64) < FALSE_ALARMS
    }

    /// Fisher's exact test, one-sided, of a share that is above that of `other`.
    fn p_against(self, other: Self) -> f64 {
        let ln_ways = |rows: usize, count: usize| ln_binomial(rows as u64, count as u64);
        let gaps = self.count + other.count;
        let all = ln_ways(self.rows + other.rows, gaps);
        let chance = |ours: usize| (ln_ways(self.rows, ours) + ln_ways(other.rows, gaps - ours) - all).exp();
        // The terms only fall from here.
        (self.count..=gaps.min(self.rows)).map(chance).take_while(|&term| term > 1e-30).sum()
    }

    /// The two shares, for a message.
    pub fn described(self, training: Option<Self>) -> String {
        match training {
            Some(training) => {
                format!("{} of the new rows, against {}", percent(self.share()), percent(training.share()))
            }
            None => "every new row".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(count: usize, rows: usize) -> Missing {
        Missing { count, rows }
    }

    #[test]
    fn the_test_is_fishers() {
        // The lady tasting tea: 3 or 4 right of 4 has a chance of 17 in 70.
        assert!((of(3, 4).p_against(of(1, 4)) - 17.0 / 70.0).abs() < 1e-12);
    }

    #[test]
    fn a_rise_must_be_both_large_and_past_chance() {
        let is_flagged = |new: Missing, training| new.is_far_above(Some(training), 10);
        assert!(is_flagged(of(30, 100), of(0, 100)) && is_flagged(of(100, 100), of(70, 100)));
        assert!(!is_flagged(of(1_000, 10_000), of(0, 10_000)) && !is_flagged(of(600, 1_000), of(400, 1_000)));
        assert!(!is_flagged(of(2, 3), of(10, 100)) && !is_flagged(of(5, 5), of(100, 100)));
    }
}
