//! Times one workload through the library: `foldwise-benchmark WORKLOAD FOLDER`.
//!
//! The folder holds `x`, `y` and `fold` as raw little-endian floats, and `table.csv`. The result
//! goes to `result` as floats. The seconds taken and the peak memory in bytes are printed.

use std::error::Error;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;
use std::{env, fs};

use foldwise::{Design, Field, Outcome, Run, Spec, Study, Table};
use foldwise_io::read;
use memmap2::MmapMut;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// As the peers scale.
const ZSCORE: &str = "zscore(ddof=0)";

/// One array, lent to each run's table as a NumPy array would be. Like NumPy's, it asks for huge pages.
#[derive(Clone)]
struct Lent(Arc<MmapMut>);

impl Lent {
    fn open(path: &Path) -> Result<Self> {
        let mut pages = MmapMut::map_anon(path.metadata()?.len() as usize)?;
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        fs::File::open(path)?.read_exact(&mut pages)?;
        Ok(Self(Arc::new(pages)))
    }
}

impl AsRef<[f64]> for Lent {
    fn as_ref(&self) -> &[f64] {
        bytemuck::cast_slice(&self.0)
    }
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

fn save(path: &Path, values: impl IntoIterator<Item = f64>) -> Result<()> {
    Ok(fs::write(path, values.into_iter().flat_map(f64::to_le_bytes).collect::<Vec<_>>())?)
}

fn labels(values: impl Iterator<Item = f64>) -> Vec<String> {
    values.map(|value| value.to_string()).collect()
}

/// For each of these lists of rows, its position, at each of its rows; NaN at any other row.
fn numbered(lists: &[Vec<usize>], rows: usize) -> Vec<f64> {
    let mut numbers = vec![f64::NAN; rows];
    lists
        .iter()
        .enumerate()
        .for_each(|(number, list)| list.iter().for_each(|&row| numbers[row] = number as f64));
    numbers
}

/// Each row's held-out prediction, or its probability of the positive class.
fn held_out(run: &Run) -> Vec<f64> {
    let mut values = vec![0.0; run.table.rows()];
    for fold in &run.folds {
        for (at, &row) in fold.held_out().iter().enumerate() {
            values[row] = fold.output.values(at)[usize::from(run.outcome.classes().is_some())];
        }
    }
    values
}

struct Data {
    x: Lent,
    y: Vec<f64>,
    fold: Vec<f64>,
    classes: Vec<String>,
    folds: Design,
}

impl Data {
    fn open(folder: &Path) -> Result<Self> {
        let [x, y, fold] = ["x", "y", "fold"].map(|name| Lent::open(&folder.join(name)));
        let (x, y, fold) = (x?, y?.as_ref().to_vec(), fold?.as_ref().to_vec());
        Ok(Self {
            classes: labels(y.iter().copied()),
            folds: Design::by_labels(labels(fold.iter().copied())),
            x,
            y,
            fold,
        })
    }

    /// Building and checking the table is part of the time.
    fn table(&self) -> foldwise::Result<Table> {
        let fields =
            (0..self.x.as_ref().len() / self.y.len()).map(|column| Field::numeric(format!("x{column}")));
        Table::from_rows(fields.collect(), self.y.len(), self.x.clone())
    }

    fn study(&self, steps: &str, model: &str) -> foldwise::Result<Study> {
        Ok(Study::new(self.table()?, Spec::parse(steps, model)?).design(self.folds.clone()).checks(false))
    }

    fn classifying(&self, steps: &str, model: &str, design: &Design) -> foldwise::Result<Study> {
        Ok(self.study(steps, model)?.design(design.clone()).outcome(Outcome::from_labels(&self.classes)?))
    }

    /// Every fold's parameters of these names.
    fn parameters(&self, steps: &str, names: &[&str]) -> Result<Vec<f64>> {
        let learned = timed(|| self.study(steps, "none")?.fold_parameters())?;
        let all = learned.iter().flat_map(|fold| fold.iter());
        Ok(all.filter(|row| names.contains(&&*row.name)).map(|row| row.value).collect())
    }

    fn chances(&self, model: &str, design: &Design) -> Result<Vec<f64>> {
        Ok(held_out(&timed(|| self.classifying(ZSCORE, model, design)?.cv())?))
    }

    fn ridge(&self) -> Result<Vec<f64>> {
        let outcome = || Outcome::from_numbers(self.y.clone());
        Ok(held_out(&timed(|| self.study(ZSCORE, "ridge(penalty=0.01)")?.outcome(outcome()?).cv())?))
    }

    /// It saves each fold's inner folds, for the peer to use too.
    fn nested(&self, folder: &Path) -> Result<Vec<f64>> {
        let design = Design::by_labels(labels(self.fold.iter().map(|fold| fold % 5.0)));
        let (steps, model) = (format!("{ZSCORE}, select(k=10|50|200)"), "logistic(penalty=1|0.1|0.01|0.001)");
        let run = timed(|| self.classifying(&steps, model, &design)?.cv())?;
        save(
            &folder.join("inner"),
            run.folds.iter().flat_map(|fold| numbered(&fold.inner_folds(), self.y.len())),
        )?;
        Ok(held_out(&run))
    }

    /// It saves the penalty that was chosen, at which the peer's fit is compared.
    fn lasso(&self, folder: &Path) -> Result<Vec<f64>> {
        let fitted =
            timed(|| self.classifying(ZSCORE, "lasso", &Design::default().inner_folds(10))?.fit())?.output;
        save(
            &folder.join("penalty"),
            fitted.parameters().iter().find(|row| row.name == "penalty").map(|row| row.value),
        )?;
        let predictions = fitted.predict(&self.table()?)?.output;
        Ok((0..predictions.rows()).map(|row| predictions.values(row)[1]).collect())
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
        "zscore" => data.parameters(ZSCORE, &["mean", "sd"]),
        "robust" => data.parameters("robust", &["median", "iqr"]),
        "yeojohnson" => data.parameters("yeojohnson(ddof=0)", &["lambda"]),
        "logistic" => data.chances("logistic(penalty=1/180)", &data.folds),
        "knn" => data.chances("knn(k=5)", &Design::leave_one_out()),
        "ridge" => data.ridge(),
        "nested" => data.nested(folder),
        "lasso" => data.lasso(folder),
        other => Err(format!("there is no workload {other}").into()),
    }
}

fn main() -> Result<()> {
    let [_, workload, folder] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: foldwise-benchmark WORKLOAD FOLDER".into());
    };
    save(&Path::new(folder).join("result"), measure(workload, Path::new(folder))?)
}
