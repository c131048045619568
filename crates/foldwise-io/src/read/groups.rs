//! Each row's group: a column, or a part of one or of the ids.

use foldwise::internal::Key;
use foldwise::internal::words::{counted, quoted};
use foldwise::{Result, Table, message};

use super::cell::Cell;
use super::grid::Grid;
use super::note::{Note, NoteKind};
use super::roles::Roles;
use super::{Options, labels};

/// The groups, if the options ask for any. `table` has the rows' ids.
pub(super) fn read(
    grid: &dyn Grid,
    roles: &Roles,
    table: &Table,
    options: &Options,
    notes: &mut Vec<Note>,
) -> Result<Option<Vec<String>>> {
    let mut groups =
        roles.group.map(|column| labels::read(grid, column, roles.categorical.contains(&column), notes));
    if let Some(groups) = &mut groups {
        // A marker of a missing cell does not blank an id.
        if roles.group == roles.id {
            for (row, group) in groups.iter_mut().enumerate().filter(|(_, group)| group.is_empty()) {
                *group = table.id(row);
            }
        }
        if let Some(marker) =
            groups.iter().find(|group| !group.is_empty() && Cell::plain(group) == Cell::Missing)
        {
            let remark =
                format!("took {} as one group; if it marks an unknown one, fill those in", quoted(marker));
            notes.push(Note::new(NoteKind::MissingMarker, remark));
        }
    }
    let Some(pattern) = &options.group_pattern else { return Ok(groups) };
    let texts = groups.unwrap_or_else(|| (0..table.rows()).map(|row| table.id(row)).collect());
    labels::capture(pattern, &texts, grid).map(Some).map_err(|error| error.at(Key::GroupPattern))
}

/// The note for a table with no groups, in which some rows repeat an earlier one's id.
pub(super) fn advice(repeats: usize, id: Option<&str>) -> Note {
    let place = id.map_or(String::new(), |name| format!(" in {}", quoted(name)));
    let remark = message!(
        "{} repeat an earlier id{}; if those are one subject's, give {}",
        counted(repeats, "row"),
        place,
        Key::Group
    );
    Note::new(NoteKind::Id, remark)
}
