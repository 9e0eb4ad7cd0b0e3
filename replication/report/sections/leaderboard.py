"""The leaderboard of a study with several corpora, and what it says to use."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.by_task import Leaderboard
from replication.analysis.compare.entries import KINDS, PRETRAINED, SUPERVISED, UNSUPERVISED, WHOLE, Entries, Part
from replication.analysis.compare.footnotes import footnotes
from replication.analysis.compare.standings import CONFIRMATION, DEVELOPMENT, Board, board, corpus_sets
from replication.analysis.compare.view import View
from replication.analysis.inference.across_corpora import FEWEST_FOR_INTERVALS, tied_groups
from replication.analysis.tables.keys import Key
from replication.report import mean_by_size
from replication.report.board_text import COSTS, SELECTION
from replication.report.document import Block, Explorer, Figure, Section, Table
from replication.report.explorer import explorer_data
from replication.report.method_notes import users_entries
from replication.report.rank_plots import draw_critical_difference, draw_score_against_time
from replication.wording import counted

EXPLANATION = (
    "Methods are ordered by their mean rank over the corpora. Below each difference from the baseline is its 95% "
    f"interval across the corpora. {SELECTION} {COSTS} Choose a method's name to read about it, or a heading to sort."
)
_BY_SIZE = "leaderboard_by_size"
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
    if entries.ranked["entry"].nunique() < 2 or (whole := board(entries)).scores.shape[1] < 2:
        return None
    one = Leaderboard(entries)
    blocks: list[Block] = [*mean_by_size.blocks(one, _BY_SIZE), *averaged(whole)]
    if view.tables.results.get("task", pd.Series()).nunique() < 2:  # a page has room for one
        blocks.insert(0, Explorer(partial(explorer_data, {_BY_SIZE: one}), EXPLANATION))
    return Section("Leaderboard", blocks, [*_own_places(whole), *_findings(entries)] if _advises(whole) else [])


def averaged(whole: Board) -> list[Table | Figure]:
    """The ranking over all sizes and classifiers, with its tests."""
    label = whole.entries.metric.label
    caption = f"Each method's {label} on each corpus. A blank means that it has no complete result there."
    by_corpus = _by_corpus(whole).reset_index(allow_duplicates=True)
    return [
        *([_what_to_use(whole.entries)] if _advises(whole) else []),
        _table(whole),
        *(_figures(whole) if _advises(whole) else []),
        Table("leaderboard_by_corpus", caption, by_corpus, rows_in_page=_rows_in_page(whole)),
    ]


def _by_corpus(whole: Board) -> pd.DataFrame:
    scores = whole.scores.rename_axis(index="method", columns=None)
    has_tasks = any("task" in split.parts for split in scores.columns)  # then each split's label repeats its task
    return scores.rename(columns=whole.entries.corpora) if has_tasks else scores


def _advises(whole: Board) -> bool:
    return whole.scores.shape[1] >= _FEWEST_FOR_ADVICE and len(whole.ranked) > 1


def _own_places(whole: Board) -> Iterator[str]:
    own = users_entries(whole.entries)
    for entry in [entry for entry in whole.table.index if entry in own][:2]:
        if entry not in whole.ranked.index:
            has = f"{whole.table['corpora'][entry]} of {whole.scores.shape[1]}"
            yield f"{entry} is not ranked, because it has results for all dims and classifiers on only {has} corpora."
            continue
        tested = (
            f"A test across all corpora cannot separate it from {len(whole.tied_with(entry))} of the other methods."
        )
        yield (
            f"{entry} is number {whole.ranked.index.tolist().index(entry) + 1} of {len(whole.ranked)} by mean rank."
            f"{_record(whole, entry)} {tested if whole.can_be_tested else _too_few(whole)}"
        )


def _findings(entries: Entries) -> Iterator[str]:
    for kind, situation in _SITUATIONS.items():
        if len((found := board(entries, kind=kind)).ranked):
            entry, row = found.ranked.index[0], found.ranked.iloc[0]
            score = f"mean {entries.metric.label} {entries.metric.spell(row['score'])}"
            outcome = f"{entry} has the best mean rank" if len(found.ranked) > 1 else f"the only method is {entry}"
            yield f"{situation.capitalize()}, {outcome} ({score}).{_record(found, entry)}{_across_corpora(found)}"


def _across_corpora(found: Board) -> str:
    """It is another test than that of `_record`, and may disagree with it, so the sentence says what it asks."""
    if len(found.ranked) == 1:
        return ""
    if not found.can_be_tested:
        return f" {_too_few(found)}"
    rivals = names.enumerated(found.tied_with(found.ranked.index[0]), _MOST_RIVALS)
    outcome = f"not significant against {rivals}" if rivals else "significant against every other method of its kind"
    return f" A second test asks whether its lead generalises across corpora. That test is {outcome}."


def _too_few(found: Board) -> str:
    return (
        f"With {counted(found.scores.shape[1], 'corpus', 'corpora')} and {counted(len(found.ranked), 'method')}, a "
        "test of all pairs across corpora can never be significant, whatever the scores."
    )


def _record(found: Board, entry: Key) -> str:
    if pd.isna((record := found.record(entry))["wins"]):
        return ""
    return (
        f" Tested on each corpus alone, it is significantly better than {found.entries.baseline} on {record['wins']} "
        f"of {sum(record.values())} and significantly worse on {record['losses']}."
    )


def _what_to_use(entries: Entries) -> Table:
    dims = sorted(set(entries.ranked["requested_dim"]) - {0})
    cases: dict[str, tuple[Part, list[Key] | None]] = {"any": (WHOLE, None)}
    if len(dims) > 1:
        cases |= {counted(dim, "dim"): (Part(dim), None) for dim in (dims[0], dims[-1])}
    for kind, among in corpus_sets(entries).items():
        if len(among) >= _FEWEST_FOR_ADVICE and kind not in (CONFIRMATION, DEVELOPMENT):
            cases[f"{kind} corpora"] = (WHOLE, among)
    rows = []
    for case, (part, corpora) in cases.items():
        boards = {kind: board(entries, part, kind, corpora) for kind in KINDS if kind in entries.kinds.values()}
        leaders = {kind: _leader(found) for kind, found in boards.items()}
        rows.append({"case": case, "corpora": max(found.scores.shape[1] for found in boards.values())} | leaders)
    caption = (
        "What to use in each case: the method of each kind with the best mean rank. In brackets are its mean "
        f"{entries.metric.label} and the number of methods of its kind that are tied with it, meaning not "
        "significantly different. The test corrects only for the pairs of that kind, so it may disagree with the "
        "groups below. With too few corpora for the number of methods, that test can never be significant."
    )
    return Table("what_to_use", caption, pd.DataFrame(rows))


def _leader(found: Board) -> str:
    if found.ranked.empty:
        return ""
    entry, score = found.ranked.index[0], found.entries.metric.spell(found.ranked["score"].iloc[0])
    if len(found.ranked) == 1:
        return f"{entry} ({score})"
    tied = f"{len(found.tied_with(entry))} tied" if found.can_be_tested else "too few corpora to test"
    return f"{entry} ({score}; {tied})"


def _table(whole: Board) -> Table:
    entries, n, label = whole.entries, whole.scores.shape[1], whole.entries.metric.label
    records = pd.DataFrame([whole.record(entry) for entry in whole.table.index], whole.table.index).astype(float)
    table = whole.table.assign(group=whole.groups()).join(records)
    columns = [
        "kind",
        "corpora",
        "rank",
        "rank low",
        "rank high",
        "group",
        "score",
        "score low",
        "score high",
        *records,
    ]
    columns += ["difference", "difference low", "difference high"] if entries.baseline else []
    table = table[columns].rename_axis("method").reset_index()
    table = table.rename(columns={"rank": "mean rank", "score": label, "score low": "low", "score high": "high"})
    if (notes := table["method"].map(footnotes(entries)).map("; ".join)).any():
        table["note"] = notes
    averaged = "dims and classifiers" if any(model.label for model in entries.cells["model"]) else "dims"
    caption = (
        f"Methods ranked by {label} on {counted(n, 'corpus', 'corpora')}. On each corpus, a method's score is averaged "
        f"over the {averaged} that most methods were run with. "
    )
    if n >= FEWEST_FOR_INTERVALS:
        caption += "The pointwise 95% intervals come from resampling the corpora. "
    else:
        caption += f"With fewer than {FEWEST_FOR_INTERVALS} corpora only differences get intervals, from Student's t. "
    if entries.baseline:
        caption += f"The difference is from {entries.baseline}. "
    caption += (
        "Methods that share a letter under group do not differ significantly across corpora (Wilcoxon's signed-rank "
        "test with Holm's correction)."
        if whole.can_be_tested
        else f"{_too_few(whole)} So group is blank."
    )
    if table["wins"].notna().any():
        caption += (
            " Wins, ties and losses count the corpora on which the 95% interval of the difference from "
            f"{entries.baseline} is above 0, includes 0 or is below 0."
        )
    if not table["kind"].isin(KINDS).all():
        caption += " Unreduced features and constant answers are shown for reference, and are not ranked."
    if (table["corpora"] < n).any():
        caption += (
            " A row that lacks a corpus, a dim or a classifier has no mean. Use --where to compare on what it has."
        )
    if left_out := [corpus for corpus in entries.corpora if corpus not in whole.scores]:
        caption += f" The ranking leaves out {names.enumerated(left_out)}, which most methods lack."
    if entries.cells["is_pretrained"].any():
        caption += " A pretrained model may have seen some of these texts, and may know only one language."
    formats = dict.fromkeys(records, ".0f") | dict.fromkeys(["mean rank", "rank low", "rank high"], ".1f")
    return Table("leaderboard", caption, table, formats, rows_in_page=_rows_in_page(whole))


def _figures(whole: Board) -> Iterator[Figure]:
    ranked, about = (
        whole.ranked.assign(group=whole.groups()).rename_axis("method").reset_index(),
        whole.entries.view.tables.about,
    )
    caption = "Critical-difference diagram. Methods joined by a bar do not differ significantly from each other."
    if not whole.can_be_tested:
        caption = f"The methods' mean ranks. {_too_few(whole)}"
    draw = partial(draw_critical_difference, groups=tied_groups(whole.p.to_numpy()) if whole.can_be_tested else [])
    yield Figure("critical_difference", caption, ranked[["method", "kind", "rank", "group"]], draw)
    if len(timed := ranked[ranked["kind"] != PRETRAINED].dropna(subset="seconds")) > 1:
        caption = "Score against the time of one fit, both averaged over corpora and dims."
        if (ranked["kind"] == PRETRAINED).any():
            caption += " Methods that use a pretrained model are left out, since encoding is most of their cost."
        if about.timed_on:
            caption += " The times are for the corpora that were timed, and leave out tokenising and encoding."
        elif len(about.environments) > 1:
            caption += " The times come from several runs, perhaps on different machines."
        draw = partial(draw_score_against_time, label=f"Mean {whole.entries.metric.label}")
        yield Figure("score_against_time", caption, timed[["method", "kind", "score", "seconds"]], draw)


def _rows_in_page(whole: Board) -> int:
    return 60 if whole.scores.shape[1] >= _FEWEST_FOR_ADVICE else 15
