//! A classification, regression or survival tree, and a random forest of them.

use std::ops::Range;
use std::sync::Arc;

use super::cart::{Cart, Draw};
use super::ensemble::{Combine, Ensemble};
use super::impurity::Impurity;
use super::levels::Levels;
use super::log_rank::{LogRank, Timeline};
use super::survival::{Grown, SurvivalForest};
use super::{DEPTH, Limits, min_leaf};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting, Settings};
use crate::kernel::parallel::map_pieces;
use crate::kernel::random::{Branch, Random};
use crate::kernel::vector::mean;
use crate::learned::Learned;
use crate::memory::Reservation;
use crate::model::classes::{BALANCE, check_balance, row_weights};
use crate::model::{Gives, Model, Predictor, Reads};
use crate::split::Groups;
use crate::survival::RiskSets;
use crate::table::{Outcome, Table, TargetKind};
use crate::training::Training;

pub(in crate::model) const TREE: Entry<dyn Model> = Entry {
    name: "tree",
    summary: "One decision tree, for numbers, classes or survival",
    phrase: "a {tree}",
    explanation: "Splits the rows again and again on the feature that most lowers the Gini impurity, or the \
        squared error (CART). A leaf predicts its training rows' class shares or mean. It learns the tree, \
        and lists its `leaves` and each feature's `importance`: its share of all that the splits gained. For \
        survival it is one tree of `forest`'s kind.\n\n\
        It needs no scaler and no `impute`. Missing values go to whichever side of a split suits the \
        training rows, or to the heavier side if those had none. A split is x ≤ the largest training value \
        on its left, give or take rounding, where scikit-learn takes a midpoint, so no increasing transform changes a prediction. \
        Of equally good features it takes the earlier.\n\n\
        With a small `depth` it is easy to explain. `forest` and `boost` nearly always predict better.",
    settings: &[DEPTH, min_leaf("1"), BALANCE],
    build: |settings| Ok(Arc::new(Forest::new(settings, None))),
};

pub(in crate::model) const FOREST: Entry<dyn Model> = Entry {
    name: "forest",
    summary: "A random forest, for numbers, classes or survival",
    phrase: "a {forest} of {trees} trees",
    explanation: "Averages many trees like `tree`'s. Each is grown on a bootstrap sample of the training rows, \
        and each split looks at a random share of the features. That share is √p of p for classes and a \
        third for numbers, as in R's randomForest; scikit-learn's regressor looks at all, as `features=1` \
        does. It lists `trees`, `leaves` and each feature's `importance`, which favours features with many \
        distinct values.\n\n\
        For survival, each split looks at √p features and maximises the log-rank statistic, in Peto's form \
        Σ (O − E)² / E. Each side must expect more than 2.5 events of average weight, and the bootstrap draws whole \
        groups. A leaf holds its rows' Nelson-Aalen hazard. \
        A row's `risk` is the logarithm of its leaves' hazards, averaged over the trees and the training event \
        times, less `center`, which is its out-of-bag mean in training. Its survival is the mean of its leaves' \
        Kaplan-Meier curves, as in scikit-survival.\n\n\
        It needs no scaler, no `impute` and hardly any tuning, and it finds interactions and curves by \
        itself. It cannot predict beyond the range of the training outcomes.",
    settings: &[
        Setting::new("trees", "300", Kind::Count(1, 100_000), "the number of trees"),
        Setting::optional(
            "features",
            Kind::Number(0.0, 1.0),
            "the share of the features that each split looks at, which is never less than one of them",
        ),
        DEPTH,
        min_leaf("1"),
        BALANCE,
    ],
    build: |settings| {
        let bagging = Bagging {
            trees: settings.number("trees") as usize,
            features: settings.optional_number("features"),
        };
        Ok(Arc::new(Forest::new(settings, Some(bagging))))
    },
};

struct Forest {
    limits: Limits,
    balance: bool,
    /// `None` for a single tree, which leaves nothing to chance.
    bagging: Option<Bagging>,
}

#[derive(Clone, Copy)]
struct Bagging {
    trees: usize,
    features: Option<f64>,
}

impl Forest {
    fn new(settings: &Settings, bagging: Option<Bagging>) -> Self {
        Self { limits: Limits::new(settings), balance: settings.flag("balance"), bagging }
    }

    fn trees(&self) -> usize {
        self.bagging.map_or(1, |bagging| bagging.trees)
    }

    fn reserve(&self, table: &Table, rows: usize, outputs: usize) -> Result<Reservation> {
        // A bootstrap sample holds about two rows in three.
        let rows = if self.bagging.is_some() { rows - rows / 3 } else { rows };
        let numbers = self.trees() as f64 * self.limits.most_numbers(rows, usize::MAX, outputs);
        table.reserve_for("the trees", numbers, "grow fewer or smaller ones, with `min_leaf` or `depth`")
    }
}

