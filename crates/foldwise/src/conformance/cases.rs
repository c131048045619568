//! Which settings are tried, and running every check on them.

use rayon::prelude::*;

use super::checks::{Case, EVERY_CHECK};
use super::sample::{Sample, Target};
use crate::catalog::{Catalogued, Kind, Registry, Setting, parse};
use crate::pipeline::DecisionRules;
use crate::{Calibration, Spec};

/// The entry of this name with its defaults, and then with each setting changed in turn.
pub fn variants<T: ?Sized + Catalogued>(registry: &Registry<T>, name: &str) -> Vec<String> {
    let builds = |text: &String| registry.configure(&parse(text).unwrap()[0][0], text).is_ok();
    let mut all = Vec::new();
    let entry = registry.find(name).unwrap_or_else(|| panic!("{name} is not registered"));
    let choices = registry.settings_of(entry).flat_map(|setting| {
        let values: Vec<String> = match setting.kind {
            Kind::Flag => vec!["true".into(), "false".into()],
            Kind::Count(low, high) => vec![low.to_string(), high.min(low + 5).to_string()],
            Kind::Number(low, high) => vec![0.4_f64.clamp(low, high).to_string()],
            Kind::Word(words) => words.iter().map(|word| word.to_string()).collect(),
            Kind::Columns if setting.name == "genes" => vec!["[age, x2]".into()],
            Kind::Column => vec!["batch".into()],
            Kind::Level => vec!["q".into()],
            Kind::Levels => vec!["[x, m, f, rare, q, p, only, wild]".into()],
            Kind::NumberOrAuto => vec!["0".into(), "3".into()],
            Kind::Words(words) => vec![format!("[{}]", words.join(", "))],
            Kind::Ascending(_) => vec!["[0.5, 2, 9]".into()],
            Kind::Columns if setting.example.is_some() => vec!["batch".into(), "age".into()],
            Kind::Columns => vec!["[\"*1\"]".into()],
            Kind::Counts(low, _) => vec![format!("[{}, {}]", low + 3, low + 2)],
            Kind::Interval => vec!["[0.25, 2]".into()],
        };
        let changed = values.into_iter().filter(|value| Some(value.as_str()) != setting.default);
        changed.map(|value| format!("{}={value}", setting.name))
    });
    let choices: Vec<String> = choices.collect();
    let example = |setting: &Setting| if setting.name == "genes" { Some("[x1]") } else { setting.example };
    let required =
        entry.settings.iter().filter_map(|setting| Some(format!("{}={}", setting.name, example(setting)?)));
    let required: Vec<String> = required.collect();
    for choice in [required.join(", ")].iter().chain(&choices) {
        // A setting that is refused alone must work beside some other.
        let paired = required.iter().chain(&choices).map(|other| format!("{choice}, {other}"));
        let ways = [choice.clone()]
            .into_iter()
            .chain(paired)
            .map(|settings| settings.trim_start_matches(", ").to_owned());
        let call = ways.map(|settings| format!("{}({settings})", entry.name)).find(builds);
        all.push(call.unwrap_or_else(|| panic!("{} never builds with {choice}", entry.name)));
    }
    all
}

/// Searches over steps, values, models and steps on the target.
pub fn searches() -> Vec<Case> {
    let classes =
        Spec::parse("log|none, zscore|robust, select(k=3|20), kmeans(k=2)|none", "ridge|knn(k=1|3)|baseline");
    let numbers = Spec::parse("impute, onehot, zscore", "ridge(penalty=0.1|10)|knn(k=3)").unwrap();
    vec![
        Case::new(classes.unwrap(), Sample::wide(Target::Two)),
        Case::new(
            numbers.with_target_steps("asinh|yeojohnson, zscore").unwrap(),
            Sample::mixed(Target::Numbers),
        ),
    ]
}

/// Each way to learn a calibration or a threshold, after each kind of output.
pub fn decisions() -> Vec<(Spec, Sample)> {
    let (sigmoid, isotonic) = (Some(Calibration::Sigmoid), Some(Calibration::Isotonic));
    let two = || Sample::mixed(Target::Two);
    let cases = [
        ("ridge(penalty=0.1|3)", None, Some("youden"), two()),
        ("ridge(penalty=0.1)", sigmoid, Some("sensitivity=0.8"), two()),
        ("ridge(penalty=0.1)", isotonic, Some("cost=3:1"), two().weighted()),
        ("ridge(penalty=0.1)", sigmoid, None, Sample::mixed(Target::Three)),
        ("knn(k=3)", sigmoid, Some("f1"), two()),
        ("centroid", None, Some("specificity=0.7"), two()),
        ("centroid", sigmoid, None, Sample::mixed(Target::Three)),
        ("svm(c=0.5)|tree", sigmoid, Some("youden"), two().weighted()),
    ];
    let case = |(model, calibration, rule, sample): (&str, _, Option<&str>, Sample)| {
        let mut spec = Spec::parse(Spec::DEFAULT_STEPS, model).unwrap();
        spec.decision = DecisionRules { calibration, threshold: rule.map(|rule| rule.parse().unwrap()) };
        (spec, sample)
    };
    cases.map(case).into()
}

