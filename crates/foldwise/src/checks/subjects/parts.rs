//! The parts of an id that might name a subject.

/// The words of an id that are tried, for each separator.
const MOST_WORDS: usize = 5;
const SEPARATORS: [char; 6] = ['_', '-', '.', ' ', ':', '/'];
/// Barcodes whose leading words are the donor. Their other words are sites, tissues and plates.
const BARCODES: [(&str, usize); 3] = [("TCGA", 3), ("TARGET", 3), ("GTEX", 2)];

/// A part of an id. Every text has one, so that its pattern refuses no row.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Part {
    Whole,
    /// The word of this number from 0, between separators, or else the last.
    Word(char, usize),
    /// At most this many leading words.
    Lead(char, usize),
    /// Up to the end of the first number, as in `P01b2`.
    FirstNumber,
    /// Up to the last digit, as in `03-212A`.
    LastNumber,
}

impl Part {
    /// The part that names the donor, if `id` is a barcode of a known form.
    pub fn of_barcode(id: &str) -> Option<Self> {
        BARCODES.into_iter().find_map(|(project, words)| {
            let separator = id.strip_prefix(project)?.chars().next()?;
            SEPARATORS.contains(&separator).then_some(Self::Lead(separator, words))
        })
    }

    /// Those that are worth trying on ids like this one, the whole aside.
    pub fn all(id: &str) -> Vec<Self> {
        let mut parts = Vec::new();
        for separator in SEPARATORS {
            let count = id.matches(separator).count().min(MOST_WORDS);
            parts.extend((0..=count).filter(|_| count > 0).map(|number| Self::Word(separator, number)));
            parts.extend((2..=count).map(|count| Self::Lead(separator, count)));
        }
        parts.extend([Self::LastNumber, Self::FirstNumber].into_iter().filter(|part| part.of(id) != id));
        parts
    }

    pub fn of(self, id: &str) -> &str {
        let is_digit = |c: char| c.is_ascii_digit();
        let end = match self {
            Self::Whole => None,
            Self::Word(separator, number) => {
                return id.split(separator).take(number + 1).last().unwrap_or(id);
            }
            Self::Lead(separator, count) => id.match_indices(separator).nth(count - 1).map(|(end, _)| end),
            Self::FirstNumber => id.find(is_digit).and_then(|at| Some(at + id[at..].find(|c| !is_digit(c))?)),
            Self::LastNumber => id.rfind(is_digit).map(|at| at + 1),
        };
        &id[..end.unwrap_or(id.len())]
    }

    /// The regular expression that captures it.
    pub fn pattern(self) -> String {
        match self {
            Self::Whole => "(.+)".to_owned(),
            Self::Word(s, 0) => format!("^([^{s}]*)"),
            Self::Word(s, number) => format!("^(?:[^{s}]*[{s}]){{0,{number}}}([^{s}]*)"),
            Self::Lead(s, count) => format!("^([^{s}]*(?:[{s}][^{s}]*){{0,{}}})", count - 1),
            Self::FirstNumber => r"^(\D*\d*)".to_owned(),
            Self::LastNumber => r"^(.*\d|.*)".to_owned(),
        }
    }
}
