//! Axes: their range, and round numbers to mark on them.

use foldwise::internal::words::{rounded, thousands};

use super::{abridged, cut_to, width_of};
use crate::text::brief;

/// About how many marks an axis of numbers has.
const MARKS: f64 = 5.0;
const WIDEST_NAME: f64 = 165.0;
const WIDEST_STACKED: f64 = 400.0;

#[derive(Debug, Clone)]
pub struct Axis {
    pub title: String,
    /// The values at its two ends.
    ends: [f64; 2],
    /// Each mark's value and label.
    pub marks: Vec<(f64, String)>,
    pub is_named: bool,
    /// Whether its names are too long to stand beside the frame, and go above their rows instead.
    pub is_stacked: bool,
}

impl Axis {
    /// An axis that just holds these values.
    pub fn over(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) =
            finite.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let (low, high) = if low > high { (0.0, 1.0) } else { (low, high) };
        let size = low.abs().max(high.abs());
        let margin = match high / 25.0 - low / 25.0 {
            margin if margin > size * 1e-9 => margin,
            _ if size > 0.0 => size / 20.0,
            _ => 1.0,
        };
        let ends = [(low - margin).max(f64::MIN), (high + margin).min(f64::MAX)];
        let rough = (ends[1] / MARKS - ends[0] / MARKS).max(1e-300);
        let power = 10_f64.powf(rough.log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().find(|&times| times * power * 1.3 >= rough).unwrap_or(10.0) * power;
        let multiples = (0..12).map(|number| ((ends[0] / step).ceil() + f64::from(number)) * step + 0.0);
        let marks =
            multiples.take_while(|&value| value <= ends[1]).map(|value| (value, label(value, step, size)));
        Self { title: title.to_owned(), ends, marks: marks.collect(), is_named: false, is_stacked: false }
    }

    /// An axis for shares, from 0 to 1.
    pub fn shares(title: &str) -> Self {
        Self::over(title, [0.0, 1.0])
    }

    /// An axis of counts from 0, with no mark between whole numbers.
    pub fn counts(title: &str, most: f64) -> Self {
        let mut axis = Self::over(title, [0.0, most.max(1.0)]);
        axis.marks.retain(|(value, _)| value.fract() == 0.0);
        axis.marks.iter_mut().for_each(|(_, label)| *label = label.trim_end_matches(".0").to_owned());
        Self { ends: [0.0, axis.ends[1]], ..axis }
    }

    /// An axis that holds these logarithms, marked at powers of ten.
    pub fn powers(title: &str, logarithms: impl Iterator<Item = f64>) -> Self {
        let mut axis = Self::over(title, logarithms.flat_map(|power| [power.floor(), power.ceil()]));
        axis.marks.retain(|(power, _)| power.fract() == 0.0);
        for (power, text) in &mut axis.marks {
            let value = 10_f64.powf(*power);
            *text = label(value, value, value);
        }
        axis
    }

    /// An axis that holds these natural logarithms, marked at round ratios and their reciprocals.
    pub fn ratios(title: &str, logarithms: Vec<f64>) -> Self {
        let mut axis = Self::over(title, logarithms);
        let span = axis.ends[1] - axis.ends[0];
        let ratios: Vec<f64> = match span {
            // Near 1, a ratio is about one more than its logarithm.
            ..0.7 => axis.marks.iter().map(|(value, _)| 1.0 + value).collect(),
            ..2.0 => vec![0.2, 0.3, 0.5, 0.7, 1.0, 1.5, 2.0, 3.0, 5.0],
            ..4.5 => (-6..=6).map(|power| 2_f64.powi(power)).collect(),
            _ => (-6..=6).map(|power| 10_f64.powf(f64::from(power) * (span / 12.0).ceil())).collect(),
        };
        let text = |ratio: f64| if span < 0.7 { rounded(ratio) } else { brief(ratio) };
        let is_within = |mark: &(f64, String)| (axis.ends[0]..=axis.ends[1]).contains(&mark.0);
        axis.marks = ratios.into_iter().map(|ratio| (ratio.ln(), text(ratio))).filter(is_within).collect();
        axis
    }

    /// An axis with a place for each name, at 0, 1 and so on.
    pub fn named<S: AsRef<str>>(title: &str, names: impl IntoIterator<Item = S>) -> Self {
        let marks: Vec<_> = names
            .into_iter()
            .zip(0..)
            .map(|(name, at)| (f64::from(at), cut_to(name.as_ref(), WIDEST_NAME)))
            .collect();
        Self {
            title: title.to_owned(),
            ends: [-0.5, marks.len() as f64 - 0.5],
            marks,
            is_named: true,
            is_stacked: false,
        }
    }

    /// The same for the side of a plot, where long names such as those of features must stay readable.
    pub fn of_features<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Self {
        let names: Vec<S> = names.into_iter().collect();
        let mut axis = Self::named("", &names);
        if names.iter().any(|name| width_of(name.as_ref()) > WIDEST_NAME) {
            axis.marks
                .iter_mut()
                .zip(&names)
                .for_each(|(mark, name)| mark.1 = abridged(name.as_ref(), WIDEST_STACKED));
            axis.ends[0] -= 0.3;
            axis.is_stacked = true;
        }
        axis
    }

    /// An axis with no marks.
    pub fn bare(title: &str, ends: [f64; 2]) -> Self {
        Self { title: title.to_owned(), ends, marks: Vec::new(), is_named: false, is_stacked: false }
    }

    pub fn ends(&self) -> [f64; 2] {
        self.ends
    }

    /// How far along it a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let share = (value / 2.0 - self.ends[0] / 2.0) / (self.ends[1] / 2.0 - self.ends[0] / 2.0);
        if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
    }
}

/// A mark with just the digits that tell it from the next, on an axis that reaches `size`.
fn label(value: f64, step: f64, size: f64) -> String {
    let places = |step: f64| (-(step.log10() + 1e-9).floor()).max(0.0) as usize;
    match step {
        _ if value == 0.0 => "0".to_owned(),
        _ if !(1e-4..1e12).contains(&size) => {
            format!("{value:.*e}", places(step / 10_f64.powf((value.abs().log10() + 1e-9).floor())).min(9))
        }
        1e5.. if size >= 1e6 => format!("{:.*}M", places(step / 1e6), value / 1e6),
        1e3.. if size >= 1e4 => format!("{}k", (value / 1e3).round()),
        1.0.. => format!("{}{}", if value < 0.0 { "-" } else { "" }, thousands(value.abs().round() as usize)),
        _ => format!("{value:.*}", places(step)),
    }
}

#[cfg(test)]
mod tests {
    use super::Axis;

    #[test]
    fn marks_are_round_and_distinct_at_any_size() {
        let labels = |values: [f64; 2]| {
            Axis::over("", values).marks.into_iter().map(|mark| mark.1).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(labels([0.0, 1.0]), "0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(labels([12_789.0, 755_000.0]), "0 200k 400k 600k");
        assert_eq!(labels([1e-200, 3e-200]), "1.0e-200 1.5e-200 2.0e-200 2.5e-200 3.0e-200");
        assert_eq!(labels([-1.7e308, 1.7e308]), "-1e308 0 1e308");
        assert_eq!(labels([7.0, 7.0]), "6.8 7.0 7.2");
    }
}
