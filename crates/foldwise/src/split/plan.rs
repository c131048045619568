//! The splits that follow from a design.

use std::sync::Arc;

use super::design::Kind;
use super::permute::{Pools, permuted_in_time};
use super::time::Times;
use super::{Design, Groups, Rows, Split, given, stratify};
use crate::kernel::random::{Purpose, Random};
use crate::message::Key;
use crate::rules::Rules;
use crate::table::{Labels, Outcome, Table};
use crate::words::{counted, quoted};
use crate::{Error, Result};

impl Design {
    /// The table's rows with these outcomes, and with the design's groups and times.
    pub(crate) fn rows(&self, table: &Table, outcome: Option<Outcome>) -> Result<Rows> {
        let groups = match &self.groups {
            Some(labels) => Groups::new(
                codes(&Labels::new(labels.iter().map(String::as_str)), table, "group")?.into_iter(),
            ),
            None => Groups::singletons(table.rows()),
        };
        if let Some(row) = self.times.as_ref().and_then(|times| times.iter().position(|time| time.is_nan())) {
            return Err(lacks(table, row, "time"));
        }
        let times = self.times.as_ref().map(|times| Arc::new(Times::new(times, self.gap)));
        Ok(Rows { outcome, groups, times })
    }

    /// The outcomes shuffled, so that they have nothing to do with the features, beyond what time gives both.
    pub(crate) fn permuted(
        &self,
        outcome: &Outcome,
        groups: &Groups,
        rules: Rules,
        random: &mut Random,
    ) -> Outcome {
        let pools = self.pools(outcome, groups, rules);
        match &self.times {
            Some(times) => permuted_in_time(outcome, pools, times, random),
            None => pools.permuted(outcome, random),
        }
    }

    /// Whether a permutation can differ from the real outcomes.
    pub(crate) fn can_permute(&self, outcome: &Outcome, groups: &Groups, rules: Rules) -> bool {
        self.pools(outcome, groups, rules).can_change(outcome)
    }

    fn pools(&self, outcome: &Outcome, groups: &Groups, rules: Rules) -> Pools {
        let strata: Vec<usize> = match &self.kind {
            Kind::Labelled(labels) => labels.codes.iter().flatten().copied().collect(),
            Kind::Holdout(marks) => marks.iter().map(|&mark| usize::from(mark)).collect(),
            Kind::Given(splits) => {
                // The first split that holds a row out. Folds of one row would let no outcome move.
                let mut strata = vec![usize::MAX; outcome.values().len()];
                for (number, split) in
                    splits.iter().enumerate().rev().filter(|(_, split)| split.held_out.len() > 1)
                {
                    split.held_out.iter().for_each(|&row| strata[row] = number);
                }
                strata
            }
            Kind::Stratified(_) | Kind::LeaveOneOut => vec![0; outcome.values().len()],
        };
        Pools::new(outcome, groups, &strata, rules)
    }

    /// The split of each repeat.
    pub(crate) fn splits(&self, table: &Table, rows: &Rows) -> Result<Vec<Split>> {
        let Rows { outcome, groups, times } = rows;
        let units = counted(groups.count(), if self.is_grouped() { "group" } else { "row" });
        if groups.count() < 2 {
            return Err(
                Error::new(format!("{units} cannot be split")).cure("cross-validation needs at least two")
            );
        }
        let split = match &self.kind {
            &Kind::Stratified(folds) if let Some(times) = times => {
                if folds > times.most_folds() {
                    let folds = counted(folds, "fold");
                    let times = counted(times.count(), "distinct time");
                    return Err(Error::new(format!(
                        "{folds}, a gap of {} and a past to train on need more than the {times}",
                        self.gap
                    ))
                    .cure(message!(
                        "give fewer {}, or a shorter {}",
                        Key::Folds,
                        Key::Gap
                    )));
                }
                times.folds(folds, groups)
            }
            &Kind::Stratified(folds) if folds > groups.count() => {
                return Err(Error::new(format!("{} are more than the {units}", counted(folds, "fold")))
                    .cure(message!(
                        "give {} or fewer, or {}",
                        Key::Folds.set(groups.count()),
                        Key::Folds.set("loo")
                    )));
            }
            &Kind::Stratified(folds) => {
                let repeats = self.shuffles(table.rows());
                let streams = (0..repeats).map(|repeat| Random::new(self.seed, Purpose::Folds, [repeat, 0]));
                return Ok(streams
                    .map(|mut random| stratify::folds(outcome.as_ref(), groups, folds, &mut random))
                    .collect());
            }
            Kind::Given(splits) => return given::repeats(splits, table, groups),
            Kind::LeaveOneOut => Split::from_assignment(groups.of_row().iter().copied(), groups.count()),
            Kind::Labelled(labels) => {
                let names = labels.names.clone();
                let codes = codes(labels, table, "fold")?;
                if names.len() < 2 {
                    return Err(Error::new(format!("every row is in the fold {}", quoted(&names[0])))
                        .cure(message!("choose a {} with at least two values", Key::FoldColumn)));
                }
                self.check_groups_are_whole(&codes, groups)?;
                let unnamed = Split::from_assignment(codes, names.len());
                Split { names: Some(names), ..unnamed }
            }
            Kind::Holdout(marks) => {
                let held_out: Vec<usize> = (0..marks.len()).filter(|&row| marks[row]).collect();
                if held_out.is_empty() || held_out.len() == marks.len() {
                    let which = if held_out.is_empty() { "no row" } else { "every row" };
                    return Err(Error::new(format!("the holdout takes {which}")).cure(message!(
                        "give {} a value that some rows with a target have, and others do not",
                        Key::Holdout
                    )));
                }
                self.check_groups_are_whole(marks, groups)?;
                match times {
                    Some(times) => times.after_the_past(vec![held_out], groups),
                    None => Split { held_out: vec![held_out], ..Split::default() },
                }
            }
        };
        if let Some(fold) = (0..split.len()).find(|&fold| split.training_size(fold, table.rows()) == 0) {
            let whose = if self.is_grouped() { " of another group" } else { "" };
            return Err(Error::new(format!("no row{whose} comes early enough to train on"))
                .cure(message!(
                    "check {} and {}; if every group spans the whole period, give {} or {}, not both",
                    Key::Time,
                    Key::Gap,
                    Key::Time,
                    Key::Group
                ))
                .at(format!("fold {}", fold + 1)));
        }
        Ok(vec![split])
    }

    fn check_groups_are_whole<T: PartialEq>(&self, sides: &[T], groups: &Groups) -> Result<()> {
        let Some(labels) = &self.groups else { return Ok(()) };
        let mut first_side = vec![None; groups.count()];
        let straddles =
            |&row: &usize| *first_side[groups.of_row()[row]].get_or_insert(&sides[row]) != &sides[row];
        match (0..sides.len()).find(straddles) {
            Some(row) => {
                Err(Error::new(format!("the group {} lies on both sides of a split", quoted(&labels[row])))
                    .cure(message!("put each group in one fold, or let {} make the folds", Key::Folds)))
            }
            None => Ok(()),
        }
    }
}

/// Each row's position among the labels, if no row's label is empty.
fn codes(labels: &Labels, table: &Table, role: &str) -> Result<Vec<usize>> {
    match labels.codes.iter().position(Option::is_none) {
        Some(row) => Err(lacks(table, row, role)),
        None => Ok(labels.codes.iter().map(|code| code.unwrap_or(0)).collect()),
    }
}

fn lacks(table: &Table, row: usize, role: &str) -> Error {
    Error::new(format!("row {} has no {role}", quoted(&table.id(row)))).cure("fill it in, or remove the row")
}
