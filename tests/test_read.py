"""Files as people save them give the clean file's result, or a message that names the cause."""

import warnings

import numpy as np
import pandas as pd
import pytest

import mssc

RNG = np.random.default_rng(0)
X = RNG.normal(size=(24, 3)).round(2) * 10 // 0.25 * 0.25 + 0.125
CLASSES = ["oak", "ash tree", "élm"] * 8
CODES = [0, 1, 2] * 8
FRAME = pd.DataFrame(X, columns=["a", "b", "c"]).assign(species=CLASSES)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEAD, BODY = CLEAN.split("\n", 1)


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.simplefilter("ignore", mssc.ReadWarning)
            return mssc.read(path, **options)

    return read


SAME = {
    "clean": CLEAN,
    "semicolons": FRAME.to_csv(index=False, sep=";"),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "bars": FRAME.to_csv(index=False, sep="|"),
    "spaces": FRAME.to_csv(index=False, sep=" "),
    "quoted": FRAME.to_csv(index=False, quoting=1),
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "padded": CLEAN.replace(",", " , "),
    "capitals": HEAD.upper() + "\n" + BODY,
    "title": "Trees 2024\n\n" + CLEAN,
    "title with a comma": "Trees, all plots\n" + CLEAN,
    "padded title": "Trees,,,\n,,,\n" + CLEAN,
    "comments": "# exported: today\n# by: us\n" + CLEAN + "# the end\n",
    "header as a comment": "# " + FRAME.assign(id=RNG.permutation(24)).to_csv(index=False),
    "grouped header": "sizes,,,kind\n" + CLEAN,
    "separator hint": "sep=;\n" + FRAME.to_csv(index=False, sep=";"),
    "empty rows": CLEAN.replace("oak\n", "oak\n\n,,,\n   \n"),
    "empty column": CLEAN.replace("\n", ",\n"),
    "empty first column": "," + CLEAN.strip().replace("\n", "\n,"),
    "separator after rows only": HEAD + "\n" + BODY.replace("\n", ",\n"),
    "no header": BODY,
    "title and no header": "Trees\n" + BODY,
    "unnamed index": FRAME.to_csv(),
    "shuffled index": FRAME.set_index(RNG.permutation(24) * 7).to_csv(),
    "index saved twice": FRAME.reset_index(names="Unnamed: 0").to_csv(),
    "index and no header": FRAME.to_csv(header=False),
    "R row names": FRAME.to_csv(index_label=False),
    "numbered header": FRAME.set_axis([0, 1, 2, 3], axis=1).to_csv(index=False),
    "numbered header and index": FRAME.set_axis([0, 1, 2, 3], axis=1).to_csv(),
    "numbered header and class": FRAME.set_axis([0, 1, 2, "class"], axis=1).to_csv(index=False),
    "id": FRAME.assign(TreeID=RNG.permutation(24) + 100).to_csv(index=False),
    "names and dates": FRAME.assign(name=[f"t{i}" for i in range(24)], day="31.01.2024").to_csv(index=False),
    "total": FRAME.to_csv() + "Total,1,2,3,\n",
    "total and empty rows": (FRAME.to_csv() + "Total,1,2,3,\n,,,,\n").replace("\n", "\r\n"),
    "cr and empty rows": CLEAN.replace("oak\n", "oak\n,,,\n").replace("\n", "\r"),
    "a quote in the title": 'Trees over 5" wide\n' + CLEAN,
    "a comment with many commas": CLEAN.replace("oak\n", "oak\n# a,b,c,d,e,f\n", 1),
    "minus signs": CLEAN.replace("-", "\u2212"),
    "units": HEAD + "\nm,cm,kg,\n" + BODY,
    "groups above every name": "size,size,size,kind\n" + CLEAN,
    "fence": f"```csv\n{CLEAN}```\n",
    "Excel's CSV": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "Excel's Unicode text": FRAME.to_csv(index=False, sep="\t", lineterminator="\r\n").encode("utf-16"),
    "odd lines inside a cell": FRAME.assign(id=[f'{i}\n# a\n,,\n"\n' for i in range(24)]).to_csv(index=False),
    "day numbers": FRAME.assign(order_date=45000 + 3 * RNG.permutation(24)).to_csv(index=False),
    "codes": FRAME.assign(seat=[f"{i}A" for i in range(24)], tel=[f"+49 30 {i}" for i in range(24)]).to_csv(),
    "decomposed accents": CLEAN.replace("é", "e\u0301", 1),
}


