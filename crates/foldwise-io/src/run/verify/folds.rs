//! The files that say which rows each fold held out, against the folds that the study gives.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use csv::StringRecord;
use foldwise::internal::audit::{Check, Failure, PlannedFold};
use foldwise::internal::words::{exact, quoted};
use foldwise::{Outcome, Predictions, Result, Table};

use crate::run::files::{FOLDS, INNER_FOLDS, PREDICTIONS, REFERENCE};
use crate::run::lines::{EVENT, ID, Lines, PREDICTION, TRUTH, text};
use crate::run::provenance::Provenance;

/// Where the inner fold and the id are in `inner-folds.csv`.
const INNER: [usize; 2] = [2, 3];

/// A file, with the positions of each fold's lines.
pub(super) struct ByFold {
    pub file: Lines,
    name: &'static str,
    positions: BTreeMap<[String; 2], Vec<usize>>,
}

fn key(fold: &PlannedFold) -> [String; 2] {
    [fold.repeat.to_string(), fold.name.clone()]
}

impl ByFold {
    pub fn read(folder: &Path, name: &'static str, least_columns: usize) -> Result<Self> {
        let file = Lines::read(&folder.join(name), least_columns)?;
        let mut positions = BTreeMap::<_, Vec<_>>::new();
        for (at, line) in file.lines.iter().enumerate() {
            positions.entry([0, 1].map(|column| text(line, column).to_owned())).or_default().push(at);
        }
        Ok(Self { file, name, positions })
    }

    pub fn of(&self, fold: &PlannedFold) -> Vec<&StringRecord> {
        self.positions.get(&key(fold)).into_iter().flatten().map(|&at| &self.file.lines[at]).collect()
    }

    /// A fold's lines in the order of its held-out rows, which they must match.
    pub fn in_order(&self, table: &Table, fold: &PlannedFold) -> Vec<&StringRecord> {
        let mut lines = self.of(fold);
        let mut order = (0..fold.held_out().len()).collect::<Vec<_>>();
        lines.sort_by_key(|line| text(line, ID));
        order.sort_by_cached_key(|&at| table.id(fold.held_out()[at]));
        let mut pairs: Vec<_> = order.into_iter().zip(lines).collect();
        pairs.sort_by_key(|&(at, _)| at);
        pairs.into_iter().map(|(_, line)| line).collect()
    }

    /// How its `listed` rows differ from those that are `wanted`, if they do.
    fn differs(&self, mut listed: Vec<String>, mut wanted: Vec<String>) -> Option<String> {
        listed.sort_unstable();
        wanted.sort_unstable();
        let at = (0..listed.len().max(wanted.len())).find(|&at| listed.get(at) != wanted.get(at))?;
        Some(match (listed.get(at), wanted.get(at)) {
            (Some(extra), other) if other.is_none_or(|other| extra < other) => {
                format!("{} lists {extra}, but the study does not put it there", self.name)
            }
            _ => format!("the study holds out {}, but {} does not list it there", wanted[at], self.name),
        })
    }
}

pub(super) struct Tables {
    folds: ByFold,
    predictions: ByFold,
    inner: Option<ByFold>,
    reference: Option<ByFold>,
}

