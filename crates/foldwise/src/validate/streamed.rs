//! The fold loop and the search, for a table in chunks. They choose as those for a table in memory do.

use std::sync::Arc;

use super::cv::Judged;
use super::fold::{Fold, place};
use super::job::{Fit, Job};
use super::tune::Losses;
use super::tuning::Winner;
use crate::checks::{self, Evidence};
use crate::chunks::{Chunks, Lane, Marks, Rounds};
use crate::message::Key;
use crate::model::Gives;
use crate::pipeline::{Choice, Fitted, Predictions, Slot, Spec, chosen};
use crate::shift::Reference;
use crate::split::{Design, Groups, Layout, Split};
use crate::step::Step;
use crate::table::Table;
use crate::training::Training;
use crate::warning::{Finding, Warning};
use crate::words::{quoted, thousands};
use crate::{Error, Result};

/// Every fold takes its own summary of every chunk.
const MOST_FOLDS: usize = 1_000;
/// The checks on features look at a sample of at most these sizes.
const SAMPLE_ROWS: usize = 4_000;
const SAMPLE_CELLS: usize = 500_000;

impl Spec {
    /// The first step or model that must have all its rows in memory, in the grammar.
    pub(crate) fn needs_memory(&self) -> Option<String> {
        let mut steps = self.steps.iter().flat_map(Slot::filled);
        let step = steps.find(|step| step.method.traits().learns && !step.method.traits().streams);
        let model = self.models().find(|model| model.method.objective().is_none());
        let model =
            model.map(
                |model| {
                    if self.is_foreign() { self.model() } else { model.settings.write(model.name, false) }
                },
            );
        step.map(|step| step.settings.write(step.name, false)).or(model)
    }

    pub(super) fn check_streams(&self) -> Result<()> {
        let Some(name) = self.needs_memory() else { return Ok(()) };
        Err(Error::new(format!("{} cannot learn from a table in chunks", quoted(&name))).cure(
            "keep to row-local steps, scalers, impute, onehot and select, with ridge, linear or logistic",
        ))
    }
}

struct Streamed<'a> {
    job: &'a Job<'a>,
    rounds: &'a Rounds<'a>,
}

impl Job<'_> {
    fn stream<T>(&self, chunks: &dyn Chunks, work: impl AsyncFnOnce(Streamed<'_>) -> Result<T>) -> Result<T> {
        let rounds =
            Rounds::new(chunks, self.cohort.table(), self.outcome.as_ref(), self.setup.prefix.chain.len());
        rounds.run(work(Streamed { job: self, rounds: &rounds }))
    }

    /// Fits and predicts every fold. With `checks`, also gives the warnings about the features.
    pub(super) fn streamed_folds(
        &self,
        chunks: &dyn Chunks,
        splits: &[Arc<Split>],
        checks: bool,
    ) -> Result<(Vec<Fold<Judged>>, Vec<Warning>)> {
        if splits[0].len() > MOST_FOLDS {
            return Err(Error::new(format!(
                "a table in chunks is past the limit of {} folds",
                thousands(MOST_FOLDS)
            ))
            .cure(message!(
                "give {} or 10: with so many rows, more would change nothing",
                Key::Folds.set(5)
            )));
        }
        self.stream(chunks, async |streamed| {
            let (sample, mut all) = (streamed.sample(checks).await?, Vec::new());
            for (repeat, split) in splits.iter().enumerate() {
                let (streamed, sample) = (&streamed, sample.as_ref().filter(|_| repeat == 0));
                let one = async |fold: usize| {
                    let judged = streamed.fold(split, [repeat, fold], sample.map(|(table, _)| table)).await;
                    judged.map_err(|error| error.at(place(splits, repeat, fold)))
                };
                all.extend(Rounds::all((0..split.len()).map(&one)).await?);
            }
            Ok((all, sample.map_or(Vec::new(), |(_, warnings)| warnings)))
        })
    }

    /// The fit on all rows, what it found, and the warnings about the features.
    pub(super) fn streamed_whole(&self, chunks: &dyn Chunks) -> Result<(Fitted, Vec<Finding>, Vec<Warning>)> {
        self.stream(chunks, async |streamed| {
            let (table, sample) = (self.cohort.table(), streamed.sample(self.study.checks).await?);
            let marks = Arc::new(Marks::new(&(0..table.rows()).collect::<Vec<_>>()));
            let (fitted, ..) = streamed.fit(marks.clone(), |_| Layout::clone(&self.layout), [0, 0]).await?;
            let mut findings = fitted.findings();
            let Some((sample, warnings)) = sample else { return Ok((fitted, findings, Vec::new())) };
            findings.extend(checks::of_fit(&fitted, &Training::plain(sample, None))?);
            let (lane, groups) = (streamed.lane(marks), self.layout.groups.count());
            let (moments, tails) = (lane.moments().await?, lane.tails().await?);
            let shift = Reference::new(lane.output.columns(), table.origins(), &moments, &tails, groups);
            Ok((fitted.watching(shift, None), findings, warnings))
        })
    }
}

