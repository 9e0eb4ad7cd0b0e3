"""Keeping a tracking server's password out of what we write."""

import re
from urllib.parse import unquote

_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


def redacted(text: str, uri: str | None = None) -> str:
    """Without the credentials of any address in it, nor the password of `uri`, wherever that stands."""
    text = _CREDENTIALS.sub("", text)
    password = (uri or "").partition("://")[2].rpartition("@")[0].partition(":")[2]
    for spelling in {password, unquote(password)} - {""}:
        text = re.sub(rf"(?<!\w){re.escape(spelling)}(?!\w)", "***", text)
    return text
