//! A study's features in memory.

use super::features::Features;
use super::job::Job;
use crate::pipeline::{Fitted, Predictions};
use crate::shift::{Reference, Shift};
use crate::split::Split;
use crate::summary::{Summary, Tails};
use crate::table::Table;
use crate::training::{PerFold, Training};
use crate::warning::Finding;
use crate::{Result, checks};

pub(super) struct InMemory<'a>(pub &'a Job<'a>);

impl Features for InMemory<'_> {
    type Training = Training;

    fn whole(&self) -> Training {
        self.0.cohort.whole()
    }

    fn divide<'s>(&'s self, split: &'s Split) -> impl Fn(usize) -> (Training, Table) + Sync {
        let folds = self.0.cohort.folds(split);
        move |fold| (folds.training(fold), folds.held_out(fold))
    }

    async fn predict(&self, fitted: &Fitted, held_out: &Table) -> Result<(Predictions, Vec<Finding>)> {
        fitted.predict_in_fold(held_out)
    }

    fn check_fit(&self, fitted: &Fitted, training: &Training) -> Result<Vec<Finding>> {
        checks::of_fit(fitted, training)
    }

    fn compare_folds<'s>(
        &'s self,
        split: &'s Split,
        fold_count: usize,
    ) -> impl Fn(usize, &Training, &Table) -> Option<Shift> + Sync {
        let tails = PerFold::<Tails>::new(self.0.cohort.table(), split);
        move |fold, training, held_out| {
            let groups = self.0.rows().groups.take(&split.held_out[fold]).count();
            Some(reference(training, &tails.training(fold)).compare(held_out, Some(groups), fold_count))
        }
    }

    async fn with_reference(&self, fitted: Fitted, whole: &Training) -> Result<Fitted> {
        Ok(fitted.watching(reference(whole, &Tails::of(whole.table())), Some(&self.0.setup.input)))
    }
}

fn reference(training: &Training, tails: &Tails) -> Reference {
    let table = training.table();
    Reference::new(
        table.columns(),
        table.origins(),
        &training.moments(),
        tails,
        training.rows().groups.count(),
    )
}
