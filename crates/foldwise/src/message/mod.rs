//! Messages that name options as values, so that each face can spell them in its own way.

mod key;

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use self::key::{Argument, Key, Mention, Spelling, as_key};

/// Text for a user, which may name options. It displays them as keys of `study.toml`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    text: String,
    /// In order, each with the bytes of `text` that spell it.
    mentions: Vec<(Range<usize>, Mention)>,
}

impl Message {
    /// The text.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The bytes of the text that spell each option with a value of text.
    pub(crate) fn text_options(&self) -> impl Iterator<Item = Range<usize>> {
        let has_text = |mention: &Mention| matches!(mention.value, Some(Argument::Text(_)));
        self.mentions.iter().filter(move |(_, mention)| has_text(mention)).map(|(span, _)| span.clone())
    }

    fn push(&mut self, part: Self) {
        let offset = self.text.len();
        for (span, mention) in part.mentions {
            self.mentions.push((span.start + offset..span.end + offset, mention));
        }
        self.text.push_str(&part.text);
    }

    /// Writes each option again, after `change` has had the chance to make it another.
    fn respell(&mut self, change: &dyn Fn(Key) -> Key, spelling: Spelling) {
        let mut text = String::new();
        let mut copied = 0;
        for (span, mention) in &mut self.mentions {
            mention.key = change(mention.key);
            text.push_str(&self.text[copied..span.start]);
            copied = span.end;
            let start = text.len();
            text.push_str(&spelling(mention));
            *span = start..text.len();
        }
        text.push_str(&self.text[copied..]);
        self.text = text;
    }
}

/// Builds a [`Message`] as `format!` builds a string, but only from `{}` and anything that converts to one.
// An exported macro can live only at the root, so it is hidden there instead of lying in `internal`.
#[doc(hidden)]
#[macro_export]
macro_rules! message {
    ($template:literal $(, $part:expr)* $(,)?) => {{
        const PARTS: usize = <[&str]>::len(&[$(stringify!($part)),*]);
        const { assert!($crate::internal::placeholders($template) == PARTS, "each part needs one placeholder") };
        $crate::internal::fill($template, [$($crate::Message::from($part)),*])
    }};
}

/// Counts opening braces, so that a named placeholder, which `message!` cannot fill, does not compile.
pub const fn placeholders(template: &str) -> usize {
    let mut rest = template.as_bytes();
    let mut count = 0;
    while let [first, tail @ ..] = rest {
        if *first == b'{' {
            assert!(matches!(tail, [b'}', ..]), "a placeholder must be empty");
            count += 1;
        }
        rest = tail;
    }
    count
}

/// The template with each `{}` replaced by a part.
pub fn fill<const N: usize>(template: &'static str, parts: [Message; N]) -> Message {
    let mut message = Message::default();
    let mut parts = parts.into_iter();
    for text in template.split("{}") {
        message.text.push_str(text);
        message.push(parts.next().unwrap_or_default());
    }
    message
}

/// The messages one after another, with `separator` between them.
pub fn joined(messages: impl IntoIterator<Item = impl Into<Message>>, separator: &str) -> Message {
    let mut all = Message::default();
    for (position, message) in messages.into_iter().enumerate() {
        if position > 0 {
            all.text.push_str(separator);
        }
        all.push(message.into());
    }
    all
}

/// Options that are to be pasted as one.
pub(crate) fn together(options: impl IntoIterator<Item = Mention>) -> Message {
    let mut options = Vec::from_iter(options);
    options.iter_mut().rev().skip(1).for_each(|option| option.has_next = true);
    joined(options, " ")
}

/// Anything that holds messages.
pub trait Worded {
    /// Applies `change` to each of them.
    fn reword(&mut self, change: &dyn Fn(&mut Message));

    /// Writes every option as a face does.
    fn spell(&mut self, spelling: Spelling) {
        self.reword(&|message| message.respell(&|key| key, spelling));
    }

    /// Names other options instead, as when a table's options have twins for its sample sheet.
    fn rename(&mut self, change: &dyn Fn(Key) -> Key) {
        self.reword(&|message| message.respell(change, as_key));
    }

    /// [`Self::spell`], by value.
    #[must_use]
    fn spelled(mut self, spelling: Spelling) -> Self
    where
        Self: Sized,
    {
        self.spell(spelling);
        self
    }
}

impl Worded for Message {
    fn reword(&mut self, change: &dyn Fn(&mut Message)) {
        change(self);
    }
}

impl<T: Worded> Worded for Vec<T> {
    fn reword(&mut self, change: &dyn Fn(&mut Message)) {
        self.iter_mut().for_each(|item| item.reword(change));
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, mentions: Vec::new() }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<&String> for Message {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl From<usize> for Message {
    fn from(number: usize) -> Self {
        number.to_string().into()
    }
}

impl From<Mention> for Message {
    fn from(mention: Mention) -> Self {
        let text = as_key(&mention);
        Self { mentions: vec![(0..text.len(), mention)], text }
    }
}

impl From<Key> for Message {
    fn from(key: Key) -> Self {
        Mention { key, value: None, has_next: false }.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shouted(mention: &Mention) -> String {
        mention.key.to_string().to_uppercase() + if mention.has_next { "," } else { "" }
    }

    #[test]
    fn options_are_spelled_as_keys_until_a_face_spells_them() {
        let message = message!("give {} or {}, for {} rows", Key::InnerFolds.set(2), Key::Id.set("a b"), 7);
        assert_eq!(message.as_str(), "give `inner-folds = 2` or `id = \"a b\"`, for 7 rows");
        assert_eq!(message.clone().spelled(shouted).as_str(), "give INNER-FOLDS or ID, for 7 rows");
        assert_eq!(message.clone().spelled(shouted).spelled(as_key), message);
    }

    #[test]
    fn a_users_text_is_never_taken_for_an_option_or_a_placeholder() {
        let inner = message!("é {} {}", "`drop` {}", Key::Drop);
        let outer = joined([inner, message!("{}", Key::Sheet)], "; ");
        assert_eq!(outer.spelled(shouted).as_str(), "é `drop` {} DROP; SHEET");
    }

    #[test]
    fn options_that_go_together_are_separated_as_their_face_needs() {
        let options = || message!("give {}", together([Key::Group.set("a"), Key::Folds.set(3)]));
        assert_eq!(options().spelled(shouted).as_str(), "give GROUP, FOLDS");
        assert_eq!(options().spelled(|mention| format!("/{}", mention.key)).as_str(), "give /group /folds");
        assert_eq!(message!("{} {}", Key::Group, Key::Folds).spelled(shouted).as_str(), "GROUP FOLDS");
    }

    #[test]
    fn an_option_can_be_renamed() {
        let mut message = message!("give {} and {}", Key::Sheet, Key::Na);
        message.rename(&|key| if key == Key::Sheet { Key::SamplesSheet } else { key });
        assert_eq!(message.as_str(), "give `samples-sheet` and `na`");
    }
}
