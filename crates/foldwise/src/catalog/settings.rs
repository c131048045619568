//! The settings that a step or model declares, and the checked values that it is built from.

use std::fmt;

use super::grammar::{Argument, Call, Written, atom};
use crate::rules::Rules;
use crate::table::{DATA, INDICATORS, SHEET, Selector};
use crate::words::{exact, in_a_series, listed, nearest, quoted, suggest};
use crate::{Error, Result};

/// One declared setting.
#[derive(Debug)]
pub(crate) struct Setting {
    pub name: &'static str,
    /// As a user would write it. `None` if the setting may be left unset.
    pub default: Option<&'static str>,
    /// A value to suggest, if the setting must be given.
    pub example: Option<&'static str>,
    pub kind: Kind,
    pub help: &'static str,
    /// Which of its values give the simpler pipeline, if that can be said.
    pub simpler: Option<Simpler>,
}

/// A direction along a numeric setting.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Simpler {
    Smaller,
    Larger,
}

/// The values that a setting takes. Bounds are inclusive.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Kind {
    Flag,
    Count(u32, u32),
    Number(f64, f64),
    /// A number that is not negative, or the word `auto`.
    NumberOrAuto,
    Word(&'static [&'static str]),
    /// A list of some of these, each at most once.
    Words(&'static [&'static str]),
    Columns,
    /// The name of one column.
    Column,
    /// One value of a column of text.
    Level,
    /// A list of them.
    Levels,
    /// This many ascending numbers, or more.
    Ascending(usize),
    /// A list of whole numbers, each within these bounds.
    Counts(u32, u32),
    /// Two ascending numbers.
    Interval,
}

#[derive(Debug, Clone, PartialEq)]
enum Value {
    Flag(bool),
    Number(f64),
    Word(&'static str),
    Columns(Vec<Selector>),
    Name(String),
    Names(Vec<String>),
    Numbers(Vec<f64>),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |items: Vec<String>| format!("[{}]", items.join(", "));
        f.write_str(&match self {
            Self::Flag(flag) => flag.to_string(),
            Self::Number(number) => exact(*number),
            Self::Word(word) => (*word).to_owned(),
            Self::Columns(columns) => list(columns.iter().map(atom).collect()),
            Self::Name(name) => atom(&Selector::quoted(name.clone())),
            Self::Names(names) => {
                list(names.iter().map(|name| atom(&Selector::quoted(name.clone()))).collect())
            }
            Self::Numbers(numbers) => list(numbers.iter().copied().map(exact).collect()),
        })
    }
}

impl Setting {
    pub const fn new(name: &'static str, default: &'static str, kind: Kind, help: &'static str) -> Self {
        Self { name, default: Some(default), example: None, kind, help, simpler: None }
    }

    pub const fn optional(name: &'static str, kind: Kind, help: &'static str) -> Self {
        Self { name, default: None, example: None, kind, help, simpler: None }
    }

    pub const fn required(name: &'static str, example: &'static str, kind: Kind, help: &'static str) -> Self {
        Self { name, default: None, example: Some(example), kind, help, simpler: None }
    }

    pub const fn simpler(self, direction: Simpler) -> Self {
        Self { simpler: Some(direction), ..self }
    }

    fn default_value(&self) -> Option<Value> {
        let text = self.default?;
        match text.strip_prefix('[') {
            Some(list) => self.kind.read_list(&list.trim_end_matches(']').split(", ").collect::<Vec<_>>()),
            None => self.kind.read(text),
        }
    }

    fn read_argument(&self, argument: &Written) -> Result<Value> {
        if matches!(self.kind, Kind::Columns) && !argument.atoms.is_empty() {
            return Ok(Value::Columns(argument.atoms.clone()));
        }
        let texts: Vec<String> = argument.atoms.iter().map(Selector::literal).collect();
        let atoms: Vec<&str> = texts.iter().map(String::as_str).collect();
        let value = self.kind.read_list(&atoms).or_else(|| match atoms[..] {
            [atom] if !argument.is_list => self.kind.read(atom),
            _ => None,
        });
        value.ok_or_else(|| {
            let slip = match (self.kind, atoms.first()) {
                (Kind::Word(words), Some(typed)) => nearest(typed, words.iter().copied()),
                _ => None,
            };
            let cure = slip.map_or(self.help.to_owned(), |word| format!("did you mean {}?", quoted(word)));
            Error::new(format!("{} takes {}", quoted(self.name), self.kind.describe_for(&atoms))).cure(cure)
        })
    }
}

