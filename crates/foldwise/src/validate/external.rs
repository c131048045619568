//! Scoring predictions for an external test set: a fitted pipeline's, or those that were made elsewhere.

use super::Summary;
use super::job::rows_with_outcome;
use crate::checks::{doubtful_positive, repeated_subjects};
use crate::kernel::Matrix;
use crate::message::Key;
use crate::model::{Gives, TrainingRisks, constant_prediction};
use crate::pipeline::{Applied, Fitted, Predictions, Spec};
use crate::rules::Rules;
use crate::score::survival::CensoringWeights;
use crate::score::{Evaluation, Held, Metric, impossible_rows};
use crate::shift::ShiftSummary;
use crate::split::Design;
use crate::table::{Classes, Outcome, Table, TargetKind};
use crate::warning::{Code, Warning};
use crate::words::{counted, exact, listed, quoted};
use crate::{Error, Result};

/// Rounded probabilities of many classes may miss a sum of 1 by this much.
const SUM_SLACK: f64 = 0.02;

/// One set of predictions, and the rows that they are for.
struct TestSet<'a> {
    table: &'a Table,
    truth: &'a Outcome,
    design: &'a Design,
    predicted: &'a Predictions,
}

impl TestSet<'_> {
    /// With no `baseline` from training, the test set's own mean stands in.
    fn summary(
        &self,
        spec: &Spec,
        baseline: Option<&[f64]>,
        metric: Option<Metric>,
        mut warnings: Vec<Warning>,
    ) -> Result<Summary> {
        let Self { table, truth, design, predicted } = *self;
        design.check(table.rows())?;
        let (kind, gives) = (truth.kind(), predicted.gives);
        let metric = metric.unwrap_or(Metric::usual(kind)).checked(Key::Metric, kind, gives)?;
        let (rows, missing) = rows_with_outcome(table, truth)?;
        warnings.extend(missing);
        let outcome = truth.take(&rows);
        kind.horizons()
            .map_or(Ok(()), |horizons| horizons.check_within(outcome.last_time(), "the test rows"))?;
        let held_out = Held {
            terms: None,
            rows: &Vec::from_iter(0..rows.len()),
            // Only intervals over several folds need it.
            training: 0,
            predicted: &predicted.take(&rows),
            baseline: &baseline.map_or_else(|| constant_prediction(&outcome), <[f64]>::to_vec),
        };
        let evaluation = Evaluation {
            outcome: &outcome,
            groups: &design.take(&rows).rows(&table.take(&rows), None)?.groups,
            // Another cohort is censored in its own way, so its own rows give the weights.
            repeats: vec![vec![held_out.with_terms(&outcome, CensoringWeights::new(&outcome))]],
            gives,
            rules: Rules::default(),
            metrics: &Metric::all(kind, gives, Rules::default()),
            leave_one_out: false,
            seed: design.seed,
        };
        Ok(Summary::new(
            &evaluation.scores(metric),
            &outcome,
            predicted.threshold(),
            spec,
            0,
            metric,
            warnings,
        ))
    }
}

impl Fitted {
    /// Scores what [`Self::predict`] gave for `table`, against its true outcomes and by their weights.
    ///
    /// Intervals come from a bootstrap over the groups of `design`, with its seed.
    pub fn score(
        &self,
        table: &Table,
        predicted: &Applied<Predictions>,
        truth: &Outcome,
        design: &Design,
        metric: Option<Metric>,
    ) -> Result<Summary> {
        let truth = &match self.horizons() {
            Some(horizons) if truth.events().is_some() => truth.clone().with_horizons(horizons)?,
            _ => truth.clone(),
        };
        if *truth.kind() != self.head()?.kind || predicted.output.rows() != table.rows() {
            return Err(Error::new("the outcomes or predictions are not those of this model and table")
                .cure("build the outcomes with `Outcome::among`, from the model's classes, or as the kind that it was fitted to"));
        }
        let test_set = TestSet { table, truth, design, predicted: &predicted.output };
        let mut summary =
            test_set.summary(self.spec(), Some(self.baseline()?), metric, predicted.warnings.clone())?;
        summary.features = self.predict_needs()?.len();
        summary.shift = ShiftSummary::new(predicted.shift.iter().map(|shift| (1, "1", shift)));
        // Only a pipeline with its checks on compares the rows.
        if predicted.shift.is_some() {
            summary.check_predictions();
        }
        Ok(summary)
    }
}

