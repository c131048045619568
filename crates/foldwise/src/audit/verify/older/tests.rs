use crate::audit::{Check, Claim, Verifier};
use crate::kernel::parallel::run_now;
use crate::kernel::random::{Purpose, Random};
use crate::pipeline::{Choice, InnerResult};
use crate::rules::Rules;
use crate::{Column, Design, Outcome, Spec, Study, Table};

/// The findings for a record that is whole and consistent, but is that of a choice which was changed.
fn findings(columns: &[Vec<f64>], y: &[f64], change: impl Fn(&mut Choice)) -> Vec<Check> {
    let named =
        columns.iter().enumerate().map(|(at, cells)| (format!("x{at}"), Column::Numbers(cells.clone())));
    let study = Study::new(
        Table::from_columns(named.collect::<Vec<_>>()).unwrap(),
        Spec::parse("zscore", "lasso(path=6)").unwrap(),
    );
    let study = study.outcome(Outcome::from_numbers(y.to_vec()).unwrap()).design(Design::folds(2).repeats(1));
    let study = study.under(Rules::of_format(1).unwrap()).unwrap();
    let verifier = Verifier::new(&study, None).unwrap();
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
    assert_eq!(findings(&columns, &y, |_| ()), []);
    let flattered = |choice: &mut Choice| inner(choice).score = inner(choice).score.map(|score| 0.99 * score);
    assert_eq!(findings(&columns, &y, flattered), [Check::ParametersDiffer]);
    for offset in 1..6 {
        let moved = |choice: &mut Choice| {
            let place = (choice.place + offset) % 6;
            choice.place = place;
            inner(choice).place = Some(place + 1);
            inner(choice).score = Some(inner(choice).trials[place][0]);
        };
        assert_eq!(findings(&columns, &y, moved), [Check::ParametersDiffer], "{offset}");
    }
}
