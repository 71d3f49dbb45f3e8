"""Storing and asking, as a user does it."""

import csv
import io
import json
import os
import random
import re
import shlex
import shutil

import pytest
from archives import cat, change, column, content_of, import_noise, packs, rows
from driver import ROOT, TESTDATA, json_lines, need_plugin, vigil

VISITS = """
    CREATE TABLE visits (id TEXT, camera TEXT, time TIME, plate TEXT, box BOX,
                         camera_latitude DOUBLE, camera_longitude DOUBLE, frame BLOB);
    INSERT INTO visits VALUES
      ('a', 'north', '2027-01-02 10:00', 'KT58RXV', '[0,0,10,10]', 51.5, -0.1, to_blob('red')),
      ('b', 'south', '2027-01-02 10:03:30', 'KT58RXV', '[10,5,9,9]', 51.51, -0.1, to_blob('blue')),
      ('c', 'south', '2027-01-02 23:30', 'KT5BRXV', '[500,500,9,9]', 51.51, -0.1, NULL),
      ('d', 'o''hare', '2027-01-03 08:00', 'LM19CZE', NULL, 42, -88, NULL)"""


@pytest.fixture(scope="module")
def visits(tmp_path_factory):
    store = tmp_path_factory.mktemp("visits") / "store"
    change(store, VISITS)
    return store


def test_any_files_go_in_and_come_out(tmp_path):
    store, folder = tmp_path / "in" / "store", tmp_path / "in"
    (folder / "sub").mkdir(parents=True)
    files = {
        "empty": b"",
        "large.bin": random.Random(1).randbytes(5_000_000),
        "sub/copy.xml": b"<a>" + b"<b>1</b>" * 500 + b"</a>",
        "sub/it's ü.xml": b"<a>" + b"<b>1</b>" * 500 + b"</a>",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    (folder / "sub" / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe")
    result = vigil("archive", "import", store, "files", folder, "--pack-size", "2MB", status=1)
    assert "pipe: not a regular file" in result.stderr
    found = rows(store, "files")
    assert [row["file"] for row in found] == [str(folder / name) for name in files]
    assert [cat(store, row["content"]) for row in found] == list(files.values())
    assert len(packs(store)) == 3
    assert sum(pack.stat().st_size for pack in packs(store)) < 5_000_100
    assert column(store, "SELECT count(*) FROM files GROUP BY content HAVING count(*) > 1") == [2]
    part = cat(store, content_of("large.bin"), "--offset=2MB", "--length=300kB", "--piece=999")
    assert part == files["large.bin"][2_000_000:2_300_000]
    assert cat(store, content_of("large.bin"), "--offset=6MB", status=1) == b""
    assert cat(store, "blob:" + "0" * 32, status=1) == b""
    assert all(path.stat().st_mode & 0o077 == 0 for path in [store, *store.rglob("*")])


def test_no_pack_is_touched_unless_a_function_reads_one(tmp_path):
    store = tmp_path / "store"
    import_noise(store, tmp_path / "in", {"a": 1000})
    packs(store)[0].unlink()
    [row] = rows(store, "SELECT content, blob_length(content) AS n FROM files")
    assert re.fullmatch("blob:[0-9a-f]{32}", row["content"]) and row["n"] == 1000
    assert ".pack" in vigil("query", store, "SELECT read_blob(content) FROM files", status=1).stderr


def test_text_stays_text_in_each_format(visits):
    sql = "SELECT '=1+1,\"x\"' AS a, char(27) || '[2J' AS b, NULL AS c, 1.5 AS d"
    assert rows(visits, sql) == [{"a": '=1+1,"x"', "b": "\x1b[2J", "c": None, "d": 1.5}]
    cells = list(csv.reader(io.StringIO(vigil("query", visits, sql, "--csv").stdout)))
    assert cells == [["a", "b", "c", "d"], ['\'=1+1,"x"', "\x1b[2J", "", "1.5"]]
    table = vigil("query", visits, sql).stdout.splitlines()
    assert table == ["a         b        c  d", '=1+1,"x"  \\x1b[2J     1.5']
    assert column(visits) == ["visits"]


def test_mistakes_are_named(visits, tmp_path):
    assert "no such column" in vigil("query", visits, "SELECT plat FROM visits", status=2).stderr
    assert "--write" in vigil("query", visits, "DELETE FROM visits", status=2).stderr
    assert "not an archive" in vigil("query", tmp_path, "SELECT 1", status=1).stderr
    assert "not a box" in vigil("query", visits, "visits", "--within=1,2", status=2).stderr
    assert "--since: '30'" in vigil("search", visits, "AB1", "--since=30", status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--within 12,12,100,100", "b"),
        ("--within box=10.0000001,0,5,4", ""),  # in 32 bits it would touch a
        ("--within place=52,0,51.505,-1", "bc"),
        ("--within place=51.5000001,-1,51.505,0", ""),
        ("--within 'time=2027-01-02 10:01..2027-01-02'", "bc"),
        ("--within camera_latitude=..50", "d"),
        ("--within 0,0,99,99 --filter blob_contains --value red", "a"),
        ("--filter 'box_intersects(box)' --value 505,505,1,1", "c"),
    ],
)
def test_ranges_and_filters(visits, options, expected):
    assert "".join(sorted(column(visits, "visits", *shlex.split(options)))) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", ["ab"]),
        ("--on plate --on time=210s", ["ab"]),
        ("--on plate --on time=209.9s", []),
        ("--on place=0.02", ["ab", "ac", "bc"]),
        ("--on place --within b.time=2027-01-02T12:00Z..", ["bc"]),
        ("--on place=0.02 --filter box_intersects", ["ab"]),
    ],
)
def test_joins(visits, options, expected):
    pairs = ["--join=visits", "--select=a.id || b.id", "--where=a.id < b.id"]
    assert sorted(column(visits, "visits", *pairs, *shlex.split(options))) == expected


