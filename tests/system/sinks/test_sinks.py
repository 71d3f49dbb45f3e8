"""print, csv and save_images."""

import csv
import json
import subprocess

from driver import PATIENCE, TESTDATA, VIGIL, vigil

NEAR, FAR = TESTDATA / "stills" / "near.jpg", TESTDATA / "stills" / "far.jpg"
EVENT_FIELDS = dict.fromkeys(
    ["event", "plate", "list", "entry", "match", "note", "zone", "direction", "detail"], "text"
) | {"confidence": "double", "first_seen": "time", "last_seen": "time", "frames": "int"}


def write_config(tmp_path, fields, sink):
    config = tmp_path / "config.yaml"
    source = {"fields": fields, "id": "gate", "time_zone": "Europe/Paris"}
    config.write_text(json.dumps({"stages": {"jsonl": source, **sink}}))
    return config


def run(tmp_path, fields, sink, rows, status=0):
    lines = "".join(json.dumps({"time": "2027-01-02T03:04:05Z"} | row) + "\n" for row in rows)
    return vigil("run", write_config(tmp_path, fields, sink), input=lines, status=status)


def test_print_tells_events_in_words(tmp_path):
    seen = {"plate": "AB12CDE", "confidence": 0.97, "frames": 30, "first_seen": 1, "last_seen": 2.2}
    alert = seen | {"event": "alert", "list": "wanted", "entry": "AB12CDE", "match": "exact"}
    rows = [
        alert | {"note": "stolen\n\x1b[2J"},
        alert | {"entry": "A812CDE", "match": "possible"},
        seen | {"event": "visit", "zone": "lane", "direction": "in"},
        {"event": "down", "detail": "no answer"},
    ]
    assert run(tmp_path, EVENT_FIELDS, {"print": None}, rows).stdout.splitlines() == [
        "2027-01-02 04:04:05 CET  gate  " + line
        for line in [
            r"ALERT  AB12CDE    97%  on wanted: stolen\n\x1b[2J",
            "ALERT  AB12CDE    97%  on wanted as A812CDE (possible)",
            "visit  AB12CDE    97%  30 frames in 1.2 s, zone lane, going in",
            "camera is down: no answer",
        ]
    ]


def test_print_tells_any_other_tuple_by_its_fields(tmp_path):
    fields = {"n": "int", "s": "text", "gone": "text", "data": "blob"}
    result = run(tmp_path, fields, {"print": None}, [{"n": 1, "s": "a b", "data": "x"}])
    assert result.stdout.endswith('gate  n=1 s="a b" gone=null\n')


def test_a_closed_pipe_stops_an_endless_run_quietly(tmp_path):
    command = 'yes "{}" | "$0" run "$1" | head -n 1; exit "${PIPESTATUS[1]}"'
    config = write_config(tmp_path, {"n": "int"}, {"print": None})
    result = subprocess.run(
        ["bash", "-c", command, VIGIL, config], capture_output=True, text=True, timeout=PATIENCE
    )
    assert result.returncode == 0 and "pipe" not in result.stderr
    assert len(result.stdout.splitlines()) == 1


def test_csv_appends_and_keeps_text_as_text(tmp_path):
    path = tmp_path / "new" / "out.csv"
    sink = {"csv": {"path": str(path), "fields": ["s", "n"]}}
    fields = {"n": "int", "s": "text"}
    run(tmp_path, fields, sink, [{"n": -1, "s": 'a,"b"\nc'}, {"s": "=1+1"}])
    path.write_text("\ufeff" + path.read_text().rstrip())
    run(tmp_path, fields, sink, [{"n": 3}])
    with path.open(newline="", encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [["s", "n"], ['a,"b"\nc', "-1"], ["'=1+1", ""], ["", "3"]]


def test_csv_leaves_a_file_with_other_columns_alone(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("plate,owner\n")
    command = [VIGIL, "run", write_config(tmp_path, {"n": "int"}, {"csv": {"path": str(path)}})]
    result = subprocess.run(command, input="{}", capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode != 0 and "first line is not 'camera,time,n'" in result.stderr
    assert path.read_text() == "plate,owner\n"


def test_save_images_keeps_each_picture_once_under_a_safe_name(tmp_path):
    out = tmp_path / "out"
    fields = {"plate": "text", "frame": "blob", "crop": "blob"}
    near, far = ({"path": str(path)} for path in (NEAR, FAR))
    rows = [
        {"camera": "../up", "plate": "A/B", "frame": near, "crop": far},
        {"camera": "../up", "plate": "A/B", "frame": far},
    ]
    for _ in range(2):
        run(tmp_path, fields, {"save_images": {"folder": str(out)}}, rows)
    files = sorted(tmp_path.rglob("*.jpg"))
    assert {file.parent for file in files} == {out / "_._up"}
    assert files[0].name == "2027-01-02T03-04-05.000000Z_A_B.jpg"
    assert [file.read_bytes() for file in files] == [path.read_bytes() for path in (NEAR, FAR, FAR)]


def test_what_sinks_save_is_private_whatever_the_umask(tmp_path):
    out = tmp_path / "out"
    sinks = {
        "save_images": {"folder": str(out / "pictures")},
        "csv": {"from": "jsonl", "path": str(out / "tables" / "seen.csv")},
    }
    config = write_config(tmp_path, {"frame": "blob"}, sinks)
    vigil("run", config, input=json.dumps({"frame": {"path": str(NEAR)}}), umask=0)
    modes = {(path.suffix, path.stat().st_mode & 0o777) for path in (out, *out.rglob("*"))}
    assert modes == {("", 0o700), (".jpg", 0o600), (".csv", 0o600)}
