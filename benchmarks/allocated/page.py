"""The report on allocated bits, from its folder's tables."""

from dataclasses import astuple
from functools import partial
from math import nan
from pathlib import Path

import pandas as pd

from benchmarks import design_data
from benchmarks.allocated.candidates import CANDIDATES, CHOSEN
from benchmarks.allocated.vector_sets import HEAVY_TAILS, IN_POOL, POOLED
from replication.analysis import names
from replication.analysis.inference.across_corpora import mean_intervals
from replication.analysis.inference.statistics import Estimate
from replication.report.document import Block, Code, Figure, Page, Section, Table
from replication.report.plots import draw_leads
from replication.report.wording import signed, with_interval

OURS, OPQ, PQ, SVD_PQ = "allocated bits", "OPQ", "PQ", "SVD + PQ"
_METHODS = {"allocated": OURS, "opq": OPQ, "pq": PQ, "svd_pq": SVD_PQ, "unquantised": "full vectors"}
_RECALL, _NDCG = "neighbour_recall", "ndcg_at_10"
_DEVELOPMENT, _CONFIRMATION = "development", "confirmation"
_GROUPS = {
    **dict.fromkeys((*design_data.DEVELOPMENT, *design_data.DEVELOPMENT_COLLECTIONS), _DEVELOPMENT),
    **dict.fromkeys((*design_data.CONFIRMATION, *design_data.CONFIRMATION_COLLECTIONS), _CONFIRMATION),
    HEAVY_TAILS: "heavy tails",
}
_TIMES_FASTER = 20


def page(folder: Path) -> Page:
    scores, candidates = (_read(folder / f"{name}.csv") for name in ("scores", "candidates"))
    scores["method"] = scores["method"].map(_METHODS)
    sections = [_goal(scores), _by_set(scores), _choice(candidates), _provenance()]
    return Page.of(sections, "Are allocated bits as good as OPQ?")


def _read(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path) if path.exists() else pd.DataFrame(columns=["set", "bytes", "method", _RECALL])
    return table.assign(sets=table["set"].map(_group), **{} if _NDCG in table else {_NDCG: nan})


def _group(name: str) -> str:
    corpus, _, encoder = name.partition(":")
    return f"{_GROUPS.get(corpus, corpus)}, E5" if encoder else _GROUPS.get(corpus, corpus)


def _wide(rows: pd.DataFrame, value: str, *keys: str) -> pd.DataFrame:
    """Means, with a column for each method."""
    table = rows.dropna(subset=value).pivot_table(value, list(keys), "method", sort=False)
    return table.reindex(columns=list(_METHODS.values())).rename_axis(columns=None)


def _lead(means: pd.DataFrame, rival: str) -> Estimate:
    gaps = (means[OURS] - means[rival]).to_numpy()
    low, high = mean_intervals(gaps[None])[:, 0]
    return Estimate(gaps.mean(), low, high, p=nan)


