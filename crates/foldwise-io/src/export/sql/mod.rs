//! A formula as one `SELECT`.

mod cost;
mod dialect;
mod expression;
mod input;
mod layers;
mod levels;
mod lists;
mod names;
mod query;
mod rows;
mod select;
mod trees;

use foldwise::internal::words::thousands;
use foldwise::internal::{Formula, Key, Node, Outputs, Value};
use foldwise::{Error, Fitted, Result, Warning, message};

pub use self::dialect::Dialect;
use self::expression::Writer;
use self::input::Inputs;
use self::layers::Layers;
pub use self::query::Query;
use self::select::Selects;
use super::cells::Cells;
use crate::model::Origin;
use crate::write::{class_columns, survival_column};

/// A query, and what to know before running it.
#[derive(Debug)]
pub struct Sql {
    /// One `WITH … SELECT`.
    pub text: String,
    /// Any that it calls for.
    pub warnings: Vec<Warning>,
}

/// The query that gives what `predict` does, or with no model, what `transform` does.
pub fn sql(fitted: &Fitted, origin: &Origin, query: Query<'_>) -> Result<Sql> {
    let formula = super::formula(fitted)?;
    let dialect = query.dialect;
    let layers = Layers::new(&formula)?;
    let inputs = Inputs::new(&formula, Cells::new(origin), dialect);
    let mut columns = Selects::new(&formula, &layers, &inputs, dialect);
    let names: Vec<String> =
        results(&formula, &columns.writer())?.into_iter().map(|(name, _)| name).collect();
    names::check(&formula, &layers, query, &names.iter().map(String::as_str).collect::<Vec<_>>())?;

    let kept: Vec<String> = (1..=query.keep.len()).map(|number| format!("kept{number}")).collect();
    let path: Vec<String> = query.schema.into_iter().chain([query.table]).map(names::quote).collect();
    // A layer must not hide the table.
    let stem = if query.table.to_ascii_lowercase().starts_with("layer") { "stage" } else { "layer" };
    let mut from = format!("{} AS t", path.join("."));
    let mut selects = Vec::new();
    for layer in 0..layers.count() {
        let keep = |(name, alias): (&String, &String)| match layer {
            0 => format!("t.{} AS {alias}", names::quote(name)),
            _ => alias.clone(),
        };
        let mut items: Vec<String> = query.keep.iter().zip(&kept).map(keep).collect();
        let (new, carried) = layers.columns(layer);
        items.extend(columns.carry(&carried));
        let passed = items.len();
        items.extend(columns.make(&new)?);
        let place =
            new.iter().rfind(|&&node| !matches!(formula.nodes[node], Node::Across(..))).or(new.last());
        check_width(items.len(), dialect)
            .map_err(|error| error.at(formula.place(place.map_or(0, |&node| node))))?;
        let lines: Vec<String> = items[..passed]
            .chunks(12)
            .map(|run| run.join(", "))
            .chain(items[passed..].iter().cloned())
            .collect();
        let list = if lines.is_empty() { "1 AS one".to_owned() } else { lines.join(",\n    ") };
        let name = format!("{stem}{}", layer + 1);
        selects.push(format!("{name} AS (\n  SELECT\n    {list}\n  FROM {from}{}\n)", dialect.fence()));
        from = name;
        let unpacked = columns.unpack(&new).join(",\n    ");
        if !unpacked.is_empty() {
            selects.push(format!("{from}_unpacked AS (\n  SELECT\n    *,\n    {unpacked}\n  FROM {from}\n)"));
            from += "_unpacked";
        }
    }
    let results = results(&formula, &columns.writer())?;
    let named = query.keep.iter().cloned().zip(kept).chain(results);
    let items: Vec<String> =
        named.map(|(name, value)| format!("{value} AS {}", names::quote(&name))).collect();
    check_width(items.len(), dialect)?;
    let text = format!("WITH {}\nSELECT\n  {}\nFROM {from}\n", selects.join(",\n"), items.join(",\n  "));
    let warning = match dialect {
        Dialect::DuckDb => cost::warning(&text, layers.features().len(), columns.listed_cells()),
        Dialect::Postgres | Dialect::Sqlite => None,
    };
    Ok(Sql { text, warnings: warning.into_iter().collect() })
}

/// The result's columns: their names and their expressions.
fn results(formula: &Formula, writer: &Writer<'_>) -> Result<Vec<(String, String)>> {
    let number = |name: &str, value: Value| Ok((name.to_owned(), writer.value(value)?));
    let results: Vec<_> = match &formula.outputs {
        Outputs::Transformed(columns) => {
            columns.iter().map(|(field, value)| number(field.name(), *value)).collect::<Result<_>>()?
        }
        Outputs::Number(value) => vec![number("prediction", *value)?],
        Outputs::Survival { risk, survival } => {
            let each = survival.iter().map(|&(horizon, value)| number(&survival_column(horizon), value));
            [number("risk", *risk)].into_iter().chain(each).collect::<Result<_>>()?
        }
        Outputs::Class { classes, position, values, are_probabilities } => {
            let arm =
                |(at, name): (usize, &String)| Ok(format!("WHEN {at} THEN {}", writer.dialect.text(name)?));
            let arms = classes.names().iter().enumerate().map(arm).collect::<Result<Vec<_>>>()?;
            let class = format!("CASE {} {} END", writer.value(*position)?, arms.join(" "));
            let each = class_columns(classes, *are_probabilities).map(|(at, name)| number(&name, values[at]));
            [Ok(("prediction".to_owned(), class))].into_iter().chain(each).collect::<Result<_>>()?
        }
    };
    let refused = match formula.refused {
        Value::Constant(0.0) => return Ok(results),
        Value::Constant(_) => "1 = 1".to_owned(),
        condition => writer.value(condition)?,
    };
    let unless_refused = |(name, value)| (name, format!("CASE WHEN {refused} THEN NULL ELSE {value} END"));
    Ok(results.into_iter().map(unless_refused).collect())
}

fn check_width(width: usize, dialect: Dialect) -> Result<()> {
    if width <= dialect.most_columns() {
        return Ok(());
    }
    let [width, most] = [width, dialect.most_columns()].map(thousands);
    Err(Error::new(format!("the query would need {width} columns at once, and {dialect} allows {most}"))
        .cure(message!(
            "keep fewer with `select` or onehot's `min_count`, or use {}",
            Key::Dialect.set("duckdb")
        )))
}
