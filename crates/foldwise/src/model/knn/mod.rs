//! Nearest neighbours.

mod neighbours;
mod screen;

use std::ops::Range;
use std::sync::Arc;

use super::classes::{BALANCE, check_balance};
use super::{Gives, Model, Predictor, Sweep};
use crate::catalog::{Entry, Kind, Setting, Simpler};
use crate::kernel::Matrix;
use crate::kernel::vector::all_finite;
use crate::learned::{Learned, Scope};
use crate::model::survival::refuse_survival;
use crate::rounding::Tolerance;
use crate::table::{Outcome, Table, TargetKind};
use crate::training::Training;
use crate::{Error, Result};

pub(super) const KNN: Entry<dyn Model> = Entry {
    name: "knn",
    summary: "Vote or average among the nearest training rows",
    phrase: "{k} nearest neighbours by {distance} distance",
    explanation: "Predicts the class shares, or the mean outcome, of the k nearest training rows. Of rows at \
        one distance the earlier is nearer, and a tied vote goes to the first class in sorted order. With \
        `weights=distance`, rows at distance zero take all the weight. With `balance=true`, each vote \
        is also divided by the size of its class.\n\n\
        It needs a scaler, or the feature with the largest units decides everything. A saved model \
        contains the training rows, so share it only where you could share the data.",
    settings: &[
        Setting::new("k", "5", Kind::Count(1, u32::MAX), "the number of neighbours").simpler(Simpler::Larger),
        Setting::new(
            "weights",
            "uniform",
            Kind::Word(&["uniform", "distance"]),
            "equal votes, or 1 / distance",
        ),
        Setting::new(
            "distance",
            "euclidean",
            Kind::Word(&["euclidean", "manhattan", "cosine"]),
            "what near means",
        ),
        BALANCE,
    ],
    build: |settings| {
        let distance = match settings.word("distance") {
            "euclidean" => Distance::Euclidean,
            "manhattan" => Distance::Manhattan,
            _ => Distance::Cosine,
        };
        let weighted = settings.word("weights") == "distance";
        let (k, balance) = (settings.number("k") as usize, settings.flag("balance"));
        Ok(Arc::new(Knn { k, weighted, balance, distance, tolerance: settings.rules.tolerance() }))
    },
};

#[derive(Clone, Copy)]
struct Knn {
    k: usize,
    weighted: bool,
    balance: bool,
    distance: Distance,
    tolerance: Tolerance,
}

#[derive(Clone, Copy, PartialEq)]
enum Distance {
    Euclidean,
    Manhattan,
    Cosine,
}

impl Model for Knn {
    fn takes_weights(&self) -> bool {
        false
    }

    fn keeps_rows(&self) -> bool {
        true
    }

    fn check_target(&self, kind: &TargetKind) -> Result<()> {
        refuse_survival(kind).and(check_balance(self.balance, kind))
    }

    fn gives(&self) -> Gives {
        Gives::Shares
    }

    fn fit(&self, training: &Training, _: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        Ok(vec![Box::new(self.remember(training.table().clone(), training.outcome()?.clone())?)])
    }

    fn sweep(&self) -> Option<&dyn Sweep> {
        Some(self)
    }

    fn load(&self, saved: &Learned, columns: &Table, kind: &TargetKind) -> Result<Box<dyn Predictor>> {
        let (cells, outcomes) =
            (saved.find("cells", None, Scope::Bulk)?, saved.find("outcomes", None, Scope::Bulk)?);
        let is_outcome = |&value: &f64| match kind {
            TargetKind::Numbers | TargetKind::Survival(_) => true,
            TargetKind::Classes(all) => value.fract() == 0.0 && (0.0..all.len() as f64).contains(&value),
        };
        if !(all_finite(cells) && all_finite(outcomes) && outcomes.iter().all(is_outcome)) {
            return Err(Error::new("a training row has a missing value or an unknown class"));
        }
        let rows = Table::from_rows(columns.fields().cloned().collect(), outcomes.len(), cells.to_vec())?;
        let outcome = Outcome::of(kind.clone(), outcomes.to_vec());
        Ok(Box::new(self.remember(rows, outcome)?))
    }
}

impl Sweep for Knn {
    fn setting(&self) -> &'static str {
        "k"
    }

    fn try_values(&self, training: &Training, held_out: &Table, values: &[f64]) -> Result<Vec<Matrix>> {
        let counts: Vec<usize> = values.iter().map(|&k| k as usize).collect();
        let widest = Self { k: counts.iter().copied().max().unwrap_or(1), ..*self };
        widest.remember(training.table().clone(), training.outcome()?.clone())?.votes(held_out, &counts)
    }
}
