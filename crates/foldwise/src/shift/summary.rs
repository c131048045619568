//! The shift of every fold, in brief.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::Shift;
use crate::kernel::vector::distance;

const LISTED: usize = 10;

/// How held-out or new rows compare with training rows. Distances are in training standard deviations.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShiftSummary {
    /// The ten features with a value furthest beyond the training range.
    pub furthest: Vec<ShiftExtreme>,
    /// The ten features whose mean moved most.
    pub moved: Vec<ShiftExtreme>,
    /// Each fold.
    pub folds: Vec<FoldShift>,
}

/// One fold's shift, beside what chance gives.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FoldShift {
    /// From 1.
    pub repeat: usize,
    /// The fold's name.
    pub fold: String,
    /// The number of values beyond the training range.
    pub beyond: usize,
    /// The number that chance gives, judged by leaving out each training row in turn.
    #[serde(deserialize_with = "crate::wire::number")]
    pub expected: f64,
    /// The root mean square of the features' moves in mean.
    #[serde(deserialize_with = "crate::wire::number")]
    pub mean_shift: f64,
    /// What sampling alone gives for that.
    #[serde(deserialize_with = "crate::wire::number")]
    pub chance: f64,
    /// Whether the fold raised `held-out-shift`.
    pub flagged: bool,
}

/// A feature, in the fold where it shifted most.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShiftExtreme {
    /// The feature.
    pub feature: String,
    /// The row, for a single value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// From 1.
    pub repeat: usize,
    /// The fold's name.
    pub fold: String,
    /// The signed distance.
    #[serde(deserialize_with = "crate::wire::number")]
    pub sds: f64,
}

/// A fold's repeat, name and shift.
type Placed<'a> = (usize, &'a str, &'a Shift);
/// A signed distance, its column, and any row.
type Entry = (f64, usize, Option<usize>);

impl ShiftSummary {
    /// `None` if no fold was watched.
    pub(crate) fn new<'a>(folds: impl Iterator<Item = Placed<'a>>) -> Option<Self> {
        let folds: Vec<Placed<'_>> = folds.collect();
        let means = |shift: &Shift| -> Vec<Entry> {
            let means = shift.means.iter().zip(0..).filter(|(mean, _)| !mean.is_nan());
            means.map(|(&mean, column)| (mean, column, None)).collect()
        };
        let excesses = |shift: &Shift| -> Vec<Entry> {
            shift.by_column.iter().map(|excess| (excess.sds, excess.column, Some(excess.row))).collect()
        };
        (!folds.is_empty()).then(|| Self {
            furthest: extremes(&folds, excesses),
            moved: extremes(&folds, means),
            folds: folds.iter().map(FoldShift::new).collect(),
        })
    }
}

impl FoldShift {
    fn new(&(repeat, fold, shift): &Placed<'_>) -> Self {
        let means: Vec<f64> = shift.means.iter().copied().filter(|mean| !mean.is_nan()).collect();
        let length = distance(&means, &vec![0.0; means.len()]).min(f64::MAX);
        Self {
            repeat,
            fold: fold.to_owned(),
            beyond: shift.beyond(),
            expected: shift.expected(),
            mean_shift: length / (means.len().max(1) as f64).sqrt(),
            chance: shift.chance,
            flagged: shift.finding.is_some(),
        }
    }
}

/// The largest entries of all folds, with no feature twice.
fn extremes(folds: &[Placed<'_>], entries: impl Fn(&Shift) -> Vec<Entry>) -> Vec<ShiftExtreme> {
    let larger = |a: &Entry, b: &Entry| b.0.abs().total_cmp(&a.0.abs()).then(a.1.cmp(&b.1));
    let mut all: Vec<(Entry, &Placed<'_>)> = Vec::new();
    for fold in folds {
        let mut entries = entries(fold.2);
        if entries.len() > LISTED {
            entries.select_nth_unstable_by(LISTED, larger);
        }
        all.extend(entries.into_iter().take(LISTED).map(|entry| (entry, fold)));
    }
    all.sort_by(|a, b| larger(&a.0, &b.0));
    let mut seen = HashSet::new();
    let extreme = |((sds, column, row), &(repeat, fold, shift)): (Entry, &Placed<'_>)| ShiftExtreme {
        feature: shift.rows.columns()[column].name().to_owned(),
        id: row.map(|row| shift.rows.id(row)),
        repeat,
        fold: fold.to_owned(),
        sds,
    };
    all.into_iter().filter(|(entry, _)| seen.insert(entry.1)).take(LISTED).map(extreme).collect()
}