def _goal(scores: pd.DataFrame) -> Section:
    is_confirmed = (scores["sets"] == _CONFIRMATION).any()
    scope = (
        "The defaults were chosen on the development sets, and frozen before they first ran on the confirmation sets."
        if is_confirmed
        else "This report covers only the development sets, on which the method's defaults were chosen. "
        "It uses other queries than that choice did, but it is no independent confirmation."
    )
    main = [group for group in (_CONFIRMATION, _DEVELOPMENT) if (scores["sets"] == group).any()]
    findings = [*_answer(main[0], scores[scores["sets"] == main[0]])] if main else []
    findings += [scope, *(_verdict(group, scores[scores["sets"] == group]) for group in main)]
    others = [own for group, own in scores.groupby("sets", sort=False) if group not in main]
    for is_met, start in ((False, "It misses OPQ's recall"), (True, "It also reaches OPQ's recall")):
        if cases := [_in_brief(own) for own in others if (_lead(_wide(own, _RECALL, "set"), OPQ).mean >= 0) == is_met]:
            findings.append(f"{start} {'; '.join(cases)}.")
    goal = (
        "The method is transform coding, and is not new. The goal is OPQ's mean neighbour recall or more, in a "
        "twentieth of its fitting time, with no lower nDCG@10 than PQ. PQ and OPQ get the full vectors. SVD + PQ "
        "first reduces them to 4 features for each byte. Faiss trains with distance_compute_blas_threshold=1. With its "
        "default, PQ and OPQ take several times as long on a few thousand rows, which would flatter our method."
    )
    setup = (
        "Each method is fitted once, on half of a set's documents. Only the other half is coded and searched, so the "
        "scores are not comparable with those for a whole collection. Queries are not quantised, and decoded vectors "
        "are scaled to unit length. The vectors are MiniLM's, or e5-small-v2's where marked E5. The pooled set joins "
        f"{names.enumerated([names.shown('dataset', name) for name in IN_POOL])}. The set with heavy tails is "
        "synthetic, from Student's t with 3 degrees of freedom. The large set joins nine corpora of short texts, and "
        "10,000 of its documents are stored. Intervals come from resampling the sets, and need five."
    )
    tables = [
        Table(name, caption, _wide(scores, value, "sets", "bytes").iloc[:, :columns].reset_index(), formats)
        for name, caption, value, columns, formats in (
            ("recall", "Mean neighbour recall.", _RECALL, 4, {}),
            ("ndcg", "Mean nDCG@10 on the collections.", _NDCG, 5, {}),
            ("seconds", "Mean CPU seconds of a fit.", "fit_seconds", 4, dict.fromkeys(_METHODS.values(), ".2f")),
        )
    ]
    blocks: list[Block] = [goal, setup, *(table for table in tables if len(table.data))]
    blocks += [_figure(main[0], scores[scores["sets"] == main[0]])] if main else []
    return Section(
        "Against PQ and OPQ",
        blocks,
        findings,
        commands=["fuzzylash run -m experiment=shrink dataset=custom dataset.path=vectors.npy"],
    )


def _answer(group: str, rows: pd.DataFrame) -> list[str]:
    recall, seconds = _wide(rows, _RECALL, "set"), _wide(rows, "fit_seconds", "set").sum()
    lead = _lead(recall, OPQ)
    answer = {1: "Yes", 0: "Unclear", -1: "No"}[lead.sign]
    return [
        f"{answer}: on the {len(recall)} {group} sets, neighbour recall differs from OPQ's by "
        f"{with_interval(lead, explained=True)}.",
        f"A fit is {seconds[OPQ] / seconds[OURS]:.0f} times as fast as OPQ's.",
    ]


def _figure(group: str, rows: pd.DataFrame) -> Figure:
    leads = [
        (f"{n_bytes} bytes", rival, *astuple(_lead(_wide(own, _RECALL, "set"), rival))[:3])
        for n_bytes, own in rows.groupby("bytes")
        for rival in (OPQ, SVD_PQ, PQ)
    ]
    caption = f"The lead over each rival on the {group} sets. Bars are pointwise 95% intervals across the sets."
    data = pd.DataFrame(leads, columns=["case", "method", "lead", "low", "high"])
    return Figure(
        "leads", caption, data, partial(draw_leads, label="Allocated bits minus the rival, in neighbour recall")
    )


