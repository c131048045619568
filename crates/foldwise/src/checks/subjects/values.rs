//! What a column's name and values say of whether it names subjects.

use super::shape::LEAST_SUBJECTS;
use crate::names::{is_one_of, names_a_subject, names_an_id, words};
use crate::split::Annotation;

/// Ids that are the subject's in one export, and the study's, the row's or the tube's in another.
const IDENTIFIERS: &str = "id pid rid sid uid studyid studyno studynumber caseid caseno casenumber sampleid \
                           specimenid familyid famid householdid hhid idno idnum casesubmitterid";
/// Words of a name that say that its column is a place, a category, a time or an amount.
const NO_SUBJECTS: &str = "site centre center hospital clinic tss batch plate lane well zip postcode job \
                           occupation age date time day days week weeks month months year years visit dose \
                           cost price charge charges count icd diagnosis dx stage grade";
/// The share of its values that decides what a column holds, and the number of them that are looked at.
const MOST: f64 = 0.9;
const GLANCE: usize = 200;

/// What some sets of rows are drawn from.
pub(super) enum Kind {
    /// Something that says that it is the subject, so that its rows need not look alike.
    Subject,
    /// An id that is the subject's if it has the shape for that.
    Identifier,
    PartOfId,
    /// Text with digits, or a column that is named like some other id.
    Codes,
    /// With each set's number.
    WholeNumbers(Vec<f64>),
    Words,
}

impl Kind {
    /// `None` for a column that holds something else, such as measurements or dates.
    pub fn of(column: &Annotation) -> Option<Self> {
        let name = &column.name;
        let known = || column.values.iter().filter(|value| !value.is_empty());
        let glance: Vec<&String> = known().take(GLANCE).collect();
        let most = |test: fn(&str) -> bool| {
            glance.iter().filter(|value| test(value)).count() as f64 >= MOST * glance.len() as f64
        };
        if names_a_subject(name) {
            // A `donor` may be living, deceased or unknown.
            let is_category = glance.len() < LEAST_SUBJECTS
                && most(|value| value.len() > 1 && !value.contains(|c: char| c.is_ascii_digit()));
            let is_measured = most(|value| number(value).is_some_and(|number| number.fract() != 0.0));
            return (!is_category && !is_measured).then_some(Self::Subject);
        }
        if is_one_of(&words(name).collect::<Vec<_>>().concat(), IDENTIFIERS) {
            Some(Self::Identifier)
        } else if words(name).any(|word| is_one_of(word, NO_SUBJECTS)) || most(is_date) {
            None
        } else if names_an_id(name) {
            Some(Self::Codes)
        } else if most(|value| number(value).is_some()) {
            let numbers = || column.values.iter().map(|value| number(value).unwrap_or(f64::NAN));
            (!numbers().any(|number| number.fract().abs() > 0.0))
                .then(|| Self::WholeNumbers(numbers().collect()))
        } else if most(|value| value.contains(|c: char| c.is_ascii_digit()) && value.split(' ').count() <= 2)
        {
            Some(Self::Codes)
        } else {
            Some(Self::Words)
        }
    }
}

/// A number, even as a laboratory or a ledger writes it: `<0.5`, `$1,200`.
fn number(text: &str) -> Option<f64> {
    let bare = text.trim_start_matches(['<', '>', '≤', '≥', '$', '€', '£', ' ']).trim_end_matches('%');
    bare.replace(',', "").parse().ok().filter(|number: &f64| number.is_finite())
}

fn is_date(text: &str) -> bool {
    let day = text.split([' ', 'T']).next().unwrap_or(text);
    let lengths: Vec<usize> = day.split(['-', '/', '.']).map(str::len).collect();
    !day.contains(char::is_alphabetic) && matches!(lengths[..], [4, 1..=2, 1..=2] | [1..=2, 1..=2, 4])
}
