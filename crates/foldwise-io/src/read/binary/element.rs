//! Fixed-width numbers, as NumPy and HDF5 lay them out.

use arrow_array::ArrowPrimitiveType;
use arrow_array::types::Float16Type;

use super::column::Cell;

type Half = <Float16Type as ArrowPrimitiveType>::Native;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Signed,
    Unsigned,
    Float,
}

/// How one number is stored.
#[derive(Debug, Clone, Copy)]
pub(super) struct Element {
    kind: Kind,
    size: usize,
    is_big_endian: bool,
}

impl Element {
    /// `None` for a width whose layout differs between machines, such as `long double`'s.
    pub fn new(kind: Kind, size: usize, is_big_endian: bool) -> Option<Self> {
        let is_known = matches!(size, 2 | 4 | 8) || (size == 1 && kind != Kind::Float);
        is_known.then_some(Self { kind, size, is_big_endian })
    }

    pub fn size(self) -> usize {
        self.size
    }

    /// The number in `bytes`, which are [`size`](Self::size) long.
    pub fn read(self, bytes: &[u8]) -> Cell<'static> {
        let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
        let bits =
            if self.is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
        let spare = 64 - 8 * self.size;
        match (self.kind, self.size) {
            (Kind::Unsigned, _) => Cell::Integer(bits.into()),
            (Kind::Signed, _) => Cell::Integer(((bits << spare).cast_signed() >> spare).into()),
            (Kind::Float, 2) => Cell::Number(Half::from_bits(bits as u16).into()),
            (Kind::Float, 4) => Cell::Number(f32::from_bits(bits as u32).into()),
            (Kind::Float, _) => Cell::Number(f64::from_bits(bits)),
        }
    }

    pub fn numbers(self, bytes: &[u8]) -> impl Iterator<Item = f64> {
        bytes.chunks_exact(self.size).map(move |bytes| self.read(bytes).number())
    }
}
