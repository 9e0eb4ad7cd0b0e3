"""`fuzzylash ui`: MLflow's web interface on a study's own database."""

import argparse
import os
import socket
import sys
from contextlib import suppress

from replication.commands.options import user_path
from replication.commands.sync import sync
from replication.errors import InputError

_USUAL_PORT = 5000
_SERVER_SETTINGS = {
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # MLflow's job runner would start several idle processes
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    "PYTHONWARNINGS": "ignore",
}


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="fuzzylash ui", description="Open a study in MLflow, on this machine only.")
    parser.add_argument("study", type=user_path, help="the output folder of a sweep")
    parser.add_argument("--port", type=int, help=f"default: {_USUAL_PORT} if it is free, else any free port")
    given = parser.parse_args(arguments)
    port = free_port(given.port)
    experiment, parent_run, tasks = sync(given.study, only_views=True)

    from replication.tracking.connection import MAIN_METRICS, page_of, report_page
    from replication.tracking.database import artifacts_uri, local_uri
    from replication.tracking.library import DEFAULTS

    print("MLflow takes a few seconds to start, and Ctrl+C stops it.")
    print(f"The report on its own, with downloads: {(given.study / 'report' / 'index.html').resolve().as_uri()}")
    for task in (task for task in MAIN_METRICS if task in tasks):
        print(f"Cells by {MAIN_METRICS[task]}: http://127.0.0.1:{port}{page_of(experiment, task)}")
    print(f"Open http://127.0.0.1:{port}{report_page(experiment, parent_run)}", flush=True)
    store = ["--backend-store-uri", local_uri(given.study), "--no-serve-artifacts"]
    store += ["--registry-store-uri", local_uri(given.study), "--default-artifact-root", artifacts_uri(given.study)]
    environment = DEFAULTS | _SERVER_SETTINGS | os.environ
    environment["PYTHONSAFEPATH"] = "1"  # the working folder may be the study, with a module named mlflow
    command = [sys.executable, "-m", "mlflow", "ui", *store, "--port", str(port), "--workers", "1"]
    command += ["--uvicorn-opts", "--log-level warning"]  # or its own address, which shows an empty page, comes last
    os.execve(sys.executable, command, environment)


def free_port(asked: int | None) -> int:
    for port in (_USUAL_PORT, 0) if asked is None else (asked,):
        with suppress(OSError, OverflowError), socket.create_server(("127.0.0.1", port)) as probe:
            return probe.getsockname()[1]
    raise InputError(f"Port {asked} is taken or not allowed. Leave out --port to get a free one.")
