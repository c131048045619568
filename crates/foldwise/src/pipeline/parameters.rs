//! Everything that one fit learned, as a long table.

use std::borrow::Cow;
use std::sync::Arc;

use super::Fitted;
use super::decision::{CALIBRATE, THRESHOLD};
use super::output::Source;
use crate::learned::{Learned, Record, Scope};
use crate::outside::FittedEstimator;
use crate::step::Made;
use crate::table::{Columns, Values};

/// Everything that one fit learned: its steps, its tuning, its model, and any calibration and threshold.
#[derive(Debug, Clone)]
pub struct Parameters {
    pub(crate) parts: Vec<(String, Columns, Learned)>,
    /// How many of the parts are steps, which come first.
    pub(crate) steps: usize,
}

/// One learned value.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Parameter<'a> {
    /// The step or model; a repeated step is `zscore#2`.
    pub step: &'a str,
    /// The column that the value belongs to, if any.
    pub column: Option<&'a str>,
    /// Such as `mean`, `dropped`, or `level:red` for a value that belongs to a level or class.
    pub name: Cow<'a, str>,
    /// The value, which is finite.
    pub value: f64,
}

impl Fitted {
    /// Everything that was learned.
    pub fn parameters(&self) -> Parameters {
        let steps = self
            .all_stages()
            .map(|stage| (stage.label.clone(), stage.columns.clone(), stage.learned.clone().listed()));
        let tuning =
            self.tuning.iter().map(|tuned| (tuned.step.clone(), self.outputs.clone(), tuned.learned.clone()));
        let model = self
            .head
            .iter()
            .map(|head| (head.model.name.to_owned(), self.outputs.clone(), head.predictor.learned()));
        let decision = self
            .decision_parts()
            .map(|(step, learned)| (step.to_owned(), self.outputs.clone(), learned.clone()));
        Parameters {
            parts: steps.chain(tuning).chain(model).chain(decision).collect(),
            steps: self.all_stages().count(),
        }
    }

    pub(crate) fn usage(&self) -> Option<Usage> {
        let head = self.head.as_ref()?;
        let records = head.predictor.learned().parameters.into_iter();
        let coefficients =
            records.filter(|record| record.name == "coefficient" && record.of == Scope::EachColumn);
        let used = head.predictor.used(self.outputs.len());
        let (mut competed, offered) = self.selected_by_steps();
        if used.contains(&false) && used.contains(&true) {
            let free = self.outputs.covered_by(head.model.settings.columns("free").unwrap_or_default());
            (0..used.len()).for_each(|column| competed[column] |= free.binary_search(&column).is_err());
        }
        Some(Usage {
            columns: self.outputs.clone(),
            used,
            competed,
            offered,
            coefficients: coefficients.map(|record| (record.key, record.values)).collect(),
        })
    }

    /// For each column that reaches the model, whether a step chose it, or its source, from among others, and
    /// the number of candidates. A component has the same name whatever went into it, so it shows no such choice.
    fn selected_by_steps(&self) -> (Vec<bool>, usize) {
        let mut selected = vec![false; self.chain.input.len()];
        let mut offered = selected.len();
        for stage in self.chain.iter() {
            if stage.step.method.traits().selects {
                (0..stage.columns.len()).for_each(|own| selected[stage.position(own)] = true);
            }
            let is_component = |source: Source| matches!(source, Source::Derived(new) if stage.made(new) == Some(Made::Component));
            let sources = || (0..stage.output_width()).map(|output| stage.source(output));
            selected =
                sources().map(|source| !is_component(source) && selected[stage.input_of(source)]).collect();
            if sources().any(is_component) {
                // What an earlier step left out still counts, if some of what it chose passes by.
                let left_out = if selected.contains(&true) { offered - stage.input_width } else { 0 };
                offered = left_out + selected.len();
            }
            offered = offered.max(selected.len());
        }
        (selected, offered)
    }
}

/// What a fitted model makes of the columns that reach it.
#[derive(Debug, Clone)]
pub(crate) struct Usage {
    pub columns: Columns,
    pub used: Vec<bool>,
    /// Whether a step or the model could have left each out.
    pub competed: Vec<bool>,
    /// The number of columns that they were chosen from.
    pub offered: usize,
    /// For a linear model: one list, or one for each of many classes.
    pub coefficients: Vec<(Option<String>, Values)>,
}

