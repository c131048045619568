//! A random table, written in a random dialect, reads back as it was.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::harness::*;

const WORDS: [&str; 6] = ["Zürich", "New York", "a,b;c|d", "two\nlines", "5\" disk", "£ note"];

/// A row: amounts in hundredths, which may be missing, and a word.
type Row = (Vec<Option<i32>>, &'static str);

#[derive(Debug, Clone)]
struct Numbers {
    mark: char,
    /// What separates thousands. `?` stands for whichever of the point and the comma is free.
    grouping: &'static str,
    minus: &'static str,
    currency: &'static str,
    missing: &'static str,
}

#[derive(Debug, Clone)]
struct Dialect {
    delimiter: char,
    numbers: Numbers,
    line_end: &'static str,
    above: &'static str,
    quotes_all: bool,
    pads: bool,
    has_empty_rows: bool,
    empty_columns: usize,
    encoding: &'static str,
    compression: &'static str,
}

prop_compose! {
    fn numbers()(
        mark in select(&['.', ','][..]),
        grouping in select(&["", "?", "\u{a0}", "'"][..]),
        minus in select(&["-", "\u{2212}"][..]),
        currency in select(&["", "", "$", "€"][..]),
        missing in select(&["", "NA", "#N/A"][..]),
    ) -> Numbers {
        Numbers { mark, grouping, minus, currency, missing }
    }
}

prop_compose! {
    fn dialect()(
        delimiter in select(&[',', '\t', ';', '|', ' '][..]),
        numbers in numbers(),
        line_end in select(&["\n", "\r\n", "\r"][..]),
        above in select(&["", "", "Sales\n\n", "# from the till, on Monday\n", "sep=?\n"][..]),
        (quotes_all, pads, has_empty_rows) in any::<(bool, bool, bool)>(),
        empty_columns in 0..3_usize,
        encoding in select(&["utf-8", "utf-8 marked", "utf-16le", "utf-16be", "windows-1252"][..]),
        compression in select(&["", "", "gzip", "zstd"][..]),
    ) -> Dialect {
        Dialect { delimiter, numbers, line_end, above, quotes_all, pads, has_empty_rows, empty_columns, encoding, compression }
    }
}

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let row = |width| {
        (
            prop::collection::vec(prop::option::weighted(0.9, -200_000_000..200_000_000), width),
            select(&WORDS[..]),
        )
    };
    (1..5_usize).prop_flat_map(move |width| prop::collection::vec(row(width), 2..12))
}

impl Numbers {
    fn write(&self, hundredths: i32) -> String {
        let (whole, fraction) = ((hundredths.abs() / 100).to_string(), hundredths.abs() % 100);
        let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let whole = groups.join(&self.grouping.replace('?', if self.mark == '.' { "," } else { "." }));
        format!(
            "{}{}{whole}{}{fraction:02}",
            if hundredths < 0 { self.minus } else { "" },
            self.currency,
            self.mark
        )
    }
}

impl Dialect {
    fn line(&self, cells: impl Iterator<Item = String>) -> String {
        let write = |cell: String| {
            let needs_quotes =
                cell.contains([self.delimiter, '\n', '"']) || (cell.is_empty() && self.delimiter == ' ');
            let cell = if self.quotes_all || needs_quotes {
                format!("\"{}\"", cell.replace('"', "\"\""))
            } else {
                cell
            };
            if self.pads { format!(" {cell} ") } else { cell }
        };
        let cells: Vec<String> = cells.map(write).chain(vec![String::new(); self.empty_columns]).collect();
        cells.join(&self.delimiter.to_string()) + &self.line_end.repeat(1 + usize::from(self.has_empty_rows))
    }

    fn write(&self, rows: &[Row]) -> Vec<u8> {
        let mut text = self.above.replace('?', &self.delimiter.to_string()).replace('\n', self.line_end);
        let names = (0..rows[0].0.len()).map(|column| format!("v{column}"));
        text += &self.line(["id".to_owned()].into_iter().chain(names).chain(["word".to_owned()]));
        for (row, (amounts, word)) in rows.iter().enumerate() {
            let amounts = amounts.iter().map(|amount| {
                amount.map_or(self.numbers.missing.to_owned(), |amount| self.numbers.write(amount))
            });
            text += &self.line([format!("r{row}")].into_iter().chain(amounts).chain([word.to_string()]));
        }
        let bytes = match self.encoding {
            "utf-8 marked" => format!("\u{feff}{text}").into_bytes(),
            "utf-16le" => utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
            "utf-16be" => utf16(&text, u16::to_be_bytes),
            "windows-1252" => encoding_rs::WINDOWS_1252.encode(&text.replace('\u{2212}', "-")).0.into_owned(),
            _ => text.into_bytes(),
        };
        match self.compression {
            "gzip" => gzip(&bytes),
            "zstd" => zstd::encode_all(&bytes[..], 1).unwrap(),
            _ => bytes,
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_table_reads_back_from_any_dialect(rows in rows(), dialect in dialect()) {
        let table = attempt(dialect.write(&rows), &plain())?.table;
        prop_assert_eq!((table.rows(), table.width()), (rows.len(), rows[0].0.len() + 1));
        for (row, (amounts, word)) in rows.iter().enumerate() {
            let cells = table.row(row);
            let (level, values) = cells.split_last().unwrap();
            let values: Vec<_> = values.iter().map(|&value| (!value.is_nan()).then_some(value)).collect();
            let expected: Vec<_> = amounts.iter().map(|amount| amount.map(|amount| f64::from(amount) / 100.0)).collect();
            prop_assert_eq!((table.id(row), values), (format!("r{row}"), expected));
            prop_assert_eq!(table.fields().last().unwrap().level(*level), Some(*word));
        }
    }
}
