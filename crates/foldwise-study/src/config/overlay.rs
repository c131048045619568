//! Changing some options of a recorded study.

use foldwise::{Error, Result, Task};
use toml::{Table, Value};

use super::options::StudyConfig;

impl StudyConfig {
    /// This study with every option that `changes` gives.
    ///
    /// Options that would clash with a change, or were worked out for the choice that it replaces, are set
    /// aside. A column that loses its role is dropped, so that it does not turn into a feature.
    pub fn overridden_by(mut self, changes: Self) -> Result<Self> {
        let mut former_roles = self.give_way_to(&changes);
        let mut options = self.given()?;
        options.extend(changes.given()?);
        let mut merged: Self = options.try_into().map_err(|error| Error::new(error.message()))?;
        merged.drop.append(&mut former_roles);
        Ok(Self {
            data: changes.data.or(self.data),
            samples: changes.samples.or(self.samples),
            splits: changes.splits.or(self.splits),
            ..merged
        })
    }

    /// The options that are set, other than paths, which need not be text.
    pub(super) fn given(&self) -> Result<Table> {
        let pathless = Self { data: None, samples: None, splits: None, ..self.clone() };
        let mut options = Table::try_from(pathless).map_err(|error| Error::new(error.to_string()))?;
        options.retain(|_, value| *value != Value::Boolean(false) && *value != Value::Array(Vec::new()));
        Ok(options)
    }

    /// Clears the options that `changes` outdates, and returns the columns that lose their roles.
    fn give_way_to(&mut self, changes: &Self) -> Vec<String> {
        let mut former_roles = Vec::new();
        // Another table may not have these columns.
        if changes.data.is_none() {
            let roles = [
                (&self.target, &changes.target),
                (&self.id, &changes.id),
                (&self.group, &changes.group),
                (&self.time, &changes.time),
                (&self.weights, &changes.weights),
            ];
            former_roles.extend(roles.into_iter().filter_map(|(old, new)| new.as_ref().and(old.clone())));
            if !changes.batch.is_empty() {
                former_roles.append(&mut self.batch);
            }
        }
        if !changes.ways_of_splitting().is_empty() {
            self.folds = None;
            self.splits = None;
            // With another table, a column that gives way to one of the same role may be absent too.
            let is_dropped = |new: &Option<String>| new.is_none() || changes.data.is_none();
            former_roles.extend(self.fold_column.take().filter(|_| is_dropped(&changes.fold_column)));
            let holdout = self.holdout.take().filter(|_| is_dropped(&changes.holdout));
            former_roles.extend(holdout.and_then(|holdout| holdout.split('=').next().map(str::to_owned)));
        }
        if changes.model.is_some() {
            self.estimator = None;
        }
        let is_other_task = changes.task.is_some_and(|task| task != Task::Survival);
        if is_other_task
            || changes.event.is_some()
            || changes.target.as_ref().is_some_and(|target| target.contains(','))
        {
            let event = self.event.take().filter(|_| changes.data.is_none());
            former_roles.extend(event.and_then(|event| event.split('=').next().map(str::to_owned)));
        }
        if is_other_task {
            self.horizon.clear();
        }
        if changes.target.is_some() || changes.task.is_some() || changes.event.is_some() {
            self.task = None;
            self.positive = None;
            self.metric = None;
        }
        former_roles
    }
}
