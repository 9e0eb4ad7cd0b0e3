"""For check_wheel.sh: `fuzzylash ui STUDY` must serve every cell of the study, with the accuracy in its results.csv."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import requests

study = Path(sys.argv[1])
command = [Path(sys.executable).with_name("fuzzylash"), "ui", study]
server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True)
try:
    line = next(line for line in server.stdout if "http://127.0.0.1" in line)
    address, experiment = re.search(r"(http://127.0.0.1:\d+)/#/experiments/(\d+)", line).groups()
    session = requests.Session()
    session.trust_env = False  # no proxy
    for _ in range(240):
        try:
            session.get(f"{address}/health")
            break
        except requests.ConnectionError:
            time.sleep(0.5)
    query = {"experiment_ids": [experiment], "filter": "metrics.n_test > 0"}
    runs = session.post(f"{address}/api/2.0/mlflow/runs/search", json=query).json()["runs"]
finally:
    os.killpg(server.pid, signal.SIGTERM)

served = {}
for run in runs:
    tags, metrics = ({entry["key"]: entry["value"] for entry in run["data"][kind]} for kind in ("tags", "metrics"))
    served[tags["fuzzylash.cell"]] = metrics["accuracy"]
expected = pd.read_csv(study / "results.csv", dtype={"cell": str}).groupby("cell")["accuracy"].mean()
pd.testing.assert_series_equal(pd.Series(served).sort_index(), expected, check_names=False)
print(f"MLflow serves all {len(runs)} cells.")
