//! Sorting one long list: a pass that deals it into ranges leaves only short lists to compare.

/// The mean number of keys in a bucket.
const FILL: usize = 8;

/// The keys in ascending order. However they bunch, it costs no more than two passes and a plain sort.
pub fn bucket_sorted(keys: &[i64]) -> Vec<i64> {
    let (low, high) =
        keys.iter().fold((i64::MAX, i64::MIN), |(low, high), &key| (low.min(key), high.max(key)));
    let buckets = (keys.len() / FILL).next_power_of_two().max(2);
    let shift = (u64::BITS - high.abs_diff(low).leading_zeros()).saturating_sub(buckets.ilog2());
    let bucket = |key: i64| (key.abs_diff(low) >> shift) as usize;

    let (mut ends, mut total) = (vec![0; buckets], 0);
    keys.iter().for_each(|&key| ends[bucket(key)] += 1);
    // Each starts where its bucket does, and moves along as that fills.
    ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
    let mut sorted = vec![0; keys.len()];
    for &key in keys {
        let end = &mut ends[bucket(key)];
        sorted[*end] = key;
        *end += 1;
    }
    let mut start = 0;
    ends.into_iter().for_each(|end| sorted[std::mem::replace(&mut start, end)..end].sort_unstable());
    sorted
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::random::Seed;

    #[test]
    fn it_agrees_with_the_standard_sort() {
        let mut random = Seed::default().stream();
        for (length, span) in [(0, 1), (1, 1), (500, 1), (500, 7), (3_000, 1 << 30)] {
            for extremes in [&[][..], &[i64::MAX, i64::MIN]] {
                let drawn = (0..length).map(|_| random.below(span) as i64 - 3);
                let mut keys: Vec<i64> = drawn.chain(extremes.iter().copied()).collect();
                let sorted = bucket_sorted(&keys);
                keys.sort_unstable();
                assert_eq!(sorted, keys);
            }
        }
    }
}
