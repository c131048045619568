use crate::audit::{Check, Claim, Verifier};
use crate::kernel::parallel::run_now;
use crate::kernel::random::{Purpose, Random};
use crate::pipeline::{Choice, InnerResult};
use crate::rules::Rules;
use crate::{Column, Design, Metric, Outcome, Spec, Study, Table};

fn old_study(columns: &[Vec<f64>], outcome: Outcome, model: &str) -> Study {
    let named =
        columns.iter().enumerate().map(|(at, cells)| (format!("x{at}"), Column::Numbers(cells.clone())));
    let table = Table::from_columns(named.collect::<Vec<_>>()).unwrap();
    let study = Study::new(table, Spec::parse("zscore", model).unwrap());
    study.outcome(outcome).design(Design::folds(2).repeats(1)).under(Rules::of_format(1).unwrap()).unwrap()
}

/// The findings for a record that is whole and consistent, but is that of a choice which was changed.
fn findings(study: &Study, change: impl Fn(&mut Choice)) -> Vec<Check> {
    let verifier = Verifier::new(study, None).unwrap();
    let (job, fold) = (&verifier.job, &verifier.folds()[0]);
    let mut choice = job.fit_fold(&job.cohort, &fold.rows).unwrap().choice;
    change(&mut choice);
    let training = job.cohort.folds(&fold.rows.split).training(0);
    let fitted = run_now(job.setup.prefix.fit(&training, &choice)).unwrap();
    let (predicted, _) = fitted.predict_in_fold(&job.cohort.table().take(fold.held_out())).unwrap();
    let parameters = fitted.parameters();
    let lines = Vec::from_iter(parameters.iter());
    let claim = Claim {
        parameters: lines
            .iter()
            .map(|line| ([line.step, line.column.unwrap_or_default(), &*line.name], line.value))
            .collect(),
        predicted: predicted.values.into_cells(),
        has_decisions: false,
    };
    verifier.check(fold, &claim).unwrap().failures.iter().map(|failure| failure.code).collect()
}

fn inner(choice: &mut Choice) -> &mut InnerResult {
    choice.inner.as_mut().unwrap()
}

#[test]
fn no_other_choice_passes_where_each_inner_fold_has_one_optimum() {
    let mut random = Random::new(1, Purpose::Folds, [0, 0]);
    let mut columns = Vec::from_iter((0..30).map(|_| Vec::from_iter((0..24).map(|_| random.normal()))));
    let y = Vec::from_iter(columns[0].iter().map(|x| x + random.normal()));
    // A copy makes no doubt, since the earlier column is kept.
    columns.push(columns[0].clone());
    let study = old_study(&columns, Outcome::from_numbers(y).unwrap(), "lasso(path=6)");
    assert_eq!(findings(&study, |_| ()), []);
    let flattered = |choice: &mut Choice| inner(choice).score = inner(choice).score.map(|score| 0.99 * score);
    assert_eq!(findings(&study, flattered), [Check::ParametersDiffer]);
    for offset in 1..6 {
        let moved = |choice: &mut Choice| {
            let place = (choice.place + offset) % 6;
            choice.place = place;
            inner(choice).place = Some(place + 1);
            inner(choice).score = Some(inner(choice).trials[place][0]);
        };
        assert_eq!(findings(&study, moved), [Check::ParametersDiffer], "{offset}");
    }
}

#[test]
fn an_empty_lasso_on_the_threshold_cannot_claim_a_perfect_inner_score() {
    let mut random = Random::new(1, Purpose::Folds, [0, 0]);
    let x = Vec::from_iter((0..100).map(|row| f64::from(row % 2) + 0.5 * random.normal()));
    let outcome = Outcome::from_labels(&["a", "b"].repeat(50)).unwrap();
    let study = old_study(&[x], outcome, "lasso(penalty=10|0.01)").tune_metric(Metric::Accuracy);
    assert_eq!(findings(&study, |_| ()), []);
    let emptied = |choice: &mut Choice| {
        let claimed = choice.inner.clone().map(|inner| InnerResult { score: Some(1.0), ..inner });
        *choice = Choice { inner: claimed, ..study.spec.choice(0, 0) };
    };
    assert_eq!(findings(&study, emptied), [Check::ParametersDiffer]);
}