impl Parameters {
    /// The fitted model, if it came from another library.
    pub(crate) fn estimator(&self) -> Option<&Arc<dyn FittedEstimator>> {
        self.parts[self.steps..].iter().find_map(|(.., learned)| Some(&learned.outside.as_ref()?.estimator))
    }

    /// How many numbers it holds.
    pub(crate) fn count(&self) -> usize {
        let values =
            |learned: &Learned| learned.parameters.iter().map(|record| record.values.len()).sum::<usize>();
        self.parts.iter().map(|(_, _, learned)| values(learned) + learned.dropped.len()).sum()
    }

    /// A value that belongs to the whole of the model, such as its penalty.
    pub(crate) fn of_model(&self, name: &str) -> Option<f64> {
        let (.., model) = self.parts.iter().rfind(|(step, ..)| step != CALIBRATE && step != THRESHOLD)?;
        Some(model.find(name, None, Scope::Whole).ok()?[0])
    }

    /// Each step, its columns, and by name, its parameters that have a value for each of them.
    pub(crate) fn of_steps(&self) -> impl Iterator<Item = (&str, &Columns, Vec<(&str, &Values)>)> {
        self.parts[..self.steps].iter().map(|(step, columns, learned)| {
            let each = learned
                .parameters
                .iter()
                .filter(|record| record.of == Scope::EachColumn && record.key.is_none());
            (step.as_str(), columns, each.map(|record| (&*record.name, &record.values)).collect())
        })
    }

    /// Each value, step by step, and within a step column by column.
    pub fn iter(&self) -> impl Iterator<Item = Parameter<'_>> {
        self.parts
            .iter()
            .flat_map(|(step, columns, learned)| list(step, columns, learned))
            .map(|(parameter, _)| parameter)
    }
}

/// Replaces each value that is listed by what `recorded` gives for it.
pub(super) fn overwrite(
    step: &str,
    columns: &Columns,
    learned: &mut Learned,
    recorded: &dyn Fn(&Parameter<'_>) -> f64,
) {
    let changes: Vec<(Address, f64)> = list(step, columns, learned)
        .filter_map(|(parameter, address)| Some((address?, recorded(&parameter))))
        .collect();
    for ((record, at), value) in changes {
        Arc::make_mut(&mut learned.parameters[record].values)[at] = value;
    }
}

/// A record's position, and a position among its values.
type Address = (usize, usize);

/// Each value, and where it is held. A dropped column is listed, and has no value to hold.
fn list<'a>(
    step: &'a str,
    columns: &'a Columns,
    learned: &'a Learned,
) -> impl Iterator<Item = (Parameter<'a>, Option<Address>)> {
    let parameter = move |column: Option<usize>, name: Cow<'a, str>, address: Option<Address>| {
        let value = address.map_or(1.0, |(record, at)| learned.parameters[record].values[at]);
        (Parameter { step, column: column.map(|column| columns[column].name()), name, value }, address)
    };
    let records = || learned.parameters.iter().enumerate();
    let single = records().filter_map(move |(position, record)| match record.of {
        Scope::Whole => Some(parameter(None, name(record), Some((position, 0)))),
        Scope::Column(column) => Some(parameter(Some(column), name(record), Some((position, 0)))),
        _ => None,
    });
    let numbered = records().flat_map(move |(position, record)| {
        let (count, length) = match record.of {
            Scope::List => (record.values.len(), None),
            Scope::Lists(length) => (record.values.len(), Some(length)),
            _ => (0, None),
        };
        (0..count).map(move |at| {
            let (column, number) = length.map_or((None, at), |length| (Some(at / length), at % length));
            parameter(column, format!("{}:{}", name(record), number + 1).into(), Some((position, at)))
        })
    });
    let each: Vec<(usize, &Record)> =
        records().filter(|(_, record)| record.of == Scope::EachColumn).collect();
    let by_column = (0..columns.len() * each.len()).map(move |cell| {
        let (column, (position, record)) = (cell / each.len(), each[cell % each.len()]);
        parameter(Some(column), name(record), Some((position, column)))
    });
    let dropped = learned.dropped.iter().map(move |&column| parameter(Some(column), "dropped".into(), None));
    single.chain(by_column).chain(numbered).chain(dropped).filter(|(parameter, _)| !parameter.value.is_nan())
}

fn name(record: &Record) -> Cow<'_, str> {
    record.key.as_ref().map_or(Cow::Borrowed(&record.name), |key| format!("{}:{key}", record.name).into())
}