@pytest.mark.parametrize("variant", SAME)
def test_variants_give_the_clean_result(read, variant):
    data = read(SAME[variant])
    np.testing.assert_array_equal(data.X, X)
    assert data.labels.tolist() == CLASSES
    assert data.rows.tolist() == list(range(24))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n\n3,about 4\n5,6\n7,8\n", "line 4: 'about 4' in column 'b'"),
        ("a,b\n1,x\n3,4\n5,6\n7,8\n", "line 2: 'x' in column 'b'"),
        ("1,2,x\n3,4,5\n6,7,8\n9,1,2\n", "line 1 has 'x' among numbers"),
        ("a,b\n1,2\n3,inf\n", "line 3: column 'b' is infinite"),
        ("a,b\n1,2 kg\n3,4 kg\n", "line 2: '2 kg'"),
        ("a,b\nlost,lost\n1,2\n3,4\n5,6\n", "line 2: 'lost'"),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n1,1\n2,2\n", "line 3 has 3 values, not 2"),
        ("a,b\n0,4,5\n1,2\n6,7\n8,9\n1,1\n", "line 2 has 3 values, not 2"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "2 names, but the rows have 4 values"),
        ("a\n1,5\n2,25\n3,5\n", "one number or two"),
        ("a\tb\n1,234\t1\n2,500\t2\n", "decimals or thousands"),
        ("a;b\n1,5;1.234\n2,5;2,5\n", "line 2: '1.234'"),
        ("land,2019,2020\nx,1,2\ny,3,4\n", "could be names or a row"),
        ('a,b\n1,2\n3,4\n5,6\n7,"8\n', "quote is never closed"),
        ("a;b\n1.200;1\n950;2\n", "decimals or thousands"),
        ("a\tb\n1.200\t1\n950\t2\n", "decimals or thousands"),
        ('a,b\n1.5,1\n2.5,2\n"3,125",2\n', "line 4: '3,125' .* decimals or thousands"),
        ("a,b\n$1,1\n€2,2\n", "line 3: '€2' .* amounts in [$]"),
        ("a,b\n5%,1\n0.2,2\n", "line 3: '0.2' .* amounts in %"),
        ("0,1,2\n1,2,2\n0,0,1\n2,1,0\n", "could be names or a row"),
        ("0,1\n100,101\n200,201\n", "could be names or a row"),
        (
            FRAME.iloc[:, :3].assign(target=X[:, 0]).to_csv(index=False),
            "'target' could hold classes or amounts",
        ),
        (
            FRAME.assign(sales_target=[1000, 2000] * 12).to_csv(),
            "'sales_target' could hold classes or amounts",
        ),
        (CLEAN.encode("utf-16-le"), "expected encoding|not text"),
        (b"PK\3\4 and so on", "need a name such as .xlsx"),
        ("a,b\nx,y\nz,w\n", "no column of numbers"),
        ("a,b\n1,\n,2\n", "every row has a missing value"),
        ("5 3\n1 2 3\n4 5 6\n", "announces 5 rows of 3 values, but 2 rows"),
        ("50 2\n1 2\n4 5\n", "announces 50 rows"),
        (FRAME.assign(species=CODES).to_csv(index=False, header=False), "column 3 could hold classes"),
        (FRAME.iloc[:, :3].assign(y=CODES).to_csv(index=False), "column 'y' could hold classes"),
        (FRAME.assign(t=range(24)).to_csv(index=False), "column 't' counts the rows"),
        (FRAME.set_index(RNG.permutation(24) * 7).to_csv(header=False), "column 0 could be an id"),
        ("@relation r\n@attribute x real\n@data\n{0 1}\n", "sparse"),
        ("@relation r\n@attribute x real\n", "@data"),
        ("@relation r\n@attribute x real\n@attribute y real\n@data\n0,1,2\n1,3,4\n", "line 5 has 3 values"),
    ],
    ids=lambda value: value[:20],
)
def test_unclear_files_name_the_cause(read, content, message):
    with pytest.raises(ValueError, match=f"data.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("0,1\n0,0\n3,0\n3,1\n", {}, [[0, 1], [0, 0], [3, 0], [3, 1]]),
        ("1 2\n3 4\n5 6\n", {}, [[1, 2], [3, 4], [5, 6]]),
        ("2 2\n3 4\n5 6\n", {"header": False}, [[2, 2], [3, 4], [5, 6]]),
        ("3 1\n4\n5\n6\n", {}, [[4], [5], [6]]),
        ("# x y\n 1.5   2\n 3\t 4 \n", {}, [[1.5, 2], [3, 4]]),
        ("1,5 2,5\n3,5 4\n", {}, [[1.5, 2.5], [3.5, 4]]),
        ("Two short words\nx y z\n1 2 4\n", {}, [[1, 2, 4]]),
        ("A\nlong\nlong\ntitle\nx,y\n1.5,2\n", {}, [[1.5, 2]]),
        ("1\t\t3\t\n4\t\t6\t\n", {}, [[1, 3], [4, 6]]),
        ("my value\n1.5\n2\n", {}, [[1.5], [2]]),
        ("0\n1\n2\n", {}, [[0], [1], [2]]),
        ("a\n1,5\n2,25\n", {"decimal": ","}, [[1.5], [2.25]]),
        ('a,b\n"1,5",2\n"2,25",3\n', {}, [[1.5, 2], [2.25, 3]]),
        ("land,2019,2020\nx,1,2\ny,3,4\n", {"header": True}, [[1, 2], [3, 4]]),
        ("name,x\nStore 1,23\nStore 2,5\n", {}, [[23], [5]]),
        ("#,x\n#N/A,1\n#7,2\n#8,3\n", {}, [[1], [2], [3]]),
        ("Class size,acid,heat index\n20,1.5,30\n21,2.5,30\n", {}, [[20, 1.5, 30], [21, 2.5, 30]]),
        ("0,1,2\n100,100,100\n100,101,100\n", {}, [[100, 100, 100], [100, 101, 100]]),
        ("0,1,2,3\n0,1,1,0\n1,0,0,1\n", {}, [[0, 1, 1, 0], [1, 0, 0, 1]]),
        ('a,b\n"1,200.5",1\n950,2\n"1,300",3\n', {}, [[1200.5, 1], [950, 2], [1300, 3]]),
        ("a;b\n1.200,5;1\n950;2\n", {}, [[1200.5, 1], [950, 2]]),
        ("a;b\n1 200,5;1\n1\u202f300,5;2\n", {}, [[1200.5, 1], [1300.5, 2]]),
        ("1 200,5\t1\n2 300,5\t2\n", {}, [[1200.5, 1], [2300.5, 2]]),
        ("a;b\n1'200.5;1\n-1'300;2\n", {}, [[1200.5, 1], [-1300, 2]]),
        ("amount\n1.200,5\n2.300,5\n", {}, [[1200.5], [2300.5]]),
        ("amount\n1 200,5\n300,5\n", {}, [[1200.5], [300.5]]),
        ('amount\n"1,200.5"\n300.5\n', {}, [[1200.5], [300.5]]),
        ('pay,b\n"45,000",1.5\n"52,500",2\n', {}, [[45000, 1.5], [52500, 2]]),
        ("a;b\n1.200;1\n950;2\n", {"decimal": ","}, [[1200, 1], [950, 2]]),
        ('a,b\n"$1,200.50",12.3%\n-$5,7%\n', {}, [[1200.5, 0.123], [-5, 0.07]]),
        ("a,sales_target\n1,1500\n2,1720\n", {}, [[1, 1500], [2, 1720]]),
        ("a,price target\n1,1.5\n2,1.5\n", {}, [[1, 1.5], [2, 1.5]]),
        ("я,b\n1,2\n".encode("cp1251"), {"encoding": "cp1251", "features": "я"}, [[1]]),
        ("é,b\n1,2\n".encode("utf-16"), {"encoding": "utf-16"}, [[1, 2]]),
    ],
)
def test_small_typed_files(read, content, options, expected):
    assert read(content, **options).X.tolist() == expected


