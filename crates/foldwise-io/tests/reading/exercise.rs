//! What the fuzz targets do with an input. Any error is a good answer; a panic is not.

use std::path::{Path, PathBuf};

use foldwise::internal::{batch_columns, covariates, date_columns};
use foldwise::{Design, Field, Fitted, Result, Spec, Study, Table};
use foldwise_io::export::{self, Dialect, Query};
use foldwise_io::model::{self, Origin};
use foldwise_io::read::{self, Axis, Expected, Form, Options};

const MAX_MEMORY: usize = 50_000_000;
/// The rows of the study that pipelines are fitted on, and that conditions choose from.
const ROWS: usize = 24;

/// Runs `work` in an empty folder, on one thread, which keeps coverage repeatable.
fn in_scratch(work: impl FnOnce(&Path) + Send) {
    thread_local! {
        static POOL: rayon::ThreadPool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    POOL.with(|pool| pool.install(|| work(folder.path())));
}

/// Reads the file in several ways, and again as new data for the features that it gave.
fn read_all_ways(path: &Path, base: &Options) {
    let name = |name: &str| Some(name.to_owned());
    for options in [
        base.clone(),
        Options { samples_in: Some(Axis::Columns), na: vec!["-9".to_owned()], ..base.clone() },
        Options { target: name("class"), group: name("site"), time: name("when"), ..base.clone() },
        Options { target: name("class"), features: vec!["*,age".to_owned()], ..base.clone() },
    ] {
        let Ok(data) = read::read(path, &options, None) else { continue };
        assert!(data.table.rows() > 0 && data.table.width() > 0);
        let fields: Vec<Field> = data.table.fields().cloned().collect();
        let classes = data.target.as_ref().and_then(|(_, outcome)| outcome.classes());
        let expected =
            Expected { fields: &fields, id: data.id.as_deref(), classes, form: Some(&data.parsed.form) };
        _ = read::read(path, &options, Some(expected));
    }
}

/// A text table.
pub fn text(input: &[u8]) {
    in_scratch(|folder| {
        let (path, options) =
            (folder.join("table"), Options { max_memory: MAX_MEMORY, ..Options::default() });
        std::fs::write(&path, input).unwrap();
        read_all_ways(&path, &options);
        let form = Form { header_row: Some(input.len() % 3), ..Form::default() };
        _ = read::read(&path, &Options { form, ..options }, None);
    });
}

/// A matrix in any format, then a form feed and a sample sheet, if there is one.
pub fn omics(input: &[u8]) {
    in_scratch(|folder| {
        let paths = ["matrix.gct", "sheet"].map(|name| folder.join(name));
        let parts = paths.iter().zip(input.splitn(2, |&byte| byte == b'\x0c'));
        parts.for_each(|(path, part)| std::fs::write(path, part).unwrap());
        let samples = Some(paths[1].clone()).filter(|path| path.exists());
        read_all_ways(&paths[0], &Options { samples, max_memory: MAX_MEMORY, ..Options::default() });
    });
}

/// Writes a table of numbers, text and dates, with a sheet and a block. Gives its path and the options that join them.
fn small_study(folder: &Path) -> (PathBuf, Options) {
    let write = |name: &str, header: &str, line: &dyn Fn(usize) -> String| {
        let lines: String = (0..ROWS).map(|row| format!("s{row};{}\n", line(row))).collect();
        std::fs::write(folder.join(name), format!("id;{header}\n{lines}")).unwrap();
        folder.join(name)
    };
    let table = write("table.csv", "x;z;gap;flat;size;day", &|row| {
        let gap = if row % 5 == 0 { String::new() } else { (row % 7).to_string() };
        let size = ["S", "M", "L", "", "M"][row % 5];
        format!("{},5;{};{gap};1;{size};{}/03/2020 {}:00", row * 7 % 11, 1 + row * row % 13, row + 1, row)
    });
    let sheet = write("sheet.csv", "lab;age;two;three;number;time;event", &|row| {
        let lab = ["A", "B"][row / 3 % 2];
        let three = ["a", "b", "c"][row % 3];
        format!(
            "{lab};{};{};{three};{};{};{}",
            40 + row * 5 % 17,
            row % 2,
            1 + row * 3 % 10,
            1 + row / 2,
            row % 4 > 0
        )
    });
    let block = write("block.csv", "m1;m2", &|row| format!("{};{}", row % 4, 2 + row * 5 % 9));
    let options = Options {
        samples: Some(sheet),
        block: vec![format!("mir={}", block.display())],
        max_memory: MAX_MEMORY,
        ..Options::default()
    };
    (table, options)
}

/// Conditions for the option `where`, one on each line. Every row must be kept or counted as left out.
pub fn conditions(input: &[u8]) {
    let conditions: Vec<String> = String::from_utf8_lossy(input).lines().map(str::to_owned).collect();
    in_scratch(|folder| {
        let (path, joined) = small_study(folder);
        let joined = Options { conditions, ..joined };
        let alone = Options { samples: None, block: Vec::new(), ..joined.clone() };
        let verbatim = Options { categorical: vec!["*".to_owned()], ..alone.clone() };
        let [joined, whole, verbatim] =
            [&joined, &alone, &verbatim].map(|options| read::read(&path, options, None).ok());
        let in_chunks = read::read_tall(&path, &alone, Some(5)).ok().flatten();
        if let (Some(whole), Some(in_chunks)) = (&whole, &in_chunks) {
            assert_eq!(whole.table.rows(), in_chunks.table.rows());
        }
        for data in [joined, whole, verbatim, in_chunks].into_iter().flatten() {
            assert_eq!(data.table.rows() + data.left_out.filtered, ROWS);
        }
    });
}

/// Lines with the steps, the model, a calibration, a threshold and the target's steps, of which the later ones may be
/// empty or absent. What parses must print as text that parses to the same, and is fitted on each kind of target.
pub fn grammar(input: &[u8]) {
    _ = fitted_tasks(input);
}

/// What [`grammar`] does. Gives the number of targets on which the pipeline could be fitted.
pub fn fitted_tasks(input: &[u8]) -> usize {
    let text = String::from_utf8_lossy(input);
    let spec = match parse(&text) {
        Ok(spec) => spec,
        Err(error) => {
            assert!(error.mistake().is_none_or(|(text, span)| text.get(span).is_some()));
            return 0;
        }
    };
    let again = Spec::parse(&spec.steps(), &spec.model()).unwrap();
    assert_eq!((again.steps(), again.model()), (spec.steps(), spec.model()));
    if asks_for_long_work(&text) {
        return 0;
    }
    let mut count = 0;
    in_scratch(|folder| {
        let (path, options) = small_study(folder);
        let targets = ["two", "three", "number", "time,event"];
        count = targets.iter().filter(|target| fit(&spec, &path, target, &options).is_ok()).count();
    });
    count
}

fn parse(text: &str) -> Result<Spec> {
    let line = |number: usize| text.lines().nth(number).filter(|line| !line.is_empty());
    let mut spec = Spec::parse(line(0).unwrap_or_default(), line(1).unwrap_or("none"))?;
    if let Some(calibration) = line(2).and_then(|line| line.parse().ok()) {
        spec = spec.with_calibration(calibration);
    }
    if let Some(rule) = line(3).and_then(|line| line.parse().ok()) {
        spec = spec.with_threshold_rule(rule);
    }
    match line(4) {
        Some(steps) => spec.with_target_steps(steps),
        None => Ok(spec),
    }
}

/// Many candidates or a million trees would be slow, and rightly so, which a fuzzer would report as a hang.
fn asks_for_long_work(text: &str) -> bool {
    let words = || text.split(|c: char| !c.is_alphanumeric() && !".+-".contains(c));
    let repeats =
        words().any(|word| ["trees", "rounds", "epochs", "hidden", "path", "ratio"].contains(&word));
    let has_large_number = words().any(|word| word.parse().is_ok_and(|number: f64| number > 30.0));
    text.matches('|').count() > 4 || (repeats && has_large_number)
}

/// Fits the pipeline. The saved model must open, and is then used in every way.
fn fit(spec: &Spec, path: &Path, target: &str, joined: &Options) -> Result<()> {
    let options = Options {
        target: Some(target.to_owned()),
        features: vec!["*,age".to_owned()],
        covariates: covariates(spec),
        batch_columns: batch_columns(spec),
        dates: date_columns(spec),
        ..joined.clone()
    };
    let data = read::read(path, &options, None)?;
    let mut study = Study::new(data.table.clone(), spec.clone()).design(Design::default().inner_folds(2));
    if let Some((_, outcome)) = &data.target {
        let horizons: &[f64] = if data.event.is_some() { &[6.0, 2.5] } else { &[] };
        study = study.outcome(outcome.clone().with_horizons(horizons)?);
    }
    let fitted = Origin::new(&data, &[], 0).attach(study.fit()?.output)?;
    let (saved, origin) = model::parse(&fitted.to_json().unwrap()).unwrap();
    _ = saved.transform(&data.table);
    _ = saved.predict(&data.table);
    apply_and_export(saved, &origin);
    Ok(())
}

/// A saved model. One that loads must be usable.
pub fn model(input: &[u8]) {
    in_scratch(|folder| {
        let path = folder.join("model.json");
        std::fs::write(&path, input).unwrap();
        if let Ok((fitted, origin)) = model::open(&path, MAX_MEMORY) {
            apply_and_export(fitted, &origin);
        }
    });
}

/// Some rows with these features. In the last, if it `has_gaps`, every cell is missing.
fn rows_of(fields: Vec<Field>, has_gaps: bool) -> Result<Table> {
    let levels = || ["a", "A", "M"].map(str::to_owned).to_vec();
    let with_levels = |field: Field| match (field.is_text(), field.block()) {
        (true, Some(block)) => Field::text(field.name(), levels()).in_block(block),
        (true, None) => Field::text(field.name(), levels()),
        (false, _) => field,
    };
    let fields: Vec<Field> = fields.into_iter().map(with_levels).collect();
    let cell = |row: usize, column: usize| match fields[column].is_text() {
        _ if has_gaps && row == 5 => f64::NAN,
        true => (row / 2) as f64,
        false => 1.0 + 1.5 * ((row + 1) * (column + 1) % 7) as f64,
    };
    let cells: Vec<f64> =
        (0..6).flat_map(|row| (0..fields.len()).map(move |column| cell(row, column))).collect();
    Ok(Table::from_rows(fields, 6, cells)?.with_memory_limit(MAX_MEMORY))
}

fn apply_and_export(fitted: Fitted, origin: &Origin) {
    let predict =
        |fitted: &Fitted, has_gaps: bool| fitted.predict(&rows_of(fitted.predict_needs()?, has_gaps)?);
    _ = fitted.parameters().iter().count();
    _ = fitted.original_units().map(|parameters| parameters.iter().count());
    for has_gaps in [false, true] {
        _ = predict(&fitted, has_gaps);
        _ = rows_of(fitted.transform_needs(), has_gaps).and_then(|table| fitted.transform(&table));
        _ = rows_of(fitted.outputs(), has_gaps).and_then(|table| fitted.inverse(&table));
    }
    _ = export::onnx(&fitted, origin);
    for dialect in [Dialect::DuckDb, Dialect::Postgres, Dialect::Sqlite] {
        _ = export::sql(&fitted, origin, Query { dialect, table: "data", schema: None, keep: &[] });
    }

    // Each change uses the model up, so each has a copy.
    let Ok(json) = fitted.to_json() else { return };
    let copy = || Fitted::from_json(&json);
    let reference = fitted.adapt_needs().and_then(|fields| rows_of(fields, false));
    let changed = [
        copy().and_then(|copy| copy.with_threshold(0.3)),
        copy().and_then(|copy| copy.with_horizons(&[1.5])),
        copy().and_then(|copy| Ok(copy.adapt(&reference?)?.output)),
    ];
    for fitted in changed.into_iter().flatten() {
        _ = predict(&fitted, false);
    }
}
