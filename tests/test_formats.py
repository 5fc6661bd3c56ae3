"""Every format reads as the same table, and is written back with its cells as they were."""

import datetime
import io
import sys
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.chart import BarChart

import mssc
from mssc._files.dataset import open_file
from mssc._files.output import write_extended, write_table
from mssc.cli.clusters import in_file_order

pytestmark = pytest.mark.filterwarnings("ignore::mssc.ReadWarning")

FRAME = pd.DataFrame(
    {
        "id": ["007", "008", "019", "100"],
        "x": [0.1 + 0.2, None, 3.5, -4.25],
        "n": [12, 15, 11, 19],
        "species": ["NA", "é, b", "NA", 'say "x"'],
    }
)
X = [[0.1 + 0.2, 12], [3.5, 11], [-4.25, 19]]
TABLES = ["t.csv", "t.tsv", "t.xlsx", "t.parquet", "t.arff", "t.csv.gz", "t.CSV.bz2", "t.tsv.xz", "t.zip"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def add_clusters(source, target, **options):
    """Each row's cluster is its position among those that were kept."""
    found = open_file(source, options)
    labels = in_file_order(found.data, np.arange(len(found.data.X), dtype=np.int32))
    write_extended(Path(target), found.table, {"cluster": labels})


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize("target", TABLES[:5])
@pytest.mark.parametrize("source", TABLES)
def test_from_any_format_to_any(source, target):
    write_table(Path(source), FRAME)
    add_clusters(source, "new" + target)
    data = mssc.read("new" + target, label="cluster")
    assert (data.X.tolist(), data.rows.tolist(), data.labels.tolist()) == (X, [0, 2, 3], [0, 1, 2])
    assert mssc.read("new" + target, label="id").labels.tolist() == [7, 19, 100]
    if target != "t.arff":
        options = {"dtype": {"id": str}, "keep_default_na": False, "na_values": [""]}
        if target == "t.parquet":
            found = pd.read_parquet("new" + target)
        elif target == "t.xlsx":
            found = pd.read_excel("new" + target, engine="openpyxl", **options)
        else:
            found = pd.read_csv("new" + target, sep=None, engine="python", **options)
        pd.testing.assert_frame_equal(found.drop(columns="cluster"), FRAME, check_dtype=False)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.csv.zip", "t.parquet"])
def test_files_that_pandas_wrote(name):
    (FRAME.set_index("id").to_parquet if "parquet" in name else FRAME.to_csv)(name)
    assert mssc.read(name).X.tolist() == X


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FRAME.to_csv().encode("utf-16"))))
    assert mssc.read("-").X.tolist() == X


@pytest.mark.parametrize("name", [*TABLES[2:4], *TABLES[5:], "t.npz"])
def test_a_damaged_file_is_named(name):
    np.savez("t.npz", X)
    if name != "t.npz":
        write_table(Path(name), FRAME)
    Path(name).write_bytes(Path(name).read_bytes()[:-30])
    with pytest.raises(ValueError, match=f"{name}: it cannot be read as"):
        mssc.read(name)


@pytest.mark.parametrize(
    "name, module, extra", [("t.xlsx", "python_calamine", "excel"), ("t.parquet", "pyarrow", "parquet")]
)
def test_a_missing_library_names_its_extra(name, module, extra, monkeypatch):
    write_table(Path(name), FRAME)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf"mssc\[{extra}\]"):
        mssc.read(name)


def test_npz():
    np.savez("one.npz", X)
    np.savez_compressed("pair.npz", X=X, y=["a", "b", "a"])
    np.savez("two.npz", train=X, test=X[:1])
    assert mssc.read("one.npz").X.tolist() == mssc.read("pair.npz").X.tolist() == X
    assert mssc.read("pair.npz").labels.tolist() == ["a", "b", "a"]
    assert mssc.read("two.npz", sheet="test").X.tolist() == X[:1]
    with pytest.raises(ValueError, match="`sheet`: 'train', 'test'"):
        mssc.read("two.npz")


def test_parquet_keeps_its_types():
    stored = pa.table(
        {
            "time": pa.array([2**60 + 1, 2**60 + 2, None]),
            "price": pa.array([Decimal("1.10"), Decimal("2.50"), Decimal("3.00")]),
            "small": pa.array([1, 2, 3], pa.float32()),
            "zip": ["01", "02", "03"],
            "tags": [[1], [2, 3], None],
            "seen": pa.array([1, 2, 3], pa.timestamp("s", "UTC")).cast(pa.timestamp("ms", "UTC")),
            "kind": pa.array(["a", "b", "a"]).dictionary_encode(),
        }
    )
    pq.write_table(stored, "t.parquet")
    data = mssc.read("t.parquet")
    assert (data.X.tolist(), data.labels.tolist()) == ([[2**60 + 1, 1.1, 1], [2**60 + 2, 2.5, 2]], ["a", "b"])
    add_clusters("t.parquet", "new.parquet")
    assert pq.read_table("new.parquet").drop_columns("cluster").equals(pq.read_table("t.parquet"))
    for name in ("new.csv", "new.xlsx"):
        add_clusters("t.parquet", name)
        assert mssc.read(name, features="time,price,small").X.tolist() == data.X.tolist()


def test_the_sheet_with_the_table_is_found():
    table = [["x", "y"], [1, 2], [3, 4]]
    workbook(notes=[["Made by us"], ["year", 2024]], data=table).save("one.xlsx")
    assert mssc.read("one.xlsx").X.tolist() == table[1:]
    workbook(small=table, large=[*table, [5, 6]]).save("two.xlsx")
    assert len(mssc.read("two.xlsx", sheet="Large").X) == len(mssc.read("two.xlsx", sheet=1).X) == 3
    for sheet in (None, "other"):
        with pytest.raises(ValueError, match=r"`sheet`.* 'small', 'large'"):
            mssc.read("two.xlsx", sheet=sheet)


