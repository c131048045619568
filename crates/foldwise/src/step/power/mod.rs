//! Box-Cox and Yeo-Johnson: the power that makes a column most nearly normal.

mod bulk;
mod curve;
mod likelihood;
mod series;
mod standardised;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::bulk::Bulk;
pub(crate) use self::bulk::outliers_decide_the_power;
use self::curve::{Curves, Family};
use self::likelihood::Sample;
use self::series::Series;
use self::standardised::Standardised;
use super::constant::{CONSTANT, Constant, varying};
use super::{About, Inverse, Plan, Step, Traits, rewrite};
use crate::catalog::{Entry, Kind, Setting, Settings};
use crate::kernel::vector::mean;
use crate::learned::Learned;
use crate::summary::{LogSums, sort};
use crate::table::{Columns, Field};
use crate::training::{Summaries, Training};
use crate::words::{quoted, rounded};
use crate::{Error, Result};

pub(super) const BOXCOX: Entry<dyn Step> = Entry {
    name: "boxcox",
    summary: "The power that makes a positive column most nearly normal",
    phrase: "a Box-Cox transformation",
    explanation: About {
        formula: "(g − mean) / sd, where g = ((x / pivot)^λ − 1) / λ, or ln(x / pivot) at λ = 0, and x is above \
            zero. The pivot is the training geometric mean. It cancels in the result, and keeps a large \
            power from overflowing or from collapsing the column. With `standardize=false` the output \
            is (x^λ − 1) / λ.",
        learns: "`lambda`, by maximum likelihood, then `pivot`, `mean` and `sd`. With `robust=true` they are those of the \
            values that look normal, by the reweighted likelihood of Raymaekers and Rousseeuw as robpy has it. Unlike \
            there, a value more than 4 robust standard deviations out never counts as normal. A column \
            in which half the values are equal gets the usual fit.",
        shape: "Changed: skew to either side is removed, as far as a power can.",
        outliers: "They pull on λ, and are then drawn in by it. With `robust=true` they do neither, and stay far out.",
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
        Setting::optional(
            "robust",
            Kind::Flag,
            "true fits the power to the bulk of the values, and ignores outliers",
        ),
        CONSTANT,
    ],
    build: |settings| Power::step(Family::BoxCox, settings),
};

