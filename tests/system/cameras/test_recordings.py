import subprocess
import time

import pytest
from camera_probe import Watching, column, config, failure, ffmpeg, frames, jpeg
from camera_servers import HttpCamera, RtspCamera, stream
from driver import TESTDATA, Running, free_port, json_lines, need_plugin, vigil, wait_for


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """Three seconds, with reordered frames and a keyframe each second."""
    path = tmp_path_factory.mktemp("clip") / "gate.mp4"
    return ffmpeg(path, "-preset", "veryfast", "-pix_fmt", "yuv420p", "-g", "10", seconds=3)


@pytest.fixture
def tape(tmp_path):
    return tmp_path / "tape"


def total(tape, expression):
    sql = f"SELECT {expression} AS total FROM frames"
    return json_lines(vigil("query", tape, sql, "--json").stdout)[0]["total"]


def test_a_video_is_kept_encoded_and_replays_the_same(tmp_path, clip, tape):
    turned = tmp_path / "turned.mp4"
    turn = ["-c", "copy", "-metadata:s:v", "rotate=90"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", clip, *turn, turned], check=True)
    vigil("record", turned, tape, "--start", "2026-03-04 05:06", "--time-zone", "Asia/Tokyo")
    assert total(tape, "count(*)") == 30
    assert total(tape, "sum(blob_length(frame))") < clip.stat().st_size
    first = frames(tmp_path, turned, start="2026-03-04 05:06", time_zone="Asia/Tokyo")
    turned.unlink()
    assert frames(tmp_path, tape) == first


@pytest.mark.parametrize("options", [{}, {"fps": 5}])
def test_pictures_replay_the_same(tmp_path, tape, options):
    folder = tmp_path / "yard"
    folder.mkdir()
    for number in range(3):
        (folder / f"{number}.jpg").write_bytes(
            jpeg(number, taken=f"2026:01:0{3 - number} 00:00:00")
        )
    vigil("record", folder, tape, *(f"--{name}={value}" for name, value in options.items()))
    assert frames(tmp_path, tape) == frames(tmp_path, folder, **options)


def test_raw_video_replays_the_same(tmp_path, tape):
    line = "gst:videotestsrc num-buffers=3 pattern=ball ! video/x-raw,format=YUY2,width=322"
    vigil("record", line, tape)
    assert frames(tmp_path, tape) == frames(tmp_path, line) != []


def test_the_main_job_gives_the_same_events_and_ids(tape):
    need_plugin("plates")
    job = "--watchlist", TESTDATA / "watchlist.csv", "--json"
    vigil("record", TESTDATA / "traffic.mp4", tape, "--duration", "6s")
    first = vigil("watch", TESTDATA / "traffic.mp4", "--until", "1970-01-01 00:00:05", *job).stdout
    assert '"visit"' in first
    assert vigil("watch", tape, "--until", "1970-01-01 00:00:05", *job).stdout == first


def test_replay_sees_what_a_live_run_saw_through_a_reconnect(tmp_path, tape):
    with RtspCamera(live=stream()) as camera:
        live = {"source": f"gate={camera.url('live')}", "emit": "both", "timeout": 60}
        archive = {"from": "camera0.recording", "folder": tape, "table": "frames"}
        with Watching(tmp_path, live, archive=archive) as run:
            run.wait_for_frames(3)
            camera.tell("drop")
            run.wait_for_frames(8)
            assert run.stop() == 0
    replayed = frames(tmp_path, tape)
    # A busy machine may have shed some on their way to the live run's stages.
    assert all(row in replayed for row in run.frames())
    assert total(tape, "sum(opening)") == 2


def test_replay_by_camera_and_time(tmp_path, clip, tape):
    for name in ("north", "south"):
        vigil("record", f"{name}={clip}", tape)
    whole = frames(tmp_path, tape, cameras=["south"])
    assert column(whole, "camera") == ["south"] * 30
    part = frames(tmp_path, tape, since="1970-01-01 00:00:01.5", until="1970-01-01 00:00:02.2")
    for name in ("north", "south"):
        assert [r["pixels"] for r in part if r["camera"] == name] == column(whole[15:22], "pixels")
    assert set(column(frames(tmp_path, f"old={tape}"), "camera")) == {"old-north", "old-south"}
    assert "it has: north, south" in failure(tmp_path, tape, cameras=["east"])
    assert "nothing was recorded in that time" in failure(tmp_path, tape, since="2000-01-01")
    assert "nonesuch" in failure(tmp_path, tape, table="nonesuch")


def test_replay_at_a_speed_and_in_a_loop(tmp_path, clip, tape):
    vigil("record", clip, tape)
    began = time.monotonic()
    rows = frames(tmp_path, tape, speed=4, loop=True, duration=4)
    assert time.monotonic() - began > 0.9
    assert column(rows, "pixels")[30:35] == column(rows, "pixels")[:5]
    assert column(rows, "time") == sorted(set(column(rows, "time")))


def test_limits_on_length_and_size(tmp_path, clip):
    vigil("record", clip, tmp_path / "short", "--duration", "1s")
    assert total(tmp_path / "short", "count(*)") == 10
    vigil("record", clip, tmp_path / "small", "--max-size", "10kB")
    assert 5000 < total(tmp_path / "small", "sum(blob_length(frame))") <= 10000
    assert "soon" in vigil("record", clip, tmp_path / "no", "--duration", "soon", status=2).stderr


def test_a_live_camera_is_recorded_until_stopped_without_its_password(tape):
    with HttpCamera(jpeg, login="admin:hunter22") as camera:
        with Running("record", camera.url("stream", "admin:hunter22"), tape) as run:
            wait_for(lambda: camera.sent > 3 and run.said("is up"))
            assert run.stop() == 0
        assert total(tape, "min(camera)") == f"127.0.0.1-{camera.server_port}"
    assert not any(b"hunter22" in path.read_bytes() for path in tape.rglob("*") if path.is_file())


def test_a_recording_of_a_dead_camera_ends_on_time_and_fails(tape):
    url = f"http://127.0.0.1:{free_port()}/"
    assert "sent no frame" in vigil("record", url, tape, "--duration", "0.3", status=1).stderr


def test_frames_that_any_pipeline_stored_can_be_replayed(tmp_path, clip, tape):
    archive = {"from": "camera0", "folder": tape, "table": "frames"}
    first = json_lines(vigil("run", config(tmp_path, clip, archive=archive)).stdout)
    again = frames(tmp_path, tape)
    assert column(again, "time") == column(first, "time")
    assert set(column(again, "type")) == {"image/jpeg"}


def test_an_archive_of_visits_is_read_as_stills(tape):
    need_plugin("plates")
    stills = (f"gate={TESTDATA}/stills/{name}.jpg" for name in ("near", "far"))
    first = [
        json_lines(vigil("watch", still, "--archive", tape, "--json").stdout)[0] for still in stills
    ]
    again = json_lines(vigil("watch", tape, "--json").stdout)
    assert [(row["camera"], row["plate"]) for row in again] == [
        ("gate", row["plate"]) for row in first
    ]


def test_an_archive_with_nothing_to_replay_says_what_would_do(tmp_path, clip, tape):
    vigil("archive", "import", tape, "clips", clip)
    assert "no table `frames` or `visits`" in failure(tmp_path, tape)
