//! What Python code is told about some rows. Each struct becomes the named tuple of that name in `foldwise._rows`.

use foldwise::{Outcome, Result, Table, internal};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::frame::Written;

/// Values that become an array.
pub struct Array<T>(pub Vec<T>);

impl<'py, T: numpy::Element> IntoPyObject<'py> for Array<T> {
    type Target = PyArray1<T>;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(PyArray1::from_vec(py, self.0))
    }
}

macro_rules! named_tuple {
    ($name:ident { $($field:ident: $kind:ty),+ }) => {
        pub struct $name {
            $(pub $field: $kind),+
        }

        impl<'py> IntoPyObject<'py> for $name {
            type Target = PyAny;
            type Output = Bound<'py, PyAny>;
            type Error = PyErr;

            fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
                py.import("foldwise._rows")?.call_method1(stringify!($name), ($(self.$field),+))
            }
        }
    };
}

named_tuple!(Rows { written: Written, origins: Array<usize> });
named_tuple!(Truth { outcomes: Array<f64>, events: Option<Array<bool>>, weights: Option<Array<f64>> });
named_tuple!(Structure { groups: Array<usize>, times: Option<Array<usize>> });

impl Rows {
    pub fn new(table: &Table) -> Result<Self> {
        Ok(Self { written: Written::new(table)?, origins: Array(internal::origins(table).to_vec()) })
    }
}

impl Truth {
    pub fn new(outcome: &Outcome) -> Self {
        Self {
            outcomes: Array(outcome.values().to_vec()),
            events: outcome.events().map(|events| Array(events.to_vec())),
            weights: outcome.weights().map(|_| Array(internal::relative_weights(outcome))),
        }
    }
}

impl Structure {
    pub fn new(groups: &[usize], times: Option<&[usize]>) -> Self {
        Self { groups: Array(groups.to_vec()), times: times.map(|times| Array(times.to_vec())) }
    }
}
