//! Checking that the records below a header make a table.

use std::ops::Range;

use foldwise::internal::Key;
use foldwise::internal::words::{counted, thousands};
use foldwise::{Error, Result, message};
use rayon::prelude::*;

use super::cells::Cells;
use super::header::Header;
use super::records::{Records, after, line_at};
use crate::guard::unguarded;
use crate::read::cell::tidy;
use crate::read::file::File;
use crate::read::limits::{LONGEST_CELL, MOST_COLUMNS};
use crate::read::note::{Note, NoteKind};

pub(super) struct Body<'a> {
    pub text: &'a str,
    pub delimiter: u8,
    /// The lines of the file before this text.
    pub before: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Row,
    Empty,
    Comment,
    Ragged,
}

impl Body<'_> {
    fn line(&self, offset: usize) -> usize {
        self.before + line_at(self.text, offset)
    }

    fn cells(&self, record: &Range<usize>) -> Cells<'_> {
        Cells::new(&self.text[record.clone()], self.delimiter)
    }

    /// The header's cells.
    pub fn names(&self, header: &Header, file: &mut File<'_>) -> Result<Vec<String>> {
        if let Some(names) = &header.stacked {
            return Ok(names.clone());
        }
        let columns = self.cells(&header.span).pass(MOST_COLUMNS + 1);
        if columns > MOST_COLUMNS {
            return Err(Error::new(format!(
                "the header is past the limit of {} columns",
                thousands(MOST_COLUMNS)
            ))
            .cure("keep fewer columns"));
        }
        file.budget.take_columns(columns)?;
        self.check_cells(&header.span)?;
        let names = self.cells(&header.span).map(|name| tidy(unguarded(name.trim())).into_owned());
        Ok(header.is_short.then(String::new).into_iter().chain(names).collect())
    }

    /// The rows, without empty ones and comments. Each has a cell for every named column.
    pub fn records(
        &self,
        header: &Header,
        names: &[String],
        file: &mut File<'_>,
    ) -> Result<Vec<Range<usize>>> {
        let start = if header.has_names { after(self.text, header.span.end) } else { header.span.start };
        let mut records = Vec::new();
        for record in Records::new(self.text, start, self.delimiter) {
            // A file of short lines needs many times its size for the places of its records.
            if records.len() == records.capacity() {
                file.budget.allow((4 * size_of_val(&records[..])) as f64, || "its lines".to_owned())?;
            }
            records.push(match record {
                Err(fault) if self.text[fault.record.clone()].starts_with('#') => fault.record,
                record => record.map_err(|fault| fault.explain(self.text, self.before))?,
            });
        }
        records.iter().try_for_each(|record| self.check_cells(record))?;

        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let verdicts: Vec<Verdict> =
            records.par_iter().map(|record| self.judge(record, names.len(), named, header.width)).collect();
        if let Some(at) = verdicts.iter().position(|&verdict| verdict == Verdict::Ragged) {
            return Err(self.ragged(&records[at], names.len()));
        }
        let Some(last) = verdicts.iter().rposition(|&verdict| verdict == Verdict::Row) else {
            if self.before > 0 {
                return Ok(Vec::new());
            }
            return Err(
                Error::new("there is a header but no rows").cure("give a table with rows below its header")
            );
        };
        let mut note = |what: &str, is_one: &dyn Fn(usize) -> bool| {
            if let Some(first) = (0..records.len()).find(|&at| is_one(at)) {
                let count = (first..records.len()).filter(|&at| is_one(at)).count();
                file.left_out.empty += count;
                let count = counted(count, what);
                file.notes.push(Note::new(
                    NoteKind::LeftOut,
                    format!("left out {count}, from line {} on", self.line(records[first].start)),
                ));
            }
        };
        note("comment line", &|at| verdicts[at] == Verdict::Comment);
        // A spreadsheet's spacer looks just like a sample whose every value is missing.
        note("empty row", &|at| {
            at < last && verdicts[at] == Verdict::Empty && self.cells(&records[at]).count() > 1
        });
        // With a single column, an empty line is that column's missing cell.
        let is_kept =
            |verdict: Verdict| verdict == Verdict::Row || (verdict == Verdict::Empty && names.len() == 1);
        let mut kept = verdicts[..=last].iter().map(|&verdict| is_kept(verdict));
        records.retain(|_| kept.next().unwrap_or(false));
        Ok(records)
    }

    /// A row has the header's `width`. It may have the `usual` one instead if the difference is only
    /// empty cells after the `named` ones; any other width could be a cell that slipped.
    fn judge(&self, record: &Range<usize>, width: usize, named: usize, usual: usize) -> Verdict {
        if self.cells(record).are_empty() {
            return Verdict::Empty;
        }
        let count = self.cells(record).count();
        let has_no_more = || self.cells(record).skip(width).all(|cell| cell.trim().is_empty());
        if count == width || (count == usual && count >= named && has_no_more()) {
            Verdict::Row
        } else if self.text[record.clone()].starts_with('#') {
            Verdict::Comment
        } else {
            Verdict::Ragged
        }
    }

    /// The positions of the columns that have a name or any content.
    pub fn used_positions(&self, records: &[Range<usize>], names: &[String], has_names: bool) -> Vec<usize> {
        let mut is_used: Vec<bool> = names.iter().map(|name| !name.is_empty()).collect();
        let mut rest = records.iter().skip(usize::from(!has_names));
        while let Some(last) = is_used.iter().rposition(|&is_used| !is_used)
            && let Some(record) = rest.next()
        {
            let cells = is_used[..=last].iter_mut().zip(self.cells(record));
            cells.for_each(|(is_used, cell)| *is_used |= !cell.trim().is_empty());
        }
        (0..names.len()).filter(|&position| is_used[position]).collect()
    }

    fn check_cells(&self, record: &Range<usize>) -> Result<()> {
        let long = || self.cells(record).position(|cell| cell.len() > LONGEST_CELL);
        let Some(column) = (record.len() > LONGEST_CELL).then(long).flatten() else { return Ok(()) };
        let place = format!("line {}, column {}", self.line(record.start), column + 1);
        Err(Error::new("the cell is past the limit of 1 MiB")
            .cure("shorten it, or look for a stray quote")
            .at(place))
    }

    fn ragged(&self, record: &Range<usize>, width: usize) -> Error {
        let cells = counted(self.cells(record).count(), "cell");
        Error::new(format!("the row has {cells}, but the header has {}", thousands(width)))
            .cure(message!(
                "give every row one cell for each column, with quotes around any that holds the delimiter; \
                 or check {} and {}",
                Key::Delimiter,
                Key::HeaderRow
            ))
            .at(format!("line {}", self.line(record.start)))
    }
}
