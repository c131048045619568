//! Steps and models in words, for a paper's methods.

use super::{Catalogued, Configured, Kind, Registry};
use crate::words::in_a_series;

impl<T: ?Sized + Catalogued> Registry<T> {
    /// A noun phrase for some uses of one entry, which may differ in their settings.
    pub fn in_words(&self, alike: &[&Configured<T>]) -> Option<String> {
        let entry = self.find(alike.first()?.name)?;
        let special = alike[0].method.special_case();
        let special = special.filter(|_| alike.iter().all(|each| each.method.special_case() == special));
        let mut phrase = special.map_or(entry.phrase, |special| special.phrase).to_owned();
        let mut settings: Vec<(&str, Vec<String>, bool)> = Vec::new();
        for each in alike {
            for (name, value, is_given) in self.brief(each).settings.in_words() {
                let at = settings.iter().position(|known| known.0 == name).unwrap_or(settings.len());
                settings.extend((at == settings.len()).then(|| (name, Vec::new(), false)));
                let (_, values, any_is_given) = &mut settings[at];
                values.extend((!values.contains(&value)).then_some(value));
                *any_is_given |= is_given;
            }
        }
        let mut details = Vec::new();
        for (name, values, is_given) in settings {
            let (placeholder, value) = (format!("{{{name}}}"), in_a_series(values, "or"));
            if phrase.contains(&placeholder) {
                phrase = phrase.replace(&placeholder, &value);
            } else if entry.settings.iter().any(|own| own.name == name && matches!(own.kind, Kind::Column)) {
                details.push(format!("within each level of {value}"));
            } else if is_given && special.is_none_or(|special| special.setting != name) {
                details.push(detail(name, &value));
            }
        }
        Some(if details.is_empty() { phrase } else { format!("{phrase} ({})", details.join(", ")) })
    }
}

fn detail(setting: &str, value: &str) -> String {
    match (setting, value) {
        ("on", _) => format!("applied to {value}"),
        ("free", _) => format!("with {value} unpenalised"),
        ("balance", "true") => "with the classes weighted equally".to_owned(),
        ("drop", "first") => "with the first level as the reference".to_owned(),
        ("by", "rank") => "computed on ranks".to_owned(),
        ("by", "lasso") => "by their order of entry into the lasso's path".to_owned(),
        ("ties", "breslow") => "with Breslow's rule for ties".to_owned(),
        ("ties", "efron") => "with Efron's rule for ties".to_owned(),
        ("max_levels", _) => format!("with the rarest levels merged to leave {value}"),
        ("knots", _) => format!("with {value} knots"),
        ("at", _) => format!("with knots at {value}"),
        ("keep", _) => format!("preserving the effects of {value}"),
        ("reference", _) => format!("with batch {value} as the reference"),
        ("robust", "true") => "with the power fitted robustly, after Raymaekers and Rousseeuw".to_owned(),
        ("indicator", "true") => "with indicators of missingness".to_owned(),
        _ => format!("{} {value}", setting.replace('_', " ")),
    }
}
