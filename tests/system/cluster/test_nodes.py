"""Pushes, the cameras of a pushed config, and queries that go to the data."""

import shutil
import signal
import subprocess

import pytest
from driver import BUILD, CC, CONFIGS, TESTDATA, json_lines, need_plugin, vigil, wait_for

STILLS = TESTDATA / "stills"
IDLE = "stages:\n  nats_source: {stream: none, fields: {n: int}}\n"


@pytest.fixture
def node(server, start, tmp_path):
    def node(name, *options):
        running = start("node", "--name", name, "--state", tmp_path / name, *options)
        wait_for(lambda: running.said("joined as"))
        wait_for(lambda: f'"{name}"' in vigil("cluster", "status", "--json").stdout)
        return running

    return node


def push(folder, config, *arguments, status=0):
    (folder / "pushed.yaml").write_text(config)
    return vigil("cluster", "push", folder / "pushed.yaml", *arguments, status=status).stderr


def make_keys(folder, name):
    private, public = folder / f"{name}.key", folder / f"{name}.pub"
    subprocess.run(["openssl", "genpkey", "-algorithm", "ed25519", "-out", private], check=True)
    subprocess.run(["openssl", "pkey", "-in", private, "-pubout", "-out", public], check=True)
    return private, public


def test_a_node_with_no_key_runs_no_code(node, tmp_path):
    node("open")
    marker = tmp_path / "ran"
    for config in (
        IDLE + f"  run: {{Operator: EXEC, command: [touch, {marker}]}}\n",
        IDLE + f"  csv: {{path: {marker}}}\n",
        IDLE + "  csv: {path: ../../ran}\n",
        IDLE + "  watchlist: {lists: [{file: /etc/hostname}]}\n",
        "stages:\n  camera: {source: 'a=gst:videotestsrc'}\n",
        f"plugin_dirs: [{tmp_path}]\n" + IDLE,
    ):
        assert "needs a signed push" in push(tmp_path, config, status=1)
    assert "may read" in push(tmp_path, IDLE + "  print: {fields: '${HOME}'}\n", status=1)
    plugin = BUILD / "plugins" / "nats" / "nats.so"
    assert "need a signed push" in push(tmp_path, IDLE, "--plugin", plugin, status=1)
    assert not marker.exists()


def test_a_node_with_a_key_runs_only_what_that_key_signed(node, tmp_path):
    private, public = make_keys(tmp_path, "city")
    stranger, _ = make_keys(tmp_path, "stranger")
    vigil("new", "plugin", "mine", cwd=tmp_path)
    sources = [path for path in (tmp_path / "mine").glob("*.c") if "test" not in path.name]
    headers = CONFIGS.parent / "pipeline" / "include"
    plugin = tmp_path / "mine.so"
    subprocess.run(
        [CC, "-std=c23", "-shared", "-fPIC", "-I", headers, *sources, "-o", plugin], check=True
    )
    config = f"stages:\n  camera: {{source: {STILLS}}}\n  mine:\n  print: {{format: json}}\n"

    strict = node("strict", "--trust", public)
    signed = "--plugin", plugin, "--key"
    assert "it is not signed" in push(tmp_path, config, "--plugin", plugin, status=1)
    assert "does not match" in push(tmp_path, config, *signed, stranger, status=1)
    assert not strict.out
    push(tmp_path, config, *signed, private)
    wait_for(lambda: strict.out)
    assert strict.stop() == 0


