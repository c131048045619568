//! What Python and R both do to turn a failure into an error of their own.

use std::any::Any;

use foldwise::{Error, ErrorKind};

/// The error for a panic, or for work that ended without a result.
pub fn defect(panic: Option<Box<dyn Any + Send>>) -> Error {
    let text = panic.as_ref().and_then(|panic| {
        panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str))
    });
    Error::new(format!("foldwise has a defect: {}", text.unwrap_or("it stopped")))
        .with_kind(ErrorKind::Defect)
        .cure("please report it")
}

/// The text that holds an error's mistake, over a line of carets that marks it.
pub fn underlined(error: &Error) -> Option<String> {
    let (text, span) = error.mistake()?;
    let width = |part: &str| part.chars().count();
    Some(format!(
        "{text}\n{}{}",
        " ".repeat(width(&text[..span.start])),
        "^".repeat(width(&text[span]).max(1))
    ))
}
