//! Nearest shrunken centroids, after Tibshirani, Hastie, Narasimhan and Chu.

use std::ops::Range;
use std::sync::Arc;

use super::classes::{BALANCE, present, require_classes};
use super::{Gives, Model, Predictor, Sweep, overflow, stacked};
use crate::catalog::{Entry, Kind, Setting, Simpler};
use crate::formula::{Draft, Term};
use crate::kernel::Matrix;
use crate::kernel::vector::{all_finite, dot, largest};
use crate::learned::{Learned, Scope};
use crate::rounding::Tolerance;
use crate::summary::quantiles_of;
use crate::table::{Classes, Map, Op, Table, TargetKind, Values};
use crate::training::Training;
use crate::{Error, Result};

pub(super) const CENTROID: Entry<dyn Model> = Entry {
    name: "centroid",
    summary: "The class whose shrunken mean is nearest, for classes only",
    phrase: "nearest shrunken centroids",
    explanation: "Learns each feature's `mean` and each class's `offset` from it, and predicts the class whose \
        centroid is nearest, as scikit-learn's `NearestCentroid` does. `shrink` takes that many standard \
        errors off every offset, stopping at zero. A feature left with no offset is not used, and `selected` \
        counts the others.\n\n\
        It gives no probabilities. A class's decision value is half the amount by which its squared \
        distance is less than that of its nearest rival. Large and small classes already count equally, so \
        `balance` changes nothing.\n\n\
        It needs a scaler. It is a fast, simple and often strong choice for expression data with few rows.",
    settings: &[
        Setting::new(
            "shrink",
            "0",
            Kind::Number(0.0, f64::MAX),
            "the standard errors to take off each offset",
        )
        .simpler(Simpler::Larger),
        BALANCE,
    ],
    build: |settings| {
        Ok(Arc::new(Centroid { shrink: settings.number("shrink"), tolerance: settings.rules.tolerance() }))
    },
};

struct Centroid {
    shrink: f64,
    tolerance: Tolerance,
}

/// The training classes before any shrinking.
struct Means<'a> {
    classes: &'a Classes,
    overall: Values,
    /// Each class that occurs, its means, and the factor that turns `spreads` into their standard errors.
    each: Vec<(usize, Vec<f64>, f64)>,
    /// Each feature's standard deviation within classes, plus the median of those, so that a feature
    /// that barely varies does not stand out by chance.
    spreads: Vec<f64>,
    /// What rounding in each feature's means is judged by.
    sizes: Vec<f64>,
}

impl<'a> Means<'a> {
    fn new(training: &'a Training) -> Result<Self> {
        let (table, outcome) = (training.table(), training.outcome()?);
        let classes = require_classes(outcome.kind())?;
        let (present, mut each, mut spreads) = (present(outcome), Vec::new(), vec![0.0_f64; table.width()]);
        let (rows, freedom) = (table.rows() as f64, (table.rows() - present.len()).max(1) as f64);
        let (by_class, counts) = (training.class_moments()?, outcome.class_counts());
        for class in present {
            let (moments, count) = (&by_class[class], counts[class] as f64);
            let pooled = spreads.iter_mut().zip(moments.sds(0.0));
            pooled.for_each(|(spread, sd)| *spread = spread.hypot(sd * (count / freedom).sqrt()));
            each.push((class, moments.means(), (1.0 / count - 1.0 / rows).sqrt()));
        }
        let median = quantiles_of(&mut spreads.clone(), &[0.5])[0];
        spreads.iter_mut().for_each(|spread| *spread += median);
        let moments = training.moments();
        Ok(Self { classes, overall: moments.means().into(), each, spreads, sizes: moments.sizes() })
    }

    fn shrunk(&self, shrink: f64, tolerance: Tolerance) -> Result<Centroids> {
        let offsets = |(class, means, factor): &(usize, Vec<f64>, f64)| {
            let offset = |j: usize| {
                let (offset, cut) = (means[j] - self.overall[j], shrink * factor * self.spreads[j]);
                tolerance.denoised(offset - offset.min(cut).max(-cut), self.sizes[j])
            };
            (*class, Arc::new((0..means.len()).map(offset).collect()))
        };
        Centroids::new(self.classes, self.overall.clone(), self.each.iter().map(offsets).collect(), tolerance)
            .ok_or_else(overflow)
    }
}

impl Model for Centroid {
    fn takes_weights(&self) -> bool {
        false
    }

    fn check_target(&self, kind: &TargetKind) -> Result<()> {
        require_classes(kind).map(drop)
    }

    fn gives(&self) -> Gives {
        Gives::Decisions
    }

    fn fit(&self, training: &Training, _: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        Ok(vec![Box::new(Means::new(training)?.shrunk(self.shrink, self.tolerance)?)])
    }

    fn sweep(&self) -> Option<&dyn Sweep> {
        Some(self)
    }

