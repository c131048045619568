//! Matching ids that a tool has respelled.

use std::borrow::Cow;
use std::collections::HashMap;

/// What aligners and the tools after them add to a sample's name.
const ENDINGS: [&str; 12] = [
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
}

impl Likeness {
    const ALL: [Self; 4] = [Self::Same, Self::RName, Self::FileName, Self::Case];

    /// The spelling that all ids of this likeness share.
    fn key(self, id: &str) -> Cow<'_, str> {
        match self {
            Self::Same => id.into(),
            Self::RName => r_name(id).into(),
            Self::FileName => file_stem(id).into(),
            Self::Case => id.to_lowercase().into(),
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

fn file_stem(path: &str) -> &str {
    let shorter = |name: &str| ENDINGS.iter().find_map(|end| name.strip_suffix(end)).map(str::len);
    // Without a file's ending, a slash is just part of the id.
    let Some(mut name) = path.rsplit(['/', '\\']).next().filter(|name| shorter(name).is_some()) else {
        return path;
    };
    while let Some(length) = shorter(name) {
        name = &name[..length];
    }
    name.trim_end_matches(['.', '_'])
}

/// For each key, its first position, and whether another id shares it.
type Keys<'a> = HashMap<Cow<'a, str>, (usize, bool)>;

fn keys(ids: &[String], likeness: Likeness) -> Keys<'_> {
    let mut keys = Keys::with_capacity(ids.len());
    for (position, id) in ids.iter().enumerate().filter(|(_, id)| !id.is_empty()) {
        keys.entry(likeness.key(id))
            .and_modify(|(_, is_shared)| *is_shared = true)
            .or_insert((position, false));
    }
    keys
}

/// A list of ids, ready to be matched against several others.
pub(super) struct Index<'a> {
    keys: [Keys<'a>; Likeness::ALL.len()],
    length: usize,
}

/// For each id of one list, its position in another and how it was found.
pub(super) type Matches = Vec<Option<(usize, Likeness)>>;

impl<'a> Index<'a> {
    pub fn new(ids: &'a [String]) -> Self {
        Self { keys: Likeness::ALL.map(|likeness| keys(ids, likeness)), length: ids.len() }
    }

    /// Finds these ids among `others`. A respelled id is matched only if no other, on either side,
    /// could be meant. Of ids that are repeated outright, the first is matched.
    pub fn find_in(&self, others: &Index<'_>) -> Matches {
        let (mut matches, mut is_taken) = (vec![None; self.length], vec![false; others.length]);
        for (likeness, (ours, theirs)) in Likeness::ALL.into_iter().zip(self.keys.iter().zip(&others.keys)) {
            for (key, &(other, is_theirs_shared)) in theirs {
                let Some(&(position, is_ours_shared)) = ours.get(key.as_ref()) else { continue };
                let is_clear = likeness == Likeness::Same || !(is_ours_shared || is_theirs_shared);
                if is_clear && matches[position].is_none() && !is_taken[other] {
                    (matches[position], is_taken[other]) = (Some((other, likeness)), true);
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
        assert_eq!(paths.map(file_stem), ["HBR_1", "s1", "s2", "12/2020"]);
    }
}
