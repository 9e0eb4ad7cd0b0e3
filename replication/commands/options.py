"""Command-line options that several commands share."""

import argparse
import sys
from pathlib import Path


def add_stored_study(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=Path, help="the output folder of a sweep, or a report's folder")
    parser.add_argument("--config-dir", type=Path, metavar="DIR", help="with your own methods, if the study used any")
    parser.add_argument("--corpus", type=Path, metavar="PATH", help="where a custom corpus lies now, if it has moved")


def make_importable(config_dir: Path | None) -> None:
    """Users' modules may lie in their config folder or in the working folder."""
    if config_dir is not None:
        sys.path += [str(config_dir.resolve()), str(Path.cwd())]
