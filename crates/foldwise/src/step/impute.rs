//! Filling in missing numbers.

use std::sync::Arc;

use super::{About, Derive, Inverse, Missing, Plan, Step, Streaming, Traits, Writer};
use crate::catalog::{Entry, Kind, Setting, Settings};
use crate::formula::{Draft, Term};
use crate::learned::Learned;
use crate::table::{Column, Columns, Map, Op};
use crate::training::Summaries;
use crate::warning::Finding;
use crate::{Error, Result};

pub(super) const IMPUTE: Entry<dyn Step> = Entry {
    name: "impute",
    summary: "Fill in missing numbers with the training median",
    phrase: "{strategy} imputation of missing numbers",
    explanation: About {
        formula: "Each missing number becomes `fill`. A column that is all missing in training is dropped. \
            With `indicator=true`, each column that had gaps in training also gives `COLUMN_missing`. An inverse \
            leaves the fills in place, unless an indicator shows where they are.",
        learns: "`fill`, and with indicators, the number `missing`.",
        shape: "It gains a spike at the fill.",
        outliers: "The median resists them; the mean does not.",
        choose: "Whenever a number can be missing, unless the model is made of trees.",
    },
    settings: &[
        Setting::new("strategy", "median", Kind::Word(&["median", "mean", "constant"]), "what to fill with"),
        Setting::optional("value", Kind::ANY_NUMBER, "the fill for strategy=constant"),
        Setting::new("indicator", "false", Kind::Flag, "whether to add columns that mark what was missing"),
    ],
    build: Impute::step,
};

struct Impute {
    strategy: Strategy,
    indicator: bool,
}

enum Strategy {
    Median,
    Mean,
    Constant(f64),
}

impl Impute {
    fn step(settings: &Settings) -> Result<Arc<dyn Step>> {
        let strategy = match (settings.word("strategy"), settings.optional_number("value")) {
            ("median", None) => Strategy::Median,
            ("mean", None) => Strategy::Mean,
            ("constant", Some(value)) => Strategy::Constant(value),
            _ => {
                return Err(Error::new("`value` and strategy=constant go together")
                    .cure("write impute(strategy=constant, value=0), or give neither"));
            }
        };
        Ok(Arc::new(Self { strategy, indicator: settings.flag("indicator") }))
    }
}

impl Streaming for Impute {
    fn learn_from(&self, summaries: &Summaries) -> Result<Learned> {
        let columns = summaries.columns();
        let moments = summaries.moments()?;
        let [fill] = match self.strategy {
            Strategy::Median => summaries.quantiles([0.5])?,
            Strategy::Mean => [moments.means()],
            Strategy::Constant(value) => [vec![value; columns.len()]],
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

            takes_covariates: true,
            missing: Missing::Filled,
            inverse: Inverse::Partial,
            ..Traits::LEARNED
        }
    }

    fn streaming(&self) -> Option<&dyn Streaming> {
        Some(self)
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let fill = learned.per_column("fill")?;
        if fill.iter().filter(|value| value.is_nan()).count() != learned.dropped.len() {
            return Err(Error::new("a column has no fill"));
        }
        let mut plan = Plan::mapping([Map::new(Op::Fill, fill.clone())]);
        if self.indicator {
            let missing = learned.per_column("missing")?;
            let name = |column: usize| (column, format!("{}_missing", columns[column].name()).into());
            plan.derive = Some(Box::new(Indicators(
                (0..columns.len()).filter(|&j| missing[j] > 0.0).map(name).collect(),
            )));
        }
        Ok(plan)
    }
}

struct Indicators(Vec<(usize, Arc<str>)>);

impl Derive for Indicators {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.0
    }

    fn joins(&self) -> bool {
        true
    }

    fn writer(&self, _: &Columns) -> Writer<'_> {
        Box::new(|row, out| {
            out.iter_mut()
                .zip(&self.0)
                .for_each(|(out, (source, _))| *out = f64::from(row[*source].is_nan()));
            Ok(())
        })
    }

    fn restore(&self, _: usize, derived: &[Option<Vec<f64>>], mut kept: Option<Column>) -> Option<Column> {
        if let (Some(Column::Numbers(values)), [Some(marks)]) = (&mut kept, derived) {
            values
                .iter_mut()
                .zip(marks)
                .filter(|(_, mark)| **mark > 0.5)
                .for_each(|(value, _)| *value = f64::NAN);
        }
        kept
    }

    fn express<'a>(&self, _: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        Some(self.0.iter().map(|(source, _)| cells[*source].is_missing().indicator()).collect())
    }
}
