//! Each held-out row's terms in the survival scores.

/// One held-out row's terms in the survival scores.
///
/// They hold all that the row takes from its fold's training rows. So folds can be pooled, resampled and compared
/// from their terms alone. A term that the predictions cannot give is NaN.
#[derive(Debug, Clone, Copy)]
pub struct RowTerms {
    pub(crate) risk: f64,
    /// At the first horizon.
    pub(crate) survival: f64,
    /// The share of the training rows that have a lower risk. Tuning pools no folds, and may do without it.
    pub(crate) rank: Option<f64>,
    /// The chance of staying uncensored until just before the row's own time.
    pub(crate) uncensored: f64,
    /// The row's squared error at the horizon, weighted for censoring.
    pub(crate) brier: f64,
    /// The mean of that from time 0.
    pub(crate) integrated_brier: f64,
    /// Tells the folds of a pool apart.
    pub(crate) fold: usize,
}

impl RowTerms {
    /// The names of the terms that a run records beside its predictions, in `survival.csv`.
    pub const RECORDED: [&str; 4] = ["rank", "uncensored", "brier", "integrated_brier"];

    /// The terms that [`Self::RECORDED`] names.
    pub fn recorded(&self) -> [f64; 4] {
        [self.rank.unwrap_or(f64::NAN), self.uncensored, self.brier, self.integrated_brier]
    }

    /// All of a row's terms again, from its risk and survival as `predicted`, and the recorded ones.
    pub fn restored(predicted: &[f64], [rank, uncensored, brier, integrated_brier]: [f64; 4]) -> Self {
        Self {
            risk: predicted[0],
            survival: predicted.get(1).copied().unwrap_or(f64::NAN),
            rank: Some(rank).filter(|rank| !rank.is_nan()),
            uncensored,
            brier,
            integrated_brier,
            fold: 0,
        }
    }

    /// The terms of some folds in turn, each marked with its fold.
    pub(crate) fn pooled<'a>(folds: impl Iterator<Item = &'a [Self]>) -> Vec<Self> {
        let marked = |(fold, rows): (usize, &'a [Self])| rows.iter().map(move |&row| Self { fold, ..row });
        folds.enumerate().flat_map(marked).collect()
    }

    /// What puts these rows in order. Risks of different folds share no zero, so a pool goes by ranks.
    pub(crate) fn ordering(rows: &[Self]) -> Vec<f64> {
        let is_pool = rows.iter().any(|row| row.fold != rows[0].fold);
        rows.iter().map(|row| if is_pool { row.rank.unwrap_or(f64::NAN) } else { row.risk }).collect()
    }

    /// The row's risk group, from 0 for low risk to 2.
    pub(crate) fn risk_group(&self) -> usize {
        self.rank.map_or(1, |rank| ((3.0 * rank) as usize).min(2))
    }
}
