//! Fitting text, the user's included, safely on a line.

use anstyle::Style;
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

pub const WIDTH: usize = 100;
pub const BOLD: Style = Style::new().bold();

/// The text with each character that could steer a terminal replaced. Byte offsets do not move.
pub fn harmless(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .flat_map(|c| {
            std::iter::repeat_n(if steers(c) { ' ' } else { c }, if steers(c) { c.len_utf8() } else { 1 })
        })
        .collect()
}

/// The text on one line of at most `width` columns, with an ellipsis if it is cut.
pub fn clipped(text: &str, width: usize) -> String {
    let text = harmless(text);
    if display_width(&text) <= width {
        return text;
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += display_width(c.encode_utf8(&mut [0; 4]));
        used < width
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// The text wrapped after `lead`, with later lines indented. It ends in a line break.
pub fn wrapped(lead: &str, text: &str, indent: usize) -> String {
    let indent = " ".repeat(indent);
    let options = Options::new(WIDTH)
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(&harmless(text), options) + "\n"
}
