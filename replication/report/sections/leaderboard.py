"""The leaderboard of a study with several corpora, and what it says to use."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.standings import (
    KINDS,
    PRETRAINED,
    SUPERVISED,
    UNSUPERVISED,
    WHOLE,
    Board,
    Entries,
    Part,
)
from replication.analysis.compare.view import View
from replication.analysis.inference.across_corpora import FEWEST_FOR_INTERVALS, tied_groups
from replication.report.document import Block, Explorer, Figure, Section, Table
from replication.report.explorer import explorer_data
from replication.report.rank_plots import draw_critical_difference, draw_score_against_time
from replication.report.styles import users_methods
from replication.wording import counted

_FEWEST_FOR_ADVICE = 3
_MOST_RIVALS = 3
_SITUATIONS = {
    UNSUPERVISED: "without labels or a pretrained model",
    SUPERVISED: "with labels",
    PRETRAINED: "with a pretrained model",
}


def section(view: View) -> Section | None:
    if view.cells["corpus"].nunique() < 2:
        return None
    usual = view.scorer.across_corpora
    has_usual = usual.name in view.cells and view.cells[usual.name].notna().all()
    entries = Entries(view, view.metric or (usual if has_usual else view.scorer.main))
    if entries.ranked["entry"].nunique() < 2 or (whole := entries.board()).scores.shape[1] < 2:
        return None
    n, label = whole.scores.shape[1], entries.metric.label
    advises = n >= _FEWEST_FOR_ADVICE and len(whole.ranked) > 1
    caption = f"Each method's {label} on each corpus. A blank means that it has no complete result there."
    by_corpus = whole.scores.rename_axis(index="method", columns=None).reset_index(allow_duplicates=True)
    blocks: list[Block] = [
        *([_what_to_use(entries)] if advises else []),
        _table(entries, whole),
        Explorer(partial(explorer_data, entries)),
        *(_figures(view, entries, whole) if advises else []),
        Table("leaderboard_by_corpus", caption, by_corpus, rows_in_page=_rows_in_page(n)),
    ]
    findings = [*_own_places(view, entries, whole), *_findings(entries)] if advises else []
    is_benchmark = any(cell.dataset.benchmark for cell in view.tables.cells.values())
    title = (
        f"The benchmark: {len(entries.ranked['entry'].unique())} ways to reduce the dimension of text, on {n} corpora"
        if is_benchmark
        else ""
    )
    return Section("Leaderboard", blocks, findings, title)


def _own_places(view: View, entries: Entries, whole: Board) -> Iterator[str]:
    own = entries.ranked["entry"][entries.ranked["method"].isin(users_methods(view))].tolist()
    for entry in [entry for entry in whole.table.index if entry in own][:2]:
        row = whole.table.loc[entry]
        if entry not in whole.p.index:
            has = f"{row['corpora']} of {whole.scores.shape[1]}"
            yield f"{entry} is not ranked, because it has results for all dims and classifiers on only {has} corpora."
            continue
        place, tied = whole.p.index.tolist().index(entry) + 1, whole.tied_with(entry)
        yield (
            f"{entry} is number {place} of {len(whole.p)} by mean rank.{_record(entries, row)} A test across all "
            f"corpora cannot separate it from {len(tied)} of the other methods."
        )


def _findings(entries: Entries) -> Iterator[str]:
    for kind, situation in _SITUATIONS.items():
        if len((found := entries.board(kind=kind)).ranked):
            entry, row = found.ranked.index[0], found.ranked.iloc[0]
            score = f"mean {entries.metric.label} {entries.metric.spell(row['score'])}"
            outcome = f"{entry} has the best mean rank" if len(found.ranked) > 1 else f"the only method is {entry}"
            yield f"{situation.capitalize()}, {outcome} ({score}).{_record(entries, row)}{_across_corpora(found)}"


def _across_corpora(found: Board) -> str:
    """It is another test than that of `_record`, and may disagree with it, so the sentence says what it asks."""
    if len(found.ranked) == 1:
        return ""
    rivals = names.enumerated(found.tied_with(found.ranked.index[0]), _MOST_RIVALS)
    outcome = f"not significant against {rivals}" if rivals else "significant against every other method of its kind"
    return f" A second test asks whether its lead generalises across corpora. That test is {outcome}."


def _record(entries: Entries, row: pd.Series) -> str:
    if pd.isna(row["wins"]):
        return ""
    total = row[["wins", "ties", "losses"]].sum()
    return (
        f" Tested on each corpus alone, it is significantly better than {entries.baseline} on {row['wins']:.0f} of "
        f"{total:.0f} and significantly worse on {row['losses']:.0f}."
    )


def _what_to_use(entries: Entries) -> Table:
    dims = sorted(set(entries.ranked["requested_dim"]) - {0})
    cases: dict[str, tuple[Part, str | None]] = {"any": (WHOLE, None)}
    if len(dims) > 1:
        cases |= {counted(dim, "dim"): (Part(dim), None) for dim in (dims[0], dims[-1])}
    for kind in dict.fromkeys(kind for kinds in entries.corpora.values() for kind in kinds):
        if _FEWEST_FOR_ADVICE <= sum(kind in kinds for kinds in entries.corpora.values()) < len(entries.corpora):
            cases[f"{kind} corpora"] = (WHOLE, kind)
    rows = []
    for case, (part, corpus_kind) in cases.items():
        boards = {kind: entries.board(part, kind, corpus_kind) for kind in KINDS if kind in entries.kinds.values()}
        leaders = {kind: _leader(entries, found) for kind, found in boards.items()}
        rows.append({"case": case, "corpora": max(found.scores.shape[1] for found in boards.values())} | leaders)
    caption = (
        "What to use in each case: the method of each kind with the best mean rank. In brackets are its mean "
        f"{entries.metric.label} and the number of methods of its kind that are tied with it, meaning not "
        "significantly different. With few corpora all methods are tied, so try several on your own data."
    )
    return Table("what_to_use", caption, pd.DataFrame(rows))


def _leader(entries: Entries, found: Board) -> str:
    if found.ranked.empty:
        return ""
    entry, score = found.ranked.index[0], entries.metric.spell(found.ranked["score"].iloc[0])
    return f"{entry} ({score}; {len(found.tied_with(entry))} tied)"


def _table(entries: Entries, whole: Board) -> Table:
    label, n = entries.metric.label, whole.scores.shape[1]
    table = whole.table.drop(columns="seconds").rename_axis("method").reset_index()
    table = table.rename(columns={"rank": "mean rank", "score": label, "score low": "low", "score high": "high"})
    if (notes := table["method"].map(entries.notes())).any():
        table["note"] = notes
    averaged = "dims and classifiers" if any(model.label for model in entries.cells["model"]) else "dims"
    caption = (
        f"Methods ranked by {label} on {n} corpora. On each corpus, a method's score is averaged over the {averaged} "
        "that most methods were run with. "
    )
    if n >= FEWEST_FOR_INTERVALS:
        caption += "The pointwise 95% intervals come from resampling the corpora. "
    else:
        caption += f"With fewer than {FEWEST_FOR_INTERVALS} corpora there are no intervals, and the evidence is weak. "
    caption += (
        "Methods that share a letter under group do not differ significantly across corpora (Wilcoxon's signed-rank "
        "test with Holm's correction)."
    )
    if table["wins"].notna().any():
        caption += (
            " Wins, ties and losses count the corpora on which the 95% interval of the difference from "
            f"{entries.baseline} is above 0, includes 0 or is below 0."
        )
    if not table["kind"].isin(KINDS).all():
        caption += " Unreduced features and constant answers are shown for reference, and are not ranked."
    if (table["corpora"] < n).any():
        caption += " A method that lacks a corpus has no rank and no mean. Use --where to compare on what it has."
    if left_out := [corpus for corpus in entries.corpora if corpus not in whole.scores]:
        caption += f" The ranking leaves out {names.enumerated(left_out)}, which most methods lack."
    if entries.cells["is_pretrained"].any():
        caption += " A pretrained model may have seen some of these texts, and may know only one language."
    formats = dict.fromkeys(["wins", "ties", "losses"], ".0f") | dict.fromkeys(
        ["mean rank", "rank low", "rank high"], ".1f"
    )
    return Table("leaderboard", caption, table, formats, rows_in_page=_rows_in_page(n))


def _figures(view: View, entries: Entries, whole: Board) -> Iterator[Figure]:
    ranked = whole.ranked.rename_axis("method").reset_index()
    caption = "Critical-difference diagram. Methods joined by a bar do not differ significantly from each other."
    draw = partial(draw_critical_difference, groups=tied_groups(whole.p.to_numpy()))
    yield Figure("critical_difference", caption, ranked[["method", "kind", "rank", "group"]], draw)
    if len(timed := ranked[ranked["kind"] != PRETRAINED].dropna(subset="seconds")) > 1:
        caption = "Score against the time of one fit, both averaged over corpora and dims."
        if (ranked["kind"] == PRETRAINED).any():
            caption += " Methods that use a pretrained model are left out, since encoding is most of their cost."
        if len(view.tables.about.environments) > 1:
            caption += " The times come from several runs, perhaps on different machines."
        draw = partial(draw_score_against_time, label=f"Mean {entries.metric.label}")
        yield Figure("score_against_time", caption, timed[["method", "kind", "score", "seconds"]], draw)


def _rows_in_page(n_corpora: int) -> int:
    return 60 if n_corpora >= _FEWEST_FOR_ADVICE else 15
