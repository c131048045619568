//! The order in which columns enter the lasso's path.

use super::fits::Fits;
use super::rows::Rows;
use crate::Result;
use crate::model::free::Free;
use crate::survival::TieRule;
use crate::training::Training;

/// Each penalty is this share of the one before. So fine a grid seldom lets two columns enter at once.
const RATIO: f64 = 0.98;
/// The path is followed this far, and then again further, until enough columns have entered. The last is 1e-4 of the top.
const LENGTHS: [usize; 4] = [48, 114, 228, 456];

/// The penalty at which each column enters, for `count` of them at least if the path has so many. The others get 0.
pub(crate) fn entry_penalties(training: &Training, count: usize) -> Result<Vec<f64>> {
    let (rows, width) = (training.table().rows(), training.table().width());
    let mut entries = Vec::new();
    // As in `lasso`, the path of a wide table ends at a hundredth of the top.
    for &length in &LENGTHS[..if rows < width { 3 } else { 4 }] {
        entries = along(training, length)?;
        if entries.iter().filter(|&&penalty| penalty > 0.0).count() >= count.min(width) {
            break;
        }
    }
    Ok(entries)
}

fn along(training: &Training, length: usize) -> Result<Vec<f64>> {
    let (outcome, rows) = (training.outcome()?, Rows::new(training, false, TieRule::default())?);
    let free = Free::new(&[], &rows.features, outcome)?;
    let mut grid = Vec::new();
    let fits = Fits::along(rows, &free, outcome, 1.0, |top| {
        let top = if top == 0.0 { 1.0 } else { top };
        grid = std::iter::successors(Some(top), |last| Some(last * RATIO)).take(length + 2).collect();
        grid[1..].to_vec()
    })?;
    let mut entries = vec![0.0; training.table().width()];
    for (slot, &column) in fits.columns.iter().enumerate() {
        let size = |place: usize| {
            fits.each[place].scores.iter().fold(0.0, |most: f64, score| most.max(score.slopes[slot].abs()))
        };
        let Some(first) = (0..length).find(|&place| size(place) > 0.0) else { continue };
        // A coefficient grows about linearly from its entry, so two of its values place that between the grid's points.
        let [before, penalty, next] = [0, 1, 2].map(|step| grid[first + step]);
        let ahead = size(first) * (penalty - next) / (size(first + 1) - size(first));
        entries[column] = (penalty + ahead).clamp(penalty, before);
    }
    Ok(entries)
}
