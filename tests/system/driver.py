"""Runs the built command as a user would. Test modules import this."""

import json
import os
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("VIGIL_BUILD_DIR", ROOT / "build"))
CC = os.environ.get("CC", "cc")
VIGIL = BUILD / "vigil"
TESTDATA = ROOT / "testdata"
CONFIGS = ROOT / "configs"
SANITIZED = os.environ.get("VIGIL_SANITIZE", "none") != "none"
PATIENCE = 120  # seconds; only a hang should ever reach it


def shared(name):
    """A path in the real pictures and video beside the checkout; skips where they are absent."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"../shared/data/{name} is absent")
    return path


def need_plugin(name):
    if not (BUILD / "plugins" / name / f"{name}.so").exists():
        pytest.skip(f"the {name} plugin is not built")


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def check_sanitizers(stderr):
    assert "Sanitizer" not in stderr and "runtime error:" not in stderr, stderr


def vigil(*arguments, status=0, text=True, **options):
    """Runs to the end and checks the exit status."""
    command = [VIGIL, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=text, timeout=PATIENCE, **options)
    check_sanitizers(str(result.stderr))
    assert result.returncode == status, result.stderr
    return result


def wait_for(condition, seconds=PATIENCE / 2):
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def certify(folder, name):
    """The paths of a new key, and of its self-signed certificate for localhost."""
    key, certificate = folder / f"{name}.key", folder / f"{name}.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -days 2 -subj /CN=localhost -addext"
    names = "subjectAltName=DNS:localhost"
    command = [*request.split(), names, "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    return key, certificate


class Running:
    """The command in the background, as a context manager; `out` and `err` grow line by line."""

    def __init__(self, *arguments, **options):
        self.out, self.err = [], []
        self.process = subprocess.Popen(
            [VIGIL, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )
        pipes = (self.process.stdout, self.out), (self.process.stderr, self.err)
        self._readers = [threading.Thread(target=self._collect, args=pipe) for pipe in pipes]
        for reader in self._readers:
            reader.start()

    @staticmethod
    def _collect(pipe, lines):
        with pipe:
            for line in pipe:
                lines.append(line)

    def events(self, kind=None):
        found = [json.loads(line) for line in list(self.out)]
        return [event for event in found if kind in (None, event.get("event"))]

    def said(self, text):
        return any(text in line for line in list(self.err))

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        status = self.process.wait(PATIENCE)
        for reader in self._readers:
            reader.join()
        check_sanitizers("".join(self.err))
        return status

    def __enter__(self):
        return self

    def __exit__(self, failure, *details):
        if failure:
            print("".join(self.err[-40:]))
        self.stop(signal.SIGKILL)
