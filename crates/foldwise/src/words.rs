//! Wording shared by every message.

/// A user's text in backticks, cut short if it would swamp the message.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}

/// A count with thousands separators.
pub fn thousands(count: usize) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// `1 row`, `7,129 features`, `2 classes`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') || noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", thousands(count))
}

/// The first `most` names in backticks, and how many more there are.
pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>, most: usize) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(most).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), thousands(more)),
    }
}

/// `a`, `a and b`, or `a, b and c`, with any `conjunction`.
pub fn in_a_series(mut items: Vec<String>, conjunction: &str) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

/// The shortest text that reads back as exactly this number.
pub fn exact(value: f64) -> String {
    if value == 0.0 || (1e-5..1e16).contains(&value.abs()) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}

/// A number to four significant digits.
pub fn rounded(value: f64) -> String {
    exact(format!("{value:.3e}").parse().unwrap_or(value))
}

/// A share as a percentage, to about two digits.
pub fn percent(share: f64) -> String {
    format!("{:.*}%", usize::from(share > 0.0 && share < 0.095), 100.0 * share)
}

/// Text as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    match !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c)) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

/// A number of bytes in the largest unit that it fills.
pub fn bytes(count: f64) -> String {
    let units = [("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)];
    match units.into_iter().find(|&(_, size)| count >= size) {
        Some((unit, size)) => format!("{:.1} {unit}", count / size),
        None => format!("{count} bytes"),
    }
}

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The comparison is quadratic in length, and a name this long is no slip.
    const LONGEST: usize = 200;
    let typed = typed.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| typed.len().max(candidate.len()) <= LONGEST)
        .map(|candidate| (strsim::jaro_winkler(&typed, &candidate.to_lowercase()), candidate))
        .filter(|&(likeness, _)| likeness >= 0.75)
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, candidate)| candidate)
}

/// The cure for an unknown name: the nearest valid one, or else some of those that exist.
pub fn suggest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str> + Clone) -> String {
    match nearest(typed, candidates.clone()) {
        Some(name) => format!("did you mean {}?", quoted(name)),
        None => format!("choose from {}", listed(candidates, 12)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_and_lists_read_well() {
        assert_eq!(counted(1, "row"), "1 row");
        assert_eq!(counted(1_234_567, "class"), "1,234,567 classes");
        assert_eq!(listed(["a", "b", "c"], 2), "`a`, `b` and 1 more");
        assert_eq!([exact(0.1), exact(2.0), exact(1e300), rounded(1815.68)], ["0.1", "2", "1e300", "1816"]);
    }
}
