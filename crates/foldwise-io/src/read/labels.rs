//! Columns whose values are compared and not measured: classes, groups and folds.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use foldwise::internal::words::{exact, listed, quoted};
use foldwise::internal::{Key, Labels};
use foldwise::{Error, Result, message};

use super::cell::{Cell, tidy, truth};
use super::grid::{Grid, all};
use super::note::{Note, NoteKind};
use super::pattern::{EXAMPLE, Pattern};

/// A number's one spelling, so that `1` and `1.0` are one label. Any other text is left alone, and
/// so is a number with a unit, or one too long for a float to tell from its neighbours.
pub(super) fn canonical(text: &str, cell: Cell) -> String {
    let is_bare = text.bytes().all(|byte| byte.is_ascii_digit() || b".,+-eE".contains(&byte));
    match cell {
        Cell::Number(value) if is_bare && value.abs() < 1e15 => exact(value + 0.0),
        _ => text.to_owned(),
    }
}

/// What labels that differ only in letter case or spacing have in common.
pub(super) fn folded(text: &str) -> String {
    tidy(text).split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// A column of labels. In a column of numbers, each has one spelling, and `NA` is missing. In a
/// column of text, each takes its commonest spelling. If it is `verbatim`, all spellings stay apart.
pub(super) fn read(grid: &dyn Grid, column: usize, verbatim: bool, notes: &mut Vec<Note>) -> Vec<String> {
    let rows = all(grid.rows());
    let cells = grid.numbers(column);
    if cells.iter().all(|&cell| Cell::unpack(cell) != Cell::Word) {
        return of_numbers(grid, column, (&rows, &cells), verbatim, notes);
    }
    let texts = grid.texts(&rows, &[column]);
    let mut counts: HashMap<&str, usize> = HashMap::new();
    texts.iter().for_each(|text| *counts.entry(text).or_default() += 1);
    // The commonest comes first. The order of the rows plays no part, and so changes no name.
    let mut spellings: Vec<&str> = counts.keys().copied().collect();
    spellings.sort_by_cached_key(|spelling| {
        (std::cmp::Reverse(counts[spelling]), *spelling != spelling.trim(), *spelling)
    });

    let mut firsts = HashMap::new();
    let mut labels = HashMap::new();
    let mut merged = Vec::new();
    for spelling in spellings {
        let key = if verbatim { tidy(spelling).into_owned() } else { folded(spelling) };
        let first = *firsts.entry(key).or_insert(spelling);
        labels.insert(spelling, tidy(first));
        merged.extend((first != spelling && !spelling.trim().is_empty()).then_some((spelling, first)));
    }
    note_merged(&grid.names()[column], &merged, notes);
    texts.iter().map(|text| labels[&**text].to_string()).collect()
}

/// A column's name and labels, for the checks. They see the sets that it would make as the group.
pub(super) fn annotation(grid: &dyn Grid, column: usize) -> (String, Vec<String>) {
    (grid.names()[column].clone(), read(grid, column, false, &mut Vec::new()))
}

/// `merged` has each spelling that was read as another, and that other.
fn note_merged(name: &str, merged: &[(&str, &str)], notes: &mut Vec<Note>) {
    let Some((spelling, first)) = merged.first() else { return };
    let others =
        if merged.len() > 1 { format!(", and {} more alike", merged.len() - 1) } else { String::new() };
    let name = quoted(name);
    let spelling = quoted(spelling);
    let first = quoted(&tidy(first));
    notes.push(Note::new(
        NoteKind::Spelling,
        message!(
            "in {}, read {} as {}{} ({} keeps them apart)",
            name,
            spelling,
            first,
            others,
            Key::Categorical
        ),
    ));
}

/// The labels of some `rows`, in a column whose `cells` hold no word. Codes such as `250.1` and `250.10`
/// differ, so text that is known to be text keeps its spelling.
fn of_numbers(
    grid: &dyn Grid,
    column: usize,
    (rows, cells): (&[usize], &[f64]),
    verbatim: bool,
    notes: &mut Vec<Note>,
) -> Vec<String> {
    let is_text = grid.is_text(column) || (verbatim && !grid.is_numbers(column));
    let label = |(text, &row): (&Cow<'_, str>, &usize)| match Cell::unpack(cells[row]) {
        Cell::Missing => String::new(),
        _ if is_text => text.trim().to_owned(),
        cell => canonical(text.trim(), cell),
    };
    let texts = grid.texts(rows, &[column]);
    let labels: Vec<String> = texts.iter().zip(rows).map(label).collect();
    let mut firsts = HashMap::new();
    let mut seen = HashSet::new();
    let spellings = texts
        .iter()
        .map(|text| text.trim())
        .zip(&labels)
        .filter(|(text, label)| !label.is_empty() && seen.insert(*text));
    let mut merged: Vec<_> =
        spellings.map(|(text, label)| (text, *firsts.entry(label).or_insert(text))).collect();
    merged.retain(|(text, first)| text != first && !grid.is_numbers(column));
    note_merged(&grid.names()[column], &merged, notes);
    labels
}

/// The same labels as [`read`] gives, as codes. A stored number is spelled once, however many rows have it.
pub(super) fn coded(grid: &dyn Grid, column: usize, verbatim: bool, notes: &mut Vec<Note>) -> Labels {
    if !grid.is_numbers(column) {
        return Labels::new(read(grid, column, verbatim, notes).iter().map(String::as_str));
    }
    let cells = grid.numbers(column);
    let mut firsts = Vec::new();
    let mut seen = HashMap::new();
    let first = |(row, cell): (usize, &f64)| {
        *seen.entry(cell.to_bits()).or_insert_with(|| {
            firsts.push(row);
            firsts.len() - 1
        })
    };
    let among_firsts: Vec<usize> = cells.iter().enumerate().map(first).collect();
    let labels = of_numbers(grid, column, (&firsts, &cells), verbatim, notes);
    Labels::new(labels.iter().map(String::as_str)).take(&among_firsts)
}

/// The one of `labels` that a user means by `typed`. Formats differ in whether they spell `true` as 1.
pub(super) fn meant<'a>(typed: &str, cell: Cell, labels: &'a [String]) -> Option<&'a String> {
    let only = |is_alike: &dyn Fn(&str) -> bool| {
        let mut alike = labels.iter().filter(|label| is_alike(label));
        alike.next().filter(|first| alike.all(|other| other == *first))
    };
    let number = canonical(typed, cell);
    let loose = folded(typed);
    let as_number = |text: &str| truth(text).map_or_else(|| canonical(text, Cell::plain(text)), exact);
    (labels.iter().find(|label| *label == typed))
        .or_else(|| labels.iter().find(|label| **label == number))
        .or_else(|| only(&|label| folded(label) == loose))
        .or_else(|| only(&|label| as_number(label) == as_number(&number)))
}

/// Whether each label is `value`.
pub(super) fn mark(labels: &[String], value: &str, column: &str) -> Result<Vec<bool>> {
    if let Some(wanted) = meant(value, Cell::plain(value), labels) {
        return Ok(labels.iter().map(|label| label == wanted).collect());
    }
    let mut seen = HashSet::new();
    Err(Error::new(format!("no row has {} in column {}", quoted(value), quoted(column)))
        .cure(format!("its values are {}", listed(labels.iter().filter(|label| seen.insert(*label)), 8)))
        .at(Key::Holdout))
}

/// The first capture of `pattern` in each text, or the whole match if it has no brackets.
pub(super) fn capture(pattern: &str, texts: &[String], grid: &dyn Grid) -> Result<Vec<String>> {
    let compiled = Pattern::new(pattern)?;
    let group = |(row, text): (usize, &String)| {
        compiled.capture(text).map(str::to_owned).ok_or_else(|| {
            Error::new(format!("{} does not match {}", quoted(text), quoted(pattern)))
                .cure(format!(
                    "give a pattern whose first brackets capture the group in every row, {EXAMPLE}"
                ))
                .at(grid.line(row))
        })
    };
    texts.iter().enumerate().map(group).collect()
}
