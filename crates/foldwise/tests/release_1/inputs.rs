//! What a study is made of: a table, an outcome, a pipeline and a design.

use std::ops::Range;
use std::sync::Arc;

use foldwise::{
    Classes, Code, Column, Design, DesignKind, Error, Field, Outcome, Result, Run, Spec, Study, Table,
};
use serde_json::json;

use super::{column, separable, texts};

#[test]
fn a_table_is_made_of_rows() -> Result<()> {
    let fields: Vec<Field> = vec![Field::numeric("dose"), Field::text("site", texts(&["north", "south"]))];
    let table: Table = Table::from_rows(fields.clone(), 2_usize, vec![1.5, 1.0, 2.5, f64::NAN])?;
    let (rows, width): (usize, usize) = (table.rows(), table.width());
    assert_eq!((rows, width), (2, 2));

    fn listed<'a>(fields: impl ExactSizeIterator<Item = &'a Field> + Clone) -> Vec<Field> {
        fields.cloned().collect()
    }
    assert_eq!(listed(table.fields()), fields);
    let (name, is_text, level): (&str, bool, Option<&str>) =
        (fields[1].name(), fields[1].is_text(), fields[1].level(1.0_f64));
    assert_eq!((name, is_text, level), ("site", true, Some("south")));
    assert_eq!((fields[0].is_text(), fields[0].level(1.0), fields[1].level(f64::NAN)), (false, None, None));

    let (id, row, site): (String, Vec<f64>, Column) =
        (table.id(1_usize), table.row(0_usize), table.column(1_usize));
    assert_eq!((id.as_str(), row, site), ("2", vec![1.5, 1.0], Column::Text(texts(&["south", ""]))));
    let named: Table = table.with_ids(texts(&["p", "q"]))?;
    assert_eq!(named.id(1), "q");
    assert!(named.with_ids(texts(&["p"])).is_err());
    Ok(())
}

#[test]
fn names_and_cells_may_be_of_several_types() -> Result<()> {
    let shared: Arc<str> = "x".into();
    assert_eq!(Field::numeric(shared.clone()), Field::numeric(String::from("x")));
    assert_eq!(Field::text(shared.clone(), Vec::new()), Field::text(String::from("x"), Vec::new()));
    let (fields, cells) = (|| vec![Field::numeric("x")], || Column::Numbers(vec![4.0]));
    let tables: [Table; 5] = [
        Table::from_rows(fields(), 1, [4.0])?,
        Table::from_rows(fields(), 1, Arc::<[f64]>::from([4.0]))?,
        Table::from_columns([("x", cells())])?,
        Table::from_columns(vec![(String::from("x"), cells())])?,
        Table::from_columns::<Arc<str>>(std::iter::once((shared, cells())))?,
    ];
    assert!(tables.iter().all(|table| table.column(0) == cells()));
    assert!(Table::from_rows(fields(), 1, [f64::INFINITY]).is_err());
    assert!(Table::from_columns([("x", cells()), ("x", cells())]).is_err());
    Ok(())
}

#[test]
fn a_memory_limit_refuses_work() -> Result<()> {
    let x: Vec<f64> = (0..40).map(f64::from).collect();
    let study = |bytes: usize| -> Result<Study> {
        let table: Table = column(&x).with_memory_limit(bytes);
        Ok(Study::new(table, Spec::parse("zscore", "linear")?).outcome(Outcome::from_numbers(x.clone())?))
    };
    assert!(study(1 << 30)?.fit().is_ok());
    assert!(study(8)?.fit().is_err());
    Ok(())
}

#[test]
fn an_outcome_is_numbers_or_classes() -> Result<()> {
    let numbers: Outcome = Outcome::from_numbers(vec![2.0, 3.0])?;
    let (values, classes): (&[f64], Option<&Classes>) = (numbers.values(), numbers.classes());
    assert_eq!((values, classes), (&[2.0, 3.0][..], None));

    let labels: Outcome = Outcome::from_labels::<&str>(&["yes", "no", ""])?;
    assert!(labels.values()[..2] == [1.0, 0.0] && labels.values()[2].is_nan());
    let classes: &Classes = labels.classes().unwrap();
    let (names, positive, threshold): (&[String], Option<usize>, f64) =
        (classes.names(), classes.positive(), classes.threshold());
    assert_eq!((names, positive, threshold), (&texts(&["no", "yes"])[..], Some(1), 0.5));
    let among: Outcome = Outcome::among::<String>(classes, &texts(&["yes", "yes"]))?;
    assert_eq!(among.values(), [1.0, 1.0]);

    let turned: Outcome = labels.with_positive("no")?.with_threshold(0.25_f64)?;
    let saved = json!({"names": ["no", "yes"], "positive": 0, "threshold": 0.25});
    let written = json!(turned.classes());
    assert!(saved.as_object().unwrap().iter().all(|(key, value)| written[key] == *value));
    assert_eq!(turned.classes(), Some(&serde_json::from_value::<Classes>(saved).unwrap()));
    assert!(turned.clone().with_positive("maybe").is_err() && turned.with_threshold(2.0).is_err());
    Ok(())
}

