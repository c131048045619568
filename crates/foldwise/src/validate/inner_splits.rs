//! `ungrouped-search`: an estimator from another library that divides its training rows carelessly.

use super::job::Job;
use crate::outside::InnerSplit;
use crate::warning::{Code, Warning};
use crate::words::listed;

impl Job<'_> {
    /// One warning, with a sentence and a cure for each cause.
    pub(super) fn ungrouped_search(&self) -> Option<Warning> {
        let has_groups = !self.rows().groups.are_singletons();
        let has_times = self.rows().time_ranks().is_some();
        let ignores_groups = |split: &InnerSplit| has_groups && !split.keeps_groups;
        let ignores_time = |split: &InnerSplit| has_times && !split.keeps_time;
        let owners = |is_at_fault: &dyn Fn(&InnerSplit) -> bool| {
            let mut names: Vec<&str> = Vec::new();
            for split in self.study.inner_splits.iter().filter(|split| is_at_fault(split)) {
                if !names.contains(&split.owner.as_str()) {
                    names.push(&split.owner);
                }
            }
            (!names.is_empty()).then(|| listed(names, 3))
        };

        let mut sentences = Vec::new();
        if has_times {
            // A splitter in time keeps groups apart too, so it is the one cure for both.
            if let Some(names) = owners(&|split| !split.is_early_stopping && ignores_time(split)) {
                sentences.push(format!(
                    "The folds inside {names} ignore time, so they train on the future. Give it cv=TimeSeriesSplit(5), \
                     which then gets each training set's rows in order of time."
                ));
            }
        } else if let Some(names) = owners(&|split| !split.is_early_stopping && ignores_groups(split)) {
            sentences.push(format!(
                "The folds inside {names} ignore the groups, so they favour whatever memorises a group. Give it a \
                 splitter such as cv=GroupKFold(5), which then gets each training set's groups."
            ));
        }
        if let Some(names) =
            owners(&|split| split.is_early_stopping && (ignores_groups(split) || ignores_time(split)))
        {
            sentences.push(format!(
                "Early stopping in {names} sets rows aside at random, with no regard for {}, so it may stop too late. \
                 Turn it off, and tune the number of iterations instead.",
                if has_times { "time" } else { "the groups" }
            ));
        }
        if let Some(names) = owners(&|split| {
            split.follows_oversampling || self.study.spec.oversamples_before(split.transformer.as_deref())
        }) {
            sentences.push(format!(
                "The rows are oversampled before {names} divides them, so it tests on rows that are made from its \
                 training rows. Put the sampler in an imbalanced-learn pipeline inside the search, or give foldwise a \
                 list of models to choose from, with no search or early stopping of their own."
            ));
        }
        (!sentences.is_empty()).then(|| Warning::new(Code::UngroupedSearch, sentences.join(" ")))
    }
}
