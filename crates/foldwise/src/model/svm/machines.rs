//! Fitted machines: one for a numeric target, or one for each pair of classes.

use super::radial::{Vectors, fall_off};
use crate::formula::{Draft, Term};
use crate::kernel::Matrix;
use crate::kernel::vector::{all_finite, dot};
use crate::learned::{Learned, Scope};
use crate::model::{Predictor, stacked};
use crate::rounding::Tolerance;
use crate::table::{Classes, Table, TargetKind};
use crate::{Error, Result};

/// The pairs of classes that have a machine, whose value is positive for the first of them.
pub(super) fn pairs(classes: &Classes) -> Vec<[usize; 2]> {
    let all = || (0..classes.len()).flat_map(|a| (a + 1..classes.len()).map(move |b| [a, b])).collect();
    classes.positive().map_or_else(all, |positive| vec![[positive, 1 - positive]])
}

pub(super) fn count(kind: &TargetKind) -> usize {
    match kind {
        TargetKind::Numbers | TargetKind::Survival(_) => 1,
        TargetKind::Classes(classes) => classes.len() * (classes.len() - 1) / 2,
    }
}

/// The machines of one fit, or of several fits in turn that share their support vectors.
pub(super) struct Machines {
    /// The support vectors and gamma. `None` for the linear kernel, whose weights are on the features.
    pub vectors: Option<(Vectors, f64)>,
    /// A row for each machine.
    pub weights: Matrix,
    pub intercepts: Vec<f64>,
    pub kind: TargetKind,
    /// The cost, and any finding.
    pub notes: Learned,
    pub tolerance: Tolerance,
}

impl Machines {
    pub fn load(
        saved: &Learned,
        width: usize,
        kind: &TargetKind,
        is_radial: bool,
        tolerance: Tolerance,
    ) -> Result<Self> {
        let all = |name: &str, of: Scope| -> Vec<f64> {
            let records = saved.parameters.iter().filter(|record| record.name == name && record.of == of);
            records.flat_map(|record| record.values.iter().copied()).collect()
        };
        let (machines, intercepts) = (count(kind), all("intercept", Scope::Whole));
        let weights =
            if is_radial { all("weights", Scope::Bulk) } else { all("coefficient", Scope::EachColumn) };
        let (cells, each) =
            (all("vectors", Scope::Bulk), if is_radial { weights.len() / machines } else { width });
        let gamma =
            is_radial.then(|| saved.find("gamma", None, Scope::Whole)).transpose()?.map(|gamma| gamma[0]);
        let is_whole = intercepts.len() == machines
            && weights.len() == machines * each
            && cells.len() == if is_radial { each * width } else { 0 }
            && gamma.is_none_or(|gamma| gamma >= 0.0)
            && [&intercepts, &weights, &cells].iter().all(|values| all_finite(values));
        if !is_whole {
            return Err(Error::new("an intercept, a weight or a support vector is missing"));
        }
        Ok(Self {
            vectors: gamma.map(|gamma| (Vectors::new(&Matrix::new(each, width, cells)), gamma)),
            weights: Matrix::new(machines, each, weights),
            intercepts,
            kind: kind.clone(),
            notes: Learned::default().one("c", saved.find("c", None, Scope::Whole)?[0]),
            tolerance,
        })
    }

    /// Each fit's predictions.
    pub fn predict_each(&self, rows: &Table) -> Vec<Matrix> {
        // Between classes the margin is 1, and a row that only rounding keeps off the boundary is on it.
        let margin = f64::from(self.kind.classes().is_some());
        let tiles = rows.map_rows(|_, tile| {
            let mut values = Vec::new();
            for row in (0..tile.rows()).map(|row| tile.row(row)) {
                let kernel = self.vectors.as_ref().map(|(vectors, gamma)| {
                    let mut kernel = vectors.squared_distances(row);
                    fall_off(&mut kernel, *gamma);
                    kernel
                });
                let inputs = kernel.as_deref().unwrap_or(row);
                let sums =
                    self.intercepts.iter().enumerate().map(|(k, b)| b + dot(self.weights.row(k), inputs));
                values.extend(sums.map(|sum| self.tolerance.denoised(sum, margin)));
            }
            values
        });
        let (values, machines) = (stacked(tiles, rows.rows(), self.intercepts.len()), count(&self.kind));
        let outputs = self.kind.outputs();
        let pairs = match &self.kind {
            TargetKind::Numbers | TargetKind::Survival(_) => Vec::new(),
            TargetKind::Classes(classes) => pairs(classes),
        };
        let of_fit = |fit: usize| {
            let decide = |row: usize| decide(&values.row(row)[fit * machines..][..machines], &pairs, outputs);
            Matrix::new(rows.rows(), outputs, (0..rows.rows()).flat_map(decide).collect())
        };
        (0..self.intercepts.len() / machines).map(of_fit).collect()
    }
}