impl Kind {
    pub const ANY_NUMBER: Self = Self::Number(f64::MIN, f64::MAX);
    pub const POSITIVE: Self = Self::Number(f64::MIN_POSITIVE, f64::MAX);

    fn read(self, text: &str) -> Option<Value> {
        let number = || match text.split_once('/') {
            Some((over, under)) => Some(over.parse::<f64>().ok()? / under.parse::<f64>().ok()?),
            None => text.parse::<f64>().ok(),
        };
        let within = |low: f64, high: f64| number().filter(|value| (low..=high).contains(value));
        match self {
            Self::Flag => text.to_lowercase().parse().ok().map(Value::Flag),
            Self::Count(low, high) => {
                within(low.into(), high.into()).filter(|n| n.fract() == 0.0).map(Value::Number)
            }
            Self::Number(low, high) => within(low, high).map(Value::Number),
            Self::Word(words) => words.iter().find(|word| **word == text).map(|word| Value::Word(word)),
            Self::NumberOrAuto => {
                Self::Word(&["auto"]).read(text).or_else(|| within(0.0, f64::MAX).map(Value::Number))
            }
            Self::Columns | Self::Column | Self::Level | Self::Levels | Self::Words(_) => None,
            Self::Ascending(_) | Self::Counts(..) | Self::Interval => None,
        }
    }

    fn read_list(self, atoms: &[&str]) -> Option<Value> {
        let numbers = |kind: Self| -> Option<Vec<f64>> {
            let number =
                |atom: &&str| if let Value::Number(number) = kind.read(atom)? { Some(number) } else { None };
            atoms.iter().map(number).collect()
        };
        let names = || Value::Names(atoms.iter().map(|&atom| atom.to_owned()).collect());
        match self {
            _ if atoms.is_empty() => None,
            Self::Levels => Some(names()),
            Self::Words(words) => {
                (words.iter().filter(|word| atoms.contains(word)).count() == atoms.len()).then(names)
            }
            Self::Ascending(least) => numbers(Self::ANY_NUMBER)
                .filter(|numbers| numbers.len() >= least && numbers.is_sorted_by(|a, b| a < b))
                .map(Value::Numbers),
            Self::Column | Self::Level if let [name] = atoms => Some(Value::Name((*name).to_owned())),
            Self::Counts(low, high) => numbers(Self::Count(low, high)).map(Value::Numbers),
            Self::Interval => numbers(Self::ANY_NUMBER)
                .filter(|ends| matches!(ends[..], [a, b] if a < b))
                .map(Value::Numbers),
            _ => None,
        }
    }

    /// The values in words, with the upper bound that goes without saying unless what was `typed` is past it.
    fn describe_for(self, typed: &[&str]) -> String {
        let is_past =
            |high: f64| typed.iter().any(|atom| atom.parse().is_ok_and(|number: f64| number > high));
        match self {
            Self::Count(low, high) if is_past(high.into()) => format!("a whole number from {low} to {high}"),
            Self::Number(_, f64::MAX) if is_past(f64::MAX) => {
                format!("{}, and under 1.8e308", self.describe())
            }
            _ => self.describe(),
        }
    }

