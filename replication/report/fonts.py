"""Finding installed fonts for labels in scripts that matplotlib's own lacks."""

import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import pandas as pd
from matplotlib import font_manager

_USUAL = "DejaVu Sans"


@dataclass
class Fonts:
    families: list[str]  # matplotlib tries them in turn for each character
    missing: str  # the characters that none has


def fonts_for(data: pd.DataFrame) -> Fonts:
    """For a figure, whose labels all come from its data."""
    texts = (str(text) for _, column in data.select_dtypes(exclude="number").items() for text in column.unique())
    characters = {c for text in texts if not text.isascii() for c in text if unicodedata.category(c)[0] not in "CZ"}
    return _fonts_with(frozenset(characters))


@cache
def _fonts_with(characters: frozenset[str]) -> Fonts:
    families = [_USUAL]
    lacking = characters - _held(font_manager.findfont(_USUAL), characters)
    # matplotlib's own list is cached, and lacks the fonts that were installed since.
    for path in sorted(font_manager.findSystemFonts(), key=_plainest_first) if lacking else ():
        with suppress(RuntimeError, OSError):  # a bitmap font, or a damaged one
            if held := _held(path, lacking):
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
                lacking -= held
        if not lacking:
            break
    return Fonts(families, "".join(sorted(lacking)))


def _held(path: str, characters: frozenset[str]) -> set[str]:
    font = font_manager.get_font(path)
    if "Last" in font.family_name and "Resort" in font.family_name:  # it has a box for everything
        return set()
    return {character for character in characters if font.get_char_index(ord(character))}


def _plainest_first(path: str) -> tuple[bool, bool, str]:
    return "Sans" not in path, "Regular" not in path, path
