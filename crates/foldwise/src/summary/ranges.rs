//! Finding the value at a rank exactly, in a few passes that each hold little.
//!
//! Values are taken as integers that sort as they do. A pass counts those in each part of a range, and
//! the part that holds the rank is the next range. Once few are left, they are gathered.

use serde::{Deserialize, Serialize};

use super::sorted::{from_key, sort_key};

/// A range has this many parts, and its values are gathered once they are no more.
const PARTS: usize = 256;

/// The keys of one column that a pass is to look at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct KeyRange {
    pub column: usize,
    low: i64,
    high: i64,
    count: usize,
}

/// What some rows have in a range.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum InRange {
    Keys(Vec<i64>),
    Counts { parts: Vec<usize>, least: i64, most: i64 },
}

impl KeyRange {
    /// The bytes that its answer takes.
    pub const SIZE: usize = 8 * PARTS;

    /// For `count` values between these ends.
    pub fn new(column: usize, [min, max]: [f64; 2], count: usize) -> Self {
        // An end of 0 may stand for −0, whose key is the next one down, or the other way round.
        Self { column, low: sort_key(min) - 1, high: sort_key(max) + 1, count }
    }

    fn shift(&self) -> u32 {
        (u64::BITS - self.high.abs_diff(self.low).leading_zeros()).saturating_sub(PARTS.ilog2())
    }

    pub fn look(&self, values: &[f64]) -> InRange {
        let (span, shift) = (self.high.abs_diff(self.low), self.shift());
        let keys = values.iter().map(|&value| sort_key(value));
        let keys = keys.filter(|key| key.wrapping_sub(self.low) as u64 <= span);
        if self.count <= PARTS {
            return InRange::Keys(keys.collect());
        }
        let (mut parts, mut least, mut most) = (vec![0; PARTS], i64::MAX, i64::MIN);
        for key in keys {
            parts[(key.abs_diff(self.low) >> shift) as usize] += 1;
            (least, most) = (least.min(key), most.max(key));
        }
        InRange::Counts { parts, least, most }
    }
}

impl InRange {
    /// Takes in what other rows have in the same range.
    pub fn merge(&mut self, other: Self) {
        match (self, other) {
            (Self::Keys(keys), Self::Keys(more)) => keys.extend(more),
            (Self::Counts { parts, least, most }, Self::Counts { parts: more, least: low, most: high }) => {
                parts.iter_mut().zip(more).for_each(|(count, more)| *count += more);
                (*least, *most) = (low.min(*least), high.max(*most));
            }
            _ => {}
        }
    }
}

/// The search for the value at one rank.
#[derive(Debug, Clone, Copy)]
pub(crate) enum RankSearch {
    /// The rank counts from 0, among the values in the range.
    Within(KeyRange, usize),
    Found(f64),
}

impl RankSearch {
    pub fn range(&self) -> Option<KeyRange> {
        if let Self::Within(range, _) = self { Some(*range) } else { None }
    }

    /// The search after a pass over its range. `None` if the rows are not those of the last pass.
    pub fn narrowed(self, seen: &InRange) -> Option<Self> {
        let Self::Within(range, mut rank) = self else { return Some(self) };
        match seen {
            InRange::Keys(keys) => (keys.len() == range.count)
                .then(|| Self::Found(from_key(*keys.clone().select_nth_unstable(rank).1))),
            InRange::Counts { parts, .. } if parts.iter().sum::<usize>() != range.count => None,
            InRange::Counts { least, most, .. } if least == most => Some(Self::Found(from_key(*least))),
            InRange::Counts { parts, least, most } => {
                let part = parts
                    .iter()
                    .position(|&count| rank.checked_sub(count).map(|rest| rank = rest).is_none())?;
                let low = range.low.wrapping_add_unsigned((part as u64) << range.shift());
                let high = low.saturating_add_unsigned((1 << range.shift()) - 1);
                let (low, high) = (low.max(*least), high.min(*most));
                Some(Self::Within(KeyRange { low, high, count: parts[part], ..range }, rank))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::random::Seed;

    #[test]
    fn a_pass_over_other_rows_is_noticed() {
        for count in [3, 3_000] {
            let values: Vec<f64> = (0..count).map(|value| value as f64).collect();
            let range = KeyRange::new(0, [0.0, values[count - 1]], count);
            assert!(RankSearch::Within(range, 1).narrowed(&range.look(&values[1..])).is_none());
        }
    }

    #[test]
    fn an_end_of_zero_covers_both_its_signs() {
        for ends in [[0.0; 2], [-0.0; 2]] {
            assert!(
                matches!(KeyRange::new(0, ends, 2).look(&[0.0, -0.0]), InRange::Keys(keys) if keys.len() == 2)
            );
        }
    }

    #[test]
    fn every_rank_is_found_to_the_bit() {
        let mut random = Seed::default().stream();
        let wild = [-f64::MAX, f64::MAX, 0.0, -0.0, 5e-324, 1.0, 1.0 + f64::EPSILON];
        let mut draw = |kind: usize| match kind {
            0 => wild[random.below(wild.len())],
            1 => 1e9 + random.below(1 << 20) as f64 * 1e-7,
            _ => (random.below(2_001) as f64 - 1_000.0).powi(7),
        };
        for kind in 0..3 {
            let values: Vec<f64> = (0..3_000).map(|_| draw(kind)).chain([f64::NAN]).collect();
            let mut sorted = values[..3_000].to_vec();
            sorted.sort_by(f64::total_cmp);
            for rank in (0..3_000).step_by(37).chain([2_999]) {
                let mut search =
                    RankSearch::Within(KeyRange::new(0, [sorted[0], sorted[2_999]], 3_000), rank);
                for _ in 0..9 {
                    let Some(range) = search.range() else { break };
                    let mut seen = range.look(&values[..1_234]);
                    seen.merge(range.look(&values[1_234..]));
                    search = search.narrowed(&seen).unwrap();
                }
                assert!(
                    matches!(search, RankSearch::Found(value) if value.to_bits() == sorted[rank].to_bits()),
                    "{search:?}"
                );
            }
        }
    }
}