@pytest.mark.parametrize("reader", ["read", "read_constraints"])
def test_an_unknown_encoding_is_a_value_error(reader, tmp_path):
    (tmp_path / "empty").touch()
    with pytest.raises(ValueError, match=r"encoding.*'ansi-1'"):
        getattr(mssc, reader)(tmp_path / "empty", encoding="ansi-1")


def test_every_digit_is_read(read):
    values = RNG.normal(size=(2000, 2)) * 10.0 ** RNG.integers(-30, 30, (2000, 2))
    np.testing.assert_array_equal(read("".join(f"{a!r},{b!r}\n" for a, b in values.tolist())).X, values)


@pytest.mark.parametrize("name", ["class", "Label", "TARGET", "true_label", "cluster id", "Species"])
def test_numeric_classes_are_not_features(read, name):
    data = read(FRAME.iloc[:, :3].assign(**{name: CODES}).to_csv(index=False))
    assert (data.feature_names, data.label_name, data.labels.tolist()) == (["a", "b", "c"], name, CODES)


@pytest.mark.parametrize("decimal", [".", ","])
def test_a_padded_missing_value_far_down_rounds_nothing(read, decimal):
    values = RNG.random((10, 70))
    rows = [";".join(map(repr, row)).replace(".", decimal) for row in values.tolist()]
    # pandas parses this in two chunks, and guesses a type for each.
    data = read("\n".join([*rows * 900, ";".join(["NA ", *["1"] * 69])]))
    np.testing.assert_array_equal(data.X, np.tile(values, (900, 1)))
    assert data.n_rows == 9001


