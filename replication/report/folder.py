"""Writing a report's folder, without touching any other file in it."""

import json
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self

from replication.analysis.tables.migration import files_without_ledger
from replication.analysis.tables.results import TABLE_FILES
from replication.io import storage
from replication.io.own_files import LEDGER, OwnFiles
from replication.io.spreadsheet import to_csv
from replication.report.document import Page, Table
from replication.report.fonts import fonts_for
from replication.report.latex import latex_table
from replication.report.pages import html_page, markdown_page
from replication.report.plots import PlotOptions, render

_MANIFEST = ".manifest.json"
_NARROWEST_HALF = 3.3


@dataclass
class Manifest:
    version: str = ""  # of the tables and the code that it came from
    files: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    style: dict[str, Any] = field(default_factory=dict)  # the options that it keeps when its study grows

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        try:
            return cls(**storage.read_json(folder / _MANIFEST))
        except TypeError:
            return None

    def write(self, folder: Path) -> None:
        storage.write_text(folder / _MANIFEST, json.dumps(asdict(self), indent=0) + "\n")

    def is_whole(self, folder: Path) -> bool:
        return all((folder / name).exists() for name in self.files)


def rendered(
    page: Page, formats: tuple[str, ...], width: float, plots: dict[str, PlotOptions] | None = None
) -> dict[str, bytes]:
    """The content of the pages, figures and tables, by file name. `plots` has options for the figures of a metric."""
    files = {}
    for block in page.data:
        if isinstance(block, Table):
            files[f"tables/{block.name}.csv"] = to_csv(block.exported, 8).encode()
            files[f"tables/{block.name}.tex"] = latex_table(block, width).encode()
        else:
            inches = width if block.in_page else max(width / 2, _NARROWEST_HALF)
            options = (plots or {}).get(block.metric, PlotOptions())
            drawn = render(block, dict.fromkeys(["png", *formats]), inches, options)  # the pages need the PNG
            files |= {f"figures/{block.name}.{kind}": data for kind, data in drawn.items()}
            files[f"figures/{block.name}.csv"] = to_csv(block.exported, 8).encode()
            if missing := fonts_for(block.data).missing:
                block.caption += (
                    f" No installed font has {missing[:12]}, so these characters show as boxes. "
                    "Install one that does, such as Noto Sans for their script, and write the report again."
                )
    files["index.html"] = html_page(page, files).encode()
    files["README.md"] = markdown_page(page).encode()
    return files


def write_readme(page: Page, folder: Path) -> None:
    """The Markdown page and its pictures alone, for a report that is no study's."""
    for name, content in rendered(page, (), 7.0).items():
        if name.endswith((".md", ".png")):
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)


def report_files(folder: Path) -> OwnFiles:
    storage.refuse_outward_links(folder, ("figures", "tables"))
    older = cache(lambda: set() if (folder / LEDGER).exists() else _files_without_ledger(folder))
    return OwnFiles(folder, lambda name: name in older())


def write_files(folder: Path, files: dict[str, bytes], manifest: Manifest) -> None:
    own = report_files(folder)
    earlier = (Manifest.read(folder) or Manifest()).files
    # A manifest may come from someone else, so nothing is removed from where reports do not write.
    present = [*folder.glob("*.csv"), *folder.glob("*.npz"), *folder.glob("figures/*"), *folder.glob("tables/*")]
    stale = {path.relative_to(folder).as_posix() for path in present}.intersection(earlier) - files.keys()
    own.write(files, stale)
    manifest.write(folder)


def _files_without_ledger(folder: Path) -> set[str]:
    named = files_without_ledger(folder)
    return {*(Manifest.read(folder) or Manifest()).files, *named, *(TABLE_FILES if named else ())}
