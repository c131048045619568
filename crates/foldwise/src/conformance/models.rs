//! The suite for one model: every check on every setting, and each shortcut against plain fits.

use std::sync::Arc;

use serde_json::Value;

use super::cases::{assert_all_pass, variants};
use super::checks::Case;
use super::elsewhere::assert_agree_in_chunks;
use super::sample::{ROWS, Sample, Target};

use crate::catalog::parse;
use crate::kernel::Matrix;
use crate::model::{MODELS, Model};
use crate::training::Training;
use crate::{Fitted, Spec, Study, Table};

/// Settings under which a slow model does all that it usually does, but less of it. Each case makes
/// hundreds of fits.
const BRIEF: &[(&str, &str)] = &[
    ("lasso", "path=4"),
    ("elasticnet", "path=3"),
    ("forest", "trees=4"),
    ("boost", "rounds=4"),
    ("boost", "min_leaf=3"),
    ("mlp", "hidden=[6]"),
    ("mlp", "epochs=8"),
];

/// Tuning multiplies the cost again, so each setting of these is checked at one place on the path.
const UNTUNED: &[(&str, &str)] =
    &[("lasso", "penalty=0.03"), ("elasticnet", "penalty=0.03"), ("svm", "c=0.5")];

/// The models that try many values of one setting in a single fit.
const SWEEPING: &[&str] = &["ridge", "logistic", "cox", "lasso", "elasticnet", "knn", "centroid", "svm"];

const UNWEIGHTED: &[&str] = &["knn", "centroid"];

const TARGETS: [Target; 4] = [Target::Numbers, Target::Two, Target::Three, Target::Survival];

pub fn assert_conforms(name: &str) {
    let mut cases = untuned_cases(name);
    if BRIEF.iter().any(|&(slow, _)| slow == name) {
        cases.push(case(Spec::DEFAULT_STEPS, name, Sample::mixed(Target::Two)));
    }
    cases.extend(weighted_cases(name));
    assert_all_pass(&cases);
    assert_path_gives_what_each_place_gives_alone(name);
    assert_sweep_gives_what_each_value_gives_alone(name);
    assert_damaged_model_is_refused_or_still_predicts(name);

    let mut in_chunks = Vec::new();
    for model in variants(&MODELS, name) {
        let steps = "impute, zscore, select(k=4), dropmissing(max=0), onehot(min_count=99)";
        let spec = Spec::parse(steps, &model).unwrap();
        // Chunks refuse survival times, and so every model that needs them.
        let samples = [Target::Numbers, Target::Two, Target::Three].map(Sample::mixed);
        if samples.iter().any(|sample| build(&model).check_target(sample.outcome().kind()).is_ok()) {
            in_chunks.extend(samples.map(|sample| (spec.clone(), sample)));
        }
    }
    // A model may serve only one of the three other targets.
    assert_agree_in_chunks(in_chunks, 0.66);
}

fn build(call: &str) -> Arc<dyn Model> {
    MODELS.configure(&parse(call).unwrap()[0][0], call).unwrap().method
}

/// The call with one more setting, unless it has that setting already.
fn with(call: &str, setting: &str) -> String {
    let (name, given) = call.trim_end_matches(')').split_once('(').unwrap_or((call, ""));
    if given.contains(setting.split_inclusive('=').next().unwrap()) {
        return call.to_owned();
    }
    format!("{name}({setting}{}{given})", if given.is_empty() { "" } else { ", " })
}

/// The call with whichever of these settings are for its model.
fn with_own(call: &str, settings: &[(&str, &str)]) -> String {
    let own = settings.iter().filter(|(name, _)| call.split('(').next() == Some(name));
    own.fold(call.to_owned(), |call, (_, setting)| with(&call, setting))
}

/// Every variant of a model, made brief, with each sample that it serves and steps to suit that.
fn brief_cases(name: &str) -> Vec<(String, &'static str, Sample)> {
    let mut cases = Vec::new();
    for call in variants(&MODELS, name) {
        let (call, before) = (with_own(&call, BRIEF), cases.len());
        for target in TARGETS {
            let samples =
                [(Spec::DEFAULT_STEPS, Sample::mixed(target)), ("impute, zscore", Sample::wide(target))];
            let serves =
                |(_, sample): &(_, Sample)| build(&call).check_target(sample.outcome().kind()).is_ok();
            cases.extend(
                samples.into_iter().filter(serves).map(|(steps, sample)| (call.clone(), steps, sample)),
            );
        }
        assert!(cases.len() > before, "{call} serves no target");
    }
    cases
}

