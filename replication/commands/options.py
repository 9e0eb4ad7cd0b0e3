"""Command-line options that several commands share."""

import argparse
import sys
from pathlib import Path


def user_path(text: str) -> Path:
    """A shell leaves ~ alone inside quotes, and after --option=."""
    return Path(text).expanduser()


def add_stored_study(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=user_path, help="the output folder of a sweep, or a report's folder")
    parser.add_argument(
        "--config-dir", type=user_path, metavar="DIR", help="with your own methods, if the study used any"
    )
    parser.add_argument(
        "--corpus", type=user_path, metavar="PATH", help="where a custom corpus lies now, if it has moved"
    )


def make_importable(config_dir: Path | None) -> None:
    """Users' modules may lie in their config folder or in the working folder."""
    if config_dir is not None:
        sys.path += [str(config_dir.resolve()), str(Path.cwd())]
