//! Steps that are fitted once on all rows, and then pose as steps that learn nothing.

use std::sync::Arc;

use crate::Result;
use crate::catalog::Configured;
use crate::kernel::parallel::run_now;
use crate::learned::Learned;
use crate::pipeline::{Chain, Choice, Slot, Spec, Stage};
use crate::split::{Design, FitId};
use crate::step::{Batched, Plan, Resample, Step, Traits};
use crate::table::{Columns, Table};
use crate::training::{Cohort, Training};
use crate::validate::{Job, Study};

struct Frozen {
    step: Arc<dyn Step>,
    learned: Learned,
}

impl Step for Frozen {
    fn traits(&self) -> Traits {
        Traits { learns: false, sorts: false, ..self.step.traits() }
    }

    fn covariates(&self) -> &[String] {
        self.step.covariates()
    }

    fn batched(&self) -> Option<&dyn Batched> {
        self.step.batched()
    }

    fn resampling(&self) -> Option<&dyn Resample> {
        self.step.resampling()
    }

    fn learn(&self, _: &Training) -> Result<Learned> {
        Ok(self.learned.clone())
    }

    fn plan(&self, learned: &Learned, columns: &Columns) -> Result<Plan> {
        self.step.plan(learned, columns)
    }
}

/// A slot for each of some others, which holds its frozen pick, or nothing if that was `none`.
type FrozenSlots = Vec<Option<Slot<dyn Step>>>;

/// The slots for the target and for the features, with these picks fitted on all rows.
fn freeze(job: &Job<'_>, choice: &Choice) -> Result<[FrozenSlots; 2]> {
    let spec = &job.study.spec;
    // Steps on the target are kept by a model, and this one costs nothing.
    let spec = Spec { model: Spec::parse("none", "baseline")?.model, ..spec.clone() };
    let prefix = job.setup.prefix.with_spec(spec.clone());
    let choice = Choice { model: 0, place: 0, inner: None, ..choice.clone() };
    let fitted = run_now(prefix.fit(&job.cohort.whole().seeded(job.seed(FitId::Final)), &choice))?;
    let mut stages = fitted.all_stages().map(|Stage { step, learned, .. }| {
        let method: Arc<dyn Step> = Arc::new(Frozen { step: step.method.clone(), learned: learned.clone() });
        Slot::of(Some(Configured { method, ..step.clone() }))
    });
    let mut of = |slots: &[Slot<dyn Step>], picks: &[usize]| -> FrozenSlots {
        slots
            .iter()
            .zip(picks)
            .map(|(slot, &pick)| slot.options[pick].as_ref().and_then(|_| stages.next()))
            .collect()
    };
    Ok([of(&spec.target, &choice.target), of(&spec.steps, &choice.steps)])
}

/// The study with this pipeline, whose first steps are `frozen`. If one of those resamples, it does so once and for all,
/// and the folds then divide the resampled table.
fn leaky(job: &Job<'_>, spec: Spec, frozen: usize) -> Result<Study> {
    let resamples = |slot: &Slot<dyn Step>| slot.filled().any(|step| step.method.resampling().is_some());
    let Some(last) = spec.steps[..frozen].iter().rposition(resamples) else {
        return Ok(Study { design: suiting(&spec, job.study.design.clone()), spec, ..job.study.clone() });
    };
    let all = on_all_rows(job, &spec, last + 1)?;
    let (fields, cells) = (all.table().fields().cloned().collect(), all.table().to_matrix()?.into_cells());
    let table = Table::from_rows(fields, all.table().rows(), cells)?;
    with_rows(job, Spec { steps: spec.steps[last + 1..].to_vec(), ..spec }, &all, table)
}

/// The design without its reference rows, if the steps that are left correct for no batch.
fn suiting(spec: &Spec, mut design: Design) -> Design {
    design.reference_rows = design.reference_rows.filter(|_| !spec.batch_columns().is_empty());
    design
}

/// All rows, after the first `count` steps.
pub(super) fn on_all_rows(job: &Job<'_>, spec: &Spec, count: usize) -> Result<Training> {
    let input = &job.setup.input;
    let mut chain = Chain::new(input.columns().clone(), "").reserving(spec.covariates());
    let all = Cohort::new(input, job.rows().clone(), false)?.plain().seeded(job.seed(FitId::Final));
    spec.steps[..count].iter().flat_map(Slot::filled).try_fold(all, |all, step| chain.extend(step, &all))
}

