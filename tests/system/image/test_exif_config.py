import shutil
from pathlib import Path

import pytest
from driver import CONFIGS, TESTDATA, json_lines, shared, vigil

KEYS = ["width", "height", "orientation", "make", "model", "taken", "latitude", "longitude"]


def read_exif(source, config=CONFIGS / "exif.yaml", status=0):
    return vigil("run", config, "--set", f"source={source}", status=status)


def test_every_sample_agrees_with_exiftool():
    expected = json_lines(shared("jpeg/expected.jsonl").read_text())
    found = {
        Path(row.pop("file")).name: row for row in json_lines(read_exif(shared("jpeg")).stdout)
    }
    assert len(found) == len(expected) == 45
    for row in expected:
        wanted = pytest.approx({key: row[key] for key in KEYS}, abs=1e-6)
        assert found[row["file"]] == wanted, row["file"]


def with_tags(folder, tags, fields="[file]"):
    config = folder / "tags.yaml"
    config.write_text(f"""
        stages:
          camera: {{source: "${{source}}"}}
          exif: {{tags: {tags}}}
          print: {{format: json, fields: {fields}}}
    """)
    return config


def test_exposure_and_tags_by_name(tmp_path):
    fields = "[exposure, f_number, iso, focal_length, Software, GPSTimeStamp, LensModel, make]"
    config = with_tags(tmp_path, "[Software, GPSTimeStamp, LensModel, Make]", fields)
    assert json_lines(read_exif(shared("jpeg/DSCN0010.jpg"), config).stdout) == [
        {
            "exposure": pytest.approx(1 / 75),
            "f_number": 5.9,
            "iso": 64,
            "focal_length": 24,
            "Software": "Nikon Transfer 1.1 W",
            "GPSTimeStamp": "14 27 7.24",
            "LensModel": None,
            "make": "NIKON",
        }
    ]


def test_an_unknown_tag_is_refused_before_the_first_frame(tmp_path):
    message = read_exif(TESTDATA / "stills", with_tags(tmp_path, "Lense"), status=2).stderr
    assert "tags.yaml:4" in message and "no EXIF tag 'Lense'" in message


def test_bad_files_are_named_and_the_rest_are_read(tmp_path):
    good = shutil.copy(TESTDATA / "stills" / "near.jpg", tmp_path / "d.jpg")
    bad = {"a.jpg": (b"", "empty"), "b.jpg": (good.read_bytes()[:60], "cut short")}
    bad["c.jpg"] = b"<html>", "not a JPEG"
    for name, (content, _) in bad.items():
        (tmp_path / name).write_bytes(content)
    result = read_exif(tmp_path, status=1)
    assert [row["file"] for row in json_lines(result.stdout)] == [str(good)]
    for name, (_, cause) in bad.items():
        assert any(name in line and cause in line for line in result.stderr.splitlines())
