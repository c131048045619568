//! The one error type: what went wrong, where, and what to do about it.

use std::fmt;
use std::ops::Range;

/// The result of anything that can meet bad input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A problem with the input or the request, with its place and its cure.
#[derive(Debug, Clone)]
pub struct Error(Box<Parts>);

#[derive(Debug, Clone)]
struct Parts {
    /// Outermost first: a file, a fold, a step.
    places: Vec<String>,
    problem: String,
    cure: Option<String>,
    mistake: Option<(String, Range<usize>)>,
    quote: Vec<String>,
    lacks_memory: bool,
}

impl Error {
    /// States a problem.
    #[doc(hidden)]
    pub fn new(problem: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            places: Vec::new(),
            problem: problem.into(),
            cure: None,
            mistake: None,
            quote: Vec::new(),
            lacks_memory: false,
        }))
    }

    /// Says what to do about it.
    #[doc(hidden)]
    #[must_use]
    pub fn cure(mut self, cure: impl Into<String>) -> Self {
        self.0.cure = Some(cure.into());
        self
    }

    /// Names a place that encloses those named so far.
    #[doc(hidden)]
    #[must_use]
    pub fn at(mut self, place: impl Into<String>) -> Self {
        self.0.places.insert(0, place.into());
        self
    }

    /// Points at the bytes of `text` that are at fault.
    #[doc(hidden)]
    #[must_use]
    pub fn underline(mut self, text: &str, span: Range<usize>) -> Self {
        self.0.mistake = Some((text.to_owned(), span));
        self
    }

    /// Attaches lines that another program printed.
    #[doc(hidden)]
    #[must_use]
    pub fn quoting(mut self, lines: Vec<String>) -> Self {
        self.0.quote = lines;
        self
    }

    /// Marks it as one that more memory would cure.
    #[doc(hidden)]
    #[must_use]
    pub fn for_lack_of_memory(mut self) -> Self {
        self.0.lacks_memory = true;
        self
    }

    /// Whether it is such a one.
    #[doc(hidden)]
    pub fn lacks_memory(&self) -> bool {
        self.0.lacks_memory
    }

    /// Those lines.
    #[doc(hidden)]
    pub fn quote(&self) -> &[String] {
        &self.0.quote
    }

    /// The place and the problem, without the cure.
    pub fn message(&self) -> String {
        self.0.places.iter().chain([&self.0.problem]).map(String::as_str).collect::<Vec<_>>().join(": ")
    }

    /// What to do about it.
    pub fn help(&self) -> Option<&str> {
        self.0.cure.as_deref()
    }

    /// The text at fault and the bytes of it to underline.
    pub fn mistake(&self) -> Option<(&str, Range<usize>)> {
        self.0.mistake.as_ref().map(|(text, span)| (text.as_str(), span.clone()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message())?;
        self.help().map_or(Ok(()), |cure| write!(f, "; {cure}"))
    }
}

impl std::error::Error for Error {}
