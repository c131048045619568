"""The files that the tests of the first release read, all made from one simulated table."""

import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).resolve().parent
# For `probe`. The first gives back its input, and the second centres a column on all rows.
SCRIPTS = {
    "honest.py": "rows = [(row[0], row[a]) for row in table]",
    "leaky.py": "mean = sum(float(row[a]) for row in table) / len(table)\n"
    "rows = [(row[0], float(row[a]) - mean) for row in table]",
}


def simulated() -> pd.DataFrame:
    """30 rows, of 15 subjects. `a` tells of `number`, `two`, `three` and `bit`."""
    table = pd.read_csv(HERE.parents[1] / "formats" / "1" / "table.csv")
    row = np.arange(len(table))
    return table.assign(
        id=[f"S{at // 2:02}_{at % 2}" for at in row],
        # Either of the first two numbers could be the month.
        day=[f"{at % 10 + 1:02}/{at // 10 + 1:02}/2020" for at in row],
        visit=row,
        marked=table.b.where(row % 10 > 0, -999).astype(int),
        code=row % 3,
        bit=(table.two == "yes").astype(int),
    ).set_index("id")


def lay_out(desk: Path) -> Path:
    """Every file but `table.csv` has the features `a`, `b` and `c`, and is misread without some option."""
    import anndata

    table = simulated()
    features, sheet = table[["a", "b", "c"]], table[["two", "site"]]
    table.to_csv(desk / "table.csv")
    odd = table[["a", "b", "c", "two"]].rename(columns={"two": "année"}).to_csv(sep=";", decimal=",")
    (desk / "odd.txt").write_bytes(f"An;export;of;some;kind\n{odd}".encode("windows-1252"))
    for name, mark in {"tab": "\t", "semicolon": ";", "bar": "|", "space": " ", "colon": ":"}.items():
        table[["a", "b", "c", "two"]].to_csv(desk / f"{name}.txt", sep=mark)
    features.T.to_csv(desk / "wide.csv", index_label="feature")
    sheet.to_csv(desk / "sheet.csv")
    (desk / "sheet.txt").write_text("An:old:export\n" + sheet.to_csv(sep=":"))
    write_workbook(desk / "book.xlsx", {"few": table[["a", "two"]], "all": table[["a", "b", "c", "two"]]})
    write_workbook(desk / "sheets.xlsx", {"sites": sheet[["site"]], "labels": sheet})
    cells = features.to_numpy()
    anndata.AnnData(
        cells * 0, obs=sheet.copy(), var=pd.DataFrame(index=features.columns), layers={"counts": cells}
    ).write_h5ad(desk / "cells.h5ad")
    lines = [f"{row % 3 + 1},{row + 1},held-out\n" for row in sorted(range(30), key=lambda row: row % 3)]
    (desk / "splits.csv").write_text("split,row,side\n" + "".join(lines))
    for name, work in SCRIPTS.items():
        (desk / name).write_text(
            "import sys\nnames, *table = [line.split(',') for line in open(sys.argv[1]).read().split()]\n"
            f"a = names.index('a')\n{work}\nwith open(sys.argv[2], 'w') as out:\n"
            "    out.writelines(f'{id},{x}\\n' for id, x in [('id', 'x'), *rows])\n"
        )
    return desk


def write_workbook(path: Path, sheets: dict[str, pd.DataFrame]) -> None:
    """The least that is a workbook, since the tests install nothing that writes one."""

    def cell(value: object) -> str:
        is_text = isinstance(value, str)
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>' if is_text else f"<c><v>{value}</v></c>"

    def links(kind: str, *targets: str) -> str:
        each = (
            f'<Relationship Id="r{at}" Type="{office}/{kind}" Target="{target}"/>'
            for at, target in enumerate(targets)
        )
        return f"<Relationships>{''.join(each)}</Relationships>"

    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    listed = "".join(f'<sheet name="{name}" r:id="r{at}"/>' for at, name in enumerate(sheets))
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("_rels/.rels", links("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{office}"><sheets>{listed}</sheets></workbook>')
        parts = [f"worksheets/{name}.xml" for name in sheets]
        book.writestr("xl/_rels/workbook.xml.rels", links("worksheet", *parts))
        for part, table in zip(parts, sheets.values(), strict=True):
            rows = "".join(
                f"<row>{''.join(map(cell, row))}</row>" for row in [["id", *table], *table.itertuples()]
            )
            book.writestr(f"xl/{part}", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")


def words(line: str) -> list[str]:
    """`PYTHON` stands for this interpreter, without the start-up work that the scripts do not need."""
    return [word.replace("PYTHON", f"{shlex.quote(sys.executable)} -S") for word in shlex.split(line)]


def run(binary: Path, desk: Path, arguments: list[str], status: int = 0, given: str = "") -> str:
    """What the command prints, once it has exited with `status`."""
    done = subprocess.run([binary, *arguments], cwd=desk, input=given.encode(), capture_output=True)
    assert done.returncode == status, (arguments, done.stderr.decode())
    return done.stdout.decode(errors="replace")
