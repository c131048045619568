//! Matching ids that a tool has respelled.

use std::borrow::Cow;
use std::cell::OnceCell;

use foldhash::{HashMap, HashMapExt};
use foldwise::internal::{Correction, Rules};

/// What aligners and the tools after them add to a sample's name.
const ALIGNMENT_ENDINGS: [&str; 12] = [
    ".bam",
    ".sam",
    ".cram",
    ".sorted",
    "_sorted",
    ".sort",
    ".markdup",
    ".dedup",
    ".out",
    ".sortedByCoord",
    "Aligned",
    ".CEL",
];
/// The endings of instruments' files, in any letter case.
const FILE_ENDINGS: [&str; 20] = [
    ".gz", ".bz2", ".zst", ".cel", ".idat", ".fastq", ".fq", ".fcs", ".d", ".raw", ".mzml", ".mzxml",
    ".wiff", ".wiff2", ".dia", ".cdf", ".txt", ".tsv", ".csv", ".counts",
];

/// A way in which two spellings can be one id. The plainest is tried first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Likeness {
    Same,
    /// One is what R's `make.names` makes of the other.
    RName,
    /// One is the path of a file that is named after the other.
    FileName,
    /// They differ only in letter case.
    Case,
    /// They are one whole number, as `0501`, `501` and `501.0` are.
    Number,
}

impl Likeness {
    const ALL: [Self; 5] = [Self::Same, Self::RName, Self::FileName, Self::Case, Self::Number];

    /// The spelling that all ids of this likeness share, if it applies to this one.
    fn key(self, id: &str, rules: Rules) -> Option<Cow<'_, str>> {
        match self {
            Self::Same => Some(id.into()),
            Self::RName => Some(r_name(id).into()),
            Self::FileName => Some(file_stem(id, rules).into()),
            Self::Case => Some(id.to_lowercase().into()),
            Self::Number => whole_number(id).filter(|_| rules.has(Correction::Joins)).map(Cow::from),
        }
    }
}

fn r_name(id: &str) -> String {
    let prefix = match id.as_bytes() {
        [b'.', b'0'..=b'9', ..] => "X",
        _ if id.starts_with(|c: char| c.is_alphabetic() || c == '.') => "",
        _ => "X",
    };
    prefix.chars().chain(id.chars().map(|c| if c.is_alphanumeric() || c == '_' { c } else { '.' })).collect()
}

fn without_ending(name: &str, rules: Rules) -> Option<&str> {
    let without = |ending: &&str| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        (end.eq_ignore_ascii_case(ending) && rules.has(Correction::Joins)).then_some(stem)
    };
    ALIGNMENT_ENDINGS
        .iter()
        .find_map(|end| name.strip_suffix(end))
        .or_else(|| FILE_ENDINGS.iter().find_map(without))
}

fn file_stem(path: &str, rules: Rules) -> &str {
    let mut name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    // Without a file's ending, a slash is just part of the id.
    if without_ending(name, rules).is_none() {
        return path;
    }
    while let Some(stem) = without_ending(name, rules) {
        name = stem;
    }
    name.trim_end_matches(['.', '_'])
}

/// The digits of a whole number, without leading zeros, a fraction of zeros, or the `X` that R puts first.
pub(super) fn whole_number(id: &str) -> Option<&str> {
    let id = id.strip_prefix('X').unwrap_or(id);
    let (digits, fraction) = id.split_once('.').unwrap_or((id, "0"));
    let is_whole = !digits.is_empty()
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && fraction.bytes().all(|byte| byte == b'0');
    is_whole.then(|| &digits[digits.bytes().take_while(|&byte| byte == b'0').count().min(digits.len() - 1)..])
}

/// For each key, its first position, and whether an id with another spelling shares it.
type Keys<'a> = HashMap<Cow<'a, str>, (usize, bool)>;

/// A list of ids, ready to be matched against several others.
pub(super) struct Index<'a> {
    pub ids: &'a [String],
    rules: Rules,
    /// Made when first needed, since most ids match as they are.
    keys: [OnceCell<Keys<'a>>; Likeness::ALL.len()],
}

/// For each id of one list, its position in another and how it was found.
pub(super) type Matches = Vec<Option<(usize, Likeness)>>;

impl<'a> Index<'a> {
    pub fn new(ids: &'a [String], rules: Rules) -> Self {
        Self { ids, rules, keys: Default::default() }
    }

    fn keys(&self, likeness: Likeness) -> &Keys<'a> {
        self.keys[likeness as usize].get_or_init(|| {
            let mut keys = Keys::with_capacity(self.ids.len());
            for (position, id) in self.ids.iter().enumerate().filter(|(_, id)| !id.is_empty()) {
                let Some(key) = likeness.key(id, self.rules) else { continue };
                let (first, is_shared) = keys.entry(key).or_insert((position, false));
                *is_shared |= self.ids[*first] != *id;
            }
            keys
        })
    }

    /// The first position of exactly this id.
    pub fn position(&self, id: &str) -> Option<usize> {
        Some(self.keys(Likeness::Same).get(id)?.0)
    }

    /// Whether it has this id in any letter case, or the same whole number.
    pub fn holds(&self, id: &str) -> bool {
        self.position(id).is_some()
            || self.keys(Likeness::Case).contains_key(id.to_lowercase().as_str())
            || whole_number(id).is_some_and(|number| self.keys(Likeness::Number).contains_key(number))
    }

    /// Finds these ids among `others`. A respelled id is matched only if no other, on either side,
    /// could be meant. Of ids that are repeated outright, the first is matched.
    pub fn find_in(&self, others: &Index<'_>) -> Matches {
        let mut matches = vec![None; self.ids.len()];
        let mut is_taken = vec![false; others.ids.len()];
        let mut left = self.ids.len().min(others.ids.len());
        for likeness in Likeness::ALL {
            if left == 0 {
                break;
            }
            for (key, &(other, is_theirs_shared)) in others.keys(likeness) {
                let Some(&(position, is_ours_shared)) = self.keys(likeness).get(key.as_ref()) else {
                    continue;
                };
                if !is_ours_shared && !is_theirs_shared && matches[position].is_none() && !is_taken[other] {
                    matches[position] = Some((other, likeness));
                    is_taken[other] = true;
                    left -= 1;
                }
            }
        }
        matches
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_respelled_as_r_does() {
        let ids = ["TCGA-A1-A0SD", "123", "a b_c", "_x", ".5", "/d/a.bam", "ok.1"];
        assert_eq!(ids.map(r_name), ["TCGA.A1.A0SD", "X123", "a.b_c", "X_x", "X.5", "X.d.a.bam", "ok.1"]);
    }

    #[test]
    fn a_path_gives_the_name_of_its_sample() {
        let paths =
            ["/d/HBR_1/HBR_1.bam", r"C:\d\s1.sorted.bam", "s2_Aligned.sortedByCoord.out.bam", "12/2020"];
        assert_eq!(paths.map(|path| file_stem(path, Rules::default())), ["HBR_1", "s1", "s2", "12/2020"]);
    }
}
