//! A linear model as an equation on the features' own units, for a reader to apply by hand.

use std::sync::Arc;

use super::chain::Chain;
use super::decision::{CALIBRATE, Curve, THRESHOLD};
use super::fitted::Fitted;
use super::head::{Head, blame_model};
use super::output::Source;
use super::parameters::Parameters;
use super::stage::Stage;
use crate::learned::{Learned, Record, Scope};
use crate::message::Key;
use crate::model::{CENTER, Gives};
use crate::step::{Made, REFERENCE_LEVEL};
use crate::table::{Columns, Field, Op, Table};
use crate::words::exact;
use crate::{Error, Result};

/// A column, as `scale × term + shift`. The term is something that a reader can work out from a raw row.
#[derive(Clone)]
struct Affine {
    term: Arc<str>,
    scale: f64,
    shift: f64,
    is_complete: bool,
}

impl Affine {
    fn of(term: Arc<str>, is_complete: bool) -> Self {
        Self { term, scale: 1.0, shift: 0.0, is_complete }
    }

    fn is_plain(&self) -> bool {
        self.scale == 1.0 && self.shift == 0.0
    }

    /// The term that a step which learns nothing makes of this one, such as `log2(x, offset=1)`.
    fn through(&self, stage: &Stage) -> Option<Self> {
        let (name, traits) = (stage.step.name, stage.step.method.traits());
        let written = stage.step.written_without("on");
        let settings =
            written.split_once('(').map_or(")".to_owned(), |(_, settings)| format!(", {settings}"));
        (self.is_plain() && !traits.learns)
            .then(|| Self::of(format!("{name}({}{settings}", self.term).into(), self.is_complete))
    }
}

type Part = (String, Columns, Learned);

fn part(step: &str, terms: impl Iterator<Item = Arc<str>>, learned: Learned) -> Part {
    (step.to_owned(), Columns::new(terms.map(Field::numeric).collect()), learned)
}

impl Fitted {
    /// A linear model's `intercept` and each `coefficient`, with the scalers and any sigmoid calibration folded in.
    /// Of two classes, each coefficient has its `odds_ratio` too. A Cox model has a `hazard_ratio` instead, a `center`
    /// to subtract in place of the intercept, and its `baseline_survival` at a risk of 0 for each horizon.
    ///
    /// A coefficient belongs to a feature, an indicator such as `site=B`, or a fixed function such as `log(age)`.
    /// Each `fill` stands in for a missing value, and each `reference:LEVEL` is a level that has no indicator. Steps that
    /// learn anything else are refused.
    pub fn original_units(&self) -> Result<Parameters> {
        let head = self.head()?;
        let (columns, mut parts) = trace(&self.chain, &self.needed(true))?;
        let steps = parts.len();
        let used: Vec<usize> = (0..columns.len()).filter(|&column| head.predictor.uses(column)).collect();
        let outer = Outer::new(head)?;
        let listed = head.predictor.learned();
        let mut equation = Learned::default();
        for record in listed.parameters.iter().filter(|record| record.name == "coefficient") {
            let key = record.key.as_deref();
            let shifted: f64 = used.iter().map(|&column| record.values[column] * columns[column].shift).sum();
            equation = match head.kind.horizons() {
                Some(horizons) => {
                    let center = equation.one(CENTER, listed.find(CENTER, key, Scope::Whole)?[0] - shifted);
                    with_baseline_survival(center, head, horizons.given())
                }
                None => {
                    let intercept = listed.find("intercept", key, Scope::Whole)?[0] + shifted;
                    equation.with("intercept", key, Scope::Whole, vec![outer.scale * intercept + outer.shift])
                }
            };
            let slopes: Vec<f64> = used
                .iter()
                .map(|&column| outer.scale * record.values[column] * columns[column].scale)
                .collect();
            equation = equation.with("coefficient", key, Scope::EachColumn, slopes.clone());
            let has_odds = head.kind.positive().is_some() && head.gives() == Gives::Probabilities;
            if let Some(name) =
                has_odds.then_some("odds_ratio").or(head.kind.horizons().map(|_| "hazard_ratio"))
            {
                let ratio =
                    |slope: &f64| Some(slope.exp()).filter(|ratio| ratio.is_finite()).unwrap_or(f64::NAN);
                equation = equation.each(name, slopes.iter().map(ratio).collect::<Vec<_>>());
            }
        }
        if equation.parameters.is_empty() {
            let error = Error::new("it has no coefficients")
                .cure(message!("fit a linear model, such as {}", Key::Model.set("lasso")));
            return Err(blame_model(head.model.name)(error));
        }
        let model = part(head.model.name, used.iter().map(|&column| columns[column].term.clone()), equation);
        model.2.refuse_overflow(&model.1)?;
        parts.extend(
            outer.target.map(|term| {
                part("target", [term].into_iter(), Learned::default().each("predicted", vec![1.0]))
            }),
        );
        parts.push(model);
        if let Some(threshold) = head.kind.threshold().moved() {
            parts.push(part(THRESHOLD, [].into_iter(), Learned::default().one(THRESHOLD, threshold)));
        }
        Ok(Parameters { parts, steps })
    }
}

fn with_baseline_survival(equation: Learned, head: &Head, horizons: &[f64]) -> Learned {
    horizons.iter().fold(equation, |equation, &time| {
        let log_hazard = head.predictor.survival().and_then(|model| model.log_baseline_hazard(time));
        let survival = log_hazard.map_or(f64::NAN, |log| (-log.exp()).exp());
        equation.with("baseline_survival", Some(&exact(time)), Scope::Whole, vec![survival])
    })
}

/// What is done to the linear score after the model: it becomes `scale × score + shift`.
struct Outer {
    scale: f64,
    shift: f64,
    /// The function of the target that the result predicts, unless it is the target itself.
    target: Option<Arc<str>>,
}

