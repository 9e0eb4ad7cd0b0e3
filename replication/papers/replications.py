"""The one way in which papers reach a report. The rest of the product imports no other module of this package."""

from replication.analysis.compare.view import View
from replication.papers import lsa_notes, published
from replication.papers.karami import draws, example, readings, topics, variants, verdict
from replication.papers.karami.evidence import paper_rows, recognised
from replication.report.document import Section
from replication.report.sections import document_map


def main_results(view: View) -> View:
    """What is ranked and compared. Other interpretations of Karami's setup have a section of their own."""
    default = view.settings["cell"][view.settings["reading"] == "default"]
    return view.only(default) if 0 < len(default) < len(view.settings) else view


class Replications:
    """What the papers add to one study's report."""

    def __init__(self, view: View) -> None:
        self._whole = recognised(view)
        self.main = main_results(self._whole)
        scores, on_draws, on_topics = published.section(view), draws.section(self.main), topics.section(self.main)
        # Each answers one question over many corpora.
        self.overviews = [section for section in (scores, on_draws, on_topics) if section]
        varied = [key for key, section in ((draws.DRAW, on_draws), (topics.TOPIC, on_topics)) if section]
        only_papers_methods = len(paper_rows(self._whole.rows)) == len(view.rows)
        self.overviews_cover_all = (bool(scores) and all(cell.published for cell in view.tables.cells.values())) or (
            only_papers_methods and bool((view.cells[varied] != "").any(axis=1).all())
        )

    def around(self, general: list[Section]) -> list[Section]:
        """The papers' own sections, with the general ones among them."""
        on_readings, notes, claims = (
            readings.section(self._whole),
            lsa_notes.section(self._whole),
            verdict.section(self.main),
        )
        if on_readings and claims:  # the findings on all interpretations include the default one
            claims.findings = []
        if claims or notes:
            general = [section for section in general if section.title != document_map.TITLE]
        ending = [variants.section(self.main), example.section() if claims else None]
        return list(filter(None, [on_readings, notes, claims, *general, *ending]))
