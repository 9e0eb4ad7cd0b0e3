"""A report as one HTML page, as Markdown, and its tables as LaTeX."""

import base64
import re
from html import escape
from pathlib import Path

from pandas.api.types import is_numeric_dtype

from replication.report.document import Block, Code, Figure, Section, Table, formatted

_STYLE = Path(__file__).with_name("page.css").read_text()
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " "},
    **{"−": "$-$", "×": r"$\times$", "·": r"$\cdot$", "–": "--", "…": r"\dots{}", "∞": r"$\infty$"},
}


def html_page(title: str, sections: list[Section], images: dict[str, bytes]) -> str:
    findings = "".join(f"<li>{escape(text)}</li>\n" for section in sections for text in section.findings)
    filled = list(enumerate(section for section in sections if section.blocks))
    links = " ".join(f'<a href="#s{number}">{escape(section.title)}</a>' for number, section in filled)
    body = "".join(
        f'<h2 id="s{number}">{escape(section.title)}</h2>\n' + "".join(_html(block, images) for block in section.blocks)
        for number, section in filled
    )
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n<h1>{escape(title)}</h1>\n"
        f'<ul class="findings">\n{findings}</ul>\n<nav>{links}</nav>\n{body}</html>\n'
    )


def markdown_page(title: str, sections: list[Section]) -> str:
    parts = [f"# {_plain(title)}", "\n".join(f"- {_plain(text)}" for s in sections for text in s.findings)]
    for section in sections:
        if section.blocks:
            parts += [f"## {_plain(section.title)}", *filter(None, map(_markdown, section.blocks))]
    return "\n\n".join(parts) + "\n"


def latex_table(table: Table) -> str:
    """Needs the booktabs package."""
    cells = formatted(table)
    lengths = {name: cells[name].map(len).max() for name in cells}
    wrapped = [name for name, length in lengths.items() if length > 45]
    paragraph = rf"p{{{0.6 / max(len(wrapped), 1):.2f}\linewidth}}"
    columns = [paragraph if n in wrapped else "r" if is_numeric_dtype(table.data[n]) else "l" for n in cells]
    header, *rows = (
        " & ".join(str(cell).translate(str.maketrans(_LATEX)) for cell in row) + r" \\"
        for row in (cells.columns, *cells.to_numpy())
    )
    lines = [rf"\begin{{tabular}}{{{''.join(columns)}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _excerpt(table: Table) -> tuple[list[str], list[list[str]], list[bool], str]:
    cells, caption = formatted(table), table.caption
    if len(cells) > table.rows_in_page:
        caption += f" The first {table.rows_in_page} of {len(cells):,} rows; tables/{table.name}.csv has all."
    numeric = [is_numeric_dtype(table.data[name]) for name in cells]
    return list(map(str, cells.columns)), cells.to_numpy()[: table.rows_in_page].tolist(), numeric, caption


def _html(block: Block, images: dict[str, bytes]) -> str:
    if isinstance(block, str):
        return f"<p>{escape(block)}</p>\n"
    if isinstance(block, Code):
        return f"<pre>{escape(chr(10).join(block.lines))}</pre>\n"
    if isinstance(block, Figure):
        if not block.in_page:
            return ""
        source, caption = base64.b64encode(images[block.name]).decode(), escape(block.caption)
        image = f'<img alt="{escape(block.caption.partition(". ")[0])}" src="data:image/png;base64,{source}">'
        return f"<figure>{image}<figcaption>{caption}</figcaption></figure>\n"
    header, rows, numeric, caption = _excerpt(block)

    def row(tag: str, cells: list[str]) -> str:
        classes = (' class="number"' * is_number for is_number in numeric)
        return (
            "<tr>" + "".join(f"<{tag}{c}>{escape(x)}</{tag}>" for x, c in zip(cells, classes, strict=True)) + "</tr>\n"
        )

    table = f"<table><thead>{row('th', header)}</thead><tbody>{''.join(row('td', r) for r in rows)}</tbody></table>"
    return f"<figure><figcaption>{escape(caption)}</figcaption>{table}</figure>\n"


def _markdown(block: Block) -> str:
    if isinstance(block, str):
        return _plain(block)
    if isinstance(block, Code):
        return "\n".join("    " + line for text in block.lines for line in text.splitlines())
    if isinstance(block, Figure):
        image, numbers = f"![{block.name}](figures/{block.name}.png)", f"[Numbers](figures/{block.name}.csv)"
        return f"{image}\n\n{_plain(block.caption)} {numbers}" * block.in_page
    header, rows, numeric, caption = _excerpt(block)
    header_line, *lines = ("| " + " | ".join(map(_plain, cells)) + " |" for cells in (header, *rows))
    rule = "|" + "".join("--:|" if is_number else "---|" for is_number in numeric)
    links = f"[CSV](tables/{block.name}.csv), [LaTeX](tables/{block.name}.tex)"
    return "\n".join([f"{_plain(caption)} {links}", "", header_line, rule, *lines])


def _plain(text: str) -> str:
    """Escape what Markdown would read as markup. An underscore inside a word is none."""
    return re.sub(r"[\\`*\[\]<>|$&~#]|(?<![^\W_])_|_(?![^\W_])", lambda m: "\\" + m[0], " ".join(text.split()))
