//! Keeping only the rows that meet the conditions of the option `where`.

mod condition;

use foldwise::internal::words::{counted, listed};
use foldwise::internal::{Key, with_hint};
use foldwise::{Error, Result, message};

use self::condition::Condition;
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

impl RowMask {
    pub fn new(
        samples: &Samples,
        sheet: Option<&Sheet>,
        options: &Options,
        notes: &mut Vec<Note>,
    ) -> Result<Self> {
        let mut kept = Self {
            data: vec![true; samples.grid.rows()],
            sheet: vec![true; sheet.map_or(0, |sheet| sheet.grid.rows())],
        };
        let ours = samples.grid.names();
        let theirs = sheet.map_or(&[][..], |sheet| sheet.grid.names());
        for text in &options.conditions {
            let condition = Condition::parse(text, &[ours, theirs].concat())?;
            let is_among = |names: &[String]| !names::positions(names, condition.name).is_empty();
            // A sheet's column replaces a format's own field of the same name.
            let (holds, kept) = match sheet.filter(|_| is_among(theirs) && !is_among(&ours[..samples.own])) {
                Some(sheet) => {
                    let holds = condition.holds(&*sheet.grid, options, notes);
                    (holds.map_err(|error| error.at(format!("in {}", sheet.name)))?, &mut kept.sheet)
                }
                None => (condition.holds(&*samples.grid, options, notes)?, &mut kept.data),
            };
            kept.iter_mut().zip(holds).for_each(|(is_kept, holds)| *is_kept &= holds);
        }
        Ok(kept)
    }
}

/// The samples that meet the conditions, which may be none.
pub(super) fn apply(samples: Samples, options: &Options, notes: &mut Vec<Note>) -> Result<Samples> {
    if options.conditions.is_empty() {
        return Ok(samples);
    }
    let kept = RowMask::new(&samples, None, options, notes)?;
    Ok(samples.filtered(&kept.data))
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
