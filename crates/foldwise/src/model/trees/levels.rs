//! Columns as ranks. Trees are grown from these alone, so no increasing transform can change one.

use crate::kernel::vector::ordinal;
use crate::rounding::Tolerance;

/// A column's training values, as positions among its distinct ones.
pub(super) struct Levels {
    /// Each row's level. A missing value has the one after the last.
    pub of_row: Vec<u32>,
    /// The largest training value at each level, ascending, with a margin for the rounding of its equals.
    pub tops: Vec<f64>,
    /// The level, if there is one, that holds most of the rows by far, as 0 does in a rare indicator.
    pub usual: Option<usize>,
}

impl Levels {
    /// At most `most` levels. Past that many distinct values, each level takes an equal share of
    /// the rows that are left, and equal values stay together.
    pub fn new(values: &[f64], most: usize, tolerance: Tolerance) -> Self {
        let present = values.iter().zip(0..).filter(|(value, _)| !value.is_nan());
        let mut keyed: Vec<(i64, u32)> = present.map(|(&value, row)| (ordinal(value), row)).collect();
        keyed.sort_unstable_by_key(|&(key, _)| key);
        let mut sorted: Vec<(f64, u32)> =
            keyed.into_iter().map(|(_, row)| (values[row as usize], row)).collect();
        tolerance.level(&mut sorted, |(value, _)| value);
        let runs = || sorted.chunk_by(|a, b| a.0 == b.0);
        let (mut of_row, mut tops) = (vec![u32::MAX; values.len()], Vec::new());
        let (mut runs_left, mut rows_left, mut taken) = (runs().count(), sorted.len(), 0);
        let mut rest = runs().peekable();
        while let Some(run) = rest.next() {
            run.iter().for_each(|&(_, row)| of_row[row as usize] = tops.len() as u32);
            taken += run.len();
            let levels_left = most - tops.len();
            if runs_left <= levels_left || taken * levels_left >= rows_left {
                let gap = rest.peek().map_or(0.0, |next| next[0].0 / 2.0 - run[0].0 / 2.0);
                tops.push(run[0].0 + tolerance.of(gap));
                rows_left -= std::mem::take(&mut taken);
            }
            runs_left -= 1;
        }
        of_row.iter_mut().for_each(|level| *level = (tops.len() as u32).min(*level));
        let usual =
            runs().find(|run| run.len() > values.len() / 4 * 3).map(|run| of_row[run[0].1 as usize] as usize);
        Self { of_row, tops, usual }
    }

    /// The level of a missing value.
    pub fn missing(&self) -> usize {
        self.tops.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_distinct_values_each_have_a_level() {
        let levels = Levels::new(&[3.0, f64::NAN, -0.0, -2.0, 0.0, 3.0], 3, Tolerance::EXACT);
        assert_eq!((levels.of_row, levels.tops), (vec![2, 3, 1, 0, 1, 2], vec![-2.0, 0.0, 3.0]));
    }

    #[test]
    fn a_common_value_leaves_the_other_levels_to_the_rest() {
        let values = [vec![0.0; 90], (1..=9).map(f64::from).collect()].concat();
        assert_eq!(Levels::new(&values, 4, Tolerance::EXACT).tops, [0.0, 3.0, 6.0, 9.0]);
    }

    #[test]
    fn only_values_that_differ_by_rounding_share_a_level() {
        let levels = |values: &[f64]| Levels::new(values, 9, Tolerance::ROUNDING);
        let noisy = levels(&[0.3, 0.1 + 0.2, 1.0, -1.0, 1e-17, -1e-17]);
        assert_eq!(noisy.of_row, [2, 2, 3, 0, 1, 1]);
        assert!((1e-17..1e-9).contains(&noisy.tops[1]) && (0.3 + 1e-15..0.3 + 1e-9).contains(&noisy.tops[2]));
        for distinct in [[1e-300, 1e-200, 0.5], [1.7e15, 1.7e15 + 1.0, 1.7e15 + 9e8]] {
            assert_eq!(levels(&distinct).of_row, [0, 1, 2]);
        }
    }
}
