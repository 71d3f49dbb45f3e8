"""`vigil read` and `vigil score`."""

import json
import shutil

import pytest
from driver import TESTDATA, json_lines, need_plugin, shared, vigil
from PIL import Image, ImageOps

STILLS = TESTDATA / "stills"
LABELS = json_lines((STILLS / "labels.jsonl").read_text())
NEAR = STILLS / "near.jpg"


@pytest.fixture(autouse=True)
def plugin():
    need_plugin("plates")


def read(*arguments):
    return json_lines(vigil("read", "--json", *arguments).stdout)


def texts(result):
    return sorted(plate["text"] for plate in result["plates"])


def score(folder, sheet, *options):
    return json.loads(vigil("score", folder, "--json", "--sheet", sheet, *options).stdout)


def test_reads_each_still_in_the_order_given():
    labels = LABELS[::-1] * 2
    files = [str(STILLS / label["file"]) for label in labels]
    results = read(*files, "--threads", 8)
    assert [result["file"] for result in results] == files
    for result, label in zip(results, labels, strict=True):
        assert texts(result) == texts(label)
        boxes = {plate["text"]: plate["box"] for plate in label["plates"]}
        for plate in result["plates"]:
            assert plate["box"] == pytest.approx(boxes[plate["text"]], abs=10)
            assert 0.5 < plate["confidence"] <= 1
    assert results == read(*files, "--threads", 1)


def test_reads_hard_views_of_a_plate(tmp_path):
    photo = Image.open(NEAR)
    views = {
        "tilted": photo.rotate(28, Image.Resampling.BICUBIC, center=(900, 490)),
        "tilted-back": photo.rotate(-28, Image.Resampling.BICUBIC, center=(900, 490)),
        "close-up": photo.crop((832, 470, 978, 518)).resize((1460, 480)),
        "crop": photo.crop((837, 478, 972, 510)).resize((94, 24)),
        "dark": photo.point(lambda value: value // 5),
        "light-on-dark": ImageOps.invert(photo),
        "small": ImageOps.expand(photo, (1500, 800), "grey"),
    }
    for name, view in views.items():
        view.save(tmp_path / f"{name}.jpg")
    exif = Image.Exif()
    exif[0x0112] = 6
    photo.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "sideways.jpg", exif=exif)
    results = read(tmp_path)
    assert len(results) == 8
    assert [result["file"] for result in results if texts(result) != ["KT58RXV"]] == []


def test_min_width_finds_a_plate_in_a_large_frame(tmp_path):
    frame = Image.new("RGB", (3840, 2160), "grey")
    frame.paste(Image.open(NEAR).reduce(2), (2000, 900))
    frame.save(tmp_path / "4k.jpg", quality=90)
    assert texts(read(tmp_path, "--min-width", 0.012)[0]) == ["KT58RXV"]


def test_a_smeared_or_cut_plate_is_not_guessed(tmp_path):
    photo = Image.open(NEAR)
    photo.crop((0, 0, 935, 720)).save(tmp_path / "cut.jpg")
    photo.paste(photo.crop((848, 480, 970, 508)).resize((9, 8)).resize((122, 28)), (848, 480))
    photo.save(tmp_path / "smeared.jpg")
    assert [texts(result) for result in read(tmp_path)] == [[], []]


def test_an_unreadable_plate_is_reported_as_such():
    (result,) = read(NEAR, "--min-confidence", 1)
    assert result["plates"] == [] and len(result["unreadable"]) == 1


def test_odd_sizes_are_no_trouble(tmp_path):
    for size in [(1, 1), (3, 4000), (4000, 3), (17, 9)]:
        Image.new("L", size, 90).save(tmp_path / f"{size}.jpg")
    assert [result["plates"] for result in read(tmp_path)] == [[]] * 4


