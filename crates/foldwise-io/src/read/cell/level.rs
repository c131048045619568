//! The one spelling of a value that is a level or an id, by whichever route it came.
//!
//! Tools spell one value differently: pandas writes the code 3 as `3.0` once its column has a gap, and a
//! date as `2020-03-04 00:00:00`. Each cell is judged alone, so no held-out cell can rename a level.

use std::borrow::Cow;

use chrono::{DateTime, NaiveDateTime, NaiveTime};
use foldwise::internal::words::exact;
use foldwise::internal::{Correction, Rules};

/// The number that was typed before a float32 held it: 0.1 for 0.10000000149011612. Any other is unchanged.
pub(in crate::read) fn as_typed(value: f64) -> f64 {
    let narrow = value as f32;
    if f64::from(narrow) != value || value.fract() == 0.0 {
        return value;
    }
    narrow.to_string().parse().unwrap_or(value)
}

/// The spelling of tidy text. Codes such as `020` and `250.10` are not how a program writes a number, and stay.
pub fn name(text: &str) -> Cow<'_, str> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit()) {
        return text.into();
    }
    let respelled =
        if text.contains(':') { seconds(text).map(exact).or_else(|| moment(text)) } else { number(text) };
    respelled.map_or(text.into(), Cow::Owned)
}

/// The same for each id, under these rules.
pub(in crate::read) fn names(mut ids: Vec<String>, rules: Rules) -> Vec<String> {
    for id in ids.iter_mut().filter(|_| rules.has(Correction::Values)) {
        if let Cow::Owned(respelled) = name(id) {
            *id = respelled;
        }
    }
    ids
}

/// A float as Python, Java or Rust writes it.
fn number(text: &str) -> Option<String> {
    let value: f64 = text.contains('.').then(|| text.parse().ok())??;
    let is_shortest = text == exact(value) || (value.abs() < 1e15 && text == format!("{value:?}"));
    is_shortest.then(|| exact(as_typed(value) + 0.0))
}

/// An ISO date with a time of day, or such a time alone. One with a zone is given in UTC.
fn moment(text: &str) -> Option<String> {
    // chrono would also take `1:2:3`, which is more likely a ratio.
    if text.as_bytes().get(2) == Some(&b':') && text.as_bytes().get(5) == Some(&b':') && text.len() >= 8 {
        return Some(NaiveTime::parse_from_str(text, "%H:%M:%S%.f").ok()?.to_string());
    }
    let (day, time) = text.split_once([' ', 'T']).filter(|(day, _)| day.len() == 10)?;
    let text = format!("{day}T{time}");
    let Ok(local) = text.parse::<NaiveDateTime>() else {
        let zoned = DateTime::parse_from_str(&text, "%Y-%m-%dT%H:%M:%S%.f%#z").ok()?;
        return Some(format!("{:?}Z", zoned.naive_utc()));
    };
    Some(if local.time() == NaiveTime::MIN { local.date().to_string() } else { format!("{local:?}") })
}

/// Other usual spellings of a level, for a database, which cannot apply [`name`].
pub(crate) fn spellings(level: &str) -> Vec<String> {
    let spaced = level.replacen('T', " ", 1);
    let zoned =
        spaced.strip_suffix('Z').into_iter().flat_map(|utc| [format!("{utc}+00"), format!("{utc}+00:00")]);
    let mut all: Vec<String> = zoned.collect();
    all.extend([format!("{level}.0"), format!("{level} 00:00:00"), format!("{level}T00:00:00"), spaced]);
    all.retain(|spelling| spelling != level && name(spelling) == level);
    all
}

/// The seconds in a duration as pandas writes one: `1 days 02:00:00`, or `-1 days +23:00:00`.
pub(in crate::read) fn seconds(text: &str) -> Option<f64> {
    let (days, time) = text.split_once(" days ")?;
    let time = NaiveTime::parse_from_str(time.trim_start_matches('+'), "%H:%M:%S%.f").ok()?;
    let nanoseconds = i128::from(days.parse::<i32>().ok()?) * 86_400_000_000_000
        + i128::from((time - NaiveTime::MIN).num_nanoseconds()?);
    format!("{nanoseconds}e-9").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_programs_write_has_one_spelling_and_codes_keep_theirs() {
        for (text, level) in [
            ("3.0", "3"),
            ("-0.0", "0"),
            ("0.10000000149011612", "0.1"),
            ("2020-03-04 00:00:00", "2020-03-04"),
            ("2020-03-04 13:05:09.500000", "2020-03-04T13:05:09.500"),
            ("2020-03-04 09:00:00+09:00", "2020-03-04T00:00:00Z"),
            ("2020-03-04T00:00:00.000000+0000", "2020-03-04T00:00:00Z"),
            ("13:05:09.000000000", "13:05:09"),
        ] {
            assert_eq!([name(text), name(level)], [level, level], "{text}");
        }
        for code in
            ["020", "03.0", "250.10", "3.00", "1e3", "1.2.0", "1:2:3", "10:30", "9007199254740993.0", "3.0a"]
        {
            assert_eq!(name(code), code);
        }
    }

    #[test]
    fn a_duration_is_seconds() {
        let texts = ["1 days 02:00:00", "-1 days +23:00:00", "0 days 00:00:01.500000", "3 days"];
        assert_eq!(texts.map(seconds), [Some(93_600.0), Some(-3_600.0), Some(1.5), None]);
    }
}
