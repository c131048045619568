//! Options as R writes them.

use foldwise::internal::{Argument, Key, Mention};

/// An option as an argument, such as `groups=` or `inner_folds=2`.
pub fn as_argument(mention: &Mention) -> String {
    let name = match mention.key {
        Key::Target => "y".to_owned(),
        Key::Group => "groups".to_owned(),
        Key::Prediction => "predictions".to_owned(),
        Key::Force => return "force=TRUE".to_owned(),
        Key::OriginalUnits => return "original_units=TRUE".to_owned(),
        // The command's options for these are a call's own argument, or its result.
        Key::Out | Key::Config => return "`path`".to_owned(),
        Key::Report => return "fw_report()".to_owned(),
        Key::Json => return "the result".to_owned(),
        key => key.to_string().replace('-', "_"),
    };
    let comma = if mention.has_next { "," } else { "" };
    match &mention.value {
        None => format!("{name}={comma}"),
        Some(Argument::Number(number)) => format!("{name}={number}{comma}"),
        // A JSON string is an R string too.
        Some(Argument::Text(text)) => format!("{name}={}{comma}", serde_json::Value::from(text.as_str())),
    }
}
