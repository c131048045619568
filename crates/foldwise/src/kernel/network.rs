//! Sorting many short lists at once, with one comparison serving a vector of them.

use super::simd::{greater, lesser, vectorised};

/// The number of lists that are sorted side by side.
pub const LISTS: usize = 16;

/// Sorts each column of `rows`, in which none is missing, by Batcher's merge exchange. The pairs that it compares depend on the
/// number of rows alone, and number about n log² n / 4.
pub fn sort_columns(rows: &mut [[f64; LISTS]]) {
    let top = rows.len().next_power_of_two() / 2;
    let halving = |from: usize| std::iter::successors(Some(from), |size| Some(size / 2));
    vectorised(
        #[inline(always)]
        || {
            for bit in halving(top).take_while(|&bit| bit > 0) {
                exchange(rows, bit, 0, bit);
                for reach in halving(top).take_while(|&reach| reach > bit) {
                    exchange(rows, bit, bit, reach - bit);
                }
            }
        },
    );
}

/// Orders each row whose position has `wanted` at `bit` against the row `distance` after it.
#[inline(always)]
fn exchange(rows: &mut [[f64; LISTS]], bit: usize, wanted: usize, distance: usize) {
    let mut first = wanted;
    while first + distance < rows.len() {
        let (mut low, mut high) = (rows[first], rows[first + distance]);
        for list in 0..LISTS {
            (low[list], high[list]) = (lesser(high[list], low[list]), greater(low[list], high[list]));
        }
        (rows[first], rows[first + distance]) = (low, high);
        first += if (first + 1) & bit == wanted { 1 } else { 1 + bit };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::random::Seed;

    #[test]
    fn it_agrees_with_the_standard_sort_at_every_length() {
        let mut random = Seed::default().stream();
        for length in 0..140 {
            let given: Vec<[f64; LISTS]> =
                (0..length).map(|_| std::array::from_fn(|_| random.below(99) as f64 - 50.0)).collect();
            let mut sorted = given.clone();
            sort_columns(&mut sorted);
            for list in 0..LISTS {
                let mut expected: Vec<f64> = given.iter().map(|row| row[list]).collect();
                expected.sort_by(f64::total_cmp);
                assert!(sorted.iter().map(|row| row[list]).eq(expected), "{length}");
            }
        }
    }
}
