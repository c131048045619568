//! A study as a Rust program describes and runs it, with no command line.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldwise_study::{
    Analysis, Axis, ErrorKind, Folds, Given, IfExists, InnerFolds, Metric, Model, NamedRun, SavedRun,
    StudyConfig, Task, Threshold, ThresholdRule, compare,
};
use tempfile::TempDir;

/// Simulated rows in which `dose` is above 20 exactly when `status` is `yes`.
fn cohort() -> (TempDir, StudyConfig) {
    let folder = tempfile::tempdir().unwrap();
    let mut csv = "id,dose,noise,site,status\n".to_owned();
    for row in 0..40 {
        let (dose, status) = if row % 2 == 0 { (row / 4, "no") } else { (30 + row / 4, "yes") };
        writeln!(csv, "s{row},{dose},{},{},{status}", row * 7 % 11, ["a", "b", "c"][row % 3]).unwrap();
    }
    fs::write(folder.path().join("cohort.csv"), csv).unwrap();
    let mut config = StudyConfig::new(folder.path().join("cohort.csv"));
    config.target = Some("status".into());
    config.repeats = Some(1);
    (folder, config)
}

fn from_toml(folder: &Path, text: &str) -> foldwise_study::Result<StudyConfig> {
    fs::write(folder.join("study.toml"), text).unwrap();
    StudyConfig::open(folder.join("study.toml"))
}

#[test]
fn a_file_gives_typed_options_from_any_spelling_of_their_values() {
    let folder = tempfile::tempdir().unwrap();
    let text = "data = 't.csv'\ntarget = 4\ninner_folds = '3'\nfolds = 'LOO'\nna = [-1, 'x']\n\
                steps = ['log', 'zscore']\nmax-memory = '2k'\ntask = 'regression'\nout = 'run'";
    let mut expected = StudyConfig::new(folder.path().join("t.csv"));
    expected.target = Some("4".into());
    expected.inner_folds = Some(InnerFolds::Count(3));
    expected.folds = Some(Folds::LeaveOneOut);
    expected.na = vec!["-1".into(), "x".into()];
    expected.steps = Some("log, zscore".into());
    expected.max_memory = Some(2_000);
    expected.task = Some(Task::Regression);
    assert_eq!(from_toml(folder.path(), text).unwrap(), expected);

    let json = serde_json::to_string(&expected).unwrap();
    assert_eq!(serde_json::from_str::<StudyConfig>(&json).unwrap(), expected);
}

#[test]
fn a_mistake_in_a_file_names_its_key() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |text| from_toml(folder.path(), text).unwrap_err().to_string();
    assert!(refusal("inner_folds = 'many'").contains("invalid value for `inner_folds`"));
    assert!(refusal("seed = [1, 2]").contains("`seed`: it takes one value"));
    assert!(refusal("inner_folds = 2\ninner-folds = 3").contains("given twice"));
    assert!(refusal("targt = 'y'").ends_with("there is no option `targt`; did you mean `target`?"));
}

#[test]
fn a_column_that_loses_its_role_does_not_become_a_feature() {
    let mut recorded = StudyConfig::new("t.csv");
    recorded.target = Some("status".into());
    recorded.positive = Some("yes".into());
    recorded.fold_column = Some("site".into());
    recorded.seed = Some(3);
    let mut changes = StudyConfig::default();
    changes.target = Some("age".into());
    changes.fold_column = Some("plate".into());

    let merged = recorded.overridden_by(changes).unwrap();
    assert_eq!(merged.drop, ["status", "site"]);
    assert_eq!((merged.positive, merged.seed), (None, Some(3)));
    assert_eq!((merged.data, merged.fold_column), (Some(PathBuf::from("t.csv")), Some("plate".into())));
}

