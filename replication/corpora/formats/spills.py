"""Texts that spill into unnamed columns, since they held the delimiter when a spreadsheet opened them."""

import re

from replication.corpora.formats.table import Table, some_lines

_UNNAMED = re.compile(r"(Unnamed: \d+)?")  # as pandas writes it


def gather_spilled_cells(table: Table, delimiter: str) -> None:
    """They are joined to the text before them, unless they are all in one column, which may hold remarks."""
    width = max((j + 1 for j, heading in enumerate(table.header) if not _UNNAMED.fullmatch(heading)), default=0)
    spilled = [(line, cells) for line, cells in table.rows if any(cells[width:])]
    if width < 2 or not spilled or len(spilled) >= len(table.rows) / 2:
        return
    last = table.column(width - 1)
    is_text = len(set(last)) > len(last) / 2
    fate = "left out, so check those rows"
    if is_text and any(cells[width] and any(cells[width + 1 :]) for _, cells in spilled):
        fate = f"joined to {table.header[width - 1]!r}"
        for _, cells in spilled:
            cells[width - 1] = f"{delimiter} ".join(filter(None, cells[width - 1 :]))
    lines = some_lines([line for line, _ in spilled])
    table.notes.append(f"{len(spilled):,} row(s) spill past the named columns: {lines}. Those cells were {fate}.")
    table.header = table.header[:width]
