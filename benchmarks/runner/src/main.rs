//! Times one workload through the library: `foldwise-benchmark WORKLOAD FOLDER`.
//!
//! The folder holds `x`, `y` and `fold` as raw little-endian floats. The result goes to `result`
//! in the same form. The seconds taken and the peak memory in bytes are printed.

use std::error::Error;
use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;
use std::{env, fs};

use foldwise::{Design, Field, Outcome, Spec, Study, Table};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Lends one array to each run's table, as a NumPy array would be lent.
struct Lent(Arc<Vec<f64>>);

impl AsRef<[f64]> for Lent {
    fn as_ref(&self) -> &[f64] {
        &self.0
    }
}

fn floats(path: &Path) -> Result<Vec<f64>> {
    let mut file = BufReader::new(fs::File::open(path)?);
    let mut bytes = [0; 8];
    let next = |_| file.read_exact(&mut bytes).map(|()| f64::from_le_bytes(bytes));
    Ok((0..path.metadata()?.len() / 8).map(next).collect::<std::io::Result<_>>()?)
}

/// The seconds that the second of two runs takes, and its result.
fn timed<T>(work: impl Fn() -> foldwise::Result<T>) -> Result<(f64, T)> {
    work()?;
    let start = Instant::now();
    let result = work()?;
    Ok((start.elapsed().as_secs_f64(), result))
}

fn measure(workload: &str, folder: &Path) -> Result<(f64, Vec<f64>)> {
    let labels =
        |name| Ok::<Vec<_>, Box<dyn Error>>(floats(&folder.join(name))?.iter().map(f64::to_string).collect());
    let (x, y) = (Arc::new(floats(&folder.join("x"))?), labels("y")?);
    let folds = Design::by_labels(labels("fold")?);
    // Building and checking the table is part of the time.
    let study = |model: &str, design: &Design| {
        let fields = (0..x.len() / y.len()).map(|column| Field::numeric(format!("x{column}"))).collect();
        let table = Table::from_rows(fields, y.len(), Lent(x.clone()))?;
        Ok(Study::new(table, Spec::parse("zscore(ddof=0)", model)?).design(design.clone()).checks(false))
    };
    let (model, design) = match workload {
        "zscore" => {
            let (seconds, learned) = timed(|| study("none", &folds)?.fold_parameters())?;
            return Ok((seconds, learned.iter().flat_map(|fold| fold.iter().map(|row| row.value)).collect()));
        }
        "logistic" => ("logistic(penalty=1/180)", folds.clone()),
        "knn" => ("knn(k=5)", Design::leave_one_out()),
        other => return Err(format!("there is no workload {other}").into()),
    };
    let (seconds, run) = timed(|| study(model, &design)?.outcome(Outcome::from_labels(&y)?).cv())?;
    let mut probabilities = vec![0.0; y.len()];
    for fold in &run.folds {
        fold.held_out
            .iter()
            .enumerate()
            .for_each(|(at, &row)| probabilities[row] = fold.predictions.values(at)[1]);
    }
    Ok((seconds, probabilities))
}

fn main() -> Result<()> {
    let [_, workload, folder] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: foldwise-benchmark WORKLOAD FOLDER".into());
    };
    let (seconds, result) = measure(workload, Path::new(folder))?;
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse::<f64>().ok());
    fs::write(
        Path::new(folder).join("result"),
        result.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>(),
    )?;
    println!("{seconds} {}", peak.unwrap_or(f64::NAN) * 1024.0);
    Ok(())
}
