"""Across the benchmark's leaderboards: what to use, the places of the user's methods and of ours, and the protocol."""

from collections.abc import Iterator

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.by_task import EMBEDDINGS, Leaderboard
from replication.analysis.compare.entries import SUPERVISED, UNSUPERVISED, Part
from replication.analysis.compare.footnotes import footnotes
from replication.analysis.compare.standings import CONFIRMATION, Board, board, corpus_sets, lead_over_unreduced
from replication.analysis.compare.view import View
from replication.analysis.inference.statistics import Estimate
from replication.report.document import Block, Section, Table
from replication.report.method_notes import OURS, names_with_owners, notes, users_entries
from replication.report.styles import users_cells
from replication.report.wording import read_yaml, say, with_interval

_MOST_RIVALS, _MOST_OWN = 3, 4


def what_to_use(boards: list[Leaderboard]) -> Section:
    rows, outcomes = [], dict[Leaderboard, int]()
    for leaderboard in boards:
        named = names_with_owners(leaderboard.entries)
        for remark, size, found in _contests(leaderboard):
            lead = lead_over_unreduced(found)
            close = names.enumerated(found.close_to_the_first(), _MOST_RIVALS) if found.scores.shape[1] > 1 else ""
            row = {"task": leaderboard.purpose + remark, "vectors": leaderboard.input}
            row |= {"size": f"{size} {leaderboard.unit}", "first": named[found.ranked.index[0]]}
            row |= {"score": found.ranked["score"].iloc[0], "minus unreduced": with_interval(lead) if lead else ""}
            rows.append(row | {"not clearly behind": close, "not ranked": names.enumerated(found.left_out, 2)})
            if lead and not leaderboard.entries.by_bytes and size == max(leaderboard.by_size):
                # The unsupervised reducers alone come last, and so replace the others.
                outcomes[leaderboard] = lead.sign * leaderboard.entries.metric.direction
    if not rows:
        return Section("What to use", [])
    sizes = {max(leaderboard.by_size) for leaderboard in outcomes}
    helps, hurts = (_tasks([one for one, outcome in outcomes.items() if outcome == sign]) for sign in (1, -1))
    findings = [*_of_compression(boards), say("benchmark.reducing", helps=helps, hurts=hurts, sizes=sizes)]
    table = Table("best_methods", say("benchmark.best"), pd.DataFrame(rows), rows_in_page=60)
    return Section("What to use", [table], list(filter(None, findings)))


def _tasks(boards: list[Leaderboard]) -> list[str]:
    """A task that is there with both inputs is named alone."""
    purposes = [leaderboard.purpose for leaderboard in boards]
    return list(
        dict.fromkeys(say("benchmark.task", board=one, is_alone=purposes.count(one.purpose) > 1) for one in boards)
    )


def _contests(leaderboard: Leaderboard) -> Iterator[tuple[str, int, Board]]:
    """A remark on who competes, the size, and the ranking."""
    contests = [("", size, found) for size, found in leaderboard.by_size.items()]
    if any(SUPERVISED in found.ranked["kind"][:1].tolist() for *_, found in contests):
        # Its features serve one set of classes only, so a reader may want the best reducer that needs no labels.
        for size in leaderboard.by_size:
            unsupervised = board(leaderboard.entries, Part(size, leaderboard.model), UNSUPERVISED)
            contests.append((" (unsupervised reducers)", size, unsupervised))
    return (contest for contest in contests if len(contest[2].ranked) > 1)


def _of_compression(boards: list[Leaderboard]) -> Iterator[str]:
    for leaderboard in boards:
        if leaderboard.entries.by_bytes and (leaderboard.task, leaderboard.input) == ("neighbours", EMBEDDINGS):
            firsts = {size: found.ranked.iloc[0] for size, found in leaderboard.by_size.items() if len(found.ranked)}
            shown = {size: row for size, row in firsts.items() if size in (leaderboard.usual_size, max(firsts))}
            yield say("benchmark.compression", firsts=shown)


