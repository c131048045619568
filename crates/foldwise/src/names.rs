//! Columns' names: matching those that users type, and what a name says of its column.

use foldhash::HashSet;
use wildmatch::WildMatch;

use crate::message::Key;
use crate::words::{counted, listed, nearest, quoted};
use crate::{Error, Result};

/// Up to this many absent names may be slips.
const MOST_SLIPS: usize = 3;

/// Refuses new data whose `present` columns lack a feature that is `needed`.
pub fn require_names<'a>(
    needed: impl Iterator<Item = &'a str> + Clone,
    present: impl Iterator<Item = &'a str> + Clone,
) -> Result<()> {
    if are_among_in_order(needed.clone(), present.clone()) {
        return Ok(());
    }
    let (is_needed, is_present): (HashSet<_>, HashSet<_>) =
        (needed.clone().collect(), present.clone().collect());
    let absent: Vec<&str> = needed.filter(|name| !is_present.contains(name)).collect();
    let Some(first) = absent.first() else { return Ok(()) };
    // Genes of one family differ only in their numbers, and many absent names are no slips.
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let slip = nearest(first, present.filter(|name| !is_needed.contains(name)));
    let is_slip = |slip: &&str| {
        slip.eq_ignore_ascii_case(first) || (absent.len() <= MOST_SLIPS && letters(slip) != letters(first))
    };
    let cure = match slip.filter(is_slip) {
        Some(slip) => {
            format!("add what it lacks; if {} is {}, rename it", quoted(slip), quoted(first)).into()
        }
        None if absent.len() <= MOST_SLIPS => "add what it lacks, named as in training".into(),
        None => message!(
            "add what it lacks, named as in training, or fit again with {} this file",
            Key::FeaturesIn
        ),
    };
    let lacks =
        format!("{} that the pipeline needs: {}", counted(absent.len(), "feature"), listed(&absent, 5));
    Err(Error::new(format!("the new data lacks {lacks}")).cure(cure))
}

/// New data usually has the training columns in their order, which takes no hashing to see.
pub fn are_among_in_order<'a>(
    mut some: impl Iterator<Item = &'a str>,
    mut all: impl Iterator<Item = &'a str>,
) -> bool {
    some.all(|name| all.any(|other| other == name))
}

/// Positions of the names equal to `pattern`, or failing that, of those that it matches as a glob.
pub fn matching<'a>(pattern: &str, names: impl Iterator<Item = &'a str> + Clone) -> Vec<usize> {
    let positions = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
        names.clone().enumerate().filter(|(_, name)| test(name)).map(|(position, _)| position).collect()
    };
    let equal = positions(&|name| name == pattern);
    if !equal.is_empty() || !pattern.contains(['*', '?']) {
        return equal;
    }
    let glob = WildMatch::new(pattern);
    positions(&|name| glob.matches(name))
}

/// Positions, ascending, of the names that a pattern matches: whole, or as the `x` of `x=level` or `x_missing`.
pub(crate) fn covering<'a>(pattern: &str, names: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let mut sources: Vec<(usize, &str)> = Vec::new();
    for (position, name) in names.enumerate() {
        let stems = name.match_indices('=').map(|(end, _)| &name[..end]).chain(name.strip_suffix("_missing"));
        sources.extend([name].into_iter().chain(stems).map(|source| (position, source)));
    }
    let matches = matching(pattern, sources.iter().map(|&(_, name)| name));
    let mut chosen: Vec<usize> = matches.into_iter().map(|at| sources[at].0).collect();
    chosen.dedup();
    chosen
}

/// The words of a name or a label, which end at punctuation and in `camelCase`.
pub(crate) fn words(name: &str) -> impl DoubleEndedIterator<Item = &[u8]> {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    let continues = move |a: &u8, b: &u8| {
        is_letter(a) && is_letter(b) && !(a.is_ascii_lowercase() && b.is_ascii_uppercase())
    };
    name.as_bytes().chunk_by(continues).filter(move |word| is_letter(&word[0]))
}

/// Whether a word is in a list with spaces between its entries, in any letter case.
pub(crate) fn is_one_of(word: &[u8], list: &str) -> bool {
    list.split(' ').any(|entry| word.eq_ignore_ascii_case(entry.as_bytes()))
}

/// Whether a column's name says that it identifies a person or an animal, as `PatientID` does.
pub fn names_a_subject(name: &str) -> bool {
    const SUBJECTS: &str = "subject subj patient individual indiv donor participant person volunteer \
                            respondent proband animal mouse rat user customer client";
    // These need an ending: REDCap has `record_id`, and PLINK's `PAT` is a father.
    const STEMS: &str = "record pat pt usubj member";
    const ENDINGS: &str = "id identifier no nr nbr num number code barcode name key guid";
    // UK Biobank, NHANES, hospital records, the Nordic registers and some large cohorts.
    const OWN_NAMES: &str = "eid seqn mrn lopnr uniquepid randid naccid";
    // What GEOquery, a merge or an anonymiser puts after a name.
    const ADDITIONS: &str = "ch1 x y hash hashed anon anonymised anonymized";

    let mut words = words(name).rev().skip_while(|word| is_one_of(word, ADDITIONS));
    // Most names in a wide table end in a digit, and none of these does.
    let Some(last) = words.next().filter(|last| last[last.len() - 1].is_ascii_alphabetic()) else {
        return false;
    };
    let before = words.next();
    let has_ending = |ending: &str| {
        let (stem, end) = last.split_at(last.len().saturating_sub(ending.len()));
        let stem = if stem.is_empty() { before.unwrap_or_default() } else { stem };
        end.eq_ignore_ascii_case(ending.as_bytes()) && (is_one_of(stem, SUBJECTS) || is_one_of(stem, STEMS))
    };
    is_one_of(last, OWN_NAMES)
        || (before.is_none_or(|before| is_one_of(before, "id")) && is_one_of(last, SUBJECTS))
        || ENDINGS.split(' ').any(has_ending)
}

