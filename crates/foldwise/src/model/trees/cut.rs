//! The best place to cut one column.
//!
//! Rows are summed into tallies: a count, a weight, and then a sum for each output. A side's merit
//! is Σ sum² / (weight + penalty). With outcomes as the sums, the gain in merit is the fall in
//! squared error; with class indicators, in Gini impurity; with gradients and curvatures, in the loss.

pub(super) const COUNT: usize = 0;
pub(super) const WEIGHT: usize = 1;
pub(super) const SUMS: usize = 2;

/// Merits that differ by under this share are tied, and the cut found first stands.
pub(super) const TIE: f64 = 1e-12;

/// What each side of a cut must have.
#[derive(Clone, Copy)]
pub(super) struct Rules {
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
    pub merit: f64,
}

impl Cut {
    /// Whether a row at `level` goes left, where `missing` is the level of a missing value.
    pub fn sends_left(&self, level: usize, missing: usize) -> bool {
        (level <= self.level) | (self.missing_left & (level == missing))
    }
}

impl Rules {
    pub fn merit(&self, tally: &[f64]) -> f64 {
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
        let mut bar = best.map_or(-1.0, |cut| cut.merit * (1.0 + TIE));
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
                    let merit = (ours * b + theirs * a) / (a * b);
                    let missing_left = if has_missing { missing_left } else { a > b };
                    (*best, bar) = (Some(Cut { column, level, missing_left, merit }), merit * (1.0 + TIE));
                }
            }
        }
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
