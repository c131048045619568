//! Comparisons that come out as the engine's do, though another runtime rounds otherwise.
//!
//! A tree's split or a bin's edge often lies exactly on a training value, where the last bit of a
//! logarithm would decide the side. So a limit is carried back through the column-wise steps, by the
//! engine's own arithmetic, until it is a limit on the feature itself. A step that mixes columns
//! ends that. Its output must then be exact, or have leeway, or else the export is refused.

use crate::kernel::vector::ordinal;
use crate::rounding::Tolerance;

use super::{Draft, Node, Order, Pieces, Term, Test, Value};

/// The share of a mixed value's size within which it counts as equal to a limit.
const ROUNDING: f64 = 1e-11;

/// The points at which to look for a dip in a function that rises only to within rounding.
const SAMPLES: i128 = 128;

/// Values that differ by less than this share, and whose results differ only by rounding, count as one.
const NARROW: f64 = 1e-9;

/// Wide enough for the distance between any two.
fn key(number: f64) -> i128 {
    ordinal(number).into()
}

fn number(key: i128) -> f64 {
    f64::from_bits(key.unsigned_abs() as u64).copysign(key as f64)
}

/// The key, from `low` on and short of `high`, after which `holds` turns false.
fn bisect(mut low: i128, mut high: i128, holds: impl Fn(i128) -> bool) -> i128 {
    while high - low > 1 {
        let middle = low.midpoint(high);
        if holds(middle) { low = middle } else { high = middle }
    }
    low
}

/// The greatest number that `function` takes to `limit` or below; −∞ if none, and ∞ if all.
/// `strictly` says that a training value lies just past the limit, rather than on it.
fn last_within(function: &dyn Fn(f64) -> f64, limit: f64, is_exact: bool, strictly: bool) -> f64 {
    let within = |limit: f64| {
        move |key: i128| match function(number(key)) {
            overflow if overflow.is_nan() => key < 0,
            value => value <= limit,
        }
    };
    let end = key(f64::INFINITY);
    let mut last = bisect(-end, end, within(limit));
    if !is_exact && limit.is_finite() {
        let beyond = bisect(last, end, within(limit + 16.0 * f64::EPSILON * (1.0 + limit.abs()))) + 1;
        let stride = ((beyond - last) / SAMPLES).max(1);
        let samples = (1..=(beyond - last - 1) / stride).rev().map(|sample| last + sample * stride);
        if !strictly && stride > 1 && number(beyond) - number(last) <= NARROW * number(last).abs() {
            // Samples could miss the dip that a training value lies in, so the whole band counts as within.
            last = beyond - 1;
        } else if let Some(dip) = samples.into_iter().find(|&key| within(limit)(key)) {
            last = bisect(dip, (dip + stride).min(end), within(limit));
        }
    }
    if last == end - 1 { f64::INFINITY } else { number(last) }
}

impl<'a> Term<'a> {
    /// The earliest value that it rises with, and what it is when that one is missing.
    fn origin(self) -> (Self, f64) {
        let (mut origin, mut functions) = (self.value, Vec::new());
        while let Some((source, function)) = self.draft.facts(origin).source {
            origin = source;
            functions.push(function);
        }
        (self.draft.term(origin), functions.iter().rev().fold(f64::NAN, |value, function| function(value)))
    }

    /// The greatest value of its origin at which it is at most `limit`, or if `strictly`, below it.
    fn carried_back(self, limit: f64, strictly: bool) -> f64 {
        let (mut value, mut limit) = (self.value, if strictly { limit.next_down() } else { limit });
        loop {
            let facts = self.draft.facts(value);
            let (Value::Node(node), Some((source, function))) = (value, facts.source) else {
                let slack = match facts.leeway {
                    _ if facts.is_exact || limit.is_infinite() => 0.0,
                    size => ROUNDING * limit.abs().max(size.unwrap_or(0.0)),
                };
                return if strictly { limit - slack } else { limit + slack };
            };
            let mut known = self.draft.limits.borrow_mut();
            let find = || last_within(&*function, limit, facts.is_exact, strictly);
            (value, limit) = (source, *known.entry((node, limit.to_bits())).or_insert_with(find));
        }
    }

    /// Refuses the export unless its side of a limit is the same in every runtime.
    pub fn require_comparable(self) {
        let (origin, _) = self.origin();
        let facts = self.draft.facts(origin.value);
        if !facts.is_exact && facts.leeway.is_none() {
            self.draft.doubt(origin.value);
        }
    }

