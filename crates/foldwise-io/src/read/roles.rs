//! Which column is the target, the id, the group or a feature.

use std::borrow::Cow;
use std::collections::HashSet;

use foldhash::HashMap;
use foldwise::internal::names::{are_among_in_order, require_names};
use foldwise::internal::words::{counted, listed, quoted};
use foldwise::internal::{Correction, Key};
use foldwise::{Code, Error, Field, Result, Warning, message};

use super::covariates::Covariates;
use super::features::{Feature, Kind};
use super::first_column::first_column_ids;
use super::grid::{Grid, StoredType};
use super::names::{self, find, find_all};
use super::note::{Note, NoteKind};
use super::omics::counters;
use super::samples::Samples;
use super::survival::{Event, find_target};
use super::{Expected, Options, blocks, dates, ordered, shared};

/// Positions among a grid's columns.
pub(super) struct Roles {
    pub target: Option<usize>,
    pub event: Option<Event>,
    pub id: Option<usize>,
    pub group: Option<usize>,
    pub fold: Option<usize>,
    pub time: Option<usize>,
    pub weights: Option<usize>,
    /// The column, and the value that marks a held-out row.
    pub holdout: Option<(usize, String)>,
    /// Ascending.
    pub batches: Vec<usize>,
    pub categorical: HashSet<usize>,
    pub features: Vec<Feature>,
    /// The ids, unless rows are to be numbered.
    pub ids: Option<Vec<String>>,
    /// Whether new data has columns of one name.
    has_namesakes: bool,
}

impl Roles {
    pub fn resolve(
        samples: &Samples,
        options: &Options,
        expected: Option<Expected<'_>>,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let grid = &*samples.grid;
        let names = samples.grid.names();
        let one = |option: Key, name: &Option<String>| {
            name.as_ref().map(|name| find(names, name, option)).transpose()
        };
        let holdout = options.holdout.as_ref().map(|holdout| match holdout.split_once('=') {
            Some((name, value)) => Ok((find(names, name.trim(), Key::Holdout)?, value.trim().to_owned())),
            None => Err(Error::new(format!("{} is not of the form COLUMN=VALUE", quoted(holdout)))
                .cure(message!("write it as in {}", Key::Holdout.set("set=test")))
                .at(Key::Holdout)),
        });
        let trained_id = expected.and_then(|expected| expected.id).filter(|_| samples.ids.is_none());
        let trained_id = trained_id.and_then(|id| names.iter().position(|name| name == id));
        let (target, event) = find_target(names, options, notes)?;
        let mut roles = Self {
            target,
            event,
            id: if samples.is_keyed { None } else { one(Key::Id, &options.id)?.or(trained_id) },
            group: one(Key::Group, &options.group)?,
            fold: one(Key::FoldColumn, &options.fold_column)?,
            time: one(Key::Time, &options.time)?,
            weights: one(Key::Weights, &options.weights)?,
            holdout: holdout.transpose()?,
            batches: find_all(names, names.len(), &options.batch, Key::Batch)?.into_iter().collect(),
            categorical: find_all(names, names.len(), &options.categorical, Key::Categorical)?,
            features: Vec::new(),
            ids: samples.ids.clone(),
            has_namesakes: false,
        };
        roles.batches.sort_unstable();
        if roles.target.is_some_and(|target| roles.batches.contains(&target)) {
            return Err(Error::new("one column cannot be both the target and a batch")
                .cure(message!("change {}", Key::Batch)));
        } else if roles.target.is_some() && roles.target == roles.id {
            return Err(Error::new("one column cannot be both the target and the id").cure(message!(
                "change {} or {}",
                Key::Id,
                Key::Target
            )));
        }
        if roles.event.is_some() && roles.target == roles.time {
            return Err(Error::new("folds in order of follow-up time would train on the early events alone")
                .cure(message!("leave out {}, or give it the date on which follow-up began", Key::Time)));
        }
        if roles.weights.is_some() && (roles.target.is_none() || roles.target == roles.weights) {
            return Err(Error::new("weights need a target, in another column").cure(message!(
                "check {} and {}",
                Key::Weights,
                Key::Target
            )));
        }
        roles.features = match expected {
            Some(expected) => roles.expected_features(samples, options, expected.fields)?,
            None => roles.chosen_features(samples, options, notes)?,
        };
        if let Some(column) = roles.id {
            roles.ids = Some(grid.ids(column));
        } else if roles.ids.is_none() {
            roles.guess_id(grid, options, expected.is_some(), notes);
        }
        if let Some(offered) = &samples.offered {
            let end = samples.blocks.first().map_or(samples.own, |(_, columns)| columns.start);
            let is_measurement = |feature: &Feature| {
                feature.column < end && !options.covariates.iter().any(|name| **name == *feature.name)
            };
            notes.push(shared::keep(&mut roles.features, offered, is_measurement)?);
        }
        if roles.features.is_empty() && expected.is_none() {
            return Err(Error::new("no column is left to be a feature").cure(message!(
                "check {}, {} and {}",
                Key::Features,
                Key::Drop,
                Key::Id
            )));
        }
        note_renamed(names, &roles.features, notes);
        Ok(roles)
    }

