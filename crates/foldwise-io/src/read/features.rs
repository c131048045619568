//! The feature columns: numbers or text, as a table.

use std::collections::HashMap;

use foldwise::words::{bytes, counted, listed, quoted};
use foldwise::{Error, Field, Result, Table};

use super::cell::fault;
use super::delimited::Delimited;

/// What a column is known to hold before it is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Unknown,
    Numbers,
    Text,
}

pub(super) fn read(
    file: &Delimited<'_>,
    features: &[(usize, Kind)],
    limit: usize,
    notes: &mut Vec<String>,
) -> Result<Table> {
    let (rows, columns): (usize, Vec<usize>) =
        (file.rows(), features.iter().map(|&(column, _)| column).collect());
    let needed = rows as f64 * columns.len() as f64 * size_of::<f64>() as f64;
    if needed > limit as f64 {
        let shape = format!("{} by {}", counted(rows, "row"), counted(columns.len(), "feature"));
        return Err(Error::new(format!(
            "{shape} need {}, past the memory limit of {}",
            bytes(needed),
            bytes(limit as f64)
        ))
        .cure("raise --max-memory, or use fewer --features"));
    }
    let (mut cells, tallies) = file.numbers(&columns)?;

    let (mut text_slots, mut doubtful) = (Vec::new(), Vec::new());
    for (slot, (&(column, kind), tally)) in features.iter().zip(&tallies).enumerate() {
        if kind == Kind::Text || (kind == Kind::Unknown && tally.is_text(rows)) {
            text_slots.push(slot);
            doubtful.extend(
                (kind == Kind::Unknown && tally.numbers(rows) > tally.words).then_some(&file.names()[column]),
            );
        } else if let Some(row) = tally.first_fault() {
            let otherwise = match kind {
                Kind::Unknown => format!(
                    ", or read the column as text with --categorical {}",
                    quoted(&file.names()[column])
                ),
                _ => "; the column held numbers in training".to_owned(),
            };
            return Err(fault(&file.cell(row, column)?, &otherwise).at(file.place(row, column)));
        }
    }
    if !doubtful.is_empty() {
        notes.push(format!(
            "read {} as text, though most cells are numbers (--na, --categorical)",
            listed(doubtful, 3)
        ));
    }

    let mut fields: Vec<Field> =
        columns.iter().map(|&column| Field::numeric(file.names()[column].as_str())).collect();
    if !text_slots.is_empty() {
        let texts = file.texts(&text_slots.iter().map(|&slot| columns[slot]).collect::<Vec<_>>())?;
        for (position, &slot) in text_slots.iter().enumerate() {
            let (mut codes, mut levels) = (HashMap::from([("", f64::NAN)]), Vec::new());
            for (row, texts) in texts.iter().enumerate() {
                cells[row * columns.len() + slot] = *codes.entry(&texts[position]).or_insert_with(|| {
                    levels.push(texts[position].to_string());
                    (levels.len() - 1) as f64
                });
            }
            fields[slot] = Field::text(fields[slot].name(), levels);
        }
    }
    Ok(Table::from_rows(fields, rows, cells)?.with_memory_limit(limit))
}
