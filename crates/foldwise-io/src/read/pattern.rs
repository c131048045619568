//! A user's regular expression, which picks a part of each id or label.

use foldwise::internal::words::quoted;
use foldwise::{Error, Result};
use regex::Regex;

pub(super) const EXAMPLE: &str = r"as in '(S\d+)_'";

#[derive(Debug, Clone)]
pub(super) struct Pattern(Regex);

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self> {
        Regex::new(pattern).map(Self).map_err(|error| {
            let error = error.to_string();
            let reason = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::new(format!("{} is not a valid pattern: {reason}", quoted(pattern)))
                .cure(format!("write a regular expression, {EXAMPLE}"))
        })
    }

    /// The first capture, or the whole match if the pattern has no brackets.
    pub fn capture<'a>(&self, text: &'a str) -> Option<&'a str> {
        let captures = self.0.captures(text)?;
        Some(captures.get(captures.len().min(2) - 1)?.as_str())
    }
}
