"""`fuzzylash run`: the Hydra application."""

import argparse
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import HydraContext
from omegaconf import DictConfig

from replication.commands.grid import as_typed, cell_from, expand, key_of, with_parameters_deferred
from replication.commands.options import make_importable, user_path
from replication.experiment.shipped import CONF
from replication.io.secrets import redacted

# The command line as it was typed. Hydra calls the sweeper, and has no way to pass it on.
_typed_arguments: list[str] = []


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config-dir", "-cd", type=user_path)
    parser.add_argument("--multirun", "-m", action="store_true")
    known, rest = parser.parse_known_args(arguments)
    make_importable(known.config_dir)
    # Hydra wants its flags apart from the overrides.
    flags = [f"--config-dir={known.config_dir}"] if known.config_dir else []
    # Every run is a sweep. Without the flag, Hydra would blame a list of values for any other mistake.
    is_sweep = not any(word.startswith(("-", "hydra.mode=")) for word in rest)
    if is_sweep:
        flags.insert(0, "-m")
    _typed_arguments[:] = [*flags, *rest]

    def start(overrides: list[str]) -> None:
        sys.argv = ["fuzzylash", *flags, *overrides]
        with _help_as_text():
            hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")(_run_one)()

    if is_sweep:
        with_parameters_deferred(start, rest)
    else:
        start(rest)


def sweep(context: HydraContext, config: DictConfig, arguments: list[str]) -> None:
    """What our sweeper does. The grid is expanded before NumPy is imported, so that a typo fails at once."""
    cells = expand(context.config_loader, config, arguments)

    from replication.commands import launching

    with launching.for_command(context, config, arguments, len(cells)) as launch:
        from replication.commands.sweep import run_sweep

        per_job = launching.cells_per_job(config)
        run_sweep(config, cells, _command_line(config), launch, per_job, config.hydra.sweeper.adapt)


def _command_line(config: DictConfig) -> str:
    """For records and reports. The tracking address is left out, since it may hold a password."""
    words = [word for word in _typed_arguments if key_of(word) != "tracking_uri"]
    return shlex.join(["fuzzylash", "run", *(redacted(word, config.tracking_uri) for word in words)])


def _run_one(config: DictConfig) -> None:
    """Reached only when the user replaces our sweeper."""
    from replication.commands.sweep import run_sweep

    state = HydraConfig.get()
    run_sweep(config, [cell_from(config, state.runtime.choices, as_typed(state.overrides.task))], _command_line(config))


@contextmanager
def _help_as_text() -> Iterator[None]:
    """From Python 3.14, argparse refuses a help that is no string, and Hydra gives one for --shell-completion."""
    add_argument = argparse.ArgumentParser.add_argument

    def add_with_text(parser: argparse.ArgumentParser, *names: str, **options: Any) -> argparse.Action:
        if not isinstance(options.get("help"), str | None):
            options["help"] = "Install or uninstall shell completion: -sc install=bash"
        return add_argument(parser, *names, **options)

    if sys.version_info >= (3, 14):
        argparse.ArgumentParser.add_argument = add_with_text  # type: ignore
    try:
        yield
    finally:
        argparse.ArgumentParser.add_argument = add_argument  # type: ignore
