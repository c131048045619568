//! Learned values, in the one form that is recorded, saved and applied.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::kernel::vector::{all_finite, are_positions};
use crate::outside::OutsideFit;
use crate::table::{Columns, Values};
use crate::warning::Finding;
use crate::words::quoted;
use crate::{Error, Result};

/// All that one step or model learned. A step is applied from this alone, so what `params` prints
/// cannot drift from what was used.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Learned {
    pub parameters: Vec<Record>,
    /// Positions, ascending, of the step's columns that it drops.
    pub dropped: Vec<usize>,
    #[serde(skip)]
    pub findings: Vec<Finding>,
    /// The fit itself, if it was made by another library.
    #[serde(skip)]
    pub outside: Option<OutsideFit>,
}

/// One named parameter.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    pub name: Cow<'static, str>,
    /// A class or a level, for a parameter that has a value for each.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    pub of: Scope,
    /// NaN, saved as null, where the parameter does not apply.
    #[serde(deserialize_with = "null_as_nan")]
    #[schemars(with = "Vec<Option<f64>>")]
    pub values: Values,
}

/// What a record's values belong to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scope {
    /// One value, for the whole step or model.
    Whole,
    /// A value for each column.
    EachColumn,
    /// One value, for the column at this position.
    Column(usize),
    /// Any number of values, numbered from 1.
    List,
    /// This many values for each column in turn, numbered from 1. A shorter list ends in NaN.
    Lists(usize),
    /// Any number of values that are saved but not listed, such as the rows that `knn` remembers.
    Bulk,
}

/// A list of values for each of some columns.
pub(crate) struct Lists {
    values: Values,
    spans: Vec<Range<usize>>,
}

impl Lists {
    pub fn get(&self, at: usize) -> &[f64] {
        &self.values[self.spans[at].clone()]
    }
}

impl Learned {
    #[must_use]
    pub fn with(
        mut self,
        name: impl Into<Cow<'static, str>>,
        key: Option<&str>,
        of: Scope,
        values: impl Into<Values>,
    ) -> Self {
        self.parameters.push(Record {
            name: name.into(),
            key: key.map(str::to_owned),
            of,
            values: values.into(),
        });
        self
    }

    /// Adds a parameter with a value for each column.
    #[must_use]
    pub fn each(self, name: &'static str, values: impl Into<Values>) -> Self {
        self.with(name, None, Scope::EachColumn, values)
    }

    /// Adds a parameter with a list of values for each column.
    #[must_use]
    pub fn lists(self, name: &'static str, lists: &[Vec<f64>]) -> Self {
        let length = lists.iter().map(Vec::len).max().unwrap_or(0);
        let mut values = vec![f64::NAN; length * lists.len()];
        lists
            .iter()
            .enumerate()
            .for_each(|(column, list)| values[column * length..][..list.len()].copy_from_slice(list));
        self.with(name, None, Scope::Lists(length), values)
    }

    /// Adds a parameter with a single value.
    #[must_use]
    pub fn one(self, name: impl Into<Cow<'static, str>>, value: f64) -> Self {
        self.with(name, None, Scope::Whole, vec![value])
    }

    pub fn find(&self, name: &str, key: Option<&str>, of: Scope) -> Result<&Values> {
        let is_it = |record: &&Record| record.name == name && record.key.as_deref() == key && record.of == of;
        let missing = || Error::new(format!("the parameter {} is missing", quoted(name)));
        self.parameters.iter().find(is_it).map(|record| &record.values).ok_or_else(missing)
    }

    /// The parameter of this name that has a value for each column.
    pub fn per_column(&self, name: &str) -> Result<&Values> {
        self.find(name, None, Scope::EachColumn)
    }

    /// These columns' lists of this name, each of which must ascend and have `least` values or more.
    pub fn ascending(&self, name: &str, columns: &[usize], least: usize) -> Result<Lists> {
        let lists = self.parameters.iter().find_map(|record| {
            let (Scope::Lists(length), true) = (record.of, record.name == name) else { return None };
            let span = |&column: &usize| {
                let list = &record.values[column * length..][..length];
                let list = &list[..list.partition_point(|value| !value.is_nan())];
                (list.len() >= least && list.is_sorted() && all_finite(list))
                    .then_some(column * length..column * length + list.len())
            };
            Some(Lists {
                values: record.values.clone(),
                spans: columns.iter().map(span).collect::<Option<_>>()?,
            })
        });
        lists.ok_or_else(|| Error::new(format!("the parameter {} is missing or out of order", quoted(name))))
    }

    /// Records the marked columns as `kept`, and drops the others.
    #[must_use]
    pub fn keeping(self, marks: &[bool]) -> Self {
        let kept: Vec<f64> = marks.iter().map(|&stays| if stays { 1.0 } else { f64::NAN }).collect();
        let mut dropped = Vec::with_capacity(marks.iter().filter(|&&stays| !stays).count());
        dropped.extend((0..marks.len()).filter(|&column| !marks[column]));
        Self { dropped, ..self.each("kept", kept) }
    }

