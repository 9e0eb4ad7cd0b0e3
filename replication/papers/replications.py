"""The one way in which papers reach a report. The rest of the product imports no other module of this package."""

from replication.analysis.compare.view import View
from replication.papers import lsa_notes, published
from replication.papers.karami import draws, example, figure3, readings, topics, variants, verdict
from replication.papers.karami.evidence import paper_rows, recognised
from replication.report.document import Section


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

    def around(self, general: dict[str, Section | None]) -> list[Section | None]:
        """The general sections, which are given by name and in order, with the papers' own among them."""
        all_readings, notes, claims = (
            readings.section(self._whole),
            lsa_notes.section(self._whole),
            verdict.section(self.main),
        )
        if all_readings and claims:  # the findings on all interpretations include the default one
            claims.findings = []
        sections = [all_readings, notes, claims]
        for name, section in general.items():
            if name == "curves" and section:
                section = figure3.with_figure3(self.main, section)
            if name != "map" or not (claims or notes):
                sections.append(section)
            if name == "fuzzifiers":
                sections.append(variants.section(self.main))
        return [*sections, example.section() if claims else None]
