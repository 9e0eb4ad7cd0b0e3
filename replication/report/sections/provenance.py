"""What is missing from a study, and where its results came from."""

import pandas as pd

from replication.report import names
from replication.report.document import Block, Code, Section, Table
from replication.report.view import View, by


def gaps(view: View) -> Section:
    about = view.tables.about
    section = Section("What is missing", [])
    if about.get("subset"):
        section.findings.append(f"This report covers only the cells with {about['subset']}.")
    if missing := about.get("missing"):
        section.findings.append(f"The study is incomplete: {len(missing)} requested cell(s) have no result.")
        section.blocks.append(Table("missing", "Cells that were requested and have no result.", pd.DataFrame(missing)))
    if holes := _holes_in_grid(view):
        table = pd.DataFrame(holes, columns=["corpus", "reducer", "dim", "classifier", "seed"])
        section.findings += [f"The grid has {len(holes)} hole(s)."] * (not missing)
        section.blocks.append(
            Table("holes", "Cells that would complete a reducer's grid of dims, classifiers and seeds.", table)
        )
    return section


def _holes_in_grid(view: View) -> list[tuple]:
    """A cell is expected where its reducer ran at that dim and seed, and its classifier at several of its dims."""
    holes = []
    for context, method, own in by(view.cells, "context", "method"):
        models = [model for model, cells in by(own, "model") if cells["dim"].nunique() > 1 or own["dim"].nunique() == 1]
        grid = pd.MultiIndex.from_product([own["dim"].unique(), models, own["seed"].unique()])
        holes += [
            (context, method, *hole)
            for hole in grid.difference(pd.MultiIndex.from_frame(own[["dim", "model", "seed"]]))
        ]
    return holes


def origin(view: View) -> Section:
    about, blocks = view.tables.about, list[Block]()
    shared = [key for key in ("tokens", "weighting", "protocol") if view.cells[key].nunique() == 1]
    if shared:
        blocks.append(f"All cells have {names.enumerated([f'{key}={view.cells[key].iloc[0]}' for key in shared])}.")
    if not about.get("environments"):
        return Section("Provenance", [*blocks, "These results came without a study.json, so their origin is unknown."])
    blocks += ["These commands reproduce the study; fuzzylash verify checks it.", Code(about["commands"])]
    digests = view.cells["cell"].map(lambda cell: view.tables.cells.get(cell, {}).get("corpus"))
    table, remarks = [], dict[str, None]()
    for digest, own in by(view.cells.assign(digest=digests).dropna(subset="digest"), "digest"):
        corpus = about["corpora"][digest]
        sizes = [f"{name}: {size:,}" for name, size in zip(corpus["classes"], corpus["class_sizes"], strict=True)]
        main = view.main(own) if (own["reading"] == "default").any() else own
        first = main.iloc[0]
        twins = (
            main[main["context"] == first["context"]]
            .reindex(columns=["seed", "straddling_duplicates"])
            .groupby("seed")
            .first()
        )
        straddling = ", ".join(f"{count:,.0f}" for count in twins["straddling_duplicates"].dropna())
        table.append(
            (
                first["ground"],
                corpus["documents"],
                "; ".join(sizes[:8]) + "; …" * (len(sizes) > 8),
                straddling,
                digest[:12],
            )
        )
        remarks |= dict.fromkeys([corpus["credit"], *corpus["notes"]])
        if corpus["empty_documents"]:
            remarks[
                f"{first['corpus']} has {corpus['empty_documents']:,} "
                "document(s) without a token; they stay in the folds."
            ] = None
    caption = (
        "The corpora. Of two classes the second is the positive one; with more, F1 is the macro average. A duplicate "
        "straddles folds when a held-out document has the same term counts as a training document; one count per seed."
    )
    blocks.append(
        Table(
            "corpora",
            caption,
            pd.DataFrame(table, columns=["corpus", "documents", "classes", "straddling duplicates", "digest"]),
        )
    )
    blocks += filter(None, [" ".join(filter(None, remarks))])
    for made in about["environments"]:
        versions = names.enumerated([f"{name} {version}" for name, version in made["versions"].items()], 30)
        commit = f" at commit {made['commit']}" if made["commit"] else ""
        blocks.append(f"{made['cells']:,} cell(s) ran{commit} on {made['machine']}, with {versions}.")
    blocks += [
        f"{kind} in {own['cells']:,} cell(s), for example: {own['example']}" for kind, own in about["warnings"].items()
    ]
    return Section("Provenance", blocks)
