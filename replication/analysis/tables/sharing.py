"""Tables without the user's folders. A typed absolute path becomes the file's name, beside the corpus's digest."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from replication.experiment.cell import fingerprint
from replication.io.paths import command_without_folders, is_absolute, without_folders

if TYPE_CHECKING:
    from replication.analysis.tables.results import About, Tables

_DIGEST = "dataset.digest"


def shareable(tables: "Tables") -> "Tables":
    """Its cells keep their paths, since they may be computed again. They lose them when they are written."""
    paths = {path for cell in tables.cells.values() for path in cell.paths}
    if "dataset.path" in tables.results:  # a results.csv may come without its cells
        paths.update(filter(is_absolute, tables.results["dataset.path"].unique()))
    return replace(tables, results=_results(tables, paths), about=_about(tables.about, paths))


def _results(tables: "Tables", paths: set[str]) -> pd.DataFrame:
    results = tables.results.copy()
    digests = results["cell"].map({key: cell.corpus[:8] for key, cell in tables.cells.items()})
    for key in [key for key in results if "." in key]:
        names = {value: without_folders(value, paths) for value in results[key].unique() if isinstance(value, str)}
        names = {value: name for value, name in names.items() if name != value}
        if not names:
            continue
        has_digest = key.startswith("dataset.") and digests.notna().all()
        if has_digest and _DIGEST not in results:
            results.insert(results.columns.get_loc(key), _DIGEST, digests)  # type: ignore[arg-type]
        if not has_digest and results[key].replace(names).nunique() < results[key].nunique():
            names = {value: f"{name} ({fingerprint(value)[:8]})" for value, name in names.items()}
        results[key] = results[key].replace(names)
    return results


def _about(about: "About", paths: set[str]) -> "About":
    def shown(entry: dict[str, Any]) -> dict[str, Any]:
        return {key: without_folders(text, paths) if isinstance(text, str) else text for key, text in entry.items()}

    corpora = {
        digest: replace(facts, notes=[without_folders(note, paths) for note in facts.notes])
        for digest, facts in about.corpora.items()
    }
    return replace(
        about,
        commands=list(dict.fromkeys(command_without_folders(command, paths) for command in about.commands)),
        corpora=corpora,
        missing=[shown(cell) for cell in about.missing],
        warnings={kind: shown(warning) for kind, warning in about.warnings.items()},
        subset=without_folders(about.subset, paths),
    )
