"""Which column of a table holds the text, and which the label."""

from replication.corpora.corpus import listing
from replication.corpora.formats.table import Table, plain_name
from replication.errors import InputError

TEXT_NAMES = {"text", "review", "document", "content", "body", "abstract", "message", "sentence", "tweet", "comment"}
LABEL_NAMES = {"label", "labels", "class", "class att", "category", "target", "sentiment", "topic", "y"}


def named_column(table: Table, role: str, name: object) -> int:
    exact = [j for j, heading in enumerate(table.header) if heading == str(name)]
    matches = exact or [j for j, heading in enumerate(table.header) if plain_name(heading) == plain_name(name)]
    if len(matches) != 1:
        problem = "names several columns" if matches else "is not a column"
        raise InputError(f"dataset.{role}={name} {problem}. The columns are {listing(table.header, 40)}.")
    return matches[0]


def text_column(table: Table, taken: set[int]) -> int:
    free = _free_columns(table, taken)
    named = [
        j for j in free if plain_name(table.header[j]) in TEXT_NAMES and any(map(str.isalpha, "".join(free[j][:50])))
    ]
    return _only(table, "text", named or [j for j, values in free.items() if _is_prose(values)])


def label_column(table: Table, taken: set[int]) -> int:
    free = _free_columns(table, taken)
    named = [j for j in free if plain_name(table.header[j]) in LABEL_NAMES]
    repeating = [j for j, values in free.items() if 1 < len(set(values)) <= len(values) / 2]
    return _only(table, "label", named or repeating or list(free))


def _free_columns(table: Table, taken: set[int]) -> dict[int, list[str]]:
    columns = {j: list(filter(None, table.column(j))) for j in range(len(table.header)) if j not in taken}
    return {j: values for j, values in columns.items() if values}


def _is_prose(values: list[str]) -> bool:
    """Mostly distinct, mostly letters, and several words long, or in a script that has no spaces."""
    sample = [value[:200] for value in values[:200]]
    joined = "".join(sample)
    wordy = joined.count(" ") >= 2 * len(sample) or (not joined.isascii() and len(joined) >= 10 * len(sample))
    return wordy and len(set(values)) > len(values) / 4 and sum(map(str.isalpha, joined)) > len(joined) / 3


def _only(table: Table, role: str, candidates: list[int]) -> int:
    if len(candidates) != 1:
        raise InputError(
            f"It is not clear which column holds the {role}. Name it with dataset.{role}=. "
            f"The columns are {listing(table.header, 40)}."
        )
    return candidates[0]
