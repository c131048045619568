//! What the fuzz targets do with an input. Any error is a good answer; a panic is not.

use std::path::Path;

use foldwise::{Column, Field, Spec, Table};
use foldwise_io::model;
use foldwise_io::read::{self, Axis, Expected, Form, Options};

const MAX_MEMORY: usize = 50_000_000;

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

/// Steps, then a line break and a model. What parses must print as text that parses to the same.
pub fn grammar(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let (steps, model) = text.split_once('\n').unwrap_or((&text, "none"));
    match Spec::parse(steps, model) {
        Ok(spec) => {
            let again = Spec::parse(&spec.steps(), &spec.model()).unwrap();
            assert_eq!((again.steps(), again.model()), (spec.steps(), spec.model()));
        }
        Err(error) => assert!(error.mistake().is_none_or(|(text, span)| text.get(span).is_some())),
    }
}

/// A saved model. One that loads must be usable.
pub fn model(input: &[u8]) {
    let table = |fields: Vec<Field>| {
        Table::from_columns(fields.iter().map(|field| match field.is_text() {
            true => (field.name(), Column::Text(vec!["a".to_owned(), "b".to_owned()])),
            false => (field.name(), Column::Numbers(vec![1.0, 2.5])),
        }))
    };
    in_scratch(|folder| {
        let path = folder.join("model.json");
        std::fs::write(&path, input).unwrap();
        let Ok((fitted, _)) = model::open(&path, MAX_MEMORY) else { return };
        _ = fitted.parameters().iter().count();
        _ = fitted.predict_needs().and_then(table).and_then(|table| fitted.predict(&table));
        _ = table(fitted.transform_needs()).and_then(|table| fitted.transform(&table));
        _ = table(fitted.outputs()).and_then(|table| fitted.inverse(&table));
    });
}
