"""Writes the binary test files with the libraries that users write theirs with.

    pip install anndata h5py numpy openpyxl pandas pyarrow scipy
    python scripts/make_fixtures.py

The values that they must read as are in crates/foldwise-io/src/read/binary/tests.rs.
"""

# Most of these libraries ship no type information.
# mypy: disable-error-code="import-untyped, import-not-found"

import datetime as dt
import gzip
from decimal import Decimal
from pathlib import Path

import anndata
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.io
import scipy.sparse

FILES = Path(__file__).resolve().parents[1] / "crates/foldwise-io/tests/files"

SAMPLES = ["s1", "s2", "s3"]
GENES = ["TP53", "EGFR"]
COUNTS = np.array([[1, 0], [0, 4], [5, 6]])


def small_tables() -> None:
    """One pandas frame under each compression, split so that batches must be joined."""
    frame = pd.DataFrame(
        {"dose": [0.1, None, -2.5], "class": pd.Categorical(["b", "a", "b"])},
        index=SAMPLES,
    )
    for codec in ["snappy", "zstd", "gzip", "lz4", "brotli"]:
        frame.to_parquet(FILES / f"{codec}.parquet", compression=codec, row_group_size=2)
    for codec in ["lz4", "zstd"]:
        frame.to_feather(FILES / f"{codec}.feather", compression=codec, chunksize=2)
    table = pa.Table.from_pandas(frame)
    with pa.ipc.new_stream(str(FILES / "stream.arrows"), table.schema) as stream:
        stream.write_table(table, max_chunksize=2)
    frame.index = pd.RangeIndex(10, 16, 2, name="patient")
    frame.to_parquet(FILES / "range.parquet")


def typed_tables() -> None:
    """A column of each Arrow type."""
    moment = dt.datetime(2024, 2, 29, 13, 5, 9, tzinfo=dt.UTC)
    columns = {
        **{f"int{n}": pa.array([-1, None, 7], f"int{n}") for n in (8, 16, 32, 64)},
        **{f"uint{n}": pa.array([1, None, 200], f"uint{n}") for n in (8, 16, 32, 64)},
        **{f"float{n}": pa.array(np.array([0.5, np.nan, np.inf], f"float{n}")) for n in (16, 32, 64)},
        "decimal": pa.array([Decimal("1.10"), None, Decimal("-0.07")]),
        "bool": pa.array([True, None, False]),
        "list": pa.array([[1], [], None]),
        "null": pa.nulls(3),
        "id": pa.array([7, None, 2**53 + 1]),
        **{
            kind: pa.array(["é", None, "b"], getattr(pa, kind)())
            for kind in ("string", "large_string", "string_view")
        },
        "bytes": pa.array([b"\0", b"", None]),
        "category": pa.array(["b", None, "a"]).dictionary_encode(),
        "flag": pa.array([True, None, False]).dictionary_encode(),
        "grade": pa.array([3, None, 1]).dictionary_encode(),
        "date": pa.array([moment.date(), None, dt.date(1969, 12, 31)]),
        "local": pa.array([moment, None, None], pa.timestamp("ns")),
        "zoned": pa.array([moment, None, None], pa.timestamp("ms", "Asia/Tokyo")),
        "time": pa.array([moment.time(), None, None]),
        "duration": pa.array([1500, None, 0], pa.duration("ms")),
    }
    table = pa.table(columns)
    pq.write_table(table, FILES / "types.parquet", write_statistics=False)
    with pa.ipc.new_file(str(FILES / "types.arrow"), table.schema) as file:
        file.write_table(table)


def workbooks() -> None:
    """A workbook of three sheets, the first empty, and one with a stray cell."""
    book = openpyxl.Workbook()
    book.worksheets[0].title = "Cover"
    data = book.create_sheet("Data")
    data.append(["Trial 7"])
    data.append([])
    data.append(["id", "dose", "seen", "note"])
    data.append(["s1", 0.1, dt.date(2024, 2, 29), 'a "b", c'])
    data.append(["s2", "#N/A", dt.datetime.fromisoformat("2024-03-01T13:05:09"), True])
    data.append(["s3", 1.234567890123456e-7, "#DIV/0!", "two\nlines"])
    other = book.create_sheet("Other")
    for row in [["id", *GENES], *([s, *c] for s, c in zip(SAMPLES, COUNTS.tolist(), strict=True))]:
        other.append(row)
    book.save(FILES / "book.xlsx")

    book = openpyxl.Workbook()
    book.worksheets[0]["A1"] = "id"
    book.worksheets[0]["XFD1048576"] = "x"
    book.save(FILES / "stray.xlsx")


