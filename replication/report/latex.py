"""A table as LaTeX that fits a given width. It needs the package booktabs."""

import math
import re

from pandas.api.types import is_numeric_dtype

from replication.io.text import visible
from replication.report.document import Table, formatted

_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"},
        **{"−": "$-$", "×": r"$\times$", "·": r"$\cdot$", "–": "--", "…": r"\dots{}", "∞": r"$\infty$"},
        **{"Σ": r"$\Sigma$", "α": r"$\alpha$", "≤": r"$\leq$", "≥": r"$\geq$"},
        "\u200b": r"\allowbreak{}",
    }
)
# In points, for Computer Modern at 8 pt, which is wider than the other usual fonts.
_WIDTHS = dict.fromkeys("ijl.,:;'!", 2.5) | dict.fromkeys(" frstz()", 3.5) | dict.fromkeys("mwMW%−+<>=×…&#", 8.8)
_LETTER, _CAPITAL, _BOLDER = 4.8, 6.8, 1.16
_GAP = 6  # between two columns
_NARROWEST_TEXT, _LONGEST_WORD = 56, 10  # points and letters
_MOST_LINES = 48


def latex_table(table: Table, inches: float) -> str:
    """Texts wrap. If that is not enough, the columns continue in a further tabular, and so do too many rows."""
    cells, room = formatted(table).map(visible), 72 * inches
    header, rows = [visible(str(name)) for name in cells], cells.to_numpy().tolist()
    is_number = [is_numeric_dtype(column) for _, column in table.exported.items()]
    natural, least = [], []
    for j, heading in enumerate(header):
        of_cells = max(
            (_width(row[j]) * (_BOLDER if (i, j) in table.bold else 1) for i, row in enumerate(rows)), default=0
        )
        of_words = max(map(_width, _breakable(heading).replace("\u200b", " ").split()), default=0)
        natural.append(max(of_cells, _width(heading)))
        least.append(max(of_words, of_cells if is_number[j] else min(of_cells, _NARROWEST_TEXT)))
    tabulars = []
    for columns in _column_groups(least, is_number, room):
        widths = _shared_out({j: least[j] for j in columns}, natural, room - _GAP * len(columns))
        wraps = {j: widths[j] < natural[j] for j in columns}
        layout = "".join(f"p{{{widths[j]:.0f}pt}}" if wraps[j] else "lr"[is_number[j]] for j in columns)
        lines = []
        for i, row in enumerate([header, *rows], -1):
            texts = [_cell(row[j], wraps[j], is_number[j], (i, j) in table.bold) for j in columns]
            height = max(math.ceil(1.2 * _width(row[j]) / widths[j]) if wraps[j] else 1 for j in columns)
            lines.append((" & ".join(texts) + (r" \tabularnewline" if wraps[columns[-1]] else r" \\"), height))
        tabulars += [_tabular(layout, lines[0][0], part) for part in _pages(lines[1:])]
    start = rf"{{\fontsize{{8}}{{10}}\selectfont\setlength{{\tabcolsep}}{{{_GAP // 2}pt}}"
    return "\n".join([start, "\\par\\medskip\n".join(tabulars) + r"\par}", ""])


def _width(text: str) -> float:
    return sum(_WIDTHS.get(letter, _CAPITAL if letter.isupper() else _LETTER) for letter in text)


def _breakable(text: str) -> str:
    return re.sub(rf"\S{{{_LONGEST_WORD + 3},}}", lambda word: "\u200b".join(re.findall(r".{1,6}", word[0])), text)


def _column_groups(least: list[float], is_number: list[bool], room: float) -> list[list[int]]:
    """Each group starts with the first columns of text, which say what a row is."""

    def needed(columns: list[int]) -> float:
        return sum(least[j] + _GAP for j in columns)

    keys = [0]
    while len(keys) < len(least) - 1 and not is_number[len(keys)] and needed([*keys, len(keys)]) < room / 2:
        keys.append(len(keys))
    groups = [list(keys)]
    for j in range(len(keys), len(least)):
        if needed([*groups[-1], j]) > room and groups[-1] != keys:
            groups.append(list(keys))
        groups[-1].append(j)
    return groups


def _shared_out(widths: dict[int, float], natural: list[float], room: float) -> dict[int, float]:
    """The columns that lack least get their whole width first."""
    columns = sorted(widths, key=lambda j: natural[j] - widths[j])
    for done, j in enumerate(columns):
        spare = max(room - sum(widths.values()), 0) / (len(columns) - done)
        widths[j] = min(natural[j], widths[j] + spare)
    return widths


def _cell(text: str, wraps: bool, is_number: bool, is_bold: bool) -> str:
    text = (_breakable(text) if wraps else text).translate(_ESCAPES)
    if is_bold:
        text = rf"\textbf{{{text}}}"
    if wraps:
        return rf"\ragged{'left' if is_number else 'right'}\hspace{{0pt}}{text}"
    return text


def _pages(lines: list[tuple[str, int]]) -> list[list[str]]:
    pages, used = [list[str]()], 0
    for line, height in lines:
        if used + height > _MOST_LINES and pages[-1]:
            pages.append([])
            used = 0
        pages[-1].append(line)
        used += height
    return pages


def _tabular(layout: str, header: str, lines: list[str]) -> str:
    start = rf"\noindent\begin{{tabular}}{{{layout}}}"
    return "\n".join([start, r"\toprule", header, r"\midrule", *lines, r"\bottomrule", r"\end{tabular}"])
