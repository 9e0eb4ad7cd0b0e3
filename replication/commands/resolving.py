"""A config group's settings as plain values, with a placeholder for each text that came from the environment."""

import re
from typing import Any

from omegaconf import DictConfig, OmegaConf

from replication.errors import InputError
from replication.features.environment import concealed, map_texts


def resolved_settings(config: DictConfig, group: str) -> Any:
    def conceal(text: str) -> str:
        # A variable's name may itself come from another key, so any word of the config may be one.
        return concealed(text, set(re.findall(r"\w+", str(config))), shortest=1)

    def merged(written: Any, value: Any, key: str) -> Any:
        if isinstance(written, dict):
            return {name: merged(written[name], value[name], f"{key}.{name}") for name in value}
        if isinstance(written, list):
            return [merged(*pair, key) for pair in zip(written, value, strict=True)]
        if written == value or key.endswith("_"):  # such as _target_, which we read ourselves
            return value
        if "oc.decode" in str(written) and "oc.env" in str(written) and isinstance(value, dict | list):
            raise InputError(
                f"{key} decodes a variable of the environment into several values, which would be stored in clear. "
                "Give each value a variable of its own."
            )
        return map_texts(conceal, value)

    values = OmegaConf.to_container(config[group], resolve=True, throw_on_missing=True)
    return merged(OmegaConf.to_container(config[group]), values, group)
