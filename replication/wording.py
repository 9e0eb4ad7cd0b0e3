"""Wording that messages and reports share."""

import re


def counted(n: int, noun: str, plural: str | None = None) -> str:
    """A count with its noun: "1 row", "1,200 rows", "2 classes". Give `plural` if it is irregular."""
    if n == 1:
        return f"1 {noun}"
    if plural is None:
        plural = f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else re.sub("(?<=[^aeiou])y$", "ie", noun) + "s"
    return f"{n:,} {plural}"
