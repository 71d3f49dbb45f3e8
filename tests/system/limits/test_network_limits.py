"""The limits of what comes over a network, from servers and clients on loopback."""

import http.client
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from capped import MIB, config, refused, set_caps, sparse
from driver import TESTDATA, Running, free_port, need_plugin, wait_for

sys.path.append(str(Path(__file__).parents[1] / "cluster"))
from servers import Servers  # noqa: E402

JPEG = (TESTDATA / "stills/near.jpg").read_bytes()


class EndlessFrame(BaseHTTPRequestHandler):
    """An MJPEG camera whose first frame goes on for 70 MiB."""

    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=b")
        self.end_headers()
        self.wfile.write(b"--b\r\n\r\n" + JPEG[:-2])
        for _ in range(70):
            self.wfile.write(bytes(MIB))
        self.wfile.write((b"\r\n--b\r\n\r\n" + JPEG) * 2)
        self.rfile.read(1)


def test_a_frame_from_a_camera(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), EndlessFrame) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        stages = {
            "camera": {"source": f"http://127.0.0.1:{server.server_port}/", "timeout": 60},
            "map": {"fields": {"length int": "blob_length(frame)"}},
            "print": {"fields": ["length"]},
        }
        with Running("run", config(tmp_path, stages), preexec_fn=set_caps) as run:
            assert wait_for(lambda: run.out)[0] == f"length={len(JPEG)}\n"


@pytest.mark.parametrize(
    ("operator", "address", "limit"),
    [
        ("push", "/api/push/gate", 32 * MIB),
        ("serve", "/api/watchlists/list/import", 64 * MIB),
        ("serve", "/api/watchlists/list/entries", 64 * 1024),
    ],
)
def test_the_body_of_a_request(tmp_path, operator, address, limit):
    need_plugin("web")
    port = free_port()
    with Running("run", config(tmp_path, {operator: {"listen": port}}), preexec_fn=set_caps) as run:
        wait_for(lambda: run.said("listening"))
        client = http.client.HTTPConnection("127.0.0.1", port)
        statuses = []
        for size in limit, limit + 1:
            client.request("POST", address, bytes(size))
            statuses.append(client.getresponse().status)
            client.close()
    assert statuses[0] != 413 and statuses[1] == 413


def test_a_file_of_a_push(tmp_path):
    need_plugin("nats")
    files = config(tmp_path, {"jsonl": {}}), sparse(tmp_path / "list.csv", 256 * MIB + 1)
    with Servers(tmp_path) as servers:
        refused("256", "cluster", "push", "--cluster", servers.urls, *files, status=1)


def test_the_fields_of_a_record(tmp_path, monkeypatch):
    need_plugin("nats")
    fields = {"note": "text"}
    fitting = 16 * MIB - 1024  # the names and the other fields count too
    typed = "".join(json.dumps({"note": "x" * size}) + "\n" for size in (fitting, 16 * MIB, 7))
    with Servers(tmp_path) as servers:
        monkeypatch.setenv("NATS_URL", servers.urls)
        sender = {"jsonl": {"fields": fields}, "nats_sink": {"stream": "notes", "patience": 60}}
        refused("at most 16 MiB", "run", config(tmp_path, sender), status=1, input=typed)
        receiver = {
            "nats_source": {"stream": "notes", "fields": fields},
            "map": {"fields": {"length int": "length(note)"}},
            "print": {"fields": ["length"]},
        }
        with Running("run", config(tmp_path, receiver), preexec_fn=set_caps) as run:
            wait_for(lambda: len(run.out) == 2)
            assert run.out == [f"length={fitting}\n", "length=7\n"]
            assert run.stop() == 0 and not run.said("warning"), run.err