@pytest.mark.parametrize(
    ("written", "labels"),
    [
        (["1.1", "1.10", "1.1"], ["1.1", "1.10", "1.1"]),
        ([2**53, 2**53 + 1, "NA"], [str(2**53), str(2**53 + 1), ""]),
        (["7", "07", "7"], ["7", "07", "7"]),
        (["01", "02", "01"], [1, 2, 1]),
        (["1", "1.0", "2e0"], [1, 1, 2]),
    ],
)
def test_classes_are_compared_as_written(read, written, labels):
    assert read("x,class\n" + "".join(f"0.5,{cell}\n" for cell in written)).labels.tolist() == labels


def test_a_wide_table(read):
    values = RNG.integers(0, 100, (4, 1500))
    frame = pd.DataFrame(values).add_prefix("g").assign(g7=0.5, species=["NA", "EU"] * 2, tube=list("abcd"))
    data = read(frame.to_csv(index=False))
    np.testing.assert_array_equal(data.X, frame.iloc[:, :1500])
    assert data.labels.tolist() == ["NA", "EU"] * 2


def test_one_column_keeps_the_number_of_a_missing_row(read):
    assert read(pd.DataFrame({"a": [None, 1.5, None, 2.5]}).to_csv(index=False)).rows.tolist() == [1, 3]


def test_odd_names(read):
    assert read("price,\n1.5,\n2.5,\n").feature_names == ["price"]
    assert read("#,$,%\n1,20,7\n2,35,9\n").feature_names == ["$", "%"]


