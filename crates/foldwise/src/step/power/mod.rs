//! Box-Cox and Yeo-Johnson: the power that makes a column most nearly normal.

mod curve;
mod likelihood;

use std::sync::Arc;

use self::curve::{Curves, Family};
use self::likelihood::Sample;
use super::constant::{CONSTANT, Constant, varying};
use super::{About, Inverse, Plan, Step, Traits, rewrite};
use crate::catalog::{Entry, Kind, Setting, Settings};
use crate::learned::Learned;
use crate::table::Columns;
use crate::training::{Summaries, Training};
use crate::words::{quoted, rounded};
use crate::{Error, Result};

pub(super) const BOXCOX: Entry<dyn Step> = Entry {
    name: "boxcox",
    summary: "The power that makes a positive column most nearly normal",
    explanation: About {
        formula: "(g − mean) / sd, where g = ((x / pivot)^λ − 1) / λ, or ln(x / pivot) at λ = 0, and x is above \
            zero. The pivot is the training geometric mean. It cancels in the result, and keeps a large \
            power from overflowing or from collapsing the column. With `standardize=false` the output \
            is (x^λ − 1) / λ.",
        learns: "`lambda`, by maximum likelihood, then `pivot`, `mean` and `sd`.",
        shape: "Changed: skew to either side is removed, as far as a power can.",
        outliers: "They pull on λ, and are then drawn in by it.",
        choose: "For skewed positive columns, when it is not known that a log is the right curve.",
    },
    settings: &[
        Setting::new("standardize", "true", Kind::Flag, "whether to give the output mean 0 and sd 1"),
        Setting::new(
            "ddof",
            "1",
            Kind::Count(0, 1),
            "1 for the sample standard deviation; 0 matches scikit-learn",
        ),
        Setting::optional("lambda", Kind::Number(-1e6, 1e6), "a fixed power; learned unless given"),
        Setting::optional("bounds", Kind::Interval, "limits on the learned power, as in [-2, 2]"),
        CONSTANT,
    ],
    build: |settings| Power::step(Family::BoxCox, settings),
};

pub(super) const YEOJOHNSON: Entry<dyn Step> = Entry {
    name: "yeojohnson",
    summary: "The power that makes any column most nearly normal",
    explanation: About {
        formula: "T(x) = ((1 + x)^λ − 1) / λ for x of 0 or more, and −((1 − x)^(2 − λ) − 1) / (2 − λ) below. \
            The output is (g − mean) / sd, where g = (T(x) − T(pivot)) / ((1 + |pivot|) T′(pivot)). The \
            pivot is a central training value. It cancels in the result, and keeps a large power from \
            overflowing or from collapsing the column. With `standardize=false` the output is T(x).",
        choose: "For skewed columns with zeros or negative values. Unlike `boxcox`, it depends on the units.",
        ..BOXCOX.explanation
    },
    build: |settings| Power::step(Family::YeoJohnson, settings),
    ..BOXCOX
};

/// What is learned of each column, in the order that [`Curves`] takes.
const PARAMETERS: [&str; 4] = ["lambda", "pivot", "mean", "sd"];

struct Power {
    family: Family,
    standardize: bool,
    ddof: f64,
    /// The least and the greatest power, which are equal if it is fixed.
    bounds: [f64; 2],
    constant: Constant,
}

impl Power {
    fn step(family: Family, settings: &Settings) -> Result<Arc<dyn Step>> {
        let bounds = match (settings.optional_number("lambda"), settings.numbers("bounds")) {
            (None, None) => [f64::NEG_INFINITY, f64::INFINITY],
            (Some(lambda), None) => [lambda; 2],
            (None, Some(bounds)) => [bounds[0], bounds[1]],
            _ => return Err(Error::new("a fixed `lambda` cannot have `bounds`").cure("give one of them")),
        };
        let (standardize, ddof) = (settings.flag("standardize"), settings.number("ddof"));
        Ok(Arc::new(Self { family, standardize, ddof, bounds, constant: Constant::new(settings) }))
    }

    fn fit(&self, values: &mut Vec<f64>, range: [f64; 2], mean: f64) -> Result<[f64; 4], String> {
        let mut sample = Sample::new(self.family, values, range, mean);
        let [low, high] = self.bounds;
        // The likelihood has one peak, so the best power within bounds is the one nearest to it.
        let lambda = if low == high { low } else { sample.best_power().clamp(low, high) };
        let parameters = match self.standardize {
            true => sample.standardised(lambda, self.ddof),
            false => [lambda, self.family.origin(), 0.0, 1.0],
        };
        let [least, most] = range.map(|end| self.family.transform(parameters, end));
        let is_sound = (most - least).is_finite() && most - least > 4.0 * f64::EPSILON * most.abs();
        if is_sound { Ok(parameters) } else { Err(rounded(lambda)) }
    }
}

impl Step for Power {
    fn traits(&self) -> Traits {
        Traits { inverse: Inverse::Increasing, ..Traits::LEARNED }
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let training = &training.summarised();
        let (table, moments) = (training.table(), training.moments());
        let fits = table.map_columns(|j, values| {
            if moments.is_constant(j) {
                return Ok([f64::NAN; 4]);
            }
            self.family.check(values).map_err(|(row, error)| error.at(table.locate(row, j)))?;
            self.fit(values, [moments.min[j], moments.max[j]], moments.mean(j)).map_err(|lambda| {
                let name = quoted(table.columns()[j].name());
                Error::new(format!(
                    "at the power {lambda}, column {name} overflows or collapses to one value"
                ))
                .cure("leave standardize=true and let the power be learned, or give bounds=[-2, 2]")
            })
        });
        let fits = fits.into_iter().collect::<Result<Vec<_>>>()?;
        let recorded = PARAMETERS.into_iter().enumerate().take(if self.standardize { 4 } else { 1 });
        let learned = recorded.fold(Learned::default(), |learned, (at, name)| {
            learned.each(name, fits.iter().map(|fit| fit[at]).collect::<Vec<_>>())
        });
        self.constant.settle(learned, &Summaries::of(training.clone()))
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let chosen = varying(learned, columns.len());
        let mut parameters = vec![[f64::NAN, self.family.origin(), 0.0, 1.0]; chosen.len()];
        for (at, name) in PARAMETERS.into_iter().enumerate().take(if self.standardize { 4 } else { 1 }) {
            let values = learned.per_column(name)?;
            parameters
                .iter_mut()
                .zip(&chosen)
                .for_each(|(parameters, &column)| parameters[at] = values[column]);
        }
        let curves = Curves::new(self.family, &parameters)?;
        Ok(Plan {
            maps: self.constant.maps(learned),
            ..Plan::deriving(rewrite::some(curves, columns, &chosen))
        })
    }
}
