"""The end of the benchmark's report: its methods, corpora, protocol and origin."""

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.by_task import Leaderboard
from replication.analysis.compare.standings import CONFIRMATION, DEVELOPMENT
from replication.analysis.compare.view import View
from replication.corpora.catalogue import entries as catalogue
from replication.report.board_text import COSTS
from replication.report.document import Block, Code, Section, Table
from replication.report.method_notes import notes

_MAIN_PACKAGES = ("python", "numpy", "scipy", "scikit-learn", "umap-learn", "sentence-transformers", "faiss-cpu")
_PROTOCOL = (
    "Terms are sublinear tf-idf weights of words. In search, stop words are dropped. Embeddings are the 384 dimensions "
    "(1,536 bytes) of all-MiniLM-L6-v2. That model reads English only, so it is not run on THUCNews. It may have seen "
    "some of these texts in its training.",
    "A labelled corpus gives at most 6,600 training documents, of which a tenth are the validation split, and 3,000 "
    "test documents. A collection for search is used whole.",
    "Classification trains logistic regression with a tuned penalty, or a random forest, and scores macro-F1 on the "
    "test documents. Few labels trains logistic regression on 8 labelled documents of each class, in 10 random draws; "
    "the reducer sees all training texts, without their labels. Clustering runs k-means on all documents from 5 "
    "starts, and scores V-measure. Search ranks documents by cosine, and scores nDCG@10.",
    "Compression stores each document in at most 16, 32, 64 or 128 bytes, and scores search and neighbour recall on "
    "the collections. No document is coded by a codebook that was trained on it, so a quantiser learns from half of "
    "a collection. A reducer learns from all of it. On the smallest collections this favours SVD + PQ over OPQ and "
    "allocated bits, which must also learn their axes from a half.",
    "Each rival's setting was chosen among a few candidates, on the development corpora. "
    "Every score is for one seed. reports/benchmark_settings in the repository has the candidates, and shows how much "
    "the seed matters. docs/benchmark.md lists the slow combinations that are left out.",
)


def sections(view: View, boards: list[Leaderboard]) -> list[Section]:
    return [
        Section("The methods", [_methods(boards)], is_folded=True),
        Section("The corpora", _corpora(view), is_folded=True),
        Section("The protocol", [*_PROTOCOL, _costs(view)], is_folded=True),
        Section("Provenance", _provenance(view), is_folded=True),
    ]


def _methods(boards: list[Leaderboard]) -> Table:
    rows = [(str(e), n.about, n.settings, n.source) for one in boards for e, n in notes(one.entries).items()]
    table = pd.DataFrame(rows, columns=["method", "what it is", "settings", "source"]).drop_duplicates("method")
    return Table("methods", "Each method's classes and parameters, apart from its size.", table, rows_in_page=100)


def _corpora(view: View) -> list[Block]:
    digests, rows = {key: cell.corpus for key, cell in view.tables.cells.items()}, []
    for cell, corpus, dataset in view.cells.drop_duplicates("corpus")[["cell", "corpus", "dataset"]].to_numpy():
        if facts := view.tables.about.corpora.get(digests.get(cell, "")):
            known = catalogue().get(dataset)
            about, role = (known.about, DEVELOPMENT if known.development else CONFIRMATION) if known else ("", "")
            credit = f"{known.credit}; terms: {known.terms}" if known else facts.credit
            rows.append((corpus, about, facts.documents, facts.queries or "", role, credit, digests[cell][:12]))
    table = pd.DataFrame(rows, columns=["corpus", "what it is", "documents", "queries", "role", "credit", "digest"])
    caption = (
        "Our methods were designed, and the rivals' settings chosen, on the development corpora alone. The digest is a "
        "checksum of the documents that were used."
    )
    return [Table("corpora", caption, table)] if rows else []


def _costs(view: View) -> str:
    if not (machine := view.tables.about.timed_on):
        return COSTS
    cells = view.cells[view.cells["from_benchmark"]] if view.cells["from_benchmark"].any() else view.cells
    corpora = names.enumerated(cells["corpus"][cells["reduce_seconds"].notna()].unique())
    where = f"These costs are means over the task's corpora among {corpora}. " if corpora else ""
    return f"{COSTS} {where}All times come from one machine: {machine}. Those of another machine are not shown."


def _provenance(view: View) -> list[Block]:
    about = view.tables.about
    if not about.environments:
        return ["These results came without a study.json, so their origin is unknown."]
    machines = "; ".join(dict.fromkeys(made.machine for made in about.environments))
    versions = [
        f"{name} {' or '.join(found)}"
        for name in _MAIN_PACKAGES
        if (found := sorted({made.versions[name] for made in about.environments if name in made.versions}))
    ]
    blocks: list[Block] = [
        f"The cells ran on {machines}. They used {names.enumerated(versions)}. The file study.json has the commits and "
        "the other packages. To check the stored results, run fuzzylash verify."
    ]
    return [*blocks, "To reproduce them:", Code(about.commands)] if about.commands else blocks
