"""Runs the command under caps on memory and CPU time, so that a missing limit fails a test."""

import json
import resource

from driver import SANITIZED, vigil

MIB = 1 << 20
MEMORY = 400 * MIB
CPU_SECONDS = 60 if SANITIZED else 10


def set_caps(memory=MEMORY):
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    if not SANITIZED:  # AddressSanitizer reserves terabytes
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))


def capped(*arguments, status=0, memory=MEMORY, **options):
    return vigil(*arguments, status=status, preexec_fn=lambda: set_caps(memory), **options)


def refused(cause, *arguments, status=2, **options):
    """Checks that the command fails in a few words that name `cause`, and returns its result."""
    result = capped(*arguments, status=status, **options)
    assert cause in result.stderr and len(result.stderr) < 4000, result.stderr[:4000]
    return result


def config(folder, stages, **others):
    """Writes a config as JSON, which is YAML too. Each worker's stack counts as memory."""
    path = folder / "config.yaml"
    path.write_text(json.dumps({"threads": 2, **others, "stages": stages}))
    return path


def sparse(path, size, start=b""):
    """A file of any size that takes no room."""
    with path.open("wb") as file:
        file.write(start)
        file.truncate(size)
    return path
