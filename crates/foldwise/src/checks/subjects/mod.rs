//! `ungrouped-subjects`: ids or a column that look like repeated subjects, with no groups given.

mod advice;
mod likeness;
mod parts;
mod shape;
mod suspects;
mod values;

use rayon::prelude::*;

use self::advice::{advice, grouping};
use self::likeness::Likeness;
use self::shape::Shape;
use self::suspects::Suspect;
use self::values::Kind;
use super::Evidence;
use crate::Result;
use crate::message::together;
use crate::split::Design;
use crate::table::Table;
use crate::warning::{Code, Warning};
use crate::words::counted;

/// Why some sets of rows are taken for subjects, from the weakest reason to the strongest.
#[derive(PartialEq, PartialOrd)]
enum Reason {
    /// Their rows are this much alike.
    Alike(f64),
    /// Their column is named like an id, and they have this many rows on average.
    Identifier(f64),
    /// The same for a name that says "subject". The larger sets win, as patients do over their records.
    Named(f64),
}

pub(super) fn check(evidence: &Evidence<'_>) -> Option<Warning> {
    if evidence.design.is_grouped() || evidence.splits.is_empty() {
        return None;
    }
    let suspects = suspects::all(evidence.table, evidence.design);
    let suspect = likeliest(&suspects, evidence)?;
    let divided = Some(evidence.divided(&suspect.sets).len()).filter(|&count| count > 0)?;
    let shape = Shape::of(&suspect.sets, suspect.missing.len());
    let message = message!(
        "By {}, the {} come from {}, and the splits divide {} of them. {}",
        suspect.place(),
        counted(shape.rows, "row"),
        counted(shape.sets, "subject"),
        divided,
        advice(suspect, shape.sets, evidence),
    );
    Some(Warning::new(Code::UngroupedSubjects, message))
}

/// The same for a table of predictions, where only a column's name can tell. Nothing is split there, but the
/// intervals would count each row as a subject.
pub(crate) fn repeated_subjects(table: &Table, design: &Design) -> Result<Option<Warning>> {
    if design.is_grouped() {
        return Ok(None);
    }
    let evidence =
        Evidence { table, outcome: None, design, groups: &design.rows(table, None)?.groups, splits: &[] };
    let mut suspects = suspects::all(table, design);
    suspects.retain(|suspect| matches!(suspect.kind, Kind::Subject | Kind::Identifier));
    Ok(likeliest(&suspects, &evidence).map(|suspect| {
        let shape = Shape::of(&suspect.sets, suspect.missing.len());
        let message = message!(
            "By {}, the {} come from {}, so the intervals are too narrow. Give {}.",
            suspect.place(),
            counted(shape.rows, "row"),
            counted(shape.sets, "subject"),
            together(grouping(suspect)),
        );
        Warning::new(Code::UngroupedSubjects, message)
    }))
}

fn likeliest<'a>(suspects: &'a [Suspect], evidence: &Evidence<'_>) -> Option<&'a Suspect> {
    let judged: Vec<_> =
        suspects.par_iter().filter_map(|suspect| Some((reason(suspect, evidence)?, suspect))).collect();
    judged
        .into_iter()
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, suspect)| suspect)
}

/// The less a column's name and values say that it is an id, the more its rows must show it.
fn reason(suspect: &Suspect, evidence: &Evidence<'_>) -> Option<Reason> {
    let shape = Shape::of(&suspect.sets, suspect.missing.len());
    let is_plausible = shape.is_many_and_small() && shape.is_even() && suspect.missing.len() <= shape.rows;
    let is_designed = shape.is_regular() || shape.is_consecutive();
    let likeness = |numbers| Likeness::of(evidence, &suspect.sets, suspect.feature, numbers);
    let alike = match &suspect.kind {
        Kind::Subject => return (shape.sets > 2).then(|| Reason::Named(shape.mean_size())),
        Kind::Identifier => return shape.is_many_and_small().then(|| Reason::Identifier(shape.mean_size())),
        _ if !is_plausible => None,
        Kind::PartOfId => likeness(None).either(),
        // A grade or a diagnosis code can decide the target too.
        Kind::Codes if is_designed => likeness(None).either(),
        Kind::Codes if shape.is_equally_likely() => likeness(None).in_features,
        Kind::WholeNumbers(numbers) if is_designed && shape.is_mostly_repeats() => {
            likeness(Some(numbers)).either()
        }
        Kind::Words if shape.is_regular() => likeness(None).in_features,
        Kind::Codes | Kind::WholeNumbers(_) | Kind::Words => None,
    };
    alike.map(Reason::Alike)
}
