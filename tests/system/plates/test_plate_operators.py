"""The plugin's operators and functions in a pipeline, with our models and users' own."""

import json

import pytest
import tiny_onnx
from driver import TESTDATA, json_lines, need_plugin, shared, vigil
from PIL import Image

TWO = TESTDATA / "stills/two.jpg"  # 1280x720: HN24WFA on the left, BD73YPS on the right
LEFT_HALF = [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]
YOLO_INPUT = [1, 3, 320, 320]  # so the frame is a quarter of its size, 70 rows down


@pytest.fixture
def run(tmp_path):
    need_plugin("plates")

    def run_stages(source=TWO, status=0, **stages):
        stages = {"camera": {"source": source}, **stages, "print": {"format": "json"}}
        (tmp_path / "job.yaml").write_text(json.dumps({"stages": stages}, default=str))
        result = vigil("run", tmp_path / "job.yaml", status=status)
        return result.stderr if status else json_lines(result.stdout)

    return run_stages


def column(rows, name):
    return [row[name] for row in rows]


def test_a_frame_with_no_plate_gives_one_tuple(run):
    rows = run(TESTDATA / "stills/empty.jpg", find_plates={}, read_plate={})
    assert [(row["box"], row["plate"]) for row in rows] == [(None, None)]


@pytest.mark.parametrize(
    "limit, wanted",
    [
        ({"zones": {"zones": {"left": LEFT_HALF}}}, "HN24WFA"),
        ({"zones": {"masks": {"left": LEFT_HALF}}}, "BD73YPS"),
        ({"map": {"fields": {"look_box box": "box_make(800, 450, 200, 90)"}}}, "BD73YPS"),
    ],
)
def test_looks_only_where_told(run, limit, wanted):
    assert column(run(**limit, find_plates={}, read_plate={}), "plate") == [wanted]


def test_functions_read_a_frame(run):
    fields = {"best text": "read_plate(frame, 'gb')", "every text": "read_plates(frame)"}
    (row,) = run(map={"fields": fields})
    assert sorted(json.loads(row["every"])) == ["BD73YPS", "HN24WFA"]
    assert row["best"] == json.loads(row["every"])[0]


def test_fast_alprs_own_models(run):
    rows = run(
        shared("scenes/openalpr-us/0b86cecf-67d1-4fc0-87c9-b36b0ee228bb.jpg"),
        find_plates={"model": shared("peers/yolo_v9_t_384_plates.onnx")},
        read_plate={"model": shared("peers/cct_xs_v2_global.onnx")},
    )
    assert column(rows, "plate") == ["YG9X2G"]


def anchors():
    """One object seen twice, another of a second class, and many empty anchors."""
    seen = [[120, 180, 40, 20, 0.9, 0], [121, 180, 40, 20, 0.8, 0], [20, 90, 20, 20, 0.1, 0.6]]
    return list(zip(*seen, *[[0] * 6] * 17, strict=True))


@pytest.mark.parametrize(
    "shape, rows",
    [
        ([1, 6, 20], anchors()),
        ([1, 3, 6], [[100, 170, 140, 190, 0.9, 0], [10, 80, 30, 100, 0.6, 1], [0] * 6]),
        ([2, 7], [[0, 100, 170, 140, 190, 0, 0.9], [0, 10, 80, 30, 100, 1, 0.6]]),
    ],
)
def test_yolo_layouts(run, tmp_path, shape, rows):
    names = "{0: 'person', 1: 'parcel'}"
    model = tiny_onnx.constant(tmp_path / "yolo.onnx", YOLO_INPUT, shape, rows, names=names)
    things = run(run_model={"model": model})
    assert [(thing["label"], thing["score"], thing["box"]) for thing in things] == [
        ("person", 0.9, [400, 400, 160, 80]),
        ("parcel", 0.6, [40, 40, 80, 80]),
    ]
    plates = run(find_plates={"model": model, "threshold": 0.7})
    assert column(plates, "box") == [[400, 400, 160, 80]]


def test_a_classifier_gets_rgb_and_names_its_class(run, tmp_path):
    Image.new("RGB", (64, 48), (20, 40, 204)).save(tmp_path / "blue.jpg", quality=95)
    labels = tmp_path / "labels.txt"
    labels.write_text("\ufeffred\r\ngreen\r\nblue\r\n\r\n")
    options = {"model": tiny_onnx.mean_colour(tmp_path / "colour.onnx"), "labels": labels}
    (row,) = run(tmp_path / "blue.jpg", run_model=options)
    assert (row["label"], row["box"]) == ("blue", [0, 0, 64, 48])
    assert row["score"] == pytest.approx(0.8, abs=0.02)
    (row,) = run(tmp_path / "blue.jpg", run_model=options | {"scaling": "signed"})
    assert row["score"] == pytest.approx(0.66, abs=0.02)  # the softmax of -0.84, -0.69 and 0.6
    labels.write_text("Colours\nred\ngreen\nblue\n")
    assert "4 names, but the model has 3 classes" in run(status=2, run_model=options)


def one_hot(text, alphabet):
    return [[float(mark == other) for other in alphabet] for mark in text]


def test_a_slot_recogniser_keeps_doubled_characters(run, tmp_path):
    rows = one_hot("AA11__", "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_")
    takes = ["N", 64, 128, 3]
    model = tiny_onnx.constant(tmp_path / "slots.onnx", takes, [1, 6, 37], rows, tiny_onnx.UINT8)
    assert column(run(find_plates={}, read_plate={"model": model}), "plate") == ["AA11"] * 2
    assert "so it is not" in run(status=2, find_plates={"model": model}, read_plate={})


def test_a_pp_ocr_recogniser_and_its_dictionary(run, tmp_path):
    rows = one_hot("京aa_a-7 7", "_京a7- ")
    model = tiny_onnx.constant(tmp_path / "ppocr.onnx", ["N", 3, 48, "W"], [1, 9, 6], rows)
    (tmp_path / "keys.txt").write_text("京\na\n7\n-\n")
    options = {"model": model, "dictionary": tmp_path / "keys.txt"}
    assert column(run(find_plates={}, read_plate=options), "plate") == ["AA77"] * 2
    assert "`dictionary`" in run(status=2, find_plates={}, read_plate={"model": model})
