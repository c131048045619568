//! A study made ready: checked, with its shared work done and its folds drawn.

use std::sync::Arc;

use super::progress::Progress;
use super::study::Study;
use crate::message::Key;
use crate::pipeline::{Prefix, Spec, blame_model};
use crate::score::Metric;
use crate::split::{Design, Inner, Rows, Split, Splits};
use crate::table::{Outcome, Table, TargetKind, Threshold};
use crate::training::Cohort;
use crate::warning::{Code, Warning};
use crate::words::{counted, listed, quoted};
use crate::{Error, Result};

/// A study made ready: rows with no outcome are gone, and shared work is done.
pub(crate) struct Job<'a> {
    pub study: &'a Study,
    pub setup: Arc<Setup>,
    /// The rows after the leading steps. If the features are in chunks, its table has no column.
    pub cohort: Cohort,
    /// The study's design, for the rows that take part.
    pub design: Design,
    /// The study's shuffles for importance, which a permutation has no use for.
    pub(super) shuffles: usize,
}

/// What a job has in common with its permutations.
pub(crate) struct Setup {
    /// The features as they were given.
    pub input: Table,
    pub features: usize,
    pub prefix: Prefix,
    /// The columns after it, with no row.
    pub after_prefix: Table,
    pub metric: Metric,
    pub tune_metric: Metric,
    pub warnings: Vec<Warning>,
    pub(super) progress: Progress,
}

impl<'a> Job<'a> {
    pub fn new(study: &'a Study) -> Result<Self> {
        study.design.check(study.table.rows())?;
        if study.table.rows() == 0 {
            return Err(
                Error::new("the table has no rows").cure("give a table with at least one row of data")
            );
        }
        let mut warnings = Vec::new();
        let mut taking_part = study.clone();
        if let Some(outcome) = &study.outcome
            && let (kept, warning) = rows_with_outcome(&study.table, outcome)?
            && kept.len() < study.table.rows()
        {
            taking_part = study.take(&kept);
            warnings.extend(warning);
        }
        let Study { table, outcome, design, .. } = taking_part;

        let kind = outcome.as_ref().map(Outcome::kind);
        check(&study.spec, kind, study.threshold)?;
        outcome.as_ref().map_or(Ok(()), |outcome| check_survival(study, outcome))?;
        if outcome.as_ref().is_some_and(|outcome| outcome.weights().is_some()) {
            check_weights(study)?;
        }
        // With no outcome nothing is scored, and any kind will do.
        let (metric, tune_metric) = metrics(study, kind.unwrap_or(&TargetKind::Numbers))?;
        let rows = design.rows(&table, outcome)?;
        let features = match &study.chunks {
            Some(chunks) => {
                study.spec.check_streams()?;
                Table::from_rows(chunks.fields(), 0, [])?
            }
            None => table.clone(),
        };
        let (prefix, after_prefix) = Prefix::new(&study.spec, &features, study.threshold)?;
        let cohort = match study.chunks {
            Some(_) => Cohort::new(&table, rows, false)?,
            None => Cohort::new(&after_prefix, rows, prefix.sorts())?,
        };
        let setup = Arc::new(Setup {
            input: table,
            features: features.width(),
            prefix,
            after_prefix: after_prefix.take(&[]).copied()?,
            metric,
            tune_metric,
            warnings,
            progress: Progress::new(study.progress.clone()),
        });
        Ok(Self { study, setup, cohort, design, shuffles: study.shuffles })
    }

    /// The same job with other outcomes and another seed.
    pub(super) fn relabelled(&self, outcome: Outcome, seed: u64) -> Self {
        Self {
            study: self.study,
            setup: self.setup.clone(),
            cohort: self.cohort.relabelled(outcome),
            design: self.design.clone().seed(seed),
            shuffles: 0,
        }
    }

    /// The outcomes, groups and times of the rows that take part.
    pub fn rows(&self) -> &Rows {
        self.cohort.rows()
    }

    /// The outcomes, if there is a model to predict them.
    pub fn target(&self) -> Result<&Outcome> {
        self.rows().outcome.as_ref().filter(|_| self.study.spec.has_model()).ok_or_else(|| {
            let cure = message!("give {}, such as {}", Key::Model, Key::Model.set("ridge"));
            Error::new("cross-validation needs a model").cure(cure)
        })
    }

