//! Plain words for every step, model, warning and shortcut, drawn from the registries.

use crate::audit::{COHORT, Check, SHORTCUTS};
use crate::catalog::{Catalogued, Registry};
use crate::message::{Message, Worded};
use crate::model::MODELS;
use crate::step::{About, STEPS};
use crate::warning::{self, Code};
use crate::words::{nearest, quoted};
use crate::{Error, Result};

/// A step, model or warning, explained.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Topic {
    /// `step`, `model`, `warning`, `finding` for a test of `verify` or `probe`, or `shortcut` for a line of `leaks`.
    pub kind: &'static str,
    /// Its name or code.
    pub name: &'static str,
    /// One line.
    pub summary: &'static str,
    /// Paragraphs, separated by blank lines. For a step, its formula.
    pub explanation: Message,
    /// For a step: what it learns, what it does to shape and to outliers, and when to choose it.
    pub facts: Vec<(&'static str, &'static str)>,
    /// Each setting as it is written, with its default if it has one, and what it does.
    pub settings: Vec<(String, String)>,
}

impl Topic {
    /// Every step, then every model, warning, finding and shortcut.
    pub fn all() -> Vec<Self> {
        let plain = |kind, warning::About { name, summary, explanation }| Self {
            kind,
            name,
            summary,
            explanation: explanation(),
            facts: Vec::new(),
            settings: Vec::new(),
        };
        let warnings = Code::ALL.into_iter().map(|code| plain("warning", code.about()));
        let findings =
            Check::OF_VERIFY.into_iter().chain(Check::OF_PROBE).map(|check| plain("finding", check.about()));
        let steps = entries(&STEPS, |&About { formula, learns, shape, outliers, choose }| {
            (
                formula,
                vec![("Learns", learns), ("Shape", shape), ("Outliers", outliers), ("Choose it", choose)],
            )
        });
        steps
            .chain(entries(&MODELS, |&paragraphs| (paragraphs, Vec::new())))
            .chain(warnings)
            .chain(findings)
            .chain(SHORTCUTS.map(|about| plain("shortcut", about)))
            .collect()
    }

    /// The topic of this name. Every `cohort:STEP` has the same one.
    pub fn find(name: &str) -> Result<Self> {
        let name = name.split(':').next().filter(|&kind| kind == COHORT.name).unwrap_or(name);
        let all = Self::all();
        all.iter().find(|topic| topic.name == name).cloned().ok_or_else(|| {
            let slip = nearest(name, all.iter().map(|topic| topic.name));
            let slip = slip.map_or(String::new(), |name| format!("did you mean {}? ", quoted(name)));
            Error::new(format!("there is no step, model or warning {}", quoted(name)))
                .cure(format!("{slip}`foldwise explain` lists them all"))
        })
    }
}

impl Worded for Topic {
    fn reword(&mut self, change: &dyn Fn(&mut Message)) {
        change(&mut self.explanation);
    }
}

type Facts = Vec<(&'static str, &'static str)>;

fn entries<T: ?Sized + Catalogued>(
    registry: &Registry<T>,
    unfold: fn(&T::Explanation) -> (&'static str, Facts),
) -> impl Iterator<Item = Topic> {
    registry.entries.iter().map(move |entry| {
        let settings = registry.settings_of(entry).map(|setting| {
            let written = setting
                .default
                .map_or(setting.name.to_owned(), |default| format!("{}={default}", setting.name));
            let needed = if setting.example.is_some() { "required: " } else { "" };
            (written, format!("{needed}{}; {}", setting.help, setting.kind.describe()))
        });
        let (name, summary, (explanation, facts)) = (entry.name, entry.summary, unfold(&entry.explanation));
        Topic {
            kind: registry.noun,
            name,
            summary,
            explanation: explanation.into(),
            facts,
            settings: settings.collect(),
        }
    })
}
