//! Keeps a spreadsheet from running users' text as a formula.

use std::borrow::Cow;

/// Text that already starts with apostrophes gets one more, so that the guard can be undone exactly.
fn needs_guard(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    bare.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && !matches!(bare, "+" | "-")
        && !bare.parse::<f64>().is_ok_and(f64::is_finite)
}

/// The text as it goes into a CSV file.
pub fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// The text that a cell stands for.
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_guarded_and_come_back() {
        for (text, written) in [
            ("=1+1", "'=1+1"),
            ("@x", "'@x"),
            ("'=x", "''=x"),
            ("-1.5", "-1.5"),
            ("-", "-"),
            ("'tis", "'tis"),
        ] {
            assert_eq!(guarded(text), written);
            assert_eq!(unguarded(written), text);
        }
    }
}