def arrays() -> None:
    """COUNTS in NumPy's layouts, and what is refused."""
    np.save(FILES / "f8.npy", COUNTS.astype("<f8"))
    np.save(FILES / "f2.npy", COUNTS.astype("<f2"))
    np.save(FILES / "u1.npy", COUNTS.astype("u1"))
    np.save(FILES / "fortran.npy", np.asfortranarray(COUNTS.astype(">f4")))
    np.save(FILES / "vector.npy", np.array([-300, 2], ">i2"))
    np.save(FILES / "bool.npy", np.array([True, False]))
    np.save(FILES / "object.npy", np.array(["a", 1], object))
    np.save(FILES / "structured.npy", np.zeros(1, [("a", "f8")]))
    np.savez(FILES / "arrays.npz", counts=COUNTS)


def market() -> None:
    """COUNTS as Matrix Market, alone and in a 10x folder as GEO names one."""
    scipy.io.mmwrite(FILES / "coordinate.mtx", scipy.sparse.coo_matrix(COUNTS))
    scipy.io.mmwrite(FILES / "array.mtx", COUNTS.astype(float))
    folder = FILES / "tenx"
    folder.mkdir(exist_ok=True)
    scipy.io.mmwrite(folder / "GSM1_matrix.mtx", scipy.sparse.coo_matrix(COUNTS.T))
    (folder / "GSM1_barcodes.tsv").write_text("".join(f"{s}\n" for s in SAMPLES))
    features = "ENSG1\tTP53\tGene Expression\nENSG2\tEGFR\tGene Expression\n"
    (folder / "GSM1_features.tsv.gz").write_bytes(gzip.compress(features.encode(), mtime=0))


def annotated() -> None:
    """COUNTS as AnnData, now and before version 0.7, and as HDF5 that is not AnnData."""
    anndata.settings.allow_write_nullable_strings = True
    obs = pd.DataFrame(
        {
            "class": pd.Categorical(["b", None, "a"]),
            "donor": ["x", "y", "z"],
            "age": [30.5, np.nan, 41],
            "treated": [True, False, True],
            "visits": pd.array([1, None, 3], "Int64"),
            "site": pd.array(["p", None, "q"], "string"),
        },
        index=SAMPLES,
    )
    data = anndata.AnnData(COUNTS.astype("f4"), obs, pd.DataFrame(index=GENES))
    data.layers["csr"] = scipy.sparse.csr_matrix(COUNTS * 2)
    data.layers["csc"] = scipy.sparse.csc_matrix(COUNTS * 3)
    data.layers["half"] = (COUNTS / 2).astype("f2")
    data.raw = anndata.AnnData(scipy.sparse.csr_matrix(np.eye(3)), var=pd.DataFrame(index=[*GENES, "MYC"]))
    # HDF5 pads generously, so these are kept gzipped.
    path = FILES / "current.h5ad"
    data.write_h5ad(path, convert_strings_to_categoricals=False)
    compress(path)

    path = FILES / "legacy.h5ad"
    with h5py.File(path, "w") as file:
        sparse = scipy.sparse.csr_matrix(COUNTS)
        group = file.create_group("X")
        group.attrs.update(h5sparse_format="csr", h5sparse_shape=sparse.shape)
        for part in ["data", "indices", "indptr"]:
            group.create_dataset(part, data=getattr(sparse, part), compression="gzip")
        records = list(zip(SAMPLES, [1, -1, 0], [30.5, np.nan, 41], strict=True))
        file["obs"] = np.array(records, [("index", "S4"), ("class", "i1"), ("age", "f4")])
        file["var"] = np.array([(gene,) for gene in GENES], [("index", "S4")])
        file["uns/class_categories"] = np.array(["a", "b"], "S1")
    compress(path)

    with h5py.File(FILES / "plain.h5", "w") as file:
        file["counts"] = COUNTS


def compress(path: Path) -> None:
    """Replaces a file with its gzipped form."""
    path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    path.unlink()


if __name__ == "__main__":
    FILES.mkdir(parents=True, exist_ok=True)
    for write in [small_tables, typed_tables, workbooks, arrays, market, annotated]:
        write()
