//! CLS: the class of each sample of a GCT file, by position.
//!
//! It has a line of counts, a `#` line of class names and a line of labels. The numeric kind has
//! `#numeric`, then a `#` line and a line of values for each trait.

use foldwise::internal::words::{counted, listed, thousands};
use foldwise::{Column, Error, Result};

use crate::read::file::File;
use crate::read::grid::Columns;
use crate::read::note::{Note, NoteKind};
use crate::read::text;

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text::lines(text).map(|(_, line)| line.trim()).filter(|line| !line.is_empty())
}

/// The numbers of samples and of classes.
fn counts(line: &str) -> Option<(usize, usize)> {
    let [samples, classes, "1"] = line.split_whitespace().take(4).collect::<Vec<_>>()[..] else {
        return None;
    };
    Some((samples.parse().ok()?, classes.parse().ok()?))
}

pub(super) fn is_one(text: &str) -> bool {
    match lines(text).take(2).collect::<Vec<_>>()[..] {
        [first, second] => second.starts_with('#') && (first == "#numeric" || counts(first).is_some()),
        _ => false,
    }
}

pub(super) fn read(text: &str, file: &mut File<'_>) -> Result<Columns> {
    // A label of two bytes becomes a `String`.
    file.budget.take(32.0 * text.len() as f64, || "its labels".to_owned())?;
    let lines: Vec<&str> = lines(text).collect();
    let Some((samples, classes)) = counts(lines[0]) else { return numeric(&lines[1..], file) };
    let names: Vec<&str> = lines[1][1..].split_whitespace().collect();
    let labels: Vec<&str> = lines[2..].iter().flat_map(|line| line.split_whitespace()).collect();
    if (labels.len(), names.len()) != (samples, classes) {
        let declared = format!("{} of {}", counted(samples, "sample"), counted(classes, "class"));
        let found = format!("{} and {}", counted(labels.len(), "label"), counted(names.len(), "class name"));
        return Err(Error::new(format!("line 1 declares {declared}, but there are {found}"))
            .cure("check that the file is whole, and that no class name has a space"));
    }
    let key = key(&names, &labels, &mut file.notes)?;
    let class =
        |label: &&str| key.iter().position(|known| known == label).map_or("", |at| names[at]).to_owned();
    Ok(Columns::typed(
        vec![("class".to_owned(), Column::Text(labels.iter().map(class).collect()))],
        file.spelling(),
    ))
}

/// The label that stands for each name: the name itself, its number, or else the labels in the
/// order that they first occur.
fn key(names: &[&str], labels: &[&str], notes: &mut Vec<Note>) -> Result<Vec<String>> {
    let mut seen: Vec<&str> = Vec::new();
    for label in labels {
        if !seen.contains(label) {
            seen.push(label);
        }
        if seen.len() > names.len() {
            return Err(Error::new(format!(
                "there are more than {} labels: {}",
                thousands(names.len()),
                listed(&seen, 6)
            ))
            .cure("name every class on line 2, or correct the labels"));
        }
    }
    let owned = |texts: &[&str]| texts.iter().map(|&text| text.to_owned()).collect::<Vec<_>>();
    let covers = |key: &Vec<String>| seen.iter().all(|label| key.iter().any(|known| known == label));
    if covers(&owned(names)) {
        return Ok(owned(names));
    }
    let numbered =
        |first: usize| (first..first + names.len()).map(|number| number.to_string()).collect::<Vec<_>>();
    let key = [numbered(0), numbered(1)].into_iter().find(covers).unwrap_or_else(|| owned(&seen));
    // GenePattern goes by the numbers and GSEA by the order, so such a file has two readings.
    if key[..seen.len()] != seen {
        notes.push(Note::new(
            NoteKind::Target,
            format!(
                "took the labels {} as {}, whatever their order; to be sure, write the names as the labels",
                listed(&key, 4),
                listed(names, 4)
            ),
        ));
    }
    Ok(key)
}

fn numeric(lines: &[&str], file: &File<'_>) -> Result<Columns> {
    let mut traits: Vec<(String, Vec<String>)> = Vec::new();
    for line in lines {
        match (line.strip_prefix('#'), traits.last_mut()) {
            (None, Some((_, values))) => values.extend(line.split_whitespace().map(str::to_owned)),
            (name, _) => traits.push((name.unwrap_or_default().trim().to_owned(), Vec::new())),
        }
    }
    if traits.iter().any(|(_, values)| values.is_empty()) {
        return Err(Error::new("a trait has no values").cure("check that the file is whole"));
    } else if traits.iter().any(|(_, values)| values.len() != traits[0].1.len()) {
        return Err(Error::new("its traits differ in their numbers of values")
            .cure("give each a value for every sample"));
    }
    Ok(Columns::untyped(traits, file.spelling()))
}
