//! `shift.parquet`: how each fold's held-out rows compare with its training rows.

use std::io;

use foldwise::Fold;

use super::long::Long;
use crate::write::{SHIFT_NAMES, shift_numbers};

pub(super) fn write<T>(file: &mut (dyn io::Write + Send), folds: &[Fold<T>]) -> io::Result<()> {
    let mut table = Long::new(file, &[&["repeat", "fold"][..], &SHIFT_NAMES].concat())?;
    for fold in folds {
        for line in fold.shift.iter().flat_map(|shift| shift.lines()) {
            let texts = [Some(fold.name.as_str()), Some(line.of), Some(line.feature), line.id.as_deref()];
            table.line(fold.repeat, texts, shift_numbers(&line))?;
        }
    }
    table.finish()
}
