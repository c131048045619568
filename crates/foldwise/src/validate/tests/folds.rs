//! Which rows each fold learns from, and what is kept of it.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use super::*;
use crate::Metric;

#[test]
fn each_fold_learns_from_its_training_rows_and_is_scored_on_the_others() {
    let (x, y) = ([1.0, 3.0, 99.0, 5.0, 9.0, 10.0], [2.0, 4.0, f64::NAN, 6.0, 8.0, 10.0]);
    let study =
        study(&x, numbers(&y), "zscore", "baseline").design(Design::by_labels(labels("ppqqqq")).seed(4));
    let run = study.cv().unwrap();
    let [p, q] = &run.folds[..] else { panic!() };
    assert_eq!((p.repeat, &*p.name, p.held_out(), p.training()), (1, "p", &[0, 1][..], vec![2, 3, 4]));
    assert_eq!([q.trains_on(1), q.trains_on(2)], [true, false]);
    assert_eq!((p.output.values(1), q.output.values(0), p.inner_folds().len()), (&[8.0][..], &[3.0][..], 0));
    assert_eq!([p.scores[&Metric::Mae], q.scores[&Metric::Mae]], [Some(5.0); 2]);
    assert_eq!(run.summary.scores[&Metric::Mae].baseline, Some(5.0));
    let means: Vec<f64> = run.folds.iter().map(|fold| fold.parameters.iter().next().unwrap().value).collect();
    assert_eq!(means, [8.0, 2.0]);

    let design = run.summary.design.as_ref().unwrap();
    assert_eq!((design.folds, design.repeats, design.held_out, design.seed), (2, 1, 5, 4));
    assert!(warning(&run, Code::MissingTarget).unwrap().starts_with("Left out 1 row with no target (`3`)"));
    assert!(run.summary.permutation.is_none() && run.summary.tuning.is_none());
}

#[test]
fn every_repeat_has_every_fold_and_any_share_has_just_its_own() {
    let study = study(&counting(12), numbers(&counting(12)), "zscore", "knn(k=1)")
        .design(Design::folds(3).repeats(4))
        .permutations(2);
    let whole = study.cv().unwrap();
    let places: Vec<_> = whole.folds.iter().map(|fold| format!("{}{}", fold.repeat, fold.name)).collect();
    assert_eq!(places.join(" "), "11 12 13 21 22 23 31 32 33 41 42 43");
    assert_eq!(whole.summary.permutation.as_ref().unwrap().count, 2);
    assert_eq!(study.prepare().unwrap().folds.len(), 12);
    let shares: Vec<_> = (0..5).map(|number| study.share(number, 5).unwrap()).collect();
    let gathered = study.gather(&shares.iter().map(Vec::as_slice).collect::<Vec<_>>()).unwrap();
    assert_eq!(serde_json::to_value(gathered.summary).unwrap(), serde_json::to_value(whole.summary).unwrap());
}

#[test]
fn each_fit_has_the_random_streams_of_its_repeat_and_fold() {
    use crate::kernel::random::{Purpose, Random};
    use crate::validate::Job;
    let study = study(&counting(30), numbers(&counting(30)), "none", "knn(k=1|2)")
        .design(Design::folds(3).repeats(2).seed(9));
    let (job, mut seen) = (Job::new(&study).unwrap(), HashSet::new());
    for fold in study.cv().unwrap().folds {
        // A saved run is verified with these streams, so they may never change.
        let mut random = Random::new(9, Purpose::InnerFolds, [fold.repeat, fold.name.parse().unwrap()]);
        let rows = fold.training();
        let expected = job.rows().take(&rows).inner_folds(5, &mut random).unwrap();
        assert_eq!(fold.inner_folds(), expected.among(&rows));
        assert!(seen.insert(expected.held_out));
    }
}

#[test]
fn progress_ends_at_the_number_of_fits_that_was_promised() {
    let last = |model: &str, work: fn(&Study)| {
        let calls = Arc::new(Mutex::new(Vec::new()));
        let record = calls.clone();
        let study =
            study(&counting(12), classes("aaaaaaaabbbb"), "none", model).design(Design::folds(2).repeats(3));
        work(&study.permutations(3).on_progress(move |done, all| record.lock().unwrap().push([done, all])));
        calls.lock().unwrap().iter().copied().max().unwrap()
    };
    // Six folds, four times over. Tuning adds five fits to each, even where the rows allow only two.
    assert_eq!(last("centroid", |study| drop(study.cv())), [24, 24]);
    assert_eq!(last("knn(k=1|2)", |study| drop(study.cv())), [144, 144]);
    assert_eq!(last("knn(k=1|2)", |study| drop(study.fit())), [6, 6]);
}

#[test]
fn an_error_names_its_repeat_fold_and_inner_fold() {
    let failing = |steps: &str, repeats| {
        study(&[0.0; 8], numbers(&counting(8)), steps, "baseline")
            .design(Design::folds(2).repeats(repeats))
            .cv()
            .unwrap_err()
            .message()
    };
    assert!(failing("zscore(constant=error)", 1).starts_with("fold 1: "));
    assert!(failing("zscore(constant=error)", 2).starts_with("repeat 1, fold 1: "));
    assert!(failing("zscore(constant=error)|none", 1).starts_with("fold 1: inner fold 1: "));
}

#[test]
fn a_study_that_cannot_work_is_refused() {
    let (x, y) = (counting(6), || classes("aaabbb"));
    let spec = |steps, model| Spec::parse(steps, model).unwrap();
    let on_target =
        |model| Study::new(table(&x), spec("none", model).with_target_steps("log").unwrap()).outcome(y());
    assert_refused(study(&[], numbers(&[]), "none", "ridge"), "the table has no rows");
    assert_refused(study(&x, numbers(&[1.0]), "none", "ridge"), "1 outcome for 6 rows");
    assert_refused(study(&x, numbers(&[f64::NAN; 6]), "none", "ridge"), "no row has a value");
    assert_refused(Study::new(table(&x), spec("none", "ridge")), "a model needs a target");
    assert_refused(study(&x, y(), "zscore", "none"), "cross-validation needs a model");
    assert_refused(study(&x, y(), "zscore|none", "none"), "choosing between steps needs a model");
    assert_refused(on_target("none"), "`target-steps` needs a model");
    assert_refused(on_target("ridge"), "needs a numeric target");
    assert_refused(study(&x, y(), "none", "linear"), "linear");
    assert_refused(
        study(&x, y(), "none", "ridge").design(Design::by_labels(labels("pppqqq"))),
        "fold p: the training rows hold a single class, `b`",
    );
    let costly =
        Study::new(table(&counting(200)).with_memory_limit(5_000), spec("none", "svm(kernel=rbf, c=1)"));
    assert_refused(costly.outcome(numbers(&counting(200))), "memory limit");
}