def test_a_box_join_uses_the_tree_and_agrees_with_a_scan(tmp_path):
    chance = random.Random(3)
    store = tmp_path / "store"
    for table in "xy":
        boxes = [[chance.uniform(0, size) for size in (400, 400, 30, 30)] for _ in range(150)]
        values = ",".join(f"('{json.dumps(box)}')" for box in boxes)
        change(store, f"CREATE TABLE {table} (box BOX); INSERT INTO {table} VALUES {values}")
    options = "x", "--join=y", "--select=a.rowid * 1000 + b.rowid"
    scan = "SELECT a.rowid * 1000 + b.rowid FROM x a, y b WHERE box_intersects(a.box, b.box)"
    assert sorted(column(store, *options)) == sorted(column(store, scan)) != []
    sql = vigil("query", store, *options, "--print-sql").stdout
    plan = vigil("query", store, f"EXPLAIN QUERY PLAN {sql}").stdout
    assert "y(box) VIRTUAL TABLE INDEX 2" in plan and "SCAN b" not in plan


def test_a_plugins_filter_refines_a_range(tmp_path):
    need_plugin("xml")
    store = tmp_path / "store"
    change(
        store,
        """CREATE TABLE m (id INT, box BOX, message BLOB);
        INSERT INTO m VALUES (1, '[0,0,1,1]', to_blob('<a n="1"/>')),
          (2, '[0,0,1,1]', to_blob('<a n="9"/>')), (3, '[7,7,1,1]', to_blob('<a n="9"/>'))""",
    )
    assert column(store, "m", "--within=0,0,2,2", "--filter=xpath", "--value=/a/@n > 5") == [2]


def test_the_manuals_travel_time_query(visits):
    manual = (ROOT / "docs" / "archive.md").read_text()
    command = re.search(r"```sh\n(vigil query store visits --join[^`]*)```", manual)[1]
    options = shlex.split(command.replace("\\\n", " "))[3:]
    assert rows(visits, *options) == [{"plate": "KT58RXV", "seconds": 210}]


