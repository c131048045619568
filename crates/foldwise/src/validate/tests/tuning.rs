//! What inner folds choose, and by which score.

use std::sync::Arc;

use super::*;
use crate::Metric;
use crate::outside::Outside;
use crate::table::{CustomScore, ScoredRows};
use crate::validate::Job;
use crate::warning::Finding;

/// The candidate and the place that win, given each one's losses in the inner folds.
fn winner(model: &str, losses: &[&[&[f64]]]) -> (usize, usize, Option<Finding>) {
    let study =
        study(&counting(4), numbers(&counting(4)), "none", model).design(Design::default().inner_folds(2));
    let fold =
        |fold: &&[&[f64]]| fold.iter().map(|path| path.iter().map(|&loss| Some(loss)).collect()).collect();
    let choice =
        Job::new(&study).unwrap().tuner(2).best(&losses.iter().map(fold).collect::<Vec<_>>(), None, 1e-20);
    (choice.model, choice.place, choice.inner.unwrap().shortage)
}

#[test]
fn the_least_mean_loss_wins() {
    assert_eq!(winner("knn(k=1|2|3)", &[&[&[1.0], &[4.0], &[3.0]], &[&[9.0], &[2.0], &[4.0]]]), (1, 0, None));
}

#[test]
fn a_tie_goes_to_the_larger_penalty_and_then_to_the_first() {
    for (model, expected) in [
        ("ridge(penalty=1|2)", 1),
        ("ridge(penalty=2|1)", 0),
        ("svm(c=2|1)", 1),
        ("elasticnet(penalty=1, l1=0.1|0.9)", 0),
        ("ridge(penalty=1)|lasso(penalty=2)", 0),
        ("knn(k=2|1)", 0),
    ] {
        // Rounding is no reason to prefer either.
        for losses in [[1e3, 1e3 + 1e-10], [1e3 + 1e-10, 1e3]] {
            assert_eq!(winner(model, &[&[&losses[..1], &losses[1..]]]).0, expected, "{model}");
        }
    }
    assert_eq!(winner("ridge(penalty=2|1)", &[&[&[1e-20], &[0.5e-20]]]).0, 1);
    assert_eq!(winner("ridge(penalty=1|2)", &[&[&[0.0], &[0.0]]]).0, 1);
    let paths = "elasticnet(path=3, l1=0.1|0.9)";
    assert!(matches!(winner(paths, &[&[&[2.0, 2.0, 1.0], &[2.0, 1.0, 1.0]]]), (1, 1, _)));
    assert!(matches!(winner(paths, &[&[&[2.0, 1.0, 1.0], &[2.0, 1.0, 1.0]]]), (0, 1, _)));
}

#[test]
fn a_shortage_of_inner_folds_is_reported() {
    let few = Finding::FewInnerFolds { allowed: 1, wanted: 2 };
    assert_eq!(winner("knn(k=1|2)", &[&[&[1.0], &[2.0]]]).2, Some(few));
    assert_eq!(winner("ridge", &[]), (0, 8, Some(Finding::NotTuned)));
}

#[test]
fn inner_folds_find_the_model_that_fits() {
    let run = |model| {
        study(&counting(20), numbers(&counting(20)), "none", model)
            .design(Design::folds(2).repeats(1))
            .cv()
            .unwrap()
            .summary
            .tuning
            .unwrap()
    };
    let chosen = &run("baseline|linear").folds[0];
    assert!(
        chosen.model == "linear" && chosen.place.is_none() && chosen.inner_score < Some(1e-9),
        "{chosen:?}"
    );
    // With no noise, the least penalty is the best.
    assert_eq!(run("ridge").folds[0].place, Some(17));
}

#[test]
fn tuning_goes_by_a_loss_wherever_the_models_give_one() {
    let metrics = |study: Study| {
        let setup = Job::new(&study).unwrap().setup;
        [setup.metric, setup.tune_metric]
    };
    let of_classes = |model| study(&counting(4), classes("abab"), "none", model);
    assert_eq!(metrics(of_classes("ridge")), [Metric::Auc, Metric::LogLoss]);
    assert_eq!(metrics(of_classes("ridge|knn")), [Metric::Auc, Metric::Brier]);
    assert_eq!(metrics(of_classes("svm").metric(Metric::F1)), [Metric::F1; 2]);
    assert_eq!(metrics(of_classes("ridge").tune_metric(Metric::Mcc)), [Metric::Auc, Metric::Mcc]);
}

#[test]
fn a_custom_score_in_small_units_still_tells_candidates_apart() {
    struct SquaredError;
    impl CustomScore for SquaredError {
        fn name(&self) -> &'static str {
            "squared_error"
        }

        fn score(&self, rows: ScoredRows) -> f64 {
            -rows.outcomes.iter().zip(&rows.values).map(|(truth, value)| (truth - value).powi(2)).sum::<f64>()
        }
    }
    let y = Vec::from_iter(counting(20).iter().map(|x| x * 1e-9));
    let study = study(&counting(20), numbers(&y), "none", "ridge")
        .design(Design::folds(2).repeats(1))
        .tune_metric(Metric::CustomTuning)
        .with_outside(Outside { tuning_score: Some(Arc::new(SquaredError)), ..Outside::default() });
    // With no noise, the least penalty is the best.
    assert_eq!(study.cv().unwrap().summary.tuning.unwrap().folds[0].place, Some(17));
}