    /// The columns that decide the outcome, its weight or the folds.
    pub fn splitting(&self) -> impl Iterator<Item = usize> {
        let event = self.event.as_ref().map(|event| event.column);
        [
            self.target,
            event,
            self.weights,
            self.fold,
            self.time,
            self.holdout.as_ref().map(|(column, _)| *column),
        ]
        .into_iter()
        .flatten()
    }

    /// Every column that has a role.
    pub fn with_roles(&self) -> impl Iterator<Item = usize> {
        self.splitting().chain(self.id).chain(self.group).chain(self.batches.iter().copied())
    }

    /// The warning that some features of new data were told from their namesakes only by position.
    pub fn ambiguous_features(&self, names: &[String]) -> Option<Warning> {
        let repeated = self.has_namesakes.then(|| names::repeated(names))?;
        let mut ambiguous: Vec<&str> = self
            .features
            .iter()
            .map(|feature| names[feature.column].as_str())
            .filter(|name| repeated.contains(name))
            .collect();
        ambiguous.sort_unstable();
        ambiguous.dedup();
        if ambiguous.is_empty() {
            return None;
        }
        let message = message!(
            "Several features are named {}, so they were matched to the model's in order. Check that the order is \
             that of training, or fit again with a {} that tells them apart.",
            listed(&ambiguous, 3),
            Key::FeatureId
        );
        Some(Warning::new(Code::AmbiguousFeature, message))
    }

