"""Eight small RTSP cameras that keep disconnecting, for VIGIL_SOAK_MINUTES (30)."""

import os
import statistics
import time
from collections.abc import Iterator

from live import RtspCamera, started, stream
from measure import VIGIL, Row

LONG = True
CAMERAS = 8
SECONDS_BETWEEN_DROPS = 3.5  # so over 500 in 30 minutes
GROWTH_ALLOWED = {"Memory, MB": 3, "Descriptors": 2, "Threads": 2}


def rows() -> Iterator[Row]:
    minutes = float(os.environ.get("VIGIL_SOAK_MINUTES", "30"))
    mounts = {f"camera{i}": stream(("h264", "mjpeg")[i % 4 == 0], fps=2) for i in range(CAMERAS)}
    samples = []
    with RtspCamera(**mounts) as server:
        sources = [f"{mount}={server.url(mount)}" for mount in mounts]
        with started([VIGIL, "watch", *sources]) as process:
            for drop in range(round(minutes * 60 / SECONDS_BETWEEN_DROPS)):
                server.tell(f"drop camera{drop % CAMERAS}")
                time.sleep(SECONDS_BETWEEN_DROPS)
                memory, threads = process.megabytes("VmRSS"), process.status("Threads")
                samples.append((memory, process.descriptors(), threads))
        server.tell("count")
        reconnects = int(server.hear()) - CAMERAS

    # The first drop comes before any camera has connected.
    work = f"Reconnections in {minutes:g} minutes"
    yield Row(
        work, str(reconnects), f"{len(samples) - 1} drops", "each", reconnects >= len(samples) - 1
    )
    fifth = max(len(samples) // 5, 1)
    for index, (name, allowed) in enumerate(GROWTH_ALLOWED.items()):
        values = [sample[index] for sample in samples]
        early, late = (
            statistics.median(values[fifth : 2 * fifth]),
            statistics.median(values[-fifth:]),
        )
        yield Row(
            name,
            f"{late:.1f} in the last fifth",
            f"{early:.1f} in the second",
            f"at most {allowed} more",
            late - early <= allowed,
        )
