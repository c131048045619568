//! The one error type: what went wrong, where, and what to do about it.

use std::fmt;
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::message::{Message, Worded, joined};

/// The result of anything that can meet bad input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A problem with the input or the request, with its place and its cure.
#[derive(Debug, Clone)]
pub struct Error(Box<PackedError>);

/// What a program may want to treat apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The data or the options are at fault.
    Invalid,
    /// The work would pass the memory limit.
    OutOfMemory,
    /// The system could not read or write a file.
    Io,
    /// foldwise itself is at fault.
    Defect,
}

/// An error's content, which can pass between processes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PackedError {
    kind: ErrorKind,
    /// The places, outermost first, and then the problem.
    message: Message,
    cure: Option<Message>,
    mistake: Option<(String, Range<usize>)>,
    quote: Vec<String>,
    #[serde(skip)]
    is_for_now: bool,
    #[serde(skip)]
    source: Option<Source>,
}

type Source = Arc<AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>>;

impl Error {
    /// States a problem, of the kind [`ErrorKind::Invalid`].
    #[doc(hidden)]
    pub fn new(problem: impl Into<Message>) -> Self {
        Self(Box::new(PackedError {
            kind: ErrorKind::Invalid,
            message: problem.into(),
            cure: None,
            mistake: None,
            quote: Vec::new(),
            is_for_now: false,
            source: None,
        }))
    }

    /// Gives it another kind.
    #[doc(hidden)]
    #[must_use]
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Says what to do about it.
    #[doc(hidden)]
    #[must_use]
    pub fn cure(mut self, cure: impl Into<Message>) -> Self {
        self.0.cure = Some(cure.into());
        self
    }

    /// Names a place, such as a file or a fold, that encloses those named so far.
    #[doc(hidden)]
    #[must_use]
    pub fn at(mut self, place: impl Into<Message>) -> Self {
        self.0.message = joined([place.into(), self.0.message], ": ");
        self
    }

    /// Attaches lines that another program printed.
    #[doc(hidden)]
    #[must_use]
    pub fn quoting(mut self, lines: Vec<String>) -> Self {
        self.0.quote = lines;
        self
    }

    /// Points at the bytes of `text` that are at fault.
    pub(crate) fn underline(mut self, text: &str, span: Range<usize>) -> Self {
        self.0.mistake = Some((text.to_owned(), span));
        self
    }

    /// Adds a sentence after the cure, if there is one.
    pub(crate) fn with_hint(mut self, hint: Message) -> Self {
        if let Some(cure) = self.0.cure.take() {
            let separator = if cure.as_str().ends_with('?') { " " } else { ". " };
            self.0.cure = Some(joined([cure, hint], separator));
        }
        self
    }

    /// Attaches the error that other code raised.
    pub(crate) fn caused_by(mut self, source: Box<dyn std::error::Error + Send + Sync>) -> Self {
        self.0.source = Some(Arc::new(AssertUnwindSafe(source)));
        self
    }

    /// Marks a lack of memory that other work may be causing.
    pub(crate) fn for_now(mut self) -> Self {
        self.0.is_for_now = true;
        self
    }

    /// Whether the same work may succeed with less running beside it.
    pub(crate) fn is_for_now(&self) -> bool {
        self.0.is_for_now
    }

    /// Its kind.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The place and the problem, without the cure.
    pub fn message(&self) -> String {
        self.0.message.to_string()
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.0.cure.as_ref().map(Message::as_str)
    }

    /// The text at fault and the bytes of it to underline.
    pub fn mistake(&self) -> Option<(&str, Range<usize>)> {
        self.0.mistake.as_ref().map(|(text, span)| (text.as_str(), span.clone()))
    }

    /// The lines that another program printed, if it failed.
    #[doc(hidden)]
    pub fn quote(&self) -> &[String] {
        &self.0.quote
    }
}

/// The place and the problem, for a message that passes an error on.
impl From<Error> for Message {
    fn from(error: Error) -> Self {
        error.0.message
    }
}

impl From<Error> for PackedError {
    fn from(error: Error) -> Self {
        *error.0
    }
}

impl PackedError {
    pub fn into_error(self) -> Error {
        Error(Box::new(self))
    }
}

impl Worded for Error {
    fn reword(&mut self, change: &dyn Fn(&mut Message)) {
        change(&mut self.0.message);
        self.0.cure.iter_mut().for_each(change);
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.message.as_str())?;
        self.help().map_or(Ok(()), |cure| write!(f, "; {cure}"))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.0.source.as_ref()?.0)
    }
}
