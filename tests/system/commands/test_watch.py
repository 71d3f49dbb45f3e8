"""The main job, through the command."""

import os
import pty
import shutil
import signal
import subprocess

import pytest
from driver import TESTDATA, VIGIL, Running, json_lines, need_plugin, vigil, wait_for

CLIP = TESTDATA / "traffic.mp4"
LIST = TESTDATA / "watchlist.csv"
STILL = TESTDATA / "stills" / "near.jpg"
PLATES = [
    plate["text"] for plate in json_lines((TESTDATA / "traffic.jsonl").read_text())[0]["plates"]
]


@pytest.fixture(autouse=True)
def plates_plugin():
    need_plugin("plates")


def test_each_vehicle_is_one_visit_and_each_listed_one_an_alert(tmp_path):
    result = vigil("watch", f"gate={CLIP}", "--watchlist", LIST, "--json", cwd=tmp_path)
    events = json_lines(result.stdout)
    visits = [event for event in events if event["event"] == "visit"]
    alerts = [event for event in events if event["event"] == "alert"]
    assert sorted(visit["plate"] for visit in visits) == sorted(PLATES)
    assert [alert["plate"] for alert in alerts] == ["KT58RXV", "HN24WFA"]
    common = {"event", "id", "camera", "time", "plate", "confidence"}
    assert common | {"box", "list", "entry", "match", "note"} <= alerts[0].keys()
    assert common | {"first_seen", "last_seen", "frames"} <= visits[0].keys()
    assert len({event["id"] for event in events}) == len(events)
    assert {event["camera"] for event in events} == {"gate"}
    assert "500 frames in" in result.stderr and "discarded" in result.stderr
    assert not list(tmp_path.iterdir())


def test_the_printed_config_gives_the_same_output_on_other_thread_counts(tmp_path):
    job = "watch", CLIP, "--watchlist", LIST, "--json"
    config = tmp_path / "printed.yaml"
    config.write_text(vigil(*job, "--print-config").stdout)
    expected = vigil(*job, "--threads", 1).stdout
    assert expected
    assert vigil("run", config, "--threads", 8).stdout == expected


def test_bad_inputs_are_named_and_the_others_still_run(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "cut.jpg").write_bytes(STILL.read_bytes()[:3000])
    bad = ["missing.mp4", "empty.mp4", "cut.jpg"]
    result = vigil("watch", *bad, STILL, "--json", cwd=tmp_path, status=1)
    errors = [line for line in result.stderr.splitlines() if line.startswith("error: ")]
    assert all(any(name in line for line in errors) for name in bad), errors
    assert [event["event"] for event in json_lines(result.stdout)] == ["visit"]


def test_any_file_name_stays_a_name_and_cameras_stay_apart(tmp_path):
    names = ["a/x.jpg", "b/x.jpg", '${HOME}: "q" #.jpg', os.fsdecode(b"caf\xe9.jpg")]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(STILL, tmp_path / name)
    visits = json_lines(vigil("watch", *names, "--json", cwd=tmp_path).stdout)
    assert len({visit["camera"] for visit in visits}) == len(names)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "an argument is missing"),
        ([CLIP, "--wishlist", "x"], "--wishlist"),
        ([CLIP, "--watchlist", "none.csv"], "none.csv"),
        ([CLIP, "--threads", "-1"], "between 1 and 256"),
        ([CLIP, "--time-zone", "Mars/Olympus"], "Mars/Olympus"),
        ([CLIP, "--keep-for", "1d"], "need --archive"),
        ([f"a={CLIP}", f"a={STILL}"], "two cameras are named 'a'"),
    ],
)
def test_wrong_usage_exits_with_2(arguments, message):
    result = vigil("watch", *arguments, status=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_a_printed_config_holds_no_secret():
    printed = vigil(
        *("watch", "rtsp://admin:first%40secret@127.0.0.1/1", "--password", "second-secret"),
        *("--webhook", "http://127.0.0.1/hook?token=third-secret", "--print-config"),
        *("--webhook", "https://hooks.example/fourth-secret"),
        *("--mqtt", "bob:fifth-secret@localhost"),
    ).stdout
    assert "-secret" not in printed and "first" not in printed
    assert "rtsp://admin:${SECRET_1}@127.0.0.1/1" in printed


def test_explain_names_the_stage_and_the_values():
    explained = vigil("watch", TESTDATA / "stills", "--explain").stderr
    assert "empty.jpg: discarded by track" in explained


def test_ctrl_c_closes_the_open_visit(tmp_path):
    for number in range(200):
        (tmp_path / f"{number:03}.jpg").symlink_to(STILL)
    plate = json_lines(vigil("read", "--json", STILL).stdout)[0]["plates"][0]["text"]
    wanted = tmp_path / "wanted.txt"
    wanted.write_text(plate)
    job = "watch", tmp_path, "--fps", 2, "--speed", 1, "--watchlist", wanted, "--json"
    with Running(*job) as running:
        wait_for(lambda: running.events("alert"))
        assert not running.events("visit")
        assert running.stop(signal.SIGINT) == 0
        assert [visit["plate"] for visit in running.events("visit")] == [plate]


def test_a_terminal_sees_progress():
    ours, theirs = pty.openpty()
    job = [VIGIL, "watch", CLIP, "--speed", "1"]
    with subprocess.Popen(job, stdout=subprocess.DEVNULL, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b" left" not in shown:
            shown += os.read(ours, 1000)
        process.terminate()
    os.close(ours)
    assert b" a second, " in shown