/// Steps that treat blocks apart, the selectors, and steps that share a column of batches.
pub fn on_blocks() -> Vec<Case> {
    let cases = [
        ("tmm, log2", "none"),
        ("sizefactors", "none"),
        ("quantilenorm(on=[!x0])", "none"),
        ("clr, zscore, weigh(factor=0.3|3, on=[@second])", "ridge(penalty=0.1, free=[@sheet])"),
        (
            "log, refgenes(genes=[x0, x40]), zscore, pls(k=1|3, on=[@second]), pca(k=2, on=[@data])",
            "ridge(penalty=0.1)",
        ),
        ("zscore, select(k=2|6, by=lasso, on=[!@sheet])", "lasso(penalty=0.05, free=[!@data, !@second])"),
    ];
    let case =
        |(steps, model)| Case::new(Spec::parse(steps, model).unwrap(), Sample::wide(Target::Two).in_blocks());
    let twice =
        Spec::parse("log, combat(by=batch, keep=[age])|none, zscore(by=batch)|none", "ridge(penalty=0.1)");
    let in_batches = Case::new(twice.unwrap(), Sample::wide(Target::Numbers).in_batches());
    cases.map(case).into_iter().chain([in_batches]).collect()
}

/// Models after steps that cross-fit, resample or learn from the outcome, with and without tuning.
pub fn reworked() -> Vec<Case> {
    let cases = [
        ("impute, targetencode, zscore", "ridge(penalty=0.1|3)", Sample::mixed(Target::Numbers)),
        ("impute, targetencode(smooth=1|10), zscore", "ridge(penalty=0.1)", Sample::mixed(Target::Three)),
        ("onehot(on=[ward]), targetencode", "ridge(penalty=0.1)", Sample::coded(Target::Two).weighted()),
        (
            "impute, zscore, smote(k=2), targetencode",
            "ridge(penalty=0.1|3)",
            Sample::mixed(Target::Three).weighted(),
        ),
        ("onehot, undersample|none, zscore", "knn(k=3)", Sample::coded(Target::Three)),
        (
            "zscore, select(k=4, by=lasso), pca(k=1|2)",
            "cox(penalty=0.1)",
            Sample::wide(Target::Survival).weighted(),
        ),
        ("zscore, select(k=2|5)", "forest(trees=4)", Sample::wide(Target::Survival).weighted()),
    ];
    cases.map(|(steps, model, sample)| Case::new(Spec::parse(steps, model).unwrap(), sample)).into()
}

/// Models and steps after indicators that are stored as codes.
pub fn after_codes() -> Vec<Case> {
    let cases = [
        ("zscore", "ridge", Target::Numbers),
        ("zscore", "ridge(penalty=0.01|1)", Target::Two),
        ("zscore", "ridge(penalty=0.1, balance=true)", Target::Three),
        ("zscore", "ridge(penalty=0.1, free=[age])", Target::Two),
        ("zscore", "lasso(path=5)", Target::Numbers),
        ("minmax", "elasticnet(penalty=0.01)", Target::Three),
        ("zscore, select(k=1, on=[\"x*\"])", "knn(k=3)", Target::Two),
        ("robust, pca(k=3)", "tree", Target::Numbers),
    ];
    let case = |(steps, model, target): (&str, &str, Target)| {
        Case::new(Spec::parse(&format!("onehot, {steps}"), model).unwrap(), Sample::coded(target))
    };
    let weighted = |target| {
        let spec = Spec::parse("onehot, zscore", "ridge(penalty=0.1)|lasso(penalty=0.02)").unwrap();
        Case::new(spec, Sample::coded(target).weighted())
    };
    cases.map(case).into_iter().chain([Target::Numbers, Target::Two].map(weighted)).collect()
}

#[track_caller]
pub fn assert_all_pass(cases: &[Case]) {
    assert!(!cases.is_empty());
    let failures_of = |case: &Case| {
        let failures = EVERY_CHECK.iter().filter_map(|(name, check)| Some((name, check(case).err()?)));
        failures.map(|(name, problem)| format!("{:?}, {name}: {problem}", case.spec)).collect::<Vec<_>>()
    };
    let failures: Vec<String> = cases.par_iter().flat_map(failures_of).collect();
    assert_eq!(failures, Vec::<String>::new());
}
