//! Times one workload through the library: `foldwise-benchmark WORKLOAD FOLDER`.
//!
//! The folder holds `x`, `y` and `fold` as raw little-endian floats, and `table.csv`. The result
//! goes to `result` as floats. The seconds taken and the peak memory in bytes are printed.

use std::error::Error;
use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;
use std::{env, fs};

use foldwise::{Design, Field, Outcome, Spec, Study, Table};
use foldwise_io::read;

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

fn peak_bytes() -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kilobytes = |line: &str| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok();
    status.lines().find_map(kilobytes).unwrap_or(f64::NAN) * 1024.0
}

/// Prints the seconds that the second of two runs takes, and the peak memory. Returns its result.
fn timed<T>(work: impl Fn() -> foldwise::Result<T>) -> Result<T> {
    work()?;
    let start = Instant::now();
    let result = work()?;
    println!("{} {}", start.elapsed().as_secs_f64(), peak_bytes());
    Ok(result)
}

struct Data {
    x: Arc<Vec<f64>>,
    y: Vec<String>,
    folds: Design,
}

impl Data {
    fn open(folder: &Path) -> Result<Self> {
        let labels =
            |name| -> Result<_> { Ok(floats(&folder.join(name))?.iter().map(f64::to_string).collect()) };
        Ok(Self {
            x: Arc::new(floats(&folder.join("x"))?),
            y: labels("y")?,
            folds: Design::by_labels(labels("fold")?),
        })
    }

    /// Building and checking the table is part of the time.
    fn study(&self, steps: &str, model: &str) -> foldwise::Result<Study> {
        let rows = self.y.len();
        let fields = (0..self.x.len() / rows).map(|column| Field::numeric(format!("x{column}"))).collect();
        let table = Table::from_rows(fields, rows, Lent(self.x.clone()))?;
        Ok(Study::new(table, Spec::parse(steps, model)?).design(self.folds.clone()).checks(false))
    }

    /// Every fold's parameters of these names.
    fn parameters(&self, steps: &str, names: &[&str]) -> Result<Vec<f64>> {
        let learned = timed(|| self.study(steps, "none")?.fold_parameters())?;
        let all = learned.iter().flat_map(|fold| fold.iter());
        Ok(all.filter(|row| names.contains(&&*row.name)).map(|row| row.value).collect())
    }

    /// Each row's held-out probability of the positive class.
    fn chances(&self, steps: &str, model: &str, design: &Design) -> Result<Vec<f64>> {
        let outcome = || Outcome::from_labels(&self.y);
        let run = timed(|| self.study(steps, model)?.design(design.clone()).outcome(outcome()?).cv())?;
        let mut chances = vec![0.0; self.y.len()];
        for fold in &run.folds {
            fold.held_out()
                .iter()
                .enumerate()
                .for_each(|(at, &row)| chances[row] = fold.output.values(at)[1]);
        }
        Ok(chances)
    }
}

fn measure(workload: &str, folder: &Path) -> Result<Vec<f64>> {
    if workload == "read" {
        let options = read::Options { max_memory: usize::MAX, ..Default::default() };
        let table = timed(|| read::read(&folder.join("table.csv"), &options, None))?.table;
        return Ok((0..table.rows()).flat_map(|row| table.row(row)).collect());
    }
    let data = Data::open(folder)?;
    match workload {
        "zscore" => data.parameters("zscore(ddof=0)", &["mean", "sd"]),
        "robust" => data.parameters("robust", &["median", "iqr"]),
        "yeojohnson" => data.parameters("yeojohnson(ddof=0)", &["lambda"]),
        "logistic" => data.chances("zscore(ddof=0)", "logistic(penalty=1/180)", &data.folds),
        "knn" => data.chances("zscore(ddof=0)", "knn(k=5)", &Design::leave_one_out()),
        other => Err(format!("there is no workload {other}").into()),
    }
}

fn main() -> Result<()> {
    let [_, workload, folder] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: foldwise-benchmark WORKLOAD FOLDER".into());
    };
    let result = measure(workload, Path::new(folder))?;
    let bytes: Vec<u8> = result.iter().flat_map(|value| value.to_le_bytes()).collect();
    Ok(fs::write(Path::new(folder).join("result"), bytes)?)
}
