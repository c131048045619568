//! A multilayer perceptron.

mod network;
mod train;

use std::ops::Range;
use std::sync::Arc;

use self::network::Network;
use self::train::Trained;
use super::classes::{BALANCE, check_balance, softmax};
use super::{Model, Predictor, listed, overflow, stacked};
use crate::catalog::{Entry, Kind, Setting};
use crate::formula::{Draft, Term};
use crate::kernel::Matrix;
use crate::kernel::vector::all_finite;
use crate::learned::{Learned, Scope};
use crate::memory::Reservation;
use crate::model::survival::refuse_survival;
use crate::rules::Rules;
use crate::table::{Table, TargetKind};
use crate::training::Training;
use crate::warning::{Finding, Solver};
use crate::{Error, Result};

pub(super) const MLP: Entry<dyn Model> = Entry {
    name: "mlp",
    summary: "A small neural network, for numbers or classes",
    phrase: "a neural network with hidden layers of {hidden} units",
    explanation: "Trains layers of rectified linear units by Adam, on the squared error or the log loss. It sets \
        a `validation` share of its own training rows aside, stops when their loss has not fallen for \
        `patience` epochs, and keeps the weights that did best. With no rows aside, it watches the training \
        loss. The rows aside are whole groups if the design has groups, and the latest if it has times. \
        It learns the weights, and lists their number as `weights` and the `epoch` that it kept.\n\n\
        Unlike scikit-learn's, it stops early by default and by the loss rather than the accuracy, decays \
        weights apart from the gradient (AdamW), and learns a numeric target in standard units, so the \
        target needs no scaling.\n\n\
        The features do need a scaler. Choose it for smooth, curved relations when there are thousands of \
        rows; on a wide table, `ridge` is usually better.",
    settings: &[
        Setting::new("hidden", "[64]", Kind::Counts(1, 100_000), "the number of units in each hidden layer"),
        Setting::new("rate", "0.003", Kind::Number(0.0, 1.0), "the size of Adam's steps"),
        Setting::new(
            "decay",
            "0.1",
            Kind::Number(0.0, 1.0),
            "each step shrinks the weights by this times the rate",
        ),
        Setting::new("batch", "64", Kind::Count(1, u32::MAX), "the most rows in a step"),
        Setting::new("epochs", "1000", Kind::Count(1, 1_000_000), "the most passes over the training rows"),
        Setting::new(
            "patience",
            "20",
            Kind::Count(1, u32::MAX),
            "the epochs without progress after which it stops",
        ),
        Setting::new(
            "validation",
            "0.1",
            Kind::Number(0.0, 0.5),
            "the share of the training rows that says when to stop",
        ),
        BALANCE,
    ],
    build: |settings| {
        Ok(Arc::new(Mlp {
            hidden: settings
                .numbers("hidden")
                .unwrap_or_default()
                .iter()
                .map(|&units| units as usize)
                .collect(),
            rate: settings.number("rate"),
            decay: settings.number("decay"),
            batch: settings.number("batch") as usize,
            epochs: settings.number("epochs") as usize,
            patience: settings.number("patience") as usize,
            validation: settings.number("validation"),
            balance: settings.flag("balance"),
            rules: settings.rules,
        }))
    },
};

struct Mlp {
    hidden: Vec<usize>,
    rate: f64,
    decay: f64,
    batch: usize,
    epochs: usize,
    patience: usize,
    validation: f64,
    balance: bool,
    rules: Rules,
}

impl Mlp {
    fn sizes(&self, width: usize, kind: &TargetKind) -> Vec<usize> {
        [&[width], &self.hidden[..], &[kind.outputs()]].concat()
    }

    fn reserve(&self, table: &Table, rows: usize, sizes: &[usize]) -> Result<Reservation> {
        // The weights, their gradient, Adam's two moments and the best so far; and a batch's outputs and errors.
        let batch = self.batch.min(rows) as f64 * sizes.iter().sum::<usize>() as f64;
        let numbers = 5.0 * count_weights(sizes) + 2.0 * batch;
        Ok(table
            .reserve_for("the network", numbers, "give fewer `hidden` units")?
            .with_scratch(count_weights(sizes)))
    }
}