#[test]
fn errors_have_a_kind_and_name_options_as_keys() {
    let (folder, config) = cohort();
    let refusal = |change: &dyn Fn(&mut StudyConfig)| {
        let mut config = config.clone();
        change(&mut config);
        Analysis::new(config).cv().unwrap_err()
    };
    let error = refusal(&|config| config.inner_folds = Some(InnerFolds::Count(1)));
    assert_eq!((error.kind(), error.help()), (ErrorKind::Invalid, Some("give `inner-folds = 2` or more")));
    assert_eq!(refusal(&|config| config.data = Some(folder.path().join("absent.csv"))).kind(), ErrorKind::Io);
    assert_eq!(refusal(&|config| config.max_memory = Some(100)).kind(), ErrorKind::OutOfMemory);
    let clash = refusal(&|config| {
        config.folds = Some(Folds::Count(3));
        config.fold_column = Some("site".into());
    });
    assert_eq!(clash.message(), "`folds` cannot be used with `fold-column`");
}

#[test]
fn given_splits_are_used_saved_and_repeated() {
    let (folder, config) = cohort();
    let splits = vec![Given::holding_out([3, 0, 1, 2]), Given::holding_out(4..8).without(0..4)];
    let validation = Analysis::new(config).splits(splits).cv().unwrap();
    let folds = &validation.run().folds;
    assert_eq!(folds[0].held_out(), [0, 1, 2, 3]);
    assert_eq!(folds[1].training(), (8..40).collect::<Vec<_>>());

    validation.save(folder.path().join("run"), IfExists::Refuse).unwrap();
    assert!(validation.save(folder.path().join("run"), IfExists::Refuse).is_err());
    let saved = SavedRun::open(folder.path().join("run")).unwrap();
    assert!(saved.verify().unwrap().passed);
    let again = Analysis::new(saved.config().unwrap()).cv().unwrap();
    assert_eq!(again.report().json().unwrap(), validation.report().json().unwrap());
    assert_eq!(
        serde_json::to_string_pretty(&saved.summary().unwrap()).unwrap(),
        validation.report().json().unwrap()
    );
}

#[test]
fn the_table_is_read_once_and_its_notes_are_reported_once() {
    let (folder, config) = cohort();
    let heard = Arc::new(Mutex::new(0));
    let count = heard.clone();
    let analysis = Analysis::new(config).on_notes(move |_| *count.lock().unwrap() += 1);
    analysis.cv().unwrap();
    fs::remove_file(folder.path().join("cohort.csv")).unwrap();
    assert_eq!(analysis.fit().unwrap().model.fitted().training_rows(), 40);
    assert_eq!(*heard.lock().unwrap(), 1);
}

#[test]
fn a_comparison_is_the_same_from_memory_and_from_folders() {
    let (folder, mut config) = cohort();
    config.group = Some("noise".into());
    let mut made = Vec::new();
    let mut saved = Vec::new();
    for model in ["baseline", "centroid"] {
        config.model = Some(model.into());
        let validation = Analysis::new(config.clone()).cv().unwrap();
        validation.save(folder.path().join(model), IfExists::Refuse).unwrap();
        made.push(NamedRun::new(model, &validation).unwrap());
        saved.push(NamedRun::from_saved(model, &SavedRun::open(folder.path().join(model)).unwrap()).unwrap());
    }
    let json = compare(&made, None).unwrap().report.json().unwrap();
    assert_eq!(json, compare(&saved, None).unwrap().report.json().unwrap());
    // The classes are separable, so the AUC is 1 against the baseline's 0.5.
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&json).unwrap()["comparisons"][0]["difference"],
        0.5
    );
    assert!(compare(&made[..1], Some(Metric::Auc)).is_err());
}

#[test]
fn a_saved_model_is_scored_on_a_file() {
    let (folder, config) = cohort();
    Analysis::new(config.clone())
        .fit()
        .unwrap()
        .model
        .save(folder.path().join("model.json"), IfExists::Refuse)
        .unwrap();
    let validated = Model::open(folder.path().join("model.json")).unwrap().score(&config).unwrap();
    assert_eq!(validated.summary.scores[&Metric::Auc].mean, Some(1.0));
    assert_eq!(validated.predicted.ids[39], "s39");
    let report = validated.report;
    let json: serde_json::Value = serde_json::from_str(&report.json().unwrap()).unwrap();
    assert_eq!(json["scores"]["auc"]["mean"], 1.0);
    assert!(report.to_string().contains("external test set"));
}

