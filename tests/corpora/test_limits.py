"""A file past a limit is refused while it is read, in every format."""

import csv
import gzip
import json
import resource
import subprocess
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from replication.corpora.custom import load_custom
from replication.errors import InputError
from replication.io import files
from tests.helpers import COMMAND

pytestmark = pytest.mark.usefixtures("folder")
LIMIT, MANY = 100, 600_000
TRICKY = 'a "{quoted}" text,\n\nover lines \\'


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(files, "MAX_ROWS", LIMIT)
    monkeypatch.setattr(files, "CHUNK", 1001)
    monkeypatch.setattr("replication.corpora.formats.delimited._SAMPLE", 10_000)


def packed(name, text, encoding="utf-8"):
    Path(name).write_bytes(gzip.compress(text.encode(encoding), 1))
    return name


def workbook(rows):
    book = openpyxl.Workbook()
    book.active.append(["text", "label"])
    book.save("few.xlsx")
    row = b'<row><c t="inlineStr"><is><t>some words</t></is></c><c><v>%d</v></c></row>'
    with (
        zipfile.ZipFile("few.xlsx") as few,
        zipfile.ZipFile("c.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as many,
    ):
        for name in few.namelist():
            many.writestr(
                name, few.read(name).replace(b"</sheetData>", (row % 0 + row % 1) * (rows // 2) + b"</sheetData>")
            )
    return "c.xlsx"


def parquet(rows):
    pd.DataFrame({"text": "some words", "label": np.arange(rows) % 2}).to_parquet("c.parquet")
    return "c.parquet"


def npz(rows):
    np.savez_compressed("m.npz", X=np.ones((rows, 2)), y=np.arange(rows) % 2)
    return "m.npz"


def objects(rows):
    return [json.dumps({"text": TRICKY, "label": label, "more": {"a": {}}}) for label in "ab"] * (rows // 2)


QUOTED = '"' + TRICKY.replace('"', '""') + '"'
ARFF = "@relation r\n@attribute text string\n@attribute label {a,b}\n@data\n"
FORMATS = {
    "csv": lambda n: packed("c.csv.gz", "text,label\n" + f"{QUOTED},a\n\n{QUOTED},b\n" * (n // 2)),
    "UTF-16, CR": lambda n: packed("c.txt.gz", "text\tlabel\r" + "上 上\ta\r上 下\tb\r" * (n // 2), "utf-16"),
    "unquoted tsv": lambda n: packed("c.tsv.gz", "text\tlabel\n" + '"so" what\ta\nmore words\tb\n' * (n // 2)),
    "jsonl": lambda n: packed("c.jsonl.gz", "\n\n".join(objects(n))),
    "json array": lambda n: packed("c.json.gz", f"[{','.join(objects(n))}]"),
    "arff": lambda n: packed("c.arff.gz", ARFF + "'some words',a\n% remark\n'more words',b\n" * (n // 2)),
    "svmlight": lambda n: packed("m.svm.gz", "0 1:1 3:2\n# remark\n1 2:1 3:5\n" * (n // 2)),
    "xlsx": workbook,
    "parquet": parquet,
    "npz": npz,
}


@pytest.mark.parametrize("form", FORMATS)
def test_the_limit_is_on_rows_and_what_is_past_it_is_never_held(form, small_limit):
    assert len(load_custom(FORMATS[form](LIMIT)).y) == LIMIT
    with pytest.raises(InputError, match="limit of 100 rows"):
        load_custom(FORMATS[form](LIMIT + 2))
    path = FORMATS[form](MANY // 10 if "json" in form or form == "xlsx" else MANY)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="limit of 100 rows"):
            load_custom(path)
        assert tracemalloc.get_traced_memory()[1] < 1_500_000  # each unpacks to over 4 MB
    finally:
        tracemalloc.stop()


def test_folders_label_files_and_column_numbers_are_checked_too(small_limit):
    for number in range(LIMIT + 1):
        Path(f"c/{number % 2}").mkdir(parents=True, exist_ok=True)
        Path(f"c/{number % 2}/{number}.txt").write_text("words")
    with pytest.raises(InputError, match="limit of 100 rows"):
        load_custom("c")
    with pytest.raises(InputError, match=r"labels\.txt.*100 rows"):
        load_custom(npz(4), labels=packed("labels.txt", "a\n" * 101))
    with pytest.raises(InputError, match="limit of 10,000,000 columns"):
        load_custom(packed("m.svm", "0 1:1\n1 99999999999:1\n"))


def test_a_long_text_is_read_without_changing_the_limit_of_the_callers_csv_module():
    limit = csv.field_size_limit()
    text = "w" * (2**17 + 1)  # just over the module's default
    assert load_custom(packed("c.csv.gz", f"text,label\n{text},a\nshort,b\n")).documents == [text, "short"]
    assert csv.field_size_limit() == limit == 2**17


@pytest.mark.slow
def test_thirty_million_rows_are_refused_under_a_cap_on_memory():
    Path("c.csv.gz").write_bytes(gzip.compress(b"text,label\n") + gzip.compress(b"some words,a\n" * 1_000_000) * 30)
    finished = subprocess.run(
        [*COMMAND, "run", "dataset=custom", "dataset.path=c.csv.gz", "hydra/launcher=basic"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1_200_000_000,) * 2),
        capture_output=True,
        text=True,
    )
    [message] = finished.stderr.splitlines()
    assert "5,000,000 rows" in message


def test_the_limit_on_bytes_applies_to_the_unpacked_size(monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 50_000)
    pd.DataFrame({"text": pd.Categorical(["words " * 100] * 200), "label": np.arange(200) % 2}).to_parquet("c.parquet")
    for path in ("c.parquet", packed("c.csv.gz", "a,b\n" * 20_000), npz(10_000)):
        with pytest.raises(InputError, match="50,000 bytes once unpacked"):
            load_custom(path)


@pytest.mark.parametrize("orient", ["columns", "values", "split"])
def test_json_of_another_shape_is_not_parsed_to_be_refused(orient, small_limit):
    pd.DataFrame({"text": ["a, b"] * 1000, "label": "a"}).to_json("c.json", orient=orient)
    with pytest.raises(InputError, match="limit of 100 rows"):
        load_custom("c.json")
