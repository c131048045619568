//! Filling in missing numbers.

mod indicators;
mod neighbours;

use std::sync::Arc;

use self::indicators::Indicators;
use self::neighbours::Neighbours;
use super::{About, Inverse, Missing, Plan, Step, Streaming, Traits};
use crate::catalog::{Entry, Kind, Setting, Settings, Simpler};
use crate::learned::Learned;
use crate::rounding::Tolerance;
use crate::table::{Columns, Map, Op};
use crate::training::{Summaries, Training};
use crate::warning::Finding;
use crate::words::{quoted, rounded};
use crate::{Error, Result};

pub(super) const IMPUTE: Entry<dyn Step> = Entry {
    name: "impute",
    summary: "Fill in missing numbers with the training median",
    phrase: "{strategy} imputation of missing numbers",
    explanation: About {
        formula: "Each missing number becomes `fill`. A column that is all missing in training is dropped. \
            With `indicator=true`, each column that had gaps in training also gives `COLUMN_missing`. An inverse \
            leaves the fills in place, unless an indicator shows where they are.\n\n\
            `strategy=halfmin` fills with half the training minimum, for values below a detection limit. It goes \
            before any log. `strategy=knn` fills with the mean of the `k` nearest training rows that have the value, as \
            scikit-learn's `KNNImputer` does. Distances use the columns that both rows have, so put a scaler first. \
            The saved model then holds the training rows. Unless `on=` names them, both pass by a later step's `by` and \
            `keep` columns, and `halfmin` passes by a sample sheet's. A plain `impute` after it fills those.",
        learns: "`fill`, and with indicators, the number `missing`. Under `knn`, `fill` is the mean, which serves a row \
            that has no neighbour.",
        shape: "It gains a spike at the fill.",
        outliers: "The median resists them; the mean does not.",
        choose: "Whenever a number can be missing, unless the model is made of trees.",
    },
    settings: &[
        Setting::new(
            "strategy",
            "median",
            Kind::Word(&["median", "mean", "constant", "halfmin", "knn"]),
            "what to fill with",
        ),
        Setting::optional("value", Kind::ANY_NUMBER, "the fill for strategy=constant"),
        Setting::optional("k", Kind::Count(1, u32::MAX), "the neighbours for strategy=knn; 5 unless given")
            .simpler(Simpler::Larger),
        Setting::new("indicator", "false", Kind::Flag, "whether to add columns that mark what was missing"),
    ],
    build: Impute::step,
};

const USUAL_NEIGHBOURS: f64 = 5.0;

struct Impute {
    strategy: Strategy,
    indicator: bool,
    tolerance: Tolerance,
}

enum Strategy {
    Median,
    Mean,
    Constant(f64),
    HalfMinimum,
    Neighbours(usize),
}

impl Impute {
    fn step(settings: &Settings) -> Result<Arc<dyn Step>> {
        let k = settings.optional_number("k");
        let strategy = match (settings.word("strategy"), settings.optional_number("value")) {
            ("knn", None) => Strategy::Neighbours(k.unwrap_or(USUAL_NEIGHBOURS) as usize),
            _ if k.is_some() => {
                return Err(Error::new("`k` is for strategy=knn")
                    .cure("write impute(strategy=knn, k=5), or leave it out"));
            }
            ("median", None) => Strategy::Median,
            ("mean", None) => Strategy::Mean,
            ("halfmin", None) => Strategy::HalfMinimum,
            ("constant", Some(value)) => Strategy::Constant(value),
            _ => {
                return Err(Error::new("`value` and strategy=constant go together")
                    .cure("write impute(strategy=constant, value=0), or give neither"));
            }
        };
        Ok(Arc::new(Self {
            strategy,
            indicator: settings.flag("indicator"),
            tolerance: settings.rules.tolerance(),
        }))
    }

    fn uses_neighbours(&self) -> bool {
        matches!(self.strategy, Strategy::Neighbours(_))
    }
}

/// Half of a negative minimum would lie above it, among the values that were detected.
fn half_minima(summaries: &Summaries) -> Result<Vec<f64>> {
    let moments = summaries.moments()?;
    let minima = moments.present(&moments.min);
    match minima.iter().position(|&least| least < 0.0) {
        None => Ok(minima.into_iter().map(|least| least / 2.0).collect()),
        Some(column) => {
            let name = quoted(summaries.columns()[column].name());
            let least = rounded(minima[column]);
            Err(Error::new(format!(
                "column {name} goes down to {least}, so half of that is not below its values"
            ))
            .cure("put this step before any log or scaler, or leave the column out with on="))
        }
    }
}

impl Streaming for Impute {
    fn learn_from(&self, summaries: &Summaries) -> Result<Learned> {
        let columns = summaries.columns();
        let moments = summaries.moments()?;
        let [fill] = match self.strategy {
            Strategy::Median => summaries.quantiles([0.5])?,
            Strategy::Mean | Strategy::Neighbours(_) => [moments.means()],
            Strategy::Constant(value) => [vec![value; columns.len()]],
            Strategy::HalfMinimum => [half_minima(summaries)?],
        };
        let mut learned = Learned::default().each("fill", fill);
        if self.indicator {
            let missing: Vec<f64> =
                moments.count.iter().map(|present| summaries.row_count() as f64 - present).collect();
            learned = learned.each("missing", missing);
        }
        let empty: Vec<usize> = (0..columns.len()).filter(|&column| moments.count[column] == 0.0).collect();
        let names = empty.iter().map(|&column| columns[column].shared_name());
        Ok(learned.noting(Finding::about(Finding::ConstantInTraining, names)).dropping(empty))
    }
}

impl Step for Impute {
    fn traits(&self) -> Traits {
        Traits {
            sorts: matches!(self.strategy, Strategy::Median),
            holds_rows: self.uses_neighbours(),
            // Scalers pass a covariate by, so it would decide every distance. Nor has an age a detection limit.
            takes_covariates: !matches!(self.strategy, Strategy::Neighbours(_) | Strategy::HalfMinimum),
            skips_sheet: matches!(self.strategy, Strategy::HalfMinimum),
            missing: Missing::Filled,
            inverse: Inverse::Partial,
            ..Traits::LEARNED
        }
    }

    fn streaming(&self) -> Option<&dyn Streaming> {
        (!self.uses_neighbours()).then_some(self)
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let learned = self.learn_from(&Summaries::of(training.clone()))?;
        if self.uses_neighbours() { neighbours::with_rows(learned, training.table()) } else { Ok(learned) }
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let fill = learned.per_column("fill")?;
        if fill.iter().filter(|value| value.is_nan()).count() != learned.dropped.len() {
            return Err(Error::new("a column has no fill"));
        }
        let indicators =
            if self.indicator { Indicators::new(learned, columns)? } else { Indicators::default() };
        Ok(match self.strategy {
            Strategy::Neighbours(k) => {
                Plan::deriving(Neighbours::new(learned, columns, indicators, k, self.tolerance)?)
            }
            _ => Plan {
                derive: Some(Box::new(indicators)),
                ..Plan::mapping([Map::new(Op::Fill, fill.clone())])
            },
        })
    }
}
