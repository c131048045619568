//! Small Parquet, Arrow and xlsx files, written without foldwise's own writers.

use std::io::{Cursor, Write};

use arrow_array::{ArrayRef, RecordBatch};
use zip::write::{SimpleFileOptions, ZipWriter};

pub fn batch(columns: Vec<(&str, ArrayRef)>) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable(columns.into_iter().map(|(name, array)| (name, array, true)))
        .unwrap()
}

pub fn parquet(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

pub fn arrow(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = arrow_ipc::writer::FileWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

/// A cell of a worksheet. Dates and durations are in days, as Excel stores them.
#[derive(Debug, Clone)]
pub enum Sheet {
    Empty,
    Number(f64),
    Text(String),
    Date(f64),
    Duration(f64),
}

/// Rows of numbers and text, from lines that commas divide.
pub fn cells(lines: &str) -> Vec<Vec<Sheet>> {
    let cell = |text: &str| match text {
        "" => Sheet::Empty,
        _ => text.parse().map_or_else(|_| Sheet::Text(text.to_owned()), Sheet::Number),
    };
    lines.lines().map(|line| line.split(',').map(cell).collect()).collect()
}

/// A workbook of one sheet, with `merged` ranges such as `A2:A3`.
pub fn xlsx(rows: &[Vec<Sheet>], merged: &[&str]) -> Vec<u8> {
    let mut sheet = String::from("<worksheet><sheetData>");
    for (cells, row) in rows.iter().zip(1..) {
        sheet += &format!(r#"<row r="{row}">"#);
        for (cell, column) in cells.iter().zip('A'..) {
            let content = match cell {
                Sheet::Empty => continue,
                Sheet::Number(value) => format!("><v>{value}</v>"),
                Sheet::Text(text) => format!(r#" t="inlineStr"><is><t>{text}</t></is>"#),
                Sheet::Date(days) => format!(r#" s="1"><v>{days}</v>"#),
                Sheet::Duration(days) => format!(r#" s="2"><v>{days}</v>"#),
            };
            sheet += &format!(r#"<c r="{column}{row}"{content}</c>"#);
        }
        sheet += "</row>";
    }
    let ranges: String = merged.iter().map(|range| format!(r#"<mergeCell ref="{range}"/>"#)).collect();
    sheet += &format!("</sheetData><mergeCells>{ranges}</mergeCells></worksheet>");

    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |kind: &str, target: &str| {
        format!(
            r#"<Relationships><Relationship Id="r1" Type="{KINDS}/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let parts = [
        ("_rels/.rels", link("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", link("worksheet", "worksheets/sheet1.xml")),
        ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{KINDS}"><sheets><sheet name="Data" sheetId="1" r:id="r1"/></sheets></workbook>"#)),
        // Excel's own formats for a date with a time, and for `[h]:mm:ss`.
        ("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="46"/></cellXfs></styleSheet>"#.to_owned()),
        ("xl/worksheets/sheet1.xml", sheet),
    ];
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive
            .start_file(name, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored))
            .unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
