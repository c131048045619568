//! The values of options. Each is read from its text, so `5` and `"5"` mean the same in every face.

use std::fmt::Display;
use std::str::FromStr;

use foldwise::internal::Key;
use foldwise::internal::words::quoted;
use foldwise::{Error, ThresholdRule, message};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use toml::Value;

/// How many folds to make.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Folds {
    /// One for each row, or for each group.
    #[serde(rename = "loo")]
    LeaveOneOut,
    /// This many.
    #[serde(untagged)]
    Count(usize),
}

impl FromStr for Folds {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.eq_ignore_ascii_case("loo") {
            return Ok(Self::LeaveOneOut);
        }
        text.parse().map(Self::Count).map_err(|_| not_a_count(text).cure("give a whole number, or loo"))
    }
}

fn not_a_count(text: &str) -> Error {
    Error::new(format!("{} is not a number of folds", quoted(text)))
}

/// Which folds tune a pipeline inside each training set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum InnerFolds {
    /// The other outer folds, so that tuning holds out whole sites if the design does.
    #[serde(rename = "outer")]
    Outer,
    /// This many, drawn afresh.
    #[serde(untagged)]
    Count(usize),
}

impl FromStr for InnerFolds {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.eq_ignore_ascii_case("outer") {
            return Ok(Self::Outer);
        }
        text.parse().map(Self::Count).map_err(|_| not_a_count(text).cure("give a whole number, or outer"))
    }
}

/// Where two classes are split.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Threshold {
    /// At this probability of the positive class.
    Fixed(f64),
    /// Where this rule does best on each training set's inner folds.
    Learned(ThresholdRule),
}

impl FromStr for Threshold {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self::Fixed).or_else(|_| text.parse().map(Self::Learned))
    }
}

/// A threshold's probability, for predictions that are to be scored as they are.
pub fn fixed_threshold(threshold: Threshold) -> foldwise::Result<f64> {
    match threshold {
        Threshold::Fixed(probability) => Ok(probability),
        Threshold::Learned(rule) => Err(Error::new(message!(
            "{} would be chosen on the rows that it is then judged on",
            Key::Threshold.set(rule.to_string())
        ))
        .cure("give a probability here; `cv` and `fit` learn a threshold from training rows")),
    }
}

/// Reads `500M`, `4GB` or `2GiB` as bytes. Only the last kind counts in powers of 1,024.
pub fn parse_size(text: &str) -> Result<usize, &'static str> {
    let lower = text.trim().to_lowercase();
    let number = lower.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = lower[number.len()..].trim_end_matches('b');
    let (prefix, base) = unit.strip_suffix('i').map_or((unit, 1000_f64), |prefix| (prefix, 1024.0));
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix);
    match (number.trim().parse::<f64>(), power) {
        // TOML has no whole number past `isize::MAX`, where this conversion stops.
        (Ok(number), Some(power)) if number > 0.0 => Ok((number * base.powi(power as i32)) as isize as usize),
        _ => Err("write a size such as 500M or 4G"),
    }
}

/// Reads a number of threads. Each face starts its own, since they are no part of a study.
pub fn parse_threads(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|count| (1..=1_024).contains(count)).ok_or("give a number from 1 to 1,024")
}

/// The text of a value, or of each item of a list.
fn texts(value: Value) -> Result<Vec<String>, &'static str> {
    match value {
        Value::String(text) => Ok(vec![text]),
        Value::Array(items) => Ok(items.into_iter().map(texts).collect::<Result<Vec<_>, _>>()?.concat()),
        Value::Table(_) => Err("it is a table, but each option belongs at the top level"),
        other => Ok(vec![other.to_string()]),
    }
}

pub(super) fn list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Option::deserialize(deserializer)?.map_or(Ok(Vec::new()), texts).map_err(D::Error::custom)
}

/// One number, or a list of them.
pub(super) fn numbers<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
    let number =
        |text: &String| text.trim().parse().map_err(|_| D::Error::custom("give a number, or several"));
    list(deserializer)?.iter().map(number).collect()
}

fn parsed<'de, D: Deserializer<'de>, T, E: Display>(
    deserializer: D,
    parse: fn(&str) -> Result<T, E>,
) -> Result<Option<T>, D::Error> {
    match &list(deserializer)?[..] {
        [] => Ok(None),
        [text] => parse(text).map(Some).map_err(D::Error::custom),
        _ => Err(D::Error::custom("it takes one value, not several")),
    }
}

pub(super) fn one<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    parsed(deserializer, str::parse)
}

pub(super) fn switch<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    Ok(one(deserializer)?.unwrap_or(false))
}

pub(super) fn size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    parsed(deserializer, parse_size)
}

/// Steps as one text, or as a list of them.
pub(super) fn pipeline<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let steps = Option::deserialize(deserializer)?.map(texts).transpose().map_err(D::Error::custom)?;
    Ok(steps.map(|steps| if steps.is_empty() { "none".to_owned() } else { steps.join(", ") }))
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes_read_in_their_usual_spellings() {
        assert_eq!(
            ["123", "1.5k", "4 GB", "2MiB"].map(parse_size),
            [123, 1_500, 4_000_000_000, 2_097_152].map(Ok)
        );
        assert!(["", "G", "-1G", "4 pints"].map(parse_size).iter().all(Result::is_err));
    }
}
