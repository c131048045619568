//! Excel workbooks: one sheet, as CSV.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};
use std::ops::Range;

use calamine::{DataRef, Dimensions, ExcelDateTime, Reader, Sheet, SheetType, SheetVisible, Xlsx};
use foldwise::internal::words::{counted, exact, listed, quoted, suggest};
use foldwise::internal::{Correction, Key, Rules};
use foldwise::{Error, Result, message};
use zip::ZipArchive;

use super::damage::damaged;
use super::merged::{self, Position};
use crate::read::limits::Budget;
use crate::read::note::{Note, NoteKind};

const MILLISECONDS_A_DAY: f64 = 86_400_000.0;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

#[derive(Clone, Copy)]
struct Reading {
    /// Whether there may be merged cells to fill in.
    has_merged: bool,
    /// Whether a duration is in seconds, as in other formats, or in days.
    in_seconds: bool,
}

pub(super) fn decode(
    content: &[u8],
    wanted: Option<&str>,
    rules: Rules,
    budget: &mut Budget,
    notes: &mut Vec<Note>,
) -> Result<String> {
    let has_merged = check_archive(content, budget)? && rules.has(Correction::Spreadsheets);
    let reading = Reading { has_merged, in_seconds: rules.has(Correction::Values) };
    let mut workbook = Xlsx::new(Cursor::new(content)).map_err(damaged)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    if let Some(wanted) = wanted {
        let sheet = find(&sheets, wanted)?;
        return read(&mut workbook, sheet, reading, budget, notes)?.ok_or_else(|| {
            Error::new(format!("sheet {} is empty", quoted(&sheet.name)))
                .cure(message!("choose another with {}", Key::Sheet))
        });
    }
    // A hidden sheet is not the one that the user sees on opening the file.
    sheets.sort_by_key(|sheet| sheet.visible != SheetVisible::Visible);
    for sheet in &sheets {
        let Some(csv) = read(&mut workbook, sheet, reading, budget, notes)? else { continue };
        if sheets.len() > 1 {
            let others = sheets.iter().map(|other| &other.name).filter(|&name| *name != sheet.name);
            let guess = format!("read sheet {}, not {}", quoted(&sheet.name), listed(others, 3));
            notes.push(Note::guess(NoteKind::Worksheet, guess, Key::Sheet));
        }
        return Ok(csv);
    }
    Err(Error::new("every sheet is empty").cure("check that the workbook was saved with its data"))
}

/// Unpacks every part into nothing, since calamine sets no bound and may stop short of a checksum.
/// Returns whether any part has merged cells.
fn check_archive(content: &[u8], budget: &Budget) -> Result<bool> {
    let mut archive = ZipArchive::new(Cursor::new(content)).map_err(damaged)?;
    let mut total = 0.0;
    let mut search = merged::Search::default();
    for at in 0..archive.len() {
        let part = archive.by_index(at).map_err(damaged)?;
        let size = part.size();
        total += size as f64;
        budget.allow(total, || "the unpacked workbook".to_owned())?;
        if io::copy(&mut part.take(size.saturating_add(1)), &mut search).map_err(damaged)? != size {
            return Err(damaged("a part is not of its declared size"));
        }
    }
    Ok(search.is_found)
}

/// A name comes before a number, since a sheet may be called `2024` or `1`.
fn find<'a>(sheets: &'a [Sheet], wanted: &str) -> Result<&'a Sheet> {
    let plain = |name: &str| name.trim().to_lowercase();
    let exactly = sheets.iter().find(|sheet| sheet.name == wanted);
    exactly
        .or_else(|| sheets.iter().find(|sheet| plain(&sheet.name) == plain(wanted)))
        .or_else(|| sheets.get(wanted.parse::<usize>().ok()?.checked_sub(1)?))
        .ok_or_else(|| {
            Error::new(format!("it has {}, and none is {}", counted(sheets.len(), "sheet"), quoted(wanted)))
                .cure(suggest(wanted, sheets.iter().map(|sheet| sheet.name.as_str())))
        })
}

/// A sheet as CSV, unless it is empty.
fn read(
    workbook: &mut Workbook<'_>,
    sheet: &Sheet,
    reading: Reading,
    budget: &mut Budget,
    notes: &mut Vec<Note>,
) -> Result<Option<String>> {
    if sheet.typ != SheetType::WorkSheet {
        return Ok(None);
    }
    let csv = Filled::read(workbook, &sheet.name, reading, budget).and_then(|mut filled| {
        if reading.has_merged {
            let ranges = workbook.merge_cells_by_sheet_name(&sheet.name).map_err(damaged)?;
            filled.fill_merged(&ranges, budget, notes)?;
        }
        filled.into_csv(budget)
    });
    csv.map_err(|error| error.at(format!("sheet {}", quoted(&sheet.name))))
}

/// The cells that hold something. A grid would be as large as the furthest stray cell made it.
#[derive(Default)]
struct Filled {
    /// Each cell's row and column, from 0, and its place in `fields`.
    cells: Vec<(Position, Range<usize>)>,
    fields: String,
}