def test_a_push_changes_the_list_and_a_wrong_one_changes_nothing(node, start, tmp_path):
    sender = """
stages:
  jsonl: {fields: {plate: text, confidence: double, visit: text, id: text}}
  nats_sink: {stream: plates}
"""
    config = """
stages:
  nats_source: {stream: plates, fields: {plate: text, confidence: double, visit: text, id: text}}
  watchlist: {lists: wanted.csv}
  print: {format: json}
"""
    (tmp_path / "send.yaml").write_text(sender)
    wanted = tmp_path / "wanted.csv"
    worker = node("worker")

    def alerts_on(plate):
        def sighted():
            visit = len(worker.out), sighted.count
            sighted.count += 1
            line = f'{{"plate": "{plate}", "confidence": 1, "visit": "{visit}", "id": "{visit}"}}'
            vigil("run", tmp_path / "send.yaml", input=line)
            return any(event["plate"] == plate for event in worker.events())

        sighted.count = 0
        wait_for(sighted)

    wanted.write_text("AB12CDE\n")
    push(tmp_path, config, wanted)
    alerts_on("AB12CDE")
    wanted.write_text("XY34ZZZ\nMN56PQR\n")
    push(tmp_path, config, wanted)
    alerts_on("XY34ZZZ")
    wanted.write_text("AB12CDE\n")
    assert "no operator 'wrong'" in push(tmp_path, config + "  wrong:\n", wanted, status=1)
    alerts_on("MN56PQR")
    assert sum("took" in line for line in worker.err) == 1


def test_the_cameras_of_a_config_are_shared_and_handed_on(node, tmp_path):
    cameras = "".join(
        f"  {name}: {{operator: camera, source: {name}={STILLS}}}\n" for name in "abcd"
    )

    def holders():
        rows = json_lines(vigil("cluster", "status", "--json").stdout)
        return sorted(str(row["node"]) for row in rows if "camera" in row)

    first = node("first")
    push(tmp_path, f"stages:\n{cameras}  print: {{format: json}}\n")
    wait_for(lambda: holders() == ["first"] * 4)
    second = node("second")
    wait_for(lambda: holders() == ["first", "first", "second", "second"])
    assert first.stop() == 0
    wait_for(lambda: holders() == ["second"] * 4)
    wait_for(lambda: {event["camera"] for event in second.events()} == set("abcd"))


def test_queries_go_to_each_archive_and_a_silent_node_is_named(server, node, tmp_path):
    need_plugin("plates")
    nodes = {}
    for name, still in ("east", "near.jpg"), ("west", "far.jpg"):
        shutil.copy(STILLS / still, tmp_path / f"{name}.jpg")
        vigil("watch", tmp_path / f"{name}.jpg", "--archive", tmp_path / f"{name}-archive")
        nodes[name] = node(name, "--archive", tmp_path / f"{name}-archive")
    url = "--cluster", server.urls

    def ask(*arguments, status=0):
        result = vigil(*arguments, *url, "--json", status=status)
        return sorted(json_lines(result.stdout), key=lambda row: row["node"]), result.stderr

    rows, _ = ask("query", "SELECT camera, plate, frame, box_area(box) AS area FROM visits")
    assert [(row["camera"], row["node"]) for row in rows] == [("east", "east"), ("west", "west")]
    assert rows[0]["area"] > rows[1]["area"] > 0
    picture = vigil("cluster", "cat", "west", rows[1]["frame"], text=False).stdout
    assert picture == (STILLS / "far.jpg").read_bytes()
    assert [row["node"] for row in ask("search", rows[1]["plate"])[0]] == ["west"]
    (wanted := tmp_path / "today.csv").write_text(f"plate,note\n{rows[1]['plate']},Stolen\n")
    listed = ask("search", "--watchlist", wanted)[0]
    assert [(row["node"], row["note"]) for row in listed] == [("west", "Stolen")]
    assert len(ask("query", "visits", "--within", "0,0,2000,2000")[0]) == 2
    many = "WITH RECURSIVE c(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM c WHERE n < 20000) "
    assert len(ask("query", many + "SELECT n FROM c")[0]) == 40000
    assert "node east: " in ask("query", "DELETE FROM visits", status=1)[1]

    nodes["west"].stop(signal.SIGKILL)
    rows, said = ask("query", "SELECT count(*) AS visits FROM visits", status=1)
    assert rows == [{"visits": 1, "node": "east"}]
    assert "node west: no answer" in said
    vigil("cluster", "forget", "west")
    ask("query", "SELECT 1")