/// The rows' weights, scaled so that an event weighs 1 on average. The least size of a side is a count of events.
fn weights_in_events(outcome: &Outcome) -> Vec<f64> {
    let weights = outcome.relative_weights();
    let of_events: Vec<f64> =
        (0..weights.len()).filter(|&row| outcome.has_event(row)).map(|row| weights[row]).collect();
    let unit = if of_events.is_empty() { 1.0 } else { mean(&of_events) };
    weights.into_iter().map(|weight| weight / unit).collect()
}

/// Each row's weight in a bootstrap sample of the `units`.
fn bootstrap(weights: &[f64], units: &Groups, random: &mut Random) -> Vec<f64> {
    let mut draws = vec![0; units.count()];
    (0..units.count()).for_each(|_| draws[random.below(units.count())] += 1);
    // A product would round otherwise than the sums of saved runs.
    let total = |(weight, &unit): (&f64, &usize)| (0..draws[unit]).fold(0.0, |sum, _| sum + weight);
    weights.iter().zip(units.of_row()).map(total).collect()
}

impl Model for Forest {
    fn check_target(&self, kind: &TargetKind) -> Result<()> {
        check_balance(self.balance, kind)
    }

    fn check_cost(&self, table: &Table, rows: usize) -> Result<()> {
        self.reserve(table, rows, 1).map(drop)
    }

    fn reads(&self) -> Reads {
        Reads::NumbersWithGaps
    }

    fn gives(&self) -> Gives {
        Gives::Shares
    }

    fn fit(&self, training: &Training, _: Range<usize>) -> Result<Vec<Box<dyn Predictor>>> {
        let (table, outcome) = (training.table(), training.outcome()?);
        let (rows, width) = (table.rows(), table.width() as f64);
        let outputs = outcome.classes().map_or(1, |classes| classes.len());
        // Each cell has a level, and at worst each level has a top.
        let _levels = table.reserve(rows.div_ceil(2), table.width())?.with_scratch(2.0 * rows as f64 * width);
        let _trees = self.reserve(table, rows, outputs)?;
        // Out-of-bag risks divide the training rows again, which must keep groups together.
        let (weights, units) = match outcome.kind() {
            TargetKind::Numbers | TargetKind::Classes(_) => {
                (row_weights(outcome, self.balance), Groups::singletons(rows))
            }
            // Every tree would draw a lone group whole.
            TargetKind::Survival(_) if training.rows().groups.count() == 1 => {
                (weights_in_events(outcome), Groups::singletons(rows))
            }
            TargetKind::Survival(_) => (weights_in_events(outcome), training.rows().groups.clone()),
        };
        let columns = table.map_columns(|_, values| Levels::new(values, rows, self.limits.tolerance));
        let sample = |tree: Range<usize>| {
            let Some(Bagging { features, .. }) = self.bagging else { return (weights.clone(), None) };
            let mut random = training.seed().branch(Branch::Part(tree.start)).stream();
            let sample = bootstrap(&weights, &units, &mut random);
            let usual = match outcome.kind() {
                TargetKind::Numbers => width / 3.0,
                TargetKind::Classes(_) | TargetKind::Survival(_) => width.sqrt(),
            };
            let columns = (features.map_or(usual, |share| share * width) as usize).max(1);
            (sample, Some(Draw { random, columns }))
        };
        if outcome.events().is_some() {
            let timeline = Timeline::new(RiskSets::unweighted(outcome));
            let grow = |tree: Range<usize>| {
                let (weights, draw) = sample(tree);
                let mut criterion = LogRank::new(&timeline, &weights);
                let growth = Cart::grow(&columns, self.limits, &mut criterion, &weights, draw);
                Grown {
                    growth,
                    leaves: criterion.leaves,
                    in_bag: weights.iter().map(|&weight| weight > 0.0).collect(),
                }
            };
            let times = timeline.risk_sets.sets.iter().map(|set| set.time).collect();
            return Ok(vec![Box::new(SurvivalForest::fitted(
                map_pieces(self.trees(), 1, grow),
                times,
                table,
                outcome,
            )?)]);
        }
        let grow = |tree: Range<usize>| {
            let (weights, draw) = sample(tree);
            Cart::grow(&columns, self.limits, &mut Impurity::new(outcome), &weights, draw)
        };
        Ok(vec![Ensemble::fitted(map_pieces(self.trees(), 1, grow), table.width(), Combine::Mean, outputs)?])
    }

    fn load(&self, saved: &Learned, columns: &Table, kind: &TargetKind) -> Result<Box<dyn Predictor>> {
        match kind {
            TargetKind::Numbers | TargetKind::Classes(_) => {
                Ensemble::load(saved, columns.width(), kind, Combine::Mean)
            }
            TargetKind::Survival(_) => Ok(Box::new(SurvivalForest::load(saved, columns.width())?)),
        }
    }
}
