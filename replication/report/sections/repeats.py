"""Warnings about a user's corpus: those from reading it, and held-out documents that repeat training documents."""

from replication.analysis.compare.view import View, by
from replication.corpora.copies import SPLIT_COPIES
from replication.errors import WARNING
from replication.report.document import Section

_ENOUGH_TO_MATTER = 0.01  # of the held-out documents, since so many could move an accuracy by a point


def section(view: View) -> Section:
    found, settings = Section("Warnings about the data", []), view.tables.cells
    shown = view.cells[view.cells["cell"].isin(settings)]
    corpora = dict(zip((settings[cell].corpus for cell in shown["cell"]), shown["corpus"], strict=True))
    for digest, name in corpora.items():
        notes = view.tables.about.corpora[digest].notes if digest in view.tables.about.corpora else []
        start = WARNING if len(corpora) == 1 else f"{WARNING}in {name}, "
        found.findings += [start + note.removeprefix(WARNING) for note in notes if note.startswith(WARNING)]
    held_out = view.tables.results.groupby("cell")["n_test"].sum()
    cells = view.cells.reindex(columns=["cell", "split", "straddling_duplicates"]).dropna()
    for split, own in by(cells[cells["cell"].isin(settings)], "split"):
        dataset = settings[own["cell"].iloc[0]].dataset
        groups_copies = dataset.settings.get("group_repeats")
        if groups_copies is None:
            groups_copies = "accept" in dataset.settings  # that became the default with this key
        if not dataset.is_users_corpus or (groups_copies and SPLIT_COPIES not in str(dataset.settings.get("accept"))):
            continue
        # The minimum, because a tokeniser that drops words can make different texts equal.
        if (share := (own["straddling_duplicates"] / own["cell"].map(held_out)).min()) < _ENOUGH_TO_MATTER:
            continue
        found.findings.append(
            f"Warning: in {split}, {share:.1%} of the held-out documents have the same terms as a training document, "
            f"which inflates the scores. Run it again with the default keys, which keep copies on one side."
        )
    return found
