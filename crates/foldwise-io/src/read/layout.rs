//! Turning what a file holds into a row for each sample.

use std::borrow::Cow;
use std::collections::HashSet;

use foldwise::internal::Key;
use foldwise::internal::names::are_among_in_order;
use foldwise::internal::words::{listed, quoted};
use foldwise::{Error, Result, message};

use super::cell::Tally;
use super::grid::{Beside, Grid, Part, Transposed, all, unnamed};
use super::join::{self, Sheet};
use super::note::{Note, NoteKind};
use super::open::Content;
use super::{Axis, Options};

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

/// A grid with a row for each sample.
pub(super) struct Samples {
    pub grid: Box<dyn Grid>,
    /// The number of the data's own columns. Those after them act as a sample sheet.
    pub own: usize,
    /// The ids, where the format or a join gives them.
    pub ids: Option<Vec<String>>,
    /// The way that the samples run in the file.
    pub axis: Axis,
    /// Whether a sheet was joined by id, which is then what `--id` names.
    pub is_keyed: bool,
}

impl Samples {
    pub fn in_rows(grid: Box<dyn Grid>) -> Self {
        Self { own: grid.width(), grid, ids: None, axis: Axis::Rows, is_keyed: false }
    }

    /// The samples in these columns of a table, with a feature of each of `names` in its rows.
    fn in_columns(table: Box<dyn Grid>, columns: Vec<usize>, names: Vec<String>) -> Result<Self> {
        if columns.is_empty() {
            return Err(Error::new("no column is left to be a sample").cure(message!(
                "check {} and {}",
                Key::SamplesIn,
                Key::Delimiter
            )));
        }
        let stored = Box::new(Part::new(table, all(names.len()), columns));
        let ids = stored.names().to_vec();
        Ok(Self {
            axis: Axis::Columns,
            ..Self::in_rows(Box::new(Transposed { stored, names })).with_ids(ids)
        })
    }

    pub fn with_ids(self, ids: Vec<String>) -> Self {
        Self { ids: Some(ids), ..self }
    }

    pub fn with_fields(self, fields: Box<dyn Grid>) -> Self {
        if fields.width() == 0 {
            self
        } else {
            Self { grid: Box::new(Beside::new(self.grid, fields)), ..self }
        }
    }
}

/// The samples in a table whose `leading` columns describe the features, and whose others are all samples.
pub(super) fn after_annotations(table: Box<dyn Grid>, leading: usize) -> Result<Samples> {
    let (samples, names) = ((leading..table.width()).collect(), table.ids(0));
    Samples::in_columns(table, samples, names)
}

/// The same for a tool's table, to which people add columns of text. Where a feature has no name,
/// the second column stands in, as a gene's id does for a missing symbol.
pub(super) fn among_annotations(
    table: Box<dyn Grid>,
    leading: usize,
    notes: &mut Vec<Note>,
) -> Result<Samples> {
    let mut names = table.ids(0);
    if leading > 1 && names.contains(&String::new()) {
        let nameless = names.iter_mut().zip(table.ids(1)).filter(|(name, _)| name.is_empty());
        nameless.for_each(|(name, other)| *name = other);
    }
    let is_text = text_columns(&*table);
    let samples = without(&*table, |column| column < leading || is_text[column], notes);
    Samples::in_columns(table, samples, names)
}

/// Gives each sample a row. `wanted` names columns that are known to be needed.
pub(super) fn orient(
    content: Content,
    sheet: Option<&Sheet>,
    wanted: &[&str],
    options: &Options,
    notes: &mut Vec<Note>,
) -> Result<Samples> {
    let by_count = |grid: &dyn Grid| sheet.map(|sheet| sheet.axis_by_count(grid));
    match content {
        Content::Samples(samples) if options.samples_in.is_none_or(|axis| axis == samples.axis) => {
            Ok(samples)
        }
        Content::Samples(samples) => {
            Err(Error::new(format!("this format has its samples in {}", samples.axis))
                .cure(message!("leave out {}", Key::SamplesIn)))
        }
        Content::Unnamed(grid) => {
            let fits = |count: usize| wanted.last().is_some_and(|&last| last == unnamed(count - 1));
            let by_names = (fits(grid.rows()) && !fits(grid.width())).then_some(Axis::Columns);
            let axis = options.samples_in.or_else(|| by_count(&*grid)).or(by_names).unwrap_or(Axis::Rows);
            if options.samples_in.is_none() {
                let guess = format!("took the {axis} as samples, and named the features x1, x2…");
                notes.push(Note::guess(NoteKind::Orientation, guess, Key::SamplesIn));
            }
            if axis == Axis::Rows {
                return Ok(Samples::in_rows(grid));
            }
            let (columns, names) = (all(grid.width()), (0..grid.rows()).map(unnamed).collect());
            Ok(Samples { ids: None, ..Samples::in_columns(grid, columns, names)? })
        }
        Content::Table(table) => {
            let named = sheet.map_or_else(HashSet::new, |sheet| join::columns_named(&*table, sheet, options));
            let axis = match (options.samples_in, sheet) {
                (Some(axis), _) => axis,
                (_, Some(sheet)) if sheet.is_positional => sheet.axis_by_count(&*table),
                (_, Some(_)) if named.is_empty() => Axis::Rows,
                (_, Some(_)) => Axis::Columns,
                (None, None) => axis_by_names(&*table, wanted),
            };
            match axis {
                Axis::Rows => Ok(Samples::in_rows(table)),
                Axis::Columns => turn(table, &named, options.samples_in.is_none(), notes),
            }
        }
    }
}

