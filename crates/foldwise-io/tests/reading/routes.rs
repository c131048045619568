//! A value means the same by every route: CSV, Parquet, Arrow, xlsx, and a table in memory.
//!
//! The CSV is spelled as pandas writes it, and the table in memory holds what Python's `str` gives.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::*;
use foldwise::{Column, Field};
use foldwise_io::read::{Data, Expected, Lent, Memory, Options};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::harness::*;
use crate::writers::{self, Sheet};

/// 2021-01-01, as Arrow and as Excel count days.
const ARROW_DAY: i32 = 18_628;
const EXCEL_DAY: f64 = 44_197.0;

/// One column by each route, and what it means.
struct Routes {
    array: ArrayRef,
    written: Vec<String>,
    sheet: Vec<Sheet>,
    /// `None` if memory holds it as the text that is `written`.
    in_memory: Option<Vec<f64>>,
    levels: Vec<String>,
    /// `None` if it is not numbers.
    numbers: Option<Vec<f64>>,
}

#[derive(Debug, Clone, Copy)]
enum Kind {
    Integer,
    Float,
    Float32,
    FloatCategory,
    Date,
    Midnight,
    Timestamp,
    Duration,
}

/// Each of `values` is below 28, and stands for one value of the kind.
fn routes(kind: Kind, values: &[Option<i32>]) -> Routes {
    fn each<T>(values: &[Option<i32>], make: impl Fn(i32) -> T) -> impl Iterator<Item = Option<T>> {
        values.iter().map(move |value| value.map(&make))
    }
    let texts = |make: &dyn Fn(i32) -> String| each(values, make).map(Option::unwrap_or_default).collect();
    let floats =
        |make: &dyn Fn(i32) -> f64| Some(each(values, make).map(|value| value.unwrap_or(f64::NAN)).collect());
    let sheet =
        |make: &dyn Fn(i32) -> Sheet| each(values, make).map(|cell| cell.unwrap_or(Sheet::Empty)).collect();
    let whole = |array: ArrayRef, ending: &str| Routes {
        array,
        written: texts(&|value| format!("{value}{ending}")),
        sheet: sheet(&|value| Sheet::Number(value.into())),
        in_memory: floats(&f64::from),
        levels: texts(&|value| value.to_string()),
        numbers: floats(&f64::from),
    };
    let day = |value: i32| format!("2021-01-{:02}", value + 1);
    let dated = |array: ArrayRef, written: &str, level: &str, fraction: f64| Routes {
        array,
        written: texts(&|value| day(value) + written),
        sheet: sheet(&|value| Sheet::Date(EXCEL_DAY + f64::from(value) + fraction)),
        in_memory: None,
        levels: texts(&|value| day(value) + level),
        numbers: None,
    };
    let moments = |seconds: i64| -> ArrayRef {
        let ticks = each(values, |value| (i64::from(ARROW_DAY + value) * 86_400 + seconds) * 1_000_000);
        Arc::new(TimestampMicrosecondArray::from_iter(ticks))
    };
    match kind {
        Kind::Integer => whole(Arc::new(Int32Array::from_iter(values)), ""),
        Kind::Float => whole(Arc::new(Float64Array::from_iter(each(values, f64::from))), ".0"),
        Kind::FloatCategory => {
            let levels = Arc::new(Float64Array::from_iter_values((0..28).map(f64::from)));
            let array = Arc::new(DictionaryArray::new(Int32Array::from_iter(values), levels));
            Routes { in_memory: None, ..whole(array, ".0") }
        }
        Kind::Float32 => {
            let typed = |value: i32| format!("{value}.1");
            let narrow = |value: i32| typed(value).parse::<f32>().unwrap();
            Routes {
                array: Arc::new(Float32Array::from_iter(each(values, narrow))),
                written: texts(&typed),
                sheet: sheet(&|value| Sheet::Number(narrow(value).into())),
                in_memory: floats(&|value| narrow(value).into()),
                levels: texts(&typed),
                numbers: floats(&|value| typed(value).parse().unwrap()),
            }
        }
        Kind::Date => {
            dated(Arc::new(Date32Array::from_iter(each(values, |value| ARROW_DAY + value))), "", "", 0.0)
        }
        Kind::Midnight => dated(moments(0), " 00:00:00", "", 0.0),
        Kind::Timestamp => dated(moments(6 * 3_600), " 06:00:00", "T06:00:00", 0.25),
        Kind::Duration => {
            let seconds = |value: i32| value * 86_400 + 90;
            Routes {
                array: Arc::new(DurationMillisecondArray::from_iter(each(values, |value| {
                    1_000 * i64::from(seconds(value))
                }))),
                written: texts(&|value| format!("{value} days 00:01:30")),
                sheet: sheet(&|value| Sheet::Duration(f64::from(seconds(value)) / 86_400.0)),
                in_memory: floats(&|value| seconds(value).into()),
                levels: texts(&|value| seconds(value).to_string()),
                numbers: floats(&|value| seconds(value).into()),
            }
        }
    }
}