    /// Draws the folds, and refuses any that would train on a single class, or on no event.
    pub fn splits(&self) -> Result<Splits> {
        let splits = Splits::new(self.draw(&self.design)?, self.rows().len());
        let Some(outcome) = &self.rows().outcome else { return Ok(splits) };
        let classes = match outcome.kind() {
            TargetKind::Numbers => return Ok(splits),
            TargetKind::Survival(_) => {
                let lacking = splits
                    .ids()
                    .into_iter()
                    .find(|id| splits[id.repeat].trains_on_no_event(id.fold, outcome));
                let Some(id) = lacking else { return Ok(splits) };
                return Err(Error::new("the training rows hold no event")
                    .cure("add rows with the event, or choose a design that spreads them over the folds")
                    .at(splits.locate(id)));
            }
            TargetKind::Classes(classes) => classes,
        };
        let counts = outcome.class_counts();
        for id in splits.ids() {
            if let [only] = splits[id.repeat].training_classes(id.fold, outcome, &counts)[..] {
                let class = quoted(&classes.names()[only]);
                return Err(Error::new(format!("the training rows hold a single class, {class}"))
                    .cure(
                        "add rows of the other classes, or choose a design that spreads them over the folds",
                    )
                    .at(splits.locate(id)));
            }
        }
        Ok(splits)
    }

    /// The folds of the first repeat.
    pub(super) fn first_split(&self) -> Result<Split> {
        Ok(self.draw(&self.design.clone().repeats(1))?.swap_remove(0))
    }

    /// Draws the folds, and announces that each will be fitted this many `times`.
    pub fn plan(&self, times: usize) -> Result<Splits> {
        self.afford_results()?;
        let splits = self.splits()?;
        let most_rows = splits.ids().into_iter().map(|id| splits.fold(id).training_size()).max();
        let inner_folds = self.most_inner_folds(|| Ok(splits.folds_per_repeat() - 1))?;
        self.announce(splits.fold_count() * times, inner_folds, most_rows.unwrap_or(0))?;
        Ok(splits)
    }

    /// Announces the fit on all rows.
    pub(super) fn plan_final_fit(&self) -> Result<()> {
        self.announce(1, self.most_inner_folds(|| Ok(self.first_split()?.len()))?, self.rows().len())
    }

    /// Refuses a model that would pass the memory limit on `most_rows` rows, and starts the count of fits.
    fn announce(&self, training_sets: usize, inner_folds: usize, most_rows: usize) -> Result<()> {
        for model in self.study.spec.models() {
            model.method.check_cost(self.cohort.table(), most_rows).map_err(blame_model(model.name))?;
        }
        self.setup.progress.expect(training_sets, inner_folds);
        Ok(())
    }

    /// The most inner folds that a training set can have, given the number of `outer` folds that lie in it.
    fn most_inner_folds(&self, outer: impl FnOnce() -> Result<usize>) -> Result<usize> {
        match self.design.inner {
            _ if !self.study.spec.has_inner_folds() => Ok(0),
            Inner::Drawn(wanted) => Ok(wanted.min(self.rows().len())),
            Inner::Outer => Some(outer()?).filter(|&folds| folds >= 2).ok_or_else(|| {
                Error::new(message!(
                    "{} needs at least 3 outer folds that hold out different rows",
                    Key::InnerFolds.set("outer")
                ))
                .cure(message!("give a design with more folds, or {}", Key::InnerFolds.set(5)))
            }),
        }
    }
}

/// Leaves out the rows whose outcome is missing. Returns the others, and a warning about any that were not left
/// out on purpose, by a weight of 0.
pub(super) fn rows_with_outcome(table: &Table, outcome: &Outcome) -> Result<(Vec<usize>, Option<Warning>)> {
    if outcome.values().len() != table.rows() {
        let outcomes = counted(outcome.values().len(), "outcome");
        let rows = counted(table.rows(), "row");
        return Err(Error::new(format!("there are {outcomes} for {rows}")).cure("give one outcome a row"));
    }
    let (kept, mut missing): (Vec<usize>, Vec<usize>) =
        (0..table.rows()).partition(|&row| !outcome.values()[row].is_nan());
    if kept.is_empty() {
        return Err(Error::new("no row has a value for the target").cure(message!("check {}", Key::Target)));
    }
    missing.retain(|&row| outcome.weights().is_none_or(|weights| weights[row] != 0.0));
    let warning = (!missing.is_empty()).then(|| {
        let count = counted(missing.len(), "row");
        let ids = listed(missing.iter().map(|&row| table.id(row)), 3);
        Warning::new(
            Code::MissingTarget,
            format!("Left out {count} with no target ({ids}). Fill it in to use them."),
        )
    });
    Ok((kept, warning))
}

