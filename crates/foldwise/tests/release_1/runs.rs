//! What a cross-validation returns.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use foldwise::{
    Chosen, ClassCount, Code, Coefficient, Column, Design, DesignKind, DesignSummary, FeatureUse, Fitted,
    Fold, FoldChoice, FoldShift, Headline, Metric, Outcome, Parameters, Permutation, Predictions, Prepared,
    Result, Run, Score, Shift, ShiftExtreme, ShiftSummary, Spec, Stability, Study, Summary, Table, Task,
    Tuning, Warning,
};

use super::{assert_near, column, line, separable};

#[test]
fn a_run_holds_its_study_and_its_folds() -> Result<()> {
    let pairs: Vec<String> = (0..40).map(|row| format!("s{}", row / 2)).collect();
    let design = Design::folds(2).repeats(3).groups(pairs.clone()).inner_folds(2_usize);
    let run: Run = separable("zscore", "knn(k=1|3)").design(design).cv()?;
    let (table, outcome, spec): (Table, Outcome, Spec) = (run.table, run.outcome, run.spec);
    assert_eq!((table.rows(), outcome.values().len(), spec.steps().as_str()), (40, 40, "zscore"));
    let (groups, folds): (Option<Vec<String>>, Vec<Fold<Predictions>>) = (run.groups, run.folds);
    assert_eq!((groups, folds.len()), (Some(pairs), 6));

    let fold = folds[5].clone();
    let (held_out, training, inner): (&[usize], Vec<usize>, Vec<Vec<usize>>) =
        (fold.held_out(), fold.training(), fold.inner_folds());
    assert_eq!((held_out.len(), training.len(), inner.len(), inner.concat().len()), (20, 20, 2, 20));
    let trains: [bool; 2] = [fold.trains_on(training[0]), fold.trains_on(held_out[0])];
    assert_eq!(trains, [true, false]);
    let (repeat, name, output): (usize, String, Predictions) = (fold.repeat, fold.name, fold.output);
    assert_eq!((repeat, name.as_str(), output.rows()), (3, "2", 20));
    let (scores, shift): (BTreeMap<Metric, Option<f64>>, Option<Shift>) = (fold.scores, fold.shift);
    assert!(scores[&Metric::Auc] == Some(1.0) && shift.is_some());

    let parameters: Parameters = fold.parameters;
    let mean = parameters.iter().find(|each| each.name == "mean").unwrap().value;
    assert_near(mean, training.iter().map(|&row| table.row(row)[0]).sum::<f64>() / 20.0);
    Ok(())
}

#[test]
fn a_summary_says_what_was_run_and_how_it_scored() -> Result<()> {
    let study: Study = separable("zscore", "knn(k=1)").design(Design::folds(4).repeats(2).seed(9));
    let summary: Summary = study.metric(Metric::Accuracy).permutations(9_usize).cv()?.summary;
    let read: (Task, usize, usize, Option<String>, Option<f64>) =
        (summary.task, summary.rows, summary.features, summary.positive, summary.threshold);
    assert_eq!(read, (Task::Classification, 40, 1, Some("yes".into()), None));
    let classes: Vec<ClassCount> = summary.classes;
    let counts: Vec<(String, usize)> = classes.into_iter().map(|class| (class.name, class.rows)).collect();
    assert_eq!(counts, [("no".into(), 20), ("yes".into(), 20)]);
    let pipeline: (String, Option<String>, String, Metric) =
        (summary.steps, summary.target_steps, summary.model, summary.metric);
    assert_eq!(pipeline, ("zscore".into(), None, "knn(k=1)".into(), Metric::Accuracy));

    let design: Option<DesignSummary> = summary.design;
    let design = design.unwrap();
    let sizes: (DesignKind, usize, usize, usize, u64) =
        (design.kind, design.folds, design.repeats, design.held_out, design.seed);
    assert_eq!(sizes, (DesignKind::Stratified, 4, 2, 40, 9));
    let unused: [Option<usize>; 3] = [design.groups, design.gap, design.inner_folds];
    assert_eq!(unused, [None; 3]);

    let scores: BTreeMap<Metric, Score> = summary.scores;
    let score = scores[&Metric::Accuracy];
    let figures: [Option<f64>; 5] = [score.value(), score.mean, score.pooled, score.high, score.baseline];
    assert_eq!(figures, [1.0, 1.0, 1.0, 1.0, 0.5].map(Some));
    let (low, headline): (Option<f64>, Headline) = (score.low, score.headline);
    assert!(low.unwrap() > 0.5 && headline == Headline::Mean);

    // No shuffle is predicted perfectly, so p is 1 in 9 + 1.
    let test: Option<Permutation> = summary.permutation;
    let test = test.unwrap();
    let (p, count, mean, scores): (Option<f64>, usize, Option<f64>, Vec<Option<f64>>) =
        (test.p, test.count, test.mean, test.scores);
    assert_eq!((p, count, scores.len()), (Some(0.1), 9, 9));
    assert_near(mean.unwrap(), scores.iter().flatten().sum::<f64>() / 9.0);
    Ok(())
}

fn twenty() -> Vec<f64> {
    (1..=20).map(f64::from).collect()
}

