//! Options as Python writes them.

use foldwise::internal::{Argument, Key, Mention};

/// An option as a keyword, such as `groups=` or `inner_folds=2`.
pub fn as_keyword(mention: &Mention) -> String {
    let keyword = match mention.key {
        Key::Target => "y".to_owned(),
        Key::Group => "groups".to_owned(),
        Key::Force => return "force=True".to_owned(),
        // The command's options for these are a call's own argument, or its result.
        Key::Out | Key::Config => return "`path`".to_owned(),
        Key::To if let Some(Argument::Text(format)) = &mention.value => return format!("to_{format}()"),
        Key::Report => return "the report's save()".to_owned(),
        Key::OriginalUnits => return "original_units()".to_owned(),
        Key::Prediction => "predictions".to_owned(),
        Key::Json => return "the result".to_owned(),
        key => key.to_string().replace('-', "_"),
    };
    let comma = if mention.has_next { "," } else { "" };
    match &mention.value {
        None => format!("{keyword}={comma}"),
        Some(Argument::Number(number)) => format!("{keyword}={number}{comma}"),
        // A JSON string is a Python string too.
        Some(Argument::Text(text)) => format!("{keyword}={}{comma}", serde_json::Value::from(text.as_str())),
    }
}
