//! Dates in their usual spellings, with or without a time of day.

use std::sync::LazyLock;

use chrono::{Month, NaiveDate, NaiveTime, Timelike, Weekday};
use regex::Regex;

use crate::read::DateOrder;

const SECONDS_A_DAY: f64 = 86_400.0;
/// A two-digit year from this one on is in the 1900s, as POSIX has it.
pub(in crate::read) const CENTURY_PIVOT: u32 = 69;

static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) [T\s,]+ (?<hour>[0-9]{1,2}) : (?<minute>[0-5][0-9])
        (?: : (?<second>[0-6][0-9] (?:[.,][0-9]+)? ) )?
        \s* (?: (?<half>[ap]) \.?m\.? )? \s* (?:Z|UTC|GMT)?
        (?: (?<sign>[+-]) (?<zone_hour>[0-9]{2}) :? (?<zone_minute>[0-9]{2})? )? $";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A date with no separators: `20220425`, or SAS's `25APR2022`.
static COMPACT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) ^(?: ([0-9]{4}) ([0-9]{2}) ([0-9]{2}) | ([0-9]{1,2}) ([A-Za-z]{3}) ([0-9]{2,4}) )$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A date, and how it was written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::read) struct Date {
    /// Since the start of 1970, in UTC if the text has an offset.
    pub days: f64,
    pub has_time: bool,
    pub names_month: bool,
    /// The year that two digits were taken for.
    pub guessed_year: Option<u32>,
}

impl Date {
    /// Since the start of 1970. Days are not exact, and a whole hour must not become 59.9999 minutes.
    pub fn seconds(self) -> f64 {
        (self.days * 86_400_000.0).round() / 1_000.0
    }
}

/// `order` matters only where the text leaves it open, which a leading four-digit year does not.
pub(in crate::read) fn parse(text: &str, order: DateOrder) -> Option<Date> {
    iso(text).or_else(|| in_any_form(text, order))
}

/// A fast path for `2020-12-31` and `2020-12-31 23:59:59`, as databases, pandas and R write dates.
fn iso(text: &str) -> Option<Date> {
    const SHAPE: &str = "0000-00-00 00:00:00";
    let fits = |(byte, wanted): (u8, u8)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted };
    let has_time = text.len() == SHAPE.len();
    if !(has_time || text.len() == 10) || !text.bytes().zip(SHAPE.bytes()).all(fits) {
        return None;
    }
    let number =
        |start: usize| text.get(start..start + 2).and_then(|digits| digits.parse().ok()).unwrap_or(0);
    let days = days_since_1970(100 * number(0) + number(2), number(5), number(8))?;
    let seconds = NaiveTime::from_hms_opt(number(11), number(14), number(17))?.num_seconds_from_midnight();
    Some(Date {
        days: days + f64::from(seconds) / SECONDS_A_DAY,
        has_time,
        names_month: false,
        guessed_year: None,
    })
}

fn in_any_form(text: &str, order: DateOrder) -> Option<Date> {
    let (day, seconds) = without_clock(text)?;
    let date = calendar_day(day, order)?;
    Some(Date { days: date.days + seconds / SECONDS_A_DAY, has_time: day.len() < text.len(), ..date })
}

/// A date that has no column to show its order, unless it needs one.
pub(in crate::read) fn parse_alone(text: &str, order: Option<DateOrder>) -> Option<Date> {
    match [DateOrder::Dmy, DateOrder::Mdy].map(|usual| parse(text, order.unwrap_or(usual))) {
        [Some(day_first), Some(month_first)] => (day_first == month_first).then_some(day_first),
        [day_first, month_first] => day_first.or(month_first),
    }
}

/// The text before any time of day, and that time in seconds.
fn without_clock(text: &str) -> Option<(&str, f64)> {
    let Some(clock) = CLOCK.captures(text) else { return Some((text, 0.0)) };
    let part = |name| clock.name(name).map(|part| part.as_str().to_lowercase());
    let number = |name| part(name).and_then(|part| part.replace(',', ".").parse().ok()).unwrap_or(0.0);
    let hour = match (number("hour"), part("half").as_deref()) {
        (hour @ 1.0..=12.0, Some(half)) => hour % 12.0 + if half == "p" { 12.0 } else { 0.0 },
        (hour @ ..=24.0, None) => hour,
        _ => return None,
    };
    let zone = 60.0 * number("zone_hour") + number("zone_minute");
    let minutes =
        60.0 * hour + number("minute") + if part("sign").as_deref() == Some("-") { zone } else { -zone };
    Some((&text[..clock.get(0)?.start()], 60.0 * minutes + number("second")))
}

fn calendar_day(text: &str, order: DateOrder) -> Option<Date> {
    let mut words: Vec<&str> = text.split(|c: char| c.is_whitespace() || "-/.,".contains(c)).collect();
    if let [word] = words[..] {
        words = COMPACT.captures(word)?.iter().skip(1).flatten().map(|part| part.as_str()).collect();
    }
    let mut month = None;
    let mut numbers = Vec::new();
    let mut is_month_second = false;
    for word in words.into_iter().filter(|word| !word.is_empty() && word.parse::<Weekday>().is_err()) {
        match if word.eq_ignore_ascii_case("sept") { Ok(Month::September) } else { word.parse() } {
            Ok(name) if month.is_none() => {
                month = Some(name.number_from_month());
                is_month_second = numbers.len() == 1;
            }
            _ => numbers
                .push(["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word)),
        }
    }
    let names_month = month.is_some();
    let (year, month, day) = match (month, &numbers[..]) {
        (Some(month), &[year]) if year.len() == 4 => (year, month, "1"),
        (Some(month), &[year, day]) if year.len() == 4 => (year, month, day),
        (Some(month), &[year, day]) if order == DateOrder::Ymd && is_month_second && day.len() <= 2 => {
            (year, month, day)
        }
        (Some(month), &[day, year]) => (year, month, day),
        (None, &[year, month] | &[month, year]) if year.len() == 4 => (year, month.parse().ok()?, "1"),
        (None, &[first, second, third]) => match order {
            _ if first.len() == 4 => (first, second.parse().ok()?, third),
            DateOrder::Ymd => (first, second.parse().ok()?, third),
            DateOrder::Dmy => (third, second.parse().ok()?, first),
            DateOrder::Mdy => (third, first.parse().ok()?, second),
        },
        _ => return None,
    };
    let is_short = year.len() == 2;
    let year = match (year.parse::<u32>().ok()?, year.len()) {
        (year, 4) => year,
        (year, 2) => year + if year < CENTURY_PIVOT { 2000 } else { 1900 },
        _ => return None,
    };
    let days = days_since_1970(year, month, day.parse().ok()?)?;
    Some(Date { days, has_time: false, names_month, guessed_year: is_short.then_some(year) })
}

fn days_since_1970(year: u32, month: u32, day: u32) -> Option<f64> {
    let day = NaiveDate::from_ymd_opt(year as i32, month, day)?;
    Some((day - NaiveDate::from_ymd_opt(1970, 1, 1)?).num_days() as f64)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { cases: 2_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_fast_path_gives_the_plain_ones_date(text in "[0-9]{4}-[01][0-9]-[0-3][0-9]( [0-2][0-9]:[0-6][0-9]:[0-6][0-9])?") {
            for order in [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd] {
                prop_assert_eq!(parse(&text, order), in_any_form(&text, order));
            }
        }
    }
}
