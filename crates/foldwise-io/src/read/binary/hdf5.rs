//! HDF5 datasets, read within the memory limit and checked against their shapes.

use bytes::Bytes;
use foldwise::internal::words::counted;
use foldwise::{Error, Result};
use hdf5_pure::{Dataset, Datatype, DatatypeByteOrder, File, FormatError, Group, Source};

use super::column::Cell;
use super::damage::damaged;
use super::element::{Element, Kind};
use crate::read::limits::{Budget, room};

/// About how many bytes of a dense matrix are unpacked at once.
const BLOCK: usize = 1 << 25;

/// Deflate, shuffle, Fletcher-32, scale-offset and LZF.
const KNOWN_FILTERS: [u16; 5] = [1, 2, 3, 6, 32_000];

/// Lends the content to the library, which would otherwise want a copy.
struct Shared(Bytes);

impl Source for Shared {
    fn len(&self) -> u64 {
        self.0.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), FormatError> {
        let start = usize::try_from(offset).unwrap_or(usize::MAX);
        let end = start.saturating_add(buffer.len());
        let past_the_end = FormatError::UnexpectedEof { expected: end, available: self.0.len() };
        buffer.copy_from_slice(self.0.get(start..end).ok_or(past_the_end)?);
        Ok(())
    }
}

pub(super) fn open(content: &Bytes) -> Result<File> {
    let file = File::from_source(Shared(content.clone())).map_err(damaged)?;
    if file.superblock().eof_address > content.len() as u64 {
        return Err(damaged("it is shorter than it declares"));
    }
    Ok(file)
}

/// The names in a group, sorted.
pub(super) fn members(group: &Group) -> Result<Vec<String>> {
    let mut names = [group.datasets().map_err(damaged)?, group.groups().map_err(damaged)?].concat();
    names.sort();
    Ok(names)
}

pub(super) fn shape(dataset: &Dataset) -> Result<Vec<usize>> {
    dataset.shape().map_err(damaged)?.into_iter().map(|length| length.try_into().map_err(damaged)).collect()
}

/// The numbers of a dataset with this shape, row after row. The caller has set their memory aside.
pub(super) fn dense(dataset: &Dataset, rows: usize, columns: usize, budget: &Budget) -> Result<Vec<f64>> {
    let element = element(&dataset.datatype().map_err(damaged)?).ok_or_else(not_numbers)?;
    // A block of whole chunks, so that none is unpacked twice.
    let step =
        (BLOCK / (columns.max(1) * element.size())).max(1).next_multiple_of(chunk_rows(dataset, budget)?);
    let mut values = room(rows * columns)?;
    for start in (0..rows).step_by(step) {
        values.extend(element.numbers(&dataset.read_raw_rows(start as u64, step as u64).map_err(damaged)?));
    }
    if values.len() != rows * columns {
        return Err(damaged("the matrix does not fill its shape"));
    }
    Ok(values)
}

pub(super) fn not_numbers() -> Error {
    Error::new("the matrix does not hold plain numbers")
        .cure("convert it with `astype(float)`, and write it again")
}

/// The rows in one chunk, having checked that a chunk can be unpacked.
fn chunk_rows(dataset: &Dataset, budget: &Budget) -> Result<usize> {
    if let Some(filter) = dataset.filters().iter().find(|filter| !KNOWN_FILTERS.contains(filter)) {
        return Err(Error::new(format!(
            "it is compressed with HDF5 filter {filter}, which foldwise does not read"
        ))
        .cure("write it again with `write_h5ad(path, compression=\"gzip\")`"));
    }
    let Some(chunk) = dataset.chunk_shape().map_err(damaged)? else { return Ok(1) };
    let items: f64 = chunk.iter().map(|&length| length as f64).product();
    budget
        .allow(items * dataset.element_size().map_err(damaged)? as f64, || "one of its chunks".to_owned())?;
    Ok(chunk.first().map_or(1, |&rows| rows.max(1) as usize))
}

fn element(datatype: &Datatype) -> Option<Element> {
    let (kind, size, order) = match datatype {
        Datatype::FixedPoint { size, byte_order, layout } => {
            (if layout.signed { Kind::Signed } else { Kind::Unsigned }, size, byte_order)
        }
        Datatype::FloatingPoint { size, byte_order, .. } => (Kind::Float, size, byte_order),
        // h5py stores a boolean as an enumeration of 0 and 1.
        Datatype::Enumeration { base_type, .. } => return element(base_type),
        _ => return None,
    };
    Element::new(kind, *size as usize, matches!(order, DatatypeByteOrder::BigEndian))
}

