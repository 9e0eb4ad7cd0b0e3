#!/bin/sh
# Installs the wheel (or the requirement given, such as a git URL) in a clean environment, and runs it elsewhere.
set -eu
unset PYTHONPATH # it could hide a file that the wheel lacks
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"${PYTHON:-python3}" -m venv env
env/bin/pip wheel --quiet --no-deps --wheel-dir dist "${1:-$root}"
env/bin/pip install --quiet uv
env/bin/uv pip install --quiet --python env/bin/python --constraint "$root/requirements.lock" dist/*.whl ||
  env/bin/pip install --quiet --no-compile --constraint "$root/requirements.lock" dist/*.whl
env/bin/python -c 'from fuzzylash import compare'
env/bin/fuzzylash run -m experiment=demo dim=10
env/bin/fuzzylash report studies/demo --to again
cmp studies/demo/results.csv again/results.csv
test "$(wc -l < again/results.csv)" -eq 61
test -s again/figures/figure3.pdf
test -s studies/demo/mlflow.db
env/bin/python -c '
from replication.analysis.tables.results import Tables
from replication.experiment.shipped import BENCHMARK
tables = Tables.read(BENCHMARK)
assert "site-packages" in BENCHMARK.parts and tables.cells and all(cell in tables.predictions for cell in tables.cells)'
