"""`vigil test`, and the case that each shipped config has."""

import json
import re

import pytest
from driver import CONFIGS, ROOT, json_lines, need_plugin, vigil

CASES = sorted((ROOT / "tests" / "cases").glob("*.yaml"))


def config_of(case):
    return (case.parent / re.search(r"^config: (\S+)", case.read_text(), re.MULTILINE)[1]).resolve()


def test_every_config_has_a_case():
    assert set(CONFIGS.glob("*.yaml")) - {config_of(case) for case in CASES} == set()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_a_shipped_config_does_what_it_did(case):
    signs = {"plates": "find_plates", "xml": "xpath", "mqtt": "mqtt", "nats": "nats_"}
    for plugin, sign in signs.items():
        if sign in config_of(case).read_text():
            need_plugin(plugin)
    assert case.with_suffix(".expected.jsonl").read_text().strip()
    assert vigil("test", case).stdout.startswith("ok")


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def row(number, **changes):
    time = f"2027-01-02T00:00:{number:02}Z"
    return {
        "camera": "gate",
        "time": time,
        "n": number,
        "x": 0.5,
        "box": [10, 10, 40, 20],
    } | changes


class Folder:
    """A case whose expected output came from three rows."""

    def __init__(self, path):
        self.case, self.expected = path / "a.yaml", path / "a.expected.jsonl"
        self.input = path / "in.jsonl"
        (path / "config.txt").write_text("""
            stages:
              jsonl: {path: "${source}", fields: {n: int, x: double, box: box}}
              filter: {where: "n >= ${least:-0}"}
              csv: {path: sink.csv}
        """)
        self.describe("")
        self.run([row(1), row(2), row(3)], "--update")

    def describe(self, more):
        self.case.write_text(f"config: config.txt\ninput: in.jsonl\n{more}\n")

    def run(self, rows, *options, status=0):
        write_lines(self.input, rows)
        result = vigil("test", self.case, *options, status=status)
        return result.stdout + result.stderr


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def test_an_updated_case_passes_from_any_folder_and_runs_no_sink(folder, tmp_path):
    assert [line["n"] for line in json_lines(folder.expected.read_text())] == [1, 2, 3]
    assert vigil("test", "a.yaml", cwd=tmp_path).stdout == "ok      a.yaml\n"
    assert vigil("test", tmp_path, cwd="/").stdout == f"ok      {folder.case}\n"
    assert not (tmp_path / "sink.csv").exists()


def test_a_difference_names_frame_field_expected_and_actual(folder):
    said = folder.run([row(1), row(2, x=0.75), row(3)], status=1)
    frame = "camera gate, at 2027-01-02T00:00:02.000000Z"
    assert f"a.expected.jsonl:2: {frame}: x: expected 0.5, actual 0.75\n" in said
    assert "updated" in folder.run([row(1), row(2, x=0.75), row(3)], "--update")
    folder.run([row(1), row(2, x=0.75), row(3)])


@pytest.mark.parametrize(
    ("within", "beyond"),
    [
        ({"x": 0.55}, {"x": 0.65}),
        ({"box": [12, 8, 36, 24]}, {"box": [12, 10, 42, 20]}),
        ({"time": "2027-01-02T00:00:03.4Z"}, {"time": "2027-01-02T00:00:03.6Z"}),
    ],
)
def test_tolerances_hold_numbers_box_edges_and_times(folder, within, beyond):
    folder.run([row(1), row(2), row(3, **within)], status=1)
    folder.describe("tolerance: {x: 0.1, box: 2, time: 0.5}")
    folder.run([row(1), row(2), row(3, **within)])
    folder.run([row(1), row(2), row(3, **beyond)], status=1)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_an_expected_time_may_be_typed_in_any_spelling(folder, line_end):
    typed = folder.expected.read_text().replace("T00:00:03.000000Z", " 01:00:03+01:00")
    assert "+01:00" in typed
    folder.expected.write_bytes(typed.replace("\n", line_end).encode())
    folder.run([row(1), row(2), row(3)])
    folder.run([row(1), row(2), row(3, time="2027-01-02T01:00:03Z")], status=1)


def test_one_missing_or_extra_tuple_is_one_difference(folder):
    missing = folder.run([row(2), row(3)], status=1).splitlines()[1:]
    assert len(missing) == 1 and ":1: missing: " in missing[0]
    extra = folder.run([row(0), row(1), row(2), row(3)], status=1).splitlines()[1:]
    assert len(extra) == 1 and "not expected: " in extra[0]


def test_a_case_chooses_its_stage_fields_and_settings(folder):
    folder.describe("set: {least: 3}\nfields: [n, x]\nignore: x")
    folder.run([row(2), row(3)], "--update")
    assert json_lines(folder.expected.read_text()) == [{"n": 3}]
    folder.describe("set: {least: 3}\nfields: n\nstage: jsonl")
    assert 'not expected: {"n": 2}' in folder.run([row(2), row(3)], status=1)


def test_cameras_may_interleave_in_any_order(folder):
    folder.run([row(1), row(1, camera="door"), row(2)], "--update")
    folder.run([row(1, camera="door"), row(1), row(2)])


def test_a_run_with_failures_is_not_taken_as_right(folder):
    before = folder.expected.read_text()
    rows = [row(1), row(2, n="two")]
    assert "failures: expected 0, actual 1" in folder.run(rows, "--update", status=1)
    assert folder.expected.read_text() == before
    folder.describe("failures: 1")
    folder.run(rows, "--update")


def test_a_missing_expected_file_fails(folder):
    folder.expected.unlink()
    assert "--update writes it" in folder.run([row(1)], status=1)


def test_an_expected_file_may_be_saved_by_any_editor(folder):
    lines = folder.expected.read_text().replace("\n", "\r\n\r\n")
    folder.expected.write_bytes(b"\xef\xbb\xbf" + lines.encode())
    folder.run([row(1), row(2), row(3)])


def test_tap_reports_every_case(folder, tmp_path):
    (tmp_path / "b.yaml").write_text("config: absent.yaml")
    (tmp_path / "c.yaml").write_text(folder.case.read_text() + "expected: a.expected.jsonl")
    assert vigil("test", "--tap", ".", cwd=tmp_path, status=2).stdout.splitlines() == [
        "TAP version 13",
        "1..3",
        "ok 1 - ./a.yaml",
        "not ok 2 - ./b.yaml",
        "# the case could not be run",
        "ok 3 - ./c.yaml",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("stage: filtre", "no stage 'filtre'"),
        ("fields: [m]", "no field 'm'"),
        ("tolerance: {y: 1}", "no field 'y'"),
        ("tolerance: {x: wide}", "'wide' is not a number"),
        ("tolerance: 3", "tolerance: {field: number}"),
        ("tolerence: {x: 1}", "tolerance"),
        ("stages: {}", "this is a config"),
    ],
)
def test_a_wrong_case_is_named_with_its_cause(folder, line, cause):
    folder.describe(line)
    said = folder.run([row(1)], status=2)
    assert "error: " + str(folder.case) in said and cause in said