#[test]
fn tuning_says_what_each_fold_chose() -> Result<()> {
    let study = line(&twenty(), Spec::parse("zscore", "baseline|linear")?.with_target_steps("zscore")?);
    let run = study.design(Design::folds(2).repeats(1)).tune_metric(Metric::Mae).cv()?;
    let tuning: Option<Tuning> = run.summary.tuning;
    let tuning = tuning.unwrap();
    let (metric, candidates, choices, folds): (Metric, usize, Vec<Vec<Chosen>>, Vec<FoldChoice>) =
        (tuning.metric, tuning.candidates, tuning.choices, tuning.folds);
    assert_eq!((metric, candidates, folds.len()), (Metric::Mae, 2, 2));
    let wins: Vec<(String, usize)> =
        choices.concat().into_iter().map(|won| (won.option, won.folds)).collect();
    assert!(wins.contains(&("linear".into(), 2)));

    let chose = folds[1].clone();
    let parts: (usize, String, String, Option<String>, String) =
        (chose.repeat, chose.fold, chose.steps, chose.target_steps, chose.model);
    assert_eq!(parts, (1, "2".into(), "zscore".into(), Some("zscore".into()), "linear".into()));
    let path: (Option<usize>, Option<f64>, Option<f64>) = (chose.place, chose.penalty, chose.c);
    assert_eq!(path, (None, None, None));
    let score: Option<f64> = chose.inner_score;
    assert_near(score.unwrap(), 0.0);
    Ok(())
}

#[test]
fn stability_gives_each_coefficient() -> Result<()> {
    let run = line(&twenty(), Spec::parse("none", "linear")?).design(Design::folds(4).repeats(1)).cv()?;
    let stability: Option<Stability> = run.summary.stability;
    let stability = stability.unwrap();
    let counts: (usize, usize, usize, bool) =
        (stability.folds, stability.used, stability.always, stability.selected);
    assert_eq!(counts, (4, 1, 1, false));
    let features: Vec<FeatureUse> = stability.features;
    let x = features[0].clone();
    let (name, folds, slopes): (String, usize, Vec<Coefficient>) = (x.name, x.folds, x.coefficients);
    let (class, sd): (&Option<String>, Option<f64>) = (&slopes[0].class, slopes[0].sd);
    assert_eq!((name.as_str(), folds, class), ("x", 4, &None));
    assert_near(sd.unwrap(), 0.0);
    [slopes[0].mean, slopes[0].min, slopes[0].max].into_iter().for_each(|slope: f64| assert_near(slope, 2.0));
    Ok(())
}

#[test]
fn shift_names_the_row_that_lies_furthest_out() -> Result<()> {
    // Training has the mean 5 and the sd 2. The held-out rows have the mean 16, and one is 10 sds past 7.
    // Two training rows in three lie beyond the others, so chance puts 4/3 of these two beyond.
    let study = line(&[3.0, 5.0, 7.0, 5.0, 27.0], Spec::parse("none", "linear")?)
        .design(Design::holdout(vec![false, false, false, true, true]));
    let shift: Option<ShiftSummary> = study.cv()?.summary.shift;
    let shift = shift.unwrap();
    let (furthest, moved, folds): (Vec<ShiftExtreme>, Vec<ShiftExtreme>, Vec<FoldShift>) =
        (shift.furthest, shift.moved, shift.folds);
    let (far, fold) = (furthest[0].clone(), folds[0].clone());
    let place: (String, Option<String>, usize, String) = (far.feature, far.id, far.repeat, far.fold);
    assert_eq!(place, ("x".into(), Some("5".into()), 1, "1".into()));
    let counts: (usize, String, usize) = (fold.repeat, fold.fold, fold.beyond);
    assert_eq!(counts, (1, "1".into(), 1));
    let sizes: [f64; 4] = [far.sds, moved[0].sds, fold.mean_shift, fold.expected];
    sizes
        .into_iter()
        .zip([10.0, 5.5, 5.5, 4.0 / 3.0])
        .for_each(|(found, expected)| assert_near(found, expected));
    let (chance, _): (f64, bool) = (fold.chance, fold.flagged);
    assert!(chance > 0.0);

    assert!(study.checks(false).cv()?.summary.shift.is_none());
    Ok(())
}

#[test]
fn a_warning_has_a_code_and_a_message() -> Result<()> {
    let mut target = twenty();
    target[0] = f64::NAN;
    let study = Study::new(column(&twenty()), Spec::parse("none", "linear")?);
    let warnings: Vec<Warning> = study.outcome(Outcome::from_numbers(target)?).cv()?.summary.warnings;
    let parts: Vec<(Code, String)> = warnings.into_iter().map(|each| (each.code, each.message)).collect();
    assert!(parts.iter().any(|(code, message)| *code == Code::MissingTarget && !message.is_empty()));
    Ok(())
}

#[test]
fn progress_counts_up_to_its_total() -> Result<()> {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let shared = calls.clone();
    let report = move |done: usize, total: usize| shared.lock().unwrap().push((done, total));
    separable("zscore", "knn(k=1)").on_progress(report).cv()?;
    assert!(calls.lock().unwrap().iter().any(|&(done, total)| done > 0 && done == total));
    Ok(())
}

#[test]
fn prepared_folds_give_their_tables() -> Result<()> {
    let study = Study::new(column(&[3.0, 5.0, 7.0, 9.0]), Spec::parse("zscore", "none")?);
    let prepared: Prepared = study.design(Design::holdout(vec![false, false, false, true])).prepare()?;
    let [training, held_out]: [Table; 2] = prepared.tables(&prepared.folds[0])?;
    assert_eq!((training.column(0), held_out.row(0)), (Column::Numbers(vec![-1.0, 0.0, 1.0]), vec![2.0]));
    let (table, outcome, spec): (Table, Option<Outcome>, Spec) =
        (prepared.table, prepared.outcome, prepared.spec);
    assert!(table.rows() == 4 && outcome.is_none() && !spec.has_model());
    let (design, folds, _): (DesignSummary, Vec<Fold<Fitted>>, Vec<Warning>) =
        (prepared.design, prepared.folds, prepared.warnings);
    assert_eq!((design.kind, folds[0].output.training_rows()), (DesignKind::Holdout, 3));
    Ok(())
}
