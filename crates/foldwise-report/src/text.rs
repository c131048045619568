//! Fitting text, the user's included, safely on a line.

use anstyle::Style;
use foldwise::Message;
use foldwise::Metric;
use foldwise::internal::words::{rounded, thousands};
use foldwise::internal::{Spelling, Worded};
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

pub const WIDTH: usize = 100;
pub const BOLD: Style = Style::new().bold();

/// The text with each character that could steer a terminal replaced. Byte offsets do not move.
pub fn harmless(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .flat_map(|c| {
            std::iter::repeat_n(if steers(c) { ' ' } else { c }, if steers(c) { c.len_utf8() } else { 1 })
        })
        .collect()
}

/// The text on one line of at most `width` columns, with an ellipsis if it is cut.
pub fn clipped(text: &str, width: usize) -> String {
    let text = harmless(text);
    if display_width(&text) <= width {
        return text;
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += display_width(c.encode_utf8(&mut [0; 4]));
        used < width
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// The text cut or padded to exactly `width` columns.
pub fn padded(text: &str, width: usize) -> String {
    let text = clipped(text, width);
    format!("{text}{}", " ".repeat(width.saturating_sub(display_width(&text))))
}

/// The text wrapped after `lead`, with later lines indented. It ends in a line break.
pub fn wrapped(lead: &str, text: &str, indent: usize) -> String {
    let indent = " ".repeat(indent);
    let options = Options::new(WIDTH)
        .initial_indent(lead)
        .subsequent_indent(&indent)
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(&harmless(text), options) + "\n"
}

/// The width of a line's label.
const LABEL: usize = 10;

/// A label, and text that runs on below if it must.
pub fn paragraph(label: &str, text: &str) -> String {
    wrapped(&format!("{BOLD}{label:LABEL$}{BOLD:#}"), text, LABEL)
}

/// A label, and text that is cut to fit beside it.
pub fn line(label: &str, text: &str) -> String {
    format!("{BOLD}{label:LABEL$}{BOLD:#}{}\n", clipped(text, WIDTH - LABEL))
}

/// A score to three decimals, or if it is in the target's units, to about four digits at any size.
pub fn figure(value: Option<f64>, metric: Metric) -> String {
    let (Some(value), has_units) = (value, matches!(metric, Metric::Rmse | Metric::Mae | Metric::Custom))
    else {
        return "–".to_owned();
    };
    match value.abs() {
        1e9.. => format!("{value:.3e}"),
        size @ 1e3.. => format!("{}{}", if value < 0.0 { "-" } else { "" }, thousands(size.round() as usize)),
        size if has_units && !(0.1..10.0).contains(&size) => rounded(value),
        ..5e-4 => "0.000".to_owned(),
        _ => format!("{value:.3}"),
    }
}

/// The least of some numbers and the greatest, or just one if they round alike.
pub fn span(values: impl Iterator<Item = f64> + Clone) -> Option<String> {
    let [least, most] = [values.clone().reduce(f64::min)?, values.reduce(f64::max)?].map(rounded);
    Some(if least == most { least } else { format!("{least} to {most}") })
}

/// A difference between scores, with its sign.
pub fn signed(value: Option<f64>, metric: Metric) -> String {
    let text = figure(value, metric);
    if value > Some(0.0) && text != "0.000" { format!("+{text}") } else { text }
}

/// A p value.
pub fn chance(p: Option<f64>) -> String {
    p.map_or("–".to_owned(), |p| if p < 9.5e-4 { format!("{p:.1e}") } else { format!("{p:.3}") })
}

/// Any number to about three digits, in at most seven columns.
pub fn brief(value: f64) -> String {
    let size = value.abs();
    let text = match size {
        _ if !value.is_finite() => return "–".to_owned(),
        0.0 => return "0".to_owned(),
        9.995e5.. | ..1e-3 => return format!("{value:.*e}", usize::from((1e-9..1e10).contains(&size))),
        99.95.. => return format!("{value:.0}"),
        _ => format!("{value:.*}", (2.0 - size.log10().floor()).min(4.0) as usize),
    };
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub fn skew(skewness: f64) -> String {
    match skewness.abs() {
        _ if skewness.is_nan() => "–".to_owned(),
        ..0.005 => "0.00".to_owned(),
        99.0.. => format!("{skewness:.0}"),
        _ => format!("{skewness:.2}"),
    }
}

/// A score's name in a sentence.
pub fn metric_name(metric: Metric) -> &'static str {
    match metric {
        Metric::CIndex => "C-index",
        Metric::UnoC => "Uno's C",
        Metric::IntegratedBrier => "integrated Brier score",
        Metric::Deviance => "deviance",
        Metric::Auc => "AUC",
        Metric::BalancedAccuracy => "balanced accuracy",
        Metric::AveragePrecision => "average precision",
        Metric::F1 => "F1",
        Metric::Mcc => "MCC",
        Metric::LogLoss => "log loss",
        Metric::Brier => "Brier score",
        Metric::Rmse => "RMSE",
        Metric::Mae => "MAE",
        Metric::R2 => "R²",
        Metric::Custom => "custom score",
        Metric::CustomTuning => "custom tuning score",
        Metric::Spearman => "Spearman correlation",
        Metric::Npv => "negative predictive value",
        Metric::NetBenefit => "net benefit",
        Metric::CalibrationSlope => "calibration slope",
        Metric::CalibrationIntercept => "calibration intercept",
        Metric::ObservedExpected => "observed over expected",
        other => other.name(),
    }
}

/// An option as a face writes it.
pub(crate) fn option(option: impl Into<Message>, spelling: Spelling) -> String {
    option.into().spelled(spelling).to_string()
}
