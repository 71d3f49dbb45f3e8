"""The API, as docs/api.md describes it."""

import contextlib
import csv
import io
import json
import re
import socket
import tarfile

import pytest
from driver import CONFIGS, ROOT, TESTDATA, need_plugin, vigil, wait_for
from web_rig import PICTURE, WANTED, serving, typed_site

ENTRIES = "/api/watchlists/wanted/entries"


@pytest.fixture
def site(tmp_path):
    with typed_site(tmp_path) as running:
        yield running


def plates(site, query):
    return [visit["plate"] for visit in site.get(f"/api/visits?{query}")["visits"]]


def test_a_camera_has_a_state_a_picture_and_metrics(site):
    camera = 'a/b "c"'
    site.frame(camera=camera, box=[1, 2, 30, 4], plate="AB1")
    address = "/api/cameras/a%2Fb%20%22c%22/picture"
    wait_for(lambda: site.ask(address, status=None).status == 200)
    site.feed(camera=camera, event="down", detail="no answer")
    wait_for(lambda: site.get("/api/cameras")["cameras"][0]["detail"] == "no answer")
    picture = site.ask(address)
    assert picture.body == PICTURE.read_bytes()
    drawn = json.loads(picture.headers["X-Vigil-Frame"])["plates"]
    assert drawn == [{"plate": "AB1", "box": [1, 2, 30, 4]}]
    site.ask(address, headers={"If-None-Match": picture.headers["ETag"]}, status=304)
    assert len(site.ask(f"{address}?width=160").body) < len(picture.body) / 4
    metrics = site.ask("/metrics").body.decode()
    assert 'vigil_camera_up{camera="a/b \\"c\\""} 0\n' in metrics
    assert 'vigil_stage_received_total{stage="web"} 2\n' in metrics
    assert site.get("/api/pipeline")["stages"][0]["outputs"]["out"] == ["web", "route"]


def test_events_arrive_as_they_happen_and_an_acknowledgement_lasts(tmp_path):
    with typed_site(tmp_path) as site, contextlib.closing(site.connect()) as connection:
        connection.request("GET", "/api/events")
        lines = (line.decode() for line in connection.getresponse())
        data = (json.loads(line[6:]) for line in lines if line.startswith('data: {"'))
        site.alert("a1", "KT58RXV", note="two\nlines")
        alert = next(data)
        assert (alert["plate"], alert["note"]) == ("KT58RXV", "two\nlines")
        done = site.ask("/api/alerts/a1/acknowledge", "POST").json
        assert next(data) == done == site.ask("/api/alerts/a1/acknowledge", "POST").json
        assert site.ask(alert["frame"]).body == PICTURE.read_bytes()
        site.ask("/api/alerts/other/acknowledge", "POST", status=404)
    with serving("serve", tmp_path / "store", "--web", 0) as site:
        assert site.get("/api/alerts")["alerts"][0]["acknowledged"] == done["acknowledged"]
        assert site.get("/api/alerts?open=1")["alerts"] == []
    assert not site.running.said("warning") and not site.running.out


