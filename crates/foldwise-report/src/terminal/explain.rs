//! The screens of `explain`.

use foldwise::internal::Topic;

use crate::text::{BOLD, wrapped};

/// `Steps` for `step`.
pub(crate) fn heading(kind: &str) -> String {
    format!("{}{}s", kind[..1].to_uppercase(), &kind[1..])
}

/// Every topic, a line each, under its kind.
pub fn topics(topics: &[Topic]) -> String {
    let mut screen = String::new();
    for kind in topics.chunk_by(|a, b| a.kind == b.kind) {
        screen += &format!("{BOLD}{}{BOLD:#}\n", heading(kind[0].kind));
        screen.extend(kind.iter().map(|topic| wrapped(&format!("  {:22}", topic.name), topic.summary, 24)));
        screen.push('\n');
    }
    screen + "`foldwise explain NAME` says more about each.\n"
}

/// One topic in full.
pub fn topic(topic: &Topic) -> String {
    let mut screen = wrapped(&format!("{BOLD}{}{BOLD:#} ({}): ", topic.name, topic.kind), topic.summary, 2);
    screen.extend(
        topic.explanation.as_str().split("\n\n").map(|paragraph| format!("\n{}", wrapped("", paragraph, 0))),
    );
    if !topic.facts.is_empty() {
        screen.push('\n');
        screen.extend(
            topic.facts.iter().map(|(label, fact)| wrapped(&format!("{BOLD}{label:11}{BOLD:#}"), fact, 11)),
        );
    }
    if !topic.settings.is_empty() {
        screen += &format!("\n{BOLD}Settings{BOLD:#}\n");
        screen.extend(topic.settings.iter().map(|(name, help)| wrapped(&format!("  {name:20}  "), help, 24)));
    }
    screen
}
