"""Looking after an archive, and what happens when its disk or its files fail."""

import base64
import json
import os
import random
import shutil
import sqlite3
import subprocess
from datetime import UTC, datetime, timedelta

import driver
import pytest
from archives import (
    cat,
    change,
    column,
    content_of,
    everything_in,
    import_noise,
    packs,
    sink_config,
)
from driver import VIGIL, Running, json_lines, vigil, wait_for

FIELDS = "id: int, data: blob"


def line(number, size=100, days_ago=0):
    data = base64.b64encode(random.Random(number).randbytes(size)).decode()
    time = (datetime.now(UTC) - timedelta(days=days_ago)).isoformat()
    return json.dumps({"id": number, "time": time, "data": {"base64": data}}) + "\n"


def send(running, text):
    running.process.stdin.write(text)
    running.process.stdin.flush()


def ids(store):
    """None at all, while there is no table yet."""
    command = [driver.VIGIL, "query", store, "t", "--json"]
    result = subprocess.run(command, capture_output=True, text=True)
    return [row["id"] for row in json_lines(result.stdout)]


def flip(path, offset):
    content = bytearray(path.read_bytes())
    content[offset] ^= 1
    path.write_bytes(content)


def test_pruned_rows_and_pictures_are_really_gone(tmp_path):
    store = tmp_path / "store"
    lines = "".join(line(number, 100_000, days_ago=10 - number) for number in range(10))
    vigil("run", sink_config(tmp_path / "c.yaml", store, FIELDS), input=lines)
    import_noise(store, tmp_path / "in", {"keep": 10, "SECRET-NAME": 10})
    pictures = [random.Random(number).randbytes(100) for number in range(10)]
    assert all(picture in everything_in(store) for picture in pictures)

    assert "say what to delete" in vigil("archive", "prune", store, status=2).stderr
    vigil("archive", "compact", store)
    vigil("archive", "prune", store, "--older-than=8.5d")
    assert ids(store) == list(range(2, 10))
    change(store, "CREATE TABLE notes (time TIME)")
    result = vigil("archive", "prune", store, "--older-than=4.5d", "--where=id % 2")
    assert "passing over table 'notes'" in result.stderr
    vigil("archive", "prune", store, "--where=di = 1", status=1)
    assert ids(store) == [2, 4, 6, 7, 8, 9]
    vigil("archive", "prune", store, "--max-size=550kB")
    assert ids(store) == [6, 7, 8, 9] and len(everything_in(store)) <= 550_000
    vigil("archive", "prune", store, "--table=files", "--where=file LIKE '%SECRET%'")
    left = everything_in(store)
    assert [picture in left for picture in pictures] == [False] * 6 + [True] * 4
    assert b"SECRET-NAME" not in left and column(store, "SELECT count(*) FROM files") == [1]
    result = vigil("archive", "prune", store, "--table=files", "--older-than=1d", status=1)
    assert "no time column" in result.stderr
    vigil("archive", "verify", store)


def test_rows_are_kept_for_as_long_as_asked_whatever_their_own_time(tmp_path):
    store, config = tmp_path / "store", tmp_path / "c.yaml"
    vigil("run", sink_config(config, store, FIELDS, "keep_for: 30d"), input=line(0, days_ago=9999))
    import_noise(store, tmp_path / "in", {"keep": 10})
    assert ids(store) == [0]
    sink_config(config, store, FIELDS, "keep_for: 100ms")
    with Running("run", config, stdin=subprocess.PIPE) as running:
        wait_for(lambda: column(store, "SELECT count(*) FROM t") == [0])
        assert running.stop() == 0
    assert len(everything_in(store / "packs")) == 10


def test_the_size_is_kept_down_beside_the_writer(tmp_path):
    store = tmp_path / "store"
    import_noise(store, tmp_path / "in", {"keep": 10})
    config = sink_config(tmp_path / "c.yaml", store, FIELDS, "max_size: 1MB")
    with Running("run", config, stdin=subprocess.PIPE) as running:
        send(running, "".join(line(number, 100_000) for number in range(1, 21)))
        wait_for(lambda: 20 in (found := ids(store)) and len(found) < 10)
        assert running.stop() == 0
    kept = ids(store)
    assert len(kept) >= 7 and kept == list(range(21 - len(kept), 21))
    assert len(everything_in(store)) <= 1_000_000
    assert column(store, "SELECT count(*) FROM files") == [1]


