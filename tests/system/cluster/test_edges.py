"""One edge of a pipeline, across a server."""

import json
import random
import subprocess

from driver import CONFIGS, TESTDATA, certify, json_lines, need_plugin, vigil, wait_for
from servers import Servers

FIELDS = "{n: int, ratio: double, ok: bool, note: text, seen: time, box: box, content: blob}"
SEND = f"""
stages:
  jsonl:
    fields: {FIELDS}
  nats_sink:
    stream: things
    patience: ${{patience:-30}}
"""
RECEIVE = f"""
stages:
  nats_source:
    stream: things
    fields: {FIELDS}
"""
SHOW = """
  map:
    fields:
      hash text: blob_hash(content)
      media text: blob_type(content)
  print: {format: json}
"""


def write(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def lines(*tuples):
    return "".join(json.dumps(each) + "\n" for each in tuples)


def numbered(first, last):
    return lines(*({"n": n} for n in range(first, last + 1)))


def numbers(running):
    return [event["n"] for event in running.events()]


def test_every_type_and_a_large_blob_arrive_as_they_left(server, start, tmp_path):
    large = tmp_path / "large.bin"
    large.write_bytes(random.Random(1).randbytes(12_000_000))
    base = {"camera": "gate 1.é/*>", "time": "2027-01-02T03:04:05.000006Z"}
    typed = lines(
        base | {"n": -(2**62), "ratio": 0.1, "ok": True, "note": 'a"\n', "box": [1, 2.5, 3, 4]},
        base | {"n": 2, "seen": "2026-01-01T00:00:00Z", "content": {"path": str(large)}},
        base | {"n": 3, "content": "small"},
    )
    local = write(tmp_path, "local.yaml", f"stages:\n  jsonl:\n    fields: {FIELDS}{SHOW}")
    expected = json_lines(vigil("run", local, input=typed).stdout)
    vigil("run", write(tmp_path, "send.yaml", SEND), input=typed)
    reader = start("run", write(tmp_path, "receive.yaml", RECEIVE + SHOW))
    wait_for(lambda: len(reader.out) == 3)
    assert reader.stop() == 0
    assert reader.events() == expected


def test_messages_wait_on_disk_through_an_outage_and_a_restart(server, start, tmp_path):
    send = write(tmp_path, "send.yaml", SEND)
    receive = write(tmp_path, "receive.yaml", RECEIVE + "  print: {format: json}\n")
    server.kill()
    left = vigil("run", send, "--set", "patience=0", input=numbered(1, 20), status=1)
    assert "for the next run" in left.stderr
    reader = start("run", receive)
    sender = start("run", send, stdin=subprocess.PIPE)
    sender.process.stdin.write(numbered(21, 40))
    sender.process.stdin.flush()
    server.start()
    wait_for(lambda: len(reader.out) >= 40)
    assert reader.stop() == 0
    assert numbers(reader) == list(range(1, 41))

    sender.process.stdin.write(numbered(41, 41))
    sender.process.stdin.close()
    successor = start("run", receive)
    wait_for(lambda: successor.out)
    assert numbers(successor) == [41]


def test_a_field_of_another_type_is_named(server, start, tmp_path):
    vigil("run", write(tmp_path, "send.yaml", SEND), input=numbered(1, 1))
    wrong = RECEIVE.replace("n: int", "n: text") + "  print:\n"
    reader = start("run", write(tmp_path, "receive.yaml", wrong))
    wait_for(lambda: reader.said("field 'n': it was sent as int, but `fields` says text"))


def test_an_edge_after_the_reader_gives_the_very_same_visits(server, start, tmp_path):
    """Several plates share a frame and its tick, so this fails unless ticks cross exactly."""
    need_plugin("plates")
    clip = TESTDATA / "traffic.mp4"
    front = (CONFIGS / "cluster" / "roadside.yaml").read_text()
    front = front.replace("  nats_sink:", "  find_plates:\n  read_plate:\n  nats_sink:")
    back = """
stages:
  nats_source:
    stream: frames
    fields: {frame: blob, look_box: box, still: bool, number: int, box: box, box_score: double,
             plate: text, confidence: double, readings: text}
  track:
  print: {from: track.visits, format: json}
"""
    expected = json_lines(vigil("watch", clip, "--json").stdout)
    vigil("run", write(tmp_path, "front.yaml", front), "--set", f"source={clip}")
    reader = start("run", write(tmp_path, "back.yaml", back))
    wait_for(lambda: len(reader.out) >= len(expected))
    keys = "plate", "confidence", "first_seen", "last_seen", "frames"
    assert [[visit[key] for key in keys] for visit in reader.events()] == [
        [visit[key] for key in keys] for visit in expected
    ]


def test_tls_is_verified_and_a_password_is_checked_but_never_shown(stack, tmp_path, monkeypatch):
    key, certificate = certify(tmp_path, "server")
    settings = f"""
        tls {{
            cert_file: "{certificate}", key_file: "{key}", ca_file: "{certificate}", verify: true
        }}
        authorization {{user: city, password: planted-secret}}
    """
    port = stack.enter_context(Servers(tmp_path, settings=settings)).ports[0]

    def status(password="planted-secret", host="localhost", status=1):
        url = f"tls://city:{password}@{host}:{port}"
        said = vigil("cluster", "status", "--cluster", url, status=status).stderr
        assert password not in said
        return said

    monkeypatch.setenv("NATS_CERT", str(certificate))
    monkeypatch.setenv("NATS_KEY", str(key))
    assert "SSL" in status()
    monkeypatch.setenv("NATS_CA", str(certify(tmp_path, "stranger")[1]))
    assert "SSL" in status()
    monkeypatch.setenv("NATS_CA", str(certificate))
    status(status=0)
    assert "SSL" in status(host="127.0.0.1")
    assert "Authorization" in status(password="wrong-secret")
