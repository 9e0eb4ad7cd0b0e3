"""The benchmark's report: what to use, and then a leaderboard for each task."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from replication.analysis.compare.by_task import Leaderboard, leaderboards, with_validated_settings
from replication.analysis.compare.entries import KINDS, Part
from replication.analysis.compare.footnotes import footnotes
from replication.analysis.compare.standings import CONFIRMATION, Board, board, corpus_sets
from replication.analysis.compare.view import View
from replication.report import mean_by_size
from replication.report.board_text import advice
from replication.report.document import Block, Explorer, Figure, Section, Table, signed
from replication.report.explorer import explorer_data
from replication.report.method_notes import names_with_owners, notes
from replication.report.sections import baseline, board_findings, board_reference, leaderboard
from replication.wording import counted

TITLE = "How small can text vectors be, and by which method?"
MOST_DETAILED = 4


def is_benchmark(view: View) -> bool:
    """A user's study of so few of its corpora that each can have its details gets the usual report instead."""
    cells = view.tables.cells.values()
    is_large = all(cell.dataset.benchmark for cell in cells) and len({cell.corpus for cell in cells}) > MOST_DETAILED
    is_published = view.tables.about.timed_on or view.tables.about.entries
    return bool(is_large or is_published or view.cells["from_benchmark"].any())


def sections(view: View) -> list[Section]:
    """Nothing if no method can be ranked."""
    view, choices = with_validated_settings(view)
    if not (boards := leaderboards(view)):
        return []
    by_file = {f"{one.name}_by_size": one for one in boards}
    explorer = Explorer(partial(explorer_data, by_file), leaderboard.EXPLANATION)
    first = Section("Your methods", board_findings.own_table(boards), board_findings.of_users(view, boards) + choices)
    return [
        replace(first, report_title=TITLE, explorer=explorer),
        board_findings.what_to_use(boards),
        board_findings.our_methods(boards),
        *(_section(one, file) for file, one in by_file.items()),
        *_averaged(boards),
        Section("All rankings in one file", [all_rankings(boards)], is_folded=True),
        *board_reference.sections(view, boards),
    ]


def all_rankings(boards: list[Leaderboard]) -> Table:
    frames = []
    for one in boards:
        entries, owners = one.entries, {entry: note.owner for entry, note in notes(one.entries).items()}
        sets = {"all": None} | {name: own for name, own in corpus_sets(entries).items() if name == CONFIRMATION}
        for model in entries.models:
            for size in entries.sizes:
                for name, among in sets.items():
                    table = _numbers(board(entries, Part(size, model), among=among)).dropna(subset="score")
                    where = {"task": one.task, "input": one.input, "unit": one.unit, "size": size, "classifier": model}
                    where |= {"corpus set": name, "metric": entries.metric.name, "baseline": entries.baseline or ""}
                    table = table.assign(owner=table["method"].map(owners))
                    frames.append(pd.DataFrame(where, table.index).join(table))
    caption = "Every task, size and classifier, on all corpora and on the confirmation corpora alone."
    return Table("rankings", caption, pd.concat(frames, ignore_index=True), rows_in_page=0)


def _numbers(found: Board) -> pd.DataFrame:
    table = found.table.rename(columns={"rank": "mean rank", "seconds": "fit_seconds"}).rename_axis("method")
    table.insert(0, "place", pd.Series(range(1, len(found.ranked) + 1), found.ranked.index, "Int64"))
    table["note"] = pd.Series(footnotes(found.entries, found.part)).map("; ".join)
    return table.reset_index()


def _section(one: Leaderboard, file: str) -> Section:
    blocks: list[Block] = []
    if one.usual_size:
        blocks += [advice(found := one.by_size[one.usual_size], one.unit), _table(one, found)]
    blocks += mean_by_size.blocks(one, file)
    return Section(one.title.capitalize(), blocks, is_folded=True)


def _table(one: Leaderboard, found: Board) -> Table:
    entries, rows = one.entries, _numbers(found).dropna(subset="score")
    competes = rows["kind"].isin(KINDS)
    ends = rows[["difference low", "difference high"]].dropna().map(partial(signed, digits=3))
    table = pd.DataFrame(
        {
            "place": rows["place"].astype(float),
            "method": rows["method"].map(names_with_owners(entries)),
            "kind": rows["kind"],
            "mean rank": rows["mean rank"],
            entries.metric.label: rows["score"],
            "difference": rows["difference"],
            "interval": ends["difference low"].astype(str) + " to " + ends["difference high"].astype(str),
            "model, MB": (rows["model_bytes"] / 1e6).where(competes),
            "query, ms": (rows["query_seconds"] * 1e3).where(competes),
            "note": rows["note"],
        },
        rows.index,
    )
    classifier = f", with {one.model}" if one.model else ""
    caption = (
        f"Means over {counted(found.scores.shape[1], 'corpus', 'corpora')} at {found.part.size} "
        f"{one.unit}{classifier}, in the order of mean rank."
    )
    if entries.baseline:
        caption += f" The difference from {entries.baseline} has a pointwise 95% interval across the corpora."
    formats = {"place": ".0f", "mean rank": ".1f", "difference": "+.3f", "model, MB": ".2f", "query, ms": ".2f"}
    table = table.dropna(axis=1, how="all").drop(columns=[] if table["note"].any() else ["note"])
    return Table(one.name, caption, table, formats, rows_in_page=60)


def _averaged(boards: list[Leaderboard]) -> Iterator[Section]:
    """The files of the first such section have the names that they have in any other study."""
    of_classification = [one for one in boards if one.task == "classify" and not one.entries.by_bytes]
    for index, one in enumerate(of_classification):
        entries, prefix = one.entries, f"{one.input}_" if index else ""
        if len((whole := board(entries)).ranked) < 2:
            continue
        # The baseline's table comes first, since the leaderboard needs only some of the cells that it resamples.
        differences = baseline.section(entries.view, entries.metric) if entries.baseline else None
        blocks = [*leaderboard.averaged(whole), *(differences.blocks[-1:] if differences else [])]
        named: list[Block] = [replace(b, name=prefix + b.name) for b in blocks if isinstance(b, Table | Figure)]
        yield Section(f"{one.title.capitalize()}, averaged over sizes and classifiers", named, is_folded=True)
