"""The paper's main claim under each reading of what it leaves open."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.view import View, by
from replication.analysis.inference.statistics import corrected_t
from replication.papers.karami.claims import HOLDS, more_accurate
from replication.papers.karami.evidence import FUZZY, LINEAR, METHODS, Evidence
from replication.report.document import Figure, Section, Table
from replication.report.plots import draw_dots, panels
from replication.report.styles import REFERENCE, styles

AFTER_THE_FACT = "after_the_fact_"
_LEAD, _ABOVE_FLOOR = "FC − max(SVD, PCA)", "above the majority rate"


def section(view: View) -> Section | None:
    if view.rows["reading"].nunique() < 2:
        return None
    table, dots, skipped, holds_on_ohsumed = [], [], [], False
    ordered = view.rows.sort_values("reading", key=lambda readings: readings.map(_place), kind="stable")
    for dataset, rows in by(view.rows, "dataset"):
        earlier: dict[str, pd.DataFrame] = {}
        for reading, _, own in by(ordered[ordered["dataset"] == dataset], "reading", "condition"):
            where = {"corpus": names.shown("dataset", dataset), "reading": _label(reading, own)}
            if (evidence := Evidence.of(_completed(view, own, rows))) is None:
                skipped.append(f"{where['reading']} on {where['corpus']}")
                continue
            verdict, means = more_accurate(evidence), 100 * evidence.score.mean()[list(METHODS)]
            outcome = {"majority": 100 * evidence.majority_rate, "claim": verdict.descriptive}
            same_as = next((name for name, accuracy in earlier.items() if accuracy.equals(evidence.accuracy)), "")
            table.append(where | means.to_dict() | outcome | {"test": verdict.inferential, "same as": same_as})
            earlier[where["reading"]] = evidence.accuracy
            holds_on_ohsumed |= dataset == "ohsumed" and verdict.descriptive == HOLDS
            dots += [where | dot for dot in _dots(evidence)]
    if not table:
        return None
    verdicts, data = pd.DataFrame(table), pd.DataFrame(dots)
    text = (
        "Each reading changes one choice that the paper does not state; conf/reading has their files. Where a reading "
        "cannot change a reducer, the default's cells stand in. A star marks a combination chosen after the fact, "
        "from the single readings that favoured FC most: its lead is an optimistic one. A reading whose every fold has "
        "the accuracy of an earlier one is not counted again. The others share documents, folds and often cells, so "
        "they are not independent trials either."
    )
    if skipped:
        text += f" Too few cells to judge: {names.enumerated(skipped)}."
    caption = (
        "The main claim across readings. Accuracy is averaged over classifiers, "
        "dims and folds; bars are pointwise 95% intervals."
    )
    blocks: list[Any] = [text, Figure("readings", caption, data, _draw)]
    blocks.append(
        Table(
            "reading_verdicts",
            "Mean accuracy (%), and whether both FCs are above both SVD and PCA.",
            verdicts,
            dict.fromkeys(verdicts, ".2f"),
        )
    )
    title = "Karami's main claim under every fair reading"
    return Section("Every fair reading", blocks, _findings(verdicts, holds_on_ohsumed), title)


def _place(reading: str) -> tuple[bool, bool, str]:
    return reading != "default", reading.startswith(AFTER_THE_FACT), reading


def _dots(evidence: Evidence) -> Iterator[dict[str, Any]]:
    means = evidence.score.mean()
    rival = evidence.by_fold(means[list(LINEAR)].idxmax())
    for method in FUZZY:
        lead = corrected_t(100 * (evidence.by_fold(method) - rival))
        yield {"panel": _LEAD, "method": method, "points": lead.mean, "low": lead.low, "high": lead.high}
    for method in METHODS:
        yield {"panel": _ABOVE_FLOOR, "method": method, "points": 100 * (means[method] - evidence.majority_rate)}


def _label(reading: str, rows: pd.DataFrame) -> str:
    """The reading, and whatever else sets this condition apart."""
    label = reading.removeprefix(AFTER_THE_FACT).replace("_", " ")
    if reading.startswith(AFTER_THE_FACT):
        label += " *"
    first = rows.iloc[0]
    details = ", ".join(filter(None, first["corpus"].parts.values()))
    rest = [text for name, text in first["condition"].parts.items() if text and name not in ("corpus", "reading")]
    return ", ".join([f"{label} ({details})" if details else label, *rest])


def _completed(view: View, own: pd.DataFrame, same_dataset: pd.DataFrame) -> pd.DataFrame:
    """A reading's rows, and the default's for the reducers that it cannot change."""
    first = own.iloc[0]
    cell = view.tables.cells.get(first["cell"])
    if cell is None or (changed := cell.only.get("reducer")) is None:
        return own
    default = same_dataset[(same_dataset["reading"] == "default") & ~same_dataset["reducer"].isin(changed)]
    alike = ["corpus", "preprocessing", "protocol"]
    return pd.concat([own, default[(default[alike] == first[alike]).all(axis=1)]])


def _findings(verdicts: pd.DataFrame, holds_on_ohsumed: bool) -> list[str]:
    holds = verdicts[verdicts["claim"] == HOLDS]
    everywhere = [reading for reading, own in by(holds, "reading") if len(own) == verdicts["corpus"].nunique()]
    if holds.empty:
        findings = ["There is no reading in which the paper's main claim holds."]
    else:
        scope = f"under {names.enumerated(everywhere)} it is" if everywhere else "under none is it"
        findings = [
            "There are readings in which the paper is right on a corpus, in that both FCs have a higher mean accuracy "
            f"than SVD and PCA; {scope} right on every corpus."
        ]
    for corpus, own in by(verdicts[verdicts["same as"] == ""], "corpus"):
        right = own[own["claim"] == HOLDS]
        leads = right[list(FUZZY)].min(axis=1) - right[list(LINEAR)].max(axis=1)
        largest = f", by at most {leads.max():.2f} points" if len(right) else ""
        findings.append(
            f"{corpus}: the claim holds in {len(right)} of {len(own)} readings with distinct results{largest}; the "
            f"test is for it in {(own['test'] == 'for').sum()} and against it in {(own['test'] == 'against').sum()}."
        )
    if holds_on_ohsumed:
        findings.append("Nearly all readings of Ohsumed share one draw of its documents; reports/draws judges many.")
    return findings


def _draw(canvas: Any, data: pd.DataFrame) -> None:
    look = styles(METHODS)
    height = 0.8 + 0.19 * data.groupby("corpus")["reading"].nunique().max()
    for axes, rows in panels(canvas, data, ("corpus", "panel"), 2, height):
        draw_dots(axes, rows, "reading", "points", look)
        axes.axvline(0, **REFERENCE)
        axes.set_xlabel("Accuracy, in points")
        if not axes.get_subplotspec().is_first_col():
            axes.set_yticklabels([])
