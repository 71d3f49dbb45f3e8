import contextlib

import pytest
from driver import Running, need_plugin
from servers import Servers


@pytest.fixture
def stack():
    """Whatever is entered here ends with the test, the last first."""
    need_plugin("nats")
    with contextlib.ExitStack() as entered:
        yield entered


@pytest.fixture
def server(stack, tmp_path, monkeypatch):
    servers = stack.enter_context(Servers(tmp_path))
    monkeypatch.setenv("NATS_URL", servers.urls)
    return servers


@pytest.fixture
def start(stack):
    """Starts the command in the background."""
    started = []

    def start(*arguments, **options):
        started.append(stack.enter_context(Running(*arguments, **options)))
        return started[-1]

    yield start
    for running in started:  # pytest shows this only after a failure
        print(running.process.args, "".join(running.err[-30:]), sep="\n")
