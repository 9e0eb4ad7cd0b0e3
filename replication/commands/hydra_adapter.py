"""All that we use of Hydra's private modules. No other module may import them, so an upgrade touches only this."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy, deepcopy
from functools import cache
from typing import Any

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.utils import create_config_search_path
from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from omegaconf import DictConfig, OmegaConf, open_dict

from replication.experiment.shipped import CONF


@contextmanager
def own_loader() -> Iterator[ConfigLoader]:
    """A loader that leaves no trace in Hydra's global state, since the user's program may be a Hydra application."""
    base = version.VersionBase.instance()
    earlier = base.version_base
    version.setbase("1.3")
    try:
        yield ConfigLoaderImpl(create_config_search_path(str(CONF)))
    finally:
        base.version_base = earlier


def combinations(overrides: list[Override]) -> list[list[str]]:
    """The overrides of each job, for a sweep that lists several values for some keys."""
    return BasicSweeper.split_arguments(overrides, None)[0]


def apply_overrides(overrides: list[Override], config: DictConfig) -> None:
    ConfigLoaderImpl._apply_overrides_to_config(overrides, config)


class JobLoader(ConfigLoaderImpl):
    """Composes the config of a job. Hydra's loader takes a fifth of a second for each, but this reads each file once.

    Of Hydra's own settings it keeps only `runtime.choices`.
    """

    def __init__(self, loader: ConfigLoader, master: DictConfig) -> None:
        super().__init__(loader.get_search_path())
        self._master, self._name = master, master.hydra.job.config_name
        for_hydra: Any = OmegaConf.to_container(master.hydra.overrides.hydra, resolve=False)
        self._for_hydra, self._files = self._parse_overrides_and_create_caching_repo(self._name, for_hydra)
        self._loaded: dict[tuple[str, str], Any] = {}
        self.parse = cache(OverridesParser.create().parse_override)

    def compose(self, overrides: Sequence[str]) -> DictConfig:
        parsed = [*self._for_hydra, *map(self.parse, overrides)]
        found = create_defaults_list(self._files, self._name, parsed, prepend_hydra=True, skip_missing=False)
        defaults = [default for default in found.defaults if (default.package or "").partition(".")[0] != "hydra"]
        config = self._compose_config_from_defaults_list(defaults, self._files)
        OmegaConf.set_struct(config, True)
        self._apply_overrides_to_config([one for one in found.config_overrides if not one.is_hydra_override()], config)
        if "${hydra" in str(config):
            return self.load_sweep_config(self._master, list(overrides))
        with open_dict(config):
            config.hydra = {"runtime": {"choices": found.overrides.known_choices}}
        OmegaConf.copy_cache(self._master, config)
        return config

    def _load_single_config(self, default: Any, repo: Any) -> Any:
        if repo is not self._files:
            return super()._load_single_config(default, repo)
        if (key := (default.config_path, default.package)) not in self._loaded:
            self._loaded[key] = deepcopy(super()._load_single_config(default, repo))
            self._loaded[key].config.pop("hydra", None)
        result = copy(self._loaded[key])
        result.config = deepcopy(result.config)  # merging takes its nodes over
        return result
