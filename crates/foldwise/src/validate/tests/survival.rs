//! Survival studies on simulated cohorts, whose hazard is exp(x) / 6.

use super::*;
use crate::kernel::random::{Purpose, Random};
use crate::{Fitted, Metric};

/// Each row's feature and outcome, given the time at which it would be censored.
fn cohort(rows: usize, last_seen: impl Fn(usize) -> f64) -> (Vec<f64>, Outcome) {
    let mut random = Random::new(3, Purpose::Folds, [0, 0]);
    let x: Vec<f64> = (0..rows).map(|_| random.normal()).collect();
    let mut follow = |row: usize| {
        let event = -6.0 * (1.0 - random.uniform()).ln() / x[row].exp();
        (event.min(last_seen(row)), event <= last_seen(row))
    };
    let (times, events) = (0..rows).map(&mut follow).unzip();
    (x, Outcome::from_survival(times, events).unwrap())
}

fn cox(rows: usize, horizons: &[f64], last_seen: impl Fn(usize) -> f64) -> Study {
    let (x, outcome) = cohort(rows, last_seen);
    study(&x, outcome.with_horizons(horizons).unwrap(), "none", "cox(penalty=0)")
}

fn last_hundred() -> Design {
    Design::holdout((0..300).map(|row| row >= 200).collect())
}

fn value(run: &Run, metric: Metric) -> f64 {
    run.summary.scores[&metric].value().unwrap()
}

#[test]
fn follow_up_that_ends_at_the_horizon_scores_as_longer_follow_up_does() {
    let [ended, longer] = [5.0, 9.0].map(|end| {
        let (x, outcome) = cohort(100, |_| end);
        study(&x, outcome.with_horizons(&[5.0]).unwrap(), "none", "baseline")
            .design(Design::by_labels(labels(&"pq".repeat(50))))
            .cv()
            .unwrap()
    });
    for metric in [Metric::Brier, Metric::IntegratedBrier, Metric::Auc] {
        assert!((value(&ended, metric) - value(&longer, metric)).abs() < 1e-12, "{metric:?}");
    }
    assert_eq!(ended.summary.warnings, []);
}

#[test]
fn held_out_rows_with_other_censoring_are_warned_of() {
    let early = |row: usize| (row % 100) as f64 * 0.06;
    let sooner = cox(300, &[5.0], |row| if row < 200 { 10.0 } else { early(row) });
    let run = sooner.clone().design(last_hundred()).cv().unwrap();
    let message = warning(&run, Code::CensoringDiffers).unwrap();
    assert!(
        message.contains("censored sooner") && message.contains("too low") && message.contains("`predict`")
    );
    assert_eq!(warning(&sooner.cv().unwrap(), Code::CensoringDiffers), None);

    let later = cox(300, &[5.0], |row| if row < 200 { early(row) } else { 10.0 });
    let run = later.design(last_hundred()).cv().unwrap();
    assert!(warning(&run, Code::CensoringDiffers).unwrap().contains("censored later"));
}

#[test]
fn a_horizon_past_a_fold_s_training_rows_is_refused_or_warned_of() {
    let short = cox(300, &[1.0, 5.0], |row| if row < 200 { 2.0 } else { 10.0 });
    assert_refused(
        short.design(last_hundred()),
        "the horizon 5 is past all follow-up, which in the training rows ends at 2",
    );

    let events = (0..20).map(|row| row % 2 == 0).collect();
    let outcome = Outcome::from_survival(counting(20), events).unwrap().with_horizons(&[3.0, 19.0]).unwrap();
    let run =
        study(&counting(20), outcome, "none", "baseline").design(Design::folds(4).repeats(2)).cv().unwrap();
    assert!(warning(&run, Code::ShortFollowUp).unwrap().contains("horizon 19 in 2 of 8 folds"));
}

#[test]
fn leave_one_out_gives_every_score_and_calls_none_undefined() {
    let run = cox(40, &[3.0], |row| 1.0 + row as f64).design(Design::leave_one_out()).cv().unwrap();
    assert!(run.summary.scores.values().all(|score| score.value().is_some() && score.low.is_some()));
    assert_eq!(warning(&run, Code::UndefinedScore), None);
}