/// A one-dimensional array of numbers or text.
pub(super) enum List {
    Texts(Vec<String>),
    /// One field of each fixed-width record. With no `element`, it is text padded with zeros.
    Packed {
        records: Bytes,
        stride: usize,
        field: std::ops::Range<usize>,
        element: Option<Element>,
    },
}

impl List {
    /// `None` if the dataset holds anything else.
    pub fn read(dataset: &Dataset, budget: &mut Budget) -> Result<Option<Self>> {
        let Some(length) = take_list(dataset, budget)? else { return Ok(None) };
        match dataset.datatype().map_err(damaged)? {
            Datatype::VariableLength { is_string: true, .. } => {
                let size = dataset.vlen_string_payload_size().map_err(damaged)?;
                budget.take(size as f64, || "its text".to_owned())?;
                let texts = dataset.read_string().map_err(damaged)?;
                if texts.len() != length {
                    return Err(damaged("an array does not fill its shape"));
                }
                Ok(Some(Self::Texts(texts)))
            }
            datatype => {
                let (records, stride) = records(dataset, length)?;
                Ok(Self::packed(records, stride, 0, &datatype))
            }
        }
    }

    /// Each named field of a dataset of records, with `None` for one that cannot be read.
    pub fn read_fields(dataset: &Dataset, budget: &mut Budget) -> Result<Vec<(String, Option<Self>)>> {
        let datatype = dataset.datatype().map_err(damaged)?;
        let (Datatype::Compound { members, .. }, Some(length)) = (datatype, take_list(dataset, budget)?)
        else {
            return Err(damaged("it is not a table"));
        };
        let (records, stride) = records(dataset, length)?;
        let fields = members.into_iter().map(|member| {
            let list = Self::packed(records.clone(), stride, member.byte_offset as usize, &member.datatype);
            (member.name, list)
        });
        Ok(fields.collect())
    }

    fn packed(records: Bytes, stride: usize, offset: usize, datatype: &Datatype) -> Option<Self> {
        let (size, element) = match datatype {
            Datatype::String { size, .. } => (*size as usize, None),
            _ => element(datatype).map(|element| (element.size(), Some(element)))?,
        };
        let field = offset..offset.checked_add(size).filter(|&end| end <= stride)?;
        Some(Self::Packed { records, stride, field, element })
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Texts(texts) => texts.len(),
            Self::Packed { records, stride, .. } => records.len() / stride,
        }
    }

    pub fn is_text(&self) -> bool {
        !matches!(self, Self::Packed { element: Some(_), .. })
    }

    /// The item at a position below [`len`](Self::len).
    pub fn cell(&self, at: usize) -> Cell<'_> {
        match self {
            Self::Texts(texts) => Cell::Text(texts[at].as_str().into()),
            Self::Packed { records, stride, field, element } => {
                let bytes = &records[at * stride..][field.clone()];
                let text =
                    || String::from_utf8_lossy(&bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]);
                element.map_or_else(|| Cell::Text(text()), |element| element.read(bytes))
            }
        }
    }
}

/// Sets aside the memory for a dataset of at most one dimension, and gives its length.
fn take_list(dataset: &Dataset, budget: &mut Budget) -> Result<Option<usize>> {
    let length = match shape(dataset)?[..] {
        [] => 1,
        [length] => length,
        _ => return Ok(None),
    };
    chunk_rows(dataset, budget)?;
    budget
        .take(length as f64 * dataset.element_size().map_err(damaged)? as f64, || counted(length, "value"))?;
    Ok(Some(length))
}

/// A dataset's bytes, and how many of them each item takes.
fn records(dataset: &Dataset, length: usize) -> Result<(Bytes, usize)> {
    let stride = dataset.element_size().map_err(damaged)? as usize;
    let records = if length == 0 { Vec::new() } else { dataset.read_raw().map_err(damaged)? };
    if stride == 0 || length.checked_mul(stride) != Some(records.len()) {
        return Err(damaged("an array does not fill its shape"));
    }
    Ok((records.into(), stride))
}
