//! Restricted cubic splines (Harrell, Regression Modeling Strategies, section 2.4).

mod knots;

use std::sync::Arc;

use self::knots::default_knots;
use super::{About, Derive, Inverse, Plan, Step, Traits, Writer};
use crate::catalog::{Entry, Kind, Setting, Simpler};
use crate::formula::{Arithmetic, Draft, Term};
use crate::learned::Learned;
use crate::rounding::Tolerance;
use crate::summary::sort;
use crate::table::{Column, Columns};
use crate::training::Training;
use crate::warning::Finding;
use crate::{Error, Result};

/// What follows a column's name in those of its new columns, before their number.
pub(super) const SUFFIX: &str = "_spline";

pub(super) const SPLINE: Entry<dyn Step> = Entry {
    name: "spline",
    summary: "Add a restricted cubic spline basis, so that a linear model can bend",
    phrase: "restricted cubic splines",
    explanation: About {
        formula: "The column stays, and `knots` − 2 join it, named `COLUMN_spline1` and so on. They are those of \
            `rcspline.eval` in R's Hmisc: cubic between the knots, and straight beyond them. The knots are at Harrell's \
            training quantiles, which are evenly spaced from 0.1 to 0.9 for three, from 0.05 to 0.95 for four to six, and \
            from 0.025 to 0.975 for more. With under 100 values, the outer knots are the fifth from each end.\n\n\
            Tied values follow Hmisc too. If an end value fills 5% of the rows and no inner value does, as zero may for a \
            dose, the knot at that end is the next value, and the others are quantiles of the values beyond it. A column \
            with at most `knots` inner values has a knot at each. Knots that coincide count once, and if that leaves under \
            three, twice as many quantiles are tried. A column that still has under three, or that has under 12 values, \
            gets no basis, and `no-spline` says so.",
        learns: "Each column's `knot` list, unless `at` gives it.",
        shape: "Each new column is 0 up to a knot, and then rises ever faster until the last.",
        outliers: "They do not move the knots, and the curve is a straight line where they lie.",
        choose: "For an age, a dose or a marker whose effect is not a straight line, in place of `bin`. Put the scaler \
            after it. To leave the whole curve unpenalised, write `free=[\"age*\"]`.",
    },
    settings: &[
        Setting::optional("knots", Kind::Count(3, 20), "the number of knots; 4 unless given")
            .simpler(Simpler::Smaller),
        Setting::optional("at", Kind::Ascending(3), "the knots themselves, in place of quantiles"),
    ],
    build: |settings| {
        let knots = settings.optional_number("knots");
        let at = settings.numbers("at").map(<[f64]>::to_vec);
        if knots.is_some() && at.is_some() {
            return Err(Error::new("`at` already fixes the number of `knots`").cure("give one of them"));
        }
        let knots = knots.map_or(USUAL_KNOTS, |knots| knots as usize);
        Ok(Arc::new(Spline { knots, at, tolerance: settings.rules.tolerance() }))
    },
};

const USUAL_KNOTS: usize = 4;

struct Spline {
    knots: usize,
    at: Option<Vec<f64>>,
    tolerance: Tolerance,
}

impl Spline {
    /// `None` if the column could bend, but has no place for three knots.
    fn knots_of(&self, values: &mut Vec<f64>) -> Option<Vec<f64>> {
        sort(values);
        self.tolerance.level(values, |value| value);
        if values.chunk_by(|a, b| a == b).nth(2).is_none() {
            return Some(Vec::new());
        }
        default_knots(values, self.knots, self.tolerance)
    }
}

impl Step for Spline {
    fn traits(&self) -> Traits {
        Traits { learns: self.at.is_none(), inverse: Inverse::Partial, ..Traits::LEARNED }
    }

    fn learn(&self, training: &Training) -> Result<Learned> {
        if self.at.is_some() {
            return Ok(Learned::default());
        }
        let table = training.table();
        let knots = table.map_columns(|_, values| self.knots_of(values));
        let straight = table.fields().zip(&knots).filter(|(_, knots)| knots.is_none());
        let finding = Finding::about(Finding::NoSpline, straight.map(|(field, _)| field.shared_name()));
        let knots: Vec<Vec<f64>> = knots.into_iter().map(Option::unwrap_or_default).collect();
        Ok(Learned::default().lists("knot", &knots).noting(finding))
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        let all = Vec::from_iter(0..columns.len());
        let knots: Vec<Vec<f64>> = match &self.at {
            Some(at) => all
                .iter()
                .map(|&column| if columns[column].is_indicator() { Vec::new() } else { at.clone() })
                .collect(),
            None => learned
                .ascending("knot", &all, 0)
                .map(|lists| all.iter().map(|&column| lists.get(column).to_vec()).collect())?,
        };
        let mut basis = Basis { columns: Vec::new(), first_knots: Vec::new(), knots };
        for column in all {
            for knot in 0..basis.knots[column].len().saturating_sub(2) {
                basis
                    .columns
                    .push((column, format!("{}{SUFFIX}{}", columns[column].name(), knot + 1).into()));
                basis.first_knots.push(knot);
            }
        }
        Ok(Plan::deriving(basis))
    }
}

struct Basis {
    columns: Vec<(usize, Arc<str>)>,
    /// For each new column, the position of the knot at which it starts to rise.
    first_knots: Vec<usize>,
    /// For each input column.
    knots: Vec<Vec<f64>>,
}

impl Basis {
    /// Past the last knot the cubes would cancel, so the straight line is written out.
    fn term<T: Arithmetic>(&self, new: usize, row: &[T]) -> T {
        let source = self.columns[new].0;
        let knots = &self.knots[source];
        let low = knots[0];
        let range = knots[knots.len() - 1] - knots[0];
        let [start, penultimate] =
            [self.first_knots[new], knots.len() - 2].map(|knot| (knots[knot] - low) / range);
        let share = (row[source] - low) / range;
        let beyond = (share - 1.0).positive_part();
        let cube = |knot: f64| {
            let distance = (share - beyond - knot).positive_part();
            distance * distance * distance
        };
        let within = cube(start) - cube(penultimate) * ((1.0 - start) / (1.0 - penultimate));
        (within + beyond * (3.0 * (1.0 - start) * (penultimate - start))) * range
    }
}

impl Derive for Basis {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.columns
    }

    fn joins(&self) -> bool {
        true
    }

    fn writer(&self, _: &Columns) -> Writer<'_> {
        Box::new(|row, out| {
            out.iter_mut().enumerate().for_each(|(new, out)| *out = self.term(new, row));
            Ok(())
        })
    }

    fn restore(&self, _: usize, _: &[Option<Vec<f64>>], kept: Option<Column>) -> Option<Column> {
        kept
    }

    fn express<'a>(&self, _: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        Some((0..self.columns.len()).map(|new| self.term(new, cells)).collect())
    }
}