def test_bad_files_are_named_and_the_rest_are_read(tmp_path):
    contents = {"empty.jpg": b"", "words.jpg": b"no picture", "cut.jpg": NEAR.read_bytes()[:9000]}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "folder").mkdir()
    bad = [tmp_path / name for name in [*contents, "missing.jpg", "folder"]]
    result = vigil("read", *bad, NEAR, status=1)
    assert result.stdout.startswith(f"{NEAR}: KT58RXV") and result.stdout.count("\n") == 1
    assert [path for path in bad if str(path) not in result.stderr] == []


@pytest.mark.parametrize(
    "option, value, complaint",
    [
        ("--region", "mars", "choose from ar, au"),
        ("--min-width", "wide", "wide"),
        ("--provider", "abacus", "provider 'abacus' is not available"),
        ("--detector", "absent.onnx", "absent.onnx: No such file"),
        ("--recogniser", NEAR, "not a usable ONNX model"),
    ],
)
def test_a_wrong_option_is_explained(option, value, complaint):
    assert complaint in vigil("read", NEAR, option, value, status=2).stderr


def test_draw_marks_plates_and_overwrites_no_picture(tmp_path):
    shutil.copy(NEAR, tmp_path)
    vigil("read", tmp_path / "near.jpg", NEAR, "--draw", tmp_path)
    assert (tmp_path / "near.jpg").read_bytes() == NEAR.read_bytes()
    for name in "near.plates.jpg", "near.plates-2.jpg":
        above_plate = Image.open(tmp_path / name).crop((830, 430, 980, 475)).getdata()
        assert sum(green > 200 and red < 120 for red, green, _ in above_plate) > 1000


def test_score_counts_each_kind_of_mistake(tmp_path):
    shutil.copytree(STILLS, tmp_path, dirs_exist_ok=True)
    (tmp_path / "far.jpg").rename(tmp_path / "<b>.jpg")
    labels = [
        {"file": "near.jpg", "plates": [{"text": "kt58 rxv"}]},
        {"file": "two.jpg", "plates": [{"text": "XX11XXX"}, {"text": "BD73YPS"}]},
        {"file": "empty.jpg", "plates": [{"text": "AB12CDE", "box": [10, 300, 90, 20]}]},
        {"file": "<b>.jpg", "plates": []},
    ]
    (tmp_path / "labels.jsonl").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, labels)))
    result = score(tmp_path, tmp_path / "sheet.html")
    assert [result[key] for key in ("right", "wrong", "missed", "others")] == [2, 1, 1, 1]
    assert sum(band["readings"] for band in result["calibration"]) == 3
    sheet = (tmp_path / "sheet.html").read_text()
    assert sheet.count("data:image/jpeg") == 3 and "&lt;b&gt;.jpg" in sheet


def test_score_reads_crops(tmp_path):
    Image.open(NEAR).crop((833, 475, 976, 513)).save(tmp_path / "crop.jpg")
    (tmp_path / "labels.jsonl").write_text('{"file": "crop.jpg", "text": "KT58RXV"}\n')
    assert "right           1  100.0%" in vigil("score", tmp_path, cwd=tmp_path).stdout
    assert (tmp_path / "vigil-mistakes.html").exists()


def test_score_names_a_bad_line(tmp_path):
    (tmp_path / "labels.jsonl").write_text('\n{"file": "a.jpg", "plates": [{"box": [1, 2]}]}\n')
    assert "labels.jsonl:2: `box` must be" in vigil("score", tmp_path, status=1).stderr


def test_real_photos(tmp_path):
    result = score(shared("scenes/openalpr-us"), tmp_path / "sheet.html")
    assert result["right"] >= 104 and result["others"] <= 15


def test_a_plate_beside_the_edge_is_doubted(tmp_path):
    x, _, width, _ = read(NEAR)[0]["plates"][0]["box"]
    for name, room in ("beside", 0.055), ("clear", 0.3):
        right = round(x + width * (1 + room))
        Image.open(NEAR).crop((0, 0, right, 720)).save(tmp_path / f"{name}.jpg", quality=95)
    beside, clear = (result["plates"][0] for result in read(tmp_path))
    assert beside["text"] == clear["text"] == "KT58RXV"
    assert beside["confidence"] <= 0.7 < clear["confidence"]
