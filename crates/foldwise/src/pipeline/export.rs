//! A fitted pipeline as a formula. It follows `Stage::apply` and `Head::predict`, move for move.

use super::Fitted;
use super::head::{Head, blame_model};
use super::output::Source;
use super::stage::Stage;
use super::target::TargetSteps;
use crate::formula::{Draft, Formula, Outputs, Term};
use crate::model::{Gives, Reads};
use crate::table::{Classes, Op, TargetKind, Threshold};
use crate::{Error, Result};

impl Fitted {
    /// What [`Self::predict`] does to a row, or with no model, what [`Self::transform`] does.
    pub(crate) fn formula(&self) -> Result<Formula> {
        let draft = &Draft::default();
        let inputs = self.inputs();
        let needed = self.needed(self.head.is_some()).swap_remove(0);
        draft.begin("the features".to_owned());
        let input = |column| if needed[column] { draft.input(column) } else { draft.constant(f64::NAN) };
        let mut cells: Vec<Term<'_>> = (0..inputs.len()).map(input).collect();
        let numbers = cells.iter().zip(&inputs).filter(|(_, field)| !field.is_text());
        numbers.for_each(|(cell, _)| draft.refuse(cell.is_infinite()));
        for stage in self.chain.iter() {
            draft.begin(format!("step {}", stage.label));
            cells = apply(stage, draft, &cells).ok_or_else(|| inexpressible(stage))?;
        }
        let outputs = match &self.head {
            Some(head) => predict(head, draft, &cells)?,
            None => {
                let columns = || self.outputs().into_iter().zip(&cells);
                let numbers = columns().filter(|(field, _)| !field.is_text());
                numbers.for_each(|(_, cell)| draft.refuse(cell.is_infinite()));
                Outputs::Transformed(columns().map(|(field, cell)| (field, cell.value)).collect())
            }
        };
        draft.finish(inputs, outputs)
    }
}

fn inexpressible(stage: &Stage) -> Error {
    let step = stage.step.settings.write(stage.step.name, false);
    let error = Error::new(format!("`{step}` cannot be exported: ONNX and SQL could only approximate it"));
    Stage::blame(&stage.label)(error.cure("fit again with another step, or apply this model with foldwise"))
}

fn apply<'a>(stage: &Stage, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
    let own: Vec<_> = (0..stage.columns.len()).map(|own| cells[stage.position(own)]).collect();
    let derived = match &stage.derive {
        Some(derive) => derive.express(draft, &own)?,
        None => Vec::new(),
    };
    let output = |output: usize| match stage.source(output) {
        Source::Kept(column) => stage.maps.iter().fold(cells[column], |cell, map| cell.mapped(map, column)),
        Source::Derived(new) => derived[new],
    };
    Some((0..stage.output_width()).map(output).collect())
}

fn predict<'a>(head: &Head, draft: &'a Draft, cells: &[Term<'a>]) -> Result<Outputs> {
    let name = head.model.name;
    let method = &head.model.method;
    draft.begin(format!("model {name}"));
    let read = |(column, &cell)| if head.predictor.uses(column) { cell } else { draft.constant(0.0) };
    let cells: Vec<Term<'_>> = cells.iter().enumerate().map(read).collect();
    if method.reads() == Reads::Numbers {
        cells.iter().for_each(|cell| draft.refuse(cell.is_missing()));
    }
    let unexportable = || {
        let error = Error::new(format!("`{}` cannot be exported", head.model.settings.write(name, false)));
        if head.model.is_outside() {
            return blame_model(name)(
                error.cure("write the pipeline in foldwise's own steps and models, and fit that"),
            );
        }
        let others = match head.kind {
            TargetKind::Numbers | TargetKind::Classes(_) => "a linear model, a tree model or `mlp`",
            TargetKind::Survival(_) => "`cox`, `lasso` or `elasticnet`",
        };
        blame_model(name)(error.cure(format!("fit {others}, or apply this one with foldwise")))
    };
    let values = head.predictor.express(draft, &cells).ok_or_else(unexportable)?;
    // The model's input is no longer needed for the checks on its output.
    draft.begin(format!("model {name}"));
    values
        .iter()
        .flat_map(|value| [value.is_nan(), value.is_infinite()])
        .for_each(|fault| draft.refuse(fault));
    let values = head.decision.express(draft, values, &head.kind, method.gives())?;
    Ok(match (&head.kind, &head.target) {
        (TargetKind::Classes(classes), _) => Outputs::Class {
            classes: Classes::clone(classes),
            position: decide(classes, head.kind.threshold(), draft, &values).value,
            values: values.iter().map(|value| value.value).collect(),
            are_probabilities: head.gives() != Gives::Decisions,
        },
        (TargetKind::Numbers, Some(target)) => Outputs::Number(restore(target, draft, values[0])?.value),
        (TargetKind::Numbers, None) => Outputs::Number(values[0].value),
        (TargetKind::Survival(horizons), _) => {
            let at = |&time: &f64| {
                let log_hazard = head.predictor.survival()?.log_baseline_hazard(time)?;
                Some((time, survival(draft, values[0], log_hazard).value))
            };
            let survival = horizons.given().iter().map(at).collect::<Option<_>>().ok_or_else(unexportable)?;
            Outputs::Survival { risk: values[0].value, survival }
        }
    })
}

/// A Cox model's survival. The log hazard is bounded, since a database may refuse to overflow or underflow.
fn survival<'a>(draft: &'a Draft, risk: Term<'a>, log_baseline_hazard: f64) -> Term<'a> {
    if log_baseline_hazard == f64::NEG_INFINITY {
        return draft.constant(1.0);
    }
    let log = risk + log_baseline_hazard;
    let log = log.below(-600.0).choose(-600.0, log.above(6.0).choose(6.0, log));
    (log.exp() * -1.0).exp()
}

/// As [`Threshold::decide`].
fn decide<'a>(classes: &Classes, threshold: Threshold, draft: &'a Draft, values: &[Term<'a>]) -> Term<'a> {
    match classes.positive().zip(threshold.moved()) {
        Some((0, threshold)) => values[0].below(threshold).indicator(),
        Some((_, threshold)) => values[1].above(threshold).indicator(),
        None => draft.largest(values),
    }
}

/// As [`TargetSteps::restore`].
fn restore<'a>(target: &TargetSteps, draft: &'a Draft, mut value: Term<'a>) -> Result<Term<'a>> {
    let mut undone = Vec::new();
    for stage in target.chain.iter().rev() {
        draft.begin(format!("step {}", stage.label));
        value = match (stage.source(0), &stage.derive) {
            (Source::Derived(_), Some(derive)) => {
                derive.express_inverse(0, value).ok_or_else(|| inexpressible(stage))?
            }
            _ => stage.maps.iter().rev().fold(value, |value, map| match map.op() {
                Op::Subtract => value + map.operand(0),
                Op::Multiply => value / map.operand(0),
                Op::Divide => value * map.operand(0),
                Op::Fill | Op::AtLeast | Op::AtMost => value,
            }),
        };
        undone.push(value);
    }
    let [least, greatest] = target.range;
    let nearest =
        |later, value: Term<'a>| value.is_infinite().choose(value.above(0.0).choose(greatest, least), later);
    Ok(undone.into_iter().rev().fold(value, nearest))
}
