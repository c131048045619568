//! What the user asked for, and the splits that follow from it.

use std::sync::Arc;

use super::{Groups, Split, stratify};
use crate::kernel::random::{Purpose, Random};
use crate::table::{Labels, Outcome, Table};
use crate::words::{counted, quoted, thousands};
use crate::{Error, Result};

/// Below this many rows one shuffle is noisy, so the default is to repeat it.
const FEW_ROWS: usize = 2_000;
const MOST_REPEATS: usize = 10_000;

/// How rows are divided into training and held-out rows. The default is five stratified folds.
#[derive(Debug, Clone)]
pub struct Design {
    kind: Kind,
    repeats: Option<usize>,
    groups: Option<Arc<Vec<String>>>,
    pub(crate) seed: u64,
    pub(crate) inner_folds: usize,
}

#[derive(Debug, Clone)]
enum Kind {
    Stratified(usize),
    LeaveOneOut,
    Labelled(Arc<Vec<String>>),
    Holdout(Arc<Vec<bool>>),
}

impl Default for Design {
    fn default() -> Self {
        Self::folds(5)
    }
}

impl Design {
    fn new(kind: Kind) -> Self {
        Self { kind, repeats: None, groups: None, seed: 0, inner_folds: 5 }
    }

    /// Shuffled folds, stratified by class or by quantile of a numeric target.
    pub fn folds(count: usize) -> Self {
        Self::new(Kind::Stratified(count))
    }

    /// Holds out each row once, or each group.
    pub fn leave_one_out() -> Self {
        Self::new(Kind::LeaveOneOut)
    }

    /// Holds out the rows of each label once.
    pub fn by_labels(labels: Vec<String>) -> Self {
        Self::new(Kind::Labelled(Arc::new(labels)))
    }

    /// One split, which holds out the rows marked true.
    pub fn holdout(held_out: Vec<bool>) -> Self {
        Self::new(Kind::Holdout(Arc::new(held_out)))
    }

