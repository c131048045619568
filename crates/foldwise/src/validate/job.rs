//! A study made ready, and the tuning and fitting of one training set.

use std::sync::Arc;

use super::Study;
use super::fold::place;
use super::progress::Progress;
use super::tune::Tuner;
use crate::checks::{self, Evidence};
use crate::kernel::random::{Purpose, Random, Seed};
use crate::message::Key;

use crate::pipeline::{Applied, Choice, Fitted, Prefix, Spec, blame_model};
use crate::score::Metric;
use crate::shift::Reference;
use crate::split::{Design, Layout, Split};
use crate::summary::{Summary, Tails};
use crate::table::{Outcome, Table, TargetKind, Threshold};
use crate::training::{Cohort, Folds, Training};
use crate::warning::{Code, Finding, Warning};
use crate::words::{counted, listed, quoted};
use crate::{Error, Result};

/// A study made ready: rows with no outcome are gone, and shared work is done.
pub(crate) struct Job<'a> {
    pub study: &'a Study,
    pub setup: Arc<Setup>,
    pub cohort: Cohort,
    pub outcome: Option<Outcome>,
    pub design: Design,
    pub layout: Arc<Layout>,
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

/// How one training set was tuned.
pub(crate) struct Fit {
    pub inner: Split,
    pub choice: Choice,
}

/// Leaves out the rows whose outcome is missing. Returns the others, and a warning if there were any.
pub(super) fn rows_with_outcome(table: &Table, outcome: &Outcome) -> Result<(Vec<usize>, Option<Warning>)> {
    if outcome.values().len() != table.rows() {
        let (outcomes, rows) = (counted(outcome.values().len(), "outcome"), counted(table.rows(), "row"));
        return Err(Error::new(format!("there are {outcomes} for {rows}")).cure("give one outcome a row"));
    }
    let (kept, missing): (Vec<usize>, Vec<usize>) =
        (0..table.rows()).partition(|&row| !outcome.values()[row].is_nan());
    if kept.is_empty() {
        return Err(Error::new("no row has a value for the target").cure(message!("check {}", Key::Target)));
    }
    let warning = (!missing.is_empty()).then(|| {
        let (count, ids) =
            (counted(missing.len(), "row"), listed(missing.iter().map(|&row| table.id(row)), 3));
        Warning::new(
            Code::MissingTarget,
            format!("Left out {count} with no target ({ids}). Fill it in to use them."),
        )
    });
    Ok((kept, warning))
}

impl<'a> Job<'a> {
    pub fn new(study: &'a Study) -> Result<Self> {
        let (mut table, mut design, mut outcome) =
            (study.table.clone(), study.design.clone(), study.outcome.clone());
        design.check(table.rows())?;
        if table.rows() == 0 {
            return Err(
                Error::new("the table has no rows").cure("give a table with at least one row of data")
            );
        }
        let mut warnings = Vec::new();
        if let Some(given) = &study.outcome
            && let (kept, Some(warning)) = rows_with_outcome(&table, given)?
        {
            (table, design, outcome) = (table.take(&kept), design.take(&kept), Some(given.take(&kept)));
            warnings.push(warning);
        }
        let kind = outcome.as_ref().map(Outcome::kind);
        check(&study.spec, kind, study.threshold)?;
        let (metric, tune_metric) = metrics(study, kind.unwrap_or(&TargetKind::Numbers))?;
        let layout = Arc::new(design.layout(&table)?);
        let features = match &study.chunks {
            Some(chunks) => {
                study.spec.check_streams().and_then(|()| Table::from_rows(chunks.fields(), 0, []))?
            }
            None => table.clone(),
        };
        let (prefix, shared) = Prefix::new(&study.spec, &features, study.threshold)?;
        let cohort = match study.chunks {
            Some(_) => Cohort::new(&table, outcome.clone(), false)?,
            None => Cohort::new(&shared, outcome.clone(), prefix.sorts())?,
        };
        let setup = Arc::new(Setup {
            input: table,
            features: features.width(),
            prefix,
            after_prefix: shared.take(&[]).copied()?,
            metric,
            tune_metric,
            warnings,
            progress: Progress::new(study.progress.clone()),
        });
        Ok(Self { study, setup, cohort, outcome, design, layout })
    }

