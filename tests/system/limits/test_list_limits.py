"""The limits of watchlists and label files."""

import json

from capped import MIB, capped, refused, sparse
from driver import need_plugin


def matching(path, plate="AB12CDE"):
    return "match", plate, "--watchlist", path, "--json"


def test_size(tmp_path):
    refused("limit of 1", *matching(sparse(tmp_path / "list.csv", 1024 * MIB + 1)), status=1)


def test_columns(tmp_path):
    path = tmp_path / "list.csv"
    path.write_text("plate" + ",x" * 255 + "\nAB12CDE" + ",x" * 255)
    assert json.loads(capped(*matching(path)).stdout)["matches"]
    path.write_text(",".join(f"AB{n}X" for n in range(100_000)))
    refused("256", *matching(path), status=1)


def test_patterns(tmp_path):
    path = tmp_path / "list.csv"
    path.write_text("".join(f"A{n}B*\n" for n in range(10_000)))
    assert json.loads(capped(*matching(path, "A9999BC")).stdout)["matches"]
    path.write_text(path.read_text() + "C1*\n")
    refused("10000", *matching(path), status=1)


def test_a_pattern_that_backtracks_costs_no_other_entry(tmp_path):
    path = tmp_path / "list.csv"
    path.write_text("plate\n/^((A*)*)*((A*)*)*\\d$/\n*A*A*A*A*A*A*A*1\nAAAAAAAAA1B\n")
    assert len(json.loads(capped(*matching(path, "AAAAAAAAA1B")).stdout)["matches"]) == 1


def test_labels(tmp_path):
    need_plugin("plates")
    sparse(tmp_path / "labels.jsonl", 256 * MIB + 1)
    refused("limit of 256", "score", tmp_path, status=1, memory=200 * MIB)