impl<'a> Streamed<'a> {
    fn lane(&self, marks: Arc<Marks>) -> Lane<'a> {
        Lane::new(self.rounds, marks, &self.job.setup.prefix, &self.job.setup.after_prefix)
    }

    /// If they are `wanted`, some rows from across the table after the leading steps, and what the checks make of them.
    async fn sample(&self, wanted: bool) -> Result<Option<(Table, Vec<Warning>)>> {
        if !wanted {
            return Ok(None);
        }
        let most = (SAMPLE_CELLS / self.job.setup.features.max(1)).clamp(100, SAMPLE_ROWS);
        let rows = self.job.cohort.table().some_rows(most);
        let table = self.lane(Arc::new(Marks::new(&rows))).table().await?;
        let outcome = self.job.outcome.as_ref().map(|outcome| outcome.take(&rows));
        let (design, groups) = (&Design::default(), &Groups::singletons(rows.len()));
        let warnings =
            Evidence { table: &table, outcome: outcome.as_ref(), design, groups, splits: &[] }.of_features();
        Ok(Some((table, warnings)))
    }

    async fn fold(
        &self,
        split: &Arc<Split>,
        [repeat, fold]: [usize; 2],
        sample: Option<&Table>,
    ) -> Result<Fold<Judged>> {
        let (job, rows) = (self.job, self.job.cohort.table().rows());
        let marks = Arc::new(Marks::new(&split.training(fold, rows)));
        let (fitted, fit, lane) =
            self.fit(marks, |rows| job.layout.take(rows), [repeat + 1, fold + 1]).await?;
        let (head, held_out) = (fitted.head()?, Arc::new(Marks::new(&split.held_out[fold])));
        let (mut values, mut findings) = lane.predict(&held_out, std::slice::from_ref(head)).await?;
        findings.extend(fitted.findings());
        if let Some(sample) = sample.filter(|_| fold + 2 >= split.len()) {
            findings.extend(checks::of_fit(&fitted, &Training::plain(sample.clone(), None))?);
        }
        let predictions = Predictions::new(values.swap_remove(0), head.kind.clone(), Gives::Probabilities);
        let judged = Judged {
            predicted: (predictions, head.baseline.clone()),
            winner: Winner::new(&job.study.spec, &fitted, &fit.choice),
            usage: fitted.usage(),
        };
        Ok(Fold::new((split, [repeat, fold], rows), fitted.parameters(), judged, fit.inner, findings))
    }

    /// Tunes and fits the pipeline on some rows, with the random streams of `place`.
    async fn fit(
        &self,
        marks: Arc<Marks>,
        layout: impl FnOnce(&[usize]) -> Layout,
        place: [usize; 2],
    ) -> Result<(Fitted, Fit, Lane<'a>)> {
        let (job, prefix) = (self.job, &self.job.setup.prefix);
        let mut fit = Fit { inner: Split::default(), choice: prefix.spec.choice(0, 0) };
        if let Some(outcome) = job.outcome.as_ref().filter(|_| prefix.spec.is_tuned()) {
            let sides: Vec<[Arc<Marks>; 2]> = {
                let rows = marks.rows();
                fit.inner = job.inner_split(&layout(&rows), &outcome.take(&rows), place);
                let among = |some: &[usize]| {
                    Arc::new(Marks::new(&some.iter().map(|&at| rows[at]).collect::<Vec<_>>()))
                };
                let sides =
                    |fold| [among(&fit.inner.training(fold, rows.len())), among(&fit.inner.held_out[fold])];
                (0..fit.inner.len()).map(sides).collect()
            };
            let search = async |fold: usize| {
                self.search(&sides[fold]).await.map_err(|error| error.at(format!("inner fold {}", fold + 1)))
            };
            fit.choice = job.tuner().best(&Rounds::all((0..sides.len()).map(&search)).await?);
            job.setup.progress.tick(job.inner_folds() - fit.inner.len());
        }
        let (lane, choice) = (self.through_steps(marks, &fit.choice).await?, &fit.choice);
        let head = match &prefix.spec.model.options[choice.model] {
            Some(model) => lane.fit(model, choice.place..choice.place + 1).await?.pop(),
            None => None,
        };
        job.setup.progress.tick(1);
        let fitted = prefix.finish(lane.chain.clone(), lane.output.columns(), head, lane.rows(), choice);
        Ok((fitted, fit, lane))
    }

    /// Some training rows after the steps of one candidate.
    async fn through_steps(&self, marks: Arc<Marks>, choice: &Choice) -> Result<Lane<'a>> {
        let (mut lane, spec) = (self.lane(marks), &self.job.setup.prefix.spec);
        if let Some(outcome) = &self.job.outcome {
            lane.teach(outcome, chosen(&spec.target, &choice.target))?;
        }
        for step in chosen::<dyn Step>(&spec.steps, &choice.steps).skip(lane.chain.len()) {
            lane.learn(step).await?;
        }
        Ok(lane)
    }

    /// The losses on one inner fold. Candidates with a common prefix ask the same, and share the answers.
    async fn search(&self, [training, held_out]: &[Arc<Marks>; 2]) -> Result<Losses> {
        let (job, spec, outcome) = (self.job, &self.job.setup.prefix.spec, self.job.target()?);
        // A list that grows by doubling can take twice its length.
        let each = 2 * size_of::<f64>() * held_out.count() * outcome.class_counts().len().max(1);
        let one = async |candidate: usize| {
            let lane = self.through_steps(training.clone(), &spec.choice(candidate, 0)).await?;
            let (Some(model), mut losses) = (spec.model_of(candidate), Vec::new()) else {
                return Ok(Vec::new());
            };
            for heads in
                lane.fit(model, 0..model.method.places()).await?.chunks((self.rounds.room() / each).max(1))
            {
                let _room = self.rounds.reserve(each * heads.len(), "an inner fold's predictions").await?;
                let (predicted, truth) =
                    (lane.predict(held_out, heads).await?.0, outcome.take(&held_out.rows()));
                losses.extend(predicted.iter().map(|predicted| job.tuner().loss(&truth, predicted)));
            }
            Ok(losses)
        };
        let losses = Rounds::all((0..spec.candidates()).map(&one)).await;
        job.setup.progress.tick(1);
        losses
    }
}
