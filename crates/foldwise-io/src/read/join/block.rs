//! Joining a block's samples to those of the main table, whose ids stand in for a sheet.

use foldwise::internal::Key;
use foldwise::internal::words::{counted, listed};
use foldwise::{Code, Error, Result, Warning, message};

use super::{Joined, choose, report, search};
use crate::read::filter::RowMask;
use crate::read::grid::{Beside, Grid, Part, all, unnamed};
use crate::read::note::Note;
use crate::read::omics::counters;
use crate::read::options::Options;
use crate::read::samples::{Samples, Sheet};

/// A further table of the same samples.
pub(in crate::read) struct Block<'a> {
    pub name: &'a str,
    pub file: &'a str,
    pub samples: Samples,
}

/// Puts the block's features after the `main` table's own, and leaves out the samples that it lacks. `ids` has the
/// main table's ids as its one column.
pub(in crate::read) fn attach(
    main: Samples,
    ids: &Sheet,
    block: Block<'_>,
    options: &Options,
    notes: &mut Vec<Note>,
    warnings: &mut Vec<Warning>,
) -> Result<Samples> {
    let theirs = &block.samples;
    if search::for_rows(&*theirs.grid, theirs.ids.as_deref(), &*ids.grid, options)?.is_empty() {
        let found = theirs.ids.clone().unwrap_or_else(|| theirs.grid.ids(0));
        let found = listed(found, 2);
        let wanted = listed(ids.grid.ids(0), 2);
        return Err(Error::new(format!(
            "it has none of the samples of {}: it starts with {found}, and not {wanted}",
            ids.name
        ))
        .cure("spell the ids alike in both files"));
    }
    let pairing = choose(theirs, ids, options)?;
    let kept = RowMask { data: vec![true; theirs.grid.rows()], sheet: vec![true; ids.grid.rows()] };
    let Joined { mut pairs, unmatched_rows, .. } = Joined::new(&pairing, &kept, theirs, ids)?;
    // The first note says which column of a sheet was matched, and here there is only one.
    notes.extend(report::matched(&pairing, &pairs, theirs, ids).into_iter().skip(1));
    warnings.extend(lacking(&unmatched_rows, block.file));

    pairs.sort_by_key(|&(_, row)| row);
    let mut is_kept = vec![false; main.grid.rows()];
    pairs.iter().for_each(|&(_, row)| is_kept[row] = true);
    let mut main = main.only(&is_kept);
    main.left_out.not_in_block += is_kept.len() - pairs.len();

    let names = theirs.grid.names();
    let counters = counters::positions(&names[..theirs.own]);
    let is_row_name = |column: usize| {
        theirs.grid.is_index(column) || (column == 0 && theirs.ids.is_none() && names[0].is_empty())
    };
    let is_feature = |column: &usize| {
        !pairing.data.columns.contains(column) && !counters.contains(column) && !is_row_name(*column)
    };
    let columns: Vec<usize> = (0..theirs.own).filter(is_feature).collect();
    if columns.is_empty() {
        return Err(Error::new("it has ids and no features").cure(message!("leave out that {}", Key::Block)));
    }
    let prefixed = |&column: &usize| match &names[column] {
        name if name.is_empty() => format!("{}:{}", block.name, unnamed(column)),
        name => format!("{}:{name}", block.name),
    };
    let names = columns.iter().map(prefixed).collect();
    let rows = pairs.iter().map(|&(sample, _)| sample).collect();
    let features = Part::new(block.samples.grid, rows, columns).renamed(names).in_file(block.file);
    Ok(inserted(main, block.name, features))
}

fn inserted(mut main: Samples, name: &str, features: Part) -> Samples {
    let own = main.own;
    let width = main.grid.width();
    let rows = main.grid.rows();
    let both = Beside::new(main.grid, Box::new(features));
    let added = both.width() - width;
    let order = (0..own).chain(width..width + added).chain(own..width).collect();
    main.blocks.push((name.to_owned(), own..own + added));
    Samples { grid: Box::new(Part::new(Box::new(both), all(rows), order)), own: own + added, ..main }
}

fn lacking(ids: &[&String], file: &str) -> Option<Warning> {
    (!ids.is_empty()).then(|| {
        let count = counted(ids.len(), "sample");
let ids = listed(ids, 3);
        let message = format!("Left out {count} that {file} lacks ({ids}). Check the spelling of the ids, or do without that block.");
        Warning::new(Code::UnmatchedRows, message)
    })
}
