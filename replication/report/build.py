"""Assembling a report and writing its folder."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from replication.corpora.spreadsheet import to_csv
from replication.errors import InputError
from replication.experiment import storage
from replication.experiment.cell import fingerprint
from replication.report import names
from replication.report.document import Figure, Section, Table
from replication.report.pages import html_page, latex_table, markdown_page
from replication.report.tables import Tables
from replication.report.view import View

_MANIFEST = ".manifest.json"


@dataclass(frozen=True)
class Options:
    metric: str | None = None
    margin: float = 0.01
    formats: tuple[str, ...] = ("png", "pdf")
    width: float = 7.0


def sections(view: View) -> list[Section]:
    from replication.report.sections import (
        choices,
        confusion,
        curves,
        fuzzy,
        lsa,
        paper,
        provenance,
        ranking,
        readings,
        reducers,
    )

    verdicts = [readings.section(view), paper.section(view)]
    ranked = ranking.section(view)
    if any(verdicts):  # the verdict is the finding; a ranking of the paper's cells would only distract
        ranked.findings = []
    if verdicts[0] and verdicts[1]:  # the readings' findings include the default's
        verdicts[1].findings = []
    found = [
        *(provenance.gaps(view), verdicts[0], lsa.section(view), curves.section(view), verdicts[1]),
        *(choices.weightings(view), fuzzy.fuzzifiers(view), ranked, fuzzy.against_svd(view), confusion.section(view)),
        *(reducers.prototypes(view), reducers.cost(view), reducers.top_terms(view)),
        *(paper.example() if verdicts[1] else None, provenance.origin(view), choices.advice(view)),
    ]
    return [section for section in found if section]


def write_report(tables: Tables, folder: Path, options: Options, reuse: bool = False) -> dict:
    """Returns the manifest: version, files and findings. With `reuse`, a report that is up to date is kept."""
    files = tables.files()
    version = fingerprint(vars(options), _code_digest(), [hashlib.sha256(data).hexdigest() for data in files.values()])
    old = storage.read_json(folder / _MANIFEST) or {"version": None, "files": []}
    if reuse and old["version"] == version and all((folder / name).exists() for name in old["files"]):
        return old
    view = View.of(tables, options.metric, options.margin)
    parts = sections(view)
    files |= _render(view, parts, options)
    if old["version"] is None and (theirs := [n for n in ("README.md", "index.html") if (folder / n).exists()]):
        raise InputError(f"{folder / theirs[0]} is not a report's and would be overwritten. Choose another folder.")
    # Listed before they are written, so that the next report knows them even if this one is cut off.
    storage.write_text(folder / _MANIFEST, json.dumps({"version": "", "files": [*old["files"], *files]}))
    for name, data in files.items():
        with storage.replacing(folder / name) as temporary:
            temporary.write_bytes(data)
    # Only what an earlier report wrote is removed, and only from where reports write.
    for path in (*folder.glob("*.csv"), *folder.glob("figures/*"), *folder.glob("tables/*")):
        if (name := path.relative_to(folder).as_posix()) in old["files"] and name not in files:
            path.unlink()
    manifest = {"version": version, "files": sorted(files), "findings": [text for s in parts for text in s.findings]}
    storage.write_text(folder / _MANIFEST, json.dumps(manifest, indent=0) + "\n")
    return manifest


def _render(view: View, parts: list[Section], options: Options) -> dict[str, bytes]:
    from replication.report.plots import render

    files, images = {}, {}
    for block in (block for section in parts for block in section.blocks):
        if isinstance(block, Table):
            files[f"tables/{block.name}.csv"] = to_csv(block.data, 8).encode()
            files[f"tables/{block.name}.tex"] = latex_table(block).encode()
        elif isinstance(block, Figure):
            width = options.width if block.in_page else max(options.width / 2, 3.3)
            drawn = render(block, dict.fromkeys(["png", *options.formats]), width)  # the pages need the PNG
            files |= {f"figures/{block.name}.{kind}": data for kind, data in drawn.items()}
            files[f"figures/{block.name}.csv"] = to_csv(block.data, 8).encode()
            images[block.name] = drawn["png"]
    title = f"Dimension reduction on {names.enumerated(view.cells['corpus'].unique().tolist(), 4)}"
    files["index.html"] = html_page(title, parts, images).encode()
    files["README.md"] = markdown_page(title, parts).encode()
    return files


def _code_digest() -> str:
    sources = sorted(Path(__file__).parent.glob("**/*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
