//! A pipeline as the user asked for it, before anything is learned.

use std::collections::BTreeSet;
use std::fmt;

use super::date_columns::DateColumns;
use super::decision::{Calibration, DecisionRules, ThresholdRule};
use super::slot::{Budget, Slot};
use crate::catalog::{Configured, atom, parse};
use crate::message::Key;
use crate::model::{Gives, MODELS, Model};
use crate::names::matching;
use crate::rules::Rules;
use crate::step::{Inverse, STEPS, Step, TRANSFORMER, Takes};
use crate::table::{Columns, Selector};
use crate::words::{listed, quoted};
use crate::{Error, Result};

/// Steps and a model, checked but not fitted. It cannot be applied to anything.
///
/// Wherever its text has `|`, inner folds choose.
#[derive(Clone)]
pub struct Spec {
    pub(crate) target: Vec<Slot<dyn Step>>,
    pub(crate) steps: Vec<Slot<dyn Step>>,
    pub(crate) model: Slot<dyn Model>,
    pub(crate) decision: DecisionRules,
}

impl Spec {
    /// The steps that run unless others are given.
    pub const DEFAULT_STEPS: &'static str = "impute, onehot, zscore";
    /// The model that runs unless another is given.
    pub const DEFAULT_MODEL: &'static str = "ridge";

    /// Parses steps such as `"log2(offset=1), zscore|robust"` and a model such as `"knn(k=3|9)"`.
    /// Either may be `"none"`.
    pub fn parse(steps: &str, model: &str) -> Result<Self> {
        let budget = &mut Budget::new(1);
        Ok(Self {
            target: Vec::new(),
            decision: DecisionRules::default(),
            steps: within_limit(steps)
                .and_then(|steps| parse_steps(steps, budget))
                .map_err(|error| error.at(Key::Steps))?,
            model: within_limit(model)
                .and_then(|model| parse_model(model, budget))
                .map_err(|error| error.at(Key::Model))?,
        })
    }

    /// Sets steps for a numeric target, such as `"log"`. Each must have an inverse, by which
    /// predictions are mapped back before they are scored.
    pub fn with_target_steps(mut self, steps: &str) -> Result<Self> {
        self.target.clear();
        let target =
            within_limit(steps).and_then(|steps| parse_steps(steps, &mut Budget::new(self.candidates())));
        let check = |slots: Vec<Slot<dyn Step>>| {
            slots.iter().flat_map(Slot::filled).try_for_each(check_for_target)?;
            Ok(slots)
        };
        self.target = target.and_then(check).map_err(|error| error.at(Key::TargetSteps))?;
        Ok(self)
    }

    /// Has each fit recalibrate its model's probabilities, from its inner folds' predictions. A model that gives
    /// decision values then gives probabilities.
    #[must_use]
    pub fn with_calibration(self, calibration: Calibration) -> Self {
        Self { decision: DecisionRules { calibration: Some(calibration), ..self.decision }, ..self }
    }

    /// Has each fit choose where to split two classes, from its inner folds' predictions after any calibration.
    #[must_use]
    pub fn with_threshold_rule(self, rule: ThresholdRule) -> Self {
        Self { decision: DecisionRules { threshold: Some(rule), ..self.decision }, ..self }
    }

    /// The calibration, if there is one.
    pub fn calibration(&self) -> Option<Calibration> {
        self.decision.calibration
    }

    /// The rule by which the threshold is learned, if it is.
    pub fn threshold_rule(&self) -> Option<ThresholdRule> {
        self.decision.threshold
    }

    /// The same steps and models, as these rules have them.
    pub(crate) fn under(mut self, rules: Rules) -> Result<Self> {
        for step in self.target.iter_mut().chain(&mut self.steps).flat_map(|slot| &mut slot.options).flatten()
        {
            *step = STEPS.under(step, rules)?;
        }
        for model in self.model.options.iter_mut().flatten() {
            *model = MODELS.under(model, rules)?;
        }
        Ok(self)
    }

    /// The steps, in the grammar.
    pub fn steps(&self) -> String {
        write(&self.steps)
    }

    /// The steps for the target, in the grammar, if there are any.
    pub fn target_steps(&self) -> Option<String> {
        (!self.target.is_empty()).then(|| write(&self.target))
    }

    /// The model, in the grammar.
    pub fn model(&self) -> String {
        self.model.text.clone()
    }

