"""The main job on whole clips."""

import subprocess

import pytest
from driver import TESTDATA, json_lines, need_plugin, shared, vigil


@pytest.fixture(autouse=True)
def plates():
    need_plugin("plates")


def plates_of(events, kind):
    return [event["plate"] for event in events if event["event"] == kind]


@pytest.mark.parametrize(
    "name",
    [
        "toll-gate-vietnam.mp4",
        "street-spain.mp4",
        "following-car-uk.mp4",
        "quiet-people-indoor.mp4",
        "quiet-driveway-trees.avi",
    ],
)
def test_each_plate_in_real_footage_alerts_once(name, tmp_path):
    labels = json_lines(shared("video/labels.jsonl").read_text())
    expected = {clip["file"]: [plate["text"] for plate in clip["plates"]] for clip in labels}
    wanted = tmp_path / "wanted.txt"
    wanted.write_text("\n".join(sum(expected.values(), [])))
    result = vigil("watch", shared(f"video/{name}"), "--watchlist", wanted, "--json")
    events = json_lines(result.stdout)
    assert plates_of(events, "alert") == expected[name]
    assert set(plates_of(events, "visit")) >= set(expected[name])
    assert expected[name] or not events


@pytest.fixture(scope="module")
def mjpeg(tmp_path_factory):
    """The part of the bundled clip in which two cars are in view at once."""
    path = tmp_path_factory.mktemp("clips") / "two.avi"
    cut = ["-ss", "10", "-t", "5.5", "-i", TESTDATA / "traffic.mp4"]
    subprocess.run(["ffmpeg", "-v", "error", *cut, "-c:v", "mjpeg", "-q:v", "4", path], check=True)
    return path


def test_results_are_the_same_on_any_number_of_threads(mjpeg):
    outputs = {vigil("watch", mjpeg, "--json", "--threads", n).stdout for n in (1, 2, 8)}
    assert len(outputs) == 1
    assert plates_of(json_lines(outputs.pop()), "visit") == ["BD73YPS", "HN24WFA"]


def test_a_zone_keeps_one_lane_and_names_the_direction(mjpeg, tmp_path):
    zones = tmp_path / "zones.yaml"
    zones.write_text(
        "gate:\n"
        "  zones: {left: [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]}\n"
        "  directions: {arriving: down, leaving: up}\n"
    )
    visits = json_lines(vigil("watch", f"gate={mjpeg}", "--zones", zones, "--json").stdout)
    found = [(visit["plate"], visit["zone"], visit["direction"]) for visit in visits]
    assert found == [("HN24WFA", "left", "arriving")]


def test_an_empty_zones_file_is_pointed_out(tmp_path):
    zones = tmp_path / "zones.yaml"
    zones.touch()
    result = vigil("watch", TESTDATA / "stills" / "empty.jpg", "--zones", zones)
    assert "zones.yaml: the file is empty" in result.stderr


@pytest.mark.parametrize("options", [[], ["--web", 0]])
def test_a_mistyped_zones_file_does_not_lift_the_masks(tmp_path, options):
    watch = "watch", TESTDATA / "stills" / "near.jpg", "--zones", tmp_path / "zones.yaml"
    result = vigil(*watch, *options, status=2)
    assert "no such zones file" in result.stderr and not result.stdout
    (tmp_path / "zones.yaml").write_text("{}")
    assert "visit" in vigil(*watch).stdout