/// A note, if a table that nothing will turn seems to have a row for each gene.
pub(super) fn doubt(content: &Content, target: Option<&str>) -> Option<Note> {
    let Content::Table(table) = content else { return None };
    let is_gene = |id: &Cow<'_, str>| {
        let is_ensembl = id.starts_with("ENS") && id.contains("0000");
        is_ensembl || id.starts_with("ILMN_") || id.ends_with("_at")
    };
    let first = table.texts(&all(table.rows().min(SAMPLE_ROWS)), &all(table.width().min(1)));
    let is_turned = || axis_by_names(&**table, target.as_slice()) == Axis::Columns;
    (table.rows() > table.width()
        && 2 * first.iter().filter(|id| is_gene(id)).count() > first.len()
        && !is_turned())
    .then(|| {
        Note::new(
            NoteKind::GenesInRows,
            message!(
                "took the rows as samples, though they are named as genes are ({}, {})",
                Key::Samples.set("SHEET"),
                Key::SamplesIn.set("columns")
            ),
        )
    })
}

/// Columns, if more of the wanted names run down the first column than along the header.
fn axis_by_names(table: &dyn Grid, wanted: &[&str]) -> Axis {
    if are_among_in_order(wanted.iter().copied(), table.names().iter().map(String::as_str)) {
        return Axis::Rows;
    }
    let count = |names: &[String]| {
        let names: HashSet<String> = names.iter().map(|name| name.to_lowercase()).collect();
        wanted.iter().filter(|name| names.contains(&name.to_lowercase())).count()
    };
    let in_header = count(table.names());
    if in_header < wanted.len() && count(&table.ids(0)) > in_header { Axis::Columns } else { Axis::Rows }
}

/// The samples in a plain table's columns. Those that are `named` by a sheet are samples for sure.
fn turn(
    table: Box<dyn Grid>,
    named: &HashSet<usize>,
    is_guess: bool,
    notes: &mut Vec<Note>,
) -> Result<Samples> {
    let is_text = text_columns(&*table);
    let is_annotation = |column: usize| {
        let name: String =
            table.names()[column].to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
        !named.contains(&column) && (column == 0 || is_text[column] || ANNOTATIONS.contains(&name.as_str()))
    };
    let (names, naming) = match named.contains(&0) {
        true => ((0..table.rows()).map(unnamed).collect(), "x1, x2…".to_owned()),
        false if table.names()[0].is_empty() => (table.ids(0), "by the first column".to_owned()),
        false => (table.ids(0), format!("by the column {}", quoted(&table.names()[0]))),
    };
    notes.push(match is_guess {
        true => Note::guess(
            NoteKind::Orientation,
            format!("took the columns as samples, and named the features {naming}"),
            Key::SamplesIn,
        ),
        false => Note::new(NoteKind::FeatureNames, format!("named the features {naming}")),
    });
    let samples = without(&*table, is_annotation, notes);
    Samples::in_columns(table, samples, names)
}

/// Which columns are nearly all words, in a table where some are not.
fn text_columns(table: &dyn Grid) -> Vec<bool> {
    let (width, height) = (table.width(), table.rows().min(SAMPLE_ROWS));
    let mut cells = vec![0.0; width * height];
    table.fill(&all(height), &all(width), &mut cells);
    let tallies = Tally::of_columns(&cells, width);
    let is_text: Vec<bool> = tallies.iter().map(|tally| tally.words > 9 * tally.numbers(height)).collect();
    if is_text[1..].contains(&false) { is_text } else { vec![false; width] }
}

/// The columns that are not annotation. The others are listed, but for the one that names the features.
fn without(table: &dyn Grid, is_annotation: impl Fn(usize) -> bool, notes: &mut Vec<Note>) -> Vec<usize> {
    let (mut annotations, samples): (Vec<usize>, Vec<usize>) =
        (0..table.width()).partition(|&column| is_annotation(column));
    annotations.retain(|&column| column > 0);
    if !annotations.is_empty() {
        let names = listed(annotations.iter().map(|&column| &table.names()[column]), 5);
        notes.push(Note::new(NoteKind::LeftOut, format!("left out {names} as annotation, not samples")));
    }
    samples
}
