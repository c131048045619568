//! The best place to cut one column.
//!
//! Rows are summed into tallies: a count, a weight, and then a sum for each output. A side's score
//! is Σ sum² / (weight + penalty). With outcomes as the sums, the gain in score is the fall in
//! squared error; with class indicators, in Gini impurity; with gradients and curvatures, in the loss.

use crate::kernel::simd::vectorised;
use crate::kernel::vector::largest;

/// The most bins that a column has for values that are present.
const MOST_LEVELS: usize = 256;

pub(super) const COUNT: usize = 0;
pub(super) const WEIGHT: usize = 1;
pub(super) const SUMS: usize = 2;

/// Scores that differ by under this share are tied, and the cut found first stands.
pub(super) const TIE: f64 = 1e-12;

/// What each side of a cut must have.
#[derive(Clone, Copy)]
pub(super) struct SplitLimits {
    pub least_rows: f64,
    pub least_weight: f64,
    pub penalty: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub column: usize,
    /// The last level on the left.
    pub level: usize,
    pub missing_left: bool,
    /// Of the two sides together.
    pub score: f64,
}

impl Cut {
    /// Whether a row at `level` goes left, where `missing` is the level of a missing value.
    pub fn sends_left(&self, level: usize, missing: usize) -> bool {
        (level <= self.level) | (self.missing_left & (level == missing))
    }
}

impl SplitLimits {
    pub fn score(&self, tally: &[f64]) -> f64 {
        tally[SUMS..].iter().map(|sum| sum * sum).sum::<f64>() / (tally[WEIGHT] + self.penalty)
    }

    /// Replaces `best` by any better cut of a column, given the tally of each of its levels in
    /// order, of its missing values and of all the node's rows. `left` is scratch space for a tally.
    ///
    /// Missing values try both sides. If the node has none, later ones follow the heavier side.
    #[inline(always)]
    pub fn improve<'a>(
        &self,
        best: &mut Option<Cut>,
        column: usize,
        levels: impl Iterator<Item = (usize, &'a [f64])> + Clone,
        [missing, total]: [&[f64]; 2],
        left: &mut [f64],
    ) {
        let (has_missing, total) = (missing[COUNT] > 0.0, &total[..left.len()]);
        let mut bar = best.map_or(-1.0, |cut| cut.score * (1.0 + TIE));
        for missing_left in [false, true].into_iter().take(1 + usize::from(has_missing)) {
            left.iter_mut()
                .zip(missing)
                .for_each(|(left, &gap)| *left = if missing_left { gap } else { 0.0 });
            for (level, tally) in levels.clone() {
                // With few outputs, an empty level costs less to add than a branch costs to mispredict.
                if left.len() > SUMS + 2 && tally[COUNT] == 0.0 {
                    continue;
                }
                left.iter_mut().zip(tally).for_each(|(left, part)| *left += part);
                let weights = [left[WEIGHT], total[WEIGHT] - left[WEIGHT]];
                if total[COUNT] - left[COUNT] < self.least_rows || weights[1] <= self.least_weight {
                    break;
                } else if left[COUNT] < self.least_rows || weights[0] <= self.least_weight {
                    continue;
                }
                let (mut ours, mut theirs) = (0.0, 0.0);
                for (sum, whole) in left[SUMS..].iter().zip(&total[SUMS..]) {
                    ours += sum * sum;
                    theirs += (whole - sum) * (whole - sum);
                }
                // Cross-multiplied, so that only an improvement costs a division.
                let [a, b] = [weights[0] + self.penalty, weights[1] + self.penalty];
                if ours * b + theirs * a > bar * (a * b) && tally[COUNT] > 0.0 {
                    let score = (ours * b + theirs * a) / (a * b);
                    let missing_left = if has_missing { missing_left } else { a > b };
                    (*best, bar) = (Some(Cut { column, level, missing_left, score }), score * (1.0 + TIE));
                }
            }
        }
    }

    /// The cut that [`Self::improve`] would find in some columns in turn, given each one's position and its bins,
    /// of which the last is for missing values. A vector loop rules out most columns first.
    pub fn best_of_binned(&self, columns: &[(usize, &[[f64; 4]])], total: &[f64; 4]) -> Option<Cut> {
        let improve = |best: &mut Option<Cut>, &(column, bins): &(usize, &[[f64; 4]])| {
            let (missing, levels) = bins.split_last()?;
            let levels = levels.iter().map(|tally| &tally[..]).enumerate();
            self.improve(best, column, levels, [missing, total], &mut [0.0; 3]);
            *best
        };
        let mut scratch = [[0.0; MOST_LEVELS]; 3];
        let bounds: Vec<f64> =
            columns.iter().map(|(_, bins)| self.highest_score(bins, *total, &mut scratch)).collect();
        let likeliest = largest(&bounds);
        let found = improve(&mut None, columns.get(likeliest)?);
        // The margin is far wider than a tie, and than the rounding of a bound.
        let least = found.map_or(0.0, |cut| cut.score * (1.0 - 1e3 * TIE));
        let rivals: Vec<usize> = (0..columns.len()).filter(|&at| bounds[at] >= least).collect();
        if rivals == [likeliest] {
            return found;
        }
        rivals.into_iter().fold(None, |mut best, at| improve(&mut best, &columns[at]))
    }

