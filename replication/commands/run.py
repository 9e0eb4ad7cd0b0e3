"""`fuzzylash run`: the Hydra application."""

import argparse
import sys
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from replication.experiment.grid import cell_from

_PACKAGE = Path(__file__).parents[1]
# The build copies conf/ into the wheel; a checkout has it at the top.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config-dir", "-cd", type=Path)
    parser.add_argument("--multirun", "-m", action="store_true")
    known, rest = parser.parse_known_args(arguments)
    make_importable(known.config_dir)
    # Hydra wants its flags apart from the overrides.
    sys.argv = ["fuzzylash", *([f"--config-dir={known.config_dir}"] if known.config_dir else []), *rest]
    # Every run is a sweep. Without the flag, Hydra would blame a list of values for any other mistake.
    if not any(word.startswith(("-", "hydra.mode=")) for word in rest):
        sys.argv.insert(1, "-m")
    _accept_lazy_help()
    hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")(_run_one)()


def make_importable(config_dir: Path | None) -> None:
    """Users' modules may lie in their config folder or in the working folder."""
    if config_dir is not None:
        sys.path += [str(config_dir.resolve()), str(Path.cwd())]


def _run_one(config: DictConfig) -> None:
    """Reached only when the user replaces our sweeper."""
    from replication.commands.sweep import run_sweep

    state = HydraConfig.get()
    run_sweep(config, [cell_from(config, state.runtime.choices, state.overrides.task)])


def _accept_lazy_help() -> None:
    """From Python 3.14, argparse checks each help text when it is added, and Hydra passes one that is no string."""
    if check := getattr(argparse.ArgumentParser, "_check_help", None):

        def check_strings(parser: argparse.ArgumentParser, action: argparse.Action) -> None:
            if isinstance(action.help, str):
                check(parser, action)

        argparse.ArgumentParser._check_help = check_strings  # type: ignore[attr-defined]