    /// Drops columns, and blanks whatever else was learned of them.
    #[must_use]
    pub fn dropping(mut self, dropped: Vec<usize>) -> Self {
        for record in self.parameters.iter_mut().filter(|record| record.of == Scope::EachColumn) {
            dropped.iter().for_each(|&column| Arc::make_mut(&mut record.values)[column] = f64::NAN);
        }
        Self { dropped, ..self }
    }

    /// Keeps a finding, if there is one.
    #[must_use]
    pub fn noting(mut self, finding: Option<Finding>) -> Self {
        self.findings.extend(finding);
        self
    }

    /// Drops these columns too.
    #[must_use]
    pub fn dropping_also(mut self, columns: Vec<usize>) -> Self {
        self.dropped.extend(columns);
        self.dropped.sort_unstable();
        self.dropped.dedup();
        self
    }

    /// With the parameters and findings of `other` after its own.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.parameters.extend(other.parameters);
        self.findings.extend(other.findings);
        self
    }

    /// The same values, as those of one batch or block.
    #[must_use]
    pub fn keyed(mut self, key: Option<&str>) -> Self {
        self.parameters.iter_mut().for_each(|record| record.key = key.map(str::to_owned));
        self
    }

    /// The values that [`Self::keyed`] gave this key, without it.
    #[must_use]
    pub fn of_key(&self, key: Option<&str>) -> Self {
        let own = self.parameters.iter().filter(|record| record.key.as_deref() == key);
        Self { parameters: own.cloned().collect(), dropped: self.dropped.clone(), ..Self::default() }
            .keyed(None)
    }

    /// What was learned of some `columns`, which ascend, as values for all `width` of them.
    #[must_use]
    pub fn widened(mut self, columns: &[usize], width: usize) -> Self {
        for record in self.parameters.iter_mut().filter(|record| record.of == Scope::EachColumn) {
            let mut values = vec![f64::NAN; width];
            columns.iter().zip(record.values.iter()).for_each(|(&column, &value)| values[column] = value);
            record.values = values.into();
        }
        self.dropped.iter_mut().for_each(|column| *column = columns[*column]);
        self
    }

    /// The opposite of [`Self::widened`].
    #[must_use]
    pub fn narrowed(mut self, columns: &[usize]) -> Self {
        for record in self.parameters.iter_mut().filter(|record| record.of == Scope::EachColumn) {
            record.values = Arc::new(columns.iter().map(|&column| record.values[column]).collect());
        }
        self.dropped = self.dropped.iter().filter_map(|column| columns.binary_search(column).ok()).collect();
        self
    }

    /// Without the values that are saved but not listed.
    #[must_use]
    pub fn listed(mut self) -> Self {
        self.parameters.retain(|record| record.of != Scope::Bulk);
        self.outside.iter_mut().for_each(|fit| fit.training_output = None);
        self
    }

    /// Whether every value is the same, to the bit.
    pub fn is_identical(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&Record, &Record)| {
            let same_bits = |(x, y): (&f64, &f64)| x.to_bits() == y.to_bits() || (x.is_nan() && y.is_nan());
            (&a.name, &a.key, a.of, a.values.len()) == (&b.name, &b.key, b.of, b.values.len())
                && a.values.iter().zip(b.values.iter()).all(same_bits)
        };
        (&self.dropped, self.parameters.len()) == (&other.dropped, other.parameters.len())
            && self.parameters.iter().zip(&other.parameters).all(is_same)
    }

    /// Refuses a value that is infinite, since it could be neither saved nor used.
    pub fn refuse_overflow(&self, columns: &Columns) -> Result<()> {
        for record in self.parameters.iter().filter(|record| !all_finite(&record.values)) {
            let Some(at) = record.values.iter().position(|value| value.is_infinite()) else { continue };
            let of = if record.of == Scope::EachColumn {
                format!(" of column {}", quoted(columns[at].name()))
            } else {
                String::new()
            };
            return Err(Error::new(format!("the {}{of} overflows", quoted(&record.name)))
                .cure("divide the values by 10"));
        }
        Ok(())
    }

    /// Checks that these values, which come from a file, fit `width` columns.
    pub fn check_shape(&self, width: usize) -> Result<()> {
        let fits = |record: &&Record| match record.of {
            Scope::Whole => record.values.len() == 1,
            Scope::EachColumn => record.values.len() == width,
            Scope::Column(column) => record.values.len() == 1 && column < width,
            Scope::Lists(length) => Some(record.values.len()) == length.checked_mul(width),
            Scope::List | Scope::Bulk => true,
        };
        if let Some(record) = self.parameters.iter().find(|record| !fits(record)) {
            return Err(Error::new(format!(
                "the parameter {} does not fit the columns",
                quoted(&record.name)
            )));
        }
        if !are_positions(&self.dropped, width) {
            return Err(Error::new("the list of dropped columns does not fit the columns"));
        }
        Ok(())
    }
}

/// JSON has no NaN: serde_json writes it as null, and this reads it back.
pub(crate) fn null_as_nan<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Values, D::Error> {
    #[derive(Deserialize)]
    #[serde(from = "Option<f64>")]
    struct Value(f64);
    impl From<Option<f64>> for Value {
        fn from(value: Option<f64>) -> Self {
            Self(value.unwrap_or(f64::NAN))
        }
    }
    Ok(Arc::new(Vec::deserialize(deserializer)?.into_iter().map(|Value(value)| value).collect()))
}
