//! The files are written by `scripts/make_fixtures.py`.

use std::fs;
use std::io;

use foldwise::Column;

use super::*;
use crate::read::load;

const NAN: f64 = f64::NAN;
const COUNTS: [f64; 6] = [1.0, 0.0, 0.0, 4.0, 5.0, 6.0];

fn plain() -> Request<'static> {
    Request {
        sheet: None,
        layer: None,
        feature_id: FeatureId::default(),
        rules: Rules::default(),
        max_memory: 1 << 28,
    }
}

fn files() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files")
}

fn file(name: impl AsRef<Path>) -> Vec<u8> {
    load(&files().join(name), usize::MAX).unwrap()
}

/// Decodes without a name, so that the content alone must be recognised.
fn attempt(content: &[u8], request: Request<'_>) -> Result<(Option<Decoded>, Vec<String>)> {
    let mut notes = Vec::new();
    let decoded = decode(&Bytes::copy_from_slice(content), "-", &request, &mut notes)?;
    Ok((decoded, notes.iter().map(Note::to_string).collect()))
}

fn columns(content: &[u8]) -> (Vec<(String, Column)>, Vec<String>) {
    match attempt(content, plain()).unwrap() {
        (Some(Decoded::Columns(frame)), notes) => (frame.columns, notes),
        other => panic!("not columns: {other:?}"),
    }
}

fn matrix(content: &[u8], layer: Option<&str>) -> (Matrix, Vec<String>) {
    match attempt(content, Request { layer, ..plain() }).unwrap() {
        (Some(Decoded::Matrix(matrix)), notes) => (matrix, notes),
        other => panic!("not a matrix: {other:?}"),
    }
}

fn csv(sheet: Option<&str>) -> (String, Vec<String>) {
    match attempt(&file("book.xlsx"), Request { sheet, ..plain() }).unwrap() {
        (Some(Decoded::Csv(csv)), notes) => (csv, notes),
        other => panic!("not a sheet: {other:?}"),
    }
}

fn block(content: &[u8]) -> (usize, usize, Vec<f64>) {
    let (matrix, _) = matrix(content, None);
    (matrix.rows, matrix.columns, matrix.values)
}

fn numbers(name: &str, values: [f64; 3]) -> (String, Column) {
    (name.to_owned(), Column::Numbers(values.into()))
}

fn texts(name: &str, texts: [&str; 3]) -> (String, Column) {
    (name.to_owned(), Column::Text(texts.map(String::from).into()))
}

fn mtx(rest: &str) -> Vec<u8> {
    format!("%%MatrixMarket matrix {rest}").into()
}

/// Compares as text, in which NaN equals itself.
#[track_caller]
fn assert_same(found: &[(String, Column)], expected: &[(String, Column)]) {
    assert_eq!(format!("{found:?}"), format!("{expected:?}"));
}

#[track_caller]
fn assert_refused(content: &[u8], request: Request<'_>, words: &str) {
    let error = attempt(content, request).unwrap_err();
    assert!(error.to_string().contains(words) && error.help().is_some(), "{error}");
}

#[test]
fn a_pandas_frame_reads_alike_in_every_container() {
    let expected =
        [texts("", ["s1", "s2", "s3"]), numbers("dose", [0.1, NAN, -2.5]), texts("class", ["b", "a", "b"])];
    let parquet = ["snappy.parquet", "zstd.parquet", "gzip.parquet", "lz4.parquet"];
    for name in parquet.into_iter().chain(["lz4.feather", "zstd.feather", "stream.arrows"]) {
        assert_same(&columns(&file(name)).0, &expected);
    }
    assert_eq!(columns(&file("range.parquet")).0[0], numbers("patient", [10.0, 12.0, 14.0]));
    assert_refused(&file("brotli.parquet"), plain(), "Brotli");
}

#[test]
fn every_arrow_type_is_read_or_named() {
    let mut expected = Vec::new();
    expected.extend(["int8", "int16", "int32", "int64"].map(|name| numbers(name, [-1.0, NAN, 7.0])));
    expected.extend(["uint8", "uint16", "uint32", "uint64"].map(|name| numbers(name, [1.0, NAN, 200.0])));
    expected.extend(["float16", "float32", "float64"].map(|name| numbers(name, [0.5, NAN, f64::INFINITY])));
    expected.extend([
        numbers("decimal", [1.1, NAN, -0.07]),
        numbers("bool", [1.0, NAN, 0.0]),
        numbers("null", [NAN; 3]),
        texts("id", ["7", "", "9007199254740993"]),
    ]);
    expected.extend(["string", "large_string", "string_view"].map(|name| texts(name, ["é", "", "b"])));
    expected.extend([
        texts("category", ["b", "", "a"]),
        texts("flag", ["1", "", "0"]),
        texts("grade", ["3", "", "1"]),
        texts("date", ["2024-02-29", "", "1969-12-31"]),
        texts("local", ["2024-02-29T13:05:09", "", ""]),
        texts("zoned", ["2024-02-29T13:05:09Z", "", ""]),
        texts("time", ["13:05:09", "", ""]),
        numbers("duration", [1.5, NAN, 0.0]),
    ]);
    for name in ["types.parquet", "types.arrow"] {
        let (found, notes) = columns(&file(name));
        assert_same(&found, &expected);
        assert_eq!(
            notes,
            [
                "left out `list` (lists): neither plain numbers nor text",
                "left out `bytes` (bytes): neither plain numbers nor text"
            ]
        );
    }
}

