//! Comparing a fold's recorded parameters with those of a fresh fit.

use std::collections::HashMap;

use super::{and_more, is_close};
use crate::pipeline::{Choice, Parameter, Parameters, Spec};
use crate::words::{exact, quoted};

/// A step, a column or nothing, and a parameter.
pub(super) type Key<'a> = [&'a str; 3];

fn key<'a>(parameter: &'a Parameter<'_>) -> Key<'a> {
    [parameter.step, parameter.column.unwrap_or_default(), &parameter.name]
}

pub(super) struct Recorded<'a> {
    lines: &'a [(Key<'a>, f64)],
    values: HashMap<Key<'a>, f64>,
    /// If only some steps' values for columns count, their labels.
    steps: Option<&'a [&'a str]>,
}

impl<'a> Recorded<'a> {
    pub fn new(lines: &'a [(Key<'a>, f64)]) -> Self {
        Self { lines, values: lines.iter().copied().collect(), steps: None }
    }

    /// Only what these steps learned of their columns. What tuning recorded belongs to no column.
    pub fn of_steps(self, labels: &'a [&'a str]) -> Self {
        Self { steps: Some(labels), ..self }
    }

    fn counts(&self, [step, column, _]: &Key<'_>) -> bool {
        self.steps.is_none_or(|steps| steps.contains(step) && !column.is_empty())
    }

    /// The recorded value, or if there is none, the parameter's own.
    pub fn value(&self, parameter: &Parameter<'_>) -> f64 {
        self.values.get(&key(parameter)).copied().unwrap_or(parameter.value)
    }

    pub fn find(&self, key: Key<'_>) -> Option<f64> {
        self.values.get(&key).copied()
    }

    /// The candidate that the fold says that it chose, if the study offers it.
    pub fn candidate(&self, spec: &Spec) -> Option<Choice> {
        let lines = self.lines.iter().filter(|([step, ..], _)| *step == "tuning");
        let options: Vec<&str> = lines.filter_map(|([.., name], _)| name.strip_prefix("chosen:")).collect();
        let mut choices = (0..spec.candidates()).map(|number| spec.choice(number, 0));
        choices.find(|choice| spec.decisions(choice) == options)
    }

    /// The same, at the recorded place on its path.
    pub fn choice(&self, spec: &Spec) -> Option<Choice> {
        let number = self.candidate(spec)?.number;
        let recorded = self.find([spec.model_of(number)?.name, "", "place"]).unwrap_or(1.0);
        let place = (0..spec.places(number)).find(|&place| (place + 1) as f64 == recorded)?;
        Some(spec.choice(number, place))
    }

    /// How the record differs from the `plain` fit, if it does. `floor` can give a value a larger size to be
    /// judged by.
    pub fn against(
        &self,
        plain: &Parameters,
        merged: &Parameters,
        floor: &dyn Fn((Key<'_>, f64)) -> f64,
    ) -> Option<String> {
        let [plain, merged] = [plain, merged].map(|parameters| parameters.iter().collect::<Vec<_>>());
        let [fresh, merged] = [&plain, &merged]
            .map(|all| all.iter().map(|value| (key(value), value.value)).collect::<HashMap<_, _>>());
        let sizes = Sizes::new(&plain);
        let wrong = |&(key, recorded): &(Key<'_>, f64)| {
            let Some(&ours) = fresh.get(&key) else {
                return Some(format!("{} is recorded, but the training rows give none", name(key)));
            };
            // A value that is nothing but rounding error, as a mean is after `zscore`, has no digits
            // for two paths to agree on. It must then be just what the usual path gives.
            let is_noise = merged.get(&key) == Some(&recorded) && is_close(recorded, ours, 1.0);
            let (recorded_text, ours_text) = (|| exact(recorded), || exact(ours));
            (!is_close(recorded, ours, 0.0)
                && !is_close(recorded, ours, sizes.of(key).max(floor((key, ours))))
                && !is_noise)
                .then(|| {
                    format!(
                        "{} is recorded as {}, but the training rows give {}",
                        name(key),
                        recorded_text(),
                        ours_text()
                    )
                })
        };
        let absent = plain.iter().map(key).filter(|key| !self.values.contains_key(key));
        let absent = absent.filter(|key| self.counts(key));
        let absent = absent.map(|key| format!("{} is not recorded", name(key)));
        let mut problems =
            self.lines.iter().filter(|(key, _)| self.counts(key)).filter_map(wrong).chain(absent);
        Some(problems.next()? + &and_more(problems.count(), "more value"))
    }
}

fn name([step, column, parameter]: Key<'_>) -> String {
    let column = if column.is_empty() { String::new() } else { format!(" of {}", quoted(column)) };
    format!("in {step}, the {}{column}", quoted(parameter))
}

/// The sizes against which a value near zero is judged: it is as exact as its neighbours are.
struct Sizes<'a> {
    /// The median magnitude of each step's values of one name.
    by_name: HashMap<[&'a str; 2], f64>,
    /// The largest that each step has for each column.
    by_column: HashMap<[&'a str; 2], f64>,
}

impl<'a> Sizes<'a> {
    fn new(parameters: &'a [Parameter<'a>]) -> Self {
        let (mut named, mut by_column) = (HashMap::<_, Vec<f64>>::new(), HashMap::new());
        for parameter in
            parameters.iter().filter(|parameter| parameter.value != 0.0 && parameter.column.is_some())
        {
            let ([step, column, name], size) = (key(parameter), parameter.value.abs());
            named.entry([step, name]).or_default().push(size);
            let largest = by_column.entry([step, column]).or_insert(size);
            *largest = size.max(*largest);
        }
        let median = |(name, mut sizes): (_, Vec<f64>)| {
            let middle = (sizes.len() - 1) / 2;
            (name, *sizes.select_nth_unstable_by(middle, f64::total_cmp).1)
        };
        Self { by_name: named.into_iter().map(median).collect(), by_column }
    }

    fn of(&self, [step, column, name]: Key<'_>) -> f64 {
        // An intercept is a sum over the coefficients.
        let name = if column.is_empty() { &name.replace("intercept", "coefficient") } else { name };
        let sizes = [self.by_name.get(&[step, name]), self.by_column.get(&[step, column])];
        sizes.into_iter().flatten().copied().fold(0.0, f64::max)
    }
}
