"""`fuzzylash run`: the Hydra application."""

import argparse
import shlex
import sys

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from replication.commands.grid import as_typed, cell_from, key_of, with_parameters_deferred
from replication.commands.options import make_importable, user_path
from replication.experiment.shipped import CONF
from replication.io.secrets import redacted

# As it was typed. Hydra calls the sweeper, and has no way to pass this on.
typed_arguments: list[str] = []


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
    typed_arguments[:] = [*flags, *rest]
    _accept_lazy_help()

    def start(overrides: list[str]) -> None:
        sys.argv = ["fuzzylash", *flags, *overrides]
        hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")(_run_one)()

    if is_sweep:
        with_parameters_deferred(start, rest)
    else:
        start(rest)


def command_line(config: DictConfig) -> str:
    """For records and reports, so without the tracking address, which may hold a password."""
    words = [word for word in typed_arguments if key_of(word) != "tracking_uri"]
    return shlex.join(["fuzzylash", "run", *(redacted(word, config.tracking_uri) for word in words)])


def _run_one(config: DictConfig) -> None:
    """Reached only when the user replaces our sweeper."""
    from replication.commands.sweep import run_sweep

    state = HydraConfig.get()
    run_sweep(config, [cell_from(config, state.runtime.choices, as_typed(state.overrides.task))], command_line(config))


def _accept_lazy_help() -> None:
    """From Python 3.14, argparse checks each help text when it is added, and Hydra passes one that is no string."""
    if check := getattr(argparse.ArgumentParser, "_check_help", None):

        def check_strings(parser: argparse.ArgumentParser, action: argparse.Action) -> None:
            if isinstance(action.help, str):
                check(parser, action)

        argparse.ArgumentParser._check_help = check_strings  # type: ignore[attr-defined]
