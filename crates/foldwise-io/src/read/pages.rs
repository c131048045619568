//! Zeroed memory for a whole file or table.
//!
//! Filling a fresh `Vec` of this size costs more in page faults than in copying. Linux avoids most
//! of them with huge pages, but usually gives those only to a mapping that asks.

use std::io;

use memmap2::MmapMut;

pub(super) fn bytes(length: usize) -> io::Result<MmapMut> {
    let pages = MmapMut::map_anon(length)?;
    // It is only advice: without it, reading is slower and nothing else changes.
    #[cfg(target_os = "linux")]
    let _ = pages.advise(memmap2::Advice::HugePage);
    Ok(pages)
}

pub(super) struct Floats(MmapMut);

impl Floats {
    pub fn new(count: usize) -> io::Result<Self> {
        bytes(count * size_of::<f64>()).map(Self)
    }
}

impl AsRef<[f64]> for Floats {
    fn as_ref(&self) -> &[f64] {
        bytemuck::cast_slice(&self.0)
    }
}

impl AsMut<[f64]> for Floats {
    fn as_mut(&mut self) -> &mut [f64] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
