//! A fitted pipeline, and what it does with new rows.

use std::borrow::Cow;

use foldwise::{
    Applied, Classes, Column, Design, Field, Fitted, Metric, Outcome, Parameter, Parameters, Predictions,
    Result, Shift, ShiftLine, Spec, Study, Summary, Table, Warning,
};

use super::{assert_near, column, line, separable};

#[test]
fn steps_alone_transform_and_invert() -> Result<()> {
    let fit: Applied<Fitted> = Study::new(column(&[3.0, 5.0, 7.0]), Spec::parse("zscore", "none")?).fit()?;
    let (fitted, _, _): (Fitted, Vec<Warning>, Option<Shift>) = (fit.output, fit.warnings, fit.shift);
    let (spec, rows): (&Spec, usize) = (fitted.spec(), fitted.training_rows());
    assert_eq!((spec.has_model(), rows), (false, 3));
    let fields: [Vec<Field>; 3] = [fitted.inputs(), fitted.transform_needs(), fitted.outputs()];
    assert!(fields.iter().all(|fields| *fields == [Field::numeric("x")]));

    // The mean is 5, and the standard deviation 2.
    let scaled: Applied<Table> = fitted.transform(&column(&[9.0]))?;
    let back: Table = fitted.inverse(&scaled.output)?;
    assert_eq!((scaled.output.row(0), back.row(0)), (vec![2.0], vec![9.0]));
    assert!(fitted.predict(&back).is_err());

    let parameters: Parameters = fitted.parameters();
    let mean: Parameter<'_> = parameters.iter().find(|each| each.name == "mean").unwrap();
    let parts: (&str, Option<&str>, Cow<'_, str>, f64) = (mean.step, mean.column, mean.name, mean.value);
    assert_eq!(parts, ("zscore", Some("x"), "mean".into(), 5.0));
    Ok(())
}

#[test]
fn a_line_is_predicted_and_saved() -> Result<()> {
    let fitted = line(&[1.0, 2.0, 4.0, 8.0], Spec::parse("zscore", "linear")?).fit()?.output;
    let needs: Vec<Field> = fitted.predict_needs()?;
    assert_eq!(needs, [Field::numeric("x")]);
    let json: String = fitted.to_json()?;
    let opened: Fitted = Fitted::from_json(json.as_str())?;
    let predicted: Predictions = opened.predict(&column(&[3.0, 10.0]))?.output;
    let (rows, values): (usize, &[f64]) = (predicted.rows(), predicted.values(1_usize));
    assert_eq!((rows, values.len()), (2, 1));
    assert_near(values[0], 21.0);
    assert_eq!((predicted.has_probabilities(), predicted.classes(), predicted.class(0)), (false, None, None));
    assert_eq!((opened.has_probabilities(), opened.classes()), (false, None));
    assert!(Fitted::from_json("{}").is_err());
    Ok(())
}

#[test]
fn classes_are_predicted_and_scored() -> Result<()> {
    // The four nearest to 28.25 are 19, 18 and 17, which are `no`, and 40.
    let fitted = separable("none", "knn(k=4)").fit()?.output;
    let table = column(&[28.25, 5.5, 50.5, 45.5]);
    let predicted: Applied<Predictions> = fitted.predict(&table)?;
    let classes: [Option<&Classes>; 2] = [fitted.classes(), predicted.output.classes()];
    let gives: [bool; 2] = [fitted.has_probabilities(), predicted.output.has_probabilities()];
    let class: Option<&str> = predicted.output.class(0_usize);
    assert_eq!((classes[0], gives, class), (classes[1], [true; 2], Some("no")));
    assert_eq!(predicted.output.values(0), [0.75, 0.25]);

    let truth = Outcome::among(classes[0].unwrap(), &["yes", "no", "yes", "yes"])?;
    let summary: Summary =
        fitted.score(&table, &predicted, &truth, &Design::default(), Some(Metric::Accuracy))?;
    assert_eq!((summary.metric, summary.scores[&Metric::Accuracy].value()), (Metric::Accuracy, Some(0.75)));
    assert_eq!(fitted.score(&table, &predicted, &truth, &Design::default(), None)?.metric, Metric::Auc);

    let eager: Fitted = fitted.with_threshold(0.2_f64)?;
    assert_eq!(eager.predict(&table)?.output.class(0), Some("yes"));
    Ok(())
}

#[test]
fn new_rows_are_compared_with_the_training_rows() -> Result<()> {
    let fitted = Study::new(column(&[3.0, 5.0, 7.0]), Spec::parse("zscore", "none")?).fit()?.output;
    let far = Table::from_columns([("x", Column::Numbers(vec![27.0]))])?.with_ids(vec!["far".into()])?;
    let shift: Shift = fitted.transform(&far)?.shift.unwrap();
    let lines: Vec<ShiftLine<'_>> = shift.lines().collect();
    let line = lines[0].clone();
    let (of, feature, _, beyond): (&'static str, &str, Option<String>, usize) =
        (line.of, line.feature, line.id, line.beyond);
    assert_eq!((of, feature, beyond, lines[1].of), ("feature", "x", 1, "row"));
    assert_eq!(lines[1].id.as_deref(), Some("far"));
    let (expected, sizes): (f64, [Option<f64>; 3]) =
        (line.expected, [line.furthest, line.mean_shift, line.chance]);
    // A fourth value is the least or the greatest half of the time. This one is 10 sds past 7, and 11 past 5.
    assert_near(expected, 0.5);
    assert_near(sizes[0].unwrap(), 10.0);
    assert_near(sizes[1].unwrap(), 11.0);

    let unchecked: Fitted = fitted.without_checks();
    assert!(unchecked.transform(&far)?.shift.is_none());
    Ok(())
}
