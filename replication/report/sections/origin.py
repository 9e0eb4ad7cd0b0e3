"""What is missing from a study, and where its results came from."""

from collections import defaultdict
from itertools import product

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.view import View, by
from replication.analysis.tables.results import Environment
from replication.experiment.store.record import CorpusFacts
from replication.report.document import Block, Code, Section, Table
from replication.wording import counted

_MOST_CLASSES, _MOST_NAMED = 8, 20
_CORPORA = (
    "The corpora. With two classes, the second is the positive class. With more, F1 is the macro average. Duplicates "
    "across folds are held-out documents with the same term counts as a training document; there is one count per "
    "seed. The digest is a checksum of the corpus."
)
_KEYS = {
    "tokens": "how texts are split into terms",
    "weighting": "how terms are weighted",
    "protocol": "which documents are used for fitting and for testing",
}
_CHOICES = {
    ("tokens", "letters"): "a text's terms are its runs of two or more letters, without English stop words",
    ("weighting", "count"): "counts and vectors are used as they are",
    (
        "protocol",
        "paper",
    ): "the reducer is fitted on all documents, without labels, and only the rest is cross-validated",
    ("protocol", "strict"): "everything is fitted on the training folds alone",
    ("protocol", "holdout"): "everything is fitted on one training split",
}


def gaps(view: View) -> Section:
    about = view.tables.about
    section = Section("What is missing", [])
    if about.subset:
        section.findings.append(f"This report covers only the cells with {about.subset}.")
    if about.outdated:
        shown = view.cells["cell"].isin(about.outdated).any()
        fate = (
            "There are no current results, so this report shows the outdated ones."
            if shown
            else "Only results.csv shows outdated results."
        )
        section.findings.append(
            f"The study has {counted(len(about.outdated), 'outdated cell')}: the corpus or the method's code has "
            f"changed. {fate} Run the sweep again to replace them."
        )
    if about.missing:
        section.findings.append(
            f"The study is incomplete: there is no result for {counted(len(about.missing), 'requested cell')}."
        )
        caption = (
            "Cells that were requested and have no result. To give up on them, run fuzzylash sync STUDY --drop-missing."
        )
        section.blocks.append(Table("missing", caption, pd.DataFrame(about.missing)))
    if absent := _absent_from_grid(view):
        if not about.missing:
            section.findings.append(f"The grid of dims, classifiers and seeds lacks {counted(len(absent), 'cell')}.")
        table = pd.DataFrame(absent, columns=["corpus", "reducer", "dim", "classifier", "seed"])
        caption = "Cells that would complete a reducer's grid of dims, classifiers and seeds."
        section.blocks.append(Table("holes", caption, table))
    return section


def _absent_from_grid(view: View) -> list[tuple]:
    """A cell is expected where its reducer ran at that dim and seed, and its classifier at several of its dims."""
    present, absent = defaultdict(set), []
    cells = view.cells[~view.cells["is_quantised"]]  # a budget gives each quantiser its own dims
    for condition, method, *point in cells[["condition", "method", "dim", "model", "seed"]].to_numpy():
        present[condition, method].add(tuple(point))
    for reduction, points in present.items():
        dims, models, seeds = map(set, zip(*points, strict=True))
        swept = [model for model in models if len({dim for dim, one, _ in points if one == model}) > (len(dims) > 1)]
        absent += [(*reduction, *point) for point in sorted(set(product(dims, swept, seeds)) - points)]
    return absent


def section(view: View, main: View) -> Section:
    about, blocks = view.tables.about, list[Block]()
    shared = [key for key in _KEYS if view.cells[key].nunique() == 1 and view.cells[key].iloc[0] != "none"]
    if listed := names.enumerated(_explained(key, view.cells[key].iloc[0]) for key in shared):
        blocks.append(f"All cells use {listed}.")
    if readers := view.cells["method"][view.cells["reads_text"]].unique().tolist():
        blocks.append(
            f"Tokens and weighting do not apply to methods that read the raw text: {names.enumerated(readers)}."
        )
    if not about.environments:
        return Section("Provenance", [*blocks, "These results came without a study.json, so their origin is unknown."])
    if about.commands:
        blocks += [
            "These commands reproduce the study. To check its stored results, run fuzzylash verify.",
            Code(about.commands),
        ]
    blocks += _corpora(view, main)
    blocks += map(_environment, about.environments)
    for kind, warned in about.warnings.items():
        start = warned["example"].rstrip(".:")  # records keep only a message's first line
        blocks.append(f"{counted(warned['cells'], 'cell')} gave a warning of type {kind}. One begins: “{start}”.")
    return Section("Provenance", blocks)


def _explained(key: str, name: str) -> str:
    return f"{key}={name} ({_CHOICES.get((key, name), _KEYS[key])})"


def _corpora(view: View, main: View) -> list[Block]:
    digests = view.cells["cell"].map({key: cell.corpus for key, cell in view.tables.cells.items()})
    rows, queries, remarks, classifies = [], [], [], view.cells["task"] == "classify"
    for digest, own in by(view.cells.assign(digest=digests).dropna(subset="digest"), "digest"):
        facts = view.tables.about.corpora[digest]
        own = own[classifies[own.index]] if classifies[own.index].any() else own
        first = own.iloc[own["cell"].isin(main.cells["cell"]).argmax()]
        straddling = _straddling(own[own["condition"] == first["condition"]])
        label = first["split" if classifies.all() else "corpus"]
        rows.append((label, facts.documents, _class_sizes(facts), straddling, digest[:12]))
        queries.append(facts.queries)
        remarks += [facts.credit, *facts.notes]
        if facts.empty_documents:
            # Many tasks on the same documents share one remark.
            name = first["corpus"] if digests.nunique() <= _MOST_NAMED else names.shown("dataset", first["dataset"])
            empty = counted(facts.empty_documents, "document")
            where = "folds" if classifies.all() else "corpus"
            remarks.append(f"{name} has {empty} without any token. Such documents stay in the {where}.")
    table = pd.DataFrame(rows, columns=["corpus", "documents", "classes", "straddling duplicates", "digest"])
    caption = _CORPORA
    if not classifies.any():
        caption, table = "The corpora. The digest is a checksum of the corpus.", table.drop(columns=table.columns[3])
    if any(queries):
        table.insert(2, "queries", queries)
    table = table if table["classes"].any() else table.drop(columns="classes")
    blocks: list[Block] = [
        Table("corpora", caption, table, headings={"straddling duplicates": "duplicates across folds"})
    ]
    if any(remarks):
        blocks.append(" ".join(dict.fromkeys(filter(None, remarks))))
    return blocks


def _straddling(cells: pd.DataFrame) -> str:
    by_seed = cells.reindex(columns=["seed", "straddling_duplicates"]).groupby("seed").first()
    return ", ".join(f"{count:,.0f}" for count in by_seed["straddling_duplicates"].dropna())


def _class_sizes(facts: CorpusFacts) -> str:
    sizes = [f"{name}: {size:,}" for name, size in zip(facts.classes, facts.class_sizes, strict=True)]
    return "; ".join(sizes if len(sizes) <= _MOST_CLASSES else [*sizes[:_MOST_CLASSES], "…"])


def _environment(made: Environment) -> str:
    versions = names.enumerated([f"{name} {version}" for name, version in made.versions.items()], 30)
    commit = f" at commit {made.commit}" if made.commit else ""
    return f"{counted(made.cells, 'cell')} ran{commit} on {made.machine}, with {versions}."
