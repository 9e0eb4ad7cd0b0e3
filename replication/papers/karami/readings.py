"""The paper's main claim under each interpretation of its setup. The config key `reading` chooses one."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.view import View, by
from replication.analysis.inference.statistics import corrected_t
from replication.papers.karami.claims import HOLDS, MAIN_CLAIM, more_accurate
from replication.papers.karami.evidence import FUZZY, LINEAR, METHODS, Evidence
from replication.report.document import Block, Figure, Section, Table
from replication.report.plots import draw_dots, panels
from replication.report.styles import REFERENCE, styles
from replication.wording import counted

AFTER_THE_FACT = "after_the_fact_"
_LEAD, _ABOVE_MAJORITY = "FC − max(SVD, PCA)", "above the majority rate"
_CHANGES = {
    "absolute_stop": "FC stops at an absolute change of 1e-5, instead of a relative one",
    "authors_habits": "the tokens and the two random starts of the author's public script for a related method",
    "five_starts": "FC keeps the best of five random starts",
    "four_decimals": "features are rounded to four decimals, as in a file passed to Weka",
    "six_decimals": "the same, with six decimals",
    "ohsumed_files": "Ohsumed is sampled by file, not by abstract, so it has duplicates and conflicting labels",
    "ohsumed_redrawn": "another random sample of Ohsumed's negative abstracts",
    "rare_terms_dropped": "terms in fewer than five documents are dropped",
    "reuters_with_body": "only the Reuters stories that have a body",
    "reuters_with_topic": "only the Reuters stories that have a topic",
    "scaled_pca": "PCA scales each term to unit variance",
    "stemmed": "words are stemmed",
    "stop_words_kept": "stop words are kept",
    "strict_protocol": "everything is fitted on the training folds alone",
    "u_alone": "SVD and PCA return U instead of UΣ",
    "unit_rows": "SVD and PCA get documents scaled to unit length, as FC always does",
    f"{AFTER_THE_FACT}files_and_stop_words": "ohsumed_files and stop_words_kept together",
    f"{AFTER_THE_FACT}four_kindest": "stop_words_kept, stemmed, rare_terms_dropped and unit_rows together",
    f"{AFTER_THE_FACT}stop_words_and_stems": "stop_words_kept and stemmed together",
}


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
        "The paper leaves parts of its setup open. Each interpretation changes one such choice from our default. The "
        "key reading= selects an interpretation, and conf/reading has their files. If an interpretation cannot affect "
        "a reducer, that reducer's default results are used. A star marks a combination that we chose after seeing "
        "the results, from the changes that favoured FC most, so its result for FC is optimistic. An interpretation "
        "with the same accuracy as an earlier one in every fold is not counted again. The others share documents, "
        "folds and often results, so they are not independent trials either."
    )
    if skipped:
        text += f" Too few cells to judge: {names.enumerated(skipped)}."
    blocks: list[Block] = [text]
    if changes := [item for item in _CHANGES.items() if item[0] in set(view.rows["reading"])]:
        described = pd.DataFrame(changes, columns=["interpretation", "what changes"])
        blocks.append(Table("interpretations", "The interpretations, by their value of reading=.", described))
    caption = (
        "Accuracy under each interpretation, averaged over classifiers, dims and folds. Left: each FC variant minus "
        "the better of SVD and PCA, with pointwise 95% intervals. Right: each reducer minus the majority rate."
    )
    blocks.append(Figure("readings", caption, data, _draw))
    caption = (
        "Mean accuracy (%). The claim holds if both FC variants are above both SVD and PCA. The test is “for” it if "
        "all four differences are significantly positive, and “against” it if at least one is significantly negative."
    )
    headings = {"reading": "interpretation", "majority": "majority rate", "same as": "same results as"}
    blocks.append(
        Table(
            "reading_verdicts",
            caption,
            verdicts.rename(columns=headings),
            dict.fromkeys([*verdicts, "majority rate"], ".2f"),
        )
    )
    title = "Karami's main claim under other interpretations of the paper's setup"
    return Section("Interpretations of the setup", blocks, _findings(verdicts, holds_on_ohsumed), title)


def _place(reading: str) -> tuple[bool, bool, str]:
    return reading != "default", reading.startswith(AFTER_THE_FACT), reading


def _dots(evidence: Evidence) -> Iterator[dict[str, Any]]:
    means = evidence.score.mean()
    rival = evidence.by_fold(means[list(LINEAR)].idxmax())
    for method in FUZZY:
        lead = corrected_t(100 * (evidence.by_fold(method) - rival))
        yield {"panel": _LEAD, "method": method, "points": lead.mean, "low": lead.low, "high": lead.high}
    for method in METHODS:
        yield {"panel": _ABOVE_MAJORITY, "method": method, "points": 100 * (means[method] - evidence.majority_rate)}


def _label(reading: str, rows: pd.DataFrame) -> str:
    """The interpretation, and whatever else sets this condition apart."""
    label = reading.removeprefix(AFTER_THE_FACT).replace("_", " ")
    if reading.startswith(AFTER_THE_FACT):
        label += " *"
    first = rows.iloc[0]
    details = ", ".join(filter(None, first["corpus"].parts.values()))
    rest = [text for name, text in first["condition"].parts.items() if text and name not in ("corpus", "reading")]
    return ", ".join([f"{label} ({details})" if details else label, *rest])


def _completed(view: View, own: pd.DataFrame, same_dataset: pd.DataFrame) -> pd.DataFrame:
    """An interpretation's rows, and the default's for the reducers that it cannot change."""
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
    findings = ["Under no interpretation of its setup does the paper's main claim hold on every corpus."]
    if everywhere:
        findings = [f"The paper's main claim holds on every corpus under {names.enumerated(everywhere)}."]
    tested = []
    for corpus, own in by(verdicts[verdicts["same as"] == ""], "corpus"):
        right, tests = own[own["claim"] == HOLDS], own["test"].tolist()
        leads = right[list(FUZZY)].min(axis=1) - right[list(LINEAR)].max(axis=1)
        largest = f", by at most {leads.max():.2f} percentage points" if len(right) else ""
        findings.append(
            f"On {corpus}, the claim holds under {len(right)} of {counted(len(own), 'interpretation')} with distinct "
            f"results{largest}."
        )
        tested.append(
            f"On {corpus}, FC is significantly better than both SVD and PCA under {tests.count('for')}, and "
            f"significantly worse than at least one of them under {tests.count('against')}."
        )
    findings += [MAIN_CLAIM, *tested]
    if holds_on_ohsumed:
        findings.append(
            "Nearly all interpretations use the same random sample of Ohsumed. For many samples, see reports/draws."
        )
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
