"""Writes conf/README.md, the reference of keys and methods, from the comments in conf/."""

import re
from itertools import takewhile
from pathlib import Path

from replication.experiment.shipped import CONF

PAGE = CONF / "README.md"
_OPENING = """# Reference of keys and methods

`make reference` writes this page from the comments in the files beside it.
[Sweeps](../docs/sweeps.md) shows how to set the keys.
"""
_GROUPS = {
    "experiment": "A named sweep.",
    "task": "[What the features are used for](../docs/tasks.md).",
    "protocol": "How `classify` and `few_labels` split the corpus, and what the reducer may see.",
    "tokens": "How a text becomes terms, or a vector.",
    "weighting": (
        "The weight of a term that occurs c times in a document. Of the n documents that are fitted on, df hold the "
        "term, gf times in all. Terms outside the vocabulary are ignored, in a document's length too."
    ),
    "reducer": "The method of dimension reduction. It is unsupervised, unless it says otherwise.",
    "quantiser": "How a document's d features are stored. Sizes are rounded up to whole bytes.",
    "classifier": "What `task=classify` trains on the features.",
    "reading": "An interpretation of [what the paper leaves open](../docs/replication.md#what-the-paper-leaves-open).",
}
_COMMENTED_KEY = re.compile(r"^ *(?:- )?([a-zA-Z]\w*):(.*?) # (.+)$", re.MULTILINE)
_METHODS = ("reducer", "quantiser", "classifier")
_TARGET = re.compile(r"^_target_: (?!.*pipeline)(\S+)", re.MULTILINE)
_PLAIN_KEY = re.compile(r"^([a-z]\w*): ([\w.-]+)$", re.MULTILINE)


def page() -> str:
    parts = [_OPENING, "## Keys\n", _key_table(CONF / "config.yaml", "key")]
    for group, meaning in _GROUPS.items():
        rows = [[f"[`{path.stem}`]({group}/{path.name})", _described(path)] for path in _choices(group)]
        parts += [f"## {group}\n", f"{meaning}\n", _table([f"`{group}=`", "what it is"], rows)]
    custom = CONF / "dataset" / "custom.yaml"
    parts += ["## dataset\n", f"{_opening_comment(custom)}\n", _key_table(custom, "`dataset.`")]
    sweeper = CONF / "hydra" / "sweeper" / "study.yaml"
    parts += ["## The sweeper\n", f"{_opening_comment(sweeper)}\n", _key_table(sweeper, "`hydra.sweeper.`")]
    return "\n".join(parts)


def _choices(group: str) -> list[Path]:
    return sorted(CONF.glob(f"{group}/*.yaml"), key=lambda path: path.stem)


def _opening_comment(path: Path) -> str:
    lines = takewhile(lambda line: line.startswith("#"), path.read_text("utf-8").splitlines())
    comment = " ".join(line.removeprefix("# ") for line in lines if "@package" not in line)
    if not comment:
        raise ValueError(f"{path} must begin with a comment that says what it is.")
    return comment


def _commented_keys(path: Path) -> list[tuple[str, str, str]]:
    """The name, default and meaning of each. A default that is null, required or a block is empty."""
    keys = [(key, value.strip(), meaning) for key, value, meaning in _COMMENTED_KEY.findall(path.read_text("utf-8"))]
    return [(key, "" if value in ("null", "???") or "${" in value else value, meaning) for key, value, meaning in keys]


def _assignment(key: str, default: str) -> str:
    return f"`{key}={default}`" if default else f"`{key}`"


def _described(path: Path) -> str:
    lines = [_opening_comment(path)]
    if path.parent.name != "experiment":
        lines += [f"{_assignment(key, default)}: {meaning}" for key, default, meaning in _commented_keys(path)]
    if path.parent.name in _METHODS and (target := _TARGET.search(text := path.read_text("utf-8"))):
        keys = [_assignment(key, default) for key, default in _PLAIN_KEY.findall(text)]
        lines.append(", ".join([f"Class: `{target[1]}`", *keys]))
    return "<br>".join(lines)


def _key_table(path: Path, heading: str) -> str:
    rows = [[_assignment(key, default), meaning] for key, default, meaning in _commented_keys(path)]
    return _table([heading, "meaning"], rows)


def _table(headings: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [headings, ["---"] * len(headings), *rows])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