/// What a row's machine values give. Each of many classes gets the pairwise votes that it won, and then
/// under a third of a win either way for its summed margins, which orders the rows that tie.
fn decide(values: &[f64], pairs: &[[usize; 2]], outputs: usize) -> Vec<f64> {
    let (mut wins, mut margins) = (vec![0.0; outputs], vec![0.0; outputs]);
    for (&[first, second], &value) in pairs.iter().zip(values) {
        wins[if value >= 0.0 { first } else { second }] += 1.0;
        margins[first] += value;
        margins[second] -= value;
    }
    match outputs {
        1 => values.to_vec(),
        2 => margins,
        _ => wins
            .iter()
            .zip(margins)
            .map(|(wins, margin)| wins + margin / (1.0 + margin.abs()) / 3.0)
            .collect(),
    }
}

impl Predictor for Machines {
    fn predict(&self, rows: &Table) -> Result<Matrix> {
        Ok(self.predict_each(rows).swap_remove(0))
    }

    fn learned(&self) -> Learned {
        let mut learned =
            self.vectors.iter().fold(self.notes.clone(), |notes, (_, gamma)| notes.one("gamma", *gamma));
        let name = |all: &Classes, [a, b]: [usize; 2]| format!("{} vs {}", all.names()[a], all.names()[b]);
        let many = self.kind.classes().into_iter().filter(|all| all.len() > 2);
        let keys: Vec<String> =
            many.flat_map(|all| pairs(all).into_iter().map(move |pair| name(all, pair))).collect();
        for (machine, &intercept) in self.intercepts.iter().enumerate() {
            let key = keys.get(machine).map(String::as_str);
            learned = learned.with("intercept", key, Scope::Whole, vec![intercept]);
            if self.vectors.is_none() {
                learned =
                    learned.with("coefficient", key, Scope::EachColumn, self.weights.row(machine).to_vec());
            }
        }
        learned
    }

    fn saved(&self) -> Result<Learned> {
        Ok(self.vectors.iter().fold(self.learned(), |learned, (vectors, _)| {
            let learned = learned.with("vectors", None, Scope::Bulk, vectors.cells());
            learned.with("weights", None, Scope::Bulk, self.weights.cells().to_vec())
        }))
    }

    fn uses(&self, column: usize) -> bool {
        self.vectors.is_some()
            || (0..self.weights.rows()).any(|machine| self.weights[(machine, column)] != 0.0)
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        if self.vectors.is_some() {
            return None;
        }
        let weights: Vec<&[f64]> =
            (0..self.weights.rows()).map(|machine| self.weights.row(machine)).collect();
        let sums = draft.dots(cells, &weights).into_iter().zip(&self.intercepts);
        let values: Vec<_> = sums.map(|(sum, &intercept)| sum + intercept).collect();
        let classes = match &self.kind {
            TargetKind::Numbers | TargetKind::Survival(_) => return Some(values),
            TargetKind::Classes(classes) => classes,
        };
        let (mut wins, mut margins) = (vec![Vec::new(); classes.len()], vec![Vec::new(); classes.len()]);
        for ([first, second], value) in pairs(classes).into_iter().zip(values) {
            wins[first].push(value.at_least(0.0).indicator());
            wins[second].push(value.below(0.0).indicator());
            margins[first].push(value);
            margins[second].push(-value);
        }
        let decision = |(wins, margins): (Vec<Term<'a>>, Vec<Term<'a>>)| {
            let margin = draft.sum(margins);
            if classes.len() == 2 { margin } else { draft.sum(wins) + margin / (margin.abs() + 1.0) / 3.0 }
        };
        Some(wins.into_iter().zip(margins).map(decision).collect())
    }
}
