"""A command whose reader stops early, as in `fuzzylash errors STUDY | head`."""

import os
import subprocess

import pytest

from tests.helpers import COMMAND


@pytest.mark.parametrize(
    ("arguments", "unbuffered"), [("errors study", "1"), ("corpora", ""), ("--help", ""), ("run --cfg job", "1")]
)
@pytest.mark.slow
def test_it_ends_quietly(arguments, unbuffered, synced):
    reader, writer = os.pipe()
    os.close(reader)
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    ended = subprocess.run([*COMMAND, *arguments.split()], stdout=writer, stderr=subprocess.PIPE, env=environment)
    os.close(writer)
    assert ended.returncode == 141
    assert b"pipe" not in ended.stderr.lower()