def test_a_second_writer_is_refused_while_readers_and_backups_work(tmp_path):
    store, backup = tmp_path / "store", tmp_path / "backup"
    config = sink_config(tmp_path / "c.yaml", store, FIELDS)
    with Running("run", config, stdin=subprocess.PIPE) as running:
        send(running, line(0))
        wait_for(lambda: ids(store))
        for command in (["archive", "compact", store], ["archive", "import", store, "f", config]):
            assert "another process is writing" in vigil(*command, status=1).stderr
        second = subprocess.run([VIGIL, "run", config], input=line(1).encode(), capture_output=True)
        assert second.returncode and b"another process is writing" in second.stderr
        for first in range(1, 301, 100):
            send(running, "".join(line(number, 3000) for number in range(first, first + 100)))
            vigil("archive", "backup", store, backup)
            vigil("archive", "verify", backup)
            copied = ids(backup)
            assert copied == list(range(len(copied))) != []
    vigil("archive", "compact", store)  # the killed writer's lock went with it


def test_backups_are_incremental_and_overwrite_nothing_else(tmp_path):
    store, backup, folder = tmp_path / "store", tmp_path / "backup", tmp_path / "in"
    files = import_noise(store, folder, {"a": 300_000, "b": 2000}, "--pack-size=100kB")
    assert "302.0\xa0kB" in vigil("archive", "backup", store, backup).stderr
    files |= import_noise(store, folder, {"c": 5000})
    assert "copied 5.0\xa0kB" in vigil("archive", "backup", store, backup).stderr
    vigil("archive", "prune", store, "--where=file GLOB '*/a'")
    vigil("archive", "backup", store, backup)
    assert files["a"][:100] not in everything_in(backup)

    files |= import_noise(store, folder, {"d": 100})
    flip(packs(store)[-1], -1)
    assert "not updated" in vigil("archive", "backup", store, backup, status=1).stderr
    vigil("archive", "verify", backup)
    assert [cat(backup, content_of(name)) for name in "bc"] == [files["b"], files["c"]]

    change(backup, "CREATE TABLE mine (a)")
    for taken in (backup, folder, store):
        before = everything_in(taken / "packs"), sorted(os.listdir(taken))
        assert "left alone" in vigil("archive", "backup", store, taken, status=1).stderr
        assert (everything_in(taken / "packs"), sorted(os.listdir(taken))) == before


def test_a_backup_holds_the_latest_zones(tmp_path):
    store, backup = tmp_path / "store", tmp_path / "backup"
    import_noise(store, tmp_path / "in", {"a": 1000})
    for zones in ("gate: {directions: {in: up}}\n", "{}\n"):
        (store / "zones.yaml").write_text(zones)
        vigil("archive", "backup", store, backup)
        assert (backup / "zones.yaml").read_text() == zones
    assert "warning" not in vigil("archive", "verify", backup).stderr


def test_moved_packs_are_read_compacted_and_backed_up(tmp_path):
    store, slow, backup = tmp_path / "store", tmp_path / "slow", tmp_path / "backup"
    files = import_noise(store, tmp_path / "in", {"a": 1000, "b": 2000})
    vigil("archive", "move", store, slow, "--older-than=1d")
    assert not packs(slow)
    vigil("archive", "move", store, slow)
    assert not packs(store) and cat(store, content_of("a")) == files["a"]
    files |= import_noise(store, tmp_path / "in", {"c": 500})
    vigil("archive", "prune", store, "--where=file GLOB '*/a'")
    assert everything_in(slow) == files["b"]
    vigil("archive", "backup", store, backup)

    slow.rename(tmp_path / "away")
    assert "/b)" in vigil("archive", "verify", store, status=1).stdout
    assert cat(store, content_of("c")) == files["c"]
    assert cat(backup, content_of("b")) == files["b"]


def test_a_flipped_byte_is_named_never_returned_and_mended_by_importing_again(tmp_path):
    store, folder = tmp_path / "store", tmp_path / "in"
    files = import_noise(store, folder, {"a": 1000, "b": 600_000, "c": 1000})
    change(store, f"CREATE TABLE other (x BLOB); INSERT INTO other {content_of('b')}")
    flip(packs(store)[0], 1000 + 300_000)
    vigil("archive", "prune", store, "--table=files", "--where=rowid = 3")  # moves the damage
    problems = vigil("archive", "verify", store, status=1).stdout.splitlines()
    assert [problem.split(":")[0] for problem in problems] == [
        f"table files, row 2 ({folder}/b), column content",
        "table other, row 1, column x",
    ]
    assert cat(store, content_of("b"), "--piece=64KiB", status=1) == files["b"][: 256 * 1024]
    assert cat(store, content_of("b"), "--offset=550000") == files["b"][550_000:]
    assert "damaged" in vigil("query", store, "SELECT blob_hash(x) FROM other", status=1).stderr
    vigil("archive", "export", store, "files", tmp_path / "out", status=1)
    assert sorted(os.listdir(tmp_path / "out")) == ["000001-a", "manifest.jsonl"]

    vigil("archive", "import", store, "again", folder / "b")
    vigil("archive", "verify", store)
    assert cat(store, "SELECT x FROM other") == files["b"]