/// Scores predictions that were made elsewhere, which are the columns of `table`: numbers, risks, the positive
/// class's probabilities, or each class's under the name `p_CLASS`. Returns them as predictions too.
pub fn score_given(
    table: &Table,
    truth: &Outcome,
    design: &Design,
    metric: Option<Metric>,
) -> Result<(Summary, Predictions)> {
    let values = given_values(table, truth)?;
    let gives = if truth.events().is_some() { Gives::Decisions } else { Gives::Probabilities };
    let predicted = Predictions::new(values, truth.kind().clone(), gives);
    let test_set = TestSet { table, truth, design, predicted: &predicted };
    let positive = other_class_given(table, truth).or_else(|| doubtful_positive(truth));
    let warnings = [positive, repeated_subjects(table, design)?, ruled_out(table, truth, &predicted)];
    let warnings = warnings.into_iter().flatten().collect();
    let mut summary = test_set.summary(&Spec::parse("none", "none")?, None, metric, warnings)?;
    summary.prediction_columns = table.columns().names().map(str::to_owned).collect();
    summary.warnings.extend(reversed(&summary));
    summary.check_predictions();
    Ok((summary, predicted))
}

/// The warning that the predictions rank the rows worse than chance does, as those for the opposite outcome would.
fn reversed(summary: &Summary) -> Option<Warning> {
    let (metric, advice) = match &summary.positive {
        Some(class) => (
            Metric::Auc,
            format!(
                "Higher values go with the class other than {}. If they are its probabilities",
                quoted(class)
            ),
        ),
        None => {
            (Metric::CIndex, "Higher values go with later events. If they are chances of survival".to_owned())
        }
    };
    let is_reversed = summary.scores.get(&metric)?.high? < 0.5;
    let message =
        format!("The whole interval of `{}` is under 0.5. {advice}, give one minus them.", metric.name());
    is_reversed.then(|| Warning::new(Code::ReversedPredictions, message))
}

/// The warning that the one column of probabilities is named after the class that was guessed to be negative.
fn other_class_given(table: &Table, truth: &Outcome) -> Option<Warning> {
    let (classes, positive) = (truth.classes()?, truth.kind().positive()?);
    let is_inverted = truth.is_positive_guessed() && class_columns(table, classes).ok()?[positive].is_none();
    let [positive, other] = [positive, 1 - positive].map(|class| &classes.names()[class]);
    let message = message!(
        "The predictions are for {}, but {} sorts last, so sensitivity, calibration and the threshold refer to \
         that. If you mean the first, give {}.",
        quoted(other),
        quoted(positive),
        Key::Positive.set(other.as_str())
    );
    is_inverted.then(|| Warning::new(Code::DoubtfulPositive, message))
}

/// The warning that some rows had no chance of their own class, as rounded risks often do.
fn ruled_out(table: &Table, truth: &Outcome, predicted: &Predictions) -> Option<Warning> {
    let rows = truth.kind().positive().map(|_| impossible_rows(truth, &predicted.values))?;
    let message = format!(
        "There is no `calibration_slope`, because the true class has a probability of 0 in {} ({}). `log_loss` \
         counts that as 1e-15. If the predictions were rounded, give them with more digits.",
        counted(rows.len(), "row"),
        listed(rows.iter().map(|&row| table.id(row)), 3)
    );
    (!rows.is_empty()).then(|| Warning::new(Code::UndefinedScore, message))
}

