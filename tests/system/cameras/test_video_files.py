import itertools
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from camera_probe import column, config, failure, ffmpeg, frames, jpeg
from driver import json_lines, vigil

H264 = "-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p"
TENTHS = [number / 10 for number in range(10)]


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    """One second of H.264 with reordered frames, and its index at the front."""
    path = tmp_path_factory.mktemp("clip") / "gate.mp4"
    return ffmpeg(path, *H264, "-movflags", "faststart")


def remux(source, target, *options, before=()):
    command = ["ffmpeg", "-v", "error", *before, "-i", source, "-c", "copy", *options, target]
    subprocess.run(command, check=True)
    return target


def test_frames_have_their_camera_place_and_time(tmp_path, clip):
    rows = frames(tmp_path, clip)
    assert column(rows, "position") == TENTHS
    assert column(rows, "number") == list(range(10))
    assert rows[3]["time"] == "1970-01-01T00:00:00.300000Z"
    assert {(r["camera"], r["file"], r["still"]) for r in rows} == {("gate", str(clip), False)}
    assert len(set(column(rows, "pixels"))) == 10
    assert frames(tmp_path, clip, "--threads", 1) == frames(tmp_path, clip, "--threads", 8)


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_decoded_pictures_are_not_copied_and_stay_as_they_were(tmp_path, codec):
    lossless = ["-qp", "0"] if codec == "libx264" else ["-x265-params", "lossless=1"]
    packed = ffmpeg(tmp_path / "a.mp4", "-c:v", codec, *lossless, "-pix_fmt", "yuv420p", seconds=4)
    plain = ffmpeg(tmp_path / "a.y4m", "-pix_fmt", "yuv420p", seconds=4)
    # The decoder runs far ahead of this, so that pictures wait while later ones are made.
    slow = {
        "wait int": "length(hex(zeroblob(3000000 + number)))",
        "pixels text": "blob_hash(thumbnail(frame, 160))",
    }

    def run(source):
        path = config(tmp_path, source, measures=slow)
        result = vigil("run", path, env=os.environ | {"GST_DEBUG": "GST_PERFORMANCE:5"})
        return column(json_lines(result.stdout), "pixels"), result.stderr.count("_sysmem_copy")

    pictures, copies = run(packed)
    assert pictures == run(plain)[0] and len(pictures) == 40
    assert copies < 10


@pytest.mark.parametrize("name", ["a.mkv", "a.ts", "a.flv", "a.h264"])
def test_every_container_gives_the_same_pictures(tmp_path, clip, name):
    rows = frames(tmp_path, remux(clip, tmp_path / name))
    assert column(rows, "pixels") == column(frames(tmp_path, clip), "pixels")
    assert rows[0]["time"].startswith("1970-01-01T00:00:00")
    assert [row["position"] - rows[0]["position"] for row in rows] == pytest.approx(TENTHS)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("mpeg4.avi", "-c:v mpeg4 -bf 2"),
        ("vp8.webm", "-c:v libvpx -deadline realtime"),
        ("ten-bit.mp4", "-c:v libx264 -preset ultrafast -pix_fmt yuv422p10le"),
        ("raw.y4m", "-pix_fmt yuv420p"),
        ("sound.mp4", "-f lavfi -i sine=duration=3 -map 1 -map 0 -c:v mpeg4"),
    ],
)
def test_other_codecs_and_odd_strides(tmp_path, name, options):
    rows = frames(tmp_path, ffmpeg(tmp_path / name, *options.split(), size="322x98"))
    assert [(row["width"], row["height"]) for row in rows] == [(322, 98)] * 10
    assert [row["position"] - rows[0]["position"] for row in rows] == pytest.approx(TENTHS)


@pytest.mark.parametrize("name", ["run.mjpeg", "run.avi"])
def test_mjpeg_frames_keep_their_bytes(tmp_path, name):
    pictures = [jpeg(number) for number in range(4)]
    (tmp_path / "run.mjpeg").write_bytes(b"".join(pictures))
    remux(tmp_path / "run.mjpeg", tmp_path / "run.avi")
    for number, picture in enumerate(pictures):
        (tmp_path / f"{number}.jpg").write_bytes(picture)
    measures = {"hash text": "blob_hash(frame)"}
    path = config(tmp_path, f"video={tmp_path / name}", f"stills={tmp_path}", measures=measures)
    rows = json_lines(vigil("run", path).stdout)
    video, stills = ([r["hash"] for r in rows if r["camera"] == c] for c in ("video", "stills"))
    assert video == stills and len(set(video)) == 4


def test_a_rotation_tag_turns_the_picture(tmp_path):
    clip = ffmpeg(tmp_path / "grey.mp4", "-vf", "hue=s=0", *H264, seconds=0.2)
    turned = remux(clip, tmp_path / "turned.mp4", "-metadata:s:v", "rotate=90")
    upright = tmp_path / "upright.y4m"
    subprocess.run(["ffmpeg", "-v", "error", "-i", turned, upright], check=True)
    rows = frames(tmp_path, turned)
    assert (rows[0]["width"], rows[0]["height"]) == (96, 160)
    measures = {"corner text": "blob_hash(crop(frame, box_make(0, 0, 32, 32)))"}
    found = [vigil("run", config(tmp_path, one, measures=measures)) for one in (turned, upright)]
    ours, theirs = (column(json_lines(run.stdout), "corner") for run in found)
    assert ours == theirs


def test_time_is_the_start_else_the_containers_date(tmp_path, clip):
    dated = remux(clip, tmp_path / "a.mp4", "-metadata", "creation_time=2026-05-06T07:08:09Z")
    assert frames(tmp_path, dated)[1]["time"] == "2026-05-06T07:08:09.100000Z"
    rows = frames(tmp_path, dated, start="2026-07-01 12:00", time_zone="Europe/Madrid")
    assert rows[1]["time"] == "2026-07-01T10:00:00.100000Z"


