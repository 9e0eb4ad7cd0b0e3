"""The `fuzzylash` command. It imports a command's module only to run it, so that help and errors are quick."""

import argparse
import difflib
import os
import re
import sys
from importlib import import_module

from replication.errors import DISK_FULL, QUOTING, RESUME, InputError

_COMMANDS = {
    "run": "run a cell or a sweep (a Hydra application)",
    "report": "write a study's report, figures and tables",
    "time": "time a study's reducers, uncached, in documents and dimensions",
    "export": "fit one setting on a whole corpus; write its features and a model",
    "verify": "recompute cells and compare them with a study's results",
    "sync": "send a study's records to MLflow",
    "ui": "open a study in MLflow's web interface",
}
_MAIN_KEYS = "experiment dataset tokens weighting reducer dim classifier protocol reading folds seed output"


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(
        prog="fuzzylash",
        usage="fuzzylash COMMAND [--help] ...",
        description="Benchmark and replicate dimension reduction of text.\n\ncommands:\n"
        + "\n".join(f"  {name:8}{summary}" for name, summary in _COMMANDS.items()),
        epilog="Start with: fuzzylash run -m experiment=demo",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=_COMMANDS, help=argparse.SUPPRESS)
    command = parser.parse_args(arguments[:1] or ["--help"]).command
    wants_traceback = os.environ.get("HYDRA_FULL_ERROR") == "1"
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then leaves its errors to us
    try:
        import_module(f"replication.commands.{command}").main(arguments[1:])
    except KeyboardInterrupt:
        print(f"\nInterrupted. {RESUME}", file=sys.stderr)
        return 130
    except Exception as error:
        if wants_traceback or (message := _explain(error)) is None:
            raise
        print(f"Error: {message}", file=sys.stderr)
        return 1
    finally:
        if not wants_traceback:
            del os.environ["HYDRA_FULL_ERROR"]
    return 0


def _explain(error: Exception) -> str | None:
    """The message for an error that the user can mend, or None for one of ours."""
    from hydra.errors import HydraException, OverrideParseException
    from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException
    from yaml import YAMLError

    if isinstance(error, OSError) and error.errno in DISK_FULL:
        return (
            f"No space is left to write {error.filename or 'the results'} ({error.strerror}). Finished cells are "
            "saved: free some space (a study's cache folder can go) and run the same command."
        )
    if isinstance(error, OverrideParseException):
        return f"Hydra cannot read {error.override!r}. Write key=value. {QUOTING}"
    if isinstance(error, MissingMandatoryValue):
        return f"{error.full_key} is required: add {error.full_key}=..."
    if isinstance(error, HydraException | OmegaConfBaseException):
        message = (str(error) or str(error.__cause__)).partition("Config search path")[0].strip()
        if unknown := re.match(r"Could not override '(.+?)'", message):
            close = difflib.get_close_matches(unknown[1], _MAIN_KEYS.split(), n=1) * ("." not in unknown[1])
            hint = f"Did you mean {close[0]}?" if close else f"To add a method's parameter, write +{unknown[1]}=..."
            return f"{unknown[1]} is not a key of every chosen config. {hint}"
        return re.sub(r"\n+\t", " ", message).replace("\n\n", "\n")
    return str(error) if isinstance(error, InputError | OSError | YAMLError) else None


if __name__ == "__main__":
    sys.exit(main())
