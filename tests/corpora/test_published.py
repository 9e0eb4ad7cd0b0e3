import hashlib
import io
import socket
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pooch
import pytest

from replication.corpora import archives, imdb, ohsumed, reuters
from replication.errors import InputError


def packed(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


GOOD = packed({"a.txt": np.random.default_rng(0).bytes(5000)})
SHA256 = hashlib.sha256(GOOD).hexdigest()


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("FUZZYLASH_DATA", str(tmp_path))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return tmp_path


@pytest.fixture
def server():
    """Answers on loopback with the next entry of `script`."""
    script = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(GOOD)))
            self.end_headers()
            self.wfile.write(
                {"good": GOOD, "cut": GOOD[:900], "corrupt": GOOD[:900] + bytes(len(GOOD) - 900)}[script.pop(0)]
            )

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}/c.tar.gz", script
        http.shutdown()


@pytest.mark.parametrize("sha256", [SHA256, None], ids=["with a hash", "without"])
def test_a_cut_off_and_a_corrupt_download_are_retried(data, server, sha256):
    url, script = server
    script += ["cut", "corrupt", "good"]
    archive = archives.Archive("c.tar.gz", {url: sha256})
    log_level = pooch.get_logger().level
    assert archives.locate(archive).read_bytes() == GOOD
    assert not script
    assert pooch.get_logger().level == log_level
    (data / "usual").touch()
    assert (data / "c.tar.gz").stat().st_mode == (data / "usual").stat().st_mode
    assert archives.locate(archive) == data / "c.tar.gz"  # the server has no answer left, and needs none


@pytest.mark.parametrize(("fault", "cause"), [("cut", "cut off"), ("corrupt", "corrupt")])
def test_a_download_that_keeps_failing_leaves_nothing(data, server, fault, cause):
    url, script = server
    script += [fault] * 3
    with pytest.raises(InputError, match=cause):
        archives.locate(archives.Archive("c.tar.gz", {url: SHA256}))
    assert not list(data.iterdir())


def test_without_a_connection_the_error_says_what_to_get_and_where_to_put_it(data):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}/c.tar.gz"
        with pytest.raises(InputError) as error:
            archives.locate(archives.Archive("c.tar.gz", {url: SHA256}))
    assert all(part in str(error.value) for part in ("c.tar.gz is missing", url, "no connection", str(data)))


def test_a_failure_of_tls_is_named(data, server):
    url = server[0].replace("http:", "https:")  # the server answers in plain text
    with pytest.raises(InputError, match="TLS connection failed"):
        archives.locate(archives.Archive("c.tar.gz", {url: SHA256}))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (GOOD[:-300], "truncated"),
        (b"<html>", "damaged"),
        (packed({"reut2-000.sgm": b"<REUTERS>"}), "stories is 1, not 21,578"),
    ],
    ids=["truncated", "no archive", "wrong counts"],
)
def test_a_bad_copy_is_refused(data, content, cause):
    (data / reuters.ARCHIVE.name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        reuters.load_reuters()


@pytest.mark.parametrize(
    ("sgml", "expected"),
    [
        (
            ' TOPICS="YES"><TOPICS><D>a</D><D>b</D></TOPICS><PLACES><D>c</D></PLACES><TEXT><TITLE>T &lt;X></TITLE>'
            "<DATELINE>no</DATELINE><BODY>B&#3;</BODY></TEXT>",
            ("T <X>\nB", {"a", "b"}, True),
        ),
        ('><TOPICS></TOPICS><TEXT TYPE="BRIEF">**<TITLE>T</TITLE>Blah blah.</TEXT>', ("T", set(), False)),
        ('><TOPICS></TOPICS><TEXT TYPE="UNPROC">&#2;\nraw</TEXT>', ("raw", set(), False)),
    ],
)
def test_the_three_kinds_of_story(sgml, expected):
    assert reuters.parse_story(sgml) == expected


def test_the_sample_holds_no_running_text():
    sample = reuters.load_sample()
    assert np.bincount(sample.y).tolist() == [1998, 160]
    assert all(text.split() == sorted(text.split()) for text in sample.documents)


def needs(module):
    present = (archives.corpora_folder() / module.ARCHIVE.name).exists()
    return pytest.mark.skipif(not present, reason=f"FUZZYLASH_DATA lacks {module.ARCHIVE.name}")


@pytest.mark.extra
@needs(reuters)
def test_reuters():
    assert np.bincount(reuters.load_reuters().y).tolist() == [20_950, 628]
    assert np.bincount(reuters.load_reuters("earn", "with_topic").y).tolist() == [11_367 - 3987, 3987]


@pytest.mark.extra
@needs(ohsumed)
def test_ohsumed():
    default, files = ohsumed.load_ohsumed(), ohsumed.load_ohsumed(draw="files")
    assert np.bincount(default.y).tolist() == [5000, 391]
    assert not set(default.documents[:391]) & set(default.documents[391:])
    assert set(files.documents[:391]) & set(files.documents[391:])
    assert ohsumed.load_ohsumed(draw_seed=1).digest != default.digest


@pytest.mark.extra
@needs(imdb)
def test_imdb():
    corpus = imdb.load_imdb()
    assert corpus.classes == ["neg", "pos"]
    assert np.bincount(2 * corpus.official_test + corpus.y).tolist() == [12_500] * 4


@pytest.mark.extra
@needs(ohsumed)
def test_the_whole_of_ohsumed_has_one_order_for_all_categories():
    virus, heart = (ohsumed.load_ohsumed(category, None, "whole") for category in ("C02", "C14"))
    assert virus.documents == heart.documents
    assert len(virus.y) == 13_929
    assert [text for text, y in zip(virus.documents, virus.y, strict=True) if y] == ohsumed.load_ohsumed().documents[
        :391
    ]