    /// The values in words.
    pub fn describe(self) -> String {
        match self {
            Self::Flag => "`true` or `false`".to_owned(),
            Self::Count(low, u32::MAX) => format!("a whole number, {low} or more"),
            Self::Count(low, high) => format!("a whole number from {low} to {high}"),
            Self::Number(f64::MIN, f64::MAX) => "a number".to_owned(),
            Self::Number(f64::MIN_POSITIVE, f64::MAX) => "a number above 0".to_owned(),
            Self::Number(low, f64::MAX) => format!("a number, {low} or more"),
            Self::Number(low, high) => format!("a number from {} to {}", exact(low), exact(high)),
            Self::Word(words) => format!("one of {}", listed(words, usize::MAX)),
            Self::Columns => "a list of column names or globs".to_owned(),
            Self::Column => "the name of one column".to_owned(),
            Self::Level => "one name".to_owned(),
            Self::Levels => "a list of names".to_owned(),
            Self::NumberOrAuto => "`auto`, or a number, 0 or more".to_owned(),
            Self::Words(words) => format!("a list of some of {}", listed(words, usize::MAX)),
            Self::Ascending(least) => format!("{least} or more ascending numbers in square brackets"),
            Self::Counts(low, high) => format!("a list of whole numbers from {low} to {high}"),
            Self::Interval => "two ascending numbers in square brackets".to_owned(),
        }
    }
}

fn columns_in_words(selectors: &[Selector]) -> String {
    let word = |selector: &Selector| match (selector.is_set, &*selector.name) {
        (false, name) => name.to_owned(),
        (true, DATA) => "the main table".to_owned(),
        (true, SHEET) => "the sample sheet's columns".to_owned(),
        (true, INDICATORS) => "the indicator columns".to_owned(),
        (true, block) => format!("the {block} block"),
    };
    let [taken, excluded] = [false, true].map(|excludes| {
        in_a_series(selectors.iter().filter(|each| each.excludes == excludes).map(word).collect(), "and")
    });
    match (&*taken, &*excluded) {
        (_, "") => taken,
        ("", _) => format!("all but {excluded}"),
        _ => format!("{taken} except {excluded}"),
    }
}

/// Checked values, with defaults filled in.
///
/// Asking for a setting that was not declared with that kind and a default is a bug, and panics.
#[derive(Debug, Clone, Default)]
pub(crate) struct Settings {
    /// Each name and value, and whether the user gave it.
    values: Vec<(&'static str, Value, bool)>,
    /// Today's, unless the step or model belongs to a run or a model that an older release saved.
    pub rules: Rules,
}

impl Settings {
    pub(super) fn check(
        declared: impl Iterator<Item = &'static Setting> + Clone,
        call: &Call,
        text: &str,
    ) -> Result<Self> {
        let names = declared.clone().map(|setting| setting.name);
        for (position, Argument { name, name_span, .. }) in call.arguments.iter().enumerate() {
            let error = if names.clone().next().is_none() {
                Error::new(format!("{} has no settings", quoted(&call.name))).cure("remove the brackets")
            } else if names.clone().all(|declared| declared != name) {
                let problem = format!("{} has no setting {}", quoted(&call.name), quoted(name));
                Error::new(problem).cure(suggest(name, names.clone()))
            } else if call.arguments[..position].iter().any(|earlier| earlier.name == *name) {
                Error::new(format!("{} is given twice", quoted(name))).cure("remove one")
            } else {
                continue;
            };
            return Err(error.underline(text, name_span.clone()));
        }
        let mut values = Vec::new();
        for setting in declared {
            let given = call.arguments.iter().find(|argument| argument.name == setting.name);
            let read = |Argument { values, .. }: &Argument| {
                setting
                    .read_argument(&values[0])
                    .map_err(|error| error.underline(text, values[0].span.clone()))
            };
            let value = given.map(read).transpose()?.or_else(|| setting.default_value());
            if let (None, Some(example)) = (&value, setting.example) {
                return Err(Error::new(format!(
                    "{} needs {}: {}",
                    quoted(&call.name),
                    quoted(setting.name),
                    setting.help
                ))
                .cure(format!("write it as in {}({}={example})", call.name, setting.name))
                .underline(text, call.span.clone()));
            }
            values.extend(value.map(|value| (setting.name, value, given.is_some())));
        }
        Ok(Self { values, rules: Rules::default() })
    }

