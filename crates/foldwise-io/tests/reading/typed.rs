//! Parquet and Arrow: indexes, bytes, and folders of parts.

use std::path::Path;
use std::sync::Arc;

use arrow_array::*;
use foldwise_io::read::{self, Options};

use crate::harness::*;
use crate::writers::{arrow, batch, parquet};

fn integers(values: &[i32]) -> ArrayRef {
    Arc::new(Int32Array::from(values.to_vec()))
}

#[test]
fn no_level_of_a_pandas_index_is_a_feature_unless_it_is_named() {
    let table =
        batch(vec![("x", integers(&[5, 6])), ("patient", integers(&[7, 8])), ("visit", integers(&[1, 2]))]);
    let pandas = [("pandas".to_owned(), r#"{"index_columns": ["patient", "visit"]}"#.to_owned())];
    let schema = Arc::new((*table.schema()).clone().with_metadata(pandas));
    let table = table.with_schema(schema).unwrap();
    for content in [parquet(&table), arrow(&table)] {
        assert_eq!(csv(&attempt(&content, &plain()).unwrap()), "id,x\n7,5\n8,6\n");
        let named = Options { features: list(&["x,visit"]), ..plain() };
        assert_eq!(csv(&attempt(&content, &named).unwrap()), "id,visit,x\n7,1,5\n8,2,6\n");
        assert_eq!(attempt(&content, &as_format_1(plain())).unwrap().table.width(), 3);
    }
}

#[test]
fn bare_bytes_are_text_if_they_can_be() {
    let bytes = |values: [&[u8]; 2]| Arc::new(BinaryArray::from_vec(values.into()));
    let table = batch(vec![
        ("x", integers(&[1, 2])),
        ("site", bytes([b"north", "é".as_bytes()])),
        ("scan", bytes([b"ok", b"\xff"])),
    ]);
    for content in [parquet(&table), arrow(&table)] {
        let data = attempt(&content, &plain()).unwrap();
        assert_eq!(csv(&data), "id,x,site\n1,1,north\n2,2,é\n");
        assert_notes(&data, "left out `scan` (bytes)");
        assert_eq!(csv(&attempt(&content, &as_format_1(plain())).unwrap()), "id,x\n1,1\n2,2\n");
    }
}

fn write_part(folder: &Path, name: &str, column: &str, values: &[i32]) {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, parquet(&batch(vec![(column, integers(values))]))).unwrap();
}

#[test]
fn a_folder_of_parts_is_one_table_in_the_order_of_their_numbers() {
    let folder = tempfile::tempdir().unwrap();
    for (name, values) in [
        ("part.10.parquet", &[4][..]),
        ("part.2.parquet", &[1, 2, 3]),
        ("part.3.parquet", &[]),
        ("_metadata.parquet", &[9]),
    ] {
        write_part(folder.path(), name, "x", values);
    }
    assert_eq!(csv(&read::read(folder.path(), &plain(), None).unwrap()), "id,x\n1,1\n2,2\n3,3\n4,4\n");
    write_part(folder.path(), "scores.parquet", "auc", &[1]);
    assert_refused(
        read::read(folder.path(), &plain(), None),
        &["scores.parquet", "`auc`", "not those of the first part"],
    );
}

#[test]
fn hive_folders_give_columns() {
    let folder = tempfile::tempdir().unwrap();
    write_part(folder.path(), "site=New%20York/year=2020/0.parquet", "x", &[1, 2]);
    write_part(folder.path(), "site=Oslo/year=__HIVE_DEFAULT_PARTITION__/0.parquet", "x", &[3]);
    let data = read::read(folder.path(), &plain(), None).unwrap();
    assert_eq!(csv(&data), "id,x,site,year\n1,1,New York,2020\n2,2,New York,2020\n3,3,Oslo,\n");
    assert_eq!(data.table.fields().map(|field| field.is_text()).collect::<Vec<_>>(), [false, true, false]);
}
