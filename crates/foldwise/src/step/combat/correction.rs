//! ComBat, frozen: what it does to one row.

use std::sync::Arc;

use crate::formula::{Draft, Term};
use crate::kernel::vector::add_scaled;
use crate::learned::{Learned, Scope};
use crate::step::batch::Known;
use crate::step::covariates::DesignMatrix;
use crate::step::{Derive, Writer};
use crate::table::{Columns, Table};
use crate::warning::Finding;
use crate::{Error, Result};

/// The model that all batches share, for the features that are corrected.
pub(super) struct Pooled {
    pub features: Vec<usize>,
    pub means: Vec<f64>,
    pub sds: Vec<f64>,
    pub terms: DesignMatrix,
    /// For each term, every feature's.
    pub coefficients: Vec<Vec<f64>>,
}

impl Pooled {
    pub fn new(learned: &Learned, columns: &Columns, kept: &[usize]) -> Result<Self> {
        let sds = learned.per_column("sd")?;
        let features: Vec<usize> =
            (0..columns.len()).filter(|&at| sds[at] > 0.0 && !columns[at].is_text()).collect();
        let terms = DesignMatrix::new(learned, columns, kept)?;
        let complete = |name: &str, key: Option<&str>| {
            let values = learned.find(name, key, Scope::EachColumn)?;
            let own = features.iter().map(|&column| Some(values[column]).filter(|value| value.is_finite()));
            own.collect::<Option<Vec<f64>>>().ok_or_else(|| {
                Error::new(format!("a {name} is missing or overflows")).cure("put a log first")
            })
        };
        let coefficients =
            terms.names.iter().map(|term| complete("coefficient", Some(term))).collect::<Result<_>>()?;
        let means = complete("mean", None)?;
        let sds = complete("sd", None)?;
        Ok(Self { features, means, sds, terms, coefficients })
    }
}

/// For each feature, sd × γ and √δ, which are NaN if it is left as it is.
struct Batch {
    shifts: Vec<f64>,
    divisors: Vec<f64>,
}

pub(super) struct Correction {
    columns: Vec<(usize, Arc<str>)>,
    covariates: Vec<usize>,
    pooled: Pooled,
    known: Known,
    batches: Vec<Batch>,
}

impl Correction {
    pub fn new(learned: &Learned, columns: &Columns, known: Known, kept: Vec<usize>) -> Result<Self> {
        let pooled = Pooled::new(learned, columns, &kept)?;
        let batch = |name: &String| {
            let gammas = learned.find("gamma", Some(name), Scope::EachColumn)?;
            let deltas = learned.find("delta", Some(name), Scope::EachColumn)?;
            let of_feature =
                |(&column, sd): (&usize, &f64)| match deltas[column] > 0.0 && gammas[column].is_finite() {
                    true => (sd * gammas[column], deltas[column].sqrt()),
                    false => (f64::NAN, f64::NAN),
                };
            let (shifts, divisors) = pooled.features.iter().zip(&pooled.sds).map(of_feature).unzip();
            Ok(Batch { shifts, divisors })
        };
        Ok(Self {
            batches: known.names.iter().map(batch).collect::<Result<_>>()?,
            columns: pooled.features.iter().map(|&column| (column, columns[column].shared_name())).collect(),
            covariates: [&kept[..], &[known.column]].concat(),
            pooled,
            known,
        })
    }
}

impl Derive for Correction {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.columns
    }

    fn requires(&self, column: usize) -> bool {
        self.covariates.contains(&column)
    }

    fn writer(&self, columns: &Columns) -> Writer<'_> {
        let Pooled { features, means, terms, coefficients, .. } = &self.pooled;
        let batch_of = self.known.finder(columns);
        let write_terms = terms.writer(columns);
        Box::new(move |row, out| {
            let mut terms = vec![0.0; coefficients.len()];
            write_terms(row, &mut terms)?;
            let Some(Batch { shifts, divisors }) = batch_of(row)?.map(|batch| &self.batches[batch]) else {
                out.iter_mut().zip(features).for_each(|(out, &source)| *out = row[source]);
                return Ok(());
            };
            out.copy_from_slice(means);
            terms.iter().zip(coefficients).for_each(|(&term, slopes)| add_scaled(out, term, slopes));
            for ((fit, &source), (shift, divisor)) in
                out.iter_mut().zip(features).zip(shifts.iter().zip(divisors))
            {
                let cell = row[source];
                let corrected = (cell - *fit - shift) / divisor + *fit;
                // An overflow must not pass for a missing value.
                let corrected = if corrected.is_nan() { f64::INFINITY } else { corrected };
                *fit = if cell.is_nan() || divisor.is_nan() { cell } else { corrected };
            }
            Ok(())
        })
    }

    fn inspect(&self, rows: &Table, _: &(dyn Fn(usize) -> bool + Sync)) -> Option<Finding> {
        self.known.unseen(rows).or_else(|| self.pooled.terms.unseen(rows))
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let Pooled { features, means, sds, terms, coefficients } = &self.pooled;
        let tests = self.known.express(draft, cells);
        let terms = terms.express(draft, cells);
        let corrected = |(at, &source): (usize, &usize)| {
            let kept = terms.iter().zip(coefficients);
            let fit = kept.fold(draft.constant(means[at]), |fit, (&term, slopes)| fit + term * slopes[at]);
            let cell = cells[source];
            let batches = tests.iter().zip(&self.batches).filter(|(_, batch)| !batch.divisors[at].is_nan());
            let chosen = batches.fold(cell, |rest, (test, Batch { shifts, divisors })| {
                test.choose((cell - fit - shifts[at]) / divisors[at] + fit, rest)
            });
            if chosen.value == cell.value { cell } else { chosen.with_leeway(sds[at]) }
        };
        Some(features.iter().enumerate().map(corrected).collect())
    }
}
