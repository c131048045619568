//! The solver against the conditions that define its answer, worked out plainly, for every form of design.

use std::cell::RefCell;

use super::shape::Form;
use super::{Design, Features, Problem, Query, Solution, Source};
use crate::kernel::Matrix;
use crate::kernel::linalg::{PivotedCholesky, add_square};
use crate::kernel::parallel::run_now;
use crate::kernel::random::Seed;
use crate::model::response::{Outcomes, Response};
use crate::summary::{Moments, Summary};
use crate::table::{Decoder, Field, Map, Op, Outcome, Table};

const PENALTIES: [f64; 6] = [100.0, 3.0, 0.1, 1e-2, 1e-3, 1e-5];

/// Correlated numbers, and then scaled indicators, as codes, for text columns with so many `levels`.
fn table(rows: usize, numbers: usize, levels: &[usize]) -> Table {
    let mut random = Seed::default().stream();
    let mut cells = Vec::new();
    for _ in 0..rows {
        let common = random.below(100) as f64 / 50.0;
        cells.extend((0..numbers).map(|_| common + random.below(1_000) as f64 / 300.0));
        // The last code is of no level.
        cells.extend(levels.iter().map(|&count| random.below(count + 1) as f64));
    }
    let indicator = |(set, &count): (usize, &usize)| {
        (0..count).map(move |code| Decoder::Indicator {
            cell: numbers + set,
            code: code as f64,
            values: [0.0, 1.0],
        })
    };
    let decoders: Vec<Decoder> =
        (0..numbers).map(Decoder::Cell).chain(levels.iter().enumerate().flat_map(indicator)).collect();
    let width = decoders.len();
    let fields = (0..width).map(|column| Field::numeric(column.to_string())).collect();
    let maps = [(Op::Subtract, 0.1), (Op::Divide, 0.3)]
        .map(|(op, by)| Map::new(op, Vec::from_iter((1..=width).map(|j| by + 0.001 * j as f64))));
    let no_columns = Table::from_rows(Vec::new(), rows, Vec::new()).unwrap();
    no_columns
        .with_codes(fields, Matrix::new(rows, numbers + levels.len(), cells), decoders)
        .mapped(maps.into_iter().flatten())
}

/// It follows the first column, with noise. With no `classes` it is numeric.
fn outcome(table: &Table, classes: usize) -> Outcome {
    let signal = (0..table.rows()).map(|row| table.cell(row, 0) + (row * row % 7) as f64);
    match classes {
        0 => Outcome::from_numbers(signal.collect()).unwrap(),
        _ => Outcome::from_labels(
            &signal.map(|value| (value as usize / 2 % classes).to_string()).collect::<Vec<_>>(),
        )
        .unwrap(),
    }
}

/// The solutions, and the form of each Hessian that was asked for.
fn solve(design: &Design<'_>, outcome: &Outcome, source: Source) -> (Vec<Solution>, Vec<Form>) {
    let response = &Response::new(&Outcomes::new(outcome), false);
    let problem = Problem {
        shape: design.shape.clone(),
        source,
        response,
        penalties: &PENALTIES,
        variance: 1.0,
        free_penalty: 0.0,
    };
    let (loss, forms) = (response.loss(outcome), RefCell::new(Vec::new()));
    let pass = async |queries: Vec<Query>| {
        forms.borrow_mut().extend(queries.iter().filter_map(|query| query.hessian));
        Ok(design.derivatives(&*loss, &queries))
    };
    (run_now(problem.solve(pass)).unwrap(), forms.into_inner())
}

/// Each row's prediction less its outcome, score by score.
fn errors(scores: &[Vec<f64>], outcome: &Outcome) -> Vec<Vec<f64>> {
    let Outcomes { mean, unit, .. } = Outcomes::new(outcome);
    let error = |k: usize, row: usize| match (outcome.classes(), scores.len()) {
        (None, _) => scores[0][row] - (outcome.values()[row] - mean) / unit,
        (Some(two), 1) => {
            1.0 / (1.0 + (-scores[0][row]).exp()) - f64::from(Some(outcome.class(row)) == two.positive())
        }
        _ => {
            1.0 / scores.iter().map(|other| (other[row] - scores[k][row]).exp()).sum::<f64>()
                - f64::from(outcome.class(row) == k)
        }
    };
    (0..scores.len()).map(|k| (0..scores[0].len()).map(|row| error(k, row)).collect()).collect()
}

