//! What the training rows were like, and the tests of other rows against that.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::missing::Missing;
use super::{Shift, beyond, half_gap};
use crate::kernel::vector::variance;
use crate::learned::null_as_nan;
use crate::summary::{Moments, Summary, Tails};
use crate::table::{Columns, Table, Values};
use crate::warning::{Cause, Finding};
use crate::words::{counted, quoted, rounded};

/// A value is far out if it stretches its column's range this many times more than any training
/// value stretches the range of the others.
const FURTHER: f64 = 10.0;
/// The chance that a run with no shift has some feature's mean flagged, were features normal.
const FALSE_ALARMS: f64 = 1e-3;
/// With this share of its column out of range too, a value that is far out is no typing error.
const COMMON: f64 = 0.25;
/// Common changes of unit stretch a spread by more than this: Celsius to Fahrenheit, by 1.8.
const OTHER_SPREAD: f64 = 1.5;

/// What the training rows were like. Columns that are text or constant hold NaN, and are ignored.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reference {
    #[serde(deserialize_with = "null_as_nan")]
    #[schemars(with = "Vec<Option<f64>>")]
    min: Values,
    #[serde(deserialize_with = "null_as_nan")]
    #[schemars(with = "Vec<Option<f64>>")]
    max: Values,
    #[serde(deserialize_with = "null_as_nan")]
    #[schemars(with = "Vec<Option<f64>>")]
    mean: Values,
    #[serde(deserialize_with = "null_as_nan")]
    #[schemars(with = "Vec<Option<f64>>")]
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
    /// Each column that has gaps, ascending, with their number. Format 1 did not record them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    missing: Option<Vec<(usize, usize)>>,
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
        let gaps = moments.count.iter().map(|&present| rows.len() - present as usize).enumerate();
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
            missing: Some(gaps.filter(|&(_, count)| count > 0).collect()),
        }
    }

    /// Whether a reference read from a file suits a table of `width` columns.
    pub fn fits(&self, width: usize) -> bool {
        [&self.min, &self.max, &self.mean, &self.sd].iter().all(|values| values.len() == width)
            && (1..=self.rows).contains(&self.units)
            && self.missing.as_ref().is_none_or(|gaps| {
                gaps.is_sorted_by(|a, b| a.0 < b.0)
                    && gaps.iter().all(|&(column, count)| column < width && count <= self.rows)
            })
    }

    /// Compares `rows`, as one of `comparisons` such tests in a run. They make `units` groups; if
    /// that is not known, their groups are taken to be as large as those in training.
    pub fn compare(&self, rows: &Table, units: Option<usize>, comparisons: usize) -> Shift {
        self.shift(rows, &Moments::of(rows), units, comparisons)
    }

    /// Compares new rows, and looks for gaps in the columns that are `needed`.
    pub fn compare_new(&self, rows: &Table, needed: &[bool]) -> (Shift, Option<Finding>) {
        let moments = Moments::of(rows);
        (self.shift(rows, &moments, None, 1), self.missing_in(rows, &moments, needed))
    }

    fn missing_in(&self, rows: &Table, moments: &Moments, needed: &[bool]) -> Option<Finding> {
        let new = |j: usize| Missing { count: rows.rows() - moments.count[j] as usize, rows: rows.rows() };
        let training = |j: usize| {
            let gaps = self.missing.as_ref()?;
            let count = gaps.binary_search_by_key(&j, |&(column, _)| column).map_or(0, |at| gaps[at].1);
            Some(Missing { count, rows: self.rows })
        };
        let tests = needed.iter().filter(|&&needed| needed).count();
        // After training rows with no gap at all, an empty column is news even in a single row.
        let was_complete = self.missing.as_ref().is_some_and(|gaps| gaps.iter().all(|&(j, _)| !needed[j]));
        let is_flagged = |&j: &usize| {
            // With no record of the gaps, only a mean shows that a column had values.
            let is_known = self.missing.is_some() || !self.mean[j].is_nan();
            (needed[j] && is_known && new(j).count > 0)
                && ((was_complete && new(j).is_all()) || new(j).is_far_above(training(j), tests))
        };
        let mut flagged: Vec<usize> = (0..rows.width()).filter(is_flagged).collect();
        let rise = |j: usize| new(j).share() - training(j).map_or(0.0, Missing::share);
        flagged.sort_by(|&a, &b| rise(b).total_cmp(&rise(a)));
        let &worst = flagged.first()?;
        let name = quoted(rows.columns()[worst].name());
        let example = format!("{name} is missing in {}", new(worst).described(training(worst)));
        Some(Finding::MissingInNew(
            flagged.iter().map(|&j| rows.columns()[j].shared_name()).collect(),
            example,
        ))
    }

    fn shift(&self, rows: &Table, moments: &Moments, units: Option<usize>, comparisons: usize) -> Shift {
        let units = units.unwrap_or(rows.rows().saturating_mul(self.units).div_ceil(self.rows).max(1));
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
        shift.finding = (self.far_out(rows, moments))
            .or_else(|| self.moved(rows, moments, units, comparisons))
            .or_else(|| self.often_out(&shift, units));
        shift
    }

    fn far_out(&self, rows: &Table, moments: &Moments) -> Option<Finding> {
        let stretches = (0..rows.width()).flat_map(|j| {
            let range = half_gap(self.max[j], self.min[j]);
            let (low, high) = (moments.min[j], moments.max[j]);
            [(half_gap(high, self.min[j]) / range, j, high), (half_gap(self.max[j], low) / range, j, low)]
        });
        let far = stretches.filter(|(stretch, ..)| *stretch > FURTHER * self.stretch);
        let (_, column, value) = far.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let row = (0..rows.rows()).find(|&row| rows.cell(row, column) == value)?;
        let [value, min, max] = [value, self.min[column], self.max[column]].map(rounded);
        let place = rows.locate(row, column);
        let difference = format!("{place} is {value}, far outside the training range of {min} to {max}");
        let is_beyond = |&row: &usize| {
            rows.cell(row, column) < self.min[column] || rows.cell(row, column) > self.max[column]
        };
        let beyond = (0..rows.rows()).filter(is_beyond).count();
        let is_common = beyond > 2 && beyond as f64 >= COMMON * moments.count[column];
        let cause = if is_common { Cause::Scale } else { Cause::Outlier };
        Some(Finding::HeldOutShift(difference, cause))
    }

    /// Whether a column has left its training range and changed its spread too, as another unit makes it do.
    fn is_off_scale(&self, moments: &Moments, column: usize) -> bool {
        let has_left = moments.min[column] > self.max[column] || moments.max[column] < self.min[column];
        let ratio = moments.sd(column, 1.0) / self.sd[column];
        has_left && ratio.max(ratio.recip()) > OTHER_SPREAD
    }

    /// A t test for each column, with Bonferroni's correction. It takes the larger of the two
    /// standard deviations, so that one outlier in a skewed column is not read as a move.
    fn moved(&self, rows: &Table, moments: &Moments, units: usize, comparisons: usize) -> Option<Finding> {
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
        let features = counted(moved.len(), "feature");
        let difference = format!("the mean of {features} moved, most for {name}, by {by} training sd");
        let is_off_scale = moved.iter().any(|&j| self.is_off_scale(moments, j));
        Some(Finding::HeldOutShift(difference, if is_off_scale { Cause::Scale } else { Cause::Population }))
    }

    fn often_out(&self, shift: &Shift, units: usize) -> Option<Finding> {
        let (seen, count) = (shift.beyond() as f64, shift.rows.rows() as f64);
        // A group's rows hide one another when left out singly, and then go beyond together.
        let group_size = (self.rows as f64 / self.units as f64).max(count / units as f64);
        let spread = self.beyond_sd.max(self.beyond_mean.sqrt());
        let chance = 3.0 * shift.expected() + 6.0 * spread * count.sqrt() + 3.0 * self.beyond_most + 3.0;
        (seen > chance * group_size).then(|| {
            let expected = shift.expected().round();
            let values = counted(seen as usize, "value");
            let difference = format!("{values} lie outside the training range, against {expected} by chance");
            Finding::HeldOutShift(difference, Cause::Population)
        })
    }
}
