//! What a pipeline will be able to do, as its steps and models declare it.

use super::slot::Slot;
use super::spec::Spec;
use crate::model::{Gives, Reads};
use crate::step::{Missing, Step};
use crate::table::{Outcome, TargetKind};

/// What holds of a pipeline whichever of its alternatives is chosen. It is known before any fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Abilities {
    /// Whether it can be fitted to a target of classes.
    pub predicts_classes: bool,
    /// Whether it can be fitted to a numeric target.
    pub predicts_numbers: bool,
    /// Whether it gives classes probabilities, rather than decision values.
    pub gives_probabilities: bool,
    /// Whether any numeric feature may have missing values.
    pub takes_missing: bool,
    /// Whether any step, even an alternative, goes by the declared order of a column's levels.
    pub uses_orders: bool,
}

impl Abilities {
    /// Those of `spec`.
    pub fn of(spec: &Spec) -> Self {
        let serves = |kind: &TargetKind| {
            spec.has_model() && spec.models().all(|model| model.method.check_target(kind).is_ok())
        };
        Self {
            predicts_classes: Outcome::from_labels(&["a", "b"]).is_ok_and(|two| serves(two.kind())),
            predicts_numbers: serves(&TargetKind::Numbers),
            gives_probabilities: spec.gives() != Gives::Decisions,
            takes_missing: takes_missing(spec),
            uses_orders: spec
                .steps
                .iter()
                .flat_map(Slot::filled)
                .any(|step| step.method.traits().uses_orders),
        }
    }
}

fn takes_missing(spec: &Spec) -> bool {
    for slot in &spec.steps {
        if slot.filled().any(|step| step.method.traits().missing == Missing::Refused) {
            return false;
        } else if fills_every_column(slot) {
            return true;
        }
    }
    spec.models().all(|model| model.method.reads() != Reads::Numbers)
}

fn fills_every_column(slot: &Slot<dyn Step>) -> bool {
    slot.options.iter().all(|option| {
        option.as_ref().is_some_and(|step| {
            // What a transformer does with them cannot be known.
            step.is_outside()
                || (step.method.traits().missing == Missing::Filled && step.settings.columns("on").is_none())
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::step::STEPS;
    use crate::{Column, Study, Table};

    fn abilities(steps: &str, model: &str) -> Abilities {
        Abilities::of(&Spec::parse(steps, model).unwrap())
    }

    #[test]
    fn a_model_declares_its_targets_and_what_it_gives() {
        let declared = |model| {
            let found = abilities("none", model);
            (found.predicts_classes, found.predicts_numbers, found.gives_probabilities)
        };
        assert_eq!(declared("ridge"), (true, true, true));
        assert_eq!(declared("centroid"), (true, false, false));
        assert_eq!(declared("linear"), (false, true, true));
        assert_eq!(declared("knn|svm"), (true, true, false));
        assert_eq!(declared("ridge(balance=true)"), (true, false, true));
    }

    #[test]
    fn a_pipeline_takes_missing_values_exactly_if_it_can_be_fitted_on_them() {
        let column = |shift: usize| {
            let value = |row: usize| if row == 3 { f64::NAN } else { (1 + (row * 7 + shift) % 11) as f64 };
            (format!("x{shift}"), Column::Numbers((0..24).map(|row| value(row + shift)).collect()))
        };
        let table = Table::from_columns((0..4).map(column)).unwrap();
        let outcome = Outcome::from_labels(&["a", "b", "b"].repeat(8)).unwrap();
        let alone = STEPS.entries.iter().map(|entry| (entry.name, "tree"));
        let mixed = [
            ("none", "ridge"),
            ("none", "baseline"),
            ("impute", "ridge"),
            ("impute|none", "ridge"),
            ("impute(on=[x0])", "ridge"),
            ("impute, pca(k=2)", "ridge"),
            ("pca(k=2), impute", "ridge"),
            ("kmeans(k=2)", "none"),
        ];
        for (steps, model) in alone.filter(|(step, _)| Spec::parse(step, "none").is_ok()).chain(mixed) {
            let fit =
                Study::new(table.clone(), Spec::parse(steps, model).unwrap()).outcome(outcome.clone()).fit();
            assert_eq!(abilities(steps, model).takes_missing, fit.is_ok(), "{steps}; {model}");
        }
    }
}
