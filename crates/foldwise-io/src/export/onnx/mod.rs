//! A formula as an ONNX model, in double precision throughout.

mod batches;
mod graph;
mod inputs;
mod proto;
mod search;
mod trees;

use foldwise::internal::words::{bytes, quoted};
use foldwise::internal::{Formula, Key, Outputs, Value};
use foldwise::{Error, Fitted, Result, message};
use prost::Message;
use serde_json::json;

use self::batches::Batches;
use self::graph::Graph;
use self::inputs::Inputs;
use self::proto::{DOUBLE, Entry, INT64, Model, OperatorSet, STRING, Tensor};
use super::USE_FOLDWISE;
use super::cells::Cells;
use crate::model::Origin;
use crate::write::{class_columns, survival_column};

/// The first versions with trees in double precision.
const IR_VERSION: i64 = 10;
const OPERATOR_SETS: [(&str, i64); 2] = [("", 21), (trees::DOMAIN, 5)];

/// The bytes of a model that gives what `predict` does, or with no model, what `transform` does.
pub fn onnx(fitted: &Fitted, origin: &Origin) -> Result<Vec<u8>> {
    let formula = super::formula(fitted)?;
    refuse_text_results(&formula)?;
    let live = formula.live();
    let inputs = Inputs::new(&formula, &live, Cells::new(origin));
    let graph = Graph::new(inputs.matrices().into_iter().map(|input| input.declaration()).collect());
    let batches = Batches::write(&formula, &live, &graph, &inputs);
    outputs(&formula, &graph, &batches);

    let graph = graph.finish();
    let is_used = |(domain, _): &(&str, i64)| graph.node.iter().any(|node| node.domain == *domain);
    let sets = OPERATOR_SETS.into_iter().filter(is_used);
    let model = Model {
        ir_version: IR_VERSION,
        producer_name: "foldwise".into(),
        producer_version: foldwise::VERSION.into(),
        opset_import: sets.map(|(domain, version)| OperatorSet { domain: domain.into(), version }).collect(),
        graph: Some(graph),
        metadata_props: metadata(&formula, &inputs),
    };
    match model.encoded_len() {
        size if size > i32::MAX as usize => Err(Error::new(format!(
            "the model would take {}, and an ONNX file holds 2 GiB",
            bytes(size as f64)
        ))
        .cure(format!("fit a smaller one, or {USE_FOLDWISE}"))),
        _ => Ok(model.encode_to_vec()),
    }
}

fn refuse_text_results(formula: &Formula) -> Result<()> {
    let Outputs::Transformed(columns) = &formula.outputs else { return Ok(()) };
    let Some((field, _)) = columns.iter().find(|(field, _)| field.is_text()) else { return Ok(()) };
    Err(Error::new(format!(
        "the steps leave column {} as text, and the ONNX output holds only numbers",
        quoted(field.name())
    ))
    .cure(message!("fit again with `onehot` among the steps, or use {}", Key::To.set("sql"))))
}

fn outputs(formula: &Formula, graph: &Graph, batches: &Batches<'_>) {
    let refused = match formula.refused {
        Value::Constant(always) => graph.op("Less", &[&graph.numbers(&[0.0]), &graph.repeated(&[always])]),
        condition => batches.matrix(&[condition]),
    };
    let unless_refused = |values: &[Value], instead: f64| {
        graph.op("Where", &[&refused, &graph.numbers(&[instead]), &batches.matrix(values)])
    };
    let numbers = |name: &str, values: &[Value], is_matrix: bool| {
        graph.output(name, &unless_refused(values, f64::NAN), DOUBLE, is_matrix.then_some(values.len()));
    };
    match &formula.outputs {
        Outputs::Transformed(_) => numbers("transformed", &formula.outputs.values(), true),
        Outputs::Number(value) => numbers("prediction", &[*value], false),
        Outputs::Survival { risk, survival } => {
            numbers("risk", &[*risk], false);
            survival.iter().for_each(|&(horizon, value)| numbers(&survival_column(horizon), &[value], false));
        }
        Outputs::Class { classes, position, values, are_probabilities } => {
            let names = graph.constant(Tensor::texts([classes.names(), &[String::new()]].concat()));
            let position =
                graph.op_with("Cast", &[&unless_refused(&[*position], values.len() as f64)], "to", INT64);
            graph.output("prediction", &graph.op("Gather", &[&names, &position]), STRING, None);
            let given: Vec<Value> =
                class_columns(classes, *are_probabilities).map(|(at, _)| values[at]).collect();
            numbers(if *are_probabilities { "probabilities" } else { "decision" }, &given, given.len() > 1);
        }
    }
}

/// Each value is JSON.
fn metadata(formula: &Formula, inputs: &Inputs) -> Vec<Entry> {
    let names = |features: &[usize]| features.iter().map(|&at| formula.inputs[at].name()).collect::<Vec<_>>();
    let mut entries: Vec<_> =
        inputs.matrices().into_iter().map(|input| (input.name, json!(names(&input.features)))).collect();
    let dates: Vec<usize> = (0..formula.inputs.len()).filter(|&at| formula.inputs[at].is_date()).collect();
    entries.extend((!dates.is_empty()).then(|| ("dates", json!(names(&dates)))));
    match &formula.outputs {
        Outputs::Transformed(columns) => {
            entries.push((
                "transformed",
                json!(columns.iter().map(|(field, _)| field.name()).collect::<Vec<_>>()),
            ));
        }
        Outputs::Class { classes, .. } => {
            entries.push(("classes", json!(classes.names())));
            entries.extend(classes.positive().map(|positive| ("positive", json!(classes.names()[positive]))));
        }
        Outputs::Number(_) | Outputs::Survival { .. } => {}
    }
    entries.into_iter().map(|(key, value)| Entry { key: key.into(), value: value.to_string() }).collect()
}
