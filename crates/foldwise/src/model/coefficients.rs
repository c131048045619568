//! A fitted linear model, whichever loss and penalty gave it.

use std::sync::Arc;

use super::classes::{softmax, softmax_by_class};
use super::{Predictor, stacked};
use crate::catalog::{Kind, Setting, Simpler};
use crate::formula::{Draft, Term};
use crate::kernel::Matrix;
use crate::kernel::vector::{all_finite, dot};
use crate::learned::{Learned, Scope};
use crate::table::{Table, TargetKind, Values};
use crate::{Error, Result};

pub(super) const PENALTY: Setting = Setting::optional(
    "penalty",
    Kind::Number(0.0, f64::MAX),
    "the strength of the penalty, such as 0.01 or 1/38; tuned unless given",
)
.simpler(Simpler::Larger);

/// Scores that are linear in the features: the prediction itself, or classes' log odds.
pub(super) struct Coefficients {
    /// One for a numeric target, one for the positive of two classes, or else one for each class
    /// that training saw.
    scores: Vec<Score>,
    kind: TargetKind,
    /// Whatever else the model has to record or report.
    notes: Learned,
}

pub(super) struct Score {
    pub class: Option<usize>,
    pub intercept: f64,
    pub slopes: Values,
}

/// A score for each output of a linear model.
pub(crate) struct Linear {
    pub intercepts: Vec<f64>,
    /// The outputs that have slopes, and those.
    slopes: Vec<(usize, Values)>,
}

impl Linear {
    /// Adds what this `value` of one column gives to each row's `scores`.
    pub fn add(&self, scores: &mut Matrix, column: usize, value: impl Fn(usize) -> f64) {
        for (output, slopes) in &self.slopes {
            (0..scores.rows()).for_each(|row| scores[(row, *output)] += slopes[column] * value(row));
        }
    }
}

/// A linear model at one penalty.
pub(super) struct Fit {
    pub scores: Vec<Score>,
    /// Whatever else it has to record or report.
    pub notes: Learned,
}

pub(super) fn predictors(fits: Vec<Fit>, kind: &TargetKind) -> Result<Vec<Box<dyn Predictor>>> {
    fits.into_iter().map(|Fit { scores, notes }| Coefficients::fitted(scores, kind, notes)).collect()
}

/// What each fit predicts, to within rounding. One matrix product serves them all.
pub(super) fn predict_all(fits: &[Fit], kind: &TargetKind, rows: &Table) -> Result<Vec<Matrix>> {
    let scores: Vec<&Score> = fits.iter().flat_map(|fit| &fit.scores).collect();
    if !scores.iter().all(|score| score.is_finite()) {
        return Err(super::overflow());
    }
    let (intercepts, slopes): (Vec<f64>, Vec<&[f64]>) =
        scores.iter().map(|score| (score.intercept, &score.slopes[..])).unzip();
    let mut values = rows.linear_functions(&intercepts, &slopes).into_iter();
    let predict = |Fit { scores, .. }: &Fit| match kind {
        TargetKind::Numbers | TargetKind::Survival(_) => {
            Matrix::new(rows.rows(), 1, values.next().unwrap_or_default())
        }
        TargetKind::Classes(classes) => {
            let mut by_class = vec![vec![unscored(scores); rows.rows()]; classes.len()];
            scores
                .iter()
                .zip(&mut values)
                .for_each(|(score, values)| by_class[score.class.unwrap_or(0)] = values);
            softmax_by_class(by_class)
        }
    };
    Ok(fits.iter().map(predict).collect())
}

/// A class with no score of its own is the other of two, or one that training never saw.
fn unscored(scores: &[Score]) -> f64 {
    if scores.len() == 1 { 0.0 } else { f64::NEG_INFINITY }
}

impl Score {
    /// From slopes and the score at `center`.
    pub fn through(class: Option<usize>, center: &[f64], level: f64, slopes: &[f64]) -> Self {
        Self { class, intercept: level - dot(slopes, center), slopes: Arc::new(slopes.to_vec()) }
    }

    /// The same score for a table of `width` columns, among which its own lie at `columns`.
    pub fn placed(self, columns: &[usize], width: usize) -> Self {
        let mut slopes = vec![0.0; width];
        columns.iter().zip(self.slopes.iter()).for_each(|(&column, &slope)| slopes[column] = slope);
        Self { slopes: Arc::new(slopes), ..self }
    }