    fn get(&self, name: &str) -> Option<&Value> {
        self.values.iter().find(|(declared, ..)| *declared == name).map(|(_, value, _)| value)
    }

    pub fn flag(&self, name: &str) -> bool {
        self.optional_flag(name).unwrap_or_else(|| panic!("{name} is not declared as a flag"))
    }

    pub fn optional_flag(&self, name: &str) -> Option<bool> {
        if let Some(&Value::Flag(flag)) = self.get(name) { Some(flag) } else { None }
    }

    pub fn word(&self, name: &str) -> &'static str {
        let Some(&Value::Word(word)) = self.get(name) else { panic!("{name} is not declared as a word") };
        word
    }

    pub fn optional_word(&self, name: &str) -> Option<&'static str> {
        if let Some(&Value::Word(word)) = self.get(name) { Some(word) } else { None }
    }

    pub fn number(&self, name: &str) -> f64 {
        self.optional_number(name).unwrap_or_else(|| panic!("{name} is not declared as a number"))
    }

    pub fn optional_number(&self, name: &str) -> Option<f64> {
        if let Some(&Value::Number(number)) = self.get(name) { Some(number) } else { None }
    }

    pub fn columns(&self, name: &str) -> Option<&[Selector]> {
        if let Some(Value::Columns(columns)) = self.get(name) { Some(columns) } else { None }
    }

    /// A list of columns as names and globs alone, in which `@` and `!` mean nothing. Empty if it is not set.
    pub fn names(&self, name: &str) -> Vec<String> {
        self.columns(name).unwrap_or_default().iter().map(Selector::literal).collect()
    }

    pub fn optional_name(&self, name: &str) -> Option<&str> {
        if let Some(Value::Name(text)) = self.get(name) { Some(text) } else { None }
    }

    pub fn levels(&self, name: &str) -> Option<&[String]> {
        if let Some(Value::Names(names)) = self.get(name) { Some(names) } else { None }
    }

    pub fn numbers(&self, name: &str) -> Option<&[f64]> {
        if let Some(Value::Numbers(numbers)) = self.get(name) { Some(numbers) } else { None }
    }

    /// Each setting that is a single number.
    pub fn numeric(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.values.iter().filter_map(|(name, ..)| Some((*name, self.optional_number(name)?)))
    }

    /// Each setting's name, its value in words, and whether it was given.
    pub(super) fn in_words(&self) -> impl Iterator<Item = (&'static str, String, bool)> {
        self.values.iter().map(|(name, value, given)| {
            let words = match value {
                Value::Columns(columns) => columns_in_words(columns),
                Value::Name(name) => name.clone(),
                Value::Names(names) => in_a_series(names.clone(), "and"),
                Value::Numbers(numbers) => in_a_series(numbers.iter().copied().map(exact).collect(), "and"),
                other => other.to_string(),
            };
            (*name, words, *given)
        })
    }

    /// The same values, with only those that differ from their defaults taken as given.
    pub(super) fn brief(&self, declared: impl Iterator<Item = &'static Setting> + Clone) -> Self {
        let is_default = |name, value| {
            declared
                .clone()
                .any(|setting| setting.name == name && setting.default_value().as_ref() == Some(value))
        };
        Self {
            values: self
                .values
                .iter()
                .map(|(name, value, _)| (*name, value.clone(), !is_default(*name, value)))
                .collect(),
            rules: self.rules,
        }
    }

    pub(super) fn without(&self, setting: &str) -> Self {
        let values = self.values.iter().filter(|(name, ..)| *name != setting).cloned().collect();
        Self { values, rules: self.rules }
    }

    /// The call in the grammar: with only the settings that were given, or with defaults too, so
    /// that a saved pipeline does not depend on them.
    pub fn write(&self, name: &str, defaults: bool) -> String {
        let write = |(name, value, _): &(&str, Value, bool)| format!("{name}={value}");
        let arguments: Vec<_> =
            self.values.iter().filter(|(.., given)| defaults || *given).map(write).collect();
        if arguments.is_empty() { name.to_owned() } else { format!("{name}({})", arguments.join(", ")) }
    }
}