def test_search(visits):
    def found(*arguments):
        events = json_lines(vigil("search", visits, *arguments, "--json").stdout)
        return " ".join(f"{event['id']}:{event['match']}" for event in events)

    assert found("kt58 rxv") == "c:possible b:exact a:exact"
    assert found("KT58RXV", "--exact", "--limit=1") == "b:exact"
    assert found("*", "--camera=o'hare", "--camera=north") == "d:exact a:exact"
    assert found("K?5*", "--since=2027-01-02 10:01", "--until=2027-01-02") == "c:exact b:exact"
    assert found("--watchlist", TESTDATA / "watchlist.csv") == "b:exact a:exact"
    assert found("--watchlist", TESTDATA / "watchlist.csv", "--limit=1") == "b:exact"


def test_export_writes_files_and_a_manifest(tmp_path):
    store, out = tmp_path / "store", tmp_path / "out"
    vigil("archive", "import", store, "files", TESTDATA / "stills" / "near.jpg")
    sql = "SELECT '../x' AS label, *, thumbnail(content, 64) AS \"../small\" FROM files"
    vigil("archive", "export", store, sql, out)
    [row] = json_lines((out / "manifest.jsonl").read_text())
    assert (row["content"], row["../small"]) == ("000001-near.jpg", "000001-.._small.jpg")
    assert (out / row["content"]).read_bytes() == (TESTDATA / "stills" / "near.jpg").read_bytes()
    assert (out / row["../small"]).read_bytes().startswith(b"\xff\xd8")
    assert "exists" in vigil("archive", "export", store, "files", out, status=1).stderr


def test_watch_stores_visits_and_alerts_once_and_a_query_feeds_a_pipeline(tmp_path):
    need_plugin("plates")
    store, stills = tmp_path / "store", TESTDATA / "stills"
    (tmp_path / "list.csv").write_text("plate\nZZ99ZZZ\n")
    for _ in range(2):
        lists = "--watchlist", tmp_path / "list.csv", "--unlisted"
        result = vigil("watch", stills, "--json", "--archive", store, *lists)
    for table in ("visits", "alerts"):
        events = [e for e in json_lines(result.stdout) if e["event"] == table[:-1]]
        kept = "id, blob_type(frame) || blob_type(crop) AS types"
        expected = [{"id": event["id"], "types": "image/jpeg" * 2} for event in events]
        assert rows(store, table, "--select", kept) == expected != []
    empty = (stills / "empty.jpg").read_bytes()
    assert all(empty not in pack.read_bytes() for pack in packs(store))

    (tmp_path / "again.yaml").write_text(
        """stages:
          query:
            folder: store
            sql: SELECT camera, time, frame, plate AS was, true AS old FROM visits ORDER BY time
            types: {old: bool}
          find_plates:
          read_plate:
          filter: {where: plate = was}
          print: {format: json, fields: [plate, old]}
        """
    )
    again = json_lines(vigil("run", tmp_path / "again.yaml").stdout)
    plates = column(store, "SELECT plate FROM visits ORDER BY time")
    assert again == [{"plate": plate, "old": True} for plate in plates]


def test_version_1_still_opens_and_a_newer_one_is_refused(tmp_path):
    store = shutil.copytree(TESTDATA / "archive-v1", tmp_path / "store")
    vigil("archive", "verify", store)
    [visit] = json_lines(vigil("search", store, "KT5BRXV", "--json").stdout)
    assert (visit["plate"], visit["time"]) == ("KT58RXV", "2027-01-02T10:00:00.000000Z")
    assert cat(store, visit["frame"]).startswith(b"\xff\xd8")
    assert column(store, "visits", "--within=0,0,20,20", "--select=plate") == ["KT58RXV"]
    assert cat(store, "SELECT content FROM notes") == b"a" * 300_000
    change(store, "INSERT INTO notes VALUES (to_blob('more')); DELETE FROM visits")
    vigil("archive", "compact", store)
    vigil("archive", "verify", store)

    (store / "format").write_text("vigil-archive 2\n")
    for command in (["query", store, "SELECT 1"], ["archive", "compact", store]):
        assert "'vigil-archive 2'" in vigil(*command, status=1).stderr
