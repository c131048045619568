//! Tables with a column for each sample: which columns are samples, and which describe the features.

use foldhash::HashSet;
use foldwise::internal::words::{listed, quoted};
use foldwise::internal::{Correction, Key, Rules};
use foldwise::{Error, Result};

use super::cell::Tally;
use super::file::File;
use super::grid::{Grid, all, unnamed};
use super::names;
use super::note::{Note, NoteKind};
use super::options::Form;
use super::samples::Samples;

/// Names of columns that describe a feature, in lower case and without punctuation. Only those that
/// can hold numbers need be here, since a column of text is no sample anyway.
const ANNOTATIONS: [&str; 16] = [
    "description",
    "name",
    "length",
    "genelength",
    "width",
    "chr",
    "chrom",
    "chromosome",
    "start",
    "end",
    "strand",
    "geneid",
    "entrez",
    "entrezid",
    "entrezgene",
    "entrezgeneid",
];
/// Whether a column is text is judged from this many rows.
const SAMPLE_ROWS: usize = 100;

/// The column that names the features: the one that the user gave, or the one that did so in training if this
/// table has it too, or else the first.
pub(super) fn naming_column(table: &dyn Grid, given: &Form, usual: &Form) -> Result<usize> {
    let find = |name: &String| names::find(table.names(), name, Key::FeatureId);
    match &given.feature_id {
        Some(name) => find(name),
        None => Ok(usual.feature_id.as_ref().and_then(|name| find(name).ok()).unwrap_or(0)),
    }
}

/// The samples in a table whose `leading` columns describe the features, and whose others are all samples.
pub(super) fn after_annotations(table: Box<dyn Grid>, leading: usize, file: &File<'_>) -> Result<Samples> {
    let naming = naming_column(&*table, &file.given, &file.usual)?;
    if naming >= leading {
        return Err(Error::new(format!("{} is a sample", quoted(&table.names()[naming])))
            .cure(format!("choose from {}", listed(&table.names()[..leading], 12)))
            .at(Key::FeatureId));
    }
    let samples = (leading..table.width()).collect();
    let names = table.ids(naming);
    Samples::in_columns(table, samples, names)
}

/// The same for a tool's table, to which people add columns of text. Where a feature has no name,
/// the second column stands in, as a gene's id does for a missing symbol.
pub(super) fn among_annotations(
    table: Box<dyn Grid>,
    leading: usize,
    file: &mut File<'_>,
) -> Result<Samples> {
    let naming = naming_column(&*table, &file.given, &file.usual)?;
    let mut names = table.ids(naming);
    if leading > 1 && names.contains(&String::new()) {
        let nameless =
            names.iter_mut().zip(table.ids(usize::from(naming == 0))).filter(|(name, _)| name.is_empty());
        nameless.for_each(|(name, other)| *name = other);
    }
    let is_text = text_columns(&*table);
    let samples = without(
        &*table,
        naming,
        |column| column < leading || column == naming || is_text[column],
        &mut file.notes,
    );
    Samples::in_columns(table, samples, names)
}

/// The samples in a plain table's columns. Those that are `named` by a sheet are samples for sure.
pub(super) fn plain(
    table: Box<dyn Grid>,
    naming: usize,
    named: &HashSet<usize>,
    is_guess: bool,
    rules: Rules,
    notes: &mut Vec<Note>,
) -> Result<Samples> {
    let is_text = text_columns(&*table);
    // Where the first column is a sample, a column of text can still name the features.
    let stand_in = (1..table.width()).find(|column| is_text[*column] && !named.contains(column));
    let naming =
        stand_in.filter(|_| named.contains(&naming) && rules.has(Correction::FeatureNames)).unwrap_or(naming);
    let is_annotation = |column: usize| {
        let name: String =
            table.names()[column].to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
        !named.contains(&column)
            && (column == 0 || column == naming || is_text[column] || ANNOTATIONS.contains(&name.as_str()))
    };
    let (names, source) = match named.contains(&naming) {
        true => ((0..table.rows()).map(unnamed).collect(), "x1, x2…".to_owned()),
        false if table.names()[naming].is_empty() => (table.ids(naming), "by the first column".to_owned()),
        false => (table.ids(naming), format!("by the column {}", quoted(&table.names()[naming]))),
    };
    notes.push(match is_guess {
        true => Note::guess(
            NoteKind::Orientation,
            format!("took the columns as samples, and named the features {source}"),
            Key::SamplesIn,
        ),
        false => Note::new(NoteKind::FeatureNames, format!("named the features {source}")),
    });
    let samples = without(&*table, naming, is_annotation, notes);
    Samples::in_columns(table, samples, names)
}

/// Which columns are nearly all words, in a table where some are not.
fn text_columns(table: &dyn Grid) -> Vec<bool> {
    let width = table.width();
    let height = table.rows().min(SAMPLE_ROWS);
    let mut cells = vec![0.0; width * height];
    table.fill(&all(height), &all(width), &mut cells);
    let tallies = Tally::of_columns(&cells, width);
    let is_text: Vec<bool> = tallies.iter().map(|tally| tally.words > 9 * tally.numbers(height)).collect();
    if is_text[1..].contains(&false) { is_text } else { vec![false; width] }
}

/// The columns that are not annotation. The others are listed, but for the one that names the features.
fn without(
    table: &dyn Grid,
    naming: usize,
    is_annotation: impl Fn(usize) -> bool,
    notes: &mut Vec<Note>,
) -> Vec<usize> {
    let (mut annotations, samples): (Vec<usize>, Vec<usize>) =
        (0..table.width()).partition(|&column| is_annotation(column));
    annotations.retain(|&column| column != naming);
    if !annotations.is_empty() {
        let names = listed(annotations.iter().map(|&column| &table.names()[column]), 5);
        notes.push(Note::new(NoteKind::LeftOut, format!("left out {names} as annotation, not samples")));
    }
    samples
}
