//! Reading the CSV that a script wrote.

use std::path::Path;

use foldwise::internal::audit::{Answer, Cell};
use foldwise::internal::words::listed;
use foldwise::{Error, Result};

use crate::guard::unguarded;

fn refuse(problem: impl std::fmt::Display) -> Error {
    Error::new(format!("the script's output {problem}"))
        .cure("have it write a CSV at {out}, with a column `id` and its features or predictions")
}

pub(super) fn read(path: &Path) -> Result<Answer> {
    if !path.is_file() {
        return Err(refuse("is missing"));
    }
    let unreadable = |error: csv::Error| refuse(format!("is not a table: {error}"));
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_path(path).map_err(unreadable)?;
    let names: Vec<String> =
        reader.headers().map_err(unreadable)?.iter().map(|name| unguarded(name).into()).collect();
    let id = names.iter().position(|name| name == "id").ok_or_else(|| match names.is_empty() {
        true => refuse("is empty"),
        false => refuse(format!("has no column `id`, only {}", listed(&names, 3))),
    })?;
    let mut ids = Vec::new();
    let mut columns = vec![Vec::new(); names.len()];
    for line in reader.records() {
        let line = line.map_err(unreadable)?;
        ids.push(unguarded(&line[id]).to_owned());
        columns.iter_mut().zip(&line).for_each(|(column, text)| column.push(cell(text)));
    }
    let mut columns: Vec<_> = names.into_iter().zip(columns).collect();
    columns.remove(id);
    Ok(Answer { ids, columns })
}

fn cell(text: &str) -> Cell {
    match text {
        "" | "NA" => Cell::Number(f64::NAN),
        _ => fast_float2::parse(text).map_or_else(|_| Cell::Text(text.into()), Cell::Number),
    }
}