fn case(steps: &str, model: &str, sample: Sample) -> Case {
    Case::new(Spec::parse(steps, model).unwrap(), sample)
}

fn fit(steps: &str, model: &str, sample: &Sample) -> Fitted {
    Study::new(sample.table(), Spec::parse(steps, model).unwrap())
        .outcome(sample.outcome())
        .fit()
        .unwrap()
        .output
}

pub fn untuned_cases(name: &str) -> Vec<Case> {
    let untuned = |(model, steps, sample): (String, _, _)| case(steps, &with_own(&model, UNTUNED), sample);
    brief_cases(name).into_iter().map(untuned).collect()
}

/// The model's defaults on weighted rows, unless it refuses them by name.
fn weighted_cases(name: &str) -> Vec<Case> {
    let mut cases = brief_cases(name);
    let default = cases[0].0.clone();
    cases.retain(|(call, ..)| *call == default);
    if UNWEIGHTED.contains(&name) {
        let (_, steps, sample) = cases.swap_remove(0);
        let study = Study::new(sample.table(), Spec::parse(steps, name).unwrap());
        let error = study.outcome(sample.weighted().outcome()).fit().unwrap_err();
        assert!(error.message().contains(name) && error.message().contains("weights"), "{error}");
        return Vec::new();
    }
    let weighted = |(call, steps, sample): (String, _, Sample)| {
        case(steps, &with_own(&call, UNTUNED), sample.weighted())
    };
    cases.into_iter().map(weighted).collect()
}

#[test]
fn tuned_models_conform() {
    assert_all_pass(&[
        case("zscore", "lasso(path=5)", Sample::wide(Target::Three)),
        case(Spec::DEFAULT_STEPS, "lasso(path=5)", Sample::mixed(Target::Numbers)),
        case(Spec::DEFAULT_STEPS, "svm", Sample::mixed(Target::Three)),
        case("zscore", "svm(kernel=rbf)", Sample::wide(Target::Numbers)),
        case("zscore, select(k=3|20)", "elasticnet(path=4)|cox", Sample::wide(Target::Survival).weighted()),
        case("zscore", "lasso(path=3)|forest(trees=3)", Sample::wide(Target::Survival)),
    ]);
}

#[test]
fn paths_that_the_usual_samples_miss_conform() {
    // Few enough columns for the folds to share cross-products.
    let mut tall = Sample::wide(Target::Numbers);
    tall.columns.truncate(3);
    let mut cases = vec![case("zscore", "ridge", tall.clone()), case("minmax", "ridge(penalty=0.1)", tall)];
    for target in TARGETS {
        let trees = ["tree", "forest(trees=4)", "boost(rounds=4, min_leaf=3)"];
        let serving = &trees[..if target == Target::Survival { 2 } else { 3 }];
        cases.extend(serving.iter().map(|model| case("onehot", model, Sample::mixed(target))));
    }
    assert_all_pass(&cases);
}

/// Training rows and held-out rows, as the model is to see them.
fn ready(steps: &str, sample: &Sample) -> (Training, Table) {
    let (held_out, training): (Vec<usize>, Vec<usize>) = (0..ROWS).partition(|&row| row < 10);
    let (training, held_out) = (sample.take(&training), sample.take(&held_out));
    let steps = fit(steps, "none", &training);
    let [ours, theirs] = [&training, &held_out].map(|rows| steps.transform(&rows.table()).unwrap().output);
    (Training::plain(ours, Some(training.outcome())), theirs)
}

#[track_caller]
fn assert_agree(together: &[Matrix], alone: impl ExactSizeIterator<Item = Matrix>, call: &str) {
    assert_eq!(together.len(), alone.len(), "{call}");
    for (position, (together, alone)) in together.iter().zip(alone).enumerate() {
        assert_eq!((together.rows(), together.columns()), (alone.rows(), alone.columns()), "{call}");
        for (a, b) in together.cells().iter().zip(alone.cells()) {
            assert!((a - b).abs() <= 1e-9 * b.abs().max(1.0), "{call}, at {position}: {a} against {b}");
        }
    }
}

