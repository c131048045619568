//! Short decimals such as `-12.3456`, which are most of any table, read as one machine word.
//!
//! A general parser loops over the digits, and mispredicts where each loop ends. This has no loop.
//! It is exact by Clinger's argument: the digits and the power of ten are both whole numbers that a
//! float holds, so one division rounds correctly.

const POWERS: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
const TOP_BITS: u64 = EACH_BYTE * 0x80;

/// The value and length of the cell that `bytes` starts with, if it is a decimal with at most eight
/// characters after its sign.
#[inline(always)]
pub(in crate::read) fn parse(bytes: &[u8; 16], delimiter: u8) -> Option<(f64, usize)> {
    // The end comes first and by itself, so that the processor can start on the next cell.
    let length = position(bytes, delimiter);
    let sign = usize::from(bytes[0] == b'-');
    let size = length.checked_sub(sign).filter(|size| (1..=8).contains(size))?;
    // Each byte becomes its digit, and the cell moves to the top of the word, behind zeros.
    let word = u64::from_le_bytes(*bytes[sign..].first_chunk()?) ^ (EACH_BYTE * u64::from(b'0'));
    let (digits, places) = without_point(word << (64 - 8 * size), size)?;
    // Neighbouring digits merge into pairs, then fours, then all eight.
    let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    let value = f64::from((fours.wrapping_mul(1 + (10_000 << 32)) >> 32) as u32) / POWERS[places];
    Some((f64::from_bits(value.to_bits() | (sign as u64) << 63), length))
}

/// Where `byte` first is, or 16.
#[inline(always)]
fn position(bytes: &[u8; 16], byte: u8) -> usize {
    let in_half = |half: &[u8; 8]| {
        let word = u64::from_le_bytes(*half) ^ (EACH_BYTE * u64::from(byte));
        u128::from(word.wrapping_sub(EACH_BYTE) & !word & TOP_BITS)
    };
    let halves = bytes.as_chunks().0;
    (in_half(&halves[0]) | in_half(&halves[1]) << 64).trailing_zeros() as usize / 8
}

/// The digits closed up over any point, and how many came after it.
#[inline(always)]
fn without_point(word: u64, size: usize) -> Option<(u64, usize)> {
    // A digit is at most 9, so adding 118 leaves its top bit clear.
    let others = (word.wrapping_add(EACH_BYTE * 118) | word) & TOP_BITS;
    if others == 0 {
        return Some((word, 0));
    }
    let unit = others >> 7;
    let point = u64::from(b'.' ^ b'0');
    let is_one_point = others & (others - 1) == 0 && word & (unit * 0xff) == unit * point && size > 1;
    let before = word & (unit - 1);
    is_one_point
        .then(|| ((word ^ before ^ (unit * point)) | before << 8, 7 - others.trailing_zeros() as usize / 8))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { cases: 5_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_gives_the_standard_librarys_bits(cell in r"-?[0-9]{0,8}(\.|\.|[/:é -])?[0-9]{0,7}\.?", rest in "[,.0-9é-]{16}") {
            let window = *format!("{cell},{rest}").as_bytes().first_chunk().unwrap();
            let is_short = cell.trim_start_matches('-').len() <= 8;
            let expected = cell.parse::<f64>().ok().filter(|_| is_short).map(|value| (value.to_bits(), cell.len()));
            prop_assert_eq!(parse(&window, b',').map(|(value, length)| (value.to_bits(), length)), expected);
        }
    }
}
