from replication.wording import counted


def test_counts_have_real_plurals():
    assert [counted(n, "row") for n in (0, 1, 1200)] == ["0 rows", "1 row", "1,200 rows"]
    assert [counted(2, noun) for noun in ("class", "entry", "key")] == ["2 classes", "2 entries", "2 keys"]
    assert [counted(n, "corpus", "corpora") for n in (1, 2)] == ["1 corpus", "2 corpora"]
