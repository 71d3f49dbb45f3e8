"""Cameras on loopback, for tests and benchmarks."""

import base64
import contextlib
import hashlib
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import parse_http_list, parse_keqv_list

PATTERN = (
    "videotestsrc is-live=true pattern={pattern} "
    "! video/x-raw,format=I420,width={width},height={height},framerate={fps}/1 ! valve name=valve"
)
CODECS = {
    "h264": "x264enc tune=zerolatency speed-preset=ultrafast threads=1 key-int-max=5 "
    "! rtph264pay config-interval=-1",
    "h265": "x265enc tune=zerolatency speed-preset=ultrafast key-int-max=5 "
    "option-string=pools=none:log-level=none ! rtph265pay config-interval=-1",
    "mjpeg": "jpegenc ! rtpjpegpay",
}


def stream(codec="h264", pattern="ball", width=160, height=96, fps=10, sound=False):
    """The launch line of a tiny RTSP stream. Sound comes first, where it is most in the way."""
    source = PATTERN.format(pattern=pattern, width=width, height=height, fps=fps)
    video = f"{source} ! {CODECS[codec]} name=pay{int(sound)}"
    audio = "audiotestsrc is-live=true ! mulawenc ! rtppcmupay name=pay0 "
    return audio + video if sound else video


class RtspCamera:
    def __init__(self, port=0, login="-", **mounts):
        program = [sys.executable, "-B", Path(__file__).with_name("rtsp_server.py")]
        self.process = subprocess.Popen(
            [*program, str(port), login, *(f"{name}={line}" for name, line in mounts.items())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.port = int(self.hear())

    def url(self, mount, login=""):
        return f"rtsp://{login}{'@' if login else ''}127.0.0.1:{self.port}/{mount}"

    def hear(self):
        return self.process.stdout.readline()

    def tell(self, command):
        print(command, file=self.process.stdin, flush=True)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self.process.kill()
        self.process.communicate()


class HttpCamera(ThreadingHTTPServer):
    """Serves `picture(n)` at /stream and /snapshot, and `pages`: {path: (media type, bytes)}.

    A picture of None is not sent, and leaves the connection open.
    """

    def __init__(
        self, picture=None, fps=20, login=None, port=0, pages=None, tls=None, digest=False
    ):
        super().__init__(("127.0.0.1", port), _Handler)
        self.picture, self.fps, self.login, self.pages = picture, fps, login, pages or {}
        self.digest = digest
        self.sent = self.requests = 0
        self.closing = threading.Event()
        self.scheme = "https" if tls else "http"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def url(self, path, login=""):
        return f"{self.scheme}://{login}{'@' if login else ''}127.0.0.1:{self.server_port}/{path}"

    def next_picture(self):
        self.sent += 1
        return self.picture(self.sent - 1)

    def __exit__(self, *details):
        self.closing.set()
        self.shutdown()
        self.server_close()


def _md5(*parts):
    return hashlib.md5(":".join(parts).encode()).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        camera = self.server
        camera.requests += 1
        with contextlib.suppress(OSError):
            if camera.login and not self.is_logged_in():
                scheme = 'Digest nonce="once", qop="auth",' if camera.digest else "Basic"
                self.begin(401, "WWW-Authenticate", f'{scheme} realm="camera"')
            elif self.path == "/stream":
                self.send_stream()
            elif self.path == "/snapshot":
                self.send_page("image/jpeg", camera.next_picture())
            elif self.path in camera.pages:
                self.send_page(*camera.pages[self.path])
            else:
                self.send_error(404)

    def is_logged_in(self):
        scheme, _, answer = self.headers.get("Authorization", "").partition(" ")
        if not self.server.digest:
            return answer == base64.b64encode(self.server.login.encode()).decode()
        if scheme != "Digest":
            return False
        given = parse_keqv_list(parse_http_list(answer))
        user, password = self.server.login.split(":", 1)
        secret, request = _md5(user, "camera", password), _md5("GET", self.path)
        return given["response"] == _md5(
            secret, "once", given["nc"], given["cnonce"], "auth", request
        )

    def begin(self, status, *header):
        self.send_response(status)
        self.send_header(*header)
        self.end_headers()

    def send_page(self, media_type, body):
        self.begin(200, "Content-Type", media_type)
        self.wfile.write(body)

    def send_stream(self):
        self.begin(200, "Content-Type", "multipart/x-mixed-replace; boundary=frame")
        while not self.server.closing.wait(1 / self.server.fps):
            if picture := self.server.next_picture():
                self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\n\r\n" + picture + b"\r\n")

    def log_message(self, *ignored):
        pass
