//! Self-contained HTML pages: no script, no request, and every user's text escaped.

mod cohort;
mod compare;
mod inspect;
mod leaks;
mod methods;
mod panels;
mod predictions;
mod run;
mod scores;
mod survival;
mod test_set;

use base64::prelude::{BASE64_STANDARD, Engine};
use foldwise::internal::{Spelling, Topic, Worded};
use foldwise::{Summary, Warning};
use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use self::compare::compared;
pub use self::inspect::inspected;
pub use self::leaks::leaks;
pub use self::run::run;
pub use self::test_set::{Frozen, test_set};
use crate::Input;
use crate::svg::Canvas;
use crate::terminal::screen::facts;
use crate::text::clipped;

/// No text on a page is longer than this, which bounds its size.
const LONGEST: usize = 4_000;
const LONGEST_NAME: usize = 200;

fn page(title: &str, body: Markup) -> String {
    let title = clipped(title, 200);
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                // Or a browser would ask for an icon.
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (title) }
                (body)
                footer { "Made by foldwise " (foldwise::VERSION) "." }
            }
        }
    }
    .into_string()
}

/// A user's name for something.
fn name(text: &str) -> String {
    clipped(text, LONGEST_NAME)
}

/// A message, with what is in backticks as code.
fn prose(text: &str) -> Markup {
    html! {
        @for (at, part) in clipped(text, LONGEST).split('`').enumerate() {
            @if at % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}

/// A heading and its parts side by side, unless there are none.
fn section(heading: &str, parts: impl IntoIterator<Item = Option<Markup>>) -> Markup {
    let parts: Vec<Markup> = parts.into_iter().flatten().collect();
    html! { @if !parts.is_empty() { h2 { (heading) } div.grid { @for part in parts { (part) } } } }
}

fn figure(title: &str, canvas: &Canvas, caption: &str) -> Markup {
    html! {
        figure {
            h3 { (title) }
            (PreEscaped(canvas.inline(title)))
            figcaption { (prose(caption)) " " (save_link(title, canvas)) }
        }
    }
}

fn save_link(title: &str, canvas: &Canvas) -> Markup {
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let file = words.chain(["figure"]).take(5).collect::<Vec<_>>().join("-").to_lowercase() + ".svg";
    let content = format!("data:image/svg+xml;base64,{}", BASE64_STANDARD.encode(canvas.file()));
    html! { a.save download=(file) href=(content) { "Save\u{a0}as\u{a0}SVG" } }
}

/// On a narrow screen, a long interval may break between its numbers, and only a long word within itself.
fn table_cell(text: &str) -> Markup {
    const LONGEST: usize = 12;
    let is_long = |word: &str| word.len() > LONGEST;
    let text = if text.split(' ').any(is_long) { text.replace('\u{a0}', " ") } else { text.to_owned() };
    html! { td.long[text.split(' ').any(is_long)] { (name(&text)) } }
}

fn table<const N: usize>(heads: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Markup {
    html! {
        table {
            thead { tr { @for head in heads { th scope="col" { (head) } } } }
            tbody { @for row in rows { tr { @for cell in row { (table_cell(&cell)) } } } }
        }
    }
}

/// What was read, the pipeline and the design.
fn study(summary: &Summary, input: Input<'_>) -> Markup {
    html! { dl { @for (label, text) in facts(summary, input) { dt { (label) } dd { (clipped(&text, LONGEST)) } } } }
}

fn warnings(warnings: &[Warning], spelling: Spelling) -> Markup {
    html! {
        h2 { "Warnings" }
        @if warnings.is_empty() { p.quiet { "None." } }
        @for warning in warnings {
            div.warning {
                p { strong { (warning.code.name()) } ": " (prose(&warning.message)) }
                @if let Ok(topic) = Topic::find(warning.code.name()) {
                    details {
                        summary { "Why it matters, and what to do" }
                        @for paragraph in topic.explanation.spelled(spelling).as_str().split("\n\n") { p { (prose(paragraph)) } }
                    }
                }
            }
        }
    }
}
