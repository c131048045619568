//! `doubtful-positive`: a positive class that was guessed, and is named like the reference.

use crate::message::Key;
use crate::names::{is_one_of, words};
use crate::table::Outcome;
use crate::warning::{Code, Warning};
use crate::words::quoted;

/// A label with one of these words is the reference, whatever else it says.
const REFERENCES: &str = "control controls ctrl ctr ctl normal healthy benign no not none without absent \
                          unaffected untreated placebo vehicle sham mock wt wildtype wild reference never \
                          uninfected";
/// These mark the reference when they are the whole label. `triple negative` is a disease.
const WHOLE_LABELS: &str = "neg negative hc cn nc con false good low alive living baseline legit legitimate";

pub(crate) fn doubtful_positive(outcome: &Outcome) -> Option<Warning> {
    let classes = outcome.classes().filter(|_| outcome.is_positive_guessed())?;
    let position = classes.positive()?;
    let positive = &classes.names()[position];
    let other = &classes.names()[1 - position];
    (is_reference(positive, other) && !is_reference(other, positive)).then(|| {
        let message = message!(
            "{} sorts last, so it is the positive class, and sensitivity and precision describe it. It looks \
             like the reference: give {}, or {} to keep it.",
            quoted(positive),
            Key::Positive.set(other.as_str()),
            Key::Positive.set(positive.as_str())
        );
        Warning::new(Code::DoubtfulPositive, message)
    })
}

/// Whether `label` reads as the absence of what `other` names.
fn is_reference(label: &str, other: &str) -> bool {
    let has = |text: &str, list: &str| words(text).any(|word| is_one_of(word, list));
    let letters = |text: &str| words(text).collect::<Vec<_>>().concat().to_ascii_lowercase();
    let ours = letters(label);
    let theirs = letters(other);
    // Either may be cut short, as in `noninf` and `infected`.
    let negates = |prefix: &str| {
        let rest = ours.strip_prefix(prefix.as_bytes()).filter(|rest| rest.len().min(theirs.len()) > 0);
        rest.is_some_and(|rest| rest.starts_with(&theirs) || (rest.len() > 2 && theirs.starts_with(rest)))
    };
    has(label, REFERENCES)
        || is_one_of(&ours, WHOLE_LABELS)
        || (has(label, "neg negative") && has(other, "pos positive"))
        || (has(label, "low") && has(other, "high"))
        || (label.ends_with(['-', '−']) && other.ends_with('+'))
        || ["non", "un"].into_iter().any(negates)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_doubted(labels: [&str; 2]) -> bool {
        doubtful_positive(&Outcome::from_labels(&labels).unwrap()).is_some()
    }

    #[test]
    fn a_reference_that_sorts_last_is_doubted() {
        for labels in [
            ["case", "control"],
            ["CRC", "CTR"],
            ["cancer", "normal"],
            ["disease", "healthy"],
            ["ER+", "ER-"],
            ["Yes", "no"],
            ["Pos", "neg"],
            ["bad", "good"],
            ["high risk", "low risk"],
            ["infected", "noninf"],
            ["Responder", "non-responder"],
            ["exposed", "unexposed"],
            ["AD", "biochemical control"],
            ["mutant", "wild-type"],
        ] {
            assert!(is_doubted(labels), "{labels:?}");
        }
    }

    #[test]
    fn other_pairs_are_not() {
        for labels in [
            ["0", "1"],
            ["-1", "1"],
            ["no", "yes"],
            ["control", "disease"],
            ["control", "normal"],
            ["ALL", "AML"],
            ["female", "male"],
            ["luminal", "triple negative"],
            ["known", "nodular"],
            ["stable", "unknown"],
        ] {
            assert!(!is_doubted(labels), "{labels:?}");
        }
    }

    #[test]
    fn a_positive_class_that_was_named_is_never_doubted() {
        let outcome = Outcome::from_labels(&["case", "control"]).unwrap().with_positive("control").unwrap();
        assert_eq!(doubtful_positive(&outcome.take(&[1, 0])), None);
    }
}