impl Tables {
    pub fn read(folder: &Path, provenance: &Provenance) -> Result<Self> {
        let optional = |name: &'static str, columns: usize| {
            provenance
                .files
                .iter()
                .any(|file| file == name)
                .then(|| ByFold::read(folder, name, columns))
                .transpose()
        };
        Ok(Self {
            folds: ByFold::read(folder, FOLDS, ID + 1)?,
            predictions: ByFold::read(folder, PREDICTIONS, PREDICTION + 1)?,
            inner: optional(INNER_FOLDS, INNER[1] + 1)?,
            reference: optional(REFERENCE, ID + 1)?,
        })
    }

    pub fn other_folds(&self, table: &Table, planned: &[PlannedFold]) -> Vec<Failure> {
        let files = [&self.folds, &self.predictions];
        let row = |id: &str| format!("row `{id}`");
        let differs = |fold: &PlannedFold| {
            let wanted = |rows: &[usize]| rows.iter().map(|&at| row(&table.id(at))).collect();
            let listed = |file: &ByFold| file.of(fold).into_iter().map(|line| row(text(line, ID))).collect();
            let of_reference = || match &self.reference {
                Some(file) => file.differs(listed(file), wanted(fold.reference())),
                None => (!fold.reference().is_empty())
                    .then(|| format!("it has reference rows, but there is no {REFERENCE}")),
            };
            let problem = files
                .iter()
                .find_map(|file| file.differs(listed(file), wanted(fold.held_out())))
                .or_else(of_reference)?;
            Some(fold.failure(Check::FoldsChanged, &problem))
        };
        let known: HashSet<[String; 2]> = planned.iter().map(key).collect();
        let stray = files.into_iter().chain(&self.inner).find_map(|file| {
            let [repeat, fold] = file.positions.keys().find(|key| !known.contains(*key))?;
            let message = format!("{} has a repeat {repeat}, fold {fold}, which the study lacks", file.name);
            Some(Failure::new(Check::FoldsChanged, message))
        });
        planned.iter().filter_map(differs).chain(stray).collect()
    }

    pub fn other_inner_folds(
        &self,
        table: &Table,
        fold: &PlannedFold,
        inner: &[Vec<usize>],
    ) -> Option<Failure> {
        let row = |inner: &str, id: &str| format!("row `{id}` in inner fold {inner}");
        let wanted = inner.iter().zip(1..).flat_map(|(rows, number): (_, usize)| {
            rows.iter().map(move |&at| row(&number.to_string(), &table.id(at)))
        });
        let problem = match &self.inner {
            None => (!inner.is_empty()).then(|| format!("it has inner folds, but there is no {INNER_FOLDS}")),
            Some(file) => {
                let listed = file.of(fold).into_iter().map(|line| row(&line[INNER[0]], text(line, INNER[1])));
                file.differs(listed.collect(), wanted.collect())
            }
        };
        Some(fold.failure(Check::FoldsChanged, &problem?))
    }

    /// A fold's recorded values, row after row, and whether they are decision values.
    pub fn predicted(
        &self,
        table: &Table,
        outcome: &Outcome,
        fold: &PlannedFold,
    ) -> Result<(Vec<f64>, bool)> {
        let file = &self.predictions.file;
        let lines = self.predictions.in_order(table, fold);
        let values = lines.into_iter().map(|line| file.predicted(line, outcome));
        Ok((values.collect::<Result<Vec<_>>>()?.concat(), file.has_decisions()))
    }

    /// A recorded truth that is not the input's, or a predicted class that the values do not give.
    pub fn other_labels(
        &self,
        table: &Table,
        outcome: &Outcome,
        fold: &PlannedFold,
        predictions: &Predictions,
    ) -> Option<Failure> {
        let lines = self.predictions.in_order(table, fold).into_iter().zip(fold.held_out()).enumerate();
        let problem = lines.into_iter().find_map(|(at, (line, &row))| {
            let truth = outcome.values()[row];
            let recorded = text(line, TRUTH);
            let (truth, recorded) = match outcome.classes() {
                Some(classes) => (classes.names()[truth as usize].clone(), recorded.to_owned()),
                None => (exact(truth), recorded.parse().map_or(recorded.to_owned(), exact)),
            };
            let event = outcome.events().map(|events| if events[row] { "1" } else { "0" });
            let (what, recorded, source, right) = match predictions.class(at) {
                _ if let Some(event) = event.filter(|&event| event != text(line, EVENT)) => {
                    ("event", text(line, EVENT), "the input has", event)
                }
                _ if truth != recorded => ("truth", &*recorded, "the input has", &*truth),
                Some(class) if class != text(line, PREDICTION) => {
                    ("prediction", text(line, PREDICTION), "its values give", class)
                }
                _ => return None,
            };
            let [id, recorded, right] = [text(line, ID), recorded, right].map(quoted);
            Some(format!("the {what} of row {id} is recorded as {recorded}, but {source} {right}"))
        })?;
        Some(fold.failure(Check::PredictionsDiffer, &problem))
    }
}