#[test]
fn written_parquet_reads_back_with_nulls() {
    let table = [texts("id", ["a", "", "=1"]), numbers("x.y", [0.1 + 0.2, NAN, -1e300])];
    let mut content = Vec::new();
    crate::write::parquet(&mut content, &table).unwrap();
    assert_same(&columns(&content).0, &table);

    let builder =
        ::parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder::try_new(Bytes::from(content));
    let batch = builder.unwrap().build().unwrap().next().unwrap().unwrap();
    assert!(batch.columns().iter().all(|array| array.null_count() == 1));

    let full = crate::write::parquet(&mut [0; 8].as_mut_slice(), &table).unwrap_err();
    assert_eq!(full.kind(), io::ErrorKind::WriteZero);
}

#[test]
fn written_parquet_spans_row_groups() {
    let table = [("x".to_owned(), Column::Numbers((0..(1 << 20) + 5).map(|at| f64::from(at % 7)).collect()))];
    let mut content = Vec::new();
    crate::write::parquet(&mut content, &table).unwrap();
    assert!(columns(&content).0 == table);
}

#[test]
fn a_sheet_keeps_its_row_numbers_and_values() {
    let (text, notes) = csv(None);
    let expected = [
        "Trial 7,,,",
        ",,,",
        "id,dose,seen,note",
        r#"s1,0.1,2024-02-29,"a ""b"", c""#,
        "s2,#N/A,2024-03-01T13:05:09,TRUE",
        r#"s3,1.234567890123456e-7,#DIV/0!,"two lines""#,
    ];
    assert_eq!(text.lines().collect::<Vec<_>>(), expected);
    assert_eq!(notes, ["read sheet `Data`, not `Cover`, `Other` (`sheet`)"]);
}

#[test]
fn a_sheet_is_chosen_by_name_or_number() {
    for sheet in ["oTHER", "3"] {
        assert_eq!(csv(Some(sheet)), ("id,TP53,EGFR\ns1,1,0\ns2,0,4\ns3,5,6\n".to_owned(), vec![]));
    }
    for (sheet, words) in [("Dta", "did you mean `Data`"), ("0", "3 sheets"), ("1", "`Cover` is empty")] {
        assert_refused(&file("book.xlsx"), Request { sheet: Some(sheet), ..plain() }, words);
    }
}

#[test]
fn npy_reads_in_every_layout() {
    for name in ["f8.npy", "f2.npy", "u1.npy", "fortran.npy"] {
        assert_eq!(block(&file(name)), (3, 2, COUNTS.into()), "{name}");
    }
    assert_eq!(block(&file("vector.npy")), (2, 1, vec![-300.0, 2.0]));
    assert_eq!(block(&file("bool.npy")), (2, 1, vec![1.0, 0.0]));
    for (name, words) in [("object.npy", "objects"), ("structured.npy", "records"), ("arrays.npz", ".npz")] {
        assert_refused(&file(name), plain(), words);
    }
}

#[test]
fn matrix_market_reads_in_every_layout() {
    for name in ["coordinate.mtx", "array.mtx"] {
        assert_eq!(block(&file(name)), (3, 2, COUNTS.into()), "{name}");
    }
    for (text, values) in [
        ("coordinate pattern symmetric\r\n2 2 2\r\n1 1\r\n2 1\r\n", [1.0, 1.0, 1.0, 0.0]),
        ("coordinate real general\n% note\n\n2 2 2\n1 2 .5\n1 2 1e1", [0.0, 10.5, 0.0, 0.0]),
        ("array integer symmetric\n2 2\n1\n2\n3\n", [1.0, 2.0, 2.0, 3.0]),
        ("array real skew-symmetric\n2 2\n4\n", [0.0, -4.0, 4.0, 0.0]),
    ] {
        assert_eq!(block(&mtx(text)), (2, 2, values.into()), "{text}");
    }
    assert!(matrix(&mtx("array real general\n1 1\n12"), None).1[0].contains("no line break"));
}

