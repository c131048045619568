//! What the training rows were like, and the tests of other rows against that.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Shift, beyond, half_gap};
use crate::kernel::vector::variance;
use crate::learned::null_as_nan;
use crate::summary::{Moments, Summary, Tails};
use crate::table::{Columns, Table, Values};
use crate::warning::Finding;
use crate::words::{counted, quoted, rounded};

/// A value is far out if it stretches its column's range this many times more than any training
/// value stretches the range of the others.
const FURTHER: f64 = 10.0;
/// The chance that a run with no shift has some feature's mean flagged, were features normal.
const FALSE_ALARMS: f64 = 1e-3;

/// What the training rows were like. Columns that are text or constant hold NaN, and are ignored.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reference {
    #[serde(deserialize_with = "null_as_nan")]
    min: Values,
    #[serde(deserialize_with = "null_as_nan")]
    max: Values,
    #[serde(deserialize_with = "null_as_nan")]
    mean: Values,
    #[serde(deserialize_with = "null_as_nan")]
    sd: Values,
    rows: usize,
    /// Groups, or rows if there are none.
    units: usize,
    /// The most that one training value multiplies the range of the others by.
    stretch: f64,
    /// Of the number of columns in which a training row lies beyond all the others.
    beyond_mean: f64,
    beyond_sd: f64,
    beyond_most: f64,
}

impl Reference {
    /// `rows` are the training rows' numbers in the table that the user gave.
    pub fn new(columns: &Columns, rows: &[usize], moments: &Moments, tails: &Tails, units: usize) -> Self {
        let watched: Vec<bool> = columns
            .iter()
            .enumerate()
            .map(|(j, field)| !field.is_text() && !moments.is_constant(j))
            .collect();
        let masked = |mut values: Vec<f64>| -> Values {
            values
                .iter_mut()
                .zip(&watched)
                .filter(|(_, watched)| !**watched)
                .for_each(|(value, _)| *value = f64::NAN);
            values.into()
        };
        let (mut stretch, mut beyond) = (1.0_f64, HashMap::<usize, f64>::new());
        for (tail, other) in [(&tails.high, &tails.low), (&tails.low, &tails.high)] {
            for j in (0..watched.len()).filter(|&j| watched[j] && tail.first[j] > tail.second[j]) {
                *beyond.entry(tail.row[j] as usize).or_default() += 1.0;
                let ratio =
                    half_gap(tail.first[j], -other.first[j]) / half_gap(tail.second[j], -other.first[j]);
                stretch = if ratio.is_finite() { stretch.max(ratio) } else { stretch };
            }
        }
        let beyond: Vec<f64> = rows.iter().map(|row| beyond.get(row).copied().unwrap_or(0.0)).collect();
        Self {
            min: masked(moments.min.clone()),
            max: masked(moments.max.clone()),
            mean: masked(moments.means()),
            sd: masked(moments.sds(1.0)),
            rows: rows.len(),
            units,
            stretch,
            beyond_mean: beyond.iter().sum::<f64>() / beyond.len() as f64,
            beyond_sd: variance(&beyond).max(0.0).sqrt(),
            beyond_most: beyond.iter().copied().fold(0.0, f64::max),
        }
    }

    /// Whether a reference read from a file suits a table of `width` columns.
    pub fn fits(&self, width: usize) -> bool {
        [&self.min, &self.max, &self.mean, &self.sd].iter().all(|values| values.len() == width)
            && (1..=self.rows).contains(&self.units)
    }

