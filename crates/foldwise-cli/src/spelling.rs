//! Options as the command writes them.

use foldwise::internal::words::shell_word;
use foldwise::internal::{Argument, Mention};

/// An option as a flag, ready to be pasted into a shell.
pub fn as_flag(mention: &Mention) -> String {
    match &mention.value {
        None => format!("--{}", mention.key),
        Some(Argument::Number(number)) => format!("--{} {number}", mention.key),
        // Apart from its flag, such a value would be read as another flag.
        Some(Argument::Text(text)) if text.len() > 1 && text.starts_with('-') => {
            format!("--{}={}", mention.key, shell_word(text))
        }
        Some(Argument::Text(text)) => format!("--{} {}", mention.key, shell_word(text)),
    }
}