def test_a_client_that_stops_reading_is_cut_off_and_delays_nothing(tmp_path):
    with typed_site(tmp_path, archive=None) as site, socket.socket() as stalled:
        stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        stalled.settimeout(60)
        stalled.connect(("127.0.0.1", site.port))
        stalled.sendall(b"GET /api/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert stalled.recv(12) == b"HTTP/1.1 200"
        for _ in range(120):
            site.feed(event="other", note="x" * 100_000)
        site.alert("a1", "AB1")
        wait_for(lambda: site.get("/api/recent")["events"])
        site.ask("/api/alerts/a1/acknowledge", "POST")
        assert site.get("/api/recent")["events"][0]["acknowledged"]
        assert "--archive" in site.ask("/api/visits", status=404).json["error"]
        with contextlib.suppress(ConnectionResetError):
            assert sum(map(len, iter(lambda: stalled.recv(1 << 16), b""))) < 120 * 100_000


def test_search_filters_and_pages(site):
    site.visit("v1", "AB12CDE", time="2027-01-01 10:00", direction="in")
    site.visit("v2", "XAB129", time="2027-01-02 10:00", direction="out", camera="yard")
    site.alert("a1", "AB12CDE", time="2027-01-02 10:00", visit="v1")
    for number in range(5):
        site.visit(f"same{number}", f"ZZ{number}", time="2027-01-03 10:00")
    site.wait_until_stored(7)
    site.wait_until_stored(1, "alerts")
    assert plates(site, "plate=ab-12") == ["XAB129", "AB12CDE"]
    assert plates(site, "plate=A812") == ["XAB129", "AB12CDE"]
    for query in "plate=AB?2*", "exact=ab12cde", "direction=in", "list=wanted", "until=2027-01-02":
        assert plates(site, query) == ["AB12CDE"], query
    assert plates(site, "camera=yard&from=2027-01-02T10:00:00Z") == ["XAB129"]
    assert plates(site, "camera=it%27s") == plates(site, "zone=none") == []
    seen, after = [], ""
    while after is not None:
        page = site.get(f"/api/visits?limit=2&after={after}")
        seen, after = seen + [visit["id"] for visit in page["visits"]], page["next"]
    assert seen == ["same4", "same3", "same2", "same1", "same0", "v2", "v1"]
    assert site.get("/api/choices") == {
        "camera": ["gate", "yard"],
        "direction": ["in", "out"],
        "list": ["wanted"],
        "corrections": False,
    }
    for query in "from=soon", "limit=0", "after=x", "plate=%E8%BB%8A":
        site.ask(f"/api/visits?{query}", status=400)


def test_a_busy_list_and_a_quiet_one_find_their_visits(tmp_path):
    fill = """CREATE TABLE visits (time TIME, id TEXT, plate TEXT);
        CREATE TABLE alerts (visit TEXT, list TEXT);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 6000)
        INSERT INTO alerts SELECT i, iif(i % 10, 'residents', 'wanted') FROM n;
        INSERT INTO visits SELECT '2027-01-01', visit, 'P' || visit FROM alerts
        WHERE _rowid_ <= 21"""
    vigil("archive", "import", tmp_path / "store", "files", PICTURE)
    vigil("query", "--write", tmp_path / "store", fill)
    with serving("serve", tmp_path / "store", "--web", 0) as site:
        assert plates(site, "list=residents&limit=3") == ["P21", "P19", "P18"]
        assert plates(site, "list=wanted") == ["P20", "P10"]
        assert site.ask("/api/visits.csv?list=residents").body.count(b",residents") == 19


def test_csv_has_every_row_and_no_formula(site):
    for number in range(900):
        site.feed(event="visit", id=f"{number:0>80}", plate="AB1", camera="=1+1")
    site.wait_until_stored(900)
    rows = list(csv.DictReader(io.StringIO(site.ask("/api/visits.csv").body.decode("utf-8-sig"))))
    assert len({row["id"] for row in rows}) == 900
    assert {row["camera"] for row in rows} == {"'=1+1"}


def test_it_stops_cleanly_with_a_download_and_an_upload_under_way(tmp_path):
    with contextlib.ExitStack() as outlasting, typed_site(tmp_path) as site:
        for number in range(100):
            site.feed(event="visit", id=f"v{number}", camera="x" * 100, direction="x" * 100_000)
        wait_for(lambda: site.get("/api/visits?id=v99")["visits"])
        download, upload = (
            outlasting.enter_context(contextlib.closing(site.connect())) for _ in "du"
        )
        upload.request("POST", "/api/watchlists/wanted/import", "AB1\n", {"Content-Length": "99"})
        download.request("GET", "/api/visits.csv")
        assert download.getresponse().read(7).endswith(b"time")
    assert (tmp_path / "wanted.csv").read_text() == WANTED


def test_blobs_are_served_by_range(site):
    site.visit("v1", "AB1")
    site.wait_until_stored(1)
    address, whole = site.get("/api/visits")["visits"][0]["frame"], PICTURE.read_bytes()
    assert site.ask(address).body == whole
    assert site.ask(address, "HEAD").headers["Content-Length"] == str(len(whole))
    for asked, part in ("2-9", whole[2:10]), ("-5", whole[-5:]), ("100-99999999", whole[100:]):
        assert site.ask(address, status=206, headers={"Range": f"bytes={asked}"}).body == part
    site.ask(address, status=416, headers={"Range": f"bytes={len(whole)}-"})
    site.ask("/page/main.js", status=200, headers={"Range": "bytes=0-1,4-5"})
    site.ask("/api/blobs/blob:" + "0" * 32, status=404)


def test_a_correction_keeps_the_original_and_exports_for_score(site, tmp_path):
    site.visit("v1", "LM19XXX")
    site.visit("v2", "OTHER")
    site.wait_until_stored(2)
    for name, plate in ("v1", "LM19"), ("v1", "lm19 cze"), ("v2", "X"), ("v2", "OTHER"):
        site.ask(f"/api/visits/{name}/plate", "PUT", {"plate": plate})
    site.ask("/api/visits/v1/plate", "PUT", {"plate": "--"}, status=400)
    assert site.get("/api/visits?exact=LM19CZE")["visits"][0]["original_plate"] == "LM19XXX"
    with tarfile.open(fileobj=io.BytesIO(site.ask("/api/corrections.tar").body)) as tar:
        tar.extractall(tmp_path)
    folder = tmp_path / "corrections"
    label = json.loads((folder / "labels.jsonl").read_text())
    assert label["plates"] == [{"text": "LM19CZE", "read_as": "LM19XXX", "box": [439, 117, 82, 20]}]
    assert (folder / label["file"]).read_bytes() == PICTURE.read_bytes()
    need_plugin("plates")
    assert json.loads(vigil("score", folder, "--json", cwd=tmp_path).stdout)["plates"] == 1


def test_watchlist_edits_keep_the_other_columns(site, tmp_path):
    file = tmp_path / "wanted.csv"
    site.ask(ENTRIES, "POST", {"plate": "NEW 1", "note": "a;b"}, status=201)
    site.ask(ENTRIES, "POST", {"plate": "new-1"}, status=400)
    site.ask(f"{ENTRIES}/2?plate=KT58%20RXV", "PUT", {"note": "Found"})
    site.ask(f"{ENTRIES}/2?plate=HN24%20WFA", "DELETE", status=400)
    site.ask(f"{ENTRIES}/3?plate=HN24%20WFA", "DELETE")
    assert list(csv.reader(file.read_text().splitlines(), delimiter=";")) == [
        ["Plate Number", "Description", "Owner"],
        ["KT58 RXV", "Found", "Ann"],
        ["NEW 1", "a;b", ""],
    ]
    assert [entry["line"] for entry in site.get(f"{ENTRIES}?find=58r")["entries"]] == [2]
    assert site.get(f"{ENTRIES}?limit=1")["next"] == 1
    site.ask("/api/watchlists/site.yaml/entries", status=404)


def test_an_import_is_previewed_without_a_change(site, tmp_path):
    upload = "\ufeffplate\tnote\r\nKT58RXV\tagain\r\nZZ9\tnew\r\n".encode()
    preview = site.ask("/api/watchlists/wanted/preview", "POST", upload).json
    assert [entry["note"] for entry in preview["entries"]] == ["again", "new"]
    assert (tmp_path / "wanted.csv").read_text() == WANTED
    assert site.ask("/api/watchlists/wanted/import", "POST", upload).json == {"changed": 1}
    assert site.get("/api/watchlists")["watchlists"][0]["count"] == 3
    refusal = site.ask("/api/watchlists/wanted/import", "POST", b"caf\xe9", status=400)
    assert "UTF-8" in refusal.json["error"]


def test_zones_are_checked_and_survive_a_restart(tmp_path):
    zones = {"zones": {"drive": [[0, 0], [1, 0], [1, 0.5]]}, "masks": {}, "directions": {}}
    with typed_site(tmp_path) as site:
        site.ask("/api/cameras/gate/zones", "PUT", zones)
        site.ask("/api/cameras/gate/zones", "PUT", {"zones": {"line": [[0, 0]]}}, status=400)
    with typed_site(tmp_path) as site:
        assert site.get("/api/cameras/gate/zones") == zones


def test_zones_apply_to_a_running_camera_whose_unwatched_visits_keep_their_pictures():
    need_plugin("plates")
    everywhere = {"zones": {"yard": [[0, 0], [1, 0], [1, 1], [0, 1]]}}
    clip = f"gate={TESTDATA / 'traffic.mp4'}"
    with serving("watch", clip, "--loop", "--speed", 4, "--web", 0) as site:
        site.ask("/api/cameras/gate/zones", "PUT", everywhere)

        def visits_in_the_yard():
            events = site.get("/api/recent")["events"]
            return [each for each in events if (each["event"], each["zone"]) == ("visit", "yard")]

        visit = wait_for(visits_in_the_yard)[0]
        for picture in "frame", "crop":
            assert site.ask(visit[picture]).body.startswith(b"\xff\xd8\xff")


def test_cameras_upload_pictures_whose_plates_are_read():
    need_plugin("plates")
    settings = "--set", "listen=0", "--set", "VIGIL_UPLOAD_TOKEN=for-cameras"
    token = {"Authorization": "Bearer for-cameras"}
    jpeg = PICTURE.read_bytes()
    form = b"--b\r\nA: 1\r\n\r\n<xml/>\r\n--b\r\nA: 2\r\n\r\n" + jpeg + b"\r\n--b--\r\n"
    with serving("run", CONFIGS / "push" / "uploads.yaml", *settings) as site:
        site.ask("/api/push/gate", "POST", jpeg, status=401)
        site.ask("/api/push/gate", "POST", b"hello", status=415, headers=token)
        site.ask("/api/push/gate", "POST", jpeg[:20], status=400, headers=token)
        site.ask("/api/push/a%20b", "POST", jpeg, status=400, headers=token)
        site.ask("/api/push/gate", "POST", jpeg, headers=token)
        as_form = token | {"Content-Type": "multipart/form-data; boundary=b"}
        site.ask("/api/push/yard", "POST", form, headers=as_form)
        wait_for(lambda: len(site.running.events("visit")) == 2)
        assert {visit["camera"] for visit in site.running.events()} == {"gate", "yard"}


def test_the_manual_names_every_route():
    routes = re.findall(r'\{"(\w+)", "(/[^"]*)"', (ROOT / "plugins/web/routes.c").read_text())
    manual = (ROOT / "docs" / "api.md").read_text()
    for method, path in routes[2:]:  # after the page's own files
        assert re.search(f"`{method} {path.replace('*', '[A-Z]+')}[`?]", manual), path
