//! Keeping only the rows that meet the conditions of the option `where`.

mod condition;

use foldwise::internal::words::{counted, listed};
use foldwise::internal::{Key, with_hint};
use foldwise::{Error, Result, message};

use self::condition::Condition;
use super::dates::DateOrders;
use super::grid::Grid;
use super::names;
use super::note::{Note, NoteKind};
use super::options::Options;
use super::samples::{Samples, Sheet};

/// Which rows of the data, and of its sheet, meet the conditions on their own columns. They are judged before
/// the join, so that a row that is left out cannot make it ambiguous.
pub(super) struct RowMask {
    pub data: Vec<bool>,
    pub sheet: Vec<bool>,
}

/// Applies the conditions to a table, or to each batch of one.
pub(super) struct Filter<'a> {
    options: &'a Options,
    /// The order of each column of dates, once it is known. A later batch need not show it again.
    date_orders: DateOrders,
}

impl<'a> Filter<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, date_orders: options.trained.date_orders.clone() }
    }

    pub fn mask(
        &mut self,
        samples: &Samples,
        sheet: Option<&Sheet>,
        notes: &mut Vec<Note>,
    ) -> Result<RowMask> {
        let options = self.options;
        let mut mask = RowMask {
            data: vec![true; samples.grid.rows()],
            sheet: vec![true; sheet.map_or(0, |sheet| sheet.grid.rows())],
        };
        let ours = samples.grid.names();
        let theirs = sheet.map_or(&[][..], |sheet| sheet.grid.names());
        for text in &options.conditions {
            let condition = Condition::parse(text, &[ours, theirs].concat())?;
            let is_among = |names: &[String]| !names::positions(names, condition.name).is_empty();
            let mut holds = |grid: &dyn Grid| condition.holds(grid, options, &mut self.date_orders, notes);
            // A sheet's column replaces a format's own field of the same name.
            let (holds, kept) = match sheet.filter(|_| is_among(theirs) && !is_among(&ours[..samples.own])) {
                Some(sheet) => (
                    holds(&*sheet.grid).map_err(|error| error.at(format!("in {}", sheet.name)))?,
                    &mut mask.sheet,
                ),
                None => (holds(&*samples.grid)?, &mut mask.data),
            };
            kept.iter_mut().zip(holds).for_each(|(is_kept, holds)| *is_kept &= holds);
        }
        Ok(mask)
    }

    /// The samples that meet the conditions, which may be none.
    pub fn apply(&mut self, samples: Samples, notes: &mut Vec<Note>) -> Result<Samples> {
        if self.options.conditions.is_empty() {
            return Ok(samples);
        }
        let mask = self.mask(&samples, None, notes)?;
        Ok(samples.filtered(&mask.data))
    }
}

/// Notes how many rows were `filtered` out, or refuses if none is `left`.
pub(super) fn report(left: usize, filtered: usize, options: &Options, notes: &mut Vec<Note>) -> Result<()> {
    if options.conditions.is_empty() {
        return Ok(());
    }
    let conditions = listed(&options.conditions, 4);
    if left == 0 {
        let error = Error::new(format!("no row meets {conditions}")).cure("check the values").at(Key::Where);
        return Err(match notes.iter().rfind(|note| note.kind == NoteKind::Spelling) {
            Some(note) => with_hint(error, message!("Note that {}", note.message.clone())),
            None => error,
        });
    }
    let remark = format!(
        "kept the {} with {conditions}, and left out {}",
        counted(left, "row"),
        counted(filtered, "other")
    );
    notes.push(Note::guess(NoteKind::LeftOut, remark, Key::Where));
    Ok(())
}
