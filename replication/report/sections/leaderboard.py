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
    caption = f"Each method's {label} on each corpus. A blank is a corpus that it lacks."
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
        f"The benchmark: {len(entries.ranked['entry'].unique())} reductions of text on {n} corpora"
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
            yield f"{entry} is not ranked: it has all dims and classifiers on {has} corpora."
            continue
        place, tied = whole.p.index.tolist().index(entry) + 1, whole.tied_with(entry)
        yield (
            f"{entry} is number {place} of {len(whole.p)} by mean rank, and cannot be told from {len(tied)} of the "
            f"others{_record(entries, row)}."
        )


def _findings(entries: Entries) -> Iterator[str]:
    for kind, situation in _SITUATIONS.items():
        if len((found := entries.board(kind=kind)).ranked):
            entry, row = found.ranked.index[0], found.ranked.iloc[0]
            score = f"mean {entries.metric.label} {entries.metric.spell(row['score'])}"
            if len(found.ranked) == 1:
                yield f"{situation.capitalize()}, there is only {entry} ({score}){_record(entries, row)}."
            else:
                standing = (
                    f"not clearly ahead of {_rivals(found)}"
                    if found.tied_with(entry)
                    else "clearly ahead of the others of its kind"
                )
                yield f"{situation.capitalize()}, {entry} ranks best ({score}), {standing}{_record(entries, row)}."


def _rivals(found: Board) -> str:
    return names.enumerated(found.tied_with(found.ranked.index[0]), _MOST_RIVALS)


def _record(entries: Entries, row: pd.Series) -> str:
    if pd.isna(row["wins"]):
        return ""
    total = row[["wins", "ties", "losses"]].sum()
    wins = f"{row['wins']:.0f} of {total:.0f} corpora"
    return f"; it clearly beats {entries.baseline} on {wins} and loses on {row['losses']:.0f}"


def _what_to_use(entries: Entries) -> Table:
    dims = sorted(set(entries.ranked["requested_dim"]) - {0})
    cases: dict[str, tuple[Part, str | None]] = {"any": (WHOLE, None)}
    if len(dims) > 1:
        cases |= {f"{dim} dims": (Part(dim), None) for dim in (dims[0], dims[-1])}
    for kind in dict.fromkeys(kind for kinds in entries.corpora.values() for kind in kinds):
        if _FEWEST_FOR_ADVICE <= sum(kind in kinds for kinds in entries.corpora.values()) < len(entries.corpora):
            cases[f"{kind} corpora"] = (WHOLE, kind)
    rows = []
    for case, (part, corpus_kind) in cases.items():
        boards = {kind: entries.board(part, kind, corpus_kind) for kind in KINDS if kind in entries.kinds.values()}
        leaders = {kind: _leader(entries, found) for kind, found in boards.items()}
        rows.append({"case": case, "corpora": max(found.scores.shape[1] for found in boards.values())} | leaders)
    caption = (
        f"What to use when: the best mean rank of each kind of method, its mean {entries.metric.label}, and how many "
        "of its kind cannot be told from it. With few corpora that is all of them, so try several on your own."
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
    caption = f"Ranks by {label} on {n} corpora, each averaged over the dims and classifiers that most methods have. "
    if n >= FEWEST_FOR_INTERVALS:
        caption += "The intervals are pointwise at 95%, from resampling corpora. "
    else:
        caption += f"Fewer than {FEWEST_FOR_INTERVALS} corpora give no intervals, and little evidence. "
    caption += "Methods that share a letter do not differ by Wilcoxon's signed-rank test with Holm's correction."
    if table["wins"].notna().any():
        caption += (
            f" A win or a loss is a corpus on which the paired 95% interval against {entries.baseline} excludes 0."
        )
    if (table["corpora"] < n).any():
        caption += " A method that lacks a corpus has no rank and no mean; choose what it has with --where."
    if left_out := [corpus for corpus in entries.corpora if corpus not in whole.scores]:
        caption += f" Most methods lack {names.enumerated(left_out)}, which does not count."
    if entries.cells["is_pretrained"].any():
        caption += " A pretrained model may have seen some of these texts, and may know one language only."
    formats = dict.fromkeys(["wins", "ties", "losses"], ".0f") | dict.fromkeys(
        ["mean rank", "rank low", "rank high"], ".1f"
    )
    return Table("leaderboard", caption, table, formats, rows_in_page=_rows_in_page(n))


def _figures(view: View, entries: Entries, whole: Board) -> Iterator[Figure]:
    ranked = whole.ranked.rename_axis("method").reset_index()
    caption = "Critical-difference diagram. A bar joins methods of which no two differ significantly."
    draw = partial(draw_critical_difference, groups=tied_groups(whole.p.to_numpy()))
    yield Figure("critical_difference", caption, ranked[["method", "kind", "rank", "group"]], draw)
    if len(timed := ranked[ranked["kind"] != PRETRAINED].dropna(subset="seconds")) > 1:
        caption = "Score against the time of one fit, both averaged over corpora and dims."
        if (ranked["kind"] == PRETRAINED).any():
            caption += " Methods on a pretrained model are left out, since encoding is most of their cost."
        if len(view.tables.about.environments) > 1:
            caption += " The times come from several runs, perhaps on different machines."
        draw = partial(draw_score_against_time, label=f"Mean {entries.metric.label}")
        yield Figure("score_against_time", caption, timed[["method", "kind", "score", "seconds"]], draw)


def _rows_in_page(n_corpora: int) -> int:
    return 60 if n_corpora >= _FEWEST_FOR_ADVICE else 15