    /// Whether there is a model after the steps.
    pub fn has_model(&self) -> bool {
        self.models().next().is_some()
    }

    /// The names or globs of the columns that steps take as covariates, as `residualize` does its `by`.
    /// The options of a slot agree on them.
    pub(crate) fn covariates(&self) -> impl Iterator<Item = &str> {
        let firsts = self.steps.iter().filter_map(|slot| slot.filled().next());
        firsts.flat_map(|step| step.method.covariates()).map(String::as_str)
    }

    /// The names of the columns of batches that steps correct for.
    pub(crate) fn batch_columns(&self) -> BTreeSet<&str> {
        self.steps
            .iter()
            .flat_map(Slot::filled)
            .filter_map(|step| Some(step.method.batched()?.column()))
            .collect()
    }

    /// Whether a step may give its training rows other values than new rows would get, or other rows.
    pub(crate) fn reworks_training_rows(&self) -> bool {
        let mut steps = self.steps.iter().flat_map(Slot::filled);
        steps.any(|step| {
            step.method.cross_fitting().is_some()
                || step.method.resampling().is_some()
                || step.name == TRANSFORMER.name
        })
    }

    /// The columns that a step may take as dates.
    pub(crate) fn date_columns(&self) -> DateColumns {
        let steps = self
            .steps
            .iter()
            .flat_map(Slot::filled)
            .filter(|step| step.method.traits().takes == Takes::Dates);
        DateColumns {
            lists: steps.map(|step| step.settings.columns("on").unwrap_or_default().to_vec()).collect(),
            reserved: self.covariates().map(str::to_owned).collect(),
        }
    }

    /// Those of `columns` whose every level gets an indicator, unless a step has dropped them by then.
    pub(crate) fn one_hot_columns(&self, columns: &Columns) -> Vec<usize> {
        let mut waiting: BTreeSet<usize> =
            (0..columns.len()).filter(|&column| columns[column].is_text()).collect();
        self.covariates()
            .flat_map(|name| matching(name, columns.names()))
            .for_each(|column| _ = waiting.remove(&column));
        let mut found = Vec::new();
        let known = self.steps.iter().flat_map(Slot::filled).take_while(|step| step.name != TRANSFORMER.name);
        for step in known.filter(|step| step.method.traits().takes == Takes::Text) {
            let mut taken = step
                .settings
                .columns("on")
                .map_or_else(|| waiting.iter().copied().collect(), |on| columns.covered_by(on));
            taken.retain(|column| waiting.remove(column));
            found.extend(taken.into_iter().filter(|_| step.method.traits().expands_levels));
        }
        found
    }

    pub(crate) fn models(&self) -> impl Iterator<Item = &Configured<dyn Model>> {
        self.model.filled()
    }

    /// The number of pipelines to choose among. A penalty path counts as one.
    pub(crate) fn candidates(&self) -> usize {
        self.target.iter().chain(&self.steps).map(|slot| slot.options.len()).product::<usize>()
            * self.model.options.len()
    }

    /// Whether anything is left for inner folds to choose.
    pub(crate) fn is_tuned(&self) -> bool {
        self.candidates() > 1 || self.models().any(|model| model.method.places() > 1)
    }

    /// Whether a fit divides its training rows again, to choose or to learn what follows the model.
    pub(crate) fn has_inner_folds(&self) -> bool {
        self.is_tuned() || self.decision.learns()
    }

    /// What the pipeline gives for classes, whichever model is chosen.
    pub(crate) fn gives(&self) -> Gives {
        self.decision.gives(self.models_give())
    }

    /// Whether some of its models end in probabilities, and others in decision values.
    pub(crate) fn mixes_scales(&self) -> bool {
        self.gives() == Gives::Decisions
            && self.models().any(|model| model.method.gives() != Gives::Decisions)
    }

    /// The least telling of what its models give, before any calibration.
    pub(crate) fn models_give(&self) -> Gives {
        self.models().map(|model| model.method.gives()).max().unwrap_or(Gives::Probabilities)
    }

    /// Whether a partial likelihood can judge the risks of every one of its models.
    pub(crate) fn has_proportional_hazards(&self) -> bool {
        self.models().all(|model| model.method.has_proportional_hazards())
    }