def test_a_clip_cut_between_keyframes_shows_only_its_own_frames(tmp_path, clip):
    rows = frames(tmp_path, remux(clip, tmp_path / "late.mp4", before=("-ss", "0.5")))
    assert column(rows, "pixels") == column(frames(tmp_path, clip), "pixels")[5:]
    assert rows[0]["position"] == 0


def test_a_loop_goes_on_in_time(tmp_path, clip):
    rows = frames(tmp_path, clip, loop=True, speed=0, duration=2.5)
    assert column(rows, "position")[:20] == TENTHS * 2
    assert column(rows, "time") == sorted(set(column(rows, "time")))
    assert rows[10]["time"] == "1970-01-01T00:00:01.000000Z"


def test_speed_holds_a_video_back(tmp_path, clip):
    began = time.monotonic()
    assert len(frames(tmp_path, clip, speed=0.75)) == 10
    assert time.monotonic() - began > 1.1


def test_a_launch_line_with_an_end_is_played_once(tmp_path, clip):
    line = f"gst:filesrc location={clip} ! qtdemux ! h264parse ! appsink drop=true"
    assert column(frames(tmp_path, line), "pixels") == column(frames(tmp_path, clip), "pixels")
    assert 'no element "nonesuch"' in failure(tmp_path, "gst:nonesuch")


def test_bad_files_are_named_and_the_others_still_run(tmp_path, clip):
    whole = clip.read_bytes()
    matroska = remux(clip, tmp_path / "whole.mkv").read_bytes()
    avi = ffmpeg(tmp_path / "whole.avi").read_bytes()
    media = whole.index(b"mdat") + 4
    sound = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "sine=d=0.2", tmp_path / "sound.mp4"]
    subprocess.run(sound, check=True)
    bad = {
        "missing.mp4": (None, "No such file"),
        "sound.mp4": (None, "it has no video"),
        "empty.mp4": (b"", "the file is empty"),
        "noise.mp4": (bytes(range(251)) * 40, "not a video"),
        "text.mp4": (b"plate,note\nABC123,stolen\n" * 9, "not a video"),
        "cut.mp4": (whole[:-2000], "the file is cut short"),
        "cut.mkv": (matroska[:-2000], "the file is cut short"),
        "cut.avi": (avi[:-2000], "the file is cut short"),
        "cut.mjpeg": (jpeg(1) + jpeg(2)[:300] + jpeg(3), "1 of its frames is cut short"),
        "wiped.mp4": (whole[:media].ljust(len(whole), b"\x55"), "the video is damaged"),
        "holed.mp4": (whole[:-4000] + b"\x55" * 2500 + whole[-1500:], "the video is damaged"),
    }
    for name, (content, _) in bad.items():
        if content is not None:
            (tmp_path / name).write_bytes(content)
    run = vigil("run", config(tmp_path, *(tmp_path / name for name in bad), clip), status=1)
    for name, (_, cause) in bad.items():
        assert f"{tmp_path / name}: {cause}" in run.stderr
    files = column(json_lines(run.stdout), "file")
    assert files.count(str(clip)) == 10
    assert files.count(str(tmp_path / "cut.mjpeg")) == 2
    assert str(tmp_path / "cut.mp4") in files


@pytest.mark.parametrize(
    ("plugins", "package"),
    [
        ("playback videoconvertscale isomp4", "gstreamer1.0-libav"),
        ("playback videoconvertscale", "gstreamer1.0-plugins-good"),
        ("", "gstreamer1.0-plugins-base"),
    ],
)
def test_a_missing_codec_names_its_package(tmp_path, clip, plugins, package):
    ask = ["pkg-config", "--variable=pluginsdir", "gstreamer-1.0"]
    installed = Path(subprocess.check_output(ask, text=True).strip())
    few = tmp_path / "plugins"
    few.mkdir()
    for name in ("coreelements", "typefindfunctions", *plugins.split()):
        shutil.copy(installed / f"libgst{name}.so", few)
    env = os.environ | {"GST_PLUGIN_SYSTEM_PATH": str(few), "GST_REGISTRY": str(few / "registry")}
    said = failure(tmp_path, clip, env=env)
    assert f"{clip}: " in said and f"install the package {package}" in said


def test_the_highest_ranked_decoder_is_used(tmp_path):
    env = os.environ | {
        "GST_DEBUG": "GST_ELEMENT_FACTORY:4",
        "GST_PLUGIN_FEATURE_RANK": "openh264dec:max",
    }
    baseline = ffmpeg(tmp_path / "baseline.mp4", *H264, "-profile:v", "baseline")
    run = vigil("run", config(tmp_path, baseline), env=env)
    assert len(json_lines(run.stdout)) == 10
    assert 'element "openh264dec"' in run.stderr and 'element "avdec_h264"' not in run.stderr


@pytest.mark.parametrize("kind", ["ts", "h264"])
def test_joined_recordings_change_size_and_go_on_in_time(tmp_path, kind):
    sizes = "160x96", "960x540"
    parts = [ffmpeg(tmp_path / f"{size}.{kind}", *H264, size=size, seconds=0.5) for size in sizes]
    joined = tmp_path / f"joined.{kind}"
    joined.write_bytes(b"".join(part.read_bytes() for part in parts))
    rows = frames(tmp_path, joined)
    assert column(rows, "height") == [96] * 5 + [540] * 5
    steps = [b - a for a, b in itertools.pairwise(column(rows, "position"))]
    assert all(0.09 < step < 1 for step in steps), steps
