//! A table whose partitions lie on a cluster. Python has them summarised, with the functions here.

use std::sync::Arc;

use foldwise::internal::{self, Chunks, Pass, Totals};
use foldwise::{Field, Result};
use foldwise_io::read::{Expected, Options};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::frame::Frame;
use crate::work::{Caller, work};

/// Each feature's name, and whether it holds text.
type Kinds = Vec<(String, bool)>;

fn fields(kinds: Kinds) -> Vec<Field> {
    let field = |(name, is_text)| if is_text { Field::text(name, Vec::new()) } else { Field::numeric(name) };
    kinds.into_iter().map(field).collect()
}

/// The partitions as Python describes them: a function that makes a pass, the features, and each one's rows.
#[derive(FromPyObject)]
pub struct Described(Py<PyAny>, Kinds, Vec<usize>);

#[derive(Clone)]
pub struct Partitions {
    make_pass: Arc<Py<PyAny>>,
    fields: Vec<Field>,
    sizes: Vec<usize>,
}

impl From<Described> for Partitions {
    fn from(Described(make_pass, kinds, sizes): Described) -> Self {
        Self { make_pass: make_pass.into(), fields: fields(kinds), sizes }
    }
}

/// The partitions during one call from Python.
pub struct Reached(pub Partitions, pub Caller);

impl Chunks for Reached {
    fn fields(&self) -> Vec<Field> {
        self.0.fields.clone()
    }

    fn answer(&self, pass: &Pass) -> Result<Totals> {
        let mut end = 0;
        let slices = self.0.sizes.iter().map(|size| {
            end += size;
            pass.for_rows(end - size..end)
        });
        let (arguments, make_pass) =
            ((pass.questions()?, slices.collect::<Result<Vec<_>>>()?), self.0.make_pass.clone());
        Totals::read(
            &self.1.run(move |py| Ok(make_pass.call1(py, arguments)?.extract::<PyBackedBytes>(py)?))?,
        )
    }
}

/// One partition's answers. A worker runs many tasks at once, so each takes one thread.
#[pyfunction]
pub fn summarise(
    py: Python<'_>,
    questions: &[u8],
    rows: &[u8],
    frame: &Frame,
    kinds: Kinds,
    na: Vec<String>,
) -> PyResult<Vec<u8>> {
    work(py, 1, |_| {
        let options = Options { na, max_memory: usize::MAX, ..Options::default() };
        let expected = Expected { fields: &fields(kinds), id: None, classes: None, form: None };
        internal::summarise(questions, rows, &frame.0.read(&options, Some(expected), false)?.table)
    })
}

/// The answers over consecutive partitions.
#[pyfunction]
pub fn merge(py: Python<'_>, questions: &[u8], parts: Vec<PyBackedBytes>) -> PyResult<Vec<u8>> {
    work(py, 1, |_| internal::merge(questions, &parts.iter().map(|part| &part[..]).collect::<Vec<_>>()))
}