def your_methods(view: View, boards: list[Leaderboard]) -> Section:
    """Each of the user's methods gets one sentence, with its place at the middle of its sizes."""
    cells, rows = users_cells(view), []
    competing = cells["family"][~(cells["is_unreduced"] | cells["is_bm25"] | cells["is_constant"])]
    places: dict[str, list[str]] = {str(family): [] for family in competing}
    for leaderboard in boards:
        entries, users = leaderboard.entries, users_entries(leaderboard.entries)
        for entry in (entry for entry in entries.kinds if entry in users):
            of_entry = entries.cells[entries.cells["entry"] == entry]
            every = (
                leaderboard.by_size.values()
                if of_entry["size"].any()
                else [board(entries, Part(None, leaderboard.model))]
            )
            ranked = [found for found in every if found.place(entry)]
            rows += [_own_row(leaderboard, found, entry) for found in ranked]
            if ranked := [found for found in ranked if len(found.ranked) > 1]:
                middle = ranked[(len(ranked) - 1) // 2]
                place = say("benchmark.place", leaderboard=leaderboard, found=middle, entry=entry)
                places[str(of_entry["family"].iloc[0])].append(place)
    findings = [say("benchmark.yours", method=method, places=own) for method, own in list(places.items())[:_MOST_OWN]]
    if places and not view.cells["from_benchmark"].any() and not any(places.values()):
        findings = [say("benchmark.alone")]
    summary = Table("your_methods", say("benchmark.your_table"), pd.DataFrame(rows), rows_in_page=60) if rows else None
    return Section("Your methods", [], findings, summary=summary)


def _own_row(leaderboard: Leaderboard, found: Board, entry: object) -> dict[str, object]:
    row = found.ranked.loc[entry]
    lead = Estimate(row["difference"], row["difference low"], row["difference high"], p=float("nan"))
    size = f"{found.part.size} {leaderboard.unit}" if found.part.size else "all"
    where = {"method": entry, "task": leaderboard.title, "size": size, "corpora": row["corpora"]}
    place = {"place": f"{found.place(entry)} of {len(found.ranked)}", "score": row["score"]}
    difference = with_interval(lead) if pd.notna(lead.mean) else ""
    return where | place | {"baseline": leaderboard.entries.baseline or "", "difference": difference}


def our_methods(boards: list[Leaderboard]) -> Section:
    rows, wins, losses = [], [], []
    for leaderboard in boards:
        entries, held_out = leaderboard.entries, corpus_sets(leaderboard.entries).get(CONFIRMATION)
        ours = [entry for entry, note in notes(entries).items() if note.owner == OURS]
        if not (held_out and leaderboard.usual_size):
            continue
        for kind in dict.fromkeys(entries.kinds[entry] for entry in ours):
            parts = {size: Part(size, leaderboard.model) for size in entries.sizes}
            on_all = [board(entries, part, kind) for part in parts.values()]
            confirmed = {size: board(entries, part, kind, held_out) for size, part in parts.items()}
            for entry in (entry for entry in ours if entries.kinds[entry] == kind):
                row = {"task": leaderboard.title, "method": entry}
                row["sizes"] = f"{', '.join(map(str, entries.sizes))} {leaderboard.unit}"
                for heading, every in (("all corpora", on_all), ("confirmation corpora", list(confirmed.values()))):
                    row[heading] = ", ".join(str(found.place(entry) or "–") for found in every)
                rows.append(row | {"methods": ", ".join(str(len(found.ranked)) for found in on_all)})
            middle = confirmed[leaderboard.usual_size]
            if len(middle.ranked) and middle.ranked.index[0] in ours:
                wins.append(set(middle.close_to_the_first()) <= set(ours))
            elif len(middle.ranked):
                losses.append(f"to {middle.ranked.index[0]} in {leaderboard.title}")
    if not rows:
        return Section("Our own methods", [])
    details = say("benchmark.our_losses", losses=losses, shares=_shares_of_scaled_svd(boards))
    table = Table("our_methods", say("benchmark.our_table"), pd.DataFrame(rows), rows_in_page=80)
    return Section("Our own methods", [details, table], [say("benchmark.ours", wins=wins, losses=losses)])


def _shares_of_scaled_svd(boards: list[Leaderboard]) -> list[str]:
    """Scaled SVD is one step of fuzzy neighbours, and so a simpler reason for its lead."""
    shares, reducers = [], ["fuzzy_neighbours", "scaled_svd", "svd"]
    for leaderboard in (leaderboard for leaderboard in boards if leaderboard.usual_size):
        entries = leaderboard.entries.ranked.drop_duplicates("reducer").set_index("reducer")["entry"]
        table = leaderboard.by_size[leaderboard.usual_size or 0].table
        whole, part, svd = entries.map(table["score"]).reindex(reducers)
        # A share of a lead that may be 0 says nothing.
        if entries.map(table["difference low"]).get(reducers[0], 0) > 0 and whole > svd and part > svd:
            shares.append(f"{min((part - svd) / (whole - svd), 1):.0%} in {leaderboard.title}")
    return shares


def all_rankings(boards: list[Leaderboard]) -> Table:
    frames = []
    for leaderboard in boards:
        entries = leaderboard.entries
        owners = {entry: note.owner for entry, note in notes(entries).items()}
        sets = {"all": None} | {name: corpora for name, corpora in corpus_sets(entries).items() if name == CONFIRMATION}
        for part in (Part(size, model) for model in entries.models for size in entries.sizes):
            for name, among in sets.items():
                found = board(entries, part, among=among)
                table = found.table.rename(columns={"rank": "mean rank", "seconds": "fit_seconds"}).rename_axis(
                    "method"
                )
                table.insert(0, "place", pd.Series(range(1, len(found.ranked) + 1), found.ranked.index, "Int64"))
                table = table.assign(note=pd.Series(footnotes(entries, part, among)).map("; ".join), owner=owners)
                table = table.reset_index().dropna(subset="score")
                where: dict[str, object] = {
                    "task": leaderboard.task,
                    "input": leaderboard.input,
                    "unit": leaderboard.unit,
                }
                where |= {"size": part.size, "classifier": part.model, "corpus set": name}
                where |= {"metric": entries.metric.name, "baseline": entries.baseline or ""}
                frames.append(pd.DataFrame(where, table.index).join(table))
    return Table("rankings", say("benchmark.rankings"), pd.concat(frames, ignore_index=True), rows_in_page=0)


def reference(view: View, boards: list[Leaderboard]) -> list[Section]:
    described = {str(entry): note for one in boards for entry, note in notes(one.entries).items()}
    rows = [(name, note.about, note.settings, note.source) for name, note in described.items()]
    methods = pd.DataFrame(rows, columns=["method", "what it is", "settings", "source"])
    cells = view.cells[view.cells["from_benchmark"]] if view.cells["from_benchmark"].any() else view.cells
    timed = cells["corpus"][cells.reindex(columns=["reduce_seconds"])["reduce_seconds"].notna()].unique().tolist()
    costs = say("benchmark.costs", machine=view.tables.about.timed_on, corpora=timed)
    protocol: list[Block] = [*read_yaml("sentences.yaml")["protocol"], f"{say('leaderboard.costs')} {costs}".strip()]
    return [
        Section("All rankings in one file", [all_rankings(boards)]),
        Section("The methods", [Table("methods", say("benchmark.methods"), methods, rows_in_page=100)]),
        Section("The protocol", protocol),
    ]
