import gzip

import pandas as pd
import pytest

from replication.errors import InputError
from replication.io.spreadsheet import read_csv, to_csv

CLEAN = 'cell,classifier.C,note,f1\na,1.0,"x, y",0.5\n007,,NA,\n'
SAVED = {
    "clean": CLEAN.encode(),
    "Windows, with a mark": ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(),
    "Unicode text": CLEAN.replace(",", "\t").replace("x\t", "x,").encode("utf-16"),
    "semicolons, announced": ("sep=;\n" + CLEAN.replace(",", ";").replace("x;", "x,")).encode(),
    "bars": CLEAN.replace(",", "|").replace("x|", "x,").encode(),
    "a title and blank rows": ("My cell results,,,\n\n" + CLEAN.replace("\n007", "\n,,,\n\n007") + "\n").encode(),
    "a repeated header": CLEAN.replace("\n007", "\ncell,classifier.C,note,f1\n007").encode(),
    "pandas' index": b',cell,classifier.C,note,f1\n0,a,1.0,"x, y",0.5\n1,007,,NA,\n',
    "quotes and spaces": b'"Cell", "classifier.C", "Note", "F1"\n"a", "1.0 ", "x, y", " 0.5"\n"007", "", "NA", ""\n',
    "delimiters after the rows": CLEAN.replace("0.5\n", "0.5,,\n").replace("NA,\n", "NA,,\n").encode(),
    "a short row": CLEAN.replace("NA,\n", "NA\n").encode(),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(form, tmp_path):
    (tmp_path / "t.csv").write_bytes(SAVED[form])
    found = read_csv(tmp_path / "t.csv", {"f1"}).fillna(-1).to_dict("list")
    assert found == {"cell": ["a", "007"], "classifier.C": ["1.0", ""], "note": ["x, y", "NA"], "f1": [0.5, -1]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "lacks the column"),
        ("cell,f1\n", "no rows"),
        ("cell,f1,F1\na,1,1\n", "two columns named f1"),
        ("title\n\ncell,f1\na,1\n\nb,high\n", "line 6: f1 is 'high'"),
        ("cell,f1\na,0,5\nb,1\n", "longer than its header"),
        ("cell,f1\na,1\nb,0,5\n", "longer than its header"),
        ('cell,f1\n"a,1\nb,1\n', "quote"),
    ],
)
def test_a_damaged_table_names_its_fault(text, cause, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_csv(tmp_path / "t.csv", {"f1"})


def test_text_survives_a_round_trip_and_starts_no_formula(tmp_path):
    texts = ["=1+1", "@x", "-2+3", "+a", "'quoted", "NA", "007", "-1", 'a,"b"', "null", "two\nlines"]
    texts += ["a\r", "a\t", "\t=1", "a\x00", "a\x1b", "a<U+001B>", "a<U+003C>U+001B>", "<U+00E9>", "\ud800", "a\x85"]
    (tmp_path / "t.csv").write_text(to_csv(pd.DataFrame({"cell": "c", "label": texts}, dtype=object)))
    assert read_csv(tmp_path / "t.csv", set())["label"].tolist() == texts
    written = pd.read_csv(tmp_path / "t.csv", keep_default_na=False)["label"]
    assert [cell for cell in written if cell[0] in "=+-@"] == ["-1"]
    assert all(map(str.isprintable, written))


def test_a_document_keeps_its_lines():
    assert to_csv(pd.DataFrame({"text": ["a\nb\x1b"]})) == 'text\n"a\nb<U+001B>"\n'
