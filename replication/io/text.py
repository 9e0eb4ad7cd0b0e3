"""Control characters in users' labels, written so that they show and do nothing."""

import re

# Also line separators, the marks that reverse the direction of text, and what UTF-8 or XML cannot hold.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")
_CODE = re.compile(r"<U\+([0-9A-F]{4})>")


def visible(text: str, keep: str = "") -> str:
    """An escape character becomes <U+001B>. A text that already says so is escaped too, so no two texts merge."""
    text = _CODE.sub(lambda code: "<U+003C>" + code[0][1:] if _decoded(code) != code[0] else code[0], text)
    return _CONTROL.sub(lambda found: found[0] if found[0] in keep else f"<U+{ord(found[0]):04X}>", text)


def original(text: str) -> str:
    """The text that `visible` was given."""
    return _CODE.sub(_decoded, text)


def _decoded(code: re.Match[str]) -> str:
    character = chr(int(code[1], 16))
    return character if character == "<" or _CONTROL.match(character) else code[0]