    /// Those that `--features` names, or else the data's own, but none that is dropped or has a role.
    fn chosen_features(
        &self,
        samples: &Samples,
        options: &Options,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Feature>> {
        let names = samples.grid.names();
        let option = if options.are_predictions { Key::Prediction } else { Key::Features };
        let named = find_all(names, samples.own, &options.features, option)?;
        let mut excluded = find_all(names, names.len(), &options.drop, Key::Drop)?;
        let outcomes = [self.target, self.event.as_ref().map(|event| event.column), self.weights];
        let Covariates { all: covariates, by_name, batches, dates } =
            Covariates::find(names, options, &outcomes)?;
        let is_offered =
            |column: usize| if named.is_empty() { column < samples.own } else { named.contains(&column) };
        let is_chosen = |column: usize| covariates.contains(&column) || is_offered(column);
        let no_features: HashSet<usize> = excluded.iter().copied().chain(self.with_roles()).collect();
        // A batch may be a covariate too, which the step that takes it then removes.
        excluded
            .extend(self.with_roles().filter(|at| !(self.batches.contains(at) && covariates.contains(at))));
        excluded.retain(|column| !by_name.contains(column) || self.id == Some(*column));
        let index = (0..samples.own).take_while(|&column| samples.grid.is_index(column)).collect();
        let counters =
            if options.rules.has(Correction::SummaryRows) { counters::positions(names) } else { Vec::new() };
        let outcome_names: Vec<&str> =
            outcomes.iter().flatten().map(|&column| names[column].as_str()).collect();
        for (mut columns, why) in [
            (index, "part of the pandas index"),
            (counters, "counts of the reads that went to no gene"),
            (blocks::namesakes(samples, &outcome_names), "a block's copy of the outcome"),
        ] {
            // Only its own name asks for such a column, and a glob does not.
            let is_asked_for = |column: usize| {
                covariates.contains(&column)
                    || self.categorical.contains(&column)
                    || is_spelled_in(&options.features, &names[column])
            };
            columns
                .retain(|&column| is_chosen(column) && !excluded.contains(&column) && !is_asked_for(column));
            excluded.extend(&columns);
            // An index's first level usually becomes the id, which has a note of its own.
            let becomes_id = samples.grid.is_index(0) && self.id.is_none() && self.ids.is_none();
            columns.retain(|&column| column > 0 || !becomes_id);
            if !columns.is_empty() {
                let remark =
                    format!("left out {}, as {why}", listed(columns.iter().map(|&column| &names[column]), 5));
                notes.push(Note::guess(NoteKind::LeftOut, remark, Key::Features));
            }
        }
        let features = names::distinct(names).into_iter().enumerate();
        let features = features.filter(|&(column, _)| is_chosen(column) && !excluded.contains(&column));
        let blocks = blocks::of_columns(samples, options)?;
        let orders = ordered::orders(names, &options.ordered)?;
        let feature = |(column, name): (usize, Cow<'_, str>)| {
            let is_text = self.categorical.contains(&column)
                || batches.contains(&column)
                || orders.contains_key(&column);
            let kind = if is_text { Kind::Text } else { Kind::Unknown };
            Feature {
                block: blocks[column].map(Into::into),
                is_only_covariate: no_features.contains(&column) || !is_offered(column),
                order: match (orders.get(&column), samples.grid.stored_type(column)) {
                    (Some(levels), _) => Some(levels[..].into()),
                    (None, Some(StoredType::Ordered(levels))) => {
                        Some(ordered::tidied(levels.iter().map(String::as_str)).into())
                    }
                    (None, _) => None,
                },
                ..Feature::new(column, &name, if dates.contains(&column) { Kind::Dates } else { kind })
            }
        };
        Ok(features.map(feature).collect())
    }

    /// The columns that a fitted pipeline needs, as the kinds that it was trained on. Options cannot
    /// change those, so one that contradicts them is an error.
    fn expected_features(
        &mut self,
        samples: &Samples,
        options: &Options,
        fields: &[Field],
    ) -> Result<Vec<Feature>> {
        let names = names::distinct(samples.grid.names());
        self.has_namesakes = names.iter().any(|name| matches!(name, Cow::Owned(_)));
        blocks::require(fields, samples.grid.names())?;
        require_names(fields.iter().map(Field::name), names.iter().map(|name| &**name))?;
        let named = find_all(samples.grid.names(), samples.own, &options.features, Key::Features)?;
        let kind = |field: &Field| match field.is_text() {
            true => Kind::Text,
            false if field.is_date() => Kind::Dates,
            false => Kind::Numbers,
        };
        let needed: Vec<(usize, &str, Kind)> =
            if are_among_in_order(fields.iter().map(Field::name), names.iter().map(|name| &**name)) {
                let mut rest = names.iter().enumerate();
                let find = |field: &Field| {
                    rest.find(|(_, name)| *name == field.name())
                        .map(|(column, name)| (column, &**name, kind(field)))
                };
                fields.iter().filter_map(find).collect()
            } else {
                let kinds: HashMap<&str, Kind> =
                    fields.iter().map(|field| (field.name(), kind(field))).collect();
                names
                    .iter()
                    .enumerate()
                    .filter_map(|(column, name)| Some((column, &**name, *kinds.get(&**name)?)))
                    .collect()
            };
        let feature = |(column, name, kind): (usize, &str, Kind)| {
            let refuse = |option: Key, need: &str| {
                Err(Error::new(format!("the pipeline needs {} {need}", quoted(name)))
                    .cure(message!("leave out {}", option))
                    .at(option))
            };
            match kind {
                _ if !named.is_empty() && !named.contains(&column) => refuse(Key::Features, "too"),
                Kind::Numbers if self.categorical.contains(&column) => refuse(Key::Categorical, "as numbers"),
                _ => Ok(Feature::new(column, name, kind)),
            }
        };
        needed.into_iter().map(feature).collect()
    }

    /// Takes the first column as the id if it looks like one, and nothing that was said rules it out.
    fn guess_id(&mut self, grid: &dyn Grid, options: &Options, is_new: bool, notes: &mut Vec<Note>) {
        let name = &grid.names()[0];
        let first = self.features.first().filter(|feature| feature.column == 0);
        let is_plain = grid.is_index(0) || name.is_empty() || name.eq_ignore_ascii_case("id");
        // The dates of a daily table never repeat either.
        let is_taken_as_dates = || {
            let fields = || self.features.iter().map(|feature| feature.field(None)).collect();
            !is_plain
                && !options.dates.is_empty()
                && options.dates.takes(fields())[0]
                && dates::look_like_dates(&grid.column(0))
        };
        let is_asked_for = first.is_some_and(|feature| {
            feature.kind != Kind::Unknown || is_spelled_in(&options.features, name) || is_taken_as_dates()
        });
        if !is_asked_for && self.splitting().chain(self.batches.iter().copied()).all(|column| column != 0) {
            self.ids = first_column_ids(grid);
        }
        if self.ids.is_some() {
            self.id = Some(0);
            self.features.retain(|feature| feature.column != 0);
            let kind = if is_plain { NoteKind::Id } else { NoteKind::UnlikelyId };
            let name = if name.is_empty() { String::new() } else { format!(", {},", quoted(name)) };
            notes.push(Note::guess(kind, format!("took the first column{name} as the id"), Key::Id));
        } else if !is_new || first.is_none() {
            let guess = match self.features.iter().find(|feature| feature.name.eq_ignore_ascii_case("id")) {
                Some(feature) => {
                    format!("took {} as a feature, since it is not the first column", quoted(&feature.name))
                }
                None => "found no id column, so rows are numbered from 1".to_owned(),
            };
            notes.push(Note::guess(NoteKind::Id, guess, Key::Id));
        }
    }
}

/// Whether some comma lists have this very name.
fn is_spelled_in(lists: &[String], name: &str) -> bool {
    lists.iter().flat_map(|list| list.split(',')).any(|item| item.trim().eq_ignore_ascii_case(name))
}

fn note_renamed(names: &[String], features: &[Feature], notes: &mut Vec<Note>) {
    let renamed = features.iter().filter(|feature| *feature.name != names[feature.column]);
    let (nameless, repeated): (Vec<_>, Vec<_>) =
        renamed.partition(|feature| names[feature.column].is_empty());
    for (features, fault) in [(repeated, "a repeated name"), (nameless, "no name")] {
        if !features.is_empty() {
            let new_names = listed(features.iter().map(|feature| &feature.name), 3);
            notes.push(Note::new(
                NoteKind::FeatureNames,
                format!("kept {} with {fault}, as {new_names}", counted(features.len(), "feature")),
            ));
        }
    }
}
