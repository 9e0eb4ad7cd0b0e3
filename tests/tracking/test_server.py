"""A server that refuses, played by a stand-in on loopback."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from replication.io.secrets import redacted


@pytest.fixture
def server(monkeypatch, request):
    """It answers requests for a new run, or to another path if one is given, with the next reply of `script`."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", "0")
    monkeypatch.setattr("replication.tracking.connection._PAUSES", (0, 0))
    script, refuses = [], getattr(request, "param", "runs/create")
    run_id = uuid.uuid4().hex  # MLflow remembers the server of each run

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = script.pop(0) if self.path.endswith(refuses) and script else 200
            status, text = reply if isinstance(reply, tuple) else (reply, "Refused")
            self.send_response(status)
            self.end_headers()
            artifacts = f"http://127.0.0.1:{http.server_port}/api/2.0/mlflow-artifacts/artifacts/run"
            run = {"info": {"run_id": run_id, "run_uuid": run_id, "status": "RUNNING", "artifact_uri": artifacts}}
            answer = {"experiment": {"experiment_id": "7", "name": "n"}, "run": run, "run_info": run["info"]}
            self.wfile.write((json.dumps(answer) if status == 200 else text).encode())

        do_GET = do_PUT = do_POST

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://me:hunter2@127.0.0.1:{http.server_port}", script
        http.shutdown()


ANY_REQUEST = pytest.mark.parametrize("server", ["runs/create", "config.yaml"], indirect=True)


@ANY_REQUEST
def test_a_busy_server_is_asked_again(synced, server, command):
    uri, script = server
    script += [429, 200, (429, '{"error_code": "REQUEST_LIMIT_EXCEEDED"}'), 429]
    assert "Sent 2 cells" in command("sync", "study", "--tracking-uri", uri).text
    assert not script


@pytest.mark.parametrize("text", ["429 error: RESOURCE_EXHAUSTED", "403 PERMISSION_DENIED"])
def test_the_status_of_an_error_counts_and_not_its_text(text, synced, server, command):
    uri, script = server
    script += [(500, text), 200]
    outcome = command("sync", "study", "--tracking-uri", uri)
    assert (outcome.status, script) == (1, [200])  # a second request might have created the run twice
    assert "--tracking-experiment NAME" not in outcome.text


@ANY_REQUEST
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
