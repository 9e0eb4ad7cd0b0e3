"""Wording that messages and reports share."""

import re
from collections.abc import Sequence


def counted(n: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun: "1 row", "1,200 rows", "2 classes". Give `plural` if it is irregular."""
    if n == 1:
        return f"1 {noun}"
    if plural is None:
        plural = f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else re.sub("(?<=[^aeiou])y$", "ie", noun) + "s"
    return f"{n:,} {plural}"


def in_bytes(size: float, exact: bool = False) -> str:
    """Such as "32 bytes" or "1.5 MB". With `exact`, always in bytes."""
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale and not exact:
            return f"{size / scale:,.1f} {unit}"
    return counted(round(size), "byte")


def some_lines(lines: Sequence[object], most: int = 5) -> str:
    """The first few line numbers or names, for a message."""
    shown = ", ".join(map(str, lines[:most]))
    return f"{shown}, …" if len(lines) > most else shown


def as_override(key: str, names: Sequence[str]) -> str:
    """A key with one value or a list of them, as it must be typed in a shell for Hydra."""
    joined = ",".join(name if re.fullmatch(r"[\w.*]+", name, re.ASCII) else f"'{name}'" for name in names)
    override = f"{key}={joined}" if len(names) == 1 else f"{key}=[{joined}]"
    return override if re.fullmatch(r"[\w.=]+", override, re.ASCII) else f'"{override}"'
