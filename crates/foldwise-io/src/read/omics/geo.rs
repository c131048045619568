//! GEO's series matrix: `!Sample_` lines that describe the samples, then a table of them.

use std::collections::HashMap;

use bytestring::ByteString;
use foldwise::internal::words::{counted, quoted, thousands};
use foldwise::internal::{Correction, Key};
use foldwise::{Error, Result, message};

use crate::read::file::File;
use crate::read::grid::{Columns, Grid};
use crate::read::samples::Content;
use crate::read::{names, text, turn};

const BEGIN: &str = "!series_matrix_table_begin";
const END: &str = "!series_matrix_table_end";

type Fields = Vec<(String, Vec<String>)>;

/// A line's cells. GEO does not escape a quote inside a cell, so only tabs divide them.
fn cells(line: &str) -> impl Iterator<Item = &str> {
    let unquoted =
        |cell| str::strip_prefix(cell, '"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell);
    line.split('\t').map(str::trim).map(unquoted)
}

fn key(line: &str) -> &str {
    cells(line).next().unwrap_or_default()
}

pub(super) fn is_one(text: &str) -> bool {
    let first = text::lines(text).map(|(_, line)| key(line)).find(|key| !key.is_empty());
    first.is_some_and(|key| key.starts_with("!Series_") || key.starts_with("!Sample_"))
}

pub(super) fn read(text: ByteString, file: &mut File<'_>) -> Result<Content> {
    let find = |marker: &str| {
        let found = text::lines(&text).find(|(_, line)| key(line) == marker);
        found.map(|(offset, _)| offset).ok_or_else(|| {
            Error::new(format!("the series matrix is cut short: it lacks the line {}", quoted(marker)))
                .cure("download it again")
        })
    };
    let begin = find(BEGIN)?;
    let end = find(END)?;
    let sheet = Box::new(Columns::untyped(fields(&text[..begin], file)?, file.spelling()));
    if file.is_sheet {
        return Ok(Content::Table(sheet));
    }
    let text = text.slice_ref(&text[..end.max(begin)]);
    let table = text::lines(&text[begin..]).skip(1).filter(|(_, line)| !line.trim().is_empty());
    let [(header, _), _] = table.take(2).collect::<Vec<_>>()[..] else {
        return Err(Error::new("the series matrix has an empty table, as those of most RNA-seq series do")
            .cure(message!(
                "give the counts from the series' supplementary files as the data, and this file as {}",
                Key::Samples
            )));
    };
    let table = text::table_at(text, begin + header, file)?;
    let samples = turn::after_annotations(Box::new(table), 1, file)?;
    let accessions =
        sheet.names().iter().position(|name| name == "geo_accession").map(|column| sheet.column(column));
    let is_alike =
        accessions.map_or(sheet.rows() == samples.grid.rows(), |ids| samples.ids.as_ref() == Some(&ids));
    if sheet.width() > 0 && !is_alike {
        return Err(Error::new("the table's columns are not the samples that the `!Sample_` lines describe")
            .cure("download it again, or remove a sample from both"));
    }
    Ok(Content::Samples(samples.with_fields(sheet)))
}

/// The characteristics by their keys, then the other lines by their names.
fn fields(text: &str, file: &mut File<'_>) -> Result<Fields> {
    let described = text::lines(text)
        .filter_map(|(offset, line)| Some((offset, key(line).strip_prefix("!Sample_")?, line)));
    // A spreadsheet pads short lines with empty cells.
    let filled = |line: &str| cells(line.trim_end()).count() - 1;
    let samples = described.clone().next().map_or(0, |(.., line)| filled(line));
    let is_corrected = file.rules.has(Correction::GeoCharacteristics);
    let mut channels: [Characteristics; 2] = Default::default();
    let mut others = Fields::new();
    for (offset, name, line) in described {
        if filled(line) > samples {
            let problem = format!(
                "it has {}, but the first has {}",
                counted(filled(line), "sample"),
                thousands(samples)
            );
            let place = format!("line {}", text::line_at(text, offset));
            return Err(Error::new(problem).cure("download the file again").at(place));
        }
        file.budget
            .take((samples * size_of::<String>() + line.len()) as f64, || "its sample fields".to_owned())?;
        let values: Vec<&str> = cells(line).skip(1).chain(std::iter::repeat("")).take(samples).collect();
        let is_characteristic = name.starts_with("characteristics");
        let is_all_keyed =
            is_characteristic && values.iter().all(|value| value.is_empty() || value.contains(':'));
        if is_all_keyed || (is_characteristic && is_corrected) {
            let is_second_channel = is_corrected && name.ends_with("_ch2");
            channels[usize::from(is_second_channel)].add(&values, file)?;
        }
        if !is_all_keyed {
            others.push((name.to_owned(), values.into_iter().map(str::to_owned).collect()));
        }
    }
    // A key that both channels have is named as GEOquery names it.
    let [first, mut second] = channels;
    for (key, _) in second.fields.iter_mut().filter(|(key, _)| first.positions.contains_key(key)) {
        key.push_str(":ch2");
    }
    let (keys, columns): (Vec<_>, Vec<_>) =
        first.fields.into_iter().chain(second.fields).chain(others).unzip();
    Ok(names::distinct(&keys).into_iter().map(|key| key.into_owned()).zip(columns).collect())
}

/// One channel's cells of the form `key: value`. A sample that lacks a key has its later ones a line higher, so
/// each cell goes by its own key and not by its line.
#[derive(Default)]
struct Characteristics {
    fields: Fields,
    /// The fields of each key. A sample may repeat a key.
    positions: HashMap<String, Vec<usize>>,
}

impl Characteristics {
    fn add(&mut self, cells: &[&str], file: &mut File<'_>) -> Result<()> {
        for (sample, cell) in cells.iter().enumerate() {
            let Some((key, value)) = cell.split_once(':') else { continue };
            let positions = self.positions.entry(key.trim().to_owned()).or_default();
            let free = positions.iter().copied().find(|&at| self.fields[at].1[sample].is_empty());
            if free.is_none() {
                file.budget
                    .take((cells.len() * size_of::<String>()) as f64, || "its sample fields".to_owned())?;
                positions.push(self.fields.len());
                self.fields.push((key.trim().to_owned(), vec![String::new(); cells.len()]));
            }
            let at = free.unwrap_or(self.fields.len() - 1);
            self.fields[at].1[sample] = value.trim().to_owned();
        }
        Ok(())
    }
}
