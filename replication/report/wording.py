"""A report's sentences and its glossary, which are in YAML files, and how numbers are written in them."""

import math
import re
import shlex
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import yaml

from replication.analysis.inference.statistics import Estimate
from replication.analysis.names import enumerated
from replication.wording import counted, in_bytes


def say(key: str, **values: Any) -> str:
    """The text under a key of sentences.yaml, such as "settings.best"."""
    return " ".join(_template(key).render(values).split())


def definitions(text: str) -> dict[str, str]:
    """Of the terms that occur in the text."""
    terms = read_yaml("glossary.yaml").items()
    return {term: meaning for term, (uses, meaning) in terms if re.search(rf"\b({uses})(?!\w)", text)}


@cache
def read_yaml(name: str) -> Any:
    return yaml.safe_load(Path(__file__).with_name(name).read_bytes())


def percent(value: float) -> str:
    return f"{100 * value:.2f}%"


def signed(value: float, digits: int = 2) -> str:
    """A value that rounds to 0 has no sign."""
    text = f"{value:+.{digits}f}"
    return text.replace("-", "−") if float(text) else text[1:]


def rounded_up(bound: float, digits: int) -> str:
    """A bound on a loss, which rounding must not shrink."""
    return f"{math.ceil(round(max(bound, 0) * 10**digits, 6)) / 10**digits:.{digits}f}"


def with_interval(estimate: Estimate, digits: int = 3, explained: bool = False) -> str:
    """Such as +0.012 (−0.004 to +0.028). The first in a passage should be `explained` as a 95% interval."""
    ends = f"{'95% interval ' if explained else ''}{signed(estimate.low, digits)} to {signed(estimate.high, digits)}"
    return signed(estimate.mean, digits) + ("" if pd.isna(estimate.low) else f" ({ends})")


def _share(value: float) -> str:
    return f"{value:.1%}"


@cache
def _template(key: str) -> jinja2.Template:
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    filters: list[Any] = [counted, enumerated, in_bytes, percent, rounded_up, with_interval]
    environment.filters |= {function.__name__: function for function in filters} | {
        "share": _share,
        "quoted": shlex.quote,
    }
    environment.tests["known"] = pd.notna
    group, name = key.split(".")
    return environment.from_string(read_yaml("sentences.yaml")[group][name])
