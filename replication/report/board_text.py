"""Sentences about one leaderboard. None claims more than its interval."""

import numpy as np

from replication.analysis import names
from replication.analysis.compare.standings import Board, lead_over_unreduced
from replication.analysis.inference.statistics import Estimate
from replication.report.document import with_interval

_MOST_RIVALS = 2
SELECTION = "The interval for the first method against the unreduced vectors is widened to allow for selection bias."
COSTS = (
    "Model size is that of the fitted method, with its vocabulary. Query time is for the reducer to transform one "
    "query, and fit time is on one core. Both leave out tokenising or encoding the texts. Query time also leaves "
    "out the search itself, which includes a quantiser's rotation of the query."
)


def advice(found: Board, unit: str) -> str:
    if found.ranked.empty:
        return "No method has results on all of these corpora."
    first, metric = found.ranked.index[0], found.entries.metric
    where = f"At {found.part.size:,} {unit}" if found.part.size else "Averaged over the sizes"
    verb = "ranks first" if len(found.ranked) > 1 else "is the only method"
    means = found.ranked["score"]
    score, highest = f"{metric.label} {metric.spell(means[first])}", (metric.direction * means).idxmax()
    if metric.spell(means[highest]) != metric.spell(means[first]):
        score += f"; {highest} has the best mean, {metric.spell(means[highest])}"
    text = f"{where}, {first} {verb} ({score})"
    if len(found.ranked) > 1 and found.scores.shape[1] > 1:
        close = found.close_to_the_first()
        text += f", though not clearly ahead of {names.enumerated(close, _MOST_RIVALS)}" if close else ", clearly"
        text += "" if close else " ahead of the rest"
    if (lead := lead_over_unreduced([found])) is None:
        return f"{text}."
    outcome = verdict(lead.estimate, metric.direction)
    return f"{text}. It is {outcome} the unreduced vectors: {with_interval(lead.estimate, explained=True)}."


def verdict(lead: Estimate, direction: int) -> str:
    if np.isnan(lead.low):
        return "compared here with"
    if lead.low > 0 or lead.high < 0:
        return "better than" if direction * lead.mean > 0 else "worse than"
    return "not clearly different from"
