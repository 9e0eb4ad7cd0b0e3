"""A report as one HTML page, as Markdown, and its tables as LaTeX."""

import base64
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import jinja2
from pandas.api.types import is_numeric_dtype

from replication.io.text import visible
from replication.report.document import Code, Explorer, Figure, Page, Table, formatted

_LATEX = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"},
        **{"−": "$-$", "×": r"$\times$", "·": r"$\cdot$", "–": "--", "…": r"\dots{}", "∞": r"$\infty$"},
    }
)
# An underscore inside a word is no markup.
_MARKUP = re.compile(r"[\\`*\[\]<>|$&~#]|(?<![^\W_])_|_(?![^\W_])")
_LONGEST_UNWRAPPED = 45


@dataclass
class _Excerpt:
    """As much of a table as a page shows."""

    caption: str
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]


def html_page(page: Page, images: dict[str, bytes]) -> str:
    encoded = {name: base64.b64encode(png).decode() for name, png in images.items()}
    return _templates().get_template("page.html.j2").render(vars(page), terms=page.terms, images=encoded)


def markdown_page(page: Page) -> str:
    return _templates().get_template("page.md.j2").render(vars(page), terms=page.terms)


def latex_table(table: Table) -> str:
    """Needs the booktabs package."""
    cells, data = formatted(table), table.exported
    wrapped = [name for name in cells if cells[name].map(len).max() > _LONGEST_UNWRAPPED]

    def alignment(name: str) -> str:
        if name in wrapped:
            return rf"p{{{0.6 / len(wrapped):.2f}\linewidth}}"
        return "r" if is_numeric_dtype(data[name]) else "l"

    template = _templates().get_template("table.tex.j2")
    return template.render(columns=map(alignment, cells.columns), header=_header(table), rows=cells.to_numpy().tolist())


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=jinja2.select_autoescape(["html.j2"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(excerpt=_excerpt, plain=_plain, visible=visible, latex=_latex)
    for kind in (Code, Explorer, Figure, Table):
        environment.tests[kind.__name__.lower()] = lambda block, kind=kind: isinstance(block, kind)
    return environment


def _excerpt(table: Table) -> _Excerpt:
    shown = replace(table, data=table.exported[: table.rows_in_page])
    cells, caption = formatted(shown), table.caption
    if len(table.data) > table.rows_in_page:
        caption += (
            f" These are the first {table.rows_in_page} of {len(table.data):,} rows. The command fuzzylash report "
            f"writes them all to tables/{table.name}.csv."
        )
    numeric = [is_numeric_dtype(shown.data[name]) for name in cells]
    return _Excerpt(caption, _header(table), cells.to_numpy().tolist(), numeric)


def _header(table: Table) -> list[str]:
    return [table.headings.get(name, name) for name in map(str, table.data.columns)]


def _latex(text: object) -> str:
    return visible(str(text)).translate(_LATEX)


def _plain(text: str) -> str:
    """Escape what Markdown would read as markup."""
    return _MARKUP.sub(lambda found: "\\" + found[0], " ".join(visible(text).split()))
