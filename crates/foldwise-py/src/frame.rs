//! Tables on their way in from Python, and out to it.

use std::collections::HashMap;
use std::sync::Arc;

use foldwise::{Column, Field, Result, Table, internal};
use foldwise_io::read::{Lent, Memory};
use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The cells of a NumPy array, which is kept alive for as long as any table reads them.
struct Cells {
    _array: Py<PyArray2<f64>>,
    address: usize,
    length: usize,
}

impl AsRef<[f64]> for Cells {
    #[allow(unsafe_code)]
    fn as_ref(&self) -> &[f64] {
        // SAFETY: `lend` took the address and the length from an aligned, contiguous slice of the array.
        // NumPy neither frees nor moves the memory of an array that is referred to. Nothing here writes
        // to it, and as with NumPy's own functions, the caller must not do so from another thread.
        unsafe { std::slice::from_raw_parts(self.address as *const f64, self.length) }
    }
}

pub fn lend(array: &Bound<'_, PyArray2<f64>>) -> PyResult<Lent> {
    let readable = array.try_readonly()?;
    let cells =
        readable.as_slice().ok().filter(|cells| array.is_c_contiguous() && cells.as_ptr().is_aligned());
    let cells = cells.ok_or_else(|| PyValueError::new_err("the array must be aligned, and in C order"))?;
    Ok(Lent(Arc::new(Cells {
        _array: array.clone().unbind(),
        address: cells.as_ptr() as usize,
        length: cells.len(),
    })))
}

/// A column of numbers, or of positions among some levels. NaN is missing.
#[derive(FromPyObject)]
struct Coded<'py>(String, PyReadonlyArray1<'py, f64>, Option<Vec<String>>);

impl Coded<'_> {
    fn decode(self) -> (String, Column) {
        let Self(name, cells, levels) = self;
        let cells = cells.as_array();
        let Some(levels) = levels else { return (name, Column::Numbers(cells.to_vec())) };
        let text =
            |&cell: &f64| levels.get(cell as usize).filter(|_| !cell.is_nan()).cloned().unwrap_or_default();
        (name, Column::Text(cells.iter().map(text).collect()))
    }
}

/// A table in memory, as the engine's reader takes it.
#[pyclass(frozen, module = "foldwise._native")]
pub struct Frame(pub Memory);

#[pymethods]
impl Frame {
    #[new]
    fn new(
        cells: &Bound<'_, PyArray2<f64>>,
        names: Option<Vec<String>>,
        levels: HashMap<usize, Vec<String>>,
        ids: Option<Vec<String>>,
        fields: Vec<Coded<'_>>,
    ) -> PyResult<Self> {
        let (rows, width) = (cells.shape()[0], cells.shape()[1]);
        // As the columns of an .npy file are named.
        let names =
            names.unwrap_or_else(|| (1..=width).map(|number| ["x", &number.to_string()].concat()).collect());
        let mut lengths = fields.iter().map(|field| field.1.len()).chain(ids.as_ref().map(Vec::len));
        if names.len() != width
            || levels.keys().any(|&column| column >= width)
            || lengths.any(|length| length != rows)
        {
            return Err(PyValueError::new_err("the parts of the table differ in size"));
        }
        let fields = Arc::new(fields.into_iter().map(Coded::decode).collect());
        Ok(Self(Memory {
            source: "a table in Python",
            names: names.into(),
            rows,
            cells: lend(cells)?,
            levels: levels.into(),
            ids: ids.map(Arc::new),
            fields,
        }))
    }
}

/// The name that the engine gives a level, such as `3` for `3.0`.
#[pyfunction]
pub fn level_name(text: &str) -> String {
    foldwise_io::read::level_name(text).into_owned()
}

/// Numbers with their shape, which become an array without a copy.
pub struct Block(pub Vec<f64>, pub [usize; 2]);

impl<'py> IntoPyObject<'py> for Block {
    type Target = PyArray2<f64>;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        PyArray1::from_vec(py, self.0).reshape(self.1)
    }
}

/// A table for Python: its cells, its columns' names, and the levels of those that hold text.
#[derive(IntoPyObject)]
pub struct Written(Block, Vec<String>, HashMap<usize, Vec<String>>);

impl Written {
    pub fn new(table: &Table) -> Result<Self> {
        let levels =
            |field: &Field| (0..).map_while(|code| field.level(f64::from(code)).map(str::to_owned)).collect();
        let text = table.fields().enumerate().filter(|(_, field)| field.is_text());
        Ok(Self(
            Block(internal::cells(table)?, [table.rows(), table.width()]),
            table.fields().map(|field| field.name().to_owned()).collect(),
            text.map(|(column, field)| (column, levels(field))).collect(),
        ))
    }
}

/// Some columns' levels, by their positions.
type Levels = HashMap<usize, Vec<String>>;

/// A table that Python code has returned: a [`Written`], and the order of any column that has one.
pub struct Returned {
    fields: Vec<Field>,
    rows: usize,
    cells: Vec<f64>,
}

impl<'py> FromPyObject<'_, 'py> for Returned {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (written, mut orders): (Bound<'_, PyAny>, Levels) = object.extract()?;
        let (cells, names, mut levels): (PyReadonlyArray2<'_, f64>, Vec<String>, Levels) =
            written.extract()?;
        let field = |(column, name): (usize, String)| match (levels.remove(&column), orders.remove(&column)) {
            (Some(levels), Some(order)) => Field::text(name, levels).ordered(order),
            (Some(levels), None) => Field::text(name, levels),
            (None, _) => Field::numeric(name),
        };
        let fields = names.into_iter().enumerate().map(field).collect();
        Ok(Self { fields, rows: cells.shape()[0], cells: cells.as_array().iter().copied().collect() })
    }
}

impl Returned {
    pub fn into_table(self) -> Result<Table> {
        Table::from_rows(self.fields, self.rows, self.cells)
    }
}
