//! Numbers as people write them: `1,234.5`, `1.234,5`, `12%`, `$5`, `−3` and `(3)`.

use crate::read::Decimal;

const LONGEST: usize = 64;
const MINUSES: [char; 3] = ['-', '\u{2212}', '\u{2013}'];
const SPACES: [char; 4] = [' ', '\u{a0}', '\u{2009}', '\u{202f}'];
const APOSTROPHES: [char; 2] = ['\'', '\u{2019}'];
const CURRENCY_CODES: [&str; 5] = ["USD", "EUR", "GBP", "CHF", "JPY"];

/// The number that trimmed text stands for, if it is one with this decimal mark.
pub(in crate::read) fn parse(text: &str, decimal: Decimal) -> Option<f64> {
    if text.len() > LONGEST || !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let (is_negative, text) = unsigned(text);
    let (is_percent, text) = text.strip_suffix('%').map_or((false, text), |rest| (true, rest.trim_end()));
    let (digits, exponent) = match text.split_once(['e', 'E']) {
        Some((digits, exponent)) => (digits, exponent.replace(MINUSES, "-").parse::<i16>().ok()?),
        None => (text, 0),
    };
    let (mark, separator) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = match digits.split_once(mark) {
        Some((whole, fraction)) if are_digits(fraction) => (whole, fraction),
        Some(_) => return None,
        None => (digits, ""),
    };
    if digits.is_empty() || !(whole.is_empty() || are_digits(whole) || is_grouped(whole, separator)) {
        return None;
    }
    // A percentage moves the exponent, since dividing by 100 would round a second time.
    let exponent = i32::from(exponent) - if is_percent { 2 } else { 0 } - fraction.len() as i32;
    let digits: String = whole.chars().filter(char::is_ascii_digit).collect();
    let value: f64 = fast_float2::parse(format!("{digits}{fraction}e{exponent}")).ok()?;
    Some(if is_negative { -value } else { value })
}

/// Whether the number is negative, and its text without the sign and any currency.
fn unsigned(text: &str) -> (bool, &str) {
    fn signed(text: &str) -> Option<(bool, &str)> {
        let brackets = || text.strip_prefix('(')?.strip_suffix(')');
        let negative = text.strip_prefix(MINUSES).or_else(brackets).or_else(|| text.strip_suffix('-'));
        negative.map(|rest| (true, rest.trim())).or_else(|| Some((false, text.strip_prefix('+')?)))
    }
    // The sign may stand outside the currency or inside it: -$5 or $-5.
    match signed(text) {
        Some((is_negative, rest)) => (is_negative, without_currency(rest)),
        None => signed(without_currency(text)).unwrap_or((false, without_currency(text))),
    }
}

fn without_currency(text: &str) -> &str {
    let is_sign = |c: char| matches!(c, '$' | '£' | '¥' | '\u{20a0}'..='\u{20c0}');
    // A code needs its space, as `EUR1` is more likely a name.
    let without_code = |code: &&str| {
        let before = text.strip_prefix(code).and_then(|rest| rest.strip_prefix(SPACES));
        before.or_else(|| text.strip_suffix(code)?.strip_suffix(SPACES))
    };
    let rest = text.strip_prefix(is_sign).or_else(|| text.strip_suffix(is_sign));
    rest.or_else(|| CURRENCY_CODES.iter().find_map(without_code)).map_or(text, str::trim)
}

fn are_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether digits are in groups of three, or in India's `12,34,567`, with one separator throughout.
fn is_grouped(whole: &str, separator: char) -> bool {
    let is_separator = |c: &char| *c == separator || SPACES.contains(c) || APOSTROPHES.contains(c);
    let Some(separator) = whole.chars().find(is_separator) else { return false };
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = &groups[..] else { return false };
    let are_of = |size: usize| first.len() <= size && middle.iter().all(|group| group.len() == size);
    groups.iter().all(|group| are_digits(group))
        && !first.starts_with('0')
        && last.len() == 3
        && (are_of(3) || (separator == ',' && are_of(2)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_its_value_under_each_mark() {
        for (text, point, comma) in [
            ("1,234.5", Some(1234.5), None),
            ("1.234,5", None, Some(1234.5)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("0,234", None, Some(0.234)),
            ("1234,567", None, Some(1234.567)),
            ("12,34,567", Some(1_234_567.0), None),
            ("1\u{202f}234,5", None, Some(1234.5)),
            ("CHF 1'234.50", Some(1234.5), None),
            ("7.3%", Some(0.073), None),
            ("-12 %", Some(-0.12), Some(-0.12)),
            ("\u{2212}1,5e\u{2212}3", None, Some(-0.0015)),
            ("-$5", Some(-5.0), Some(-5.0)),
            ("$-5", Some(-5.0), Some(-5.0)),
            ("($1,200.00)", Some(-1200.0), None),
            ("2,25- €", None, Some(-2.25)),
        ] {
            assert_eq!([parse(text, Decimal::Point), parse(text, Decimal::Comma)], [point, comma], "{text}");
        }
    }

    #[test]
    fn near_misses_are_not_numbers() {
        for text in [
            "1.2.3",
            "<0.01",
            "1,23,4",
            "1 2",
            "1,",
            "--5",
            "-5-",
            "5-6",
            "e5",
            "EUR1",
            "1,234 567.5",
            "01.02.2020",
        ] {
            assert_eq!([parse(text, Decimal::Point), parse(text, Decimal::Comma)], [None, None], "{text}");
        }
    }
}
