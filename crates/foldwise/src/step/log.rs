//! Logarithms.

use std::sync::Arc;

use super::{Derive, Plan, Step, Traits, Writer};
use crate::catalog::{Entry, Kind, Setting};
use crate::learned::Learned;
use crate::table::{Column, Columns};
use crate::words::exact;
use crate::{Error, Result};

const EXPLANATION: &str = "Gives the logarithm of x + offset, which must be above zero. It learns nothing. It \
    changes a column's shape: a long right tail is pulled in, and ratios become differences.\n\n\
    Choose it for counts, intensities and prices, before a scaler. For counts with zeros, give `offset=1`.";

const OFFSET: &[Setting] =
    &[Setting::new("offset", "0", Kind::ANY_NUMBER, "added before the logarithm is taken")];

pub(super) const LOG: Entry<dyn Step> = Entry {
    name: "log",
    summary: "Natural logarithm",
    explanation: EXPLANATION,
    settings: OFFSET,
    build: |settings| Log::step("log", f64::ln, f64::exp, settings.number("offset"), 0.0),
};

pub(super) const LOG2: Entry<dyn Step> = Entry {
    name: "log2",
    summary: "Logarithm to base 2",
    build: |settings| Log::step("log2", f64::log2, f64::exp2, settings.number("offset"), 0.0),
    ..LOG
};

pub(super) const LOG10: Entry<dyn Step> = Entry {
    name: "log10",
    summary: "Logarithm to base 10",
    build: |settings| Log::step("log10", f64::log10, libm::exp10, settings.number("offset"), 0.0),
    ..LOG
};

pub(super) const LOG1P: Entry<dyn Step> = Entry {
    name: "log1p",
    summary: "Natural logarithm of 1 + x",
    explanation: "Gives ln(1 + x), for x above −1, and is exact even for tiny x. It learns nothing. It pulls \
        in a long right tail, and keeps zero at zero.\n\n\
        Choose it for skewed counts and amounts that include zeros, before a scaler.",
    settings: &[],
    build: |_| Log::step("log", f64::ln_1p, f64::exp_m1, 0.0, -1.0),
};

#[derive(Clone, Copy)]
struct Log {
    /// The step to recommend, with an offset, for a value out of range.
    cure: &'static str,
    forward: fn(f64) -> f64,
    backward: fn(f64) -> f64,
    offset: f64,
    /// `forward` takes anything above this.
    floor: f64,
}

impl Log {
    fn step(
        cure: &'static str,
        forward: fn(f64) -> f64,
        backward: fn(f64) -> f64,
        offset: f64,
        floor: f64,
    ) -> Result<Arc<dyn Step>> {
        Ok(Arc::new(Self { cure, forward, backward, offset, floor }))
    }

    fn refuse(&self, value: f64) -> Error {
        let least = self.floor - self.offset;
        let bound = if least == 0.0 { "positive".to_owned() } else { format!("above {}", exact(least)) };
        let offset = format!("{}(offset={})", self.cure, exact((1.0 - value).floor()));
        let other = if value > -1.0 { "log1p" } else { "a scaler alone" };
        Error::new(format!("the value {} is not {bound}", exact(value)))
            .cure(format!("{offset} or {other} would take it; on= can also leave the column out"))
    }
}

impl Step for Log {
    fn traits(&self) -> Traits {
        Traits::ROW_LOCAL
    }

    fn plan(&self, _: &Learned, columns: &Columns) -> Result<Plan> {
        let columns = columns.iter().map(|field| field.shared_name()).enumerate().collect();
        Ok(Plan { maps: Vec::new(), derive: Some(Box::new(Logged { log: *self, columns })) })
    }
}

struct Logged {
    log: Log,
    columns: Vec<(usize, Arc<str>)>,
}

impl Derive for Logged {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.columns
    }

    fn replaces(&self) -> bool {
        true
    }

    fn writer(&self, _: &Columns) -> Writer<'_> {
        let Log { forward, offset, floor, .. } = self.log;
        Box::new(move |row, out| {
            if let Some(column) = row.iter().position(|value| value + offset <= floor) {
                return Err((column, self.log.refuse(row[column])));
            }
            out.iter_mut().zip(row).for_each(|(out, value)| *out = forward(value + offset));
            Ok(())
        })
    }

    fn restore(&self, _: usize, derived: &[Option<Vec<f64>>], _: Option<Column>) -> Option<Column> {
        let restore = |&value: &f64| (self.log.backward)(value) - self.log.offset;
        Some(Column::Numbers(derived[0].as_ref()?.iter().map(restore).collect()))
    }
}
