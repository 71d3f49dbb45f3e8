"""What the suites with live cameras share."""

import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from measure import ROOT

sys.path.append(str(ROOT / "tests" / "system" / "cameras"))
from camera_servers import RtspCamera, stream  # noqa: E402

__all__ = ["Process", "RtspCamera", "started", "stream"]


@dataclass
class Process:
    folder: Path  # in /proc
    log: IO[str]

    def status(self, name: str) -> int:
        """A number of /proc/PID/status; sizes are in KiB."""
        lines = (self.folder / "status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(f"{name}:"))

    def megabytes(self, name: str) -> float:
        return self.status(name) * 1024 / 1e6

    def descriptors(self) -> int:
        return len(list((self.folder / "fd").iterdir()))

    def said(self) -> str:
        return Path(self.log.name).read_text()


@contextmanager
def started(command: Sequence[str | Path]) -> Iterator[Process]:
    """Runs a command in the background; at the end it must obey SIGTERM with status 0."""
    with (
        tempfile.NamedTemporaryFile("w") as log,
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log) as child,
    ):
        process = Process(Path(f"/proc/{child.pid}"), log)
        try:
            yield process
        finally:
            child.send_signal(signal.SIGTERM)
        if child.wait() != 0:
            raise RuntimeError(f"{command[0]} exited with {child.returncode}: {process.said()}")