#[test]
fn a_tree_splits_however_little_its_events_weigh_and_says_so_if_it_cannot() {
    let (x, outcome) = cohort(200, |_| 4.0);
    let weights = (0..200).map(|row| if outcome.has_event(row) { 1.0 } else { 500.0 }).collect();
    let weighted = study(&x, outcome.with_weights(weights).unwrap(), "none", "tree");
    let run = weighted.design(Design::folds(2).repeats(1)).cv().unwrap();
    assert!(value(&run, Metric::CIndex) > 0.6 && warning(&run, Code::NoSplit).is_none());

    let few = Outcome::from_survival(counting(20), (0..20).map(|row| row < 5).collect()).unwrap();
    let fit = study(&counting(20), few, "none", "tree").fit().unwrap();
    assert!(fit.warnings.iter().any(|warning| warning.code == Code::NoSplit));
}

#[test]
fn copies_of_a_patient_leave_a_forest_s_risk_groups_about_equal() {
    let (x, outcome) = cohort(90, |_| 12.0);
    let rows: Vec<usize> = (0..450).map(|row| row / 5).collect();
    let x: Vec<f64> = rows.iter().map(|&row| x[row]).collect();
    let design = Design::folds(3).repeats(1).groups(rows.iter().map(usize::to_string).collect());
    let run = study(&x, outcome.take(&rows), "none", "forest(trees=20)").design(design).cv().unwrap();
    let sizes = run.summary.risk_groups.unwrap().rows;
    assert!(sizes.iter().all(|size| (100..200).contains(size)), "{sizes:?}");
}

#[test]
fn risk_groups_are_cut_by_weight_before_and_after_saving() {
    // The risk rises with x, so a row's rank is the weight below it and half its own, out of 10.
    let x = [0.0, 1.0, 2.0, 3.0];
    let outcome = Outcome::from_survival(vec![4.0, 2.0, 3.0, 1.0], vec![true; 4]).unwrap();
    let outcome = outcome.with_weights(vec![6.0, 2.0, 1.0, 1.0]).unwrap();
    let fitted = study(&x, outcome.clone(), "none", "cox(penalty=1)").fit().unwrap().output;
    let loaded = Fitted::from_json(&fitted.to_json().unwrap()).unwrap();
    let given = crate::validate::score_given(&table(&x), &outcome, &Design::default(), None).unwrap().1;
    for predicted in
        [fitted.predict(&table(&x)).unwrap().output, loaded.predict(&table(&x)).unwrap().output, given]
    {
        for (row, rank) in [0.3, 0.7, 0.85, 0.95].into_iter().enumerate() {
            assert!((predicted.values[(row, 1)] - rank).abs() < 1e-12);
        }
    }
}

#[test]
fn rounding_error_decides_no_tie_between_times_or_with_a_horizon() {
    let (x, outcome) = cohort(60, |_| 5.0);
    let tenths: Vec<f64> = outcome.values().iter().map(|time| time.ceil() / 10.0).collect();
    let entry = |row: usize| 2000.1 + 1.7 * row as f64;
    let differences: Vec<f64> = (0..60).map(|row| (entry(row) + tenths[row]) - entry(row)).collect();
    assert_ne!(differences, tenths);
    let predicted = |times: Vec<f64>, horizon: f64| {
        let outcome = Outcome::from_survival(times, outcome.events().unwrap().to_vec()).unwrap();
        let fit =
            study(&x, outcome.with_horizons(&[horizon]).unwrap(), "none", "cox(penalty=0)").fit().unwrap();
        fit.output.predict(&table(&x)).unwrap().output.values(0).to_vec()
    };
    assert_eq!(predicted(differences, 0.3_f64.next_down()), predicted(tenths, 0.3));
}

#[test]
fn only_a_penalty_makes_the_units_matter() {
    let (x, outcome) = cohort(40, |_| 9.0);
    let large = Column::Numbers((0..40).map(|row| f64::from(row * 7 % 40) * 1e4).collect());
    let table = Table::from_columns([("x", Column::Numbers(x)), ("large", large)]).unwrap();
    for (model, is_warned) in [("cox(penalty=0)", false), ("cox(penalty=1)", true)] {
        let fit = Study::new(table.clone(), Spec::parse("none", model).unwrap())
            .outcome(outcome.clone())
            .fit()
            .unwrap();
        assert_eq!(fit.warnings.iter().any(|warning| warning.code == Code::UnscaledInput), is_warned);
    }
}

#[test]
fn only_proportional_hazards_are_tuned_by_their_deviance() {
    let (x, outcome) = cohort(20, |_| 9.0);
    for (model, metric) in [("cox|lasso|baseline", Metric::Deviance), ("cox|forest", Metric::CIndex)] {
        let study = study(&x, outcome.clone(), "none", model);
        assert_eq!(crate::validate::Job::new(&study).unwrap().setup.tune_metric, metric);
    }
}
