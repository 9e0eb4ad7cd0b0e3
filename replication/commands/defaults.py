"""The defaults that depend on the rest of a config. Published corpora keep the settings that their results have."""

from dataclasses import replace
from typing import Any

from replication.experiment.cell import FILE_READER, SENTENCE_ENCODER, Choice

_WITHOUT_PROMPTS = "sentence-transformers/all-MiniLM-L6-v2"
_OPTIONAL_KEYS = ("query_prefix", "truncate", "max_unknown")  # of an encoder. Left out while null, they change no ID
_RARE_KEYS = ("query_", "judgement_", "first_id", "rows")  # of a user's corpus. Stored only if they are set


def with_defaults(chosen: dict[str, Choice]) -> dict[str, Choice]:
    """What only the corpus can settle is marked with `is_default`, for the planner."""
    is_users = chosen["dataset"].is_users_corpus
    chosen = {group: replace(one, settings=_with_encoders(one.settings, is_users)) for group, one in chosen.items()}
    dataset = chosen["dataset"].settings
    if dataset.get("_target_") == FILE_READER:
        stored = {key: value for key, value in dataset.items() if value is not None or not key.startswith(_RARE_KEYS)}
        chosen["dataset"] = replace(chosen["dataset"], settings=stored)
    if chosen["tokens"].name == "auto":
        keeps = chosen["tokens"].settings["keep_stop_words"]
        letters = chosen["tokens"].with_settings(keep_stop_words=keeps or False)
        chosen["tokens"] = replace(letters, name="letters", is_default=keeps is None)
    if chosen["task"].settings.get("distance", "") is None:
        chosen["task"] = replace(chosen["task"].with_settings(distance="cosine"), is_default=True)
    return chosen


def _with_encoders(node: Any, is_users_corpus: bool) -> Any:
    if isinstance(node, list):
        return [_with_encoders(item, is_users_corpus) for item in node]
    if not isinstance(node, dict):
        return node
    if node.get("_target_") != SENTENCE_ENCODER:
        return {key: _with_encoders(value, is_users_corpus) for key, value in node.items()}
    settings = {key: value for key, value in node.items() if value is not None or key not in _OPTIONAL_KEYS}
    if is_users_corpus:
        settings.setdefault("truncate", False)
    if settings.get("model") != _WITHOUT_PROMPTS:
        settings.setdefault("prompts", True)
    return settings
