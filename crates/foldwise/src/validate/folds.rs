//! The fold loop.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::tune::tune;
use super::{Fold, Run, Study};
use crate::kernel::parallel::try_map;
use crate::kernel::random::{Purpose, Random, Seed};
use crate::pipeline::{Applied, Fitted, Parameters, Predictions, Prefix};
use crate::score::Metric;
use crate::shift::Reference;
use crate::split::{Design, Groups, Split, classes_left, training_rows};
use crate::summary::{Blocks, Summary, Tails};
use crate::table::{Outcome, Table};
use crate::training::{Cohort, Folds, Training};
use crate::warning::{Code, Finding, Warning, gather};
use crate::words::{counted, listed, quoted};
use crate::{Error, Result};

/// A study made ready: rows with no outcome are gone, and shared work is done.
pub(crate) struct Job<'a> {
    pub(super) study: &'a Study,
    /// The features as they were given.
    pub(super) input: Table,
    prefix: Prefix,
    pub(crate) cohort: Cohort,
    pub(super) outcome: Option<Outcome>,
    pub(super) design: Design,
    pub(super) groups: Groups,
    warnings: Vec<Warning>,
    done: AtomicUsize,
    total: AtomicUsize,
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
        return Err(Error::new("no row has a value for the target").cure("check --target"));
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
        if let Some(model) = &study.spec.model {
            let no_target = || Error::new("a model needs a target").cure("give --target, or --model none");
            let classes = outcome.as_ref().ok_or_else(no_target)?.classes();
            model.method.check_target(classes).map_err(|error| study.spec.blame_model(error))?;
        }
        let groups = design.groups_in(&table)?;
        let (prefix, shared) = Prefix::new(&study.spec, &table)?;
        let cohort = Cohort::new(&shared, outcome.clone(), prefix.sorts())?;
        Ok(Self {
            study,
            input: table,
            prefix,
            cohort,
            outcome,
            design,
            groups,
            warnings,
            done: 0.into(),
            total: 0.into(),
        })
    }

    /// The split of each repeat. None leaves a single class to train on.
    pub fn splits(&self) -> Result<Vec<Split>> {
        let splits = self.design.splits(self.cohort.table(), self.outcome.as_ref(), &self.groups)?;
        let Some((outcome, classes)) =
            self.outcome.as_ref().and_then(|outcome| Some((outcome, outcome.classes()?)))
        else {
            return Ok(splits);
        };
        let counts = outcome.class_counts();
        for (repeat, split) in splits.iter().enumerate() {
            for (fold, held_out) in split.held_out.iter().enumerate() {
                if let [only] = classes_left(&counts, outcome, held_out)[..] {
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

    /// Tunes and fits the pipeline for one fold. Returns the inner folds too.
    pub fn fit_fold(
        &self,
        folds: &Folds<'_>,
        split: &Split,
        repeat: usize,
        fold: usize,
    ) -> Result<(Fitted, Split)> {
        let groups = || self.groups.take(&training_rows(&split.held_out[fold], self.cohort.table().rows()));
        self.fit(&folds.training(fold), groups, [repeat + 1, fold + 1])
    }

    /// Tunes and fits the pipeline, with the random streams of `place`: a repeat and a fold.
    pub fn fit(
        &self,
        training: &Training,
        groups: impl FnOnce() -> Groups,
        place: [usize; 2],
    ) -> Result<(Fitted, Split)> {
        let training = &training.seeded(Seed::new(self.design.seed, Purpose::Fit, place));
        let (mut choice, mut inner) = Default::default();
        if self.prefix.spec.places() > 1 {
            let (wanted, mut random) =
                (self.design.inner_folds, Random::new(self.design.seed, Purpose::InnerFolds, place));
            inner = Split::inner(training.outcome()?, &groups(), wanted, &mut random);
            choice = tune(&self.prefix, training, &inner, wanted, &|| self.tick(1))?;
            self.tick(wanted.min(self.cohort.table().rows()) - inner.len());
        }
        let fitted = self.prefix.fit(training, choice)?;
        self.tick(1);
        Ok((fitted, inner))
    }

    fn expect(&self, fits: usize) {
        let inner = if self.prefix.spec.places() > 1 {
            self.design.inner_folds.min(self.cohort.table().rows())
        } else {
            0
        };
        self.total.store(fits * (1 + inner), Ordering::Relaxed);
        self.tick(0);
    }

    fn tick(&self, fits: usize) {
        if let Some(report) = &self.study.progress {
            report(self.done.fetch_add(fits, Ordering::Relaxed) + fits, self.total.load(Ordering::Relaxed));
        }
    }

    /// Does `work` on each fold of one repeat, in parallel.
    fn each_fold<T: Send>(
        &self,
        splits: &[Split],
        repeat: usize,
        work: impl Fn(&Folds<'_>, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let folds = self.cohort.folds(&splits[repeat]);
        try_map(splits[repeat].len(), |fold| {
            work(&folds, fold).map_err(|error| error.at(place(splits, repeat, fold)))
        })
    }

    pub(super) fn fold_parameters(&self) -> Result<Vec<Parameters>> {
        let (splits, mut all) = (self.splits()?, Vec::new());
        self.expect(splits.iter().map(Split::len).sum());
        for (repeat, split) in splits.iter().enumerate() {
            let learn =
                |folds: &Folds<'_>, fold| Ok(self.fit_fold(folds, split, repeat, fold)?.0.parameters());
            all.extend(self.each_fold(&splits, repeat, learn)?);
        }
        Ok(all)
    }

    pub(super) fn cross_validate(&self) -> Result<Run> {
        let (Some(outcome), true) = (&self.outcome, self.prefix.spec.has_model()) else {
            return Err(
                Error::new("cross-validation needs a model").cure("give --model, such as --model ridge")
            );
        };
        let metric = Metric::main(self.study.metric, outcome.classes())?;
        let (splits, table) = (self.splits()?, self.cohort.table());
        let count = splits.iter().map(Split::len).sum();
        self.expect(count);

        let mut results = Vec::new();
        for (repeat, split) in splits.iter().enumerate() {
            let tails = self.study.checks.then(|| Blocks::<Tails>::new(table, &split.held_out));
            results.extend(self.each_fold(&splits, repeat, |folds, fold| {
                let (fitted, inner) = self.fit_fold(folds, split, repeat, fold)?;
                let held_out = folds.held_out(fold);
                let (predicted, mut findings) = fitted.predict_held_out(&held_out)?;
                findings.extend(fitted.findings());
                if let Some(tails) = &tails {
                    let (training, units) =
                        (folds.training(fold), self.groups.take(&split.held_out[fold]).count());
                    let reference = Reference::new(
                        training.table(),
                        &training.moments(),
                        &tails.training(fold),
                        self.groups.count() - units,
                    );
                    findings.extend(reference.compare(&held_out, Some(units), count));
                }
                Ok(Fold {
                    repeat: repeat + 1,
                    name: split.name(fold),
                    held_out: split.held_out[fold].clone(),
                    rows: table.rows(),
                    inner,
                    predictions: Predictions::new(predicted, outcome.shared_classes()),
                    baseline: fitted.baseline()?.to_vec(),
                    parameters: fitted.parameters(),
                    findings,
                })
            })?);
        }
        let mut warnings = gather(results.iter().map(|fold| fold.findings.as_slice()));
        if let Some(small) = self.small_classes(outcome, &splits) {
            warnings.retain(|warning| warning.code != Code::SmallClass);
            warnings.push(small);
        }
        warnings.extend(self.warnings.iter().cloned());
        Ok(Run::new(self, outcome, results, metric, warnings))
    }

    /// Warns of classes too small to be in every fold, or absent from some training set.
    fn small_classes(&self, outcome: &Outcome, splits: &[Split]) -> Option<Warning> {
        let (names, sizes, counts) =
            (outcome.classes()?.names(), self.groups.per_class(outcome), outcome.class_counts());
        let folds = if self.design.is_shuffled() { splits[0].len() } else { 0 };
        let mut is_small: Vec<bool> = sizes.iter().map(|&size| size < folds).collect();
        for held_out in splits.iter().flat_map(|split| &split.held_out) {
            let left = classes_left(&counts, outcome, held_out);
            (0..names.len()).for_each(|class| is_small[class] |= left.binary_search(&class).is_err());
        }
        let small: Vec<usize> = (0..names.len()).filter(|&class| is_small[class]).collect();
        let fewest = counted(
            small.iter().map(|&class| sizes[class]).min()?,
            if self.design.is_grouped() { "group" } else { "row" },
        );
        let message = format!(
            "Some folds lack {} among their training or held-out rows; the smallest class has {fewest}. \
             Use fewer folds, merge rare classes or add rows.",
            listed(small.iter().map(|&class| &names[class]), 3)
        );
        Some(Warning::new(Code::SmallClass, message))
    }

    pub(super) fn fit_whole(&self) -> Result<Applied<Fitted>> {
        self.expect(1);
        let training = self.cohort.whole();
        let (fitted, _) = self.fit(&training, || self.groups.clone(), [0, 0])?;
        let shift = self.study.checks.then(|| {
            Reference::new(
                training.table(),
                &training.moments(),
                &Tails::of(training.table()),
                self.groups.count(),
            )
        });
        let findings: Vec<Finding> = fitted.findings();
        let mut applied = Applied::new(fitted.watching(shift), &findings);
        applied.warnings.extend(self.warnings.iter().cloned());
        applied.warnings.sort_by_key(|warning| warning.code);
        Ok(applied)
    }
}

/// Names a fold for a message.
fn place(splits: &[Split], repeat: usize, fold: usize) -> String {
    let fold = format!("fold {}", splits[repeat].name(fold));
    if splits.len() > 1 { format!("repeat {}, {fold}", repeat + 1) } else { fold }
}
