"""Every command, operator, function and sink on a usual input, and on one ten times as large.

VIGIL_SCALING may hold a regular expression for the names of the jobs to run.
"""

import contextlib
import os
import re
import tempfile
from collections.abc import Iterator

from growth.jobs import COMMANDS, FUNCTIONS, OPERATORS, Job
from growth.served import served_jobs
from measure import CACHE, VIGIL, Row, cost

LONG = True
# Work that is linear grows 10 times and work that is quadratic 100. Below the floors, noise rules.
MOST_GROWTH = 20
FLOOR_SECONDS = 0.02
FLOOR_BYTES = 8e6
# Output that was kept here would raise the peak memory of every later child.
UNHEARD = "sh", "-c", 'exec "$@" >/dev/null', "-"
UNTIMED = {
    "inspect": "it has no input",
    "new": "it has no input",
    "app": "only a program can feed it",
    "node": "its work is that of the stages that it runs",
}


def growth(least: float, usual: float, large: float, floor: float) -> float:
    return max(large - least, 0) / max(usual - least, floor)


def measure(job: Job) -> Row:
    """What the smallest input costs is taken off, or starting up would hide the growth."""
    sizes = 2, job.usual, 10 * job.usual
    least, usual, large = (cost([*UNHEARD, *job.command(size)]) for size in sizes)
    cpu = growth(least.cpu, usual.cpu, large.cpu, FLOOR_SECONDS)
    memory = growth(least.peak_bytes, usual.peak_bytes, large.peak_bytes, FLOOR_BYTES)
    return Row(
        f"`{job.name}`, {10 * job.usual:,} {job.unit}",
        f"{large.cpu:.2f} s, {large.peak_bytes / 1e6:.0f} MB",
        f"a tenth: {usual.cpu:.2f} s, {usual.peak_bytes / 1e6:.0f} MB",
        f"grows under {MOST_GROWTH} times: CPU {cpu:.0f}, memory {memory:.0f}",
        max(cpu, memory) < MOST_GROWTH,
    )


def left_out(jobs: list[Job]) -> Iterator[Row]:
    commands = cost([VIGIL, "--help"]).stdout.partition("Commands:")[2].partition("Examples:")[0]
    names = re.findall(r"^  (\w+) ", commands + cost([VIGIL, "inspect"]).stdout, re.MULTILINE)
    timed = {re.split(r"[ (]", job.name)[0] for job in jobs}
    for name in sorted(set(names) - timed):
        if name in UNTIMED:
            yield Row(f"`{name}`", f"not timed: {UNTIMED[name]}")
        else:
            yield Row(f"`{name}`", "it has no job in growth/", met=False)


def rows() -> Iterator[Row]:
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=CACHE))
        stack.enter_context(contextlib.chdir(folder))
        jobs = [*COMMANDS, *OPERATORS, *FUNCTIONS, *served_jobs(stack)]
        for job in jobs:
            if re.search(os.environ.get("VIGIL_SCALING", ""), job.name):
                # Hand-offs between threads can cost twice as much on a busy machine.
                yield row if (row := measure(job)).met else measure(job)
        yield from left_out(jobs)