    /// The steps alone, unless it takes the model to choose among them.
    pub(crate) fn for_steps(&self) -> Self {
        let undecided = Self { decision: DecisionRules::default(), ..self.clone() };
        match self.steps.iter().any(Slot::is_choice) {
            true => undecided,
            false => Self { target: Vec::new(), model: Slot::of(None), ..undecided },
        }
    }
}

impl fmt::Debug for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Spec({:?}, {:?})", self.steps(), self.model())
    }
}

/// The limit is on what is typed. A saved step may be longer, since it has every default written out.
fn within_limit(text: &str) -> Result<&str> {
    if text.len() > 64 << 10 {
        return Err(Error::new("the pipeline text is past the limit of 64 KiB")
            .cure("name columns by a glob, as in on=[\"count_*\"]"));
    }
    Ok(text)
}

fn write(slots: &[Slot<dyn Step>]) -> String {
    let texts: Vec<&str> = slots.iter().map(|slot| slot.text.as_str()).collect();
    if texts.is_empty() { "none".to_owned() } else { texts.join(", ") }
}

pub(super) fn check_for_target(step: &Configured<dyn Step>) -> Result<()> {
    if step.settings.columns("on").is_some() {
        return Err(Error::new("the target is a single column").cure("leave out on="));
    } else if step.method.traits().inverse == Inverse::Increasing {
        return Ok(());
    }
    let inverts = |name: &&str| {
        Spec::parse(name, "none").is_ok_and(|spec| {
            spec.steps[0].filled().all(|step| step.method.traits().inverse == Inverse::Increasing)
        })
    };
    Err(Error::new(format!("{} has no inverse to map predictions back by", quoted(step.name))).cure(format!(
        "choose from {}",
        listed(STEPS.entries.iter().map(|entry| entry.name).filter(inverts), 20)
    )))
}

/// Has every option remove the same covariates, so that none hands a batch to the model as a feature.
fn agree_on_covariates(mut slot: Slot<dyn Step>) -> Result<Slot<dyn Step>> {
    let Some(first) = slot.filled().find(|step| !step.method.covariates().is_empty()).cloned() else {
        return Ok(slot);
    };
    if slot.filled().any(|step| step.method.covariates() != first.method.covariates()) {
        return Err(Error::new(format!("the alternatives in {} differ in their covariates", quoted(&slot.text)))
            .cure("choose only between one by= and `none`, as in residualize(by=age)|none, residualize(by=site)|none"));
    }
    for option in slot.options.iter_mut().filter(|option| option.is_none()) {
        *option = Some(match first.settings.optional_flag("adjust") {
            Some(_) => STEPS.changed(&first, "adjust", "false")?,
            None => removing(&first.method.covariates()[0])?,
        });
    }
    Ok(slot)
}

/// A step that takes a covariate out of the table, and does nothing else.
pub(crate) fn removing(covariate: &str) -> Result<Configured<dyn Step>> {
    let text = format!("residualize(by={}, adjust=false)", atom(&Selector::quoted(covariate.to_owned())));
    STEPS.configure(&parse(&text)?[0][0], &text)
}

pub(super) fn parse_steps(text: &str, budget: &mut Budget) -> Result<Vec<Slot<dyn Step>>> {
    let slot = |calls| Slot::new(calls, text, (&STEPS, &MODELS), budget).and_then(agree_on_covariates);
    let mut slots = parse(text)?.iter().map(slot).collect::<Result<Vec<_>>>()?;
    slots.retain(|slot| slot.filled().next().is_some());
    Ok(slots)
}

pub(super) fn parse_model(text: &str, budget: &mut Budget) -> Result<Slot<dyn Model>> {
    let slots = parse(text)?;
    if let Some(second) = slots.get(1) {
        return Err(Error::new("a pipeline has one model")
            .cure(message!("put `|` between models to choose from, and any steps in {}", Key::Steps))
            .underline(text, second[0].span.clone()));
    }
    let slot = Slot::new(&slots[0], text, (&MODELS, &STEPS), budget)?;
    match slots[0].iter().find(|call| call.name == "none").filter(|_| slot.is_choice()) {
        Some(none) => Err(Error::new("`none` predicts nothing, so it cannot be compared with a model")
            .cure("write `baseline` for the model that ignores the features")
            .underline(text, none.span.clone())),
        None => Ok(slot),
    }
}