    /// No cut of these bins has a higher score. It is negative if there is none.
    fn highest_score(self, bins: &[[f64; 4]], total: [f64; 4], scratch: &mut [[f64; MOST_LEVELS]; 3]) -> f64 {
        let Some((missing, levels)) = bins.split_last() else { return -1.0 };
        let most = vectorised(
            #[inline(always)]
            move || {
                let [counts, weights, sums] = scratch.each_mut().map(|values| &mut values[..levels.len()]);
                let mut most = -1;
                for mut left in [[0.0; 4], *missing].into_iter().take(1 + usize::from(missing[COUNT] > 0.0)) {
                    for (level, tally) in levels.iter().enumerate() {
                        left = std::array::from_fn(|part| left[part] + tally[part]);
                        (counts[level], weights[level], sums[level]) =
                            (left[COUNT], left[WEIGHT], left[SUMS]);
                    }
                    for level in 0..levels.len() {
                        let (count, weight, sum) = (counts[level], weights[level], sums[level]);
                        let (other_weight, other_sum) = (total[WEIGHT] - weight, total[SUMS] - sum);
                        let is_allowed = (count >= self.least_rows)
                            & (total[COUNT] - count >= self.least_rows)
                            & (weight > self.least_weight)
                            & (other_weight > self.least_weight);
                        let (a, b) = (weight + self.penalty, other_weight + self.penalty);
                        let score = (sum * sum * b + other_sum * other_sum * a) / (a * b);
                        // As integers, scores keep their order, and their maximum vectorises.
                        most = i64::max(most, score.to_bits() as i64 | -i64::from(!is_allowed));
                    }
                }
                most
            },
        );
        if most < 0 { -1.0 } else { f64::from_bits(most as u64) }
    }
}

/// Moves the items that go left to the front, keeping the order on each side. Returns their number.
pub(super) fn partition<T: Copy>(
    items: &mut [T],
    spare: &mut Vec<T>,
    goes_left: impl Fn(&T) -> bool,
) -> usize {
    spare.clear();
    spare.extend_from_slice(items);
    let (mut left, mut right) = (0, 0);
    // Each item is written to both sides, as a branch here would be mispredicted half the time.
    for position in 0..items.len() {
        let item = spare[position];
        (items[left], spare[right]) = (item, item);
        let is_left = usize::from(goes_left(&item));
        (left, right) = (left + is_left, right + 1 - is_left);
    }
    items[left..].copy_from_slice(&spare[..right]);
    left
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::random::Seed;

    #[test]
    fn ruling_columns_out_never_changes_the_cut() {
        let mut random = Seed::default().stream();
        for case in 0..300 {
            // With few rows of whole numbers, many cuts are tied.
            let rows: Vec<[f64; 4]> =
                (0..3 + case % 40).map(|_| [1.0, 0.25, random.below(3) as f64 - 1.0, 0.0]).collect();
            let mut binned = |bins: usize| {
                let mut histogram = vec![[0.0; 4]; bins];
                for row in &rows {
                    histogram[random.below(bins)].iter_mut().zip(row).for_each(|(sum, part)| *sum += part);
                }
                histogram
            };
            let total = binned(1)[0];
            let histograms: Vec<_> = (1..9).map(|column| binned(column * (1 + case % 3))).collect();
            let split_limits = SplitLimits {
                least_rows: (1 + case % 4) as f64,
                least_weight: 1e-3,
                penalty: (case % 2) as f64,
            };
            let mut plain = None;
            for (column, bins) in histograms.iter().enumerate() {
                let (missing, levels) = bins.split_last().unwrap();
                split_limits.improve(
                    &mut plain,
                    column,
                    levels.iter().map(|tally| &tally[..]).enumerate(),
                    [missing, &total],
                    &mut [0.0; 3],
                );
            }
            let columns: Vec<_> = histograms.iter().map(Vec::as_slice).enumerate().collect();
            let parts = |cut: Cut| (cut.column, cut.level, cut.missing_left, cut.score);
            assert_eq!(split_limits.best_of_binned(&columns, &total).map(parts), plain.map(parts), "{case}");
        }
    }
}