fn given_values(table: &Table, truth: &Outcome) -> Result<Matrix> {
    if let Some(field) = table.columns().first_text() {
        return Err(Error::new(format!("column {} holds text", quoted(field.name()))).cure(message!(
            "give {} a column of probabilities, risks or predicted numbers",
            Key::Prediction
        )));
    }
    let cells = table.to_matrix()?;
    let scored = || (0..table.rows()).filter(|&row| !truth.values()[row].is_nan());
    let find = |test: &dyn Fn(f64) -> bool| {
        scored().find_map(|row| Some((row, cells.row(row).iter().position(|&cell| test(cell))?)))
    };
    if let Some((row, column)) = find(&f64::is_nan) {
        let error = Error::new("the prediction is missing")
            .cure(message!("fill it in, or leave the row out with {}", Key::Where));
        return Err(error.at(table.locate(row, column)));
    }
    let classes = match truth.kind() {
        TargetKind::Numbers if table.width() == 1 => return Ok(cells),
        TargetKind::Numbers => {
            return Err(Error::new(format!("a numeric target has one prediction, not {}", table.width()))
                .cure(message!(
                    "give {} one column, or {}",
                    Key::Prediction,
                    Key::Task.set("classification")
                )));
        }
        TargetKind::Survival(_) if table.width() == 1 => {
            refuse_survival_chances(table.columns()[0].name())?;
            // With no training rows, the risk groups are the cohort's own thirds.
            let rows: Vec<usize> = scored().collect();
            let risks: Vec<f64> = rows.iter().map(|&row| cells[(row, 0)]).collect();
            let cohort = TrainingRisks::new(&risks, &truth.take(&rows));
            let mut values = Matrix::new(table.rows(), 2, vec![f64::NAN; 2 * table.rows()]);
            for (row, risk) in rows.into_iter().zip(risks) {
                values.row_mut(row).copy_from_slice(&[risk, cohort.rank(risk)]);
            }
            return Ok(values);
        }
        TargetKind::Survival(_) => {
            return Err(Error::new(format!("survival times have one prediction, not {}", table.width()))
                .cure(message!(
                    "give {} one column of risks, which are higher for earlier events",
                    Key::Prediction
                )));
        }
        TargetKind::Classes(classes) => classes,
    };
    if let Some((row, column)) = find(&|cell| !(0.0..=1.0).contains(&cell)) {
        let error = Error::new(format!("{} is not a probability", exact(cells[(row, column)])));
        return Err(error
            .cure("divide percentages by 100, and turn log odds into probabilities")
            .at(table.locate(row, column)));
    }
    let columns = class_columns(table, classes)?;
    let values = Matrix::from_fn(table.rows(), classes.len(), |row, class| {
        columns[class].map_or_else(|| 1.0 - cells[(row, 0)], |column| cells[(row, column)])
    });
    match scored().find(|&row| (values.row(row).iter().sum::<f64>() - 1.0).abs() > SUM_SLACK) {
        Some(row) => {
            Err(Error::new(format!("the probabilities of row {} do not add up to 1", quoted(&table.id(row))))
                .cure(message!("check {}", Key::Prediction)))
        }
        None => Ok(values),
    }
}

/// Refuses a column that is named as foldwise's own chances of survival are, since those fall as the risk rises.
fn refuse_survival_chances(name: &str) -> Result<()> {
    match name.strip_prefix("survival_").map(str::parse::<f64>) {
        Some(Ok(_)) => {
            Err(Error::new(format!("column {} holds chances of survival, not risks", quoted(name)))
                .cure(message!("give {}, which is higher for earlier events", Key::Prediction.set("risk"))))
        }
        _ => Ok(()),
    }
}

/// Each class's column. One of two classes may have none.
fn class_columns(table: &Table, classes: &Classes) -> Result<Vec<Option<usize>>> {
    let named = |class: &String| {
        table.columns().names().position(|name| name == class || name.strip_prefix("p_") == Some(class))
    };
    let mut columns: Vec<Option<usize>> = classes.names().iter().map(named).collect();
    match (classes.positive(), table.width(), columns.iter().flatten().count()) {
        (Some(positive), 1, 0) => columns[positive] = Some(0),
        (Some(_), 1, 1) => {}
        (_, width, found) if width == classes.len() && found == width => {}
        (_, width, _) => {
            let names = classes.names().iter().map(|class| format!("p_{class}"));
            let problem = format!(
                "{} cannot be matched to {}",
                counted(width, "prediction column"),
                counted(classes.len(), "class")
            );
            return Err(Error::new(problem).cure(message!(
                "give {} a column for each, named {}; or if the target is a number, give {}",
                Key::Prediction,
                listed(names, 4),
                Key::Task.set("regression")
            )));
        }
    }
    Ok(columns)
}