impl Filled {
    fn read(workbook: &mut Workbook<'_>, name: &str, reading: Reading, budget: &mut Budget) -> Result<Self> {
        let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
        let mut filled = Self::default();
        while let Some(cell) = reader.next_cell().map_err(damaged)? {
            let position = cell.get_position();
            let text = text(cell.get_value(), reading);
            if !text.trim().is_empty() {
                budget.take_text(&text).map_err(|error| error.at(format!("cell {}", address(position))))?;
                let start = filled.fields.len();
                filled.fields.push_str(&field(&text));
                filled.cells.push((position, start..filled.fields.len()));
            }
        }
        Ok(filled)
    }

    /// The last row and the last column that hold anything.
    fn corner(&self) -> Option<Position> {
        self.cells.iter().map(|&(position, _)| position).reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)))
    }

    fn fill_merged(
        &mut self,
        ranges: &[Dimensions],
        budget: &mut Budget,
        notes: &mut Vec<Note>,
    ) -> Result<()> {
        let Some(corner) = self.corner() else { return Ok(()) };
        self.cells.sort_by_key(|&(position, _)| position);
        let place = |position: Position| {
            let at = self.cells.binary_search_by_key(&position, |&(position, _)| position).ok()?;
            Some(self.cells[at].1.clone())
        };
        let is_number =
            |position| place(position).is_some_and(|place| self.fields[place].parse::<f64>().is_ok());
        let mut added = Vec::new();
        for (first, others) in merged::copies(ranges, corner, is_number) {
            let Some(place) = place(first) else { continue };
            for position in others {
                budget.take_text(&self.fields[place.clone()])?;
                added.push((position, place.clone()));
            }
        }
        if let Some(first) = added.iter().map(|&(position, _)| position).min() {
            let remark = format!(
                "gave {} the value of the cell that each is merged with, from {} on",
                counted(added.len(), "cell"),
                address(first)
            );
            notes.push(Note::new(NoteKind::Remark, remark));
        }
        self.cells.append(&mut added);
        Ok(())
    }

    fn into_csv(mut self, budget: &mut Budget) -> Result<Option<String>> {
        let Some(corner) = self.corner() else { return Ok(None) };
        budget.take_table(corner.0 as usize + 1, corner.1 as usize + 1).map_err(|error| {
            let corner = address(corner);
            error.cure(message!(
                "its cells reach {}: delete any that are stray, or raise {}",
                corner,
                Key::MaxMemory
            ))
        })?;
        self.cells.sort_by_key(|&(position, _)| position);
        self.cells.dedup_by_key(|&mut (position, _)| position);
        let mut cells = self.cells.into_iter().peekable();
        let mut csv = String::with_capacity(self.fields.len());
        for row in 0..=corner.0 {
            for column in 0..=corner.1 {
                if let Some((_, place)) = cells.next_if(|&(position, _)| position == (row, column)) {
                    csv.push_str(&self.fields[place]);
                }
                csv.push(if column == corner.1 { '\n' } else { ',' });
            }
        }
        Ok(Some(csv))
    }
}

fn text<'a>(value: &'a DataRef<'_>, reading: Reading) -> Cow<'a, str> {
    match value {
        DataRef::Empty => "".into(),
        DataRef::Int(value) => value.to_string().into(),
        DataRef::Float(value) => exact(*value).into(),
        DataRef::Bool(value) => if *value { "TRUE" } else { "FALSE" }.into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.into(),
        DataRef::DateTime(span) if span.is_duration() && reading.in_seconds => {
            exact((span.as_f64() * MILLISECONDS_A_DAY).round() / 1e3).into()
        }
        DataRef::DateTime(moment) => iso(moment).into(),
        DataRef::Error(error) => error.to_string().into(),
    }
}

/// A date, a time of day or both. A duration, or a value outside Excel's calendar, stays in days.
fn iso(moment: &ExcelDateTime) -> String {
    const YEAR_10000: f64 = 2_958_466.0;
    let days = moment.as_f64();
    if moment.is_duration() || !(0.0..YEAR_10000).contains(&days) {
        return exact(days);
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let fraction = if milli == 0 { String::new() } else { format!(".{milli:03}") };
    let time = format!("{hour:02}:{minute:02}:{second:02}{fraction}");
    match time.as_str() {
        _ if days < 1.0 => time,
        "00:00:00" => date,
        _ => format!("{date}T{time}"),
    }
}

/// Text as a CSV field. A line break becomes a space, so that a row stays one line.
fn field(text: &str) -> Cow<'_, str> {
    if !text.contains([',', '"', '\r', '\n']) {
        return text.into();
    }
    format!("\"{}\"", text.replace("\r\n", " ").replace(['\r', '\n'], " ").replace('"', "\"\"")).into()
}

/// A position as Excel shows it: `AB12`.
fn address((row, column): Position) -> String {
    let places = std::iter::successors(Some(column), |&rest| (rest / 26).checked_sub(1));
    let letters: Vec<char> = places.map(|rest| char::from(b'A' + (rest % 26) as u8)).collect();
    format!("{}{}", String::from_iter(letters.iter().rev()), u64::from(row) + 1)
}
