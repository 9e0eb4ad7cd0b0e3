"""A corpus that is saved in a random way is read exactly or refused, and never read differently."""

import numpy as np
import pandas as pd
import pytest

from replication.corpora.custom import load_custom
from replication.corpora.flaws import refusal
from replication.errors import InputError

pytestmark = pytest.mark.usefixtures("folder")
WORDS = ["rose", "tulip", "lawn", "bus", "tram", "ship", "é", "the", "of", '"so"', "and,", "no;", "42"]
NAMES = {
    "text": ["text", "Review", "BODY", "avis", "tweet_text", "Frage", "col a"],
    "label": ["label", "Class", "genre", "kind", "is_spam", "Stance"],
    "id": ["id", "_id", "DocID", "passage_id", "movieId", "sku", "key", "Nummer", "uuid"],
    "vector": ["embedding", "vec", "values", "ada_002"],
    "query": ["query-id", "QueryID", "qid", "topic", "frage"],
    "document": ["corpus-id", "docno", "product_id", "dok"],
    "grade": ["score", "Relevance", "note"],
}
EXTRAS = {
    "year": lambda rng, n: rng.integers(1990, 2030, n),
    "annotator": lambda rng, n: rng.integers(1, 4, n),
    "source": lambda rng, n: np.resize(["web", "mail", "web"], n),
    "row": lambda rng, n: np.arange(n) + rng.integers(2),
    "url": lambda rng, n: [f"http://x.org/{row}" for row in range(n)],
    "remark": lambda rng, n: [None] * n,
}


def texts(rng, n):
    return [" ".join([*rng.choice(WORDS, rng.integers(2, 9)), "w" + "x" * row]) for row in range(n)]


def ids(rng, n):
    numbers = [np.arange(n), np.arange(n) + 1, rng.permutation(n) + 1, rng.permutation(10 * n)[:n]][rng.integers(4)]
    prefix = rng.choice(["", "d", "DOC-"])
    return [f"{prefix}{number}" if prefix else int(number) for number in numbers]


def saved(rng, stem, by_role, matrix=None):
    """Only a file with a header gets extra columns, or another order: without one, nothing could tell them apart.

    Returns the path, and the keys that leave no doubt.
    """
    form = rng.choice(["csv", "tsv", "semicolon", "bare", "jsonl", "json", "parquet", "xlsx"])
    n = len(next(iter(by_role.values())) if by_role else matrix)
    keys = {role: str(rng.choice(NAMES[role])) for role in by_role}
    parts = [pd.DataFrame({keys[role]: values}) for role, values in by_role.items()]
    if matrix is not None:
        in_cells = pd.DataFrame({rng.choice(NAMES["vector"]): matrix.tolist()})
        parts.append(in_cells if rng.random() < 0.5 else pd.DataFrame(matrix).add_prefix(rng.choice(["", "e", "dim_"])))
        keys["vectors"] = list(parts[-1])
    if form == "bare":
        keys = {role: place for place, role in enumerate(by_role, 1)}
        keys |= {} if matrix is None else {"vectors": [len(parts) + j for j in range(parts[-1].shape[1])]}
    if form != "bare":
        parts += [pd.DataFrame({name: make(rng, n)}) for name, make in EXTRAS.items() if rng.random() < 0.15]
        parts = [parts[place] for place in rng.permutation(len(parts))]
    table, has_index = pd.concat(parts, axis=1), bool(rng.random() < 0.3)
    if "id" in by_role and form in ("csv", "parquet") and rng.random() < 0.3:
        table, has_index = table.set_index(keys["id"]), True
        if rng.random() < 0.5:
            table.index.name, keys["id"] = None, "" if form == "csv" else None
    path = f"{stem}.{ {'semicolon': 'csv', 'bare': 'tsv'}.get(form, form) }"
    if form == "parquet":
        table.to_parquet(path)
    elif form == "xlsx":
        table.to_excel(path, index=has_index)
    elif form in ("json", "jsonl"):
        orient = "records" if form == "jsonl" else rng.choice(["records", "columns", "index", "split", "table"])
        table.to_json(path, orient=orient, lines=form == "jsonl")
    else:
        delimiter = {"csv": ",", "semicolon": ";"}.get(form, "\t")
        table.to_csv(path, sep=delimiter, header=form != "bare", index=has_index and form != "bare")
    return path, keys | ({} if form in ("json", "jsonl", "parquet") else {"header": form != "bare"})


def documents_of(rng, n):
    if rng.random() < 0.5:
        return {"text": texts(rng, n)}, None
    return {}, rng.integers(-999, 999, (n, rng.choice([4, 12]))) / 8 + 1 / 16


def labelled(rng):
    n = rng.choice([4, 12, 30])
    content, matrix = documents_of(rng, n)
    labels = np.resize([["spam", "ham"], [0, 1], ["a", "b"]][rng.integers(3)], n).tolist()
    needs_labels = bool(rng.random() < 0.6)
    by_role = (
        ({"id": ids(rng, n)} if rng.random() < 0.5 else {}) | content | ({"label": labels} if needs_labels else {})
    )
    path, stated = saved(rng, "corpus", by_role, matrix)
    keys = {"path": path, "keep_unlabelled": not needs_labels}

    def check(corpus):
        assert np.array_equal(corpus.documents, content.get("text", matrix))
        assert not needs_labels or [corpus.classes[code] for code in corpus.y] == list(map(str, labels))

    return keys, stated, check


def collection(rng):
    (documents, matrix), n = documents_of(rng, 20), 12
    queries = {"text": [f"what is {text}" for text in texts(rng, n)]} if matrix is None else {}
    asked = None if matrix is None else matrix[:n][::-1] + 50
    document_ids, query_ids = ids(rng, 20), ids(rng, n)
    pairs = [(query, document, 1 + query % 2) for query in range(n) for document in rng.permutation(20)[:2]]
    judged = {"query": [query_ids[q] for q, _, _ in pairs], "document": [document_ids[d] for _, d, _ in pairs]}
    files = {
        ("path", ""): saved(rng, "documents", {"id": document_ids} | documents, matrix),
        ("queries", "query_"): saved(rng, "queries", {"id": query_ids} | queries, asked),
        ("judgements", "judgement_"): saved(rng, "qrels", judged | {"grade": [grade for *_, grade in pairs]}),
    }
    keys = {key: path for (key, _), (path, _) in files.items()}
    stated = {prefix + key: value for (_, prefix), (_, own) in files.items() for key, value in own.items()}

    def check(corpus):
        stored, wanted = documents.get("text", matrix), queries.get("text", asked)
        found = [
            (corpus.documents[q], corpus.documents[d] if d >= 0 else None, g) for q, d, g in corpus.judgements.tolist()
        ]
        assert sorted(map(repr, found)) == sorted(repr((wanted[q], stored[d], grade)) for q, d, grade in pairs)

    return keys, stated, check


def is_read(keys, check):
    try:
        corpus = load_custom(**keys)
    except InputError:
        return False
    if refusal(corpus, None, needs_labels=bool(corpus.classes)):
        return False
    check(corpus)
    return True


@pytest.mark.parametrize(("make", "least_read"), [(labelled, 0.7), (collection, 0.1)])
def test_a_corpus_is_read_exactly_or_refused(make, least_read):
    unaided, with_keys = [], []
    for seed in range(150):
        print("seed", seed)
        keys, stated, check = make(np.random.default_rng(seed))
        unaided.append(is_read(keys, check))
        with_keys.append(is_read(keys | stated, check))
    # Refusing everything must not pass.
    assert np.mean(unaided) >= least_read and np.mean(with_keys) >= 0.9
