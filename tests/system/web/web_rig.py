"""A running site, and a pipeline around it whose frames and events the test types in."""

import contextlib
import http.client
import json
import re
import subprocess
from dataclasses import dataclass

from driver import PATIENCE, TESTDATA, Running, need_plugin, wait_for

PICTURE = TESTDATA / "stills" / "far.jpg"
WANTED = "Plate Number;Description;Owner\nKT58 RXV;Reported stolen;Ann\nHN24 WFA;Unpaid tolls;Bo\n"
FIELDS = dict.fromkeys(
    ["event", "id", "visit", "plate", "direction", "list", "entry", "match", "note", "detail"],
    "text",
) | {"confidence": "double", "box": "box", "frame": "blob", "crop": "blob"}


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Site:
    def __init__(self, running, tls=None):
        self.running, self.tls = running, tls
        found = wait_for(lambda: re.search(r"listening on (\S+:(\d+)/)", "".join(running.err)))
        self.url, self.port = found[1], int(found[2])

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection(
                "127.0.0.1", self.port, timeout=PATIENCE, context=self.tls
            )
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def ask(self, path, method="GET", body=None, status=200, headers=None):
        """`status` None takes any."""
        with contextlib.closing(self.connect()) as connection:
            content = json.dumps(body) if isinstance(body, dict) else body
            connection.request(method, path, content, headers or {})
            response = connection.getresponse()
            reply = Reply(response.status, response.headers, response.read())
        assert status in (None, reply.status), reply.body
        return reply

    def get(self, path):
        return self.ask(path).json

    def feed(self, **row):
        print(json.dumps({"camera": "gate"} | row), file=self.running.process.stdin, flush=True)

    def frame(self, **row):
        self.feed(frame={"path": str(PICTURE)}, **row)

    def visit(self, name, plate, **row):
        seen = {"event": "visit", "id": name, "visit": name, "plate": plate, "confidence": 0.9}
        self.frame(**seen | {"box": [439, 117, 82, 20], "crop": {"path": str(PICTURE)}} | row)

    def alert(self, name, plate, **row):
        listed = {"event": "alert", "list": "wanted", "entry": plate, "match": "exact"}
        self.visit(name, plate, **listed | row)

    def wait_until_stored(self, count, table="visits"):
        wait_for(lambda: len(self.get(f"/api/{table}?limit=1000")[table]) == count)


@contextlib.contextmanager
def serving(*arguments, tls=None):
    need_plugin("web")
    with Running(*arguments, stdin=subprocess.PIPE) as running:
        yield Site(running, tls)
        status = running.stop()
        assert status == 0 and not running.said("CRITICAL"), "".join(running.err)


@contextlib.contextmanager
def typed_site(folder, tls=None, **options):
    if not (folder / "wanted.csv").exists():
        (folder / "wanted.csv").write_text(WANTED)
    web = {"listen": 0, "archive": "store", "watchlists": ["wanted.csv"], "zones": "zones.yaml"}
    stages = {
        "jsonl": {"fields": FIELDS},
        "web": web | options,
        "route": {"from": "jsonl", "routes": {e: f"event = '{e}'" for e in ("visit", "alert")}},
        "visits": {"operator": "archive", "from": "route.visit", "folder": "store"},
        "alerts": {"operator": "archive", "from": "route.alert", "folder": "store"},
    }
    (folder / "site.yaml").write_text(json.dumps({"stages": stages}))
    with serving("run", folder / "site.yaml", tls=tls) as site:
        token = {"Authorization": f"Bearer {options.get('token')}"}
        wait_for(lambda: site.ask("/api/visits", status=None, headers=token).status != 500)
        yield site
