//! The engine's tables, outcomes and parameters on their way out to R.

use extendr_api::prelude::{List, Robj, list};
use foldwise::{Field, Outcome, Result, Table, internal};
use foldwise_study::internal::ParameterList;

use crate::events::{Later, later};
use crate::values::{count, data_frame, nullable, numbers, texts, with_attribute};

pub fn names(fields: &[Field]) -> Vec<String> {
    fields.iter().map(|field| field.name().to_owned()).collect()
}

pub fn ids(table: &Table) -> Vec<String> {
    (0..table.rows()).map(|row| table.id(row)).collect()
}

/// R's matrix of cells that lie row after row.
pub fn matrix(cells: &[f64], rows: usize, width: usize) -> Robj {
    let by_column = (0..cells.len()).map(|at| cells[at % rows * width + at / rows]);
    with_attribute(numbers(by_column), "dim", [rows as i32, width as i32])
}

/// A list of the `cells`, the columns' `names`, the rows' `ids`, and the `levels` of each column of text, whose cells
/// count from 0.
pub fn table(table: &Table) -> Result<Later> {
    let cells = internal::cells(table)?;
    let fields: Vec<Field> = table.fields().cloned().collect();
    let ids = ids(table);
    Ok(later(move || {
        let levels = |field: &Field| texts((0..).map_while(|code| field.level(f64::from(code))));
        list!(
            cells = matrix(&cells, ids.len(), fields.len()),
            names = texts(fields.iter().map(Field::name)),
            ids = texts(&ids),
            levels = List::from_values(
                fields.iter().map(|field| nullable(field.is_text().then(|| levels(field))))
            )
        )
    }))
}

/// A list of each row's number or position among the `classes`, and any `events` and `weights`.
pub fn outcome(outcome: &Outcome) -> Robj {
    list!(
        values = numbers(outcome.values().iter().copied()),
        classes = nullable(outcome.classes().map(|classes| texts(classes.names()))),
        events = nullable(outcome.events().map(|events| events.to_vec().into())),
        weights = nullable(outcome.weights().map(|weights| numbers(weights.iter().copied())))
    )
    .into()
}

/// A list of some `names`, and for each line its `fit`, its `value`, and the positions among them of its `step`,
/// `column` and `parameter`.
pub fn parameters(list: &ParameterList) -> Robj {
    let lines = || list.lines().iter();
    let position = |at: usize| count(at + 1);
    list!(
        names = texts(list.names()),
        fit = numbers(lines().map(|line| position(line.fit))),
        step = numbers(lines().map(|line| position(line.step))),
        column = numbers(lines().map(|line| line.column.map_or(f64::NAN, position))),
        parameter = numbers(lines().map(|line| position(line.parameter))),
        value = numbers(lines().map(|line| line.value))
    )
    .into()
}

/// One of a run's CSV files as a data frame, or `NULL` if it has no such file.
pub fn csv_file(columns: &[(String, Vec<String>)], has_classes: bool) -> Robj {
    let Some((_, first)) = columns.first() else { return Robj::default() };
    let column = |name: &str, cells: &[String]| match name {
        "truth" | "prediction" if has_classes => texts(cells),
        "fold" | "id" | "feature" | "steps" | "target_steps" | "model" => texts(cells),
        "chosen" | "event" => cells.iter().map(|cell| cell == "1").collect::<Vec<bool>>().into(),
        _ => numbers(cells.iter().map(|cell| cell.parse().unwrap_or(f64::NAN))),
    };
    data_frame(first.len(), columns.iter().map(|(name, cells)| (name, column(name, cells))))
}
