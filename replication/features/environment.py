"""Values from the environment, such as a key for an API. Whatever we store has <env:NAME> in their place."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

_PLACEHOLDER = re.compile(r"<env:(\w+)>")
SHORTEST_TELLING = 8  # characters. A shorter value, such as "base", is part of other words by chance
_SHORTEST_WORD = 4  # and a shorter one yet, such as "en" or "5", is a word of other texts


class UnsetVariableError(LookupError):
    def __init__(self, name: str) -> None:
        super().__init__(f"A setting takes its value from the environment variable {name}, which is not set. Set it.")


def map_texts(change: Callable[[str], str], node: Any) -> Any:
    """A copy of nested lists and dicts, with every text in them changed."""
    if isinstance(node, dict):
        return {key: map_texts(change, value) for key, value in node.items()}
    if isinstance(node, list):
        return [map_texts(change, item) for item in node]
    return change(node) if isinstance(node, str) else node


def variables_in(settings: Any) -> list[str]:
    return sorted(set(_PLACEHOLDER.findall(str(settings))))


def concealed(text: str, names: Iterable[str], shortest: int = SHORTEST_TELLING) -> str:
    """With a placeholder for each value of these variables. One under the `shortest` length must be a whole word."""
    name_of = {os.environ[name]: name for name in sorted(names) if os.environ.get(name)}
    values = [value for value in name_of if len(value) >= min(shortest, _SHORTEST_WORD) or value == text]
    if not values:
        return text
    pattern = "|".join(
        re.escape(value) if len(value) >= shortest else rf"(?<!\w){re.escape(value)}(?!\w)"
        for value in sorted(values, key=len, reverse=True)
    )
    return re.sub(pattern, lambda found: f"<env:{name_of[found[0]]}>", text)


def revealed(settings: Any) -> Any:
    """With the present value in each placeholder."""
    return map_texts(lambda text: _PLACEHOLDER.sub(lambda found: _value(found[1]), text), settings)


def as_interpolations(settings: Any) -> Any:
    """As a config file spells them."""
    return map_texts(lambda text: _PLACEHOLDER.sub(r"${oc.env:\1}", text), settings)


def values_digest(names: list[str]) -> str:
    """It tells that a value has changed. It is short and slow to compute, so that it is no way to guess one."""
    return _slow_digest(repr([_value(name) for name in names]), repr(names))


@cache
def _slow_digest(text: str, salt: str) -> str:
    return hashlib.pbkdf2_hmac("sha256", text.encode(), salt.encode(), 200_000).hex()[:8]


def _value(name: str) -> str:
    if name not in os.environ:
        raise UnsetVariableError(name)
    return os.environ[name]