#[test]
fn a_spec_gives_back_its_text() -> Result<()> {
    const DEFAULTS: [&str; 2] = [Spec::DEFAULT_STEPS, Spec::DEFAULT_MODEL];
    assert_eq!(DEFAULTS, ["impute, onehot, zscore", "ridge"]);
    let spec: Spec = Spec::parse("log, zscore|robust", "ridge")?;
    let parts: (String, String, Option<String>, bool) =
        (spec.steps(), spec.model(), spec.target_steps(), spec.has_model());
    assert_eq!(parts, ("log, zscore|robust".into(), "ridge".into(), None, true));
    let logged: Spec = spec.with_target_steps("log")?;
    assert_eq!(logged.target_steps().as_deref(), Some("log"));
    assert!(!Spec::parse("none", "none")?.has_model());

    const VERSION: &str = foldwise::VERSION;
    assert!(VERSION.split('.').count() >= 3);
    Ok(())
}

#[test]
fn an_error_has_a_message_a_cure_and_a_place() {
    let parsed: std::result::Result<Spec, Error> = Spec::parse("log, zscroe", "ridge");
    let _: &Result<Spec, Error> = &parsed;
    let error = parsed.unwrap_err();
    let (message, help): (String, Option<&str>) = (error.message(), error.help());
    let mistake: Option<(&str, Range<usize>)> = error.mistake();
    assert!(!message.is_empty() && help.is_some() && error.to_string().contains(&message));
    assert_eq!(mistake, Some(("log, zscroe", 5..11)));
}

fn run(design: Design) -> Run {
    separable("zscore", "knn(k=1)").design(design).cv().unwrap()
}

fn shape(run: &Run) -> (DesignKind, usize, usize) {
    let design = run.summary.design.as_ref().unwrap();
    (design.kind, design.folds, design.repeats)
}

fn labels(of: impl Fn(usize) -> usize) -> Vec<String> {
    (0..40).map(|row| format!("g{}", of(row))).collect()
}

#[test]
fn each_design_makes_its_folds() {
    assert_eq!(shape(&run(Design::default())), (DesignKind::Stratified, 5, 5));
    assert_eq!(shape(&run(Design::folds(4_usize).repeats(2_usize))), (DesignKind::Stratified, 4, 2));
    assert_eq!(shape(&run(Design::leave_one_out())), (DesignKind::LeaveOneOut, 40, 1));
    assert_eq!(run(Design::leave_one_out().groups(labels(|row| row / 2))).folds[0].held_out(), [0, 1]);

    let by_label = run(Design::by_labels(labels(|row| row % 10)));
    assert_eq!(shape(&by_label), (DesignKind::FoldColumn, 10, 1));
    assert_eq!((by_label.folds[1].name.as_str(), by_label.folds[1].held_out()), ("g1", &[1, 11, 21, 31][..]));

    let marks: Vec<bool> = (0..40).map(|row| row % 20 == 3).collect();
    let holdout = run(Design::holdout(marks));
    assert_eq!((shape(&holdout), holdout.folds[0].held_out()), ((DesignKind::Holdout, 1, 1), &[3, 23][..]));

    let times: Vec<f64> = (0..40).map(|row| f64::from(row % 20)).collect();
    let timed = run(Design::folds(3).times(times, 1_usize));
    assert_eq!(shape(&timed), (DesignKind::Time, 3, 1));
    assert_eq!(timed.folds[2].held_out(), [15, 16, 17, 18, 19, 35, 36, 37, 38, 39]);
    assert!(timed.folds[2].trains_on(13) && !timed.folds[2].trains_on(14));
}

#[test]
fn the_checks_see_batches_and_annotations() {
    let warns =
        |design: Design, code: Code| run(design).summary.warnings.iter().any(|each| each.code == code);
    let (plates, subjects) = (labels(|row| row / 10), labels(|row| row / 2));
    assert!(warns(Design::default().batch("plate", plates.as_slice()), Code::BatchConfounded));
    assert!(warns(Design::default().annotation("subject", subjects.as_slice()), Code::UngroupedSubjects));
}
