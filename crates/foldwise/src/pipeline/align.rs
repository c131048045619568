//! Matching new data to a pipeline's columns, by name.

use foldhash::HashMap;

use crate::kernel::Matrix;
use crate::names::require_names;
use crate::table::{Columns, Field, Table};
use crate::words::quoted;
use crate::{Error, Result};

/// `table` with the `wanted` columns in their order. Those not `needed` are all missing.
pub(super) fn align(table: &Table, wanted: &Columns, needed: &[bool]) -> Result<Table> {
    let is_alike = |(given, wanted): (&Field, &Field)| {
        given.name() == wanted.name() && given.is_text() == wanted.is_text()
    };
    if !needed.contains(&false)
        && table.width() == wanted.len()
        && table.fields().zip(wanted.iter()).all(is_alike)
    {
        return Ok(table.clone());
    }
    let positions: HashMap<&str, usize> = table.columns().names().zip(0..).collect();
    let required = || wanted.iter().zip(needed).filter(|(_, needed)| **needed).map(|(field, _)| field);
    require_names(required().map(Field::name), table.columns().names())?;
    if let Some(field) =
        required().find(|field| table.columns()[positions[field.name()]].is_text() != field.is_text())
    {
        let kind = if field.is_text() { "text" } else { "numbers" };
        return Err(Error::new(format!(
            "column {} held {kind} in training, but does not here",
            quoted(field.name())
        ))
        .cure(format!("give it as {kind}")));
    }
    let sources: Vec<Option<usize>> =
        wanted.names().zip(needed).map(|(name, &needed)| needed.then(|| positions[name])).collect();
    if let Some(columns) = sources.iter().copied().collect::<Option<Vec<usize>>>() {
        return Ok(table.select(&columns));
    }
    table.afford(table.rows(), wanted.len())?;
    let cells = Matrix::from_fn(table.rows(), wanted.len(), |row, j| {
        sources[j].map_or(f64::NAN, |j| table.cell(row, j))
    });
    let field = |(j, source): (usize, &Option<usize>)| {
        source.map_or(wanted[j].without_levels(), |j| table.columns()[j].clone())
    };
    Ok(table.with_cells(sources.iter().enumerate().map(field).collect(), cells))
}
