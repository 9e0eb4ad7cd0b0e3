"""LSA on IMDB, beside the figures of the lecture notes that describe it."""

import pandas as pd

from replication.analysis.compare.view import View, by
from replication.analysis.names import enumerated
from replication.papers.karami.evidence import SVD
from replication.report.document import Block, Section, Table
from replication.report.wording import percent
from replication.wording import counted

_NOTES = {"documents": 22_500, "terms": 71_531, "nonzeros": 3_098_615}
_SETTINGS = {"dataset": "imdb", "tokens": "sklearn", "weighting": "tfidf", "protocol": "holdout"}


def section(view: View) -> Section | None:
    cells = view.cells[(view.cells[list(_SETTINGS)] == pd.Series(_SETTINGS)).all(axis=1) & ~view.cells["reads_text"]]
    if cells.empty or not set(_NOTES) <= set(cells):
        return None
    first = cells.iloc[0]
    cells = cells[(cells["condition"] == first["condition"]) & (cells["seed"] == first["seed"])]
    sizes = pd.DataFrame({"the notes": _sizes(_NOTES), "ours": _sizes(first)})
    sizes["difference (%)"] = 100 * (sizes["ours"] / sizes["the notes"] - 1)
    caption = f"The training matrix, for the split of seed {first['seed']}. The notes' own split is unknown."
    blocks: list[Block] = [
        Table("notes", caption, sizes.rename_axis("quantity").reset_index(), {"the notes": ",.7g", "ours": ",.7g"})
    ]
    findings = [
        f"Our training matrix is within {sizes['difference (%)'].abs().max():.2f}% of that in the lecture notes on "
        "latent semantic analysis (LSA), in vocabulary size, non-zero entries, density and memory."
    ]
    validation = view.validation.set_index("cell")
    for number, (method, model, own) in enumerate(by(cells[cells["paper_reducer"] == SVD], "method", "model"), 1):
        table = own[["dim"]].copy()
        for part, scores in (("validation", validation.loc[own["cell"]]), ("test", own)):
            table[f"{part} accuracy (%)"] = 100 * scores["accuracy"].to_numpy()
            if "log_loss" in scores:
                table[f"{part} cross-entropy"] = scores["log_loss"].to_numpy()
        formats = {name: ".2f" for name in table if "accuracy" in name}
        blocks.append(Table(f"lsa_{number}", f"The scores of {method} with {model}.", table, formats))
        shown = own[own["dim"].isin([own["dim"].min(), 100, own["dim"].max()])]
        listed = enumerated(f"{percent(row.accuracy)} at {counted(row.dim, 'dimension')}" for row in shown.itertuples())
        findings.append(f"With tf-idf, {method} and {model}, accuracy on the official test set is {listed}.")
    return Section("The LSA notes", blocks, findings, "LSA on IMDB, compared with the lecture notes")


def _sizes(counts: dict[str, int] | pd.Series) -> dict[str, float]:
    entries = counts["documents"] * counts["terms"]
    return {
        "training reviews": counts["documents"],
        "terms": counts["terms"],
        "non-zeros": counts["nonzeros"],
        "density (%)": round(100 * counts["nonzeros"] / entries, 4),
        "dense size in float32 (GB)": round(4 * entries / 1e9, 3),
    }