/// The study of `all` those rows, with this `table` for their features.
pub(super) fn with_rows(job: &Job<'_>, spec: Spec, all: &Training, table: Table) -> Result<Study> {
    let design = suiting(&spec, job.design.take(&all.table().positions_in(&job.setup.input)));
    Ok(Study {
        table,
        outcome: all.rows().outcome.clone(),
        // The usual number of repeats depends on the number of rows.
        design: if design.is_shuffled() { design.repeats(job.splits()?.len()) } else { design },
        spec,
        ..job.study.clone()
    })
}

/// The same with any choice among steps made on all rows.
fn freeze_best(job: &Job<'_>) -> Result<[FrozenSlots; 2]> {
    let spec = &job.study.spec;
    match spec.target.iter().chain(&spec.steps).any(Slot::is_choice) {
        true => freeze(job, &job.fit_in_memory(&job.cohort.whole(), None)?.choice),
        false => freeze(job, &spec.choice(0, 0)),
    }
}

/// The pipeline with every step on the features chosen and fitted on all rows.
pub(super) fn frozen(job: &Job<'_>) -> Result<Spec> {
    let [_, steps] = freeze_best(job)?;
    Ok(Spec { steps: steps.into_iter().flatten().collect(), ..job.study.spec.clone() })
}

/// For each step that learns, its name and the study in which it and those before it have seen
/// all rows. A choice among them is made on all rows too.
pub(super) fn prefixes(job: &Job<'_>) -> Vec<(String, Result<Study>)> {
    let spec = &job.study.spec;
    let frozen = freeze_best(job);
    let leaky_up_to = |side: usize, slots: &[Slot<dyn Step>], at: usize| -> Result<Vec<Slot<dyn Step>>> {
        let frozen = &frozen.as_ref().map_err(Clone::clone)?[side];
        Ok(frozen[..=at].iter().flatten().chain(&slots[at + 1..]).cloned().collect())
    };
    let on_target = learning(&spec.target).map(|(at, name)| {
        (
            format!("target:{name}"),
            leaky_up_to(0, &spec.target, at)
                .and_then(|target| leaky(job, Spec { target, ..spec.clone() }, 0)),
        )
    });
    let on_features = learning(&spec.steps).map(|(at, name)| {
        let study = |steps: Vec<_>| {
            let frozen = steps.len() - spec.steps[at + 1..].len();
            leaky(job, Spec { steps, ..spec.clone() }, frozen)
        };
        (name, leaky_up_to(1, &spec.steps, at).and_then(study))
    });
    on_target.chain(on_features).collect()
}

/// The position and name of each slot that learns.
fn learning(slots: &[Slot<dyn Step>]) -> impl Iterator<Item = (usize, String)> {
    let learning = (0..slots.len()).filter(|&at| slots[at].filled().any(|step| step.method.traits().learns));
    learning.map(move |at| {
        let own = name(&slots[at]);
        let earlier = slots[..at].iter().filter(|slot| name(slot) == own).count();
        (at, if earlier == 0 { own } else { format!("{own}#{}", earlier + 1) })
    })
}

/// `select` for any of its settings, and `zscore|robust` for a choice of steps.
fn name(slot: &Slot<dyn Step>) -> String {
    let mut names: Vec<&str> = Vec::new();
    for option in &slot.options {
        // Beside a step that corrects for batches, `none` has become one that only takes their column out.
        let is_stand_in = |step: &&Configured<dyn Step>| {
            step.settings.optional_flag("adjust") == Some(false)
                && slot.filled().any(|other| other.method.batched().is_some())
                && slot.is_choice()
        };
        let name = option.as_ref().filter(|step| !is_stand_in(step)).map_or("none", Configured::short_name);
        names.extend((!names.contains(&name)).then_some(name));
    }
    names.join("|")
}

/// The study with every step fitted on all rows, for each combination of steps.
pub(super) fn wholes<'a>(job: &'a Job<'_>) -> impl Iterator<Item = Result<Study>> + 'a {
    let spec = &job.study.spec;
    (0..spec.candidates()).step_by(spec.model.options.len()).map(move |candidate| {
        let [target, steps]: [Vec<_>; 2] =
            freeze(job, &spec.choice(candidate, 0))?.map(|slots| slots.into_iter().flatten().collect());
        let frozen = steps.len();
        leaky(job, Spec { target, steps, ..spec.clone() }, frozen)
    })
}
