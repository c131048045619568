//! Logarithms.

use std::f64::consts::{LN_2, LN_10};

use super::rewrite::{Rewrite, of_one_cell, row_local};
use super::{About, Inverse, Refusal, Step};
use crate::catalog::{Entry, Kind, Setting};
use crate::formula::{Draft, Term};
use crate::words::exact;
use crate::{Error, Result};

pub(super) const LOG: Entry<dyn Step> = Entry {
    name: "log",
    summary: "Natural logarithm",
    phrase: "a natural logarithm",
    explanation: About {
        formula: "The logarithm of x + offset, which must be above zero.",
        learns: "Nothing.",
        shape: "Changed: a long right tail is pulled in, and ratios become differences.",
        outliers: "High ones come much nearer. A value near zero becomes one, unless there is an offset.",
        choose: "For counts, intensities and prices, before a scaler. For counts with zeros, give `offset=1`.",
    },
    settings: &[Setting::new("offset", "0", Kind::ANY_NUMBER, "added before the logarithm is taken")],
    build: |settings| row_local(Log::natural("log", settings.number("offset")), Inverse::Increasing),
};

pub(super) const LOG2: Entry<dyn Step> = Entry {
    name: "log2",
    summary: "Logarithm to base 2",
    phrase: "a base-2 logarithm",
    build: |settings| {
        let log = Log {
            forward: f64::log2,
            backward: f64::exp2,
            ln_base: LN_2,
            ..Log::natural("log2", settings.number("offset"))
        };
        row_local(log, Inverse::Increasing)
    },
    ..LOG
};

pub(super) const LOG10: Entry<dyn Step> = Entry {
    name: "log10",
    summary: "Logarithm to base 10",
    phrase: "a base-10 logarithm",
    build: |settings| {
        let log = Log {
            forward: f64::log10,
            backward: libm::exp10,
            ln_base: LN_10,
            ..Log::natural("log10", settings.number("offset"))
        };
        row_local(log, Inverse::Increasing)
    },
    ..LOG
};

pub(super) const LOG1P: Entry<dyn Step> = Entry {
    name: "log1p",
    summary: "Natural logarithm of 1 + x",
    phrase: "the natural logarithm of one plus each value",
    explanation: About {
        formula: "ln(1 + x), for x above −1. It is exact even for tiny x, and keeps zero at zero.",
        outliers: "High ones come much nearer, and affect no other value.",
        choose: "For skewed counts and amounts that include zeros, before a scaler.",
        ..LOG.explanation
    },
    settings: &[],
    build: |_| {
        let log = Log { forward: f64::ln_1p, backward: f64::exp_m1, floor: -1.0, ..Log::natural("log", 0.0) };
        row_local(log, Inverse::Increasing)
    },
};

#[derive(Clone, Copy)]
pub(super) struct Log {
    /// The step to recommend, with an offset, for a value out of range.
    cure: &'static str,
    forward: fn(f64) -> f64,
    backward: fn(f64) -> f64,
    ln_base: f64,
    offset: f64,
    /// `forward` takes anything above this.
    floor: f64,
}

impl Log {
    pub fn natural(cure: &'static str, offset: f64) -> Self {
        Self { cure, forward: f64::ln, backward: f64::exp, ln_base: 1.0, offset, floor: 0.0 }
    }

    fn adds_one(&self) -> bool {
        self.floor == -1.0
    }

    fn refuse(&self, value: f64) -> Error {
        let least = self.floor - self.offset;
        let bound = if least == 0.0 { "positive".to_owned() } else { format!("above {}", exact(least)) };
        let offset = format!("{}(offset={})", self.cure, exact((1.0 - value).floor()));
        let other = if value > -1.0 { "log1p" } else { "asinh" };
        Error::new(format!("the value {} is not {bound}", exact(value)))
            .cure(format!("{offset}, {other} or yeojohnson would take it; on= can also leave the column out"))
    }
}

impl Rewrite for Log {
    fn rewrite(&self, cells: &mut [f64]) -> Result<(), Refusal> {
        if let Some(at) = cells.iter().position(|cell| cell + self.offset <= self.floor) {
            return Err((at, self.refuse(cells[at])));
        }
        cells.iter_mut().for_each(|cell| *cell = (self.forward)(*cell + self.offset));
        Ok(())
    }

    fn undo(&self, _: usize, value: f64) -> f64 {
        (self.backward)(value) - self.offset
    }

    fn express<'a>(&self, draft: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        let each = |&cell: &Term<'a>| {
            let moved = cell + self.offset;
            draft.refuse(moved.at_most(self.floor));
            let natural = if self.adds_one() { moved.ln_1p() } else { moved.ln() };
            (natural / self.ln_base).ranked_as(cell).rising_with(cell, of_one_cell(*self))
        };
        Some(cells.iter().map(each).collect())
    }

    fn express_inverse<'a>(&self, _: usize, value: Term<'a>) -> Option<Term<'a>> {
        Some(if self.adds_one() { value.exp_m1() } else { (value * self.ln_base).exp() - self.offset })
    }
}
