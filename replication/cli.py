"""The `fuzzylash` command. It imports a command's module only to run it, so that help and errors are quick."""

import argparse
import os
import sys
from importlib import import_module

from replication.errors import RESUME

_COMMANDS = {
    "run": "run a cell or a sweep (a Hydra application)",
    "report": "write a study's report, figures and tables",
    "time": "time a study's reducers, uncached, in documents and dimensions",
    "export": "fit one setting on a whole corpus; write its features and a model",
    "verify": "recompute cells and compare them with a study's results",
    "sync": "send a study's records to MLflow",
    "ui": "open a study in MLflow's web interface",
}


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
        from replication.commands.explain import explain

        if wants_traceback or (message := explain(error)) is None:
            raise
        print(f"Error: {message}", file=sys.stderr)
        return 1
    finally:
        if not wants_traceback:
            del os.environ["HYDRA_FULL_ERROR"]
    return 0


if __name__ == "__main__":
    sys.exit(main())
