import os
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def running_server(*options, environment=None, log=None, program=("-m", "bkapp")):
    """A real server on a free loopback port. Yields its address, which ends in a slash, and its process.

    Unless the options say otherwise, it is one process and loads each page only when asked.
    """
    settings = {"BK_EXPLORER_WARM": "false", "BK_EXPLORER_WORKERS": "1", "PORT": "0"} | (environment or {})
    command = [sys.executable, *program, "serve", "--no-browser", *options]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=log, text=True, env=os.environ | settings
    ) as process:
        try:
            process.said = ""
            while not (ready := re.search(r"ready at (\S+)", process.said)):
                line = process.stdout.readline()
                assert line, "the server ended before it was ready"
                process.said += line
            yield ready[1], process
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def start_server():
    return running_server


@pytest.fixture(scope="session")
def server():
    with running_server() as (address, _):
        yield address
