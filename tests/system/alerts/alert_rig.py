"""A pipeline whose sightings are typed in, and an HTTP receiver on loopback."""

import json
import ssl
import subprocess
import threading
import time
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from driver import TESTDATA, Running, vigil, wait_for

PICTURE = TESTDATA / "stills" / "near.jpg"
NOTE = 'Said "<!channel>" & left\r\nX-Evil: $(id) é'
HANG = "hang"


class Rig:
    """jsonl -> watchlist -> the given sinks. Every plate that begins with AB is listed."""

    def __init__(self, folder):
        self.folder = folder
        note = NOTE.replace('"', '""')
        (folder / "wanted.csv").write_bytes(f'plate,note,Owner\nAB*,"{note}",Bo\n'.encode())

    def config(self, **sinks):
        stages = {
            "jsonl": {"id": "gate", "fields": {"plate": "text", "visit": "text", "crop": "blob"}},
            "watchlist": {"lists": "wanted.csv"},
            **{name: {"from": "watchlist", **options} for name, options in sinks.items()},
            "print": {"from": "watchlist", "format": "json"},
        }
        path = self.folder / "config.yaml"
        path.write_text(json.dumps({"stages": stages}, default=str, ensure_ascii=False))
        return path

    @staticmethod
    def lines(plates, **fields):
        sighting = {"crop": {"path": str(PICTURE)}, **fields}
        return "".join(json.dumps({"plate": p, "visit": p, **sighting}) + "\n" for p in plates)

    def run(self, plates, status=0, **sinks):
        return vigil("run", self.config(**sinks), input=self.lines(plates), status=status)

    def start(self, **sinks):
        return Running("run", self.config(**sinks), stdin=subprocess.PIPE)

    def see(self, run, *plates, **fields):
        """Returns once their alerts are printed."""
        count = len(run.out)
        run.process.stdin.write(self.lines(plates, **fields))
        run.process.stdin.flush()
        wait_for(lambda: len(run.out) >= count + len(plates))


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes
    time: float
    status: int | str

    @property
    def event(self):
        return json.loads(self.body)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers = server.script.pop(0) if server.script else (server.status, {})
        request = Request(self.command, self.path, self.headers, body, time.monotonic(), status)
        server.requests.append(request)
        if status == HANG:
            server.closing.wait()
            return
        self.send_response(status)
        for name, value in {"Content-Length": "0", **headers}.items():
            self.send_header(name, value)
        self.end_headers()

    do_GET = do_PUT = do_POST

    def log_message(self, *details):
        pass


class Receiver(ThreadingHTTPServer):
    """Answers as `script` says, each a status and headers, and then with `status`."""

    def __init__(self, status=200, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.status, self.script, self.requests = status, [], []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
            self.url = f"https://localhost:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def taken(self):
        return [request.event["plate"] for request in list(self.requests) if request.status == 200]

    def handle_error(self, request, address):
        """A sender that is killed leaves its connection broken."""

    def __exit__(self, *details):
        self.closing.set()
        self.shutdown()
        self.server_close()