    /// The test of whether it is at most `limit`, with the answer to give if it is missing.
    pub fn test(self, limit: f64, if_missing: bool) -> Test {
        self.require_comparable();
        let (origin, filled) = self.origin();
        let if_missing = if filled.is_nan() { if_missing } else { filled <= limit };
        let if_missing = (!self.draft.facts(origin.value).is_complete).then_some(if_missing);
        Test { value: origin.value, limit: self.carried_back(limit, false), if_missing }
    }

    /// A function of it that is straight between cuts. Each cut has a limit, and whether its piece stops
    /// short of that limit. The lines are as in [`Pieces`]. A missing value stays missing.
    /// A function that jumps must first [`Self::require_comparable`].
    pub fn pieces(self, cuts: &[(f64, bool)], lines: Vec<[f64; 3]>) -> Self {
        let at = |value: f64| {
            let is_past = |&(limit, strictly): &(f64, bool)| limit < value || (strictly && limit == value);
            let [level, from, run] = lines[cuts.partition_point(is_past)];
            level + (value - from) / run
        };
        if let Value::Constant(value) = self.value {
            return self.constant(at(value));
        }
        let (origin, filled) = self.origin();
        let (if_missing, mut floor) = (at(filled), f64::NEG_INFINITY);
        let carry = |&(limit, strictly): &(f64, bool)| {
            floor = floor.max(self.carried_back(limit, strictly));
            floor
        };
        let pieces = Pieces { cuts: cuts.iter().map(carry).collect(), lines };
        // Flat pieces need nothing of the steps between.
        let operand =
            if pieces.lines.iter().all(|[_, _, run]| run.is_infinite()) { 0.0.into() } else { self.value };
        origin.is_missing().choose(if_missing, self.draft.push(Node::Pieces([origin.value, operand], pieces)))
    }
}

impl Draft {
    /// For each cell, the number of cells below it, and the number at or below it.
    pub fn ranks<'a>(&'a self, cells: &[Term<'a>], tolerance: Tolerance) -> Vec<[Term<'a>; 2]> {
        // Go back through the steps that kept the row's order, since they may have rounded its ties apart.
        let mut cells = cells.to_vec();
        while let Some(earlier) =
            cells.iter().map(|cell| self.facts(cell.value).ranked_as).collect::<Option<Vec<_>>>()
            && earlier.first().is_some_and(|(first, _)| earlier.iter().all(|(part, _)| part == first))
        {
            cells = earlier.into_iter().map(|(_, value)| self.term(value)).collect();
        }
        if let Some(inexact) = cells.iter().find(|cell| !self.facts(cell.value).is_exact) {
            self.doubt(inexact.value);
        }
        let row = self.row(cells.iter().copied());
        // The margins are those of `Tolerance::level`.
        let lesser = |a: Term<'a>, b: Term<'a>| a.below(b).choose(a, b);
        let [up, down] =
            [1.0, -1.0].map(|sign| self.greatest(cells.iter().map(|&cell| (cell * sign).fill(f64::MIN))));
        let (range, noise) = (up + down, lesser(up, down) * tolerance.around_zero(-1.0, 1.0));
        let counts = |&cell: &Term<'a>| {
            let (is_zero, margin) =
                (cell.abs().below(noise), lesser(cell.abs(), range) * tolerance.around(1.0, 1.0));
            [
                row.order(Order::CountBelow, is_zero.choose(-noise, cell - margin)),
                row.order(Order::CountAtMost, is_zero.choose(noise, cell + margin)),
            ]
        };
        cells.iter().map(counts).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_is_carried_back_to_the_last_float_within_it() {
        assert_eq!(last_within(&|x| x / 4.0, 0.5, true, false), 2.0);
        // Half a unit in the last place of 1 is rounded away, to the even neighbour.
        assert_eq!(last_within(&|x| x + 1.0, 1.0, true, false), f64::EPSILON / 2.0);
        assert_eq!(last_within(&|x| x.min(3.0), 3.0, true, false), f64::INFINITY);
        assert_eq!(last_within(&|x| x.max(3.0), 2.0, true, false), f64::NEG_INFINITY);
    }

    #[test]
    fn a_dip_in_the_last_bits_does_not_lose_a_training_value() {
        for gap in 2..12 {
            let dip = number(key(1.5) + gap);
            assert_eq!(last_within(&|x| if x == dip { 1.5 } else { x }, 1.5, false, false), dip);
        }
    }
}
