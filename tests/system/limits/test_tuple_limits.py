"""The limits of JSON lines and expressions. A tuple past one fails alone."""

import json

import pytest
from capped import MIB, capped, config, refused, sparse
from driver import need_plugin


def computing(folder, sql, fields):
    stages = {"jsonl": {"fields": fields}, "map": {"fields": {"result text": sql}}}
    return config(folder, {**stages, "print": {"fields": ["result"]}})


def lines(*objects):
    return "".join(json.dumps(item) + "\n" for item in objects)


def test_cameras_of_one_source(tmp_path, monkeypatch):
    # GLib keeps each table of interned names that it outgrows, on purpose.
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")
    path = config(tmp_path, {"jsonl": {}, "sample": {"every": 1}, "print": {}})
    typed = lines(*({"camera": f"c{n}"} for n in range(10_001)))
    result = refused("at most 10000 cameras", "run", path, status=1, input=typed)
    assert len(result.stdout.splitlines()) == 10_000


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (lambda: " " * (64 * MIB + 1), "longer than 64 MiB"),
        (lambda: '{"n": ' + "[" * 1_000_000, "depth"),
        (lambda: '{"n": 1e999}', "overflow"),
        (lambda: '{"n": "' + "x" * MIB + '"}', "is not"),
    ],
)
def test_a_line(tmp_path, line, cause):
    path = computing(tmp_path, "n", {"n": "int"})
    result = refused(cause, "run", path, status=1, input=line() + '\n{"n": 7}\n')
    assert result.stdout == "result=7\n"


def test_the_length_of_an_expression(tmp_path):
    capped("check", computing(tmp_path, "1".ljust(4 * MIB), {}))
    refused("4 MiB", "check", computing(tmp_path, "1" + " " * 4 * MIB + "+1", {}))


def test_the_depth_of_an_expression(tmp_path):
    refused("map", "check", computing(tmp_path, "(" * 100_000 + "1" + ")" * 100_000, {}))


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        (
            "(with recursive c(i) as (select 1 union all select i + 1 from c where i < n) "
            "select max(i) from c)",
            "more than 10000000 steps",
        ),
        ("length(hex(zeroblob(n))) / 2", "too big"),
    ],
)
def test_the_work_for_one_tuple(tmp_path, sql, cause):
    path = computing(tmp_path, sql, {"n": "int"})
    result = refused(cause, "run", path, status=1, input=lines({"n": 2_000_000_000}, {"n": 7}))
    assert result.stdout == "result=7\n"


def test_a_pattern_that_backtracks(tmp_path):
    path = computing(tmp_path, "t regexp '^(a+)+$'", {"t": "text"})
    typed = lines({"t": "a" * 60 + "b"}, {"t": "aa"})
    assert refused("regexp", "run", path, status=1, input=typed).stdout == "result=1\n"


def test_a_blob_is_read_in_pieces_of_limited_size(tmp_path):
    typed = lines({"b": {"path": str(sparse(tmp_path / "huge", 8192 * MIB))}})
    whole = computing(tmp_path, f"length(read_blob(b, 0, {256 * MIB + 1}))", {"b": "blob"})
    refused("256 MiB", "run", whole, status=1, input=typed)
    end = computing(tmp_path, "hex(read_blob(b, blob_length(b) - 2))", {"b": "blob"})
    assert capped("run", end, input=typed).stdout == "result=0000\n"


def test_xml(tmp_path):
    need_plugin("xml")
    long = {"path": str(sparse(tmp_path / "long.xml", 64 * MIB + 1, b"<a>"))}
    path = computing(tmp_path, "xpath(m, '/a')", {"m": "blob"})
    typed = lines({"m": long}, {"m": "<a>" * 100_000}, {"m": "<a>7</a>"})
    assert refused("64 MiB", "run", path, status=1, input=typed).stdout == "result=7\n"


def test_the_steps_of_an_xpath(tmp_path):
    need_plugin("xml")
    cubic = "xpath(m, 'count(//b[count(//b[count(//b) > 0]) > 0])')"
    typed = lines(*({"m": f"<a>{'<b/>' * count}</a>"} for count in (5000, 7)))
    path = computing(tmp_path, cubic, {"m": "blob"})
    result = refused("more than 100000000 steps", "run", path, status=1, input=typed)
    assert result.stdout == "result=7\n"


def test_the_widest_stream_can_be_archived(tmp_path):
    fields = {f"f{n}": "int" for n in range(995)}
    path = config(tmp_path, {"jsonl": {"fields": fields}, "archive": {"folder": "store"}})
    capped("run", path, input=lines(dict.fromkeys(fields, 7)))
    row = json.loads(capped("query", tmp_path / "store", "archive", "--json").stdout)
    assert [row[name] for name in fields] == [7] * 995


def test_expected_output(tmp_path):
    (tmp_path / "empty.jsonl").touch()
    path = config(tmp_path, {"jsonl": {"path": "empty.jsonl"}})
    (tmp_path / "case.yaml").write_text(f"config: {path}")
    sparse(tmp_path / "case.expected.jsonl", 256 * MIB + 1)
    refused("limit of 256", "test", tmp_path / "case.yaml", memory=200 * MIB)
