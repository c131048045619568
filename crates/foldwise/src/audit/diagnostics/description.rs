//! A pipeline in words.

use crate::catalog::{Catalogued, Registry};
use crate::model::MODELS;
use crate::pipeline::{Slot, Spec};
use crate::step::{STEPS, Step};
use crate::validate::Task;
use crate::words::in_a_series;

/// Noun phrases for a paper's methods.
#[derive(Debug, Clone)]
pub struct Description {
    /// Each place in the pipeline, and whether it learns from the training rows.
    pub steps: Vec<(String, bool)>,
    /// The same for the steps on the target.
    pub target_steps: Vec<(String, bool)>,
    /// The model.
    pub model: String,
}

impl Description {
    /// Of a pipeline for a target of this `task`, which has so many `classes`.
    pub fn new(spec: &Spec, task: Task, classes: usize) -> Self {
        let statistic = if task == Task::Survival { "Cox score statistic" } else { "F statistic" };
        let step = |slot: &Slot<dyn Step>| {
            let learns = slot.filled().any(|step| step.method.traits().learns);
            let ranking = match slot.filled().any(|step| step.settings.optional_word("by") == Some("lasso")) {
                true => "ranked first".to_owned(),
                false => format!("with the highest univariate {statistic}"),
            };
            (in_words(&STEPS, slot).replace("{ranking}", &ranking), learns)
        };
        let regression = match task {
            Task::Regression => "linear regression",
            Task::Classification if classes == 2 => "logistic regression",
            Task::Classification => "multinomial logistic regression",
            Task::Survival => "Cox regression",
        };
        let [average, tree, forest] = match task {
            Task::Regression => ["mean outcome", "decision tree", "random forest"],
            Task::Classification => ["class shares", "decision tree", "random forest"],
            Task::Survival => ["Kaplan-Meier curve", "survival tree", "random survival forest"],
        };
        let model = in_words(&MODELS, &spec.model).replace("{regression}", regression);
        Self {
            steps: spec.steps.iter().map(step).collect(),
            target_steps: spec.target.iter().map(step).collect(),
            model: model.replace("{average}", average).replace("{tree}", tree).replace("{forest}", forest),
        }
    }
}

fn in_words<T: ?Sized + Catalogued>(registry: &Registry<T>, slot: &Slot<T>) -> String {
    let options: Vec<_> = slot.filled().collect();
    let phrase = |alike| registry.in_words(alike).unwrap_or_default().replace("{name}", &slot.text);
    let mut phrases: Vec<String> = options.chunk_by(|a, b| a.name == b.name).map(phrase).collect();
    phrases.extend((options.len() < slot.options.len()).then(|| "no such step".to_owned()));
    let either = if phrases.len() > 1 { "either " } else { "" };
    format!("{either}{}", in_a_series(phrases, "or"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alternatives_and_settings_read_as_prose() {
        let spec =
            Spec::parse("log2(offset=1)|none, select(k=5|20|80, on=[a, b])", "lasso(free=[age])").unwrap();
        let described = Description::new(&spec, Task::Classification, 2);
        assert_eq!(
            described.steps[0],
            ("either a base-2 logarithm (offset 1) or no such step".to_owned(), false)
        );
        let selection = "selection of the 5, 20 or 80 features with the highest univariate F statistic (applied to a and b)";
        assert_eq!(described.steps[1], (selection.to_owned(), true));
        assert_eq!(described.model, "lasso-penalised logistic regression (with age unpenalised)");
    }

    #[test]
    fn the_lasso_is_never_called_univariate() {
        for by in ["lasso", "f|lasso"] {
            let spec = Spec::parse(&format!("select(k=5, by={by})"), "ridge").unwrap();
            let (words, _) = &Description::new(&spec, Task::Regression, 0).steps[0];
            assert!(words.starts_with("selection of the 5 features ranked first"), "{words}");
        }
    }

    #[test]
    fn survival_models_go_by_their_own_names() {
        for (model, words) in [
            ("cox(penalty=0)", "unpenalised Cox regression"),
            ("cox(penalty=0, ties=breslow)", "unpenalised Cox regression (with Breslow's rule for ties)"),
            ("cox(penalty=0|1)", "ridge-penalised Cox regression (penalty 0 or 1)"),
            ("baseline", "the training set's Kaplan-Meier curve"),
            ("tree", "a survival tree"),
            ("forest(trees=10)", "a random survival forest of 10 trees"),
        ] {
            assert_eq!(
                Description::new(&Spec::parse("none", model).unwrap(), Task::Survival, 0).model,
                words
            );
        }
    }

    #[test]
    fn every_placeholder_is_a_setting_that_always_has_a_value() {
        let steps = STEPS.entries.iter().map(|entry| (entry.phrase, entry.settings));
        for (phrase, settings) in
            steps.chain(MODELS.entries.iter().map(|entry| (entry.phrase, entry.settings)))
        {
            let valued = settings.iter().filter(|setting| setting.default.or(setting.example).is_some());
            let names = valued.map(|setting| setting.name).chain([
                "regression",
                "ranking",
                "average",
                "tree",
                "forest",
            ]);
            let filled =
                names.fold(phrase.to_owned(), |phrase, name| phrase.replace(&format!("{{{name}}}"), ""));
            assert!(!filled.contains('{'), "{phrase}");
        }
    }
}
