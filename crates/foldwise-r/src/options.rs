//! R's arguments, as the options of a study.

use std::collections::BTreeMap;

use extendr_api::prelude::{ExternalPtr, List, Robj, extendr, extendr_module};
use foldwise::internal::words::{quoted, suggest};
use foldwise::{Error, Result};
use foldwise_study::StudyConfig;
use foldwise_study::internal::{config_from, option_keys};

use crate::events::outcome;
use crate::table::strings;

/// Arguments that R deals with itself, and a slip may have been meant for.
const OWN_ARGUMENTS: [&str; 5] = ["groups", "checks", "progress", "strict", "threads"];

fn config(options: &List) -> Result<StudyConfig> {
    let known: Vec<String> = option_keys().iter().map(|key| key.replace('-', "_")).collect();
    let mut texts = BTreeMap::new();
    for (name, value) in options.iter() {
        if !known.iter().any(|key| key == name) {
            let cure = suggest(name, OWN_ARGUMENTS.into_iter().chain(known.iter().map(String::as_str)));
            return Err(Error::new(format!("there is no argument {}", quoted(name))).cure(cure));
        }
        // R would round a number as it made it text.
        let numbers = || Some(value.as_real_iter()?.map(f64::to_string).collect());
        texts.insert(name, strings(&value).or_else(numbers).unwrap_or_default());
    }
    config_from(&texts)
}

/// The study that a named list of character and double vectors describes.
#[extendr]
fn config_new(options: List) -> Robj {
    outcome(config(&options).map(|config| ExternalPtr::new(config).into()))
}

extendr_module! {
    mod options;
    fn config_new;
}
