//! What a join tells the user: how ids were matched, what was left out, and why it cannot go on.

use foldwise::internal::Key;
use foldwise::internal::words::{counted, listed, quoted};
use foldwise::{Code, Error, Warning, message};

use super::ids::Likeness;
use super::pairing::Pairing;
use super::parts::IdPart;
use crate::read::note::{Note, NoteKind};
use crate::read::options::Options;
use crate::read::samples::{Samples, Sheet};

/// The columns that a pairing goes by, as in "by `animal` to the sheet's column `id`".
fn route(pairing: &Pairing, samples: &Samples, sheet: &Sheet) -> String {
    let by = match pairing.data.names(&*samples.grid) {
        Some(names) => format!("by {names} "),
        None if sheet.is_main && pairing.data.is_unnamed => "by the first column ".to_owned(),
        None => String::new(),
    };
    let owner = if sheet.is_main { "main table" } else { "sheet" };
    let plural = if pairing.sheet.columns.len() > 1 { "s" } else { "" };
    let to = pairing
        .sheet
        .names(&*sheet.grid)
        .map_or("first column".to_owned(), |names| format!("column{plural} {names}"));
    format!("{by}to the {owner}'s {to}")
}

fn part(pairing: &Pairing) -> Option<&IdPart> {
    pairing.data.part.as_ref().or(pairing.sheet.part.as_ref())
}

/// How the samples were matched. `pairs` has each one that is kept, and its row of the sheet.
pub(super) fn matched(
    pairing: &Pairing,
    pairs: &[(usize, usize)],
    samples: &Samples,
    sheet: &Sheet,
) -> Vec<Note> {
    let guess = format!("matched {} {}", counted(pairs.len(), "sample"), route(pairing, samples, sheet));
    let mut notes = vec![Note::guess(NoteKind::Join, guess, Key::Id)];
    let mut add = |how: &str, pairs: Vec<&(usize, usize)>| {
        let Some(&&(sample, row)) = pairs.first() else { return };
        let [ours, theirs] = [&pairing.data.ids[sample], &pairing.sheet.ids[row]].map(|id| quoted(id));
        let text = format!("matched {} {how}, such as {ours} to {theirs}", counted(pairs.len(), "id"));
        notes.push(Note::new(NoteKind::Join, text));
    };
    if let Some(part) = part(pairing) {
        add(&part.how(), pairs.iter().collect());
    }
    for (likeness, how) in [
        (Likeness::RName, "as R respells them"),
        (Likeness::FileName, "by file name"),
        (Likeness::Case, "in another letter case"),
        (Likeness::Number, "as whole numbers"),
    ] {
        let is_alike = |(sample, _): &&(usize, usize)| {
            pairing.matches[*sample].is_some_and(|(_, found)| found == likeness)
        };
        add(how, pairs.iter().filter(is_alike).collect());
    }
    notes
}

/// The warning about samples and rows of the sheet, by their ids, that found no partner.
pub(super) fn unmatched(samples: &[&String], rows: &[&String], sheet: &str) -> Option<Warning> {
    let part = |ids: &[&String], noun: &str, lacking: String| {
        (!ids.is_empty()).then(|| format!("{} {lacking} ({})", counted(ids.len(), noun), listed(ids, 3)))
    };
    let parts = [
        part(samples, "sample", format!("with no row in {sheet}")),
        part(rows, "row", format!("of {sheet} with no data")),
    ];
    let parts: Vec<String> = parts.into_iter().flatten().collect();
    let message = format!("Left out {}. Check the spelling of the ids.", parts.join(", and "));
    (!parts.is_empty()).then(|| Warning::new(Code::UnmatchedRows, message))
}

pub(super) fn no_match(samples: &Samples, sheet: &Sheet, options: &Options) -> Error {
    let ours = match &samples.ids {
        Some(ids) => format!("the samples are {}", listed(ids, 2)),
        None => {
            let [header, first] = [samples.grid.names(), &samples.grid.ids(0)].map(|names| listed(names, 3));
            format!("the header has {header}, and the first column {first}")
        }
    };
    let theirs = listed(sheet.grid.ids(0), 2);
    let cure = match options.id_pattern {
        Some(_) => message!(
            "check that the first brackets of {} capture the id as the sheet spells it",
            Key::IdPattern
        ),
        None => message!(
            "spell the ids alike in both files, name their column with {}, or pick their shared part with {}",
            Key::Id,
            Key::IdPattern
        ),
    };
    Error::new(format!(
        "no column of {} holds its sample ids: {ours}; the sheet starts with {theirs}",
        sheet.name
    ))
    .cure(cure)
}

/// The error for two pairings that disagree about the `rival`'s pair of a sample and a row.
pub(super) fn two_answers(
    [best, rival]: [&Pairing; 2],
    (sample, row): (usize, usize),
    samples: &Samples,
    sheet: &Sheet,
) -> Error {
    let [first, second] = [best, rival].map(|pairing| {
        let how = part(pairing).map_or(String::new(), |part| format!(" {}", part.how()));
        format!("{}{how}", route(pairing, samples, sheet))
    });
    let problem = format!(
        "the samples can be matched {first}, or {second}, and the two disagree about {} and {} of {}",
        quoted(&rival.data.ids[sample]),
        sheet.grid.line(row),
        sheet.name
    );
    let is_same_column = best.sheet.columns == rival.sheet.columns && best.data.columns == rival.data.columns;
    Error::new(problem).cure(match is_same_column {
        true => {
            message!("give an {} that fits only the samples to use, and captures their ids", Key::IdPattern)
        }
        false => message!("name the column that holds the ids with {}", Key::Id),
    })
}

pub(super) fn repeated_id(id: &str) -> Error {
    Error::new(format!("the sample id {} is repeated, so the join is ambiguous", quoted(id))).cure(message!(
        "give each sample an id of its own, name another column with {}, or leave rows out with {}",
        Key::Id,
        Key::Where
    ))
}

/// The error for two samples whose different ids lead to one row of the sheet.
pub(super) fn shared_row(pairing: &Pairing, samples: [usize; 2]) -> Error {
    let [first, second] = samples.map(|sample| quoted(&pairing.data.ids[sample]));
    let key = &pairing.data.keys[samples[0]];
    let pattern = format!("^(.{{{}}})", key.chars().count());
    Error::new(format!("{first} and {second} both match {} in the sheet", quoted(key))).cure(message!(
        "to use both, give {} and keep them together with {}; a narrower pattern picks one kind of sample",
        Key::IdPattern.set(pattern),
        Key::Group
    ))
}