    fn load(&self, saved: &Learned, _: &Table, kind: &TargetKind) -> Result<Box<dyn Predictor>> {
        let classes = require_classes(kind)?;
        let find = |class: usize| saved.find("offset", Some(&classes.names()[class]), Scope::EachColumn).ok();
        let offsets: Vec<_> =
            (0..classes.len()).filter_map(|class| Some((class, find(class)?.clone()))).collect();
        let all_used = saved.parameters.len() == offsets.len() + 2;
        let centroids = Centroids::new(classes, saved.per_column("mean")?.clone(), offsets, self.tolerance)
            .filter(|_| all_used);
        Ok(Box::new(centroids.ok_or_else(|| Error::new("a mean or an offset is missing"))?))
    }
}

impl Sweep for Centroid {
    fn setting(&self) -> &'static str {
        "shrink"
    }

    fn try_values(&self, training: &Training, held_out: &Table, values: &[f64]) -> Result<Vec<Matrix>> {
        let means = Means::new(training)?;
        values.iter().map(|&shrink| means.shrunk(shrink, self.tolerance)?.predict(held_out)).collect()
    }
}

struct Centroids {
    classes: Classes,
    mean: Values,
    /// For each class that training saw.
    offsets: Vec<(usize, Values)>,
    /// Half of each offset's squared length.
    halves: Vec<f64>,
    tolerance: Tolerance,
}

impl Centroids {
    /// `None` unless there is a class and everything is finite.
    fn new(
        classes: &Classes,
        mean: Values,
        offsets: Vec<(usize, Values)>,
        tolerance: Tolerance,
    ) -> Option<Self> {
        let halves: Vec<f64> = offsets.iter().map(|(_, offset)| dot(offset, offset) / 2.0).collect();
        let is_sound = !offsets.is_empty() && all_finite(&mean) && all_finite(&halves);
        is_sound.then(|| Self { classes: classes.clone(), mean, offsets, halves, tolerance })
    }

    /// For a row less the mean. Its own length adds equally to every distance, so it is left out,
    /// and with it every feature that has no offset.
    fn decide(&self, row: &[f64]) -> Vec<f64> {
        let nearness =
            self.offsets.iter().zip(&self.halves).map(|((_, offset), half)| dot(row, offset) - half);
        let mut nearness: Vec<f64> = nearness.collect();
        let best = largest(&nearness);
        // A row that only rounding brings nearer to one centroid than to another lies between them.
        let top = nearness[best];
        for (value, half) in nearness.iter_mut().zip(&self.halves) {
            if self.tolerance.tight().is_tied(*value, top, half + self.halves[best] + top.abs()) {
                *value = top;
            }
        }
        let others = || (0..nearness.len()).filter(|&k| k != best).map(|k| nearness[k] - nearness[best]);
        // A class that training never saw ranks below all that it did.
        let mut decisions = vec![others().fold(0.0, f64::min) - 1.0; self.classes.len()];
        for (k, (class, _)) in self.offsets.iter().enumerate() {
            let lead = || -others().reduce(f64::max).unwrap_or(-1.0);
            decisions[*class] = if k == best { lead() } else { nearness[k] - nearness[best] };
        }
        decisions
    }
}

impl Predictor for Centroids {
    fn predict(&self, rows: &Table) -> Result<Matrix> {
        let centred = rows.mapped(Map::new(Op::Subtract, self.mean.clone()));
        let tiles =
            centred.map_rows(|_, tile| (0..tile.rows()).flat_map(|row| self.decide(tile.row(row))).collect());
        Ok(stacked(tiles, rows.rows(), self.classes.len()))
    }

    fn learned(&self) -> Learned {
        let selected = (0..self.mean.len()).filter(|&column| self.uses(column)).count();
        let learned = Learned::default().one("selected", selected as f64).each("mean", self.mean.clone());
        self.offsets.iter().fold(learned, |learned, (class, offset)| {
            learned.with("offset", Some(&self.classes.names()[*class]), Scope::EachColumn, offset.clone())
        })
    }

    fn uses(&self, column: usize) -> bool {
        self.offsets.iter().any(|(_, offset)| offset[column] != 0.0)
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let centred: Vec<_> = cells.iter().zip(self.mean.iter()).map(|(&cell, &mean)| cell - mean).collect();
        let offsets: Vec<&[f64]> = self.offsets.iter().map(|(_, offset)| &offset[..]).collect();
        let sums = draft.dots(&centred, &offsets).into_iter().zip(&self.halves);
        let nearness: Vec<_> = sums.map(|(sum, &half)| sum - half).collect();
        let lead = |k: usize| match nearness.len() {
            1 => draft.constant(1.0),
            all => {
                nearness[k]
                    - draft.greatest((0..all).filter(|&rival| rival != k).map(|rival| nearness[rival]))
            }
        };
        let leads: Vec<_> = (0..nearness.len()).map(lead).collect();
        let unseen = -draft.greatest(leads.iter().map(|&lead| -lead).chain([draft.constant(0.0)])) - 1.0;
        let mut decisions = vec![unseen; self.classes.len()];
        self.offsets.iter().zip(leads).for_each(|((class, _), lead)| decisions[*class] = lead);
        Some(decisions)
    }
}
