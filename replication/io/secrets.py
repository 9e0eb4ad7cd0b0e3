"""Keeping a tracking server's password out of what we write."""

import re
from urllib.parse import unquote

_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_VARIABLES = re.compile(r"(MLFLOW_TRACKING_(?:PASSWORD|TOKEN)\s*[=:]\s*)\S+")


def redacted(text: str, uri: str | None = None) -> str:
    """Without the credentials of any address in it, nor the password of `uri`, wherever that stands."""
    text = _VARIABLES.sub(r"\1***", _CREDENTIALS.sub("", text))
    password = (uri or "").partition("://")[2].rpartition("@")[0].partition(":")[2]
    for spelling in {password, unquote(password)} - {""}:
        text = re.sub(rf"(?<!\w){re.escape(spelling)}(?!\w)", "***", text)
    return text
