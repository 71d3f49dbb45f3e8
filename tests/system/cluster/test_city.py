"""Three servers and three nodes give the events of one process, whatever fails along the way."""

import signal
import subprocess
import time

from driver import CONFIGS, SANITIZED, TESTDATA, VIGIL, json_lines, need_plugin, vigil, wait_for
from servers import Cable, Servers

CAMERAS = "north", "east", "south"
LOOPS = 2


def record_camera(folder):
    """The bundled clip twice over, as an MJPEG camera sends it, so that every machine sees the
    same pixels and gives the same ids."""
    clip = folder / "camera.avi"
    source = "-stream_loop", str(LOOPS - 1), "-i", TESTDATA / "traffic.mp4"
    encoding = "-vf", "fps=8", "-c:v", "mjpeg", "-q:v", "6"
    subprocess.run(["ffmpeg", "-v", "error", *source, *encoding, clip], check=True)
    return clip


def summary(events):
    return sorted((e["camera"], e["event"], e["plate"], e["id"]) for e in events)


def holders():
    status = subprocess.run([VIGIL, "cluster", "status", "--json"], capture_output=True, text=True)
    rows = json_lines(status.stdout)
    return {row["camera"]: row["node"] for row in rows if row.get("pool") == "frames/workers"}


def test_no_event_is_lost_or_doubled(stack, start, tmp_path, monkeypatch):
    need_plugin("plates")
    clip = record_camera(tmp_path)
    wanted = tmp_path / "wanted.csv"
    wanted.write_bytes((TESTDATA / "watchlist.csv").read_bytes())
    sources = [f"{camera}={clip}" for camera in CAMERAS]
    expected = json_lines(vigil("watch", *sources, "--watchlist", wanted, "--json").stdout)
    assert sum(event["event"] == "alert" for event in expected) == 2 * LOOPS * len(CAMERAS)

    servers = stack.enter_context(Servers(tmp_path, count=3))
    monkeypatch.setenv("NATS_URL", servers.urls)
    cable = Cable(servers.ports[0])
    nodes = {
        name: start("node", "--name", name, "--cluster", url)
        for name, url in (("doomed", servers.urls), ("remote", cable.url), ("steady", servers.urls))
    }
    wait_for(lambda: all(node.said("joined as") for node in nodes.values()))
    vigil("cluster", "push", CONFIGS / "cluster" / "worker.yaml", wanted)
    reader = start("run", CONFIGS / "cluster" / "events.yaml")
    roadside = CONFIGS / "cluster" / "roadside.yaml"
    for source in sources:
        start("run", roadside, "--set", f"source={source}", "--set", "speed=1")
    wait_for(lambda: set(holders().values()) == set(nodes))

    # Just after an alert its vehicle is still in view, so the next holder must know of it.
    victim = next(camera for camera, node in holders().items() if node == "doomed")
    wait_for(lambda: any(alert["camera"] == victim for alert in reader.events("alert")))
    nodes["doomed"].stop(signal.SIGKILL)
    wait_for(lambda: holders().get(victim) in ("remote", "steady"))

    servers.kill(2)
    cable.whole.clear()
    wait_for(lambda: list(holders().values()) == ["steady"] * len(CAMERAS), seconds=120)
    cable.whole.set()
    wait_for(lambda: "remote" in holders().values(), seconds=120)

    wait_for(lambda: len(reader.out) >= len(expected), seconds=240 if SANITIZED else 120)
    time.sleep(3)  # for any double to arrive
    assert nodes["remote"].stop() == nodes["steady"].stop() == reader.stop() == 0
    assert summary(reader.events()) == summary(expected)
