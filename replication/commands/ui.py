"""`fuzzylash ui`: MLflow's web interface on a study's own store."""

import argparse
import os
import sys
from pathlib import Path

from replication.commands.sync import sync


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="fuzzylash ui", description="Open a study in MLflow, on this machine only.")
    parser.add_argument("study", type=Path, help="the output folder of a sweep")
    parser.add_argument("--port", default="5000")
    given = parser.parse_args(arguments)
    sync(given.study, None)

    from replication.tracking.connection import local_uri

    print(f"Open http://127.0.0.1:{given.port}/#/experiments/1/runs?workflowType=machine_learning", flush=True)
    store = ["--backend-store-uri", local_uri(given.study), "--no-serve-artifacts"]
    store += ["--default-artifact-root", (given.study.resolve() / "mlartifacts").as_uri()]
    os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")  # several idle processes, for other uses
    os.execv(sys.executable, [sys.executable, "-m", "mlflow", "ui", *store, "--port", given.port, "--workers", "1"])
