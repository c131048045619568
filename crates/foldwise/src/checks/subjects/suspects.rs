//! The ways in which a table's rows might share subjects: by a column, or by a part of their ids.

use std::collections::HashSet;

use rayon::prelude::*;

use super::parts::Part;
use super::shape::Shape;
use super::values::Kind;
use crate::names::{names_a_subject, names_an_id, yields_to_another};
use crate::split::{Annotation, Design, Groups};
use crate::table::Table;
use crate::words::{exact, quoted};

const MOST_FEATURES: usize = 32;
/// An export puts its ids first, so only these features are tried as numeric ids under any name.
const LEADING: usize = 8;
/// These rows rule out most columns of numbers.
const GLANCE: usize = 64;
/// Letters after a subject's number, as in `12A` and `12B`, tell apart at most this many kinds of sample.
const MOST_SUFFIXES: usize = 6;

/// Sets of rows, some of which have more than one.
pub(super) struct Suspect {
    /// A row with no value is a set of its own.
    pub sets: Groups,
    /// Those rows, ascending.
    pub missing: Vec<usize>,
    pub kind: Kind,
    /// The column that the sets come from, unless they come from the rows' ids.
    pub column: Option<String>,
    /// Its position, if it is a feature.
    pub feature: Option<usize>,
    /// The part of each value that the rows share, and one value as an example.
    pub part: Option<(Part, String)>,
}

impl Suspect {
    /// Where the sets come from, for a message.
    pub fn place(&self) -> String {
        let source = self
            .column
            .as_ref()
            .map_or("their ids".to_owned(), |name| format!("the column {}", quoted(name)));
        match &self.part {
            Some((part, example)) => {
                format!("{source} ({} in {})", quoted(part.of(example)), quoted(example))
            }
            None => source,
        }
    }
}

pub(super) fn all(table: &Table, design: &Design) -> Vec<Suspect> {
    let features: Vec<_> =
        likely_features(table).into_par_iter().filter_map(|at| Some((as_column(table, at)?, at))).collect();
    let described =
        design.annotations().iter().filter(|column| !column.is_batch).map(|column| (column, None));
    let mut columns: Vec<_> =
        described.chain(features.iter().map(|(column, at)| (column, Some(*at)))).collect();
    let names: Vec<&str> = columns.iter().map(|&(column, _)| column.name.as_str()).collect();
    columns.retain(|(column, _)| !yields_to_another(&column.name, names.iter().copied()));
    let (mut suspects, of_ids) = rayon::join(
        || columns.par_iter().flat_map(|&(column, feature)| of_column(column, feature)).collect::<Vec<_>>(),
        || table.given_ids().map(|ids| of_parts(&ids, None)),
    );
    suspects.extend(of_ids.into_iter().flatten());
    suspects
}

/// The features that are named like ids, hold text of many levels, or lead the table with whole numbers.
fn likely_features(table: &Table) -> Vec<usize> {
    let glance = table.some_rows(GLANCE);
    let is_likely = |&column: &usize| {
        let field = &table.columns()[column];
        let cells = || glance.iter().map(|&row| table.cell(row, column));
        let is_numbering = || {
            let distinct = cells().map(f64::to_bits).collect::<HashSet<_>>().len();
            // There are at least √rows subjects, so a glance shows many of them.
            let expected = table.rows().isqrt().min(glance.len());
            2 * distinct >= expected && !cells().any(|cell| cell.fract().abs() > 0.0)
        };
        match field.is_text() {
            true => field.levels().len().pow(2) >= table.rows(),
            false => (column < LEADING || names_an_id(field.name())) && is_numbering(),
        }
    };
    let (named, others): (Vec<usize>, Vec<usize>) =
        (0..table.width()).partition(|&column| names_a_subject(table.columns()[column].name()));
    named.into_iter().chain(others.into_iter().filter(is_likely)).take(MOST_FEATURES).collect()
}

/// `None` if neither its name nor its shape is an id's, which spares a long table the spelling of its values.
fn as_column(table: &Table, column: usize) -> Option<Annotation> {
    let field = &table.columns()[column];
    let cell = table.lookup();
    let known = |row: usize| Some(cell(row, column)).filter(|cell| !cell.is_nan());
    let sets = Groups::of_known((0..table.rows()).map(|row| known(row).map(f64::to_bits)));
    let missing = (0..table.rows()).filter(|&row| known(row).is_none()).count();
    let text = |cell: f64| field.level(cell).map_or_else(|| exact(cell), str::to_owned);
    (names_an_id(field.name()) || Shape::of(&sets, missing).is_many_and_small())
        .then(|| Annotation::new(field.name(), sets, |row| known(row).map(text).unwrap_or_default()))
}

fn of_column(column: &Annotation, feature: Option<usize>) -> Vec<Suspect> {
    let Annotation { name, sets, values, .. } = column;
    if sets.are_singletons() {
        // Each row has a value of its own, which may yet be a subject's with something added.
        let values: Vec<&str> = values.iter().map(String::as_str).collect();
        return if names_an_id(name) { of_parts(&values, Some(name)) } else { Vec::new() };
    }
    let suspect = |kind| Suspect {
        sets: sets.clone(),
        missing: (0..sets.of_row().len()).filter(|&row| column.value(row).is_empty()).collect(),
        kind,
        column: Some(name.clone()),
        feature,
        part: None,
    };
    Kind::of(column).map(suspect).into_iter().collect()
}

/// The parts of each row's value in a column, or else of its id.
fn of_parts(values: &[&str], column: Option<&str>) -> Vec<Suspect> {
    let known = || values.iter().filter(|value| !value.is_empty());
    let Some(example) = known().next() else { return Vec::new() };
    let donor = Part::of_barcode(example);
    let mut parts = Vec::from_iter(column.is_none().then_some(Part::Whole));
    parts.extend(donor.map_or_else(|| Part::all(example), |donor| vec![donor]));
    let has_few_suffixes = || {
        let mut seen = HashSet::new();
        let mut suffixes = known().map(|value| &value[Part::LastNumber.of(value).len()..]);
        !suffixes.any(|suffix| seen.insert(suffix) && seen.len() > MOST_SUFFIXES)
    };
    let suspect = |part: Part| {
        let sets = Groups::of_known(values.iter().map(|value| (!value.is_empty()).then(|| part.of(value))));
        if sets.are_singletons() || known().any(|value| part.of(value).is_empty()) {
            return None;
        }
        let kind = match part {
            _ if part == Part::Whole || Some(part) == donor => Kind::Subject,
            Part::LastNumber if column.is_some_and(names_a_subject) && has_few_suffixes() => Kind::Identifier,
            _ => Kind::PartOfId,
        };
        Some(Suspect {
            sets,
            missing: (0..values.len()).filter(|&row| values[row].is_empty()).collect(),
            kind,
            column: column.map(str::to_owned),
            feature: None,
            part: Some((part, (*example).to_owned())),
        })
    };
    parts.into_par_iter().filter_map(suspect).collect()
}