    /// The same job with other outcomes and another seed.
    pub(super) fn relabelled(&self, outcome: Outcome, seed: u64) -> Self {
        Self {
            study: self.study,
            setup: self.setup.clone(),
            cohort: self.cohort.relabelled(outcome.clone()),
            outcome: Some(outcome),
            design: self.design.clone().seed(seed),
            layout: self.layout.clone(),
        }
    }

    /// The split of each repeat. None leaves a single class to train on.
    pub fn splits(&self) -> Result<Vec<Arc<Split>>> {
        let splits = self.design.splits(self.cohort.table(), self.outcome.as_ref(), &self.layout)?;
        let splits: Vec<_> = splits.into_iter().map(Arc::new).collect();
        let Some((outcome, classes)) =
            self.outcome.as_ref().and_then(|outcome| Some((outcome, outcome.classes()?)))
        else {
            return Ok(splits);
        };
        let counts = outcome.class_counts();
        for (repeat, split) in splits.iter().enumerate() {
            for fold in 0..split.len() {
                if let [only] = split.training_classes(fold, outcome, &counts)[..] {
                    return Err(Error::new(format!(
                        "the training rows hold a single class, {}",
                        quoted(&classes.names()[only])
                    ))
                    .cure(
                        "add rows of the other classes, or choose a design that spreads them over the folds",
                    )
                    .at(place(&splits, repeat, fold)));
                }
            }
        }
        Ok(splits)
    }

    /// The splits, once it is known that their fits are affordable. They will be run this many `times`.
    pub fn plan(&self, times: usize) -> Result<Vec<Arc<Split>>> {
        let (splits, rows) = (self.splits()?, self.cohort.table().rows());
        let sizes =
            splits.iter().flat_map(|split| (0..split.len()).map(|fold| split.training_size(fold, rows)));
        self.begin(sizes.clone().count() * times, sizes.max().unwrap_or(0))?;
        Ok(splits)
    }

    fn begin(&self, training_sets: usize, most_rows: usize) -> Result<()> {
        for model in self.study.spec.models() {
            model.method.check_cost(self.cohort.table(), most_rows).map_err(blame_model(model.name))?;
        }
        self.setup.progress.expect(training_sets * (1 + self.inner_folds()));
        Ok(())
    }

    /// The most inner folds that a training set can have.
    pub(super) fn inner_folds(&self) -> usize {
        if self.study.spec.is_tuned() { self.design.inner_folds.min(self.cohort.table().rows()) } else { 0 }
    }

    /// Tunes and fits the pipeline for one fold.
    pub fn fit_fold(
        &self,
        folds: &Folds<'_>,
        split: &Split,
        repeat: usize,
        fold: usize,
    ) -> Result<(Fitted, Fit)> {
        let layout = || self.layout.take(&split.training(fold, self.cohort.table().rows()));
        self.fit(&folds.training(fold), layout, [repeat + 1, fold + 1])
    }

    /// Tunes and fits the pipeline, with the random streams of `place`: a repeat and a fold.
    pub fn fit(
        &self,
        training: &Training,
        layout: impl FnOnce() -> Layout,
        place: [usize; 2],
    ) -> Result<(Fitted, Fit)> {
        let Setup { prefix, progress, .. } = &*self.setup;
        let training = &self.seeded(training, place);
        let mut fit = Fit { inner: Split::default(), choice: prefix.spec.choice(0, 0) };
        if prefix.spec.is_tuned() {
            fit.inner = self.inner_split(&layout(), training.outcome()?, place);
            fit.choice = self.tuner().choose(training, &fit.inner)?;
            progress.tick(self.inner_folds() - fit.inner.len());
        }
        let fitted = prefix.fit(training, &fit.choice)?;
        progress.tick(1);
        Ok((fitted, fit))
    }

