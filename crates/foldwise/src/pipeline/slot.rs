//! One place in a pipeline, and the alternatives that may fill it.

use crate::catalog::{Alternatives, Call, Catalogued, Configured, Registry};
use crate::message::Key;
use crate::words::{quoted, thousands};
use crate::{Error, Result};

/// The most pipelines that one search may try. A penalty path counts as one.
const MOST_CANDIDATES: usize = 10_000;

/// Names that users will try, what they stand for, and the nearest thing to do.
const UNSUPPORTED: [(&[&str], &str, &str); 1] = [(
    &["adasyn", "oversample", "upsample", "downsample"],
    "that kind of resampling is",
    "use smote or undersample, or give the model balance=true",
)];

/// The options for one step, or for the model, in the order in which they were written.
pub(crate) struct Slot<T: ?Sized + 'static> {
    /// `None` is `none`.
    pub options: Vec<Option<Configured<T>>>,
    /// In the grammar.
    pub text: String,
}

impl<T: ?Sized> Clone for Slot<T> {
    fn clone(&self) -> Self {
        Self { options: self.options.clone(), text: self.text.clone() }
    }
}

/// Counts the candidates of a search as its slots are read, and stops it at the limit.
pub(super) struct Budget(usize);

impl Budget {
    pub fn new(candidates: usize) -> Self {
        Self(candidates)
    }

    fn spend(&mut self, options: usize) -> Result<()> {
        self.0 = self.0.saturating_mul(options);
        if self.0 <= MOST_CANDIDATES {
            return Ok(());
        }
        Err(Error::new(format!("the search is past the limit of {} candidates", thousands(MOST_CANDIDATES)))
            .cure("give fewer alternatives: every `|` multiplies the others"))
    }
}

impl<T: ?Sized + Catalogued> Slot<T> {
    /// A slot with no choice.
    pub fn of(option: Option<Configured<T>>) -> Self {
        Self { text: describe(&option), options: vec![option] }
    }

    /// Builds alternatives that were parsed from `text`, and says so if one belongs to the `other` registry.
    pub(super) fn new<U: ?Sized + Catalogued>(
        calls: &Alternatives,
        text: &str,
        (registry, other): (&Registry<T>, &Registry<U>),
        budget: &mut Budget,
    ) -> Result<Self> {
        let count = calls.iter().map(Call::combinations).fold(0, usize::saturating_add);
        let span = calls[0].span.start..calls[calls.len() - 1].span.end;
        budget.spend(count).map_err(|error| error.underline(text, span))?;
        let configure = |call: Call| {
            if call.name == "none" && call.arguments.is_empty() {
                return Ok(None);
            } else if let Some((_, what, cure)) =
                UNSUPPORTED.iter().find(|(names, ..)| names.contains(&&*call.name))
            {
                return Err(Error::new(format!("{what} not supported"))
                    .cure(*cure)
                    .underline(text, call.span));
            } else if other.find(&call.name).is_none() {
                return registry.configure(&call, text).map(Some);
            }
            let option = if other.noun == "step" { Key::Steps } else { Key::Model };
            Err(Error::new(format!("{} is a {}, not a {}", quoted(&call.name), other.noun, registry.noun))
                .cure(message!("give it in {}", option))
                .underline(text, call.span))
        };
        let options = calls.iter().flat_map(Call::expand).map(configure).collect::<Result<Vec<_>>>()?;
        let text = match &options[..] {
            [only] => describe(only),
            _ => calls.iter().map(Call::to_string).collect::<Vec<_>>().join("|"),
        };
        Ok(Self { options, text })
    }

    pub fn is_choice(&self) -> bool {
        self.options.len() > 1
    }

    /// The options other than `none`.
    pub fn filled(&self) -> impl Iterator<Item = &Configured<T>> {
        self.options.iter().flatten()
    }

    /// The option at this position, in the grammar.
    pub fn describe(&self, pick: usize) -> String {
        describe(&self.options[pick])
    }

    /// The numeric settings of an option that another option of its name sets differently.
    pub fn varied(&self, chosen: &Configured<T>) -> Vec<(&'static str, f64)> {
        let varies = |&(name, value): &(&str, f64)| {
            self.filled()
                .any(|other| other.name == chosen.name && other.settings.optional_number(name) != Some(value))
        };
        chosen.settings.numeric().filter(varies).collect()
    }
}

fn describe<T: ?Sized>(option: &Option<Configured<T>>) -> String {
    option.as_ref().map_or("none".to_owned(), |option| option.settings.write(option.name, false))
}