impl Outer {
    fn new(head: &Head) -> Result<Self> {
        let linear = |scale: f64, shift: f64| Ok(Self { scale, shift, target: None });
        if let Some(target) = &head.target {
            let (columns, _) = trace(&target.chain, &vec![vec![true]; target.chain.len() + 1])?;
            let Affine { term, scale, shift, .. } = &columns[0];
            let is_raw = target.chain.input.names().all(|name| name == &**term);
            return Ok(Self {
                scale: 1.0 / scale,
                shift: -shift / scale,
                target: (!is_raw).then(|| term.clone()),
            });
        }
        let gives = head.model.method.gives();
        match head.decision.curve(&head.kind)? {
            None if gives == Gives::Decisions => linear(1.0, -head.decision.cutoff()?.unwrap_or(0.0)),
            None => linear(1.0, 0.0),
            Some(Curve::Sigmoid { intercept, slope, .. }) => linear(slope, intercept),
            Some(Curve::Temperature { temperature, .. }) if gives == Gives::Probabilities => {
                linear(1.0 / temperature, 0.0)
            }
            Some(Curve::Temperature { .. } | Curve::Isotonic { .. }) => Err(not_linear(CALIBRATE)),
        }
    }
}

fn not_linear(step: &str) -> Error {
    let error = Error::new("it cannot be folded into an equation on the original units").cure(message!(
        "leave out {}, or fit again with only fixed transforms such as log, then impute, onehot, scalers, selection and {}",
        Key::OriginalUnits,
        Key::Calibrate.set("sigmoid")
    ));
    Stage::blame(step)(error)
}

/// The columns after some steps, and each step's fills in the units of their terms. `needed` marks the columns that
/// matter before each step, and after the last.
fn trace(chain: &Chain, needed: &[Vec<bool>]) -> Result<(Vec<Affine>, Vec<Part>)> {
    let mut table = Table::from_rows(chain.input.iter().cloned().collect(), 0, Vec::new())?;
    let mut columns: Vec<Affine> =
        chain.input.iter().map(|field| Affine::of(field.shared_name(), false)).collect();
    let mut parts = Vec::new();
    for (stage, needed) in chain.iter().zip(&needed[1..]) {
        table = stage.apply(&table)?;
        let mut fills: Vec<(Arc<str>, f64)> = Vec::new();
        let mut outputs = Vec::new();
        let mixes_scaled = !stage.is_columnwise()
            && !(0..stage.columns.len()).all(|own| columns[stage.position(own)].is_plain());
        for (output, field) in table.fields().enumerate() {
            let source = stage.source(output);
            let column = match source {
                _ if !needed[output] => Some(Affine::of(field.shared_name(), true)),
                Source::Kept(input) => mapped(stage, input, &columns[input], &mut fills),
                Source::Derived(new) if stage.made(new) == Some(Made::Indicator) => {
                    Some(Affine::of(field.shared_name(), true))
                }
                Source::Derived(_) if mixes_scaled => None,
                Source::Derived(new) => derived(stage, new, field, &columns[stage.input_of(source)]),
            };
            outputs.push(column.ok_or_else(|| not_linear(&stage.label))?);
        }
        parts.extend(reference_levels(stage, needed));
        if !fills.is_empty() {
            let values: Vec<f64> = fills.iter().map(|fill| fill.1).collect();
            parts.push(part(
                &stage.label,
                fills.into_iter().map(|fill| fill.0),
                Learned::default().each("fill", values),
            ));
        }
        columns = outputs;
    }
    Ok((columns, parts))
}

/// The term of a new column. If it is one of several parts of its source, its own name says which.
fn derived(stage: &Stage, new: usize, field: &Field, input: &Affine) -> Option<Affine> {
    let whole = input.through(stage)?;
    let source = stage.columns[stage.derived()[new].0].name();
    let term = match field.name() {
        name if name == source => return Some(whole),
        _ if *input.term == *source => field.shared_name(),
        name => format!("{name} of {}", whole.term).into(),
    };
    Some(Affine { term, ..whole })
}

/// The levels that have no indicator, with which the `needed` indicators are contrasts.
fn reference_levels(stage: &Stage, needed: &[bool]) -> Option<Part> {
    let sources = stage.sources(needed);
    let is_listed = |record: &&Record| {
        record.name == REFERENCE_LEVEL
            && matches!(record.of, Scope::Column(own) if sources[stage.position(own)])
    };
    let parameters: Vec<Record> = stage.learned.parameters.iter().filter(is_listed).cloned().collect();
    (!parameters.is_empty())
        .then(|| (stage.label.clone(), stage.columns.clone(), Learned { parameters, ..Learned::default() }))
}

/// A column after a step's maps, unless they bend it.
fn mapped(stage: &Stage, input: usize, column: &Affine, fills: &mut Vec<(Arc<str>, f64)>) -> Option<Affine> {
    let mut mapped = column.clone();
    for map in &stage.maps {
        let operand = map.operand(input);
        match map.op() {
            op if operand == op.neutral() || operand.is_nan() => {}
            Op::Fill if mapped.is_complete => {}
            Op::Fill => {
                fills.push((mapped.term.clone(), (operand - mapped.shift) / mapped.scale));
                mapped.is_complete = true;
            }
            Op::Subtract => mapped.shift -= operand,
            Op::Multiply => (mapped.scale, mapped.shift) = (mapped.scale * operand, mapped.shift * operand),
            Op::Divide => (mapped.scale, mapped.shift) = (mapped.scale / operand, mapped.shift / operand),
            Op::AtLeast | Op::AtMost => return column.through(stage),
        }
    }
    Some(mapped)
}
