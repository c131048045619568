//! Finding the columns of a sheet, and the ids in the data, that a join could go by.

use foldwise::Result;
use foldwise::internal::{Correction, Key};

use super::ids::Index;
use super::pairing::{Pairing, Side};
use super::parts::IdPart;
use crate::read::grid::Grid;
use crate::read::options::Options;
use crate::read::pattern::Pattern;
use crate::read::{names, people};

/// More namesakes than this are shared measurements, and not keys.
pub(super) const MOST_NAMESAKES: usize = 8;
/// Shared prefixes are looked for in this many ids. A header may have hundreds of other columns.
const DATA_IDS_TRIED: usize = 400;
const SHEET_IDS_TRIED: usize = 20;

/// The ways to pair the names in a table's header with the sheet, best first.
pub(super) fn for_header(table: &dyn Grid, sheet: &dyn Grid, options: &Options) -> Result<Vec<Pairing>> {
    search(vec![Side::new(Vec::new(), table.names().to_vec())], sheet, options, Vec::new())
}

/// The same for a grid's rows: their known ids or else the first column, or a column that is called `id` or
/// has a namesake in the sheet.
pub(super) fn for_rows(
    grid: &dyn Grid,
    ids: Option<&[String]>,
    sheet: &dyn Grid,
    options: &Options,
) -> Result<Vec<Pairing>> {
    let is_likely = |&column: &usize| {
        let is_called = |name: &str| name.eq_ignore_ascii_case(&grid.names()[column]);
        (column == 0 && ids.is_none())
            || is_called("id")
            || sheet.names().iter().take(1_000).any(|name| is_called(name))
    };
    let columns = named_or(grid, options, (0..grid.width()).filter(is_likely).take(MOST_NAMESAKES));
    let mut sides = Vec::from_iter(ids.map(|ids| Side::new(Vec::new(), ids.to_vec())));
    sides.extend(columns.into_iter().map(|column| Side::of_column(grid, column)));
    search(sides, sheet, options, Vec::from_iter(by_family(grid, sheet, options)))
}

/// The columns that the option `id` names, if it names any here, or else `otherwise`.
fn named_or(grid: &dyn Grid, options: &Options, otherwise: impl Iterator<Item = usize>) -> Vec<usize> {
    let named = options.id.as_ref().map_or_else(Vec::new, |id| names::positions(grid.names(), id));
    if named.is_empty() { otherwise.collect() } else { named }
}

fn pair(data: &Side, sheet: &Side, options: &Options) -> Option<Pairing> {
    let ours = Index::new(&data.keys, options.rules);
    let theirs = Index::new(&sheet.keys, options.rules);
    Pairing::new((data, &ours), (sheet, &theirs), options.rules)
}

/// The pairing by PLINK's `FID` and `IID` together, if both sides have both.
fn by_family(grid: &dyn Grid, sheet: &dyn Grid, options: &Options) -> Option<Pairing> {
    if options.id.is_some() || options.id_pattern.is_some() || !options.rules.has(Correction::Joins) {
        return None;
    }
    let side = |grid: &dyn Grid| {
        let columns = people::columns(grid.names())?;
        Some(Side::new(columns.into(), people::ids(grid, columns)))
    };
    let theirs = side(sheet)?;
    pair(&side(grid)?, &theirs, options)
}

/// Adds the pairings of any of these sides with any column of the sheet. The first wins a tie.
fn search(
    mut sides: Vec<Side>,
    sheet: &dyn Grid,
    options: &Options,
    mut found: Vec<Pairing>,
) -> Result<Vec<Pairing>> {
    let rules = options.rules;
    if let Some(pattern) = &options.id_pattern {
        let pattern = Pattern::new(pattern).map_err(|error| error.at(Key::IdPattern))?;
        sides = sides.iter().map(|side| side.by_part(IdPart::Captured(pattern.clone()))).collect();
    }
    let indexes: Vec<Index<'_>> = sides.iter().map(|side| Index::new(&side.keys, rules)).collect();
    let columns = named_or(sheet, options, 0..sheet.width());
    let sheet_sides = || columns.iter().map(|&column| Side::of_column(sheet, column));
    for column in sheet_sides() {
        let theirs = Index::new(&column.keys, rules);
        found.extend(
            sides.iter().zip(&indexes).filter_map(|ours| Pairing::new(ours, (&column, &theirs), rules)),
        );
    }
    if !found.iter().any(Pairing::is_sure) && options.id_pattern.is_none() && rules.has(Correction::Joins) {
        for column in sheet_sides() {
            let theirs = Index::new(&column.keys, rules);

            for ours in sides.iter().zip(&indexes) {
                let pairings = by_parts(ours, (&column, &theirs), options);
                found.extend(pairings.filter(is_convincing));
            }
        }
    }
    found.sort_by(|a, b| b.merit.partial_cmp(&a.merit).unwrap_or(std::cmp::Ordering::Equal));
    Ok(found)
}

/// The pairings in which one side's ids hold the other's.
fn by_parts(
    (data, ours): (&Side, &Index<'_>),
    (sheet, theirs): (&Side, &Index<'_>),
    options: &Options,
) -> impl Iterator<Item = Pairing> {
    let mut found = Vec::new();
    for part in IdPart::likely(ours.ids, DATA_IDS_TRIED, theirs) {
        let data = data.by_part(part);
        found.extend(Pairing::new(
            (&data, &Index::new(&data.keys, options.rules)),
            (sheet, theirs),
            options.rules,
        ));
    }
    for part in IdPart::likely(theirs.ids, SHEET_IDS_TRIED, ours) {
        let sheet = sheet.by_part(part);
        found.extend(Pairing::new(
            (data, ours),
            (&sheet, &Index::new(&sheet.keys, options.rules)),
            options.rules,
        ));
    }
    found.into_iter()
}

/// A part of an id can match by chance, so most of one side must match. Numbers must match most of both, and
/// never a column without a name, which holds row numbers.
fn is_convincing(pairing: &Pairing) -> bool {
    let lengths = [pairing.data.ids.len(), pairing.sheet.ids.len()];
    let is_most = |length: usize| 2 * pairing.count > length;
    let is_most_of_one = lengths.into_iter().any(is_most);
    let is_most_of_both = lengths.into_iter().all(is_most);
    if pairing.is_words { is_most_of_one } else { !pairing.sheet.is_unnamed && is_most_of_both }
}
