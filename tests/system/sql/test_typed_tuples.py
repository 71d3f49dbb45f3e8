"""The jsonl source, --explain, xpath() and the example in the manual."""

import json
import re
import signal
import subprocess

import pytest
from driver import CONFIGS, ROOT, TESTDATA, Running, json_lines, need_plugin, vigil, wait_for

LENGTH = CONFIGS / "blob-length.yaml"
FOX = "The quick brown fox jumps over the lazy dog."


def run(tmp_path, stages, lines, *arguments, status=0):
    config = tmp_path / "config.yaml"
    config.write_text(json.dumps({"stages": stages}))
    return vigil("run", config, *arguments, input="\n".join(lines), status=status)


def test_a_typed_line_is_answered_at_once_and_ctrl_c_ends_the_wait():
    with Running("run", LENGTH, stdin=subprocess.PIPE) as running:
        print(FOX, file=running.process.stdin, flush=True)
        assert wait_for(running.events) == [{"length": 44}]
        assert running.stop(signal.SIGINT) == 0


def test_a_blob_is_text_base64_or_a_path_beside_the_file(tmp_path):
    (tmp_path / "five.bin").write_bytes(b"12345")
    blobs = [FOX, {"text": "é"}, {"base64": "AAEC\n/w=="}, {"base64": "AAE"}, {"path": "five.bin"}]
    lines = [json.dumps({"Data": blob}) for blob in blobs] + ["", json.dumps(FOX), "{}"]
    source = tmp_path / "in.jsonl"
    source.write_text("\ufeff" + "\r\n".join(lines))
    rows = json_lines(vigil("run", LENGTH, "--set", f"source={source}").stdout)
    assert [row["length"] for row in rows] == [44, 2, 4, 2, 5, 44, None]


def test_bad_lines_are_named_and_the_rest_are_read(tmp_path):
    source = tmp_path / "in.jsonl"
    source.write_bytes(
        b'{"data": \r\n{"data": {"base64": "a!"}}\r{"data": {"path": "gone"}}\n\xff\n'
        b'{"time": "soon"}\n{"data": "ok", "dta": 1}\n'
    )
    result = vigil("run", LENGTH, "--set", f"source={source}", status=1)
    assert json_lines(result.stdout) == [{"length": 2}]
    for line, cause in enumerate(["JSON", "base64", "gone", "UTF-8", "not a time", "'dta'"], 1):
        assert re.search(f"in.jsonl:{line}: .*{cause}", result.stderr), result.stderr


def test_every_type_comes_through(tmp_path):
    types = {"b": "bool", "i": "int", "d": "double", "s": "text", "t": "time", "x": "box"}
    row = {"b": True, "i": 2**62 + 1, "d": 0.1, "s": "é", "x": [1, 2, 3.5, 4], "camera": "gate"}
    stages = {"jsonl": {"fields": types, "time_zone": "Asia/Tokyo"}, "print": {"format": "json"}}
    result = run(tmp_path, stages, [json.dumps(row | {"time": 1.5, "t": "2027-01-02 09:00"})])
    assert json.loads(result.stdout) == row | {
        "time": "1970-01-01T00:00:01.500000Z",
        "t": "2027-01-02T00:00:00.000000Z",
        "time_zone": "Asia/Tokyo",
    }


def test_explain_gives_the_values_that_decided(tmp_path):
    stages = {
        "jsonl": {"fields": {"n": "int"}, "plain": "n"},
        "filter": {"where": "n > 1"},
        "route": {"routes": {"two": "n = 2", "three": "n = 3"}},
        "print": {"from": "route.two", "fields": "n"},
    }
    result = run(tmp_path, stages, "1234", "--explain")
    assert result.stdout == "n=2\n"
    for reason in "`n > 1` is not true: n = 1", "reads its route, three", "no route; two: n = 4":
        assert reason in result.stderr


def test_the_example_in_the_manual_runs(tmp_path):
    manual = (ROOT / "docs" / "expressions.md").read_text()
    config, typed, printed = re.findall(r"```\w*\n(.*?)```", manual, re.DOTALL)[:3]
    (tmp_path / "night.yaml").write_text(config)
    assert vigil("run", tmp_path / "night.yaml", input=typed).stdout == printed


def test_camera_messages_give_plates():
    need_plugin("xml")
    source = f"source={TESTDATA / 'messages.jsonl'}"
    rows = json_lines(vigil("run", CONFIGS / "xml-messages.yaml", "--set", source).stdout)
    assert sorted((row["plate"], row["confidence"]) for row in rows) == [
        ("7XYZ123", 0.81),
        ("AB12CDE", 0.97),
    ]


def xpath(tmp_path, xml, expressions, status=0):
    need_plugin("xml")
    stages = {
        "jsonl": {"fields": {"xml": "blob", "path": "text"}},
        "map": {"fields": {"found text": "xpath(xml, path)"}},
        "print": {"format": "json"},
    }
    lines = [json.dumps({"xml": xml, "path": path}) for path in expressions]
    return run(tmp_path, stages, lines, status=status)


def test_xpath_finds_text_attributes_and_prefixes(tmp_path):
    xml = '<a xmlns="urn:a"><t:b xmlns:t="urn:t" v="1"> x &amp; y </t:b><c/><c/></a>'
    result = xpath(tmp_path, xml, ["/a/t:b", "//@v", "count(//c)", "//c", "//d", "//other:b"])
    found = [row["found"] for row in json_lines(result.stdout)]
    assert found == ["x & y", "1", "2", "", None, None]


@pytest.mark.parametrize(
    "xml, path, cause",
    [("<a>", "/a", "not XML: line 1"), ("", "/a", "not XML"), ("<a/>", "/a[", "not an XPath")],
)
def test_xpath_names_what_is_wrong(tmp_path, xml, path, cause):
    assert cause in xpath(tmp_path, xml, [path], status=1).stderr


def test_xpath_reads_no_other_file(tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("private")
    xml = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]><a>&e;</a>'
    result = xpath(tmp_path, xml, ["/a"], status=1)
    assert "declares entities" in result.stderr and not result.stdout
