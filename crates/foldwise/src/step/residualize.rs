//! Taking out what a batch or a covariate explains.

use std::sync::Arc;

use super::covariates::{DesignMatrix, Regression};
use super::{About, Derive, Plan, Step, Traits, Writer};
use crate::catalog::{Entry, Kind, Setting};
use crate::formula::{Draft, Term};
use crate::kernel::vector::{add_scaled, all_finite};
use crate::learned::{Learned, Scope};
use crate::names::matching;
use crate::table::{Columns, Table};
use crate::training::Training;
use crate::warning::Finding;
use crate::{Error, Result};

pub(super) const RESIDUALIZE: Entry<dyn Step> = Entry {
    name: "residualize",
    summary: "Subtract each feature's least-squares fit on a batch or on covariates",
    phrase: "subtraction of each feature's least-squares fit on {by}",
    explanation: About {
        formula: "x − intercept − Σ coefficient × (term − its training mean). A `by` column of numbers is one \
            term, and one of text is a 0/1 term for each training level. An unseen level gets the training \
            average. The `by` columns then leave the features, and so does a feature that they explain entirely.",
        learns: "Each feature's `intercept` and `coefficient:TERM`, and each term's `mean`.",
        shape: "Changed, by as much as the covariates explain.",
        outliers: "They pull on the fit, so take logs first.",
        choose: "To remove batch, age or ancestry. It also removes whatever signal goes with them. A `by` column \
            may be on the sample sheet. Earlier steps pass it by, except `impute` and any that name it in \
            `on=`. A batch that is numbered must be read as categorical.",
    },
    settings: &[
        Setting::required("by", "[batch, age]", Kind::Columns, "the columns whose effect is taken out"),
        Setting::new(
            "adjust",
            "true",
            Kind::Flag,
            "false only removes the `by` columns, which is what `|none` means here",
        ),
    ],
    build: |settings| {
        let by = settings.names("by");
        Ok(Arc::new(Residualize { by, adjust: settings.flag("adjust") }))
    },
};

struct Residualize {
    by: Vec<String>,
    adjust: bool,
}

impl Residualize {
    /// The positions of the covariates, and of the features.
    fn divide(&self, columns: &Columns) -> (Vec<usize>, Vec<usize>) {
        let mut is_covariate = vec![false; columns.len()];
        self.by
            .iter()
            .flat_map(|name| matching(name, columns.names()))
            .for_each(|at| is_covariate[at] = true);
        (0..columns.len()).partition(|&column| is_covariate[column])
    }
}

impl Step for Residualize {
    fn traits(&self) -> Traits {
        Traits::LEARNED
    }

    fn covariates(&self) -> &[String] {
        &self.by
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        let table = training.table();
        let moments = training.moments();
        let (covariates, features) = self.divide(table.columns());
        if !self.adjust {
            return Ok(Learned::default().dropping(covariates));
        }
        let mut learned = DesignMatrix::learn(training, &covariates);
        let terms = DesignMatrix::new(&learned, table.columns(), &covariates)?;
        let terms_count = terms.names.len();
        let side = table.rows().max(table.width()).max(terms.names.len());
        let _memory = table.reserve(side, terms_count)?.with_scratch(3.0 * (side * terms_count) as f64);
        let design = terms.evaluate(table)?;
        let complete = Regression::new(&design, &(0..table.rows()).collect::<Vec<_>>());
        let fits = table.select(&features).map_columns(|at, values| {
            let present: Vec<usize> = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
            values.retain(|value| !value.is_nan());
            match moments.is_constant(features[at]) {
                true => None,
                false if present.len() == table.rows() => complete.fit(values),
                false => Regression::new(&design, &present).fit(values),
            }
        });

        let parameter = |at: usize| {
            let mut values = vec![f64::NAN; table.width()];
            features
                .iter()
                .zip(&fits)
                .for_each(|(&column, fit)| values[column] = fit.as_ref().map_or(f64::NAN, |fit| fit[at]));
            values
        };
        learned = learned.each("intercept", parameter(0));
        for (term, name) in terms.names.iter().enumerate() {
            learned = learned.with("coefficient", Some(name), Scope::EachColumn, parameter(term + 1));
        }
        let flat: Vec<usize> =
            features.iter().zip(&fits).filter(|(_, fit)| fit.is_none()).map(|(&column, _)| column).collect();
        let names = flat.iter().map(|&column| table.columns()[column].shared_name());
        Ok(learned.noting(Finding::about(Finding::ConstantInTraining, names)).dropping(flat))
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        if !self.adjust {
            return Ok(Plan::default());
        }
        let (covariates, mut features) = self.divide(columns);
        features.retain(|column| learned.dropped.binary_search(column).is_err());
        let terms = DesignMatrix::new(learned, columns, &covariates)?;
        let of_features = |values: &[f64]| features.iter().map(|&column| values[column]).collect::<Vec<_>>();
        let intercepts = of_features(learned.per_column("intercept")?);
        let records = learned
            .parameters
            .iter()
            .filter(|record| record.name == "coefficient" && record.of == Scope::EachColumn);
        let coefficients: Vec<Vec<f64>> = records.map(|record| of_features(&record.values)).collect();
        if coefficients.len() != terms.names.len()
            || !coefficients.iter().chain([&intercepts]).all(|values| all_finite(values))
        {
            return Err(
                Error::new("a coefficient is missing or overflows").cure("put a log or a scaler first")
            );
        }
        let features = features.into_iter().map(|column| (column, columns[column].shared_name())).collect();
        Ok(Plan::deriving(Residuals { features, covariates, terms, intercepts, coefficients }))
    }
}

struct Residuals {
    features: Vec<(usize, Arc<str>)>,
    covariates: Vec<usize>,
    terms: DesignMatrix,
    intercepts: Vec<f64>,
    /// For each term, every feature's.
    coefficients: Vec<Vec<f64>>,
}

impl Derive for Residuals {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.features
    }

    fn consumes(&self, _: usize) -> bool {
        true
    }

    fn requires(&self, column: usize) -> bool {
        self.covariates.binary_search(&column).is_ok()
    }

    fn writer(&self, columns: &Columns) -> Writer<'_> {
        let write_terms = self.terms.writer(columns);
        Box::new(move |row, out| {
            let mut terms = vec![0.0; self.coefficients.len()];
            write_terms(row, &mut terms)?;
            out.copy_from_slice(&self.intercepts);
            terms.iter().zip(&self.coefficients).for_each(|(&term, slopes)| add_scaled(out, term, slopes));
            for (fit, (source, _)) in out.iter_mut().zip(&self.features) {
                *fit = row[*source] - if fit.is_nan() { f64::INFINITY } else { *fit };
            }
            Ok(())
        })
    }

    fn inspect(&self, rows: &Table, _: &(dyn Fn(usize) -> bool + Sync)) -> Option<Finding> {
        self.terms.unseen(rows)
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let terms = self.terms.express(draft, cells);
        let residual = |(at, (source, _)): (usize, &(usize, Arc<str>))| {
            // Summed in the writer's order, so that equal residuals stay equal.
            let intercept = self.intercepts[at];
            let slopes = self.coefficients.iter().map(|slopes| slopes[at]);
            let fit = terms
                .iter()
                .zip(slopes.clone())
                .fold(draft.constant(intercept), |fit, (&term, slope)| fit + term * slope);
            (cells[*source] - fit)
                .with_leeway(slopes.fold(intercept.abs(), |most, slope| slope.abs().max(most)))
        };
        Some(self.features.iter().enumerate().map(residual).collect())
    }
}
