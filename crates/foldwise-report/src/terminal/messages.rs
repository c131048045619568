//! Notes, warnings and errors.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use anstyle::AnsiColor;
use foldwise::internal::words::counted;
use foldwise::internal::{Key, Spelling, glued};
use foldwise::{Error, Warning};

use crate::text::{BOLD, WIDTH, clipped, harmless, option, wrapped};

/// Stands for a space at which no line may break, since a quoted name that is broken cannot be pasted.
const GLUE: char = '\u{e000}';

/// Each note, on a line of its own.
pub fn notes(notes: &[impl ToString]) -> String {
    notes.iter().map(|note| wrapped(&format!("{BOLD}note{BOLD:#}: "), &note.to_string(), 2)).collect()
}

/// The warnings in at most `lines` lines. If they do not fit, the least serious are cut to a line
/// each, and then to their codes.
pub fn warnings(warnings: &[Warning], lines: usize, spelling: Spelling) -> String {
    let style = AnsiColor::Yellow.on_default().bold();
    let lead = |warning: &Warning| format!("{style}warning[{}]{style:#}: ", warning.code.name());
    let block = |warning: &Warning| wrapped(&lead(warning), &glued(warning, GLUE), 2).replace(GLUE, " ");
    let mut blocks: Vec<String> = warnings.iter().map(block).collect();
    let height = |blocks: &[String]| blocks.iter().map(|block| block.lines().count()).sum::<usize>();
    let rest = format!(" (see {})", option(Key::Json, spelling));
    for (position, warning) in warnings.iter().enumerate().rev() {
        if height(&blocks) > lines {
            let room = WIDTH - "warning[]: ".len() - warning.code.name().len() - rest.len();
            blocks[position] = format!("{}{}{rest}\n", lead(warning), clipped(&warning.message, room));
        }
    }
    if blocks.len() > lines.max(1) {
        blocks.truncate(lines.max(1) - 1);
        let rest: Vec<_> = warnings[blocks.len()..].iter().map(|warning| warning.code.name()).collect();
        blocks.push(
            clipped(
                &format!(
                    "{} in {}: {}",
                    counted(rest.len(), "more warning"),
                    option(Key::Json, spelling),
                    rest.join(", ")
                ),
                WIDTH,
            ) + "\n",
        );
    }
    blocks.concat()
}

/// An error with its cure, and any mistake in a pipeline underlined.
pub fn error(error: &Error) -> String {
    let (message, help) = (harmless(&error.message()), error.help().map(harmless));
    let Some((text, span)) = error.mistake() else {
        let style = AnsiColor::BrightRed.on_default().bold();
        let help = help.map_or(String::new(), |help| format!("{BOLD}help{BOLD:#}: {help}\n"));
        let quote: String =
            error.quote().iter().map(|line| format!("  | {}\n", clipped(line, 2 * WIDTH))).collect();
        return format!("{style}error{style:#}: {message}\n{quote}{help}");
    };
    let text = harmless(text);
    let snippet = Snippet::source(&text).annotation(AnnotationKind::Primary.span(span));
    let report = Level::ERROR
        .primary_title(&message)
        .element(snippet)
        .elements(help.map(|help| Level::HELP.message(help)));
    Renderer::styled().term_width(WIDTH).render(&[report]) + "\n"
}
