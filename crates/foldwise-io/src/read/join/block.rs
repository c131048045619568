//! Joining a block's samples to those of the main table, whose ids stand in for a sheet.

use foldhash::HashMap;
use foldwise::internal::Key;
use foldwise::internal::words::{counted, listed, quoted};
use foldwise::{Code, Error, Result, Warning, message};

use super::ids::Index;
use super::search::MOST_NAMESAKES;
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

/// The main table's ids.
pub(in crate::read) struct MainIds {
    /// That of each row.
    pub rows: Vec<String>,
    /// Its one column has each of them once.
    pub sheet: Sheet,
}

/// Puts the block's features after the `main` table's own, and leaves out the samples that it lacks.
pub(in crate::read) fn attach(
    main: Samples,
    main_ids: &MainIds,
    block: Block<'_>,
    options: &Options,
    notes: &mut Vec<Note>,
    warnings: &mut Vec<Warning>,
) -> Result<Samples> {
    let theirs = &block.samples;
    let ids = &main_ids.sheet;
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
    let Joined { pairs, unmatched_rows, .. } = Joined::new(&pairing, &kept, theirs, ids)?;

    notes.extend(report::matched(&pairing, &pairs, theirs, ids));
    warnings.extend(lacking(&unmatched_rows, block.file));

    let by_id: HashMap<&String, usize> =
        pairs.iter().map(|&(sample, row)| (&pairing.sheet.ids[row], sample)).collect();
    let joined: Vec<Option<usize>> = main_ids.rows.iter().map(|id| by_id.get(id).copied()).collect();
    if !pairing.is_words && (pairing.data.is_unnamed || pairing.sheet.is_unnamed) {
        check_row_numbers(&main, main_ids, theirs, &joined, options)?;
    }
    let is_kept: Vec<bool> = joined.iter().map(Option::is_some).collect();
    let rows: Vec<usize> = joined.into_iter().flatten().collect();
    let mut main = main.only(&is_kept);
    main.left_out.not_in_block += is_kept.len() - rows.len();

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

    let features = Part::new(block.samples.grid, rows, columns).renamed(names).in_file(block.file);
    Ok(inserted(main, block.name, features))
}

/// R and pandas write row numbers in a first column with no name, and those match any numbered samples. So this refuses
/// a join by such a column if other ids tell a different story. `joined` has the block's row for each of `main`'s.
fn check_row_numbers(
    main: &Samples,
    main_ids: &MainIds,
    block: &Samples,
    joined: &[Option<usize>],
    options: &Options,
) -> Result<()> {
    let disagrees = |ours: &[String], column: usize| {
        let theirs = block.grid.ids(column);
        let our_index = Index::new(ours, options.rules);
        let their_index = Index::new(&theirs, options.rules);
        let are_ids = theirs
            .iter()
            .enumerate()
            .all(|(row, id)| their_index.position(id).is_none_or(|first| first == row));
        let matches = our_index.find_in(&their_index);
        let found = || matches.iter().zip(joined).filter_map(|(found, &joined)| Some(((*found)?.0, joined)));
        are_ids
            && 2 * found().count() > theirs.len().min(main_ids.sheet.grid.rows())
            && found().any(|(row, joined)| Some(row) != joined)
    };
    let refuse = |column: usize, cure| {
        let problem = format!(
            "a first column with no name seems to hold row numbers, since {} matches the samples in another way",
            quoted(&block.grid.names()[column])
        );
        Err(Error::new(problem).cure(cure))
    };
    let positions: HashMap<String, usize> =
        main.grid.names().iter().enumerate().map(|(column, name)| (name.to_lowercase(), column)).collect();
    let named = block.grid.names().iter().enumerate().filter(|(_, name)| !name.is_empty());
    let namesakes = named.filter_map(|(theirs, name)| Some((*positions.get(&name.to_lowercase())?, theirs)));
    for (ours, theirs) in namesakes.take(MOST_NAMESAKES) {
        if disagrees(&main.grid.ids(ours), theirs) {
            return refuse(theirs, message!("give {}", Key::Id.set(main.grid.names()[ours].as_str())));
        }
    }
    // Ids under another name come early or last.
    let width = block.grid.width();
    let mut others = (1..width).take(MOST_NAMESAKES).chain((1..width).next_back());
    if block.grid.names()[0].is_empty()
        && let Some(column) = others.find(|&column| disagrees(&main_ids.rows, column))
    {
        let cure = message!("give the column of ids one name in both files, and name it with {}", Key::Id);
        return refuse(column, cure);
    }
    Ok(())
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
        let cure = "Check the spelling of the ids, or do without that block.";
        let message = format!("Left out {count} that {file} lacks ({ids}). {cure}");
        Warning::new(Code::UnmatchedRows, message)
    })
}