def test_a_flipped_byte_in_the_index_is_never_returned(tmp_path):
    store = tmp_path / "store"
    change(store, "CREATE TABLE notes (note TEXT); INSERT INTO notes VALUES ('KT58RXV')")
    with sqlite3.connect(f"file:{store}/index.db?mode=ro", uri=True) as plain:
        assert plain.execute("SELECT * FROM notes").fetchall() == [("KT58RXV",)]
    plain.close()
    flip(store / "index.db", (store / "index.db").read_bytes().index(b"KT58RXV"))
    result = vigil("query", store, "notes", "--json", status=1)
    assert result.stdout == "" and "the index is damaged" in result.stderr
    assert "table notes" in vigil("archive", "verify", store, status=1).stdout


@pytest.mark.parametrize("fate", ["missing", "empty", "noise", "everything"])
def test_a_lost_index_costs_no_pack_and_no_alert(tmp_path, fate):
    store = tmp_path / "store"
    files = import_noise(store, tmp_path / "in", {"a": 1000})
    for path in store.glob("[if]*" if fate == "everything" else "index.db*"):
        path.unlink()
    if fate in ("empty", "noise"):
        (store / "index.db").write_bytes(b"noise" * 2000 * (fate == "noise"))
    vigil("archive", "compact", store, status=1)
    vigil("archive", "import", store, "files", tmp_path / "in", status=1)
    config = sink_config(tmp_path / "c.yaml", store, FIELDS, "max_size: 1")
    result = vigil("run", config, input=line(7), status=1)
    assert json_lines(result.stdout) == [{"id": 7}] and "not storing" in result.stderr
    assert everything_in(store / "packs") == files["a"]


def test_an_old_index_costs_no_pack(tmp_path):
    store, folder = tmp_path / "store", tmp_path / "in"
    import_noise(store, folder, {"a": 1000})
    shutil.copy(store / "index.db", tmp_path)
    newer = import_noise(store, folder, {"b": 1000}, "--pack-size=1")
    shutil.copy(tmp_path / "index.db", store)
    import_noise(store, folder, {"c": 1000}, "--pack-size=1")
    vigil("archive", "prune", store, "--where=true")
    assert everything_in(store / "packs") == newer["b"]
    assert "does not know this pack" in vigil("archive", "verify", store, status=1).stdout


@pytest.fixture
def small_disk(tmp_path):
    """A real file system of 4 MB, mounted where only the test's own commands see it."""
    point = tmp_path / "disk"
    point.mkdir()
    script = 'mount -t tmpfs -o size=4m tmpfs "$0" && echo ready && read end'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, point]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this user may not mount a file system in a namespace of its own")
        enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        yield point, enter


@pytest.mark.parametrize("full_at_start", [False, True])
def test_a_full_disk_stops_storing_but_not_alerts_and_recovers(
    tmp_path, small_disk, monkeypatch, full_at_start
):
    disk, enter = small_disk
    inside = tmp_path / "vigil"
    inside.write_text(f'#!/bin/sh\nexec {" ".join(enter)} "{VIGIL}" "$@"\n')
    inside.chmod(0o700)
    monkeypatch.setattr("driver.VIGIL", inside)
    store, filler = disk / "store", disk / "filler"
    fill = [*enter, "dd", "if=/dev/zero", f"of={filler}", "bs=4096"]
    if full_at_start:
        subprocess.run(fill, capture_output=True)
    before = [] if full_at_start else [0]
    config = sink_config(tmp_path / "c.yaml", store, FIELDS)
    with Running("run", config, stdin=subprocess.PIPE) as running:
        if not full_at_start:
            send(running, line(0))
            wait_for(lambda: ids(store))
            subprocess.run(fill, capture_output=True)
        send(running, line(1, 50_000))
        wait_for(lambda: running.said("the disk is full") and {"id": 1} in running.events())
        assert ids(store) == before
        subprocess.run([*enter, "rm", filler], check=True)
        send(running, line(2, 50_000))
        wait_for(lambda: 2 in ids(store))
        running.stop()
    assert [number for number in ids(store) if number != 1] == [*before, 2]
    vigil("archive", "verify", store)

    # Storing stops short of the last bytes, so that pruning can still make room.
    lines = "".join(line(number, 200_000) for number in range(3, 28))
    assert "the disk is full" in vigil("run", config, input=lines, status=1).stderr
    vigil("archive", "prune", store, "--where=id > 2")
    vigil("run", config, input=line(99, 200_000))
    vigil("archive", "verify", store)
