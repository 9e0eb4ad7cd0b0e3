"""A server that refuses, played by a stand-in on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from replication.io.secrets import redacted

RUN = {"info": {"run_id": "a" * 32, "run_uuid": "a" * 32, "status": "RUNNING", "lifecycle_stage": "active"}}


@pytest.fixture
def server(monkeypatch):
    """It answers a request for a new run with the next status of `script`."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr("replication.tracking.connection._PAUSES", (0, 0))
    script = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status = script.pop(0) if self.path.endswith("runs/create") and script else 200
            self.send_response(status)
            self.end_headers()
            run = {"info": RUN["info"] | {"artifact_uri": str(Path("on_server").absolute())}}
            answer = {"experiment": {"experiment_id": "7", "name": "n"}, "run": run, "run_info": run["info"]}
            self.wfile.write(json.dumps(answer).encode() if status == 200 else b"Refused")

        do_GET = do_POST

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://me:hunter2@127.0.0.1:{http.server_port}", script
        http.shutdown()


def test_a_busy_server_is_asked_again(synced, server, command):
    uri, script = server
    script += [429, 200, 429, 429]
    assert "Sent 2 cell(s)" in command("sync", "study", "--tracking-uri", uri).text
    assert not script


def test_a_refusal_names_the_key_for_an_experiment_of_ones_own(synced, server, command):
    uri, script = server
    script.append(403)
    text = command("sync", "study", "--tracking-uri", uri).text
    assert "--tracking-experiment NAME" in text
    assert "hunter2" not in text


@pytest.mark.usefixtures("blank_figures")
def test_a_password_reaches_no_file_however_it_was_given(server, sweep):
    uri = server[0].replace("hunter2", "${word}")
    assert sweep("+word=hunter2", f"++tracking_uri='{uri}'", f"+spare='{server[0]}'").status == 0
    assert "+word=***" in Path("study/report/study.json").read_text()  # it is made from the records
    assert not [path for path in Path().glob("**/*.*") if path.is_file() and b"hunter2" in path.read_bytes()]


@pytest.mark.parametrize(
    ("text", "uri", "expected"),
    [
        ("++tracking_uri=https://me:a@b@host/x", None, "++tracking_uri=https://host/x"),
        ("p@ss, p%40ss and p@ssing", "https://me:p%40ss@host", "***, *** and p@ssing"),
        (
            "+hydra.job.env_set.MLFLOW_TRACKING_TOKEN=abc dim=2",
            None,
            "+hydra.job.env_set.MLFLOW_TRACKING_TOKEN=*** dim=2",
        ),
        ("me@example.org", "https://host:5000", "me@example.org"),
    ],
)
def test_redaction(text, uri, expected):
    assert redacted(text, uri) == expected
