//! The columns that are no features, but may show the checks that rows share a subject.

use foldwise::Result;
use foldwise::internal::Key;
use foldwise::internal::names::{names_a_subject, names_an_id, yields_to_another};

use super::Options;
use super::names::find_all;
use super::roles::Roles;
use super::samples::Samples;

/// The columns that are named like subjects, and have no role other than the id's.
pub(super) fn named_subjects<'a>(roles: &'a Roles, names: &'a [String]) -> impl Iterator<Item = usize> + 'a {
    let is_free = |&column: &usize| roles.splitting().chain(roles.group).all(|other| other != column);
    let is_named = |&column: &usize| {
        names_a_subject(&names[column])
            && !yields_to_another(&names[column], names.iter().map(String::as_str))
    };
    (0..names.len()).filter(is_named).filter(is_free)
}

/// The columns that might name subjects and are no features, the likeliest first: those named like
/// subjects or ids, the first few that were not chosen, those of the sheet, and those dropped.
pub(super) fn columns(
    roles: &Roles,
    samples: &Samples,
    options: &Options,
    ids_repeat: bool,
) -> Result<Vec<usize>> {
    const MOST_CELLS: usize = 1_000_000;
    const MOST_COLUMNS: usize = 100;
    const LEADING: usize = 8;
    let names = samples.grid.names();
    let dropped = find_all(names, names.len(), &options.drop, Key::Drop)?;
    let mut is_taken = vec![false; names.len()];
    roles.features.iter().for_each(|feature| is_taken[feature.column] = true);
    // The checks see the ids anyway, so a long column of distinct ones is not worth reading twice.
    if let Some(id) = roles.id.filter(|_| !ids_repeat && samples.grid.rows() > MOST_CELLS / MOST_COLUMNS) {
        is_taken[id] = true;
    }
    let mut columns: Vec<usize> =
        named_subjects(roles, names).filter(|&column| !is_taken[column]).take(MOST_COLUMNS).collect();
    roles.with_roles().chain(columns.iter().copied()).for_each(|column| is_taken[column] = true);

    // A column with no name could not be given as the group.
    let idle = (0..names.len()).filter(|&column| !is_taken[column] && !names[column].is_empty());
    let (ids, others): (Vec<usize>, Vec<usize>) = idle.partition(|&column| names_an_id(&names[column]));
    let (described, unchosen): (Vec<usize>, Vec<usize>) =
        others.into_iter().partition(|column| *column >= samples.own || dropped.contains(column));
    let leading = unchosen.into_iter().filter(|&column| column < LEADING);
    let most = (MOST_CELLS / samples.grid.rows().max(1)).min(MOST_COLUMNS);
    columns.extend(ids.into_iter().chain(leading).chain(described).take(most));
    Ok(columns)
}
