//! What the reader tells the user: each guess that it made, and what it left out.

use std::fmt;

use foldwise::internal::Worded;
use foldwise::{Message, message};
use serde::{Serialize, Serializer};

/// One guess or remark. It displays and serializes as its text.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Note {
    /// What it is about.
    pub kind: NoteKind,
    /// What was done, and any option that overrules it.
    #[doc(hidden)]
    pub message: Message,
    /// For a guess, the same without that option.
    pub(super) guess: Option<Message>,
}

/// What a note is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoteKind {
    /// Which sheet of a workbook was read.
    Worksheet,
    /// Which matrix of an `.h5ad` file was read.
    Layer,
    /// The encoding of the text.
    Encoding,
    /// What separates the cells.
    Delimiter,
    /// Which line names the columns.
    Header,
    /// The decimal mark.
    DecimalMark,
    /// The order of day, month and year, or the century.
    DateOrder,
    /// Whether the samples are in rows or in columns.
    Orientation,
    /// Rows were taken as samples, though they are named like genes.
    GenesInRows,
    /// Where the ids came from, or that they repeat.
    Id,
    /// A column was taken as the id though its name does not say so, and so is not a feature.
    UnlikelyId,
    /// How the samples were matched to the sample sheet.
    Join,
    /// A guess about the sample sheet's own file.
    SampleSheet,
    /// How the features were named.
    FeatureNames,
    /// Rows or columns that were left out.
    LeftOut,
    /// Whether a marker such as `NA` was read as missing.
    MissingMarker,
    /// A column that resembles numbers was read as text.
    TextFeature,
    /// Labels or levels that differ only in spelling were merged, or kept apart.
    Spelling,
    /// The task, the positive class or the names of the classes.
    Target,
    /// Another option may suit the study better.
    Advice,
    /// Anything else that the user should know.
    Remark,
}

impl Note {
    /// A note of this kind.
    #[doc(hidden)]
    pub fn new(kind: NoteKind, message: impl Into<Message>) -> Self {
        Self { kind, message: message.into(), guess: None }
    }

    /// A guess, followed in brackets by the option that overrules it.
    pub(super) fn guess(kind: NoteKind, guess: impl Into<Message>, option: impl Into<Message>) -> Self {
        let guess = guess.into();
        Self { kind, message: message!("{} ({})", guess.clone(), option.into()), guess: Some(guess) }
    }

    /// Whether it is a guess that changes a feature or a label, or advice, and so deserves a warning.
    #[doc(hidden)]
    pub fn is_doubtful(&self) -> bool {
        use NoteKind::*;
        match self.kind {
            Worksheet | Layer | Encoding | DecimalMark | DateOrder | UnlikelyId | SampleSheet
            | MissingMarker | TextFeature | Spelling | Advice => true,
            Delimiter | Header | Orientation | GenesInRows | Id | Join | FeatureNames | LeftOut | Target
            | Remark => false,
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.message.as_str())
    }
}

impl Worded for Note {
    fn reword(&mut self, change: &dyn Fn(&mut Message)) {
        change(&mut self.message);
    }
}
