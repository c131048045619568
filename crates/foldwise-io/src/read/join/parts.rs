//! Ids that hold another list's ids as a part: after a shared prefix, before a shared suffix, or at the
//! start of a TCGA barcode.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldwise::internal::words::quoted;

use super::ids::Index;
use crate::read::pattern::Pattern;

/// The lengths of a barcode's patient, sample and vial, as in `TCGA-A1-A0SD-01A`.
const BARCODE_LENGTHS: [usize; 3] = [12, 15, 16];
/// An id of more words than this is a sentence.
const MOST_WORDS: usize = 24;
const MOST_AFFIXES: usize = 4;

/// Which part of an id is matched.
#[derive(Debug, Clone)]
pub(super) enum IdPart {
    Captured(Pattern),
    BarcodeStart(usize),
    Between { prefix: String, suffix: String },
}

impl IdPart {
    fn of<'a>(&self, id: &'a str) -> Option<&'a str> {
        match self {
            Self::Captured(pattern) => pattern.capture(id),
            Self::BarcodeStart(length) => id.get(..*length).filter(|_| is_barcode(id)),
            Self::Between { prefix, suffix } => id.strip_prefix(prefix)?.strip_suffix(suffix),
        }
    }

    /// That part of each id, which is empty where it has none.
    pub fn of_each(&self, ids: &[String]) -> Vec<String> {
        ids.iter().map(|id| self.of(id).unwrap_or_default().to_owned()).collect()
    }

    /// How ids are matched by it, for a message.
    pub fn how(&self) -> String {
        match self {
            Self::Captured(_) => "by the pattern".to_owned(),
            Self::BarcodeStart(length) => format!("by the first {length} characters of the TCGA barcode"),
            Self::Between { prefix, suffix } => {
                let affixes = [prefix, suffix].into_iter().filter(|affix| !affix.is_empty());
                format!("without {}", affixes.map(|affix| quoted(affix)).collect::<Vec<_>>().join(" and "))
            }
        }
    }

    /// The parts that may be among `others`, judged from at most `most` of the `ids`.
    pub fn likely(ids: &[String], most: usize, others: &Index<'_>) -> Vec<Self> {
        let some = ids.iter().step_by(ids.len().div_ceil(most).max(1));
        if some.clone().any(|id| is_barcode(id)) {
            return BARCODE_LENGTHS.map(Self::BarcodeStart).into();
        }
        let mut counts = BTreeMap::<(&str, &str), usize>::new();
        for id in some {
            let words = words(id);
            for (first, &(start, _)) in words.iter().enumerate() {
                for &(_, end) in &words[first..] {
                    if end - start < id.len() && others.holds(&id[start..end]) {
                        *counts.entry((&id[..start], &id[end..])).or_default() += 1;
                    }
                }
            }
        }
        let mut affixes = Vec::from_iter(counts);
        affixes.sort_by_key(|&(_, count)| Reverse(count));
        let part = |((prefix, suffix), _): ((&str, &str), usize)| Self::Between {
            prefix: prefix.to_owned(),
            suffix: suffix.to_owned(),
        };
        affixes.into_iter().take(MOST_AFFIXES).map(part).collect()
    }
}

/// R writes the hyphens as dots.
fn is_barcode(id: &str) -> bool {
    id.starts_with("TCGA-") || id.starts_with("TCGA.")
}

/// Where each run of letters and digits starts and ends. A part is whole words, so `S12` never holds `12`.
fn words(id: &str) -> Vec<(usize, usize)> {
    let mut words: Vec<(usize, usize)> = Vec::new();
    for (at, letter) in id.char_indices().filter(|(_, letter)| letter.is_alphanumeric()) {
        match words.last_mut() {
            Some((_, end)) if *end == at => *end += letter.len_utf8(),
            _ => words.push((at, at + letter.len_utf8())),
        }
    }
    if words.len() > MOST_WORDS { Vec::new() } else { words }
}
