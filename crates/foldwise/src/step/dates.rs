//! Calendar features of dates.

use std::sync::Arc;

use super::{About, Derive, Plan, Step, Takes, Traits, Writer};
use crate::Result;
use crate::catalog::{Entry, Kind, Setting};
use crate::formula::{Arithmetic, Draft, Term};
use crate::learned::Learned;
use crate::table::Columns;

pub(super) const DATES: Entry<dyn Step> = Entry {
    name: "dates",
    summary: "Replace each column of dates by its year, month, weekday and other parts",
    phrase: "calendar features of dates ({parts})",
    explanation: About {
        formula: "A column becomes `COLUMN_PART` for each part. `month` and `day` count from 1, `weekday` from 0 on Monday, \
            `hour` from 0, and `days` is the number of whole days since 1970. A time with an offset is taken in UTC. A \
            missing date gives missing parts. It takes every feature whose text is mostly dates, and refuses a cell there \
            that is none. `on=` may also name the column that puts the folds in time order.",
        learns: "Nothing.",
        shape: "The column is replaced by whole numbers.",
        outliers: "A placeholder such as 9999-12-31 is a far outlier in `year` and `days`, so mark it as missing.",
        choose: "First, whenever a feature is a date. Trees use the parts as they are. For a linear model, follow it with \
            `spline` on the hour or the month.",
    },
    settings: &[Setting::new(
        "parts",
        "[year, month, weekday, hour, days]",
        Kind::Words(&Part::NAMES),
        "the parts to give",
    )],
    build: |settings| {
        let names = settings.levels("parts").unwrap_or_default();
        Ok(Arc::new(Dates(names.iter().filter_map(|name| Part::named(name)).collect())))
    },
};

struct Dates(Vec<Part>);

impl Step for Dates {
    fn traits(&self) -> Traits {
        Traits { takes: Takes::Dates, ..Traits::ROW_LOCAL }
    }

    fn plan(&self, _: &Learned, columns: &Columns) -> Result<Plan> {
        let names = |column: usize| {
            self.0
                .iter()
                .map(move |part| (column, format!("{}_{}", columns[column].name(), part.name()).into()))
        };
        Ok(Plan::deriving(Parts {
            columns: (0..columns.len()).flat_map(names).collect(),
            parts: self.0.clone(),
        }))
    }
}

#[derive(Clone, Copy)]
enum Part {
    Year,
    Month,
    Day,
    Weekday,
    Hour,
    Days,
}

impl Part {
    /// Both are in the order of the variants.
    const ALL: [Self; 6] = [Self::Year, Self::Month, Self::Day, Self::Weekday, Self::Hour, Self::Days];
    const NAMES: [&str; Self::ALL.len()] = ["year", "month", "day", "weekday", "hour", "days"];

    fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|part| part.name() == name)
    }

    fn of<T: Arithmetic>(self, seconds: T) -> T {
        let days = whole(seconds, 86_400.0);
        match self {
            Self::Year => Civil::new(days).year(),
            Self::Month => Civil::new(days).month(),
            Self::Day => Civil::new(days).day(),
            // 1970 began on a Thursday.
            Self::Weekday => rest(days + 3.0, 7.0),
            Self::Hour => rest(whole(seconds, 3_600.0), 24.0),
            Self::Days => days,
        }
    }
}

fn whole<T: Arithmetic>(value: T, unit: f64) -> T {
    (value / unit).floored()
}

fn rest<T: Arithmetic>(value: T, unit: f64) -> T {
    value - whole(value, unit) * unit
}

/// A date as Hinnant's `civil_from_days` has it. Its years start in March, so that the leap day comes last.
struct Civil<T> {
    era: T,
    year_of_era: T,
    day_of_year: T,
    month_from_march: T,
}

impl<T: Arithmetic> Civil<T> {
    fn new(days: T) -> Self {
        let era = whole(days + 719_468.0, 146_097.0);
        let day_of_era = rest(days + 719_468.0, 146_097.0);
        let leap_days =
            whole(day_of_era, 1_460.0) - whole(day_of_era, 36_524.0) + whole(day_of_era, 146_096.0);
        let year = whole(day_of_era - leap_days, 365.0);
        let day_of_year = day_of_era - (year * 365.0 + whole(year, 4.0) - whole(year, 100.0));
        Self { era, year_of_era: year, day_of_year, month_from_march: whole(day_of_year * 5.0 + 2.0, 153.0) }
    }

    fn year(self) -> T {
        self.era * 400.0 + self.year_of_era + whole(self.month_from_march, 10.0)
    }

    fn month(self) -> T {
        rest(self.month_from_march + 2.0, 12.0) + 1.0
    }

    fn day(self) -> T {
        self.day_of_year - whole(self.month_from_march * 153.0 + 2.0, 5.0) + 1.0
    }
}

struct Parts {
    columns: Vec<(usize, Arc<str>)>,
    parts: Vec<Part>,
}

impl Parts {
    fn of<T: Arithmetic>(&self, row: &[T]) -> impl Iterator<Item = T> {
        row.iter().flat_map(|&seconds| self.parts.iter().map(move |part| part.of(seconds)))
    }
}

impl Derive for Parts {
    fn columns(&self) -> &[(usize, Arc<str>)] {
        &self.columns
    }

    fn writer(&self, _: &Columns) -> Writer<'_> {
        Box::new(|row, out| {
            out.iter_mut().zip(self.of(row)).for_each(|(out, part)| *out = part);
            Ok(())
        })
    }

    fn express<'a>(&self, _: &'a Draft, cells: &[Term<'a>]) -> Option<Vec<Term<'a>>> {
        Some(self.of(cells).collect())
    }
}