/// What studies call their endpoints, as in `OS_MONTHS` and `e.dmfs`.
const ENDPOINTS: &str = "os dfs pfs rfs dmfs dss efs pfi dfi survival surv overall death dead died deceased event \
                         relapse recurrence recur progression metastasis mets disease free specific vital";

/// Whether every word of a name is in one of the lists, and some word is among the `telling` ones.
fn is_made_of(name: &str, telling: &[&str], others: &str) -> bool {
    let is_telling = |word: &[u8]| telling.iter().any(|list| is_one_of(word, list));
    let is_known = |word: &[u8]| is_telling(word) || is_one_of(word, ENDPOINTS) || is_one_of(word, others);
    words(name).all(is_known) && words(name).any(is_telling)
}

/// Whether a column is named like the flag of a survival outcome.
pub fn names_an_event(name: &str) -> bool {
    names_censoring(name)
        || is_made_of(name, &[ENDPOINTS, "status stat fustat delta"], "e is flag indicator ch1")
}

/// Whether a column is named like the flag of a censored row.
pub fn names_censoring(name: &str) -> bool {
    words(name).any(|word| is_one_of(word, "cens censor censored censoring censorship cnsr"))
}

/// Whether a column is named like the flag of a row that had no event, as `alive` and `event_free` are.
pub fn names_a_survivor(name: &str) -> bool {
    // `progression_free_event` marks the event that ends such a time.
    let mut backwards = words(name).rev().filter(|word| !is_one_of(word, "survival surv interval time"));
    let ends_free_time = ["event events", "free"]
        .iter()
        .all(|list| backwards.next().is_some_and(|word| is_one_of(word, list)));
    !ends_free_time
        && words(name).any(|word| is_one_of(word, "alive living survived survivor survives surviving free"))
}

/// How many words two names share, as `t.dmfs` and `e.dmfs` share their endpoint.
pub fn shared_words(one: &str, other: &str) -> usize {
    words(one).filter(|word| words(other).any(|its| its.eq_ignore_ascii_case(word))).count()
}

/// Whether a column is named like a follow-up time.
pub fn names_a_follow_up(name: &str) -> bool {
    const TIMES: &str =
        "time t days weeks months years futime survtime rfstime dtime rtime followup follow fu tte";
    is_made_of(name, &[TIMES], "to of in last up contact ch1")
}

/// Whether a column is CDISC's `SUBJID`, which may start again at each site, and `USUBJID` is there too.
pub fn yields_to_another<'a>(name: &str, mut all: impl Iterator<Item = &'a str>) -> bool {
    name.eq_ignore_ascii_case("subjid") && all.any(|other| other.eq_ignore_ascii_case("usubjid"))
}

/// Whether a column's name says that it is an id, as `row_id` and `PID` do.
pub fn names_an_id(name: &str) -> bool {
    let last = name.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    last.eq_ignore_ascii_case("id")
        || ["pid", "index", "row"].iter().any(|word| name.eq_ignore_ascii_case(word))
        || name
            .strip_suffix("ID")
            .or(name.strip_suffix("Id"))
            .is_some_and(|stem| stem.ends_with(char::is_lowercase))
        || names_a_subject(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_covers_its_levels_and_its_gaps() {
        let names = ["sex=f", "sexual", "age", "sex_missing", "sex=a=b"];
        assert_eq!(covering("sex", names.into_iter()), [0, 3, 4]);
    }

    #[test]
    fn the_ids_of_common_exports_name_subjects() {
        let subjects = "record_id,USUBJID,SUBJID,eid,f.eid,participant_id,Participant ID,PatientID,PTID,PATNO,SEQN,\
                        bcr_patient_barcode,src_subject_id,Individual,_patient no.,mouse,patient_nbr,\
                        id_patient,patient id:ch1,subject_id_x";
        assert_eq!(subjects.split(',').find(|name| !names_a_subject(name)), None);
        let others = "STUDYID,SITEID,PAT,PT,record,EID1,BID,patient_age,age_of_patient,outpatient_no,\
                      zip_code,id,x,,_";
        assert_eq!(others.split(',').find(|name| names_a_subject(name)), None);
    }

    #[test]
    fn many_absent_names_are_a_slip_only_if_their_case_differs() {
        let cure = |present: [&'static str; 4]| {
            let error = require_names(["g1", "g2", "g3", "g4"].into_iter(), present.into_iter()).unwrap_err();
            error.help().unwrap().to_owned()
        };
        assert!(cure(["G1", "G2", "G3", "G4"]).contains("if `G1` is `g1`"));
        assert!(!cure(["g11", "g12", "g13", "g14"]).contains("rename"));
    }

    #[test]
    fn an_exact_name_beats_a_glob() {
        let names = ["a*", "ab", "b"];
        assert_eq!(matching("a*", names.into_iter()), [0]);
        assert_eq!(matching("*b", names.into_iter()), [1, 2]);
    }
}