def test_one_hot(read):
    content = "x,soil,shop,name\n1,clay,7,a\n3,Sand,9,b\n5,,7,c\n5,CLAY,7,d\n3,clay,9,e\n"
    data = read(content, one_hot="soil,shop", scale="minmax")
    assert data.feature_names == ["x", "soil=Sand", "soil=clay", "shop=7", "shop=9"]
    assert data.X.tolist() == [[0, 0, 1, 1, 0], [0.5, 1, 0, 0, 1], [1, 0, 1, 1, 0], [0.5, 0, 1, 0, 1]]
    assert (data.unscaled[:, 0].tolist(), data.scales.tolist()) == ([1, 3, 5, 3], [4, 1, 1, 1, 1])
    assert read(content, one_hot=True).feature_names == ["x", "soil=Sand", "soil=clay", "shop"]
    assert read(content, one_hot=True, missing="columns").feature_names == ["x", "shop"]
    with pytest.raises(ValueError, match="1001 different values"):
        read("x,name\n" + "".join(f"0.5,n{i}\n" for i in range(1001)), one_hot="name")


def test_demand_and_groups_are_no_features(read):
    data = read("x,load,sex\n1,2,f\n3,4,\n5,6,m\n", demand="load", groups="sex")
    assert (data.X.tolist(), data.demand.tolist(), data.groups.tolist()) == ([[1], [5]], [2, 6], ["f", "m"])
    with pytest.raises(ValueError, match="line 3: column 'load' is negative"):
        read("x,load\n1,2\n3,-4\n", demand="load")


def test_a_doubtful_feature_is_pointed_out(read):
    content = FRAME.iloc[:, :3].assign(quality=CODES).to_csv(index=False)
    assert "'quality' is a feature, but could hold classes" in read(content).notes[0]
    assert read(content, keep="quality").notes == ()


def test_columns_can_be_named(read):
    content = "id,A,b,w,class\n7,1,2,3,1\n9,4,5,6,2\n"
    assert read(content).feature_names == ["A", "b", "w"]
    assert read(content, drop=["a", -2], keep="class").feature_names == ["b", "class"]
    assert read(content, features=["b", "id"]).X.tolist() == [[2, 7], [5, 9]]
    assert read(content, features="b, id").X.tolist() == [[2, 7], [5, 9]]
    assert read('"a,b",a,b\n1,2,3\n', drop="a,b").feature_names == ["a", "b"]
    data = read(content, label="b", weight="w")
    assert (data.X.tolist(), data.labels.tolist(), data.weights.tolist()) == ([[1], [4]], [2, 5], [3, 6])
    with pytest.raises(ValueError, match="names 'z', but the columns are 'id', 'A'"):
        read(content, drop="z")


def test_missing_values(read, tmp_path):
    content = "a,b,region\n1,2,NA\n3,,EU\n\nNA,?,EU\n5,6,\n7,8,EU\n"
    data = read(content)
    assert (data.X.tolist(), data.rows.tolist(), data.n_rows) == ([[1, 2], [5, 6], [7, 8]], [0, 3, 4], 5)
    assert data.labels.tolist() == ["NA", "", "EU"]
    with pytest.warns(mssc.ReadWarning) as caught:
        mssc.read(tmp_path / "data.csv")
    assert "dropped 2 of 5 rows" in str(caught[0].message)
    assert read("a,b\n1,2\n3,\n", missing="columns").X.tolist() == [[1], [3]]
    assert read("?,?\n1,2\n3,4\n").rows.tolist() == [1, 2]
    with pytest.raises(ValueError, match="line 3: column 'b' has no value"):
        read(content, missing="error")


def test_scaling(read):
    content = FRAME.assign(constant=0.1).to_csv(index=False)
    standard, minmax = (read(content, scale=scale).X for scale in ("standard", "minmax"))
    np.testing.assert_allclose(standard, np.c_[(X - X.mean(0)) / X.std(0), np.zeros(24)])
    np.testing.assert_allclose(minmax, np.c_[(X - X.min(0)) / np.ptp(X, axis=0), np.zeros(24)])


def test_arff(read):
    data = read(
        "% façade\r\n@RELATION r\r\n@attribute IDNumber integer\r\n@ATTRIBUTE\t'x 1'\tREAL\r\n"
        "@attribute y integer [0, 8]\r\n@attribute year {58, 59}\r\n@attribute kind { 'a, b', c }\r\n"
        "@data\r\n7, .5, 0, 58, 'a, b'\r\n% a comment\r\n8,?,2,59,c\r\n9,9,0,59, c % another",
        "data.ARFF",
    )
    assert data.feature_names == ["x 1", "y", "year"]
    assert (data.X.tolist(), data.rows.tolist()) == ([[0.5, 0, 58], [9, 0, 59]], [0, 2])
    assert data.labels.tolist() == ["a, b", "c"]