fn count_weights(sizes: &[usize]) -> f64 {
    sizes.windows(2).map(|pair| (pair[0] + 1) as f64 * pair[1] as f64).sum()
}

impl Model for Mlp {
    fn check_target(&self, kind: &TargetKind) -> Result<()> {
        refuse_survival(kind).and(check_balance(self.balance, kind))
    }

    /// The steps may yet narrow the table, so only the hidden layers are sure to be needed.
    fn check_cost(&self, table: &Table, rows: usize) -> Result<()> {
        self.reserve(table, rows, &self.sizes(1, &TargetKind::Numbers)).map(drop)
    }

    fn fit(&self, training: &Training, _: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        let (table, outcome) = (training.table(), training.outcome()?);
        let (order, sizes) = (by_name(table), self.sizes(table.width(), outcome.kind()));
        let ordered = table.select(&order).settled()?;
        let _memory = self.reserve(table, table.rows(), &sizes)?;
        let Trained { network, epoch, converged } =
            self.train(&ordered, training.rows(), &sizes, training.seed().stream())?;
        if !network.layers.iter().all(|layer| all_finite(layer.cells())) {
            return Err(overflow());
        }
        let listed = Learned::default().one("weights", count_weights(&sizes)).one("epoch", epoch as f64);
        let listed = listed.noting(Finding::unless_converged(converged, Solver::Network));
        Ok(vec![Box::new(Perceptron { network, order, outputs: sizes[sizes.len() - 1], listed })])
    }

    fn load(&self, saved: &Learned, columns: &Table, kind: &TargetKind) -> Result<Box<dyn Predictor>> {
        let (sizes, cells) = (self.sizes(columns.width(), kind), saved.find("layers", None, Scope::Bulk)?);
        if cells.len() as f64 != count_weights(&sizes) || !all_finite(cells) {
            return Err(Error::new("the weights do not fit the layers"));
        }
        let mut network = Network::zeros(&sizes);
        network
            .layers
            .iter_mut()
            .flat_map(Matrix::cells_mut)
            .zip(cells.iter())
            .for_each(|(weight, cell)| *weight = *cell);
        let outputs = sizes[sizes.len() - 1];
        Ok(Box::new(Perceptron { network, order: by_name(columns), outputs, listed: listed(saved) }))
    }
}

struct Perceptron {
    network: Network,
    /// The columns that the first layer's rows belong to.
    order: Vec<usize>,
    outputs: usize,
    listed: Learned,
}

impl Predictor for Perceptron {
    fn predict(&self, rows: &Table) -> Result<Matrix> {
        let tiles = rows.select(&self.order).map_rows(|_, tile| {
            let mut scores = self.network.scores(tile).into_cells();
            if self.outputs > 1 {
                scores.chunks_exact_mut(self.outputs).for_each(softmax);
            }
            scores
        });
        Ok(stacked(tiles, rows.rows(), self.outputs))
    }

    fn learned(&self) -> Learned {
        self.listed.clone()
    }

    fn saved(&self) -> Result<Learned> {
        let cells: Vec<f64> = self.network.layers.iter().flat_map(Matrix::cells).copied().collect();
        Ok(self.learned().with("layers", None, Scope::Bulk, cells))
    }

    fn uses(&self, _: usize) -> bool {
        true
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let mut units: Vec<_> = self.order.iter().map(|&column| cells[column]).collect();
        for (number, layer) in self.network.layers.iter().enumerate() {
            if number > 0 {
                units.iter_mut().for_each(|unit| *unit = unit.below(0.0).choose(0.0, *unit));
            }
            let weights = Matrix::from_fn(layer.columns(), units.len(), |unit, input| layer[(input, unit)]);
            let sums =
                draft.dots(&units, &(0..weights.rows()).map(|unit| weights.row(unit)).collect::<Vec<_>>());
            units = sums.into_iter().zip(layer.row(units.len())).map(|(sum, &bias)| sum + bias).collect();
        }
        Some(if self.outputs > 1 { draft.softmax(&units) } else { units })
    }
}

/// The columns in order of name. Weights are drawn in this order, so that rearranging a file's
/// columns changes nothing.
fn by_name(table: &Table) -> Vec<usize> {
    let mut order: Vec<usize> = (0..table.width()).collect();
    order.sort_by_key(|&column| table.columns()[column].name());
    order
}
