//! How a step or model describes itself. Its grammar, help, saved form and tests follow from that.

mod grammar;
mod prose;
mod settings;

use std::sync::Arc;

pub(crate) use grammar::{Alternatives, Call, atom, parse};
pub(crate) use settings::{Kind, Setting, Settings, Simpler};

use crate::rules::Rules;
use crate::words::{quoted, suggest};
use crate::{Error, Result};

/// `dyn Step` or `dyn Model`.
pub(crate) trait Catalogued: 'static {
    /// What it computes, what it learns and when to choose it.
    type Explanation;

    /// What a paper's methods would call it instead of its entry's phrase, with the settings that it has.
    fn special_case(&self) -> Option<SpecialCase> {
        None
    }
}

/// A method that one setting's value turns into another, which has a name of its own.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SpecialCase {
    pub phrase: &'static str,
    /// The setting, which then goes without saying.
    pub setting: &'static str,
}

/// A line of the registry: one step or model.
pub(crate) struct Entry<T: ?Sized + Catalogued> {
    pub name: &'static str,
    /// One line, for lists.
    pub summary: &'static str,
    /// What a paper's methods would call it. `{k}` stands for the value of the setting `k`.
    pub phrase: &'static str,
    pub explanation: T::Explanation,
    pub settings: &'static [Setting],
    pub build: fn(&Settings) -> Result<Arc<T>>,
}

/// An entry with its settings chosen.
pub(crate) struct Configured<T: ?Sized + 'static> {
    pub name: &'static str,
    pub settings: Settings,
    pub method: Arc<T>,
}

impl<T: ?Sized> Clone for Configured<T> {
    fn clone(&self) -> Self {
        Self { name: self.name, settings: self.settings.clone(), method: self.method.clone() }
    }
}

impl<T: ?Sized> Configured<T> {
    /// In the grammar, with the settings that were given other than this one.
    pub fn written_without(&self, setting: &str) -> String {
        self.settings.without(setting).write(self.name, false)
    }

    /// Text that is equal for those which differ in nothing but this setting.
    pub fn without(&self, setting: &str) -> String {
        self.settings.without(setting).write(self.name, true)
    }
}

/// All the steps, or all the models.
pub(crate) struct Registry<T: ?Sized + Catalogued> {
    /// `step` or `model`.
    pub noun: &'static str,
    pub entries: &'static [Entry<T>],
    /// Those that stand for code from outside, which no list shows.
    pub unlisted: &'static [Entry<T>],
    /// Settings that every entry takes.
    pub common: &'static [Setting],
}

impl<T: ?Sized + Catalogued> Registry<T> {
    pub fn find(&self, name: &str) -> Option<&'static Entry<T>> {
        self.entries.iter().chain(self.unlisted).find(|entry| entry.name == name)
    }

    pub fn settings_of(&self, entry: &Entry<T>) -> impl Iterator<Item = &'static Setting> + Clone + use<T> {
        entry.settings.iter().chain(self.common)
    }

    /// Numbers that put the uses of one entry in order, the simplest first. A setting that is absent is no limit.
    pub fn complexity(&self, given: &Configured<T>) -> Vec<f64> {
        let declared = self.find(given.name).into_iter().flat_map(|entry| self.settings_of(entry));
        let rank = |setting: &Setting| {
            let sign = match setting.simpler? {
                Simpler::Smaller => 1.0,
                Simpler::Larger => -1.0,
            };
            Some(given.settings.optional_number(setting.name).map_or(f64::INFINITY, |value| sign * value))
        };
        declared.filter_map(rank).collect()
    }

    /// `given`, to be written without its defaults.
    pub fn brief(&self, given: &Configured<T>) -> Configured<T> {
        let declared = self.find(given.name).into_iter().flat_map(|entry| self.settings_of(entry));
        Configured { settings: given.settings.brief(declared), ..given.clone() }
    }

    /// `given`, as these rules have it.
    pub fn under(&self, given: &Configured<T>, rules: Rules) -> Result<Configured<T>> {
        let mut changed = given.clone();
        changed.settings.rules = rules;
        if let Some(entry) = self.find(given.name).filter(|_| rules != given.settings.rules) {
            changed.method = (entry.build)(&changed.settings)?;
        }
        Ok(changed)
    }

    /// A step or model like `given`, but for one setting.
    pub fn changed(&self, given: &Configured<T>, setting: &str, value: &str) -> Result<Configured<T>> {
        let others = given.without(setting);
        let text = match others.strip_suffix(')') {
            Some(open) => format!("{open}, {setting}={value})"),
            None => format!("{others}({setting}={value})"),
        };
        self.configure(&parse(&text)?[0][0], &text)
    }

    /// Checks a call with no alternatives, which was parsed from `text`, and builds what it names.
    pub fn configure(&self, call: &Call, text: &str) -> Result<Configured<T>> {
        let Some(entry) = self.find(&call.name) else {
            return Err(Error::new(format!("there is no {} {}", self.noun, quoted(&call.name)))
                .cure(suggest(&call.name, self.entries.iter().map(|entry| entry.name)))
                .underline(text, call.span.start..call.span.start + call.name.len()));
        };
        let settings = Settings::check(self.settings_of(entry), call, text)?;
        let method = (entry.build)(&settings).map_err(|error| error.underline(text, call.span.clone()))?;
        Ok(Configured { name: entry.name, settings, method })
    }
}