def test_arff_as_weka_reads_it(read):
    data = read(
        "@relation r\n@attribute x real\n@attribute day date yyyyMMdd\n@attribute zip string\n"
        "@attribute rank {1st,2nd}\n@attribute kind {'a b', 'it\\'s', 'c, d'}\n@data\n"
        "1,20240131,123,1st,'a b' {5}\n2,20240201,456,2nd,\"a b\"\n"
        "3,20240202,789,1st,'it\\'s', {0.5}\n4\t20240203\t123\t2nd\t'c, d'\n"
    )
    assert (data.feature_names, data.X.ravel().tolist()) == (["x"], [1, 2, 3, 4])
    assert (data.labels.tolist(), data.weights.tolist()) == (["a b", "a b", "it's", "c, d"], [5, 1, 0.5, 1])


def test_sizes_line_makes_every_column_a_feature(read):
    data = read("24 2 3\r\n" + "".join(f"{i} {code}\n" for i, code in enumerate(CODES)), "data.txt")
    assert (data.X.shape, data.k, data.notes) == ((24, 2), 3, ())


def test_npy(tmp_path):
    path = tmp_path / "data.npy"
    for array in (X, X[:, 0], X.astype(np.float32), np.asfortranarray(X)):
        np.save(path, array)
        np.testing.assert_array_equal(mssc.read(path).X, array.reshape(24, -1))
    for array in (np.array([{}]), np.zeros((2, 2, 2)), np.zeros(2, complex), np.zeros((0, 2))):
        np.save(path, array)
        with pytest.raises(ValueError, match=r"data\.npy"):
            mssc.read(path)


def test_structured_and_damaged_npy(tmp_path):
    path = tmp_path / "data.npy"
    kinds = [("half", "f2"), ("big", ">i4"), ("at", ">f8", 2), ("species", "S3")]
    np.save(path, np.array([(0.5, 7, (1, 2), b"oak"), (1.5, 9, (3, 4), b"ash")], kinds))
    data = mssc.read(path)
    assert (data.feature_names, data.labels.tolist()) == (["half", "big", "at[0]", "at[1]"], ["oak", "ash"])
    assert data.X.tolist() == [[0.5, 7, 1, 2], [1.5, 9, 3, 4]]
    for old, new in [(b"{'descr'", b"{('descr"), (b"), }", b"),  "), (b"NUMPY", b"numpy")]:
        np.save(path, X)
        path.write_bytes(path.read_bytes().replace(old, new))
        with pytest.raises(ValueError, match=r"data\.npy: .*NumPy file"):
            mssc.read(path)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_constraints_as_excel_saves_them(tmp_path, encoding):
    (tmp_path / "pairs").write_bytes("# größer\r\nML\t0\t2\r\n".encode(encoding))
    assert mssc.read_constraints(tmp_path / "pairs")[0].tolist() == [[0, 2]]


def test_constraints_count_rows_before_any_is_dropped(read, tmp_path):
    data = read("a,b\n1,2\n3,\n5,6\n7,8\n")
    path = tmp_path / "pairs.txt"
    path.write_text("\ufeffML 0 2\r\n\n# a comment\ncl,3,0\n", encoding="utf-8")
    assert [pairs.tolist() for pairs in mssc.read_constraints(path)] == [[[0, 2]], [[3, 0]]]
    assert [pairs.tolist() for pairs in mssc.read_constraints(path, data)] == [[[0, 1]], [[2, 0]]]
    for line, message in [("ML 0 1", "row 1 was dropped"), ("CL 0 4", "no row 4"), ("ML 0 -1", "expected")]:
        path.write_text("\n" + line)
        with pytest.raises(ValueError, match=f"line 2: .*{message}"):
            mssc.read_constraints(path, data)
