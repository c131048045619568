//! The options that make some sets of rows the groups, with whatever else it takes for the study to run.

use super::suspects::Suspect;
use crate::checks::Evidence;
use crate::message::{Key, Mention, Message, joined, together};
use crate::split::{Design, DesignKind};
use crate::table::Outcome;
use crate::words::{counted, quoted};

const RISK: &str = "The model may only be recognising subjects";

/// The options that make the suspect's sets the groups.
pub(super) fn grouping(suspect: &Suspect) -> Vec<Mention> {
    let column = suspect.column.as_deref().map(|name| Key::Group.set(name));
    column
        .into_iter()
        .chain(suspect.part.as_ref().map(|(part, _)| Key::GroupPattern.set(part.pattern())))
        .collect()
}

pub(super) fn advice(suspect: &Suspect, subjects: usize, evidence: &Evidence<'_>) -> Message {
    let mut options = grouping(suspect);
    // Every row needs a group.
    let incomplete = suspect.column.as_deref().filter(|_| !suspect.missing.is_empty());
    let lacking =
        incomplete.map(|name| format!("{} with no {}", counted(suspect.missing.len(), "row"), quoted(name)));
    if !evidence.outcome.is_none_or(|outcome| has_enough_subjects(suspect, outcome)) {
        return match lacking {
            Some(rows) => message!("{}: fill in the {}, and then give {}.", RISK, rows, together(options)),
            None => {
                message!("{}. One class has a single subject, so no design can tell: add subjects.", RISK)
            }
        };
    }
    options.extend(incomplete.map(|name| Key::Where.set(format!("{name}!="))));
    let left_out = lacking.map_or(String::new(), |rows| format!(" That leaves out {rows}."));

    let folds = match evidence.design.kind() {
        DesignKind::Stratified | DesignKind::Time => evidence.splits[0].len(),
        DesignKind::LeaveOneOut => 0,
        DesignKind::FoldColumn | DesignKind::Holdout | DesignKind::Given => Design::USUAL_FOLDS,
    };
    options.extend((subjects < folds).then(|| Key::Folds.set(subjects)));
    let options = together(options);
    match &fixing_the_folds(evidence.design)[..] {
        [] => message!("{}: give {}.{}", RISK, options, left_out),
        keys => message!(
            "To score the model on new subjects, leave out {} and give {}.{}",
            joined(keys.iter().copied(), ", "),
            options,
            left_out
        ),
    }
}

/// Whether two classes are left to train on, whichever subject is held out.
fn has_enough_subjects(suspect: &Suspect, outcome: &Outcome) -> bool {
    let known: Vec<usize> =
        (0..outcome.values().len()).filter(|row| suspect.missing.binary_search(row).is_err()).collect();
    let per_class = suspect.sets.take(&known).per_class(&outcome.take(&known));
    let classes_with = |least: usize| per_class.iter().filter(|&&subjects| subjects >= least).count();
    outcome.classes().is_none() || classes_with(1) > 2 || classes_with(2) == 2
}

/// The options that settle a design's folds, and so would refuse groups that those divide.
fn fixing_the_folds(design: &Design) -> Vec<Key> {
    let own = match design.kind() {
        DesignKind::Stratified | DesignKind::LeaveOneOut | DesignKind::Time => None,
        DesignKind::FoldColumn => Some(Key::FoldColumn),
        DesignKind::Holdout => Some(Key::Holdout),
        DesignKind::Given => Some(Key::Splits),
    };
    let time = design.is_timed().then_some(Key::Time);
    let gap = time.filter(|_| design.gap > 0).map(|_| Key::Gap);
    [own, time, gap].into_iter().flatten().collect()
}
