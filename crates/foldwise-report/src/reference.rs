//! The reference page, written from the registries.

use foldwise::internal::Topic;

/// Every step, model and warning, as Markdown.
pub fn reference(topics: &[Topic]) -> String {
    let mut page = "# Steps, models and warnings\n\n".to_owned();
    page += "<!-- Written by `foldwise explain --markdown`. Edit the source, not this page. -->\n";
    for kind in topics.chunk_by(|a, b| a.kind == b.kind) {
        page += &format!(
            "\n## {}\n\n| Name | Summary |\n|---|---|\n",
            crate::terminal::explain::heading(kind[0].kind)
        );
        page.extend(
            kind.iter().map(|topic| format!("| [`{0}`](#{0}) | {1} |\n", topic.name, cell(topic.summary))),
        );
        page.extend(kind.iter().map(section));
    }
    page
}

fn section(topic: &Topic) -> String {
    let mut text = format!("\n### {}\n\n{}.\n\n{}\n", topic.name, topic.summary, topic.explanation);
    if !topic.facts.is_empty() {
        text.push('\n');
        text.extend(topic.facts.iter().map(|(label, fact)| format!("- **{label}:** {fact}\n")));
    }
    if !topic.settings.is_empty() {
        text += "\n| Setting | Meaning |\n|---|---|\n";
        text.extend(topic.settings.iter().map(|(name, help)| format!("| `{name}` | {} |\n", cell(help))));
    }
    text
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}
