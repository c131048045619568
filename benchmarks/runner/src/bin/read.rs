//! Times the reader: `read CSV RESULT`. It prints and writes as benchmarks/measure.py does.

use std::error::Error;
use std::path::Path;
use std::time::Instant;
use std::{env, fs};

use foldwise_io::read;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn peak_bytes() -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes = |line: &str| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok();
    status.lines().find_map(kilobytes).unwrap_or(f64::NAN) * 1024.0
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, result] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: read CSV RESULT".into());
    };
    let options = read::Options { max_memory: usize::MAX, ..Default::default() };
    let read = || read::read(Path::new(path), &options, None);
    read()?;
    let mut times = Vec::new();
    while times.iter().sum::<f64>() < 1.0 {
        let (start, _table) = (Instant::now(), read()?);
        times.push(start.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    println!("{} {}", times[times.len() / 2], peak_bytes());
    let table = read()?.table;
    let cells = (0..table.rows()).flat_map(|row| table.row(row));
    Ok(fs::write(result, cells.flat_map(f64::to_le_bytes).collect::<Vec<_>>())?)
}
