//! One feature's mean and spread in each batch, after the effects that are to be kept.

use super::prior::Effect;
use crate::kernel::Matrix;
use crate::kernel::vector::{dot, mean, unit_of};
use crate::step::covariates::Regression;
use crate::{Error, Result};

/// A feature's values in one batch.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    count: f64,
    mean: f64,
    /// The root mean square about that.
    spread: f64,
}

impl Sample {
    /// Of the `values` at these `rows`, unless under two are present.
    pub fn of(values: &[f64], rows: &[usize], scratch: &mut Vec<f64>) -> Option<Self> {
        scratch.clear();
        scratch.extend(rows.iter().map(|&row| values[row]).filter(|value| !value.is_nan()));
        let mean = (scratch.len() > 1).then(|| mean(scratch))?;
        let unit = unit_of(scratch);
        let per_unit = 1.0 / unit;
        scratch.iter_mut().for_each(|value| *value = *value * per_unit - mean * per_unit);
        let spread = (dot(scratch, scratch) / scratch.len() as f64).sqrt() * unit;
        let spread = Some(spread).filter(|&spread| spread > 2.0 * f64::EPSILON * mean.abs());
        Some(Self { count: scratch.len() as f64, mean, spread: spread.unwrap_or(0.0) })
    }

    pub fn effect(self, mean: f64, sd: f64) -> Effect {
        let delta = (self.spread / sd).powi(2) * self.count / (self.count - 1.0);
        Effect { rows: self.count, gamma: (self.mean - mean) / sd, delta }
    }
}

/// Takes the kept covariates' effects off a feature's values. `design` has each row's terms.
pub(super) fn remove_kept(values: &mut [f64], design: &Matrix, coefficients: &[f64]) {
    if !coefficients.is_empty() {
        values.iter_mut().enumerate().for_each(|(row, value)| *value -= dot(design.row(row), coefficients));
    }
}

pub(super) struct Estimate {
    pub mean: f64,
    pub sd: f64,
    pub coefficients: Vec<f64>,
    pub effects: Vec<Option<Effect>>,
}

/// What the estimates of all features share.
pub(super) struct Estimator<'a> {
    batches: Vec<&'a [usize]>,
    reference: Option<usize>,
    design: &'a Matrix,
    /// For a feature that has every value.
    complete: Regression,
}

impl<'a> Estimator<'a> {
    pub fn new(batches: Vec<&'a [usize]>, reference: Option<usize>, design: &'a Matrix) -> Result<Self> {
        let complete = within_batches(design, &batches);
        if complete.rank() < Regression::new(design, &batches.concat()).rank() {
            return Err(Error::new("a column in keep= cannot be told from the batch")
                .cure("leave it out of keep=: within each batch it does not vary by itself"));
        }
        Ok(Self { batches, reference, design, complete })
    }

    /// `None` if the feature is constant in some batch. As in sva, it is then left as it is.
    pub fn estimate(&self, values: &mut [f64], ddof: f64) -> Option<Estimate> {
        let scratch = &mut Vec::new();
        let mut samples: Vec<_> = self.batches.iter().map(|rows| Sample::of(values, rows, scratch)).collect();
        if samples.iter().flatten().any(|sample| sample.spread == 0.0) {
            return None;
        }
        let mut coefficients = Vec::new();
        if self.design.columns() > 0 {
            coefficients = self.coefficients(values, &samples)?;
            remove_kept(values, self.design, &coefficients);
            samples = self.batches.iter().map(|rows| Sample::of(values, rows, scratch)).collect();
        }
        let pooled = || {
            let sized = samples.iter().zip(&self.batches).enumerate();
            let counted =
                sized.filter(|(batch, _)| self.reference.is_none_or(|reference| reference == *batch));
            counted.filter_map(|(_, (sample, rows))| Some(((*sample)?, rows.len() as f64)))
        };
        let first = pooled().next()?.0;
        let sum = |term: &dyn Fn(Sample, f64) -> f64| {
            pooled().map(|(sample, size)| term(sample, size)).sum::<f64>()
        };
        let mean = first.mean + sum(&|sample, size| size * (sample.mean - first.mean)) / sum(&|_, size| size);
        let unit = pooled().map(|(sample, _)| sample.spread).fold(0.0, f64::max);
        let squares = sum(&|sample, _| sample.count * (sample.spread / unit).powi(2));
        let sd = unit * (squares / (sum(&|sample, _| sample.count) - ddof)).sqrt();
        let effects = samples.iter().map(|sample| sample.map(|sample| sample.effect(mean, sd))).collect();
        (sd > 0.0).then_some(Estimate { mean, sd, coefficients, effects })
    }

    /// By least squares with an intercept for each batch, which is the same as centring both sides within batches.
    fn coefficients(&self, values: &[f64], samples: &[Option<Sample>]) -> Option<Vec<f64>> {
        let mut present: Vec<Vec<usize>> = Vec::new();
        let mut centred = Vec::new();
        for (rows, sample) in
            self.batches.iter().zip(samples).filter_map(|(rows, sample)| Some((rows, (*sample)?)))
        {
            let own: Vec<usize> = rows.iter().copied().filter(|&row| !values[row].is_nan()).collect();
            centred.extend(own.iter().map(|&row| values[row] - sample.mean));
            present.push(own);
        }
        let fit = match centred.len() == self.batches.iter().map(|rows| rows.len()).sum::<usize>() {
            _ if centred.is_empty() => None,
            true => self.complete.fit(&mut centred),
            false => within_batches(self.design, &present).fit(&mut centred),
        };
        Some(fit?.split_off(1))
    }
}

/// The regression on the terms less their batch's means, with the batches' rows one after another.
fn within_batches(design: &Matrix, batches: &[impl AsRef<[usize]>]) -> Regression {
    let mut cells = Vec::new();
    for rows in batches.iter().map(AsRef::as_ref) {
        let of_term = |term: usize| mean(&rows.iter().map(|&row| design[(row, term)]).collect::<Vec<_>>());
        let means: Vec<f64> = (0..design.columns()).map(of_term).collect();
        cells.extend(
            rows.iter().flat_map(|&row| design.row(row).iter().zip(&means).map(|(term, mean)| term - mean)),
        );
    }
    let count = batches.iter().map(|rows| rows.as_ref().len()).sum();
    Regression::new(&Matrix::new(count, design.columns(), cells), &Vec::from_iter(0..count))
}