#[test]
fn matrix_market_must_match_its_header() {
    for (text, words) in [
        ("coordinate real general\n2 2 2\n1 1 1\n", "declares 2 entries and holds 1"),
        ("array real general\n1 1\n1\n2\n", "declares 1 entries and holds 2"),
        ("coordinate real general\n2 2 1\n3 1 1\n", "line 3: `3 1 1`"),
        ("coordinate real general\n2 2 1\n0 1 1\n", "line 3: `0 1 1`"),
        ("coordinate real symmetric\n2 3 0\n", "line 2"),
        ("coordinate complex general\n1 1 0\n", "real numbers"),
    ] {
        assert_refused(&mtx(text), plain(), words);
    }
}

#[test]
fn a_tenx_folder_has_samples_in_rows() {
    let mut notes = Vec::new();
    let (Decoded::Matrix(matrix), read) = decode_folder(&files().join("tenx"), &plain(), &mut notes).unwrap()
    else {
        panic!("not a matrix")
    };
    assert_eq!((matrix.values, matrix.is_oriented), (COUNTS.into(), true));
    assert_eq!(matrix.row_names.unwrap(), ["s1", "s2", "s3"]);
    assert_eq!(matrix.column_names.unwrap(), ["TP53", "EGFR"]);
    assert!(notes[0].to_string().contains("gene symbol"));

    let folder = tempfile::tempdir().unwrap();
    let refusal = || decode_folder(folder.path(), &plain(), &mut Vec::new()).unwrap_err().to_string();
    assert!(refusal().contains("no matrix.mtx"));
    for path in read {
        fs::copy(&path, folder.path().join(path.file_name().unwrap())).unwrap();
    }
    fs::write(folder.path().join("GSM1_barcodes.tsv"), "s1\ns2\n").unwrap();
    assert!(refusal().contains("GSM1_barcodes.tsv: it has 2 lines, but the matrix needs 3"));
    fs::write(folder.path().join("GSM2_matrix.mtx"), "").unwrap();
    assert!(refusal().contains("several matrices"));
}

#[test]
fn h5ad_gives_names_and_a_sheet_in_both_layouts() {
    let class = texts("class", ["b", "", "a"]);
    let age = numbers("age", [30.5, NAN, 41.0]);
    let current = vec![
        class.clone(),
        texts("donor", ["x", "y", "z"]),
        age.clone(),
        numbers("treated", [1.0, 0.0, 1.0]),
        numbers("visits", [1.0, NAN, 3.0]),
        texts("site", ["p", "", "q"]),
    ];
    for (name, sheet) in [("current.h5ad.gz", current), ("legacy.h5ad.gz", vec![class, age])] {
        let (matrix, _) = matrix(&file(name), None);
        assert_eq!((matrix.values, matrix.is_oriented), (COUNTS.into(), true));
        assert_eq!(matrix.row_names.unwrap(), ["s1", "s2", "s3"]);
        assert_eq!(matrix.column_names.unwrap(), ["TP53", "EGFR"]);
        assert_same(&matrix.sheet, &sheet);
    }
    assert_refused(&file("plain.h5"), plain(), "not AnnData");
}

#[test]
fn h5ad_layers_are_chosen_by_name() {
    let content = file("current.h5ad.gz");
    assert_eq!(matrix(&content, None).1, ["read `X`, not `raw`, `csc`, `csr`, `half` (`layer`)"]);
    for (layer, factor) in [("csr", 2.0), ("csc", 3.0), ("half", 0.5)] {
        assert_eq!(matrix(&content, Some(layer)).0.values, COUNTS.map(|count| count * factor));
    }
    let (raw, _) = matrix(&content, Some("raw"));
    assert_eq!(raw.values, [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0]);
    assert_eq!(raw.column_names.unwrap(), ["TP53", "EGFR", "MYC"]);
    assert_refused(&content, Request { layer: Some("halve"), ..plain() }, "did you mean `half`");
}

#[test]
fn real_single_cell_files_have_their_shapes() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    if !data.is_dir() {
        return println!("skipped: ../shared/data is absent");
    }
    for layer in [None, Some("raw")] {
        let [current, legacy] = ["10x_pbmc68k_reduced.h5ad", "10x_pbmc68k_reduced_legacy.h5ad"]
            .map(|name| matrix(&file(data.join("h5ad_pbmc").join(name)), layer).0);
        assert_eq!([current.rows, current.columns, legacy.rows, legacy.columns], [700, 765, 700, 765]);
        assert!(current.values == legacy.values);
        assert_eq!((current.row_names, current.column_names), (legacy.row_names, legacy.column_names));
        assert_eq!(current.sheet[0].0, "bulk_labels");
        assert_same(&current.sheet, &legacy.sheet);
    }
    for (version, shape) in [("v3", (1107, 507)), ("v1", (12, 343))] {
        let (decoded, _) =
            decode_folder(&data.join("tenx_mtx").join(version), &plain(), &mut Vec::new()).unwrap();
        assert!(matches!(decoded, Decoded::Matrix(matrix) if (matrix.rows, matrix.columns) == shape));
    }
}