def _verdict(group: str, rows: pd.DataFrame) -> str:
    recall, ndcg = _wide(rows, _RECALL, "set"), _wide(rows, _NDCG, "set")
    seconds = _wide(rows, "fit_seconds", "set").sum()
    speed, lead = seconds[OPQ] / seconds[OURS], _lead(recall, OPQ)
    met = {"recall": lead.mean >= 0, "time": speed >= _TIMES_FASTER}
    text = (
        f"On the {len(recall)} {group} sets, averaged over the budgets, neighbour recall differs from OPQ's by "
        f"{with_interval(lead, explained=True)}, from PQ's by {with_interval(_lead(recall, PQ))}, and from that of "
        f"SVD + PQ by {with_interval(_lead(recall, SVD_PQ))}. A fit is {speed:.0f} times as fast as OPQ's, and "
        f"{seconds[SVD_PQ] / seconds[OURS]:.1f} times as fast as that of SVD + PQ."
    )
    if len(ndcg):
        met["nDCG@10"] = _lead(ndcg, PQ).mean >= 0
        text += (
            f" On the {len(ndcg)} collections among them, nDCG@10 differs from PQ's by "
            f"{with_interval(_lead(ndcg, PQ))}, and from that of SVD + PQ by {with_interval(_lead(ndcg, SVD_PQ))}."
        )
    parts = [
        f"{word} for {names.enumerated(own)}"
        for word, is_met in (("met", True), ("missed", False))
        if (own := [name for name in met if met[name] == is_met])
    ]
    text += f" In the means, the goal is {', and '.join(parts)}."
    for value, label, rival in ((_RECALL, "recall", OPQ), (_NDCG, "nDCG@10", PQ)):
        for n_bytes, means in _wide(rows, value, "bytes").iterrows():
            if (gap := means[rival] - means[OURS]) > 0:
                text += f" At {n_bytes} bytes alone, {label} is {gap:.3f} below {rival}'s."
    return text


def _in_brief(rows: pd.DataFrame) -> str:
    recall = _wide(rows, _RECALL, "set")
    gaps = [f"from {rival} by {signed(_lead(recall, rival).mean, 3)}" for rival in (OPQ, PQ, SVD_PQ)]
    fitted = f"{rows['fitted_rows'].mean():,.0f} rows to fit on"
    return f"on “{rows['sets'].iloc[0]}” ({fitted}), where it differs {names.enumerated(gaps)}"


def _by_set(scores: pd.DataFrame) -> Section:
    sizes = scores.groupby("set", sort=False)[["fitted_rows", "neighbour_queries"]].first().astype(int)
    table = sizes.join(_wide(scores, _RECALL, "set").iloc[:, :4]).reset_index()
    table = table.rename(columns={"fitted_rows": "rows fitted on", "neighbour_queries": "queries"})
    blocks = [Table("recall_by_set", "Neighbour recall, averaged over the budgets.", table)]
    if len(ndcg := _wide(scores, _NDCG, "set")):
        ndcg.insert(0, "queries", scores.groupby("set")["search_queries"].first().dropna().astype(int))
        blocks.append(Table("ndcg_by_set", "nDCG@10, averaged over the budgets.", ndcg.reset_index()))
    return Section("Each set", list(blocks))


def _choice(candidates: pd.DataFrame) -> Section:
    if candidates.empty:
        return Section("How the defaults were chosen", [])
    by_method = candidates.groupby("method")
    table = candidates.pivot_table(_RECALL, "method", "sets").rename_axis(columns=None)
    table.insert(0, "all sets", means := by_method[_RECALL].mean())
    table = table.assign(**{"nDCG@10": by_method[_NDCG].mean(), "fit, seconds": by_method["fit_seconds"].mean()})
    table = table.loc[list(CANDIDATES)].rename_axis("candidate").reset_index()
    text = (
        "The first candidate weighs each axis by its standard deviation to the power 2.5, and deals the axes out to "
        "the bytes. k-means then refines each byte's centroids, starting from normal levels. Each other candidate "
        f"changes one thing. The default is “{CHOSEN}”, which needs no random start. Its mean recall is "
        f"{means.max() - means[CHOSEN]:.4f} below the best candidate's. The best and the worst differ by "
        f"{means.max() - means.min():.4f}."
    )
    caption = (
        f"Mean neighbour recall on the validation queries of {candidates['set'].nunique()} sets, over all budgets. "
        f"The {POOLED} set has the most rows to fit on."
    )
    formats = dict.fromkeys(table, ".4f") | {"fit, seconds": ".2f"}
    return Section("How the defaults were chosen", [text, Table("candidates", caption, table, formats)])


def _provenance() -> Section:
    text = (
        "The page is made from scores.csv and candidates.csv. Times are for one thread of an Intel Xeon (Ice Lake) "
        "that ran other jobs too, and the candidates' times for an AMD EPYC. "
        "The first command computes the rows that the files lack, and the second adds other sets:"
    )
    return Section("Provenance", [text, Code(["make allocated", "make allocated SETS='mr:e5 vectors.npy'"])])
