//! Coded warnings. A warning reports; it never changes the pipeline.

mod about;
mod code;
mod finding;

use serde::{Deserialize, Serialize};

pub(crate) use self::about::About;
pub use self::code::Code;
pub(crate) use self::finding::{Cause, Finding, Solver, Unseen, gather};
use crate::message::{Message, Worded};

/// Something that a user should know before trusting a result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// The kind of warning.
    pub code: Code,
    /// What was seen, and what to do.
    pub message: String,
    /// The same, with its options as values.
    #[serde(skip)]
    source: Message,
}

impl Warning {
    /// A warning of this kind.
    #[doc(hidden)]
    pub fn new(code: Code, message: impl Into<Message>) -> Self {
        let source = message.into();
        Self { code, message: source.to_string(), source }
    }

    /// The message with `glue` for each space in an option that is meant to be pasted.
    pub(crate) fn glued(&self, glue: char) -> String {
        let options: Vec<_> = self.source.text_options().collect();
        let is_glued = |at: usize| options.iter().any(|option| option.contains(&at));
        self.message.char_indices().map(|(at, c)| if c == ' ' && is_glued(at) { glue } else { c }).collect()
    }
}

impl<'de> Deserialize<'de> for Warning {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Saved {
            code: String,
            message: String,
        }
        let saved = Saved::deserialize(deserializer)?;
        let code = Code::ALL.into_iter().find(|code| code.name() == saved.code);
        let unknown = || serde::de::Error::custom(format!("there is no warning {}", saved.code));
        Ok(Self::new(code.ok_or_else(unknown)?, saved.message))
    }
}

impl Worded for Warning {
    fn reword(&mut self, change: &dyn Fn(&mut Message)) {
        change(&mut self.source);
        self.message = self.source.to_string();
    }
}