impl Routes {
    /// The column `x`, after a column of ones, read by each route.
    fn read(&self, options: &Options, expected: Option<Expected<'_>>) -> Vec<(&'static str, Data)> {
        let rows = self.written.len();
        let ones = Arc::new(Float64Array::from(vec![1.0; rows]));
        let batch = writers::batch(vec![("one", ones), ("x", self.array.clone())]);
        let text: String = self.written.iter().map(|cell| format!("1,{cell}\n")).collect();
        let mut sheet = writers::cells("one,x");
        sheet.extend(self.sheet.iter().map(|cell| vec![Sheet::Number(1.0), cell.clone()]));
        let files = [
            ("CSV", format!("one,x\n{text}").into_bytes()),
            ("Parquet", writers::parquet(&batch)),
            ("Arrow", writers::arrow(&batch)),
            ("xlsx", writers::xlsx(&sheet, &[])),
        ];
        let mut all = Vec::from(
            files.map(|(route, content)| (route, attempt_new(content, options, expected).unwrap())),
        );

        let positions = || {
            (0..rows).map(|row| if self.written[row].is_empty() { f64::NAN } else { row as f64 }).collect()
        };
        let cells: Vec<f64> = self
            .in_memory
            .clone()
            .unwrap_or_else(positions)
            .into_iter()
            .flat_map(|cell| [1.0, cell])
            .collect();
        let memory = Memory {
            source: "a table in memory",
            names: list(&["one", "x"]).into(),
            rows,
            cells: Lent(Arc::new(cells)),
            levels: HashMap::from_iter(self.in_memory.is_none().then(|| (1, self.written.clone()))).into(),
            ids: None,
            fields: Arc::default(),
        };
        all.push(("memory", memory.read(options, expected, false).unwrap()));
        all
    }
}

fn kinds() -> impl Strategy<Value = Kind> {
    use Kind::*;
    prop::sample::select(&[Integer, Float, Float32, FloatCategory, Date, Midnight, Timestamp, Duration][..])
}

/// The first is never missing, so that it can serve as a marker.
fn values() -> impl Strategy<Value = Vec<Option<i32>>> {
    (0..28, prop::collection::vec(prop::option::weighted(0.8, 0..28), 2..8))
        .prop_map(|(first, rest)| [vec![Some(first)], rest].concat())
}

fn expecting(fields: &[Field]) -> Option<Expected<'_>> {
    Some(Expected { fields, id: None, classes: None, form: None })
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_level_and_an_id_are_spelled_alike(kind in kinds(), values in values()) {
        let column = routes(kind, &values);
        let as_text = Options { categorical: list(&["x"]), ..plain() };
        let fields = [Field::numeric("one"), Field::text("x", Vec::new())];
        for (route, data) in column.read(&as_text, None).into_iter().chain(column.read(&plain(), expecting(&fields))) {
            prop_assert_eq!(data.table.column(1), Column::Text(column.levels.clone()), "{}", route);
        }
        for (route, data) in column.read(&Options { id: some("x"), ..plain() }, None) {
            prop_assert_eq!(ids(&data), column.levels.clone(), "{}", route);
        }
    }

    #[test]
    fn a_number_and_its_marker_are_read_alike(kind in kinds(), values in values()) {
        let column = routes(kind, &values);
        let Some(numbers) = &column.numbers else { return Ok(()) };
        let options = Options { na: vec![numbers[0].to_string()], ..plain() };
        let fields = [Field::numeric("one"), Field::numeric("x")];
        for (route, data) in column.read(&options, expecting(&fields)) {
            let Column::Numbers(found) = data.table.column(1) else { panic!("{route} gave text") };
            for (found, &number) in found.into_iter().zip(numbers) {
                // A float32 keeps its own value, which is the typed one to seven digits.
                let is_right = if number.is_nan() || number == numbers[0] { found.is_nan() } else { found as f32 == number as f32 };
                prop_assert!(is_right, "{} gave {} for {}", route, found, number);
            }
        }
    }
}

#[test]
fn a_marker_that_made_a_column_text_lets_it_be_numbers() {
    let charges = Arc::new(StringArray::from(vec!["29.85", " ", "108.15"]));
    let content = writers::parquet(&writers::batch(vec![
        ("id", Arc::new(Int32Array::from(vec![1, 2, 3]))),
        ("charges", charges),
    ]));
    let data = attempt(&content, &Options { na: list(&[" "]), ..plain() }).unwrap();
    assert!(data.table.fields().all(|field| !field.is_text()));
    assert_eq!(csv(&data), "id,charges\n1,29.85\n2,\n3,108.15\n");
    assert!(attempt(&content, &plain()).unwrap().table.fields().all(Field::is_text));
}

#[test]
fn two_spellings_of_one_level_are_noted_and_format_1_keeps_both() {
    let (content, options) = ("id,x\na,3.0\nb,3\nc,03\n", Options { categorical: list(&["x"]), ..plain() });
    let data = attempt(content, &options).unwrap();
    assert_eq!(csv(&data), "id,x\na,3\nb,3\nc,03\n");
    assert_notes(&data, "one level in `x`: `3.0`, `3`");
    assert_eq!(csv(&attempt(content, &as_format_1(options)).unwrap()), content);
}