    /// How often to shuffle: by default 5 times below 2,000 rows, else once. Other designs run once.
    #[must_use]
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats: Some(repeats), ..self }
    }

    /// The seed of every random choice; 0 by default.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Keeps rows with one label on the same side of every split, inner folds included.
    #[must_use]
    pub fn groups(self, labels: Vec<String>) -> Self {
        Self { groups: Some(Arc::new(labels)), ..self }
    }

    /// The number of inner folds that tune a model; 5 by default.
    #[must_use]
    pub fn inner_folds(self, inner_folds: usize) -> Self {
        Self { inner_folds, ..self }
    }

    /// The name of this kind of design in a summary.
    pub(crate) fn kind(&self) -> &'static str {
        match self.kind {
            Kind::Stratified(_) => "stratified",
            Kind::LeaveOneOut => "leave-one-out",
            Kind::Labelled(_) => "fold-column",
            Kind::Holdout(_) => "holdout",
        }
    }

    pub(crate) fn is_grouped(&self) -> bool {
        self.groups.is_some()
    }

    pub(crate) fn is_shuffled(&self) -> bool {
        matches!(self.kind, Kind::Stratified(_))
    }

    pub(crate) fn is_leave_one_out(&self) -> bool {
        matches!(self.kind, Kind::LeaveOneOut)
    }

    /// Checks the settings, and that every list has an entry for each of `rows` rows.
    pub(crate) fn check(&self, rows: usize) -> Result<()> {
        let refuse = |problem: String, cure: &str| Err(Error::new(problem).cure(cure));
        if let Kind::Stratified(folds @ 0..2) = self.kind {
            return refuse(
                format!("{} cannot be cross-validated", counted(folds, "fold")),
                "give --folds 2 or more",
            );
        }
        if self.inner_folds < 2 {
            return refuse("tuning needs at least 2 inner folds".into(), "give --inner-folds 2 or more");
        }
        if self.repeats.is_some_and(|repeats| !(1..=MOST_REPEATS).contains(&repeats)) {
            return refuse(
                format!("repeats must be from 1 to {}", thousands(MOST_REPEATS)),
                "change --repeats",
            );
        }
        let fold_labels = match &self.kind {
            Kind::Labelled(labels) => Some(labels.len()),
            Kind::Holdout(marks) => Some(marks.len()),
            Kind::Stratified(_) | Kind::LeaveOneOut => None,
        };
        match fold_labels
            .into_iter()
            .chain(self.groups.as_ref().map(|groups| groups.len()))
            .find(|&n| n != rows)
        {
            Some(given) => refuse(
                format!("the design has {} for {rows} rows", counted(given, "label")),
                "give one a row",
            ),
            None => Ok(()),
        }
    }

    /// The design for some of the rows.
    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        fn pick<T: Clone>(all: &[T], rows: &[usize]) -> Arc<Vec<T>> {
            Arc::new(rows.iter().map(|&row| all[row].clone()).collect())
        }
        let kind = match &self.kind {
            Kind::Labelled(labels) => Kind::Labelled(pick(labels, rows)),
            Kind::Holdout(marks) => Kind::Holdout(pick(marks, rows)),
            other => other.clone(),
        };
        Self { kind, groups: self.groups.as_ref().map(|groups| pick(groups, rows)), ..*self }
    }

    pub(crate) fn groups_in(&self, table: &Table) -> Result<Groups> {
        Ok(match &self.groups {
            Some(labels) => Groups::new(coded(labels, table, "group")?.1.into_iter()),
            None => Groups::singletons(table.rows()),
        })
    }

    /// The split of each repeat.
    pub(crate) fn splits(
        &self,
        table: &Table,
        outcome: Option<&Outcome>,
        groups: &Groups,
    ) -> Result<Vec<Split>> {
        let units = counted(groups.count(), if self.is_grouped() { "group" } else { "row" });
        if groups.count() < 2 {
            return Err(
                Error::new(format!("{units} cannot be split")).cure("cross-validation needs at least two")
            );
        }
        let split = match &self.kind {
            &Kind::Stratified(folds) if folds > groups.count() => {
                return Err(Error::new(format!("{} are more than the {units}", counted(folds, "fold")))
                    .cure(format!("give --folds {} or fewer, or --folds loo", groups.count())));
            }
            &Kind::Stratified(folds) => {
                let repeats = self.repeats.unwrap_or(if table.rows() < FEW_ROWS { 5 } else { 1 });
                let streams = (0..repeats).map(|repeat| Random::new(self.seed, Purpose::Folds, [repeat, 0]));
                return Ok(streams
                    .map(|mut random| stratify::folds(outcome, groups, folds, &mut random))
                    .collect());
            }
            Kind::LeaveOneOut => Split::from_assignment(groups.of_row().iter().copied(), groups.count()),
            Kind::Labelled(labels) => {
                let (names, codes) = coded(labels, table, "fold")?;
                if names.len() < 2 {
                    return Err(Error::new(format!("every row is in the fold {}", quoted(&names[0])))
                        .cure("choose a --fold-column with at least two values"));
                }
                self.check_groups_are_whole(&codes, groups)?;
                Split { held_out: Split::from_assignment(codes, names.len()).held_out, names: Some(names) }
            }
            Kind::Holdout(marks) => {
                let held_out: Vec<usize> = (0..marks.len()).filter(|&row| marks[row]).collect();
                if held_out.is_empty() || held_out.len() == marks.len() {
                    let which = if held_out.is_empty() { "no row" } else { "every row" };
                    return Err(Error::new(format!("the holdout takes {which}")).cure(
                        "give --holdout a value that some rows with a target have, and others do not",
                    ));
                }
                self.check_groups_are_whole(marks, groups)?;
                Split { held_out: vec![held_out], names: None }
            }
        };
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
                    .cure("put each group in one fold, or let --folds make the folds"))
            }
            None => Ok(()),
        }
    }
}

/// The distinct labels and each row's position among them, if no row's label is empty.
fn coded(labels: &[String], table: &Table, role: &str) -> Result<(Vec<String>, Vec<usize>)> {
    let Labels { names, codes } = Labels::new(labels.iter().map(String::as_str));
    let present = |(row, code): (usize, Option<usize>)| {
        code.ok_or_else(|| {
            Error::new(format!("row {} has no {role}", quoted(&table.id(row))))
                .cure("fill it in, or remove the row")
        })
    };
    Ok((names, codes.into_iter().enumerate().map(present).collect::<Result<_>>()?))
}