    /// Compares `rows`, as one of `comparisons` such tests in a run. They make `units` groups; if
    /// that is not known, their groups are taken to be as large as those in training.
    pub fn compare(&self, rows: &Table, units: Option<usize>, comparisons: usize) -> Shift {
        let units = units.unwrap_or(rows.rows().saturating_mul(self.units).div_ceil(self.rows).max(1));
        let moments = Moments::of(rows);
        let moved = |j: usize| half_gap(moments.mean(j), self.mean[j]) / self.sd[j] * 2.0;
        let means: Vec<f64> = (0..rows.width()).map(|j| moved(j).clamp(f64::MIN, f64::MAX)).collect();
        // New data may lack the features that no prediction needs.
        let [present, watched] = [&means, &*self.mean].map(|all| all.iter().filter(|x| !x.is_nan()).count());
        let [by_row, by_column] = beyond::find(rows, [&self.min, &self.max, &self.sd]);
        let mut shift = Shift {
            rows: rows.clone(),
            means,
            by_row,
            by_column,
            expected_in_row: self.beyond_mean * present as f64 / watched.max(1) as f64,
            expected_in_column: 2.0 * rows.rows() as f64 / (self.rows + 1) as f64,
            chance: (1.0 / units as f64 + 1.0 / self.units as f64).sqrt(),
            finding: None,
        };
        shift.finding = (self.far_out(rows, &moments))
            .or_else(|| self.moved(rows, &moments, units, comparisons))
            .or_else(|| self.often_out(&shift, units))
            .map(Finding::HeldOutShift);
        shift
    }

    fn far_out(&self, rows: &Table, moments: &Moments) -> Option<String> {
        let stretches = (0..rows.width()).flat_map(|j| {
            let range = half_gap(self.max[j], self.min[j]);
            let (low, high) = (moments.min[j], moments.max[j]);
            [(half_gap(high, self.min[j]) / range, j, high), (half_gap(self.max[j], low) / range, j, low)]
        });
        let far = stretches.filter(|(stretch, ..)| *stretch > FURTHER * self.stretch);
        let (_, column, value) = far.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let row = (0..rows.rows()).find(|&row| rows.cell(row, column) == value)?;
        let [value, min, max] = [value, self.min[column], self.max[column]].map(rounded);
        Some(format!(
            "{} is {value}, far outside the training range of {min} to {max}",
            rows.locate(row, column)
        ))
    }

    /// A t test for each column, with Bonferroni's correction. It takes the larger of the two
    /// standard deviations, so that one outlier in a skewed column is not read as a move.
    fn moved(&self, rows: &Table, moments: &Moments, units: usize, comparisons: usize) -> Option<String> {
        if units < 3 {
            return None;
        }
        let tests = (2 * comparisons * rows.width().max(1)) as f64;
        let limit =
            -StudentsT::new(0.0, 1.0, self.units as f64 - 1.0).ok()?.inverse_cdf(FALSE_ALARMS / tests);
        let gap = |j: usize| half_gap(moments.mean(j), self.mean[j]) * 2.0;
        let t = |j: usize| {
            let error = (1.0 / moments.count[j].min(units as f64) + 1.0 / self.units as f64).sqrt();
            gap(j).abs() / self.sd[j].max(moments.sd(j, 1.0)) / error
        };
        let moved: Vec<usize> =
            (0..rows.width()).filter(|&j| moments.count[j] >= 3.0 && t(j) > limit).collect();
        let &worst = moved.iter().max_by(|&&a, &&b| t(a).total_cmp(&t(b)))?;
        let (name, by) = (quoted(rows.columns()[worst].name()), rounded(gap(worst) / self.sd[worst]));
        Some(format!(
            "the mean of {} moved, most for {name}, by {by} training sd",
            counted(moved.len(), "feature")
        ))
    }

    fn often_out(&self, shift: &Shift, units: usize) -> Option<String> {
        let (seen, count) = (shift.beyond() as f64, shift.rows.rows() as f64);
        // A group's rows hide one another when left out singly, and then go beyond together.
        let group_size = (self.rows as f64 / self.units as f64).max(count / units as f64);
        let spread = self.beyond_sd.max(self.beyond_mean.sqrt());
        let chance = 3.0 * shift.expected() + 6.0 * spread * count.sqrt() + 3.0 * self.beyond_most + 3.0;
        (seen > chance * group_size).then(|| {
            let expected = shift.expected().round();
            format!(
                "{} lie outside the training range, against {expected} by chance",
                counted(seen as usize, "value")
            )
        })
    }
}
