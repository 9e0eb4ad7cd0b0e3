"""Which column of a table holds the text, and which the label."""

import re
from collections.abc import Collection

from replication.corpora.corpus import listing
from replication.corpora.formats.paths import paths_in, values_at
from replication.corpora.formats.splits import are_parts
from replication.corpora.formats.table import Nested, Table, plain_name, some_lines
from replication.errors import InputError

TEXT_NAMES = {"text", "review", "document", "content", "body", "abstract", "message", "sentence", "tweet", "comment"}
LABEL_NAMES = {"label", "labels", "class", "class att", "category", "target", "sentiment", "topic", "y"}
_MOST_CLASSES_OFFERED = 50


def named_column(table: Table, role: str, name: object) -> int:
    """A dotted path becomes a column of its own."""
    if len(matches := columns_named(table, name)) == 1:
        return matches[0]
    if not matches and (values := values_at(table, str(name))):
        return table.add_column(str(name), values)
    problem = "names several columns" if matches else "is not a column"
    raise InputError(f"dataset.{role}={name} {problem}. {on_offer(table)}")


def columns_named(table: Table, name: object) -> list[int]:
    exact = [j for j, heading in enumerate(table.header) if heading == str(name)]
    return exact or [j for j, heading in enumerate(table.header) if plain_name(heading) == plain_name(name)]


def text_candidates(table: Table, taken: Collection[int]) -> list[int]:
    free = {j: values for j, values in _free_columns(table, taken).items() if not _holds_objects(values)}
    named = [j for j in free if plain_name(table.header[j]) in TEXT_NAMES and has_letters(free[j][:50])]
    return named or [j for j, values in free.items() if _is_prose(values)]


def text_column(table: Table, candidates: list[int], taken: Collection[int], has_labels: bool) -> int:
    free = _free_columns(table, taken)
    if not candidates:
        if wordless := [j for j in free if plain_name(table.header[j]) in TEXT_NAMES and not has_letters(free[j])]:
            raise InputError(
                f"The column {table.header[wordless[0]]!r} holds no words. Name another with dataset.text=; or, if "
                "its digits are the text, name that one and add tokens=sklearn."
            )
        if not has_labels:
            candidates = [j for j, values in free.items() if has_letters(values[:50])]
    if len(candidates) > 1:
        several = as_override([table.header[j] for j in candidates[:3]])
        return _only(table, "text", candidates, f', or join several: "dataset.text={several}".')
    return _only(table, "text", candidates, ".")


def label_column(table: Table, taken: Collection[int], has_nested_text: bool = False) -> int:
    free = {j: values for j, values in _free_columns(table, taken).items() if not _holds_objects(values)}
    named = [j for j in free if plain_name(table.header[j]) in LABEL_NAMES]
    repeating = [j for j, values in free.items() if _repeats(values)]
    if has_nested_text and not named:  # as a labelling tool exports it, whose own columns must not pass for the label
        return _only(table, "label", [], ".")
    empty = [
        name for j, name in enumerate(table.header) if plain_name(name) in LABEL_NAMES and not any(table.column(j))
    ]
    if empty and not (named or repeating):
        raise InputError(f"The column {empty[0]!r} is empty. If it holds formulas, save the file from a spreadsheet.")
    return _only(table, "label", named or repeating or list(free), ", or give a file of labels with dataset.labels=.")


def other_candidates(table: Table, taken: Collection[int], guessed: Collection[str]) -> list[str]:
    """Notes on the columns that could have had a role that was `guessed`, or left empty."""
    free = {j: values for j, values in _free_columns(table, taken).items() if not isinstance(values[0], Nested)}
    few = [j for j, values in free.items() if _repeats(values) and len(set(values)) <= _MOST_CLASSES_OFFERED]
    splits = [j for j in few if are_parts(free[j])]
    found = {
        "text": ([j for j, values in free.items() if _is_prose(values)], "hold text too; dataset.text= takes a list"),
        "label": ([j for j in few if j not in splits], "be the label instead; dataset.label= chooses"),
        "split": (splits, "be your split; dataset.split= uses it"),
    }
    notes = [
        f"{listing([table.header[j] for j in candidates], 5)} could {advice}."
        for role, (candidates, advice) in found.items()
        if candidates and role in guessed
    ]
    if "label" in guessed and (paths := paths_in(table)):
        notes.append(f"dataset.label= also takes a nested value: {some_lines(paths, 10)}.")
    return notes


def on_offer(table: Table) -> str:
    offer = f"The columns are {listing(table.header, 40)}."
    return f"{offer} Inside them lie {', '.join(paths[:40])}." if (paths := paths_in(table)) else offer


def as_override(names: list[str]) -> str:
    """One column name, or a list of them, as Hydra's command line takes it."""
    joined = ",".join(name if re.fullmatch(r"\w+", name, re.ASCII) else f"'{name}'" for name in names)
    return joined if len(names) == 1 else f"[{joined}]"


def has_letters(values: list[str]) -> bool:
    return any(any(map(str.isalpha, value)) for value in values)


def _free_columns(table: Table, taken: Collection[int]) -> dict[int, list[str]]:
    columns = {j: list(filter(None, table.column(j))) for j in range(len(table.header)) if j not in taken}
    return {j: values for j, values in columns.items() if values}


def _holds_objects(values: list[str]) -> bool:
    return isinstance(values[0], Nested) and not values[0].is_plain_list


def _repeats(values: list[str]) -> bool:
    return 1 < len(set(values)) <= len(values) / 2


def _is_prose(values: list[str]) -> bool:
    """Mostly distinct, mostly letters, and several words long, or in a script that has no spaces."""
    sample = [value[:200] for value in values[:200]]
    joined = "".join(sample)
    wordy = joined.count(" ") >= 2 * len(sample) or (not joined.isascii() and len(joined) >= 10 * len(sample))
    return wordy and len(set(values)) > len(values) / 4 and sum(map(str.isalpha, joined)) > len(joined) / 3


def _only(table: Table, role: str, candidates: list[int], alternative: str) -> int:
    if len(candidates) != 1:
        advice = f"Name it with dataset.{role}={alternative} {on_offer(table)}"
        raise InputError(f"It is not clear which column holds the {role}. {advice}")
    return candidates[0]
