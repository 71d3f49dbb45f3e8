"""The limits of pictures, and sizes and counts that are ten times the usual."""

import json
import os
import struct

import pytest
from capped import MIB, capped, config, refused, sparse
from driver import TESTDATA, Running, json_lines, need_plugin, wait_for
from PIL import Image


def segment(marker, body):
    return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body


def grey(width=8, height=8, scans=1):
    """A progressive JPEG with data for one flat block. Each scan is one bit, for "nothing"."""
    bands = [(0, 0x00)] + [(n, bits) for bits in (0x01, 0x10) for n in range(1, 64)]
    return b"".join(
        [
            b"\xff\xd8",
            segment(0xDB, b"\0" + b"\1" * 64),
            segment(0xC2, struct.pack(">BHHB", 8, height, width, 1) + b"\1\x11\0"),
            *(segment(0xC4, bytes([table, 1]) + bytes(16)) for table in (0x00, 0x10)),
            *(segment(0xDA, bytes([1, 1, 0, n, n, bits])) + b"\x7f" for n, bits in bands[:scans]),
            b"\xff\xd9",
        ]
    )


TINY = grey()


def measuring(source, **options):
    camera = {"source": str(source), **options}
    return {"camera": camera, "quality": {}, "print": {"fields": ["file"]}}


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (grey(10_001, 10_000), "100 megapixels"),
        (grey(65_535, 65_535), "100 megapixels"),
        (grey(10_000, 10_000), "a.jpg"),
        (grey(scans=101), "more than 100 scans"),
    ],
    ids=["just over", "largest", "no data for it", "scans"],
)
def test_a_picture_past_a_limit_fails_alone(tmp_path, picture, cause):
    (tmp_path / "a.jpg").write_bytes(picture)
    (tmp_path / "b.jpg").write_bytes(grey(scans=100))
    result = refused(cause, "run", config(tmp_path, measuring(tmp_path)), status=1)
    assert result.stdout == f"file={tmp_path}/b.jpg\n"


def test_a_picture_at_the_limit(tmp_path):
    need_plugin("plates")
    blocks = 1250 * 1250
    path = tmp_path / "largest.jpg"
    path.write_bytes(grey(10_000, 10_000)[:-3] + bytes(blocks // 8 + 1) + b"\xff\xd9")
    [result] = json_lines(capped("read", "--json", "--threads", 2, path).stdout)
    assert result["plates"] == []


@pytest.mark.parametrize("size", [(1, 1), (65_500, 1), (1, 65_500)])
def test_a_picture_of_any_shape(tmp_path, size):
    need_plugin("plates")
    for name in "1.jpg", "2.jpg", "3.jpg":
        Image.new("RGB", size).save(tmp_path / name)
    assert "3 frames" in capped("watch", "--threads", 2, tmp_path, "--fps", 1).stderr


def test_video_past_the_limit(tmp_path):
    caps = "video/x-raw,format=GRAY8,width=10004,height=10000"
    source = f"gst:fakesrc num-buffers=1 sizetype=fixed sizemax=100040000 format=time ! {caps}"
    refused("100 megapixels", "run", config(tmp_path, measuring(source)), status=1)


def test_more_open_visits_than_a_camera_can_have_are_all_reported(tmp_path):
    Image.new("L", (1920, 1080)).save(tmp_path / "a.jpg")
    fields = {"frame": "blob", "box": "box", "plate": "text", "confidence": "double"}
    seen = {"frame": {"path": str(tmp_path / "a.jpg")}, "confidence": 0.99}
    boxes = ([50 + n % 20 * 90, 150 + n // 20 * 50, 40, 10] for n in range(300))
    plates = {f"AB{n * 7919 % 100_000:05}": box for n, box in enumerate(boxes)}
    reads = [{"plate": plate, "box": box} for plate, box in plates.items() for _ in range(3)]
    lines = [json.dumps(seen | read | {"time": n / 1000}) for n, read in enumerate(reads)]
    printing = {"from": "track.visits", "fields": ["plate"]}
    path = config(tmp_path, {"jsonl": {"fields": fields}, "track": {}, "print": printing})
    printed = capped("run", path, input="\n".join(lines)).stdout.split()
    assert sorted(printed) == sorted(f"plate={plate}" for plate in plates)


def test_a_followed_file_too_large_costs_only_itself(tmp_path):
    sparse(tmp_path / "a.jpg", 64 * MIB + 1, TINY)
    (tmp_path / "b.jpg").write_bytes(TINY)
    with Running("run", config(tmp_path, measuring(tmp_path, follow=True))) as run:
        wait_for(lambda: run.out)
    assert run.out == [f"file={tmp_path}/b.jpg\n"]


def test_a_file_too_large_to_load(tmp_path):
    path = sparse(tmp_path / "a.jpg", 1024 * MIB + 1, TINY)
    refused("a.jpg", "run", config(tmp_path, measuring(path)), status=1)


def test_an_endless_frame_of_mjpeg_costs_only_itself(tmp_path):
    path = sparse(tmp_path / "a.mjpeg", 65 * MIB, TINY + TINY[:-2])
    with path.open("ab") as file:
        file.write(TINY)
    result = capped("run", config(tmp_path, measuring(path)), status=1)
    assert len(result.stdout.splitlines()) == 2


def test_a_plate_in_twelve_megapixels(tmp_path):
    need_plugin("plates")
    with Image.open(TESTDATA / "stills/near.jpg") as picture:
        picture.resize((4608, 2592), Image.Resampling.BILINEAR).save(tmp_path / "large.jpg")
    [result] = json_lines(capped("read", "--json", "--threads", 2, tmp_path / "large.jpg").stdout)
    assert [plate["text"] for plate in result["plates"]] == ["KT58RXV"]


def test_200_cameras(tmp_path):
    need_plugin("plates")
    (tmp_path / "first").write_bytes(TINY * 3)
    for number in range(200):
        os.link(tmp_path / "first", tmp_path / f"{number}.mjpeg")
    result = capped("watch", "--threads", 2, *tmp_path.glob("*.mjpeg"))
    assert "600 frames" in result.stderr