fn assert_path_gives_what_each_place_gives_alone(name: &str) {
    for (call, steps, sample) in brief_cases(name) {
        let (model, (training, held_out)) = (build(&call), ready(steps, &sample));
        let alone =
            |place: usize| model.fit(&training, place..place + 1).unwrap()[0].predict(&held_out).unwrap();
        assert_agree(&model.try_path(&training, &held_out).unwrap(), (0..model.places()).map(alone), &call);
    }
}

fn assert_sweep_gives_what_each_value_gives_alone(name: &str) {
    let mut swept = false;
    for (call, steps, sample) in brief_cases(name) {
        let model = build(&call);
        let Some(sweep) = model.sweep() else { continue };
        let values = if sweep.setting() == "k" { [7.0, 1.0, 20.0, 7.0] } else { [0.05, 3.0, 0.002, 0.05] };
        let (training, held_out) = ready(steps, &sample);
        let others = MODELS.configure(&parse(&call).unwrap()[0][0], &call).unwrap().without(sweep.setting());
        let alone = |value: &f64| {
            let model = build(&with(&others, &format!("{}={value}", sweep.setting())));
            model.fit(&training, 0..1).unwrap()[0].predict(&held_out).unwrap()
        };
        assert_agree(
            &sweep.try_values(&training, &held_out, &values).unwrap(),
            values.iter().map(alone),
            &call,
        );
        swept = true;
    }
    assert_eq!(swept, SWEEPING.contains(&name), "whether {name} sweeps");
}

/// The saved parameters with one thing wrong, in many ways.
fn damaged(records: &[Value]) -> Vec<Vec<Value>> {
    let mut all = Vec::new();
    for (position, record) in records.iter().enumerate() {
        all.push([&records[..position], &records[position + 1..]].concat());
        all.push([records, &records[position..=position]].concat());
        let values = record["values"].as_array().unwrap();
        let mut spoiled = vec![Vec::new(), values[..values.len().saturating_sub(1)].to_vec()];
        for at in (0..values.len()).filter(|&at| at < 12 || at + 4 >= values.len()) {
            for wrong in [
                Value::Null,
                (-1).into(),
                0.into(),
                1.into(),
                0.5.into(),
                9.into(),
                1e18.into(),
                1e308.into(),
            ] {
                spoiled.push([&values[..at], &[wrong], &values[at + 1..]].concat());
            }
        }
        for values in spoiled {
            let mut records = records.to_vec();
            records[position]["values"] = values.into();
            all.push(records);
        }
    }
    all
}

#[test]
fn a_damaged_radial_machine_is_refused_or_still_predicts() {
    assert_damaged_model_is_refused_or_still_predicts("svm(kernel=rbf)");
}

fn assert_damaged_model_is_refused_or_still_predicts(call: &str) {
    let call = with_own(call, BRIEF);
    // Only a survival model saves its rows' weights.
    let weighted = Sample::wide(Target::Survival).weighted();
    for mut sample in TARGETS.map(Sample::wide).into_iter().chain([weighted]) {
        sample.columns.truncate(3);
        if build(&call).check_target(sample.outcome().kind()).is_err() {
            continue;
        }
        let mut saved: Value =
            serde_json::from_str(&fit("zscore", &call, &sample).to_json().unwrap()).unwrap();
        let mut refused = 0;
        for records in damaged(&saved["model"]["learned"]["parameters"].as_array().unwrap().clone()) {
            saved["model"]["learned"]["parameters"] = records.into();
            let predicted =
                Fitted::from_json(&saved.to_string()).and_then(|fitted| fitted.predict(&sample.table()));
            match predicted {
                Ok(predicted) => {
                    assert!(predicted.output.values(0).iter().all(|value| value.is_finite()), "{call}")
                }
                Err(error) => refused += usize::from(error.help().is_some()),
            }
        }
        assert!(refused > 0, "{call} took every damaged file");
    }
}