    fn is_finite(&self) -> bool {
        self.intercept.is_finite() && all_finite(&self.slopes)
    }
}

impl Coefficients {
    pub fn fitted(scores: Vec<Score>, kind: &TargetKind, notes: Learned) -> Result<Box<dyn Predictor>> {
        if !scores.iter().all(Score::is_finite) {
            return Err(super::overflow());
        }
        Ok(Box::new(Self { scores, kind: kind.clone(), notes }))
    }

    pub fn load(saved: &Learned, kind: &TargetKind) -> Result<Box<dyn Predictor>> {
        let score = |class: Option<usize>| {
            let key = key(kind, class);
            let intercept = saved.find("intercept", key, Scope::Whole)?[0];
            Ok(Score { class, intercept, slopes: saved.find("coefficient", key, Scope::EachColumn)?.clone() })
        };
        let scores: Vec<Score> = match kind {
            TargetKind::Numbers | TargetKind::Survival(_) => vec![score(None)?],
            TargetKind::Classes(many) if many.len() > 2 => {
                (0..many.len()).filter_map(|class| score(Some(class)).ok()).collect()
            }
            TargetKind::Classes(two) => vec![score(two.positive())?],
        };
        let mut notes = saved.clone();
        notes.parameters.retain(|record| record.name != "intercept" && record.name != "coefficient");
        let all_used = saved.parameters.len() == notes.parameters.len() + 2 * scores.len();
        if scores.is_empty() || !all_used || !scores.iter().all(Score::is_finite) {
            return Err(Error::new("an intercept or a coefficient is missing"));
        }
        Self::fitted(scores, kind, notes)
    }

    fn predict_row(&self, row: &[f64], out: &mut [f64]) {
        out.fill(unscored(&self.scores));
        for score in &self.scores {
            out[score.class.unwrap_or(0)] = score.intercept + dot(&score.slopes, row);
        }
        match self.kind {
            TargetKind::Numbers | TargetKind::Survival(_) => {}
            TargetKind::Classes(_) => softmax(out),
        }
    }
}

/// Only many classes need their name in a parameter's.
fn key(kind: &TargetKind, class: Option<usize>) -> Option<&str> {
    Some(&kind.classes().filter(|classes| classes.len() > 2)?.names()[class?])
}

impl Predictor for Coefficients {
    fn predict(&self, rows: &Table) -> Result<Matrix> {
        let outputs = self.kind.outputs();
        let tiles = rows.map_rows(|_, tile| {
            let mut out = vec![0.0; tile.rows() * outputs];
            out.chunks_mut(outputs).enumerate().for_each(|(row, out)| self.predict_row(tile.row(row), out));
            out
        });
        Ok(stacked(tiles, rows.rows(), outputs))
    }

    fn learned(&self) -> Learned {
        self.scores.iter().fold(self.notes.clone(), |learned, score| {
            let key = key(&self.kind, score.class);
            let learned = learned.with("intercept", key, Scope::Whole, vec![score.intercept]);
            learned.with("coefficient", key, Scope::EachColumn, score.slopes.clone())
        })
    }

    fn uses(&self, column: usize) -> bool {
        self.scores.iter().any(|score| score.slopes[column] != 0.0)
    }

    fn linear(&self) -> Option<Linear> {
        let mut intercepts = vec![unscored(&self.scores); self.kind.outputs()];
        self.scores.iter().for_each(|score| intercepts[score.class.unwrap_or(0)] = score.intercept);
        let slopes = self.scores.iter().map(|score| (score.class.unwrap_or(0), score.slopes.clone()));
        Some(Linear { intercepts, slopes: slopes.collect() })
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let mut out = vec![draft.constant(unscored(&self.scores)); self.kind.outputs()];
        let slopes: Vec<&[f64]> = self.scores.iter().map(|score| &score.slopes[..]).collect();
        for (score, sum) in self.scores.iter().zip(draft.dots(cells, &slopes)) {
            out[score.class.unwrap_or(0)] = sum + score.intercept;
        }
        Some(match self.kind {
            TargetKind::Numbers | TargetKind::Survival(_) => out,
            TargetKind::Classes(_) => draft.softmax(&out),
        })
    }
}
