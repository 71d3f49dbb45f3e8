"""Who may ask, and how much."""

import base64
import contextlib
import os
import socket
import ssl
import subprocess
from pathlib import Path

import pytest
from driver import PATIENCE, VIGIL, vigil
from web_rig import WANTED, typed_site

ENTRIES = "/api/watchlists/wanted/entries"
TOKEN = "correct-horse"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def test_loopback_takes_only_local_names_and_no_change_from_other_sites(tmp_path):
    with typed_site(tmp_path) as site:
        for host in "localhost", "LOCALHOST:1", "[::1]:80", "127.0.0.1":
            site.ask("/api/site", headers={"Host": host})
        for host in "other.example", "localhost.other.example", "127.0.0.1.other.example":
            site.ask("/api/site", headers={"Host": host}, status=403)
        for headers in (
            {"Origin": "http://other.example"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
            {"Sec-Fetch-Site": "same-site"},
        ):
            site.ask(ENTRIES, "POST", {"plate": "AB1"}, status=403, headers=headers)
        assert (tmp_path / "wanted.csv").read_text() == WANTED
        site.ask(ENTRIES, "POST", {"plate": "AB1"}, status=201, headers={"Origin": site.url[:-1]})
        assert "default-src 'self'" in site.ask("/").headers["Content-Security-Policy"]
        assert site.ask("/api/site", "DELETE", status=405).headers["Allow"] == "GET"
        site.ask("/page/nothing.js", status=404)


def test_a_token_is_needed_and_wrong_ones_are_limited(tmp_path):
    with typed_site(tmp_path, token=TOKEN) as site:
        site.ask("/")
        site.ask("/healthz")
        for path in "/metrics", "/api/events", "/api/visits.csv", "/api/cameras/gate/picture":
            site.ask(path, status=401)
        basic = base64.b64encode(f"anyone:{TOKEN}".encode()).decode()
        site.ask("/metrics", headers={"Authorization": f"Basic {basic}"})
        cookie = site.ask("/api/site", headers=BEARER | {"X-Vigil-Page": "1"}).headers["Set-Cookie"]
        assert "HttpOnly; SameSite=Strict" in cookie and TOKEN not in cookie
        signed_in = {"Cookie": "other=1; " + cookie.split(";")[0], "X-Vigil-Page": "1"}
        assert site.ask("/api/cameras", headers=signed_in).headers["Set-Cookie"] == cookie
        for _ in range(10):
            site.ask("/metrics", status=401, headers={"Authorization": "Bearer mistyped"})
        site.ask("/metrics", status=429, headers=BEARER)
    assert not site.running.said(TOKEN)


def test_off_loopback_a_token_is_made_and_needed(tmp_path):
    """In a network namespace of its own, where no other machine can connect."""
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-ec"]
    if subprocess.run([*isolated, "ip link set lo up"], capture_output=True).returncode:
        pytest.skip("this machine gives no network namespace")
    with typed_site(tmp_path):
        pass
    script = """ip link set lo up
        "$0" serve "$1" --web 0.0.0.0:8080 & trap "kill $!; wait" EXIT
        ask() { curl -s --noproxy '*' -o /dev/null -w '%{http_code} ' "$@" 127.0.0.1:8080/metrics; }
        ask --retry 60 --retry-delay 1 --retry-connrefused
        ask -H 'Host: gatehouse' -H "Authorization: Bearer $(cat "$2")" """
    file = Path(os.environ["XDG_STATE_HOME"]) / "vigil" / "web-token"
    command = [*isolated, script, VIGIL, tmp_path / "store", file]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert result.stdout == "401 200 ", result.stderr
    assert file.stat().st_mode & 0o077 == 0
    assert str(file) in result.stderr and file.read_text().strip() not in result.stderr


def test_tls(tmp_path):
    certificate, key = tmp_path / "site.pem", tmp_path / "site.key"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=vigil"
    extra = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([*command.split(), *extra], check=True, capture_output=True)
    trust = ssl.create_default_context(cafile=certificate)
    with typed_site(tmp_path, trust, tls_certificate="site.pem", tls_key="site.key") as site:
        assert site.url.startswith("https://") and site.get("/api/site")["live"]
        with socket.create_connection(("127.0.0.1", site.port), PATIENCE) as plain:
            plain.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
            with contextlib.suppress(ConnectionResetError):
                assert b"200" not in plain.recv(100)
        site.ask("/healthz")


def test_bodies_and_connections_are_limited(tmp_path):
    with typed_site(tmp_path) as site:
        large = b" " * 100_000
        assert "64 KiB" in site.ask(ENTRIES, "POST", large, status=413).json["error"]
        site.ask(ENTRIES, "POST", iter([large]), status=413)
        site.ask(ENTRIES, "POST", b"[", status=400)
        for _ in range(300):  # those that have closed do not count
            site.ask("/healthz")
        with contextlib.ExitStack() as stack:
            address = "127.0.0.1", site.port
            for _ in range(257):
                last = stack.enter_context(socket.create_connection(address, 20))
            assert last.recv(1) == b""


def test_a_client_that_would_reuse_its_connection_loses_no_request(tmp_path):
    with typed_site(tmp_path) as site, contextlib.closing(site.connect()) as connection:
        for path, status in ("/metrics", 200), ("/nothing", 404), ("/healthz", 200):
            connection.request("GET", path)
            reply = connection.getresponse()
            assert reply.read() and reply.status == status


def test_mistakes_in_options_are_named(tmp_path):
    assert "not an archive" in vigil("serve", tmp_path, status=2).stderr
    with typed_site(tmp_path) as site:
        serve = "serve", tmp_path / "store"
        assert f"port {site.port}" in vigil(*serve, "--web", site.port, status=1).stderr
    assert "[ADDRESS:]PORT" in vigil(*serve, "--web", "80800", status=2).stderr
    assert "at least 8" in vigil(*serve, "--token", "abc", status=2).stderr
    assert "gone.pem" in vigil(*serve, "--tls-certificate", "gone.pem", status=2).stderr
