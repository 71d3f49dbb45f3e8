import os

import pytest
from camera_probe import Watching, column, config, failure, ffmpeg, frames, jpeg
from driver import json_lines, shared, vigil, wait_for


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "yard").mkdir()
    return tmp_path / "yard"


def names(rows):
    return [os.path.basename(row["file"]) for row in rows]


def test_a_stills_time_is_from_exif_else_its_name_else_the_file(tmp_path, folder):
    expected = {
        "a_20200101000000.jpg": "2026-07-01T10:00:00.000000Z",
        "b_192.168.1.64_01_20260102030405123_MOTION.jpg": "2026-01-02T02:04:05.123000Z",
        "c 2026-01-02 03.04.05.JPEG": "2026-01-02T02:04:05.000000Z",
        "d_20260102T030405Z.jpg": "2026-01-02T03:04:05.000000Z",
        "e_20261399030405.jpg": "2001-09-09T01:46:40.000000Z",
    }
    for name in expected:
        (folder / name).write_bytes(jpeg(taken="2026:07:01 12:00:00" if name[0] == "a" else None))
        os.utime(folder / name, (1e9, 1e9))
    rows = frames(tmp_path, folder, time_zone="Europe/Madrid", latitude=40.4, longitude=-3.7)
    assert list(zip(names(rows), column(rows, "time"), strict=True)) == list(expected.items())
    assert {(r["camera"], r["still"], r["position"], r["camera_latitude"]) for r in rows} == {
        ("yard", True, None, 40.4)
    }


def test_the_repeated_hour_loses_no_picture(tmp_path, folder):
    for number in range(2):
        (folder / f"{number}.jpg").write_bytes(jpeg(number, taken="2026:10:25 02:30:00"))
    assert len(frames(tmp_path, folder, time_zone="Europe/Madrid")) == 2


def test_fps_makes_a_sequence_in_the_order_of_its_numbers(tmp_path, folder):
    for number in (10, 2, 1):
        (folder / f"frame{number}.jpg").write_bytes(jpeg(number))
    rows = frames(tmp_path, folder, fps=4, start="2026-01-01")
    assert names(rows) == ["frame1.jpg", "frame2.jpg", "frame10.jpg"]
    assert column(rows, "position") == [0, 0.25, 0.5]
    assert rows[2]["time"] == "2026-01-01T00:00:00.500000Z" and not rows[2]["still"]


def test_bad_pictures_are_named_and_other_files_counted(tmp_path, folder):
    (folder / "later").mkdir()
    contents = {"a.jpg": b"", "b.jpg": b"<html>", "c.jpg": jpeg()[:-200], "later/d.jpg": jpeg()}
    for name, content in (contents | {"x.txt": b"", "y.mp4": b"", ".z.jpg": b""}).items():
        (folder / name).write_bytes(content)
    run = vigil("run", config(tmp_path, folder), status=1)
    assert names(json_lines(run.stdout)) == ["d.jpg"]
    for part in ("a.jpg: the file is empty", "b.jpg: not a JPEG", "c.jpg: ", "over 2 files"):
        assert part in run.stderr


def test_an_empty_folder_says_so(tmp_path, folder):
    assert f"{folder}: the folder has no JPEGs and no videos" in failure(tmp_path, folder)


def test_a_folder_of_videos_plays_each_at_its_own_time(tmp_path, folder):
    for name in ("b.avi", "a.avi"):
        ffmpeg(folder / name, seconds=0.2)
    rows = frames(tmp_path, folder)
    assert names(rows) == ["a.avi", "a.avi", "b.avi", "b.avi"]
    assert column(rows, "time")[:2] == column(rows, "time")[2:]


def test_pictures_do_not_start_gstreamer(tmp_path, folder):
    (folder / "a.jpg").write_bytes(jpeg())
    registry = tmp_path / "registry"
    vigil("run", config(tmp_path, folder), env=os.environ | {"GST_REGISTRY": str(registry)})
    assert not registry.exists()


def test_a_path_in_a_config_is_relative_to_it_and_wins_over_a_name(tmp_path, folder):
    (folder / "a.jpg").write_bytes(jpeg())
    (tmp_path / "x=y.jpg").write_bytes(jpeg())
    assert column(frames(tmp_path, "north=yard"), "camera") == ["north"]
    assert column(frames(tmp_path, "x=y.jpg"), "camera") == ["x=y"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "yesterday"}, "start: "),
        ({"time_zone": "Mars/Olympus"}, "Mars/Olympus"),
        ({"latitude": 1}, "both `latitude` and `longitude`"),
        ({"since": "2026-01-02", "until": "2026-01-01"}, "later than `since`"),
    ],
)
def test_wrong_options_are_config_errors(tmp_path, folder, options, message):
    assert message in failure(tmp_path, folder, status=2, **options)


def test_uploads_are_read_whole_and_once_even_across_restarts(tmp_path, folder):
    def upload(name, content):
        (folder / name).write_bytes(content)

    def has_read(run, name):
        wait_for(lambda: name in names(run.frames()))

    camera = {"source": folder, "follow": True}
    with_thumbnail = jpeg(2)[:2] + b"\xff\xe1" + (len(jpeg()) + 2).to_bytes(2) + jpeg()
    upload("1-before.jpg", jpeg(1))
    with Watching(tmp_path, camera) as run:
        has_read(run, "1-before.jpg")
        upload("2-slow.jpg", with_thumbnail)  # it ends with an end marker, but not its own
        upload("3-again.jpg", jpeg(1))
        (folder / "day").mkdir()
        upload("day/4-nested.jpg", jpeg(4))
        has_read(run, "4-nested.jpg")
        upload("2-slow.jpg", with_thumbnail + jpeg(2)[2:])
        has_read(run, "2-slow.jpg")
        upload("1-before.jpg", jpeg(5))
        wait_for(lambda: len(run.frames()) == 4)
        assert run.stop() == 0
    assert names(run.frames()) == ["1-before.jpg", "4-nested.jpg", "2-slow.jpg", "1-before.jpg"]

    upload("5-rebooted.jpg", jpeg(4))
    upload("6-meanwhile.jpg", jpeg(6))
    with Watching(tmp_path, camera) as run:
        has_read(run, "6-meanwhile.jpg")
        assert run.stop() == 0
    assert names(run.frames()) == ["6-meanwhile.jpg"]


def test_every_real_jpeg_counts_as_a_whole_upload(tmp_path):
    real = shared("jpeg")
    distinct = {path.read_bytes() for path in real.glob("*.[jJ][pP]*[gG]")}
    camera = {"source": real, "follow": True}
    with Watching(tmp_path, camera, measures={"bytes int": "blob_length(frame)"}) as run:
        wait_for(lambda: len(run.frames()) == len(distinct))


def test_default_names_are_unique(tmp_path, folder):
    for path in (tmp_path / "a.jpg", folder / "a.jpg"):
        path.write_bytes(jpeg())
    rows = json_lines(vigil("run", config(tmp_path, "a.jpg", "yard/a.jpg")).stdout)
    assert sorted(column(rows, "camera")) == ["a", "camera1"]
