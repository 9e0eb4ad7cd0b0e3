"""What the benchmark's leaderboards say: what to use, and the places of the user's methods and of ours."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.by_task import EMBEDDINGS, Leaderboard
from replication.analysis.compare.entries import SUPERVISED, UNSUPERVISED, Part
from replication.analysis.compare.standings import CONFIRMATION, Board, board, corpus_sets, lead_over_unreduced
from replication.analysis.compare.view import View
from replication.analysis.inference.statistics import Estimate
from replication.analysis.tables.keys import Key
from replication.report.board_text import SELECTION, verdict
from replication.report.document import Block, Section, Table, with_interval
from replication.report.method_notes import OURS, names_with_owners, notes, users_entries
from replication.report.styles import users_cells
from replication.wording import counted

_MOST_RIVALS, _MOST_OWN = 3, 4
_OPENINGS = {
    "better than": "Where reducing beats not reducing.",
    "not clearly different from": "Where reducing makes no clear difference.",
    "worse than": "Where even the best reduction loses.",
}


def what_to_use(boards: list[Leaderboard]) -> Section:
    rows = [row for one in boards for who, own in _contests(one) for row in _best_rows(one, one.purpose + who, own)]
    caption = (
        "The method with the best mean rank for each task and size, and its mean score. Classification is by logistic "
        f"regression. {SELECTION} The last column names the methods whose difference from the first has an interval "
        "that includes 0. All intervals are pointwise 95% intervals across the corpora."
    )
    blocks: list[Block] = [Table("best_methods", caption, pd.DataFrame(rows), rows_in_page=60)] if rows else []
    return Section("What to use", blocks, [*_against_unreduced(boards), *_of_compression(boards)] if rows else [])


def _contests(one: Leaderboard) -> Iterator[tuple[str, dict[int, Board]]]:
    """A remark on who competes, and the boards by size."""
    yield "", one.by_size
    if any(SUPERVISED in found.ranked["kind"][:1].tolist() for found in one.by_size.values()):
        # Its features serve one set of classes only, so a reader may want the best reducer that needs no labels.
        unsupervised = {size: board(one.entries, Part(size, one.model), UNSUPERVISED) for size in one.by_size}
        yield ", unsupervised reducers only", unsupervised


def _best_rows(one: Leaderboard, task: str, by_size: dict[int, Board]) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    named = names_with_owners(one.entries)
    for size, found in by_size.items():
        if len(found.ranked) > 1:
            lead, close = lead_over_unreduced([found]), found.close_to_the_first()
            rows.append(
                {
                    "task": task,
                    "vectors": one.input,
                    "size": f"{size} {one.unit}",
                    "first": named[found.ranked.index[0]],
                    "score": found.ranked["score"].iloc[0],
                    "minus unreduced": with_interval(lead.estimate) if lead else "",
                    "not clearly behind": names.enumerated(close, _MOST_RIVALS) if found.scores.shape[1] > 1 else "",
                }
            )
    return rows


def _against_unreduced(boards: list[Leaderboard]) -> list[str]:
    cases, is_explained = defaultdict[str, list[str]](list), False
    contests = [(one, who, own) for one in boards if not one.entries.by_bytes for who, own in _contests(one)]
    leads = [(one, who, lead_over_unreduced(list(own.values()))) for one, who, own in contests]
    for outcome in _OPENINGS:
        for one, who, lead in leads:
            if lead and verdict(lead.estimate, one.entries.metric.direction) == outcome:
                case = f"{one.title.capitalize()}{who}: {with_interval(lead.estimate, explained=not is_explained)} "
                case += f"with {names_with_owners(one.entries)[lead.entry]} at {lead.size} {one.unit}"
                if (other := lead.highest)[0] != lead.entry:
                    case += f", though {other[0]} at {other[1]} has a better mean"
                cases[outcome].append(f"{case}.")
                is_explained = True
    findings = [" ".join([_OPENINGS[outcome], *own]) for outcome, own in cases.items()]
    meaning = (
        " Each number is a mean score minus that of the unreduced vectors, for the method and size with the best mean "
        "rank. Its interval allows for choosing the size too, so it may be wider than in the tables."
    )
    if classifiers := list(dict.fromkeys(str(one.model) for one, _, _ in contests if one.model)):
        meaning += f" Classification is by {names.enumerated(classifiers)}."
    return [text + meaning * (not index) for index, text in enumerate(findings)]


def _of_compression(boards: list[Leaderboard]) -> list[str]:
    found = {one.task: one for one in boards if one.entries.by_bytes and one.input == EMBEDDINGS}
    parts = []
    if one := found.get("neighbours"):
        best = [(size, own.ranked.iloc[0]) for size, own in one.by_size.items() if len(own.ranked)]
        named = names_with_owners(one.entries)
        kept = [f"{row['score']:.0%} at {size} bytes with {named[row.name]}" for size, row in best]
        parts += [f"Of each document's ten nearest neighbours, they keep {names.enumerated(kept)}."] * bool(best)
    if one := found.get("search"):
        leads = [(size, lead_over_unreduced([own])) for size, own in one.by_size.items()]
        changes = names.enumerated([f"{with_interval(lead.estimate)} at {size} bytes" for size, lead in leads if lead])
        parts += [f"With the best method for search, {one.entries.metric.label} changes by {changes}."] * bool(changes)
    return [" ".join(["Compressed embeddings.", *parts])] if parts else []


def of_users(view: View, boards: list[Leaderboard]) -> list[str]:
    """Each of the user's methods gets one sentence, with its place on each board at the middle of its sizes."""
    cells = users_cells(view)
    competing = cells["family"][~(cells["is_unreduced"] | cells["is_bm25"] | cells["is_constant"])]
    places: dict[str, list[str]] = {str(family): [] for family in competing}
    for one in boards:
        users = users_entries(one.entries)
        for entry in [entry for entry in one.entries.kinds if entry in users]:
            ranked = [found for found in one.by_size.values() if entry in found.ranked.index and len(found.ranked) > 1]
            if not one.entries.cells["size"][one.entries.cells["entry"] == entry].any():
                ranked = [whole for whole in [board(one.entries, Part(None, one.model))] if entry in whole.ranked.index]
            if ranked:
                found = ranked[(len(ranked) - 1) // 2]
                size = f"{found.part.size} {one.unit}" if found.part.size else "all sizes"
                corpora = counted(found.scores.shape[1], "corpus", "corpora")
                family = one.entries.cells["family"][one.entries.cells["entry"] == entry].iloc[0]
                places[str(family)].append(
                    f"{_place(found, entry)} of {len(found.ranked)} in {one.title} ({size}, {corpora})"
                )
    if not view.cells["from_benchmark"].any() and not any(places.values()):
        return ["This report has only the study's own results. --with-benchmark adds the benchmark's."] * bool(places)
    return [
        f"{method} is number {names.enumerated(own)}."
        if own
        else f"{method} is not ranked, because no other method has the same corpora, size and classifier."
        for method, own in list(places.items())[:_MOST_OWN]
    ]


def own_table(boards: list[Leaderboard]) -> list[Block]:
    rows = []
    for one in boards:
        own = users_entries(one.entries)
        for size, found in one.by_size.items():
            for entry, row in found.ranked[found.ranked.index.isin(own)].iterrows():
                lead = Estimate(row["difference"], row["difference low"], row["difference high"], p=float("nan"))
                rows.append(
                    {"method": entry, "task": one.title, "size": f"{size} {one.unit}", "corpora": row["corpora"]}
                    | {"place": f"{_place(found, entry)} of {len(found.ranked)}", "score": row["score"]}
                    | {
                        "baseline": one.entries.baseline or "",
                        "difference": with_interval(lead) if pd.notna(lead.mean) else "",
                    }
                )
    caption = "Places by mean rank, and differences from the baseline with pointwise 95% intervals across the corpora."
    return [Table("your_methods", caption, pd.DataFrame(rows), rows_in_page=60)] if rows else []


def our_methods(boards: list[Leaderboard]) -> Section:
    rows, firsts, others = [], list[tuple](), list[tuple]()
    for one in boards:
        entries, held_out = one.entries, corpus_sets(one.entries).get(CONFIRMATION)
        ours = [entry for entry, note in notes(entries).items() if note.owner == OURS]
        for kind in dict.fromkeys(entries.kinds[entry] for entry in ours) if held_out and one.usual_size else ():
            found = {
                heading: [board(entries, Part(size, one.model), kind, among) for size in entries.sizes]
                for heading, among in (("all corpora", None), ("confirmation corpora", held_out))
            }
            for entry in [entry for entry in ours if entries.kinds[entry] == kind]:
                places = {heading: ", ".join(_place(b, entry) for b in own) for heading, own in found.items()}
                sizes = f"{', '.join(map(str, entries.sizes))} {one.unit}"
                count = ", ".join(str(len(own.ranked)) for own in found["all corpora"])
                rows.append({"task": one.title, "method": entry, "sizes": sizes, **places, "methods": count})
            confirmed = found["confirmation corpora"][entries.sizes.index(one.usual_size or 0)]
            if len(confirmed.ranked):
                first, close = confirmed.ranked.index[0], confirmed.close_to_the_first()
                is_clear = first in ours and all(entry in ours for entry in close)
                (firsts if first in ours else others).append((one.title, first, is_clear))
    if not rows:
        return Section("Our own methods", [])
    finding = (
        "On the confirmation corpora, which had no part in their design, one of our own methods is the first "
        f"unsupervised method on {len(firsts)} of {counted(len(firsts) + len(others), 'leaderboard')}, and clearly "
        f"ahead of all rivals on {sum(is_clear for *_, is_clear in firsts)}. That is at each one's middle size."
    )
    if others:
        finding += f" They lose {names.enumerated([f'to {first} in {title}' for title, first, _ in others])}."
    finding += _share_of_scaled_svd(boards)
    caption = (
        "The places of the methods that we designed, among the unsupervised methods, at each size. They were designed "
        "on the development corpora, so judge them by the confirmation corpora."
    )
    return Section(
        "Our own methods",
        [Table("our_methods", caption, pd.DataFrame(rows), rows_in_page=80)],
        [finding],
        is_folded=True,
    )


def _share_of_scaled_svd(boards: list[Leaderboard]) -> str:
    """Scaled SVD is one step of fuzzy neighbours, and so a simpler reason for its lead."""
    shares, reducers = {}, ["fuzzy_neighbours", "scaled_svd", "svd"]
    for one in boards:
        if one.usual_size:
            entries = one.entries.ranked.drop_duplicates("reducer").set_index("reducer")["entry"]
            table = one.by_size[one.usual_size].table
            whole, part, svd = entries.map(table["score"]).reindex(reducers)
            # A share of a lead that may be 0 says nothing.
            if entries.map(table["difference low"]).get(reducers[0], 0) > 0 and whole > svd and part > svd:
                shares[one.title] = min((part - svd) / (whole - svd), 1)
    if not shares:
        return ""
    listed = names.enumerated([f"{share:.0%} in {title}" for title, share in shares.items()])
    return f" Where fuzzy neighbours is clearly ahead of SVD, scaled SVD alone gives this share of the lead: {listed}."


def _place(found: Board, entry: Key) -> str:
    return str(found.ranked.index.tolist().index(entry) + 1) if entry in found.ranked.index else "–"
