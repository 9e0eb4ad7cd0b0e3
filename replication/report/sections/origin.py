"""Where a study's results came from: its corpora, its keys, its machines and its commands."""

import shlex

import pandas as pd

from replication.analysis import names
from replication.analysis.compare.standings import CONFIRMATION, DEVELOPMENT
from replication.analysis.compare.view import View, by
from replication.corpora.catalogue import entries as catalogue
from replication.experiment.store.record import CorpusFacts
from replication.report.document import Block, Code, Section, Table
from replication.report.wording import read_yaml, say

_MOST_CLASSES, _MOST_NAMED, _MOST_COMMANDS = 8, 20, 2


def section(view: View, main: View) -> Section:
    """`main` has the cells that are ranked."""
    about, section = view.tables.about, Section("Provenance", [])
    meanings, shared = read_yaml("sentences.yaml")["keys"], {}
    for key in ("tokens", "weighting", "protocol") if _has_texts(view) else ("weighting", "protocol"):
        if view.cells[key].nunique() == 1 and (choice := view.cells[key].iloc[0]) != "none":
            shared[f"{key}={choice}"] = meanings.get(f"{key}={choice}", meanings[key])
    readers = view.cells["method"][view.cells["reads_text"]].unique().tolist()
    section.blocks += filter(None, [say("origin.keys", shared=shared, readers=readers)])
    if not about.environments:
        section.blocks.append(say("origin.unknown"))
        return section
    checks = [shlex.join(["fuzzylash", "verify", view.folder])] if view.folder and view.tables.cells else []
    if about.commands:
        section.blocks += [say("origin.commands", checks=checks), Code([*about.commands, *checks])]
        section.commands = about.commands[:_MOST_COMMANDS]
    section.blocks += _corpora(view, main)
    section.blocks += [say("origin.environment", made=made) for made in about.environments]
    section.blocks += [say("origin.warned", kind=kind, **warned) for kind, warned in about.warnings.items()]
    return section


def _has_texts(view: View) -> bool:
    """Tokens mean nothing for a matrix."""
    corpora = view.tables.about.corpora.values()
    return not corpora or not all(facts.is_matrix for facts in corpora)


def _corpora(view: View, main: View) -> list[Block]:
    cells = view.cells.assign(
        digest=view.cells["cell"].map({key: cell.corpus for key, cell in view.tables.cells.items()})
    )
    is_benchmark = any(cell.dataset.benchmark for cell in view.tables.cells.values())
    rows, remarks = [], []
    for digest, of_corpus in by(cells.dropna(subset="digest"), "digest"):
        facts = view.tables.about.corpora[digest]
        classified = of_corpus[of_corpus["task"] == "classify"]
        candidates = classified if len(classified) else of_corpus
        first = candidates.iloc[candidates["cell"].isin(main.cells["cell"]).argmax()]
        row = {
            "corpus": first["split" if len(classified) == len(of_corpus) else "corpus"],
            "documents": facts.documents,
        }
        row |= {"queries": facts.queries or "", "classes": _class_sizes(facts)}
        if is_benchmark and (known := catalogue().get(first["dataset"])):
            row |= {"classes": len(facts.classes) or "", "what it is": known.about}
            row |= {"role": DEVELOPMENT if known.development else CONFIRMATION}
            row |= {"credit": f"{known.credit}; terms: {known.terms}"}
        else:
            row["duplicates across folds"] = _straddling(classified[classified["condition"] == first["condition"]])
            remarks += [facts.credit, *facts.notes]
            # Many tasks on the same documents share one remark.
            name = (
                first["corpus"]
                if cells["digest"].nunique() <= _MOST_NAMED
                else names.shown("dataset", first["dataset"])
            )
            remarks.append(say("origin.empty", name=name, count=facts.empty_documents))
        rows.append(row | {"digest": digest[:12]})
    if not rows:
        return []
    table = pd.DataFrame(rows).fillna("")
    table = table.loc[:, (table != "").any()]
    caption = say("origin.corpora", columns=list(table))
    return [Table("corpora", caption, table), " ".join(dict.fromkeys(filter(None, remarks)))]


def _straddling(cells: pd.DataFrame) -> str:
    by_seed = cells.reindex(columns=["seed", "straddling_duplicates"]).groupby("seed").first()
    return ", ".join(f"{count:,.0f}" for count in by_seed["straddling_duplicates"].dropna())


def _class_sizes(facts: CorpusFacts) -> str:
    sizes = [f"{name}: {size:,}" for name, size in zip(facts.classes, facts.class_sizes, strict=True)]
    return "; ".join(sizes if len(sizes) <= _MOST_CLASSES else [*sizes[:_MOST_CLASSES], "…"])
