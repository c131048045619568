//! Notes on options that are sound, but may not do what the user expects.

use foldwise::internal::words::{counted, listed, quoted};
use foldwise::internal::{self, Key, is_tuned};
use foldwise::{Field, Message, Study, message};

use crate::loaded::Loaded;

const SITE_WORDS: [&str; 12] = [
    "site", "centre", "center", "hospital", "clinic", "institut", "lab", "study", "cohort", "batch",
    "platform", "country",
];

pub(crate) fn advice(study: &Study, loaded: &Loaded) -> Vec<Message> {
    internal::advice(study).into_iter().chain(mixed_sites(loaded)).chain(many_indicators(loaded)).collect()
}

/// That `onehot` is to make a column of each date, or of each of hundreds of levels.
fn many_indicators(Loaded { config, data, columns, .. }: &Loaded) -> Vec<Message> {
    const HUNDREDS: usize = 200;
    let encoded = config.spec().map(|spec| internal::one_hot_columns(&spec, columns)).unwrap_or_default();
    let date_names = if encoded.is_empty() { Vec::new() } else { data.date_features() };
    let (dates, mut many): (Vec<&Field>, Vec<&Field>) =
        encoded.into_iter().partition(|field| date_names.contains(&field.name()));
    many.retain(|field| internal::levels(field).len() >= HUNDREDS);
    let remark = |fields: Vec<&Field>, noun: &str, instead: &str| {
        let count = counted(fields.iter().map(|field| internal::levels(field).len()).sum(), noun);
        let names = listed(fields.iter().map(|field| field.name()), 3);
        (!fields.is_empty()).then(|| {
            message!(
                "onehot makes a column of each of the {} in {}; put {} in {}",
                count,
                names,
                instead,
                Key::Steps
            )
        })
    };
    remark(dates, "date", "dates first")
        .into_iter()
        .chain(remark(many, "level", "targetencode or onehot(max_levels=30)"))
        .collect()
}

/// That the outer folds hold out whole sites, and the inner folds do not.
fn mixed_sites(Loaded { config, data, .. }: &Loaded) -> Option<Message> {
    let (column, labels) = config.fold_column.as_ref().zip(data.folds.as_ref())?;
    let is_mixed =
        config.inner_folds.is_none() && config.group.as_ref() != Some(column) && config.time.is_none();
    let applies = is_mixed && labels.names().len() > 2 && is_tuned(&config.spec().ok()?);
    (applies && looks_like_sites(column, labels.names())).then(|| {
        message!(
            "{} looks like sites, which the inner folds mix; {} would tune for a new site",
            quoted(column),
            Key::InnerFolds.set("outer")
        )
    })
}

/// Folds that were drawn at random are usually called folds, or else are numbered.
fn looks_like_sites(column: &str, labels: &[String]) -> bool {
    let says = |text: &str, words: &[&str]| words.iter().any(|word| text.to_lowercase().contains(word));
    let is_numbered = labels.iter().all(|label| label.parse::<f64>().is_ok() || says(label, &["fold"]));
    says(&column.to_lowercase().replace("label", ""), &SITE_WORDS) || !is_numbered
}

#[cfg(test)]
mod tests {
    use super::looks_like_sites;

    #[test]
    fn sites_are_told_from_drawn_folds_by_their_column_or_their_labels() {
        let judge = |column, labels: [&str; 3]| looks_like_sites(column, &labels.map(String::from));
        assert!(judge("SITEID", ["1", "2", "3"]) && judge("origin", ["Oslo", "Lund", "Graz"]));
        assert!(!judge("fold_label", ["0", "1", "2"]) && !judge("part", ["Fold1", "Fold2", "Fold3"]));
    }
}
