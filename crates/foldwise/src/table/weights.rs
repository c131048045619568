//! Row weights. Only their ratios matter, so each use scales those of its own rows.

use std::sync::Arc;

use super::{Outcome, TargetKind};
use crate::kernel::vector::{dot, mean};
use crate::message::Key;
use crate::words::{counted, exact, quoted};
use crate::{Error, Result};

impl Outcome {
    /// Gives each row a weight in the model's loss and in every score. Steps ignore the weights.
    ///
    /// They must be finite and not negative. A row of weight 0 is left out, as one with no outcome is.
    pub fn with_weights(self, weights: Vec<f64>) -> Result<Self> {
        if weights.len() != self.values.len() {
            let problem = format!(
                "there are {} for {}",
                counted(weights.len(), "weight"),
                counted(self.values.len(), "row")
            );
            return Err(Error::new(problem).cure("give one weight a row"));
        }
        if let Some((row, error)) = self.faulty_weight(&weights) {
            return Err(error.at(format!("row {}", row + 1)));
        }
        let kept = |(&value, &weight): (&f64, &f64)| if weight > 0.0 { value } else { f64::NAN };
        let values: Vec<f64> = self.values.iter().zip(&weights).map(kept).collect();
        self.check_some_remain(&values)?;
        // A row that has no outcome is left out for that reason, whatever its weight.
        let own = |(value, weight): (&f64, f64)| if value.is_nan() { f64::NAN } else { weight };
        let weights = self.values.iter().zip(weights).map(own).collect();
        Ok(self.with_values(values).reweighted(weights))
    }

    /// The first row that has an outcome and no valid weight, and what is wrong with it.
    pub(crate) fn faulty_weight(&self, weights: &[f64]) -> Option<(usize, Error)> {
        let is_faulty =
            |&row: &usize| !self.values[row].is_nan() && !(0.0..=f64::MAX).contains(&weights[row]);
        let row = (0..weights.len()).find(is_faulty)?;
        let problem = match weights[row] {
            weight if weight.is_nan() => "the weight is missing".to_owned(),
            weight if weight < 0.0 => format!("the weight {} is negative", exact(weight)),
            _ => "the weight is infinite".to_owned(),
        };
        Some((row, Error::new(problem).cure("give the row a positive weight, or 0 to leave it out")))
    }

    /// Refuses weights that leave no row, or none of a class.
    fn check_some_remain(&self, remaining: &[f64]) -> Result<()> {
        let has_value = |values: &[f64]| values.iter().any(|value| !value.is_nan());
        if has_value(&self.values) && !has_value(remaining) {
            return Err(Error::new("every weight is 0").cure(message!("check {}", Key::Weights)));
        }
        let names = match self.kind() {
            TargetKind::Numbers | TargetKind::Survival(_) => return Ok(()),
            TargetKind::Classes(classes) => classes.names(),
        };
        let mut is_lost = vec![false; names.len()];
        for (values, lost) in [(&self.values[..], true), (remaining, false)] {
            values.iter().filter(|value| !value.is_nan()).for_each(|&class| is_lost[class as usize] = lost);
        }
        match is_lost.iter().position(|&lost| lost) {
            Some(class) => {
                Err(Error::new(format!("every row of the class {} has weight 0", quoted(&names[class])))
                    .cure(message!("check {}, or leave the class out with {}", Key::Weights, Key::Where)))
            }
            None => Ok(()),
        }
    }

    /// Each row's weight as it was given, if there are weights. It is NaN where the outcome was missing.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref().map(Vec::as_slice)
    }

    /// The same outcomes, counted equally.
    pub(crate) fn unweighted(&self) -> Self {
        Self { weights: None, ..self.clone() }
    }

    /// The same outcomes with other weights, which are known to be sound.
    pub(crate) fn reweighted(&self, weights: Vec<f64>) -> Self {
        let mut outcome = self.clone();
        outcome.weights = Some(Arc::new(weights));
        outcome
    }

    /// Each row's weight, scaled so that they average 1.
    pub(crate) fn relative_weights(&self) -> Vec<f64> {
        let Some(weights) = self.weights() else { return vec![1.0; self.values.len()] };
        // As shares of the largest, their sum cannot overflow. None may vanish, or its class could.
        let largest = weights.iter().copied().fold(0.0, f64::max);
        let shares: Vec<f64> = weights.iter().map(|weight| (weight / largest).max(1e-100)).collect();
        let average = mean(&shares);
        shares.into_iter().map(|share| share / average).collect()
    }

    /// The sum of each class's relative weights, which without weights is its count. Empty without classes.
    pub(crate) fn class_totals(&self) -> Vec<f64> {
        let mut totals = match self.kind() {
            TargetKind::Numbers | TargetKind::Survival(_) => return Vec::new(),
            TargetKind::Classes(classes) => vec![0.0; classes.len()],
        };
        self.relative_weights()
            .into_iter()
            .enumerate()
            .for_each(|(row, weight)| totals[self.class(row)] += weight);
        totals
    }

    /// The weighted mean of the values.
    pub(crate) fn mean(&self) -> f64 {
        if self.weights.is_none() {
            return mean(&self.values);
        }
        let rows = self.values.len() as f64;
        let shares: Vec<f64> = self.relative_weights().into_iter().map(|weight| weight / rows).collect();
        dot(&shares, &self.values)
    }
}

/// Kish's effective size: the number of equally weighted rows that are worth as much as these.
pub(crate) fn effective_size(weights: &[f64]) -> f64 {
    let total: f64 = weights.iter().sum();
    if total > 0.0 { total * total / dot(weights, weights) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn weighted(weights: [f64; 4]) -> Result<Outcome> {
        Outcome::from_labels(&["a", "b", "b", ""]).unwrap().with_weights(weights.to_vec())
    }

    #[test]
    fn only_ratios_matter_and_a_weight_of_zero_leaves_its_row_out() {
        let outcome = weighted([1.5e308, 0.0, 0.5e308, f64::NAN]).unwrap();
        assert!(outcome.values()[1].is_nan());
        assert_eq!(outcome.take(&[0, 2]).class_totals(), [1.5, 0.5]);
        assert_eq!(effective_size(&[1.5, 0.5]), 1.6);
    }

    #[test]
    fn unsound_weights_are_refused() {
        let problem = |weights| weighted(weights).unwrap_err().message();
        assert_eq!(problem([1.0, -2.0, 1.0, 1.0]), "row 2: the weight -2 is negative");
        assert_eq!(problem([1.0, 1.0, f64::NAN, 1.0]), "row 3: the weight is missing");
        assert_eq!(problem([0.0, 0.0, 0.0, 1.0]), "every weight is 0");
        assert_eq!(problem([1.0, 0.0, 0.0, 1.0]), "every row of the class `b` has weight 0");
    }
}