/// Refuses a pipeline that cannot serve the target.
fn check(spec: &Spec, kind: Option<&TargetKind>, threshold: Threshold) -> Result<()> {
    if !spec.has_model() {
        let needs = match spec.target_steps() {
            Some(_) => message!("{} needs a model", Key::TargetSteps),
            None if let Some(option) = spec.decision.option() => message!("{} needs a model", option),
            None if spec.is_tuned() => "choosing between steps needs a model to judge them by".into(),
            None => return Ok(()),
        };
        return Err(Error::new(needs).cure(message!(
            "give {}, and a {} other than none",
            Key::Target,
            Key::Model
        )));
    }
    let no_target = || {
        Error::new("a model needs a target").cure(message!(
            "give {}, or {}",
            Key::Target,
            Key::Model.set("none")
        ))
    };
    let kind = kind.ok_or_else(no_target)?;
    let takes_target_steps = match kind {
        TargetKind::Numbers => true,
        TargetKind::Classes(_) => false,
        TargetKind::Survival(_) if spec.target_steps().is_some() => {
            return Err(Error::new(message!("{} cannot be used with survival times", Key::TargetSteps))
                .cure("leave them out: a survival model sees only the order of the times"));
        }
        TargetKind::Survival(_) => false,
    };
    if spec.target_steps().is_some() && !takes_target_steps {
        return Err(Error::new(message!(
            "{} needs a numeric target, but this one has classes",
            Key::TargetSteps
        ))
        .cure(message!("leave them out, or give {}", Key::Task.set("regression"))));
    }
    spec.decision.check(kind)?;
    if spec.decision.threshold.is_some() && threshold.moved().is_some() {
        return Err(
            Error::new("the threshold is both fixed and to be learned").cure("leave out one of the two")
        );
    }
    for model in spec.models() {
        let gives = spec.decision.gives(model.method.gives());
        model
            .method
            .check_target(kind)
            .and(gives.check_threshold(threshold))
            .map_err(blame_model(model.name))?;
    }
    Ok(())
}

/// Refuses survival times that no fit could learn from, or predict at their horizons.
fn check_survival(study: &Study, outcome: &Outcome) -> Result<()> {
    let Some(horizons) = outcome.kind().horizons() else { return Ok(()) };
    if study.chunks.is_some() {
        return Err(needs_memory(Key::Event));
    } else if outcome.event_count() == 0 {
        return Err(Error::new("no row has the event").cure(message!("check {}", Key::Event)));
    }
    horizons.check_within(outcome.last_time(), "these rows")
}

/// Refuses a study that would ignore its weights.
fn check_weights(study: &Study) -> Result<()> {
    if study.chunks.is_some() {
        return Err(needs_memory(Key::Weights));
    }
    match study.spec.models().find(|model| !model.method.takes_weights()) {
        Some(model) => Err(blame_model(model.name)(Error::new("it cannot use row weights").cure(message!(
            "leave out {}, or give another {}, such as ridge or forest",
            Key::Weights,
            Key::Model
        )))),
        None => Ok(()),
    }
}

/// The refusal of an option for a table in chunks.
pub(super) fn needs_memory(option: Key) -> Error {
    Error::new(message!("{} cannot be used with a table in chunks", option))
        .cure(message!("leave it out, or raise {} and give the whole table", Key::MaxMemory))
}

/// The main score, and the one that tuning goes by.
fn metrics(study: &Study, kind: &TargetKind) -> Result<(Metric, Metric)> {
    let checked =
        |metric: Metric, option: Key| match study.outcome.as_ref().and_then(|all| metric.function(all)) {
            Some(_) => Ok(metric),
            None => metric.checked_for(option, kind, &study.spec),
        };
    let main = checked(study.metric.unwrap_or(Metric::usual(kind)), Key::Metric)?;
    let tuning = study.tune_metric.unwrap_or(Metric::for_tuning(kind, &study.spec, main));
    Ok((main, checked(tuning, Key::TuneMetric)?))
}
