"""The main job on scenes staged from photographs: cars that pass, park, hide and come back."""

import re
import sys

import pytest
from driver import ROOT, TESTDATA, json_lines, need_plugin, shared, vigil
from PIL import Image, ImageChops, ImageDraw, ImageEnhance

sys.path.append(str(ROOT / "tests" / "bench"))
import passes  # noqa: E402

SIZE = 640, 360
STREET = passes.street(SIZE)


@pytest.fixture(scope="module")
def car():
    need_plugin("plates")
    return passes.cars(TESTDATA / "stills", 1)[0]


def watch(frames, folder, fps):
    """The plates of the visits, and how many frames were searched."""
    for number, frame in enumerate(frames):
        frame.save(folder / f"{number:04}.jpg", quality=85)
    result = vigil("watch", folder, "--fps", fps, "--json")
    searched = int(re.search(r"find_plates +(\d+)", result.stderr)[1])
    return [visit["plate"] for visit in json_lines(result.stdout)], searched


def drive(car, start, end, frames):
    """Down the middle of the picture."""
    steps = (start + (end - start) * i / (frames - 1) for i in range(frames))
    return [passes.placed(STREET, car, 0.5, y, 0.13) for y in steps]


def behind_a_lorry(frame, left):
    frame = frame.copy()
    ImageDraw.Draw(frame).rectangle((left, 100, left + 500, 330), (190, 170, 60))
    return frame


def test_a_parked_car_is_one_visit_and_is_left_alone(car, tmp_path):
    arriving = drive(car, 0.2, 0.6, 6)
    parked = arriving[-1]
    noise = [Image.effect_noise(SIZE, 6).convert("RGB") for _ in range(4)]
    noisy = [ImageChops.add(parked, noise[i % 4], offset=-128) for i in range(60)]
    dusk = [ImageEnhance.Brightness(parked).enhance(1 - i / 30) for i in range(20)]
    hidden = [behind_a_lorry(parked, x) for x in [-400, -200, *[60] * 60, 300, 500]]
    resized = [parked.resize((960, 540))] * 10
    frames = [STREET] * 3 + arriving + noisy + dusk + hidden + [parked] * 10 + resized
    plates, searched = watch(frames, tmp_path, fps=5)
    assert plates == [car.text]
    assert searched < len(frames) / 4


def test_a_car_that_comes_twice_is_two_visits(car, tmp_path):
    coming = drive(car, 0.2, 0.6, 5)
    once = [STREET] * 20 + coming + coming[-1:] * 10 + drive(car, 0.6, 1.4, 6)
    assert watch(once * 2, tmp_path, fps=5)[0] == [car.text] * 2


def test_a_pass_of_a_third_of_a_second_is_caught_and_a_glitch_is_not(car, tmp_path):
    passing = drive(car, -0.1, 1.1, 8)
    frames = [STREET] * 26 + passing + [STREET] * 151 + passing[3:4] + [STREET] * 10
    assert watch(frames, tmp_path, fps=25)[0] == [car.text]


def test_one_snapshot_is_enough(car, tmp_path):
    frames = [STREET, STREET, passes.placed(STREET, car, 0.4, 0.6, 0.13), STREET]
    assert watch(frames, tmp_path, fps=0.5)[0] == [car.text]


def test_a_plate_that_stays_half_outside_gives_no_visit(car, tmp_path):
    edging = [passes.placed(STREET, car, 1.1 - i * 0.012, 0.6, 0.2) for i in range(12)]
    assert watch([STREET] * 3 + edging + edging[-1:] * 15, tmp_path, fps=10)[0] == []


def test_real_photos_moved_across_a_street_give_one_visit_each(car, tmp_path):
    fleet = passes.cars(shared("scenes/openalpr-us"), 6)
    conditions = passes.Conditions("day", seconds=0.8, fps=10, far=0.1, near=0.15, size=SIZE)
    plates, _ = watch(passes.traffic(fleet, conditions), tmp_path, fps=10)
    right = {passes.folded(each.text) for each in fleet} & {passes.folded(p or "") for p in plates}
    assert len(plates) == 6
    assert len(right) >= 5
