"""Writing a report's folder, without touching any other file in it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from replication.errors import InputError
from replication.io import storage
from replication.io.spreadsheet import to_csv
from replication.report.document import Figure, Page, Table
from replication.report.fonts import fonts_for
from replication.report.pages import html_page, latex_table, markdown_page
from replication.report.plots import render

_MANIFEST = ".manifest.json"
_NARROWEST_HALF = 3.3


@dataclass
class Manifest:
    version: str = ""  # of all that went into the report; "" while it is being written
    files: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)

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


def rendered(page: Page, formats: tuple[str, ...], width: float) -> dict[str, bytes]:
    """The content of the pages, figures and tables, by file name."""
    files = {}
    for block in (block for section in page.sections for block in section.blocks):
        if isinstance(block, Table):
            files[f"tables/{block.name}.csv"] = to_csv(block.exported, 8).encode()
            files[f"tables/{block.name}.tex"] = latex_table(block).encode()
        elif isinstance(block, Figure):
            inches = width if block.in_page else max(width / 2, _NARROWEST_HALF)
            drawn = render(block, dict.fromkeys(["png", *formats]), inches)  # the pages need the PNG
            files |= {f"figures/{block.name}.{kind}": data for kind, data in drawn.items()}
            files[f"figures/{block.name}.csv"] = to_csv(block.exported, 8).encode()
            if missing := fonts_for(block.data).missing:
                block.caption += (
                    f" No installed font has {missing[:12]}, so these characters show as boxes. "
                    "Install one that does, such as Noto Sans for their script, and run fuzzylash report again."
                )
    files["index.html"] = html_page(page, files).encode()
    files["README.md"] = markdown_page(page).encode()
    return files


def check_is_free(folder: Path) -> None:
    """Without its manifest, a report is known by its pages, which both have a section on provenance."""
    storage.refuse_outward_links(folder, ("figures", "tables"))
    if Manifest.read(folder) is None:
        for name, heading in (("README.md", b"\n## Provenance\n"), ("index.html", b">Provenance</h2>")):
            page = folder / name
            if page.exists() and not ((folder / "study.json").exists() and heading in page.read_bytes()):
                raise InputError(
                    f"{page} is not part of a report and would be overwritten. Move it, or choose another folder."
                )


def write_files(folder: Path, files: dict[str, bytes], manifest: Manifest) -> None:
    earlier = (Manifest.read(folder) or Manifest()).files
    # Listed before they are written, so that the next report knows them even if this one is cut off.
    Manifest(files=[*earlier, *files]).write(folder)
    for name, data in files.items():
        storage.write_bytes(folder / name, data)
    # Only what an earlier report wrote is removed, and only from where reports write.
    for path in (*folder.glob("*.csv"), *folder.glob("*.npz"), *folder.glob("figures/*"), *folder.glob("tables/*")):
        if (name := path.relative_to(folder).as_posix()) in earlier and name not in files:
            path.unlink()
    manifest.write(folder)