/// The objective's gradient must vanish, where `x` has the columns that `slopes` picks the weights of.
fn assert_optimal(
    x: &Matrix,
    outcome: &Outcome,
    solutions: &[Solution],
    intercept: usize,
    slopes: impl Fn(&[f64]) -> Vec<f64>,
) {
    let rows = x.rows();
    for (Solution { weights, converged }, penalty) in solutions.iter().zip(PENALTIES) {
        assert!(converged);
        let slopes: Vec<Vec<f64>> = (0..weights.rows()).map(|k| slopes(weights.row(k))).collect();
        let length = slopes.iter().flatten().map(|slope| slope * slope).sum::<f64>().sqrt();
        let score = |k: usize, row: usize| {
            weights[(k, intercept)]
                + x.row(row).iter().zip(&slopes[k]).map(|(x, slope)| x * slope).sum::<f64>()
        };
        let scores: Vec<Vec<f64>> =
            (0..weights.rows()).map(|k| (0..rows).map(|row| score(k, row)).collect()).collect();
        for (errors, slopes) in errors(&scores, outcome).iter().zip(&slopes) {
            assert!((errors.iter().sum::<f64>() / rows as f64).abs() < 1e-11, "{penalty}");
            for (j, slope) in slopes.iter().enumerate() {
                let gradient = (0..rows).map(|row| x[(row, j)] * errors[row]).sum::<f64>() / rows as f64
                    + penalty * slope;
                assert!(
                    gradient.abs() < 1e-11 * (1.0 + penalty * length),
                    "{penalty}, column {j}: {gradient}"
                );
            }
        }
    }
}

/// Checks the solutions on a table's own columns, and returns the forms of Hessian that were used.
fn forms_used(table: &Table, classes: usize, source: Source) -> Vec<Form> {
    let (outcome, features) =
        (outcome(table, classes), Features::new(table, &Moments::of(table).means(), true));
    let design = features.design(&Matrix::default());
    let (solutions, forms) = solve(&design, &outcome, source);
    let x = Matrix::from_fn(table.rows(), table.width(), |row, j| table.cell(row, j) - features.center[j]);
    assert_optimal(&x, &outcome, &solutions, design.shape.intercept(), |weights| features.slopes(weights));
    forms
}

#[test]
fn dense_columns_reach_the_optimum_with_each_form_of_hessian() {
    assert!(forms_used(&table(300, 8, &[]), 2, Source::Memory).contains(&Form::Blocks));
    assert!(forms_used(&table(300, 8, &[]), 3, Source::Chunks).contains(&Form::Whole));
    assert!(forms_used(&table(400, 300, &[]), 2, Source::Memory).contains(&Form::Diagonal));
}

#[test]
fn many_classes_never_build_the_whole_hessian() {
    let forms = forms_used(&table(300, 30, &[]), 6, Source::Chunks);
    assert!(forms.contains(&Form::Blocks) && !forms.contains(&Form::Whole));
}

#[test]
fn codes_reach_the_optimum_of_their_indicators() {
    let table = table(300, 3, &[20, 3, 60, 17]);
    assert_eq!(Features::new(&table, &vec![0.0; table.width()], true).shape(0).levels, [60, 20, 17]);
    for classes in [0, 2, 4] {
        assert!(forms_used(&table, classes, Source::Memory).contains(&Form::Blocks));
    }
}

#[test]
fn a_quadratic_loss_has_its_hessian_made_once() {
    assert_eq!(forms_used(&table(300, 3, &[20, 60]), 0, Source::Memory), [Form::Blocks]);
}

#[test]
fn a_triangular_factor_reaches_the_optimum_at_any_rank() {
    for (width, rank) in [(200, 150), (70, 70)] {
        let table = table(150, width, &[]);
        let mut gram = Matrix::zeros(150, 150);
        add_square(&mut gram, table.to_matrix().unwrap().view());
        let factor = PivotedCholesky::new(gram.view()).unwrap();
        assert_eq!(factor.rank, rank);
        for classes in [0, 2, 3] {
            let outcome = outcome(&table, classes).take(&factor.order);
            let (solutions, _) =
                solve(&Design::of_factor(&factor, &Matrix::default()), &outcome, Source::Memory);
            assert_optimal(&factor.rows(0..150), &outcome, &solutions, 0, |weights| weights[1..].to_vec());
        }
    }
}
