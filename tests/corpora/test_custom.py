import bz2
import gzip
import json
import lzma
import re
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite
from sklearn.datasets import dump_svmlight_file

from replication.corpora.custom import load_custom
from replication.errors import InputError
from tests.helpers import write_csv
from tests.spies import dense

pytestmark = pytest.mark.usefixtures("folder")
ORIENTS = ("columns", "index", "records", "split", "table", "values")
ROWS = [
    ('a café, with "quotes"; and more', "NA"),
    ("two\nlines of text €", "NA"),
    ("NA", "NA"),
    ("null", "null"),
    ("the last of these texts", "null"),
]


def written(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def clean():
    return write_csv("clean.csv", ROWS, lineterminator="\n").read_text()


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save("c.xlsx")
    return "c.xlsx"


def parquet():
    frame().to_parquet("c.parquet")
    return "c.parquet"


def frame():
    return pd.DataFrame(ROWS, columns=["text", "label"])


def pandas_json(orient):
    frame().to_json("c.json", orient=orient)
    return "c.json"


def escaped(text):
    return text.replace('"', '\\"')


def zipped():
    with zipfile.ZipFile("download.zip", "w") as archive:
        archive.writestr("data/c.csv", clean())
        archive.writestr("__MACOSX/data/._c.csv", b"\0\5")
    return "download.zip"


def class_folders():
    for number, (text, label) in enumerate(ROWS):
        Path("c", label).mkdir(parents=True, exist_ok=True)
        written(f"c/{label}/{number}.txt", text + "\r\n")
    written("c/NA/.DS_Store", b"\0\0\1Bud1")
    written("c/README", "not a document")
    return "c"


def arff():
    rows = "".join(f"'{text}',{label}\n".replace("two\n", "two\\n") for text, label in ROWS)
    return written(
        "c.arff", f"% note\n@relation r\n@attribute Text string\n@attribute class {{NA,null}}\n@data\n{rows}"
    )


SAVED_AS = {
    "byte-order mark": lambda: write_csv("c.csv", ROWS, encoding="utf-8-sig"),
    "UTF-16 and tabs": lambda: write_csv("c.txt", ROWS, encoding="utf-16", delimiter="\t"),
    "Windows-1252 and semicolons": lambda: write_csv("c.CSV", ROWS, encoding="cp1252", delimiter=";"),
    "CRLF": lambda: written("c.csv", clean().replace("\n", "\r\n")),
    "header case and spaces": lambda: write_csv("c.csv", ROWS, [" TEXT ", "Label "]),
    "blank rows": lambda: write_csv("c.csv", [[], *ROWS[:2], ["", " "], *ROWS[2:], []]),
    "title": lambda: written("c.csv", "My reviews\nExported, 2024\n\n" + clean()),
    "repeated header": lambda: write_csv("c.csv", [*ROWS[:2], ("text", "label"), *ROWS[2:]]),
    "no header": lambda: write_csv("c.csv", ROWS[1:], ROWS[0]),
    "unknown names and an index": lambda: write_csv(
        "c.csv", [(i, *r) for i, r in enumerate(ROWS)], ["", "avis", "genre"]
    ),
    "stray spaces": lambda: write_csv("c.csv", [(t, f" {y}\xa0" * (i % 2) or y) for i, (t, y) in enumerate(ROWS)]),
    "bzip2": lambda: written("c.csv.bz2", bz2.compress(clean().encode())),
    "xz": lambda: written("c.csv.xz", lzma.compress(clean().encode())),
    "a zip from a Mac": zipped,
    "no suffix": lambda: written("c", clean()),
    "an unknown suffix": lambda: written("c.train", clean()),
    "TSV from pandas": lambda: write_csv("c.tsv", ROWS, delimiter="\t"),
    "R's escaped quotes and row names": lambda: written(
        "c.tsv", '"text"\t"label"\n' + "".join(f'"{i}"\t"{escaped(t)}"\t"{y}"\n' for i, (t, y) in enumerate(ROWS))
    ),
    **{f"pandas' JSON by {orient}": partial(pandas_json, orient) for orient in ORIENTS},
    "JSON by columns": lambda: written("c.json", json.dumps(frame().to_dict("list"))),
    "JSON with a wrapper": lambda: written("c.json", json.dumps({"v": "1", "data": frame().to_dict("records")})),
    "indented objects in a row": lambda: written(
        "c.json", "".join(json.dumps(r, indent=1) for r in frame().to_dict("records"))
    ),
    "gzip": lambda: written("c d, é.csv.gz", gzip.compress(clean().encode())),
    "JSON Lines": lambda: written("c.jsonl", "\n\n".join(json.dumps({"label": y, "text": t}) for t, y in ROWS)),
    "Parquet": parquet,
    "xlsx": lambda: workbook([["A title"], [], ["text", "label"], *ROWS]),
    "ARFF": arff,
    "class folders": class_folders,
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_gives_the_same_corpus(form):
    corpus = load_custom(SAVED_AS[form]())
    assert [(text, corpus.classes[code]) for text, code in zip(corpus.documents, corpus.y, strict=True)] == ROWS


def test_a_cell_of_several_megabytes():
    assert len(load_custom(write_csv("c.csv", [("word " * 10**6 + ".", "NA"), *ROWS])).documents[0]) == 5 * 10**6 + 1


def test_tsv_without_quoting():
    assert load_custom(written("c.tsv", 'text\tlabel\n"Hi" he said\ta\n"open\tb\n')).documents == [
        '"Hi" he said',
        '"open',
    ]


def test_numeric_labels_positive_class_and_groups():
    rows = zip("abcdef", ["1", "1.0", "+1", "2", "3.00", "3"], ["x", "x ", "", "", "y", "y"], strict=True)
    path = write_csv("c.csv", rows, ["text", "label", "Author ID"])
    assert load_custom(path).classes == ["1", "2", "3"]
    corpus = load_custom(path, positive=3.0, group="author_id")
    assert corpus.classes == ["not 3", "3"]
    assert corpus.y.tolist() == [0, 0, 0, 0, 1, 1]
    assert corpus.groups.tolist() == [0, 0, 1, 2, 3, 3]


def test_the_choice_of_columns_and_every_dropped_row_are_reported():
    corpus = load_custom(write_csv("c.csv", [("", "NA"), ("text only", ""), (" ", "null"), *ROWS], ["Review", "Class"]))
    for note, facts in zip(
        corpus.notes[:3], ["'Review'.*'Class'", "2 rows.*text: 2, 4", "1 row .*label: 3"], strict=True
    ):
        assert re.search(facts, note)
    assert len(corpus.y) == 5


def test_matrix_formats_agree():
    X, y = np.array([[1.5, 0, -2], [0, 3, 1], [4, 0, 1]]), np.array([1, -1, -1])
    dump_svmlight_file(X, y, "m.svm")
    np.savez("dense.npz", X=X, y=y)
    sparse.save_npz("sparse.npz", sparse.csc_array(X))
    mmwrite("dense.mtx", X)
    mmwrite("sparse.mtx", sparse.coo_array(X))
    labels = written("labels.txt", "1\r\n-1.0\r\n-1\r\n")
    corpora = [load_custom(name) for name in ("m.svm", "dense.npz")]
    corpora += [load_custom(name, labels=labels) for name in ("sparse.npz", "dense.mtx", "sparse.mtx")]
    assert len({corpus.digest for corpus in corpora}) == 1
    np.testing.assert_array_equal(dense(corpora[0].documents), X)


def npz(**arrays):
    np.savez("m.npz", **arrays)
    return "m.npz"


REFUSED = {
    "does not exist": lambda: "absent.csv",
    "format of c.doc is unknown": lambda: written("c.doc", b"\xd0\xcf\x11\xe0\0\0"),
    "no rows of data": lambda: written("c.csv", ""),
    "only one class": lambda: write_csv("c.csv", ROWS[:3]),
    "'NA', 'na' differ": lambda: write_csv("c.csv", [*ROWS, ("x", "na")]),
    "holds the label: 'a', 'b' could": lambda: write_csv("c.csv", [(*r, r[1]) for r in ROWS], ["text", "a", "b"]),
    "'NA', 'NA.' differ": lambda: write_csv("c.csv", [*ROWS, ("x", "NA.")]),
    "'NA', 'ＮＡ' differ": lambda: write_csv("c.csv", [*ROWS, ("x", "ＮＡ")]),
    "holds the text": lambda: write_csv("c.csv", [(t, t, y) for t, y in ROWS], ["body", "abstract", "label"]),
    "line 3: 3 cells": lambda: written("c.csv", "text,label\none,a\ntwo, three,b\nfour,b\n"),
    "line 2: a quote": lambda: written("c.csv", 'text,label\n"one,a\ntwo,b\n'),
    "truncated.*gzip": lambda: written("c.csv.gz", gzip.compress(clean().encode())[:-20]),
    "truncated.*xlsx": lambda: written("c.xlsx", Path(workbook(ROWS)).read_bytes()[:-200]),
    "truncated.*Parquet": lambda: written("c.parquet", Path(parquet()).read_bytes()[:-20]),
    "dataset.sheet": lambda: workbook(ROWS, ROWS),
    "line 2: not JSON": lambda: written("c.jsonl", '{"text": "a", "label": 1}\n{"text'),
    "'text.a': 1": lambda: written("c.jsonl", '{"text": {"a": 1}, "label": 1}\n{"text": "b", "label": 2}'),
    "utf-16-le": lambda: written("c.csv", clean().encode("utf-16-le")),
    "row 2: a value is missing": lambda: npz(X=[[1], [np.nan]], y=[0, 1]),
    "2 rows for 3 labels": lambda: npz(X=np.eye(2), y=[0, 1, 1]),
    "holds Python objects": lambda: npz(X=np.eye(2), y=np.array([0, {}], dtype=object)),
    "limit of 5,000,000 rows": lambda: written(
        "m.mtx", "%%MatrixMarket matrix coordinate real general\n9000000000 2 1\n1 1 1"
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_the_error_names_the_cause(cause):
    with pytest.raises(InputError, match=cause):
        load_custom(REFUSED[cause]())
