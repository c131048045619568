//! `ungrouped-subjects`: ids or a column that look like repeated subjects, with no groups given.

use rayon::prelude::*;

use super::association::Explained;
use super::{Evidence, FALSE_ALARMS};
use crate::message::{Key, Mention};
use crate::names::names_a_subject;
use crate::split::Groups;
use crate::summary::ranks;
use crate::table::Table;
use crate::warning::{Code, Warning};
use crate::words::{counted, quoted};

const LEAST_SUBJECTS: usize = 5;
/// How far past chance the sets must explain the target, or else the typical feature.
const ALIKE_IN_TARGET: f64 = 0.8;
const ALIKE_IN_FEATURES: f64 = 0.3;
/// The features that are compared, and the parts of an id that are tried.
const MOST_FEATURES: usize = 32;
const MOST_PARTS: usize = 5;
/// Likeness is judged on the rows of this many sets.
const MOST_SETS: usize = 1_000;

/// A way in which rows might share a subject.
struct Suspect {
    sets: Groups,
    place: String,
    /// The option that would make these sets the groups.
    option: Mention,
    /// Whether it says that it is the subject, so that its rows need not look alike.
    is_named: bool,
}

pub(super) fn check(evidence: &Evidence<'_>) -> Option<Warning> {
    if evidence.design.is_grouped() || evidence.splits.is_empty() {
        return None;
    }
    let (mut suspects, more) = rayon::join(|| columns(evidence), || ids(evidence.table));
    suspects.extend(more);
    let judged = suspects.iter().filter_map(|suspect| Some((suspect.likeness(evidence)?, suspect)));
    let (_, suspect) = judged.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    let Suspect { sets, place, option, .. } = suspect;
    let divided = Some(evidence.divided(sets).len()).filter(|&count| count > 0)?;
    let message = message!(
        "By {}, the {} come from {}, and the splits divide {} of them. The model may only be recognising \
         subjects: give {}.",
        place,
        counted(sets.of_row().len(), "row"),
        counted(sets.count(), "subject"),
        divided,
        option.clone(),
    );
    Some(Warning::new(Code::UngroupedSubjects, message))
}

/// The columns that describe the samples, and the features that are text or are named as subjects.
fn columns(evidence: &Evidence<'_>) -> Vec<Suspect> {
    let table = evidence.table;
    let suspect = |name: &str, sets: Groups| Suspect {
        sets,
        place: format!("the column {}", quoted(name)),
        option: Key::Group.set(name),
        is_named: names_a_subject(name),
    };
    let features = table
        .fields()
        .enumerate()
        .filter(|(_, field)| field.levels().len().pow(2) >= table.rows() || names_a_subject(field.name()));
    let features = features.take(MOST_FEATURES).map(|(column, field)| {
        let cells = (0..table.rows()).map(|row| table.cell(row, column));
        suspect(field.name(), Groups::of_known(cells.map(|cell| (!cell.is_nan()).then(|| cell.to_bits()))))
    });
    let annotations = evidence.design.annotations().iter().filter(|annotation| !annotation.is_batch);
    annotations.map(|annotation| suspect(&annotation.name, annotation.sets.clone())).chain(features).collect()
}

/// A part of an id.
#[derive(Clone, Copy)]
enum Part {
    Whole,
    /// The word of this number from 0, between separators.
    Word(char, usize),
    /// This many leading words.
    Lead(char, usize),
    /// Up to the end of the first number, as in `P01b`.
    FirstNumber,
}

impl Part {
    fn of(self, id: &str) -> Option<&str> {
        match self {
            Self::Whole => Some(id),
            Self::Word(separator, number) => id.split(separator).nth(number),
            Self::Lead(separator, count) => Some(&id[..id.match_indices(separator).nth(count - 1)?.0]),
            Self::FirstNumber => {
                let digits = id.find(|c: char| c.is_ascii_digit())?;
                Some(
                    &id[..id[digits..]
                        .find(|c: char| !c.is_ascii_digit())
                        .map_or(id.len(), |end| digits + end)],
                )
            }
        }
    }

    fn pattern(self) -> String {
        match self {
            Self::Whole => "(.+)".to_owned(),
            Self::Word(s, 0) => format!("^([^{s}]*)"),
            Self::Word(s, number) => format!("^(?:[^{s}]*[{s}]){{{number}}}([^{s}]*)"),
            Self::Lead(s, count) => format!("^((?:[^{s}]*[{s}]){{{count}}})"),
            Self::FirstNumber => r"^(\D*\d+)".to_owned(),
        }
    }
}

fn ids(table: &Table) -> Vec<Suspect> {
    let Some(ids) = table.given_ids() else { return Vec::new() };
    let mut parts = vec![Part::Whole];
    for separator in ['_', '-', '.', ' ', ':', '/'] {
        let count = ids[0].matches(separator).count().min(MOST_PARTS);
        parts.extend((0..=count).filter(|_| count > 0).map(|number| Part::Word(separator, number)));
        parts.extend((2..=count).map(|count| Part::Lead(separator, count)));
    }
    parts.extend((Part::FirstNumber.of(ids[0]) != Some(ids[0])).then_some(Part::FirstNumber));
    let suspect = |part: Part| {
        let texts: Vec<&str> = ids.iter().map(|id| part.of(id)).collect::<Option<_>>()?;
        Some(Suspect {
            place: format!("their ids ({} in {})", quoted(texts[0]), quoted(ids[0])),
            sets: Groups::of_known(texts.into_iter().map(|text| Some(text).filter(|text| !text.is_empty()))),
            option: Key::GroupPattern.set(part.pattern()),
            is_named: matches!(part, Part::Whole),
        })
    };
    parts.into_par_iter().filter_map(suspect).collect()
}

impl Suspect {
    /// How strongly its sets look like subjects, if they do.
    fn likeness(&self, evidence: &Evidence<'_>) -> Option<f64> {
        let (sets, rows) = (&self.sets, self.sets.of_row().len());
        if sets.are_singletons() {
            return None;
        } else if self.is_named && sets.count() > 2 {
            return Some(f64::INFINITY);
        }
        // Classes, sites and treatments are few and large. Subjects are many and small.
        if sets.count() < LEAST_SUBJECTS || sets.count().pow(2) < rows || 10 * sets.count() > 9 * rows {
            return None;
        }
        let some: Vec<usize> = (0..rows).filter(|&row| sets.of_row()[row] < MOST_SETS).collect();
        let (sets, table) = (sets.take(&some), evidence.table.take(&some));
        let past = |explained: Explained, least: f64| {
            Some(explained.past_chance()).filter(|&share| share >= least && explained.p() < FALSE_ALARMS)
        };
        let is_measure = |&column: &usize| !table.columns()[column].is_text();
        let numeric: Vec<usize> = (0..table.width()).filter(is_measure).collect();
        let spaced: Vec<usize> = numeric.iter().copied().step_by(numeric.len() / MOST_FEATURES + 1).collect();
        let mut features =
            table.select(&spaced).map_columns(|_, values| Explained::of_values(&mut ranks(values), &sets));
        features.retain(|explained| explained.share > 0.0);
        features.sort_by(|a, b| a.share.total_cmp(&b.share));
        let typical = features.get(features.len().saturating_sub(1) / 2);
        let in_features = typical.and_then(|&typical| past(typical, ALIKE_IN_FEATURES));
        let in_target = evidence
            .outcome
            .and_then(|outcome| past(Explained::of_outcome(&outcome.take(&some), &sets), ALIKE_IN_TARGET));
        in_features.into_iter().chain(in_target).reduce(|a, b| a + b)
    }
}
