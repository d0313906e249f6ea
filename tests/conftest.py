import re
import subprocess
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def running_server(*options):
    """A real server on a free loopback port. Yields its address, which ends in a slash, and its process."""
    command = [sys.executable, "-m", "bkapp", "serve", "--port=0", "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            ready = next(found for line in process.stdout if (found := re.search(r"ready at (\S+)", line)))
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