    /// The inner folds of the training set at `place`, which has this layout and these outcomes.
    pub(super) fn inner_split(&self, layout: &Layout, outcome: &Outcome, place: [usize; 2]) -> Split {
        layout.inner_folds(
            outcome,
            self.design.inner_folds,
            &mut Random::new(self.design.seed, Purpose::InnerFolds, place),
        )
    }

    pub(super) fn tuner(&self) -> Tuner<'_> {
        let Setup { prefix, progress, tune_metric, .. } = &*self.setup;
        Tuner { prefix, metric: *tune_metric, wanted: self.design.inner_folds, progress }
    }

    /// The training rows, with the random streams of a repeat and a fold.
    pub fn seeded(&self, training: &Training, place: [usize; 2]) -> Training {
        training.seeded(Seed::new(self.design.seed, Purpose::Fit, place))
    }

    pub(super) fn fit_whole(&self) -> Result<Applied<Fitted>> {
        self.begin(1, self.cohort.table().rows())?;
        let (fitted, findings, of_sample) = match &self.study.chunks {
            Some(chunks) => self.streamed_whole(&**chunks)?,
            None => self.whole_in_memory().map(|(fitted, findings)| (fitted, findings, Vec::new()))?,
        };
        let mut applied = Applied::new(fitted, findings, None);
        applied.warnings.extend(of_sample.into_iter().chain(self.study_warnings(&[])));
        applied.warnings.sort_by_key(|warning| warning.code);
        Ok(applied)
    }

    fn whole_in_memory(&self) -> Result<(Fitted, Vec<Finding>)> {
        let training = self.cohort.whole();
        let (mut fitted, _) = self.fit(&training, || Layout::clone(&self.layout), [0, 0])?;
        let (mut findings, table) = (fitted.findings(), training.table());
        if self.study.checks {
            findings.extend(checks::of_fit(&fitted, &training)?);
            let (tails, groups) = (Tails::of(table), self.layout.groups.count());
            let shift = Reference::new(table.columns(), table.origins(), &training.moments(), &tails, groups);
            fitted = fitted.watching(shift, Some(&self.setup.input));
        }
        Ok((fitted, findings))
    }

    /// The warnings that belong to no one fit.
    pub(super) fn study_warnings(&self, splits: &[Arc<Split>]) -> Vec<Warning> {
        let (table, outcome, design) = (&self.setup.input, self.outcome.as_ref(), &self.design);
        let evidence = Evidence { table, outcome, design, groups: &self.layout.groups, splits };
        let found = match (self.study.checks, &self.study.chunks) {
            (false, _) => Vec::new(),
            (true, Some(_)) => evidence.of_design(),
            (true, None) => evidence.warnings(),
        };
        [found, self.setup.warnings.clone()].concat()
    }
}

/// Refuses a pipeline that cannot serve the target.
fn check(spec: &Spec, kind: Option<&TargetKind>, threshold: Threshold) -> Result<()> {
    if !spec.has_model() {
        let needs = match spec.target_steps() {
            Some(_) => message!("{} need a model", Key::TargetSteps),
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
    };
    if spec.target_steps().is_some() && !takes_target_steps {
        return Err(Error::new(message!(
            "{} need a numeric target, but this one has classes",
            Key::TargetSteps
        ))
        .cure(message!("leave them out, or give {}", Key::Task.set("regression"))));
    }
    for model in spec.models() {
        let checked = model.method.check_target(kind).and(model.method.gives().check_threshold(threshold));
        checked.map_err(blame_model(model.name))?;
    }
    Ok(())
}

/// The main score, and the one that tuning goes by.
fn metrics(study: &Study, kind: &TargetKind) -> Result<(Metric, Metric)> {
    let gives = study.spec.gives();
    let main = study.metric.unwrap_or(Metric::usual(kind)).checked(Key::Metric, kind, gives)?;
    let tuning = study.tune_metric.unwrap_or(Metric::for_tuning(kind, gives, main));
    Ok((main, tuning.checked(Key::TuneMetric, kind, gives)?))
}
