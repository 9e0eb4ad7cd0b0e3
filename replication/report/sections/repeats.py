"""A warning where held-out documents of a user's corpus are also among the training documents."""

from replication.analysis.folds import holdout_rows
from replication.analysis.view import View, by
from replication.report.document import Section

_ENOUGH_TO_MATTER = 0.01  # of the held-out documents, since so many could move an accuracy by a point


def section(view: View) -> Section:
    found, settings = Section("Repeated documents", []), view.tables.cells
    held_out = view.tables.results.groupby("cell")["n_test"].sum()
    cells = view.cells.reindex(columns=["cell", "ground", "straddling_duplicates"]).dropna()
    for ground, own in by(cells[cells["cell"].isin(settings)], "ground"):
        dataset = settings[own["cell"].iloc[0]].dataset
        if not dataset.is_users_corpus or dataset.settings.get("group_repeats"):
            continue
        # The least, since tokens that drop words make repeats of texts that differ.
        if (share := (own["straddling_duplicates"] / own["cell"].map(held_out)).min()) < _ENOUGH_TO_MATTER:
            continue
        remedy = "groups=texts" if dataset.is_given else "dataset.group_repeats=true"
        remedy += " keeps equal documents in one fold"
        if holdout_rows(view.rows[view.rows["cell"].isin(own["cell"])]).any():
            remedy += ", except across a split of your own, where you must remove them from the training set"
        found.findings.append(
            f"Warning: in {ground}, {share:.1%} of the held-out documents repeat the terms of a training document, "
            f"which flatters the scores; {remedy}."
        )
    return found
