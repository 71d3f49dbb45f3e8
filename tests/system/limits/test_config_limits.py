"""The limits of configs and zones files, at their edges and just past them."""

import json
import math

import pytest
from capped import MIB, capped, config, refused, sparse


def routes(count):
    return {"jsonl": {}, "route": {"routes": {f"r{n}": "1" for n in range(count - 1)}}}


def fields(count):
    return {"jsonl": {"fields": {f"f{n}": "int" for n in range(count - 5)}}}


def polygon(count):
    turns = (2 * math.pi * n / count for n in range(count))
    return [[round(0.5 + math.cos(a) / 2, 4), round(0.5 + math.sin(a) / 2, 4)] for a in turns]


def points(count):
    return {"jsonl": {}, "zones": {"zones": {"round": polygon(count)}}}


def shapes(kind, shape):
    return lambda count: {"jsonl": {}, "zones": {kind: {f"s{n}": shape for n in range(count)}}}


def table_name(length):
    return {"jsonl": {}, "archive": {"folder": "store", "table": "t" * length}}


@pytest.mark.parametrize(
    ("stages", "limit"),
    [
        (routes, 63),
        (fields, 1000),
        (points, 1000),
        (shapes("zones", polygon(3)), 100),
        (shapes("masks", polygon(3)), 100),
        (shapes("directions", "up"), 100),
        (table_name, 64),
    ],
)
def test_a_count_is_taken_at_its_limit_and_refused_past_it(tmp_path, stages, limit):
    capped("check", config(tmp_path, stages(limit)))
    refused(str(limit), "check", config(tmp_path, stages(limit + 1)))


def test_workers(tmp_path):
    capped("check", config(tmp_path, {"jsonl": {}}, threads=256))
    refused("256", "check", config(tmp_path, {"jsonl": {}}, threads=257))
    refused("256", "run", config(tmp_path, {"jsonl": {}}), "--threads", 257)


def test_stages(tmp_path):
    refused("100000 stages", "check", config(tmp_path, {f"s{n}": None for n in range(100_001)}))


def test_size(tmp_path):
    path = tmp_path / "long.yaml"
    path.write_text("stages: {jsonl: }\n#".ljust(16 * MIB))
    capped("check", path)
    refused("limit of 16", "check", sparse(path, 16 * MIB + 1))
    refused("limit of 16", "check", "/dev/zero")


@pytest.mark.parametrize("depth", [33, 1_000_000])
def test_nesting(tmp_path, depth):
    path = tmp_path / "deep.yaml"
    path.write_text("[" * depth + "]" * depth)
    refused("nested more than 32 deep", "check", path)


def test_anchors_that_multiply(tmp_path):
    path = tmp_path / "many.yaml"
    levels = (f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 20))
    path.write_text("\n".join(["a0: &a0 x", *levels]))
    refused("more than 1000000 values", "check", path)


def test_a_zones_file_of_200_cameras(tmp_path):
    cameras = {f"camera{n}": {"zones": {"drive": polygon(50)}} for n in range(200)}
    (tmp_path / "zones.json").write_text(json.dumps(cameras))
    stages = {"jsonl": {}, "zones": {"file": "zones.json"}, "filter": {"where": "zones notnull"}}
    lines = "".join(f'{{"camera": "{name}"}}\n' for name in cameras)
    printed = capped("run", config(tmp_path, {**stages, "print": {}}), input=lines).stdout
    assert len(printed.splitlines()) == 200