#[test]
fn text_is_left_to_the_text_reader() {
    for (text, name) in [("PAR1,PAR2\n1,2\n", "a.csv"), ("X\n1\n", "a"), ("a\tb\n1\t2\n", "a.xls"), ("", "a")]
    {
        assert!(decode(&Bytes::from(text), name, &plain(), &mut Vec::new()).unwrap().is_none(), "{text}");
    }
}

#[test]
fn foreign_formats_are_refused_with_a_conversion() {
    assert_refused(b"##fileformat=VCFv4.2\n", plain(), "plink2 --vcf");
    assert_refused(b"BCF\x02\x02", plain(), "plink2 --bcf");
    assert_refused(b"\x6c\x1b\x01\xff", plain(), "plink2 --bfile");
    assert_refused(b"X\n\0\0\0\x03", plain(), "readRDS");
    assert_refused(b"RDX3\nX\n\0\0\0\x03", plain(), ".RData");
    let by_name = decode(&Bytes::from("BZh91"), "a.RDS", &plain(), &mut Vec::new()).unwrap_err();
    assert!(by_name.to_string().contains("readRDS"));
}

#[test]
fn an_option_for_another_format_is_an_error() {
    let sheet = Request { sheet: Some("1"), ..plain() };
    let layer = Request { layer: Some("raw"), ..plain() };
    for content in [b"a,b\n1,2\n".to_vec(), file("snappy.parquet")] {
        assert_refused(&content, sheet, "`sheet`");
        assert_refused(&content, layer, "`layer`");
    }
    assert!(decode_folder(&files().join("tenx"), &layer, &mut Vec::new()).is_err());
}

#[test]
fn limits_are_checked_before_memory_is_taken() {
    let npy = |shape: &str| {
        let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': ({shape})}}");
        [b"\x93NUMPY\x01\0".as_slice(), &[header.len() as u8, 0], header.as_bytes()].concat()
    };
    assert_refused(&npy("1000000, 1000000"), plain(), "8.0 TB, past the memory limit");
    assert_refused(
        &npy("4294967296, 4294967296"),
        Request { max_memory: usize::MAX, ..plain() },
        "`max-memory`",
    );
    assert_refused(&mtx("coordinate real general\n1000000 1000000 0\n"), plain(), "`max-memory`");
    assert_refused(&mtx("coordinate real general\n1 5000001 0\n"), plain(), "limit of 5,000,000");
    assert_refused(&file("stray.xlsx"), plain(), "XFD1048576");
    assert_refused(&file("book.xlsx"), Request { max_memory: 8000, ..plain() }, "unpacked workbook");
    for name in ["snappy.parquet", "lz4.feather", "stream.arrows", "current.h5ad.gz", "legacy.h5ad.gz"] {
        assert_refused(&file(name), Request { max_memory: 40, ..plain() }, "`max-memory`");
    }
    let mut content = Vec::new();
    crate::write::parquet(&mut content, &[texts("long", ["a", &"b".repeat(2 << 20), "c"])]).unwrap();
    assert_refused(&content, plain(), "column `long`: a cell holds 2.1 MB, past the limit of 1 MiB");
}

#[test]
fn a_decoders_panic_is_a_damaged_file() {
    assert!(contained::<()>(|| panic!("out of range")).unwrap_err().to_string().contains("damaged"));
}

#[test]
fn cut_files_are_errors_and_corrupt_ones_do_not_panic() {
    let mut state = 1_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let mut paths: Vec<_> = files().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths.iter().filter(|path| path.extension().is_some()) {
        let whole = file(path);
        let name = path.file_name().unwrap().to_str().unwrap();
        let read = |content: Vec<u8>| decode(&content.into(), name, &plain(), &mut Vec::new());
        if read(whole.clone()).is_err() {
            continue;
        }
        for _ in 0..200 {
            // Text is still whole without its last line break.
            let length = below(whole.len() - 1);
            assert!(read(whole[..length].to_vec()).is_err(), "{name} cut to {length} bytes");

            let mut corrupt = whole.clone();
            for _ in 0..=below(4) {
                corrupt[below(whole.len())] = [0, 0x7f, 0xff, below(256) as u8][below(4)];
            }
            match read(corrupt) {
                Ok(Some(Decoded::Matrix(matrix))) => {
                    assert_eq!(matrix.values.len(), matrix.rows * matrix.columns)
                }
                Ok(_) => {}
                Err(error) => assert!(error.help().is_some(), "{name}: {error}"),
            }
        }
    }
}