#[test]
fn an_open_run_notices_that_it_has_been_replaced() {
    let (folder, mut config) = cohort();
    let path = folder.path().join("run");
    Analysis::new(config.clone()).cv().unwrap().save(&path, IfExists::Refuse).unwrap();
    let saved = SavedRun::open(&path).unwrap();
    config.seed = Some(1);
    Analysis::new(config).cv().unwrap().save(&path, IfExists::Replace).unwrap();
    assert!(saved.config().unwrap_err().message().contains("has been replaced"));
}

#[test]
fn a_value_that_cannot_be_read_is_an_error_like_any_other() {
    fn parse(folds: &str, axis: &str) -> foldwise_study::Result<(Folds, Axis)> {
        Ok((folds.parse()?, axis.parse()?))
    }
    assert_eq!(parse("many", "rows").unwrap_err().help(), Some("give a whole number, or loo"));
    assert_eq!(parse("3", "up").unwrap_err().help(), Some("give rows or columns"));
}

#[test]
fn new_rows_are_predicted_at_the_threshold_that_is_given_with_them() {
    let (_folder, mut config) = cohort();
    config.model = Some("baseline".into());
    let model = Analysis::new(config.clone()).fit().unwrap().model;
    // The classes are equally common, so every probability is 0.5.
    for (threshold, class, sensitivity) in [(0.4, "yes", 1.0), (0.6, "no", 0.0)] {
        config.threshold = Some(Threshold::Fixed(threshold));
        assert_eq!(model.predict(&config).unwrap().predictions.output.class(0), Some(class));
        assert_eq!(
            model.score(&config).unwrap().summary.scores[&Metric::Sensitivity].mean,
            Some(sensitivity)
        );
    }
    config.threshold = Some(Threshold::Learned(ThresholdRule::Youden));
    assert!(model.predict(&config).unwrap_err().message().contains("judged on"));
    config.model = Some("logistic(penalty=1)".into());
    Analysis::new(config.clone()).fit().unwrap().model.score(&config).unwrap();
}

#[test]
fn new_rows_are_predicted_at_their_own_horizon_and_keep_their_notes() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("t.csv"), "x;time;died\n0,5;2;1\n1,5;3;0\n2,5;5;1\n3,5;8;0\n").unwrap();
    let mut new = StudyConfig::new(folder.path().join("t.csv"));
    let mut config = new.clone();
    config.target = Some("time,died".into());
    config.model = Some("baseline".into());
    config.horizon = vec![2.0];
    let model = Analysis::new(config).fit().unwrap().model;
    new.horizon = vec![6.0];
    let predicted = model.predict(&new).unwrap();
    // Kaplan-Meier: 3/4 at time 2, and half of that at time 5.
    assert!((predicted.predictions.output.values(0)[1] - 0.375).abs() < 1e-12);
    assert!(!predicted.notes.is_empty());
}

#[test]
fn a_run_whose_table_has_moved_is_verified_and_fitted() {
    let (folder, config) = cohort();
    let moved = folder.path().join("moved.csv");
    Analysis::new(config).cv().unwrap().save(folder.path().join("run"), IfExists::Refuse).unwrap();
    fs::rename(folder.path().join("cohort.csv"), &moved).unwrap();
    let saved = SavedRun::open(folder.path().join("run")).unwrap();
    assert!(saved.fit().unwrap_err().message().contains("not there"));

    let saved = saved.with_data(&moved);
    assert_eq!(saved.config().unwrap().data.as_ref(), Some(&moved));
    assert!(saved.verify().unwrap().passed);
    assert_eq!(saved.fit().unwrap().model.fitted().training_rows(), 40);
    fs::write(&moved, fs::read_to_string(&moved).unwrap().replace("s0,0,", "s0,1,")).unwrap();
    assert!(!saved.verify().unwrap().passed);
    assert!(saved.fit().unwrap_err().message().contains("has changed"));
}