def test_a_sheet_as_people_make_it():
    day = datetime.date(2024, 1, 31)
    rows = [["Sales"], [], [None, "Shop", "Day", "Sum", "N"], [None, "a", day, "1.200,5", 1], []]
    rows += [[None, "b", day, 7.25, "n/a"], [None, "c", day, 2.5, "3"], [None, "Total", None, 9, 4]]
    workbook(data=rows).save("t.xlsx")
    data = mssc.read("t.xlsx")
    assert (data.feature_names, data.X.tolist(), data.n_rows) == (["Sum", "N"], [[1200.5, 1], [2.5, 3]], 3)
    with pytest.raises(ValueError, match="row 4 of the sheet: 'a' in column 'Shop'"):
        mssc.read("t.xlsx", keep="shop")


def test_a_workbook_stays_whole():
    book = workbook(data=[["Title"], ["x", "twice"], [1, "=2*A3"], [None, 8], [5, 10]], more=[["kept"]])
    sheet = book["data"]
    sheet["B2"].font = openpyxl.styles.Font(bold=True)
    sheet["C3"].number_format = sheet["E3"].number_format = "0%"  # formatted, but empty
    sheet.add_chart(BarChart(), "G1")
    book.save("unsaved.xlsx")
    with zipfile.ZipFile("unsaved.xlsx") as old, zipfile.ZipFile("t.xlsx", "w") as new:
        for name in old.namelist():  # give the formula the value that Excel would save
            new.writestr(name, old.read(name).replace(b"</f><v></v>", b"</f><v>2</v>"))
    add_clusters("t.xlsx", "new.xlsx")
    with zipfile.ZipFile("t.xlsx") as old, zipfile.ZipFile("new.xlsx") as new:
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [
            "xl/worksheets/sheet1.xml"
        ]
    sheet = openpyxl.load_workbook("new.xlsx")["data"]
    assert [cell.value for cell in sheet["C"]] == [None, "cluster", 0, None, 1]
    assert sheet["B3"].value == "=2*A3" and sheet["C2"].font.bold
    assert mssc.read("new.xlsx").X.tolist() == [[1, 2], [5, 10]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "expected",  # what is added stands in angle brackets
    [
        'Café\r\n\r\nid;x;"y"<;cluster>\r\n007;1,50;2<;0>\r\n;;\r\n"a\n# b";3;4<;1>\r\n9;5<;;>\r\nTotal;9;6',
        "# x y< cluster>\n1.0  2.5< 0>\n# a comment\nNA 1< NA>\n3e0 4< 1>",
        '"x","y"<,cluster>\n"a",1,2<,0>\n"b",3,4<,1>\n',
        "1.5,2<,0>\r2.5,3<,1>\r",
        'x<,cluster>\n1.5<,0>\n""<,>\n2.5<,1>\n',
        "x,Cluster<,cluster_2>\n1.5,a<,0>\n",
    ],
)
def test_a_text_keeps_every_byte(expected, encoding):
    before = "".join(part.partition("<")[0] for part in expected.split(">"))
    Path("t.csv").write_bytes(before.encode(encoding))
    add_clusters("t.csv", "new.csv")
    assert Path("new.csv").read_bytes() == expected.replace("<", "").replace(">", "").encode(encoding)


def test_the_table_is_written_as_it_was_read():
    write_table(Path("t.csv"), FRAME)
    table = open_file("t.csv", {"features": "x", "label": "n"}).table
    Path("t.csv").unlink()  # as may happen during a long solve
    write_extended(Path("new.parquet"), table, {"cluster": pd.array([0, 0, 1, 1])})
    assert pd.read_parquet("new.parquet")["species"].tolist() == FRAME["species"].tolist()


def test_arff_keeps_its_comments_and_weights():
    head = "% ours\n@relation r\n@attribute x real\n"
    Path("t.arff").write_text(head + "@data\n1.50 {2} % first\n?\n3\n")
    add_clusters("t.arff", "new.arff")
    assert (
        Path("new.arff").read_text()
        == head + "@attribute 'cluster' {0,1}\n@data\n1.50,0 {2} % first\n?,?\n3,1\n"
    )


def test_text_stays_text_in_a_spreadsheet():
    risky, harmless = ["=1+1", "@SUM(A1)", "-a1", "+f(1)"], ["+49 30 123", "-", "#REF!", "a\x1bb", "-1e-5"]
    frame = pd.DataFrame({"x": np.arange(9) / 2, "=name": risky + harmless})
    frame.to_csv("t.csv", index=False)
    for name, sep in [("new.csv", ","), ("new.tsv", "\t")]:
        add_clusters("t.csv", name)
        assert pd.read_csv(name, sep=sep)["'=name"].tolist() == ["'" + cell for cell in risky] + harmless
    add_clusters("t.csv", "new.xlsx")
    assert {cell.data_type for cell in openpyxl.load_workbook("new.xlsx").active["B"]} == {"s"}
    assert open_file("new.xlsx", {}).table.columns[1].tolist() == risky + harmless


def test_too_much_for_a_sheet_is_refused():
    for frame in (pd.DataFrame({"x": np.zeros(2**20)}), pd.DataFrame({"x": ["a" * 40_000]})):
        with pytest.raises(ValueError, match=r"t\.xlsx: a sheet"):
            write_table(Path("t.xlsx"), frame)
    assert not list(Path().iterdir())