pub(super) const YEOJOHNSON: Entry<dyn Step> = Entry {
    name: "yeojohnson",
    summary: "The power that makes any column most nearly normal",
    phrase: "a Yeo-Johnson transformation",
    explanation: About {
        formula: "T(x) = ((1 + x)^λ − 1) / λ for x of 0 or more, and −((1 − x)^(2 − λ) − 1) / (2 − λ) below. \
            The output is (g − mean) / sd, where g = (T(x) − T(pivot)) / ((1 + |pivot|) T′(pivot)). The \
            pivot is a central training value. It cancels in the result, and keeps a large power from \
            overflowing or from collapsing the column. With `standardize=false` the output is T(x). \
            Otherwise `robust=true` first takes (x − `center`) / `scale`, from the training median and MAD.",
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
    robust: bool,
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
        let standardize = settings.flag("standardize");
        let ddof = settings.number("ddof");
        let robust = settings.optional_flag("robust") == Some(true);
        Ok(Arc::new(Self { family, standardize, robust, ddof, bounds, constant: Constant::new(settings) }))
    }

    /// The parameters of a column with this range and mean, if a series can give them.
    fn fit_by_series(&self, parts: &[&LogSums], range: [f64; 2], mean: f64) -> Option<[f64; 4]> {
        let series = Series::new(self.family, parts, range, mean);
        let lambda = self.bounded(|| series.best_power())?;
        let parameters =
            if self.standardize { series.standardised(lambda, self.ddof)? } else { self.plain(lambda) };
        self.is_sound(parameters, range).then_some(parameters)
    }

    /// The same from its values. `Err` holds the power that failed, for the message.
    fn fit_directly(&self, values: &mut Vec<f64>, range: [f64; 2], mean: f64) -> Result<[f64; 4], String> {
        let mut sample = Sample::new(self.family, values, range, mean);
        let lambda = self.bounded(|| Some(sample.best_power())).unwrap_or(f64::NAN);
        let parameters =
            if self.standardize { sample.standardised(lambda, self.ddof) } else { self.plain(lambda) };
        if self.is_sound(parameters, range) { Ok(parameters) } else { Err(rounded(lambda)) }
    }

    /// The likelihood has one peak, so the best power within bounds is the one nearest to it.
    fn bounded(&self, best: impl FnOnce() -> Option<f64>) -> Option<f64> {
        let [low, high] = self.bounds;
        if low == high { Some(low) } else { Some(best()?.clamp(low, high)) }
    }

    fn plain(&self, lambda: f64) -> [f64; 4] {
        [lambda, self.family.origin(), 0.0, 1.0]
    }

    fn is_sound(&self, parameters: [f64; 4], range: [f64; 2]) -> bool {
        let [least, most] = self.family.transform(parameters, range);
        (most - least).is_finite() && most - least > 4.0 * f64::EPSILON * most.abs()
    }

    /// Each column's parameters: from sums that folds share, from its own sums, or failing those, directly.
    fn fit(&self, training: &Training) -> Result<Vec<[f64; 4]>> {
        let table = training.table();
        let moments = training.moments();
        let range = |j: usize| [moments.min[j], moments.max[j]];
        let is_one_sided = |j: usize| match self.family {
            Family::BoxCox => moments.min[j] > 0.0,
            Family::YeoJohnson => moments.min[j] >= 0.0 || moments.max[j] <= 0.0,
        };
        let is_any_one_sided = (0..table.width()).any(is_one_sided);
        let shared =
            is_any_one_sided.then(|| training.shared_log_sums(self.family == Family::YeoJohnson)).flatten();
        let without_reading = |j: usize| {
            if moments.is_constant(j) {
                return Some([f64::NAN; 4]);
            }
            self.fit_by_series(&shared.as_ref().filter(|_| is_one_sided(j))?[j], range(j), moments.mean(j))
        };
        let mut fits: Vec<Option<[f64; 4]>> = (0..table.width()).map(without_reading).collect();
        let left: Vec<usize> = (0..table.width()).filter(|&j| fits[j].is_none()).collect();
        let unread = if left.len() == table.width() { table.clone() } else { table.select(&left) };
        let read = unread.map_columns(|at, values| {
            let j = left[at];
            self.family.check(values).map_err(|(row, error)| error.at(table.locate(row, j)))?;
            let own_sums = (shared.is_none() && is_one_sided(j))
                .then(|| LogSums::new(&mut values.clone(), self.family.shift()));
            if let Some(fit) =
                own_sums.and_then(|sums| self.fit_by_series(&[&sums], range(j), moments.mean(j)))
            {
                return Ok(fit);
            }
            self.fit_directly(values, range(j), moments.mean(j))
                .map_err(|lambda| unsound(&lambda, &table.columns()[j]))
        });
        for (j, fit) in left.into_iter().zip(read) {
            fits[j] = Some(fit?);
        }
        Ok(fits.into_iter().flatten().collect())
    }

    /// Each column's parameters from its bulk, and the centre and scale that come before the power.
    fn fit_robustly(&self, training: &Training) -> Result<Vec<([f64; 4], [f64; 2])>> {
        let table = training.table();
        let moments = training.moments();
        let fit = |column: usize, values: &mut Vec<f64>| {
            if moments.is_constant(column) {
                return Ok(([f64::NAN; 4], [f64::NAN; 2]));
            }
            self.family.check(values).map_err(|(row, error)| error.at(table.locate(row, column)))?;
            let sorted = sort(values);
            let whole = || Bulk { center: 0.0, scale: 1.0, values: sorted.to_vec() };
            let Bulk { center, scale, mut values } =
                Bulk::of(self.family, sorted, self.standardize).unwrap_or_else(whole);
            let range = [values[0], values[values.len() - 1]];
            let mean = mean(&values);
            let fit = self.fit_directly(&mut values, range, mean);
            Ok((fit.map_err(|lambda| unsound(&lambda, &table.columns()[column]))?, [center, scale]))
        };
        table.map_columns(fit).into_iter().collect()
    }

    fn standardises_first(&self) -> bool {
        self.robust && self.standardize && self.family == Family::YeoJohnson
    }
}

fn unsound(lambda: &str, field: &Field) -> Error {
    Error::new(format!(
        "at the power {lambda}, column {} overflows or collapses to one value",
        quoted(field.name())
    ))
    .cure("leave standardize=true and let the power be learned, or give bounds=[-2, 2]")
}

impl Step for Power {
    fn traits(&self) -> Traits {
        Traits { inverse: Inverse::Increasing, ..Traits::LEARNED }
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let training = &training.summarised();
        let (fits, units): (Vec<_>, Vec<_>) = match self.robust {
            true => self.fit_robustly(training)?.into_iter().unzip(),
            false => (self.fit(training)?, Vec::new()),
        };
        let recorded = PARAMETERS.into_iter().enumerate().take(if self.standardize { 4 } else { 1 });
        let mut learned = recorded.fold(Learned::default(), |learned, (at, name)| {
            learned.each(name, fits.iter().map(|fit| fit[at]).collect::<Vec<_>>())
        });
        if self.standardises_first() {
            let (centers, scales): (Vec<f64>, Vec<f64>) =
                units.into_iter().map(Into::into).unzip::<f64, f64, _, _>();
            learned = learned.each("center", centers).each("scale", scales);
        }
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
        let maps = self.constant.maps(learned);
        if !self.standardises_first() {
            return Ok(Plan { maps, ..Plan::deriving(rewrite::some(curves, columns, &chosen)) });
        }
        let centers = learned.per_column("center")?;
        let scales = learned.per_column("scale")?;
        let units: Vec<[f64; 2]> = chosen.iter().map(|&column| [centers[column], scales[column]]).collect();
        if !units.iter().all(|&[center, scale]| center.is_finite() && scale > 0.0) {
            return Err(Error::new("a centre or a scale is missing"));
        }
        Ok(Plan {
            maps,
            ..Plan::deriving(rewrite::some(Standardised { units, then: curves }, columns, &chosen))
        })
    }
}
