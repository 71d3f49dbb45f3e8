"""`vigil match`, and lists under a running pipeline."""

import json
import subprocess

import pytest
from driver import Running, json_lines, vigil, wait_for

PERMITS = """Permits
Plate;Owner;Valid until
KT58 RXV;Zoë;31.12.2026
HN24*;Fleet;
AB12 CDE (van);Bo;
"""


@pytest.fixture
def permits(tmp_path):
    path = tmp_path / "permits.csv"
    path.write_text(PERMITS)
    return path


def test_match_explains_a_match_and_how_the_file_was_read(permits):
    result = vigil("match", "кт58", "rxv", "--watchlist", permits, "--at", "2026-12-31 23:00")
    assert "2 entries; semicolons, header on line 2, plates in 'Plate'" in result.stdout
    assert "KT58RXV matches 'KT58 RXV' on line 3: exact" in result.stdout
    assert "note: Zoë" in result.stdout and "Valid until: 2026-12-31" in result.stdout
    assert f"{permits}:5: 'AB12 CDE (van)' is not a plate" in result.stderr


@pytest.mark.parametrize(
    ("plate", "options", "reason"),
    [
        ("KT58RXV", ["--time-zone", "Asia/Tokyo", "--at", "2026-12-31 23:00Z"], "is not valid"),
        ("KT58RXY", [], "differs by one character"),
        ("KT58RX", [], "differs by one character"),
        ("KT5BRXY:0.98 KT58RXV:0.01", [], "under this list's bar of 0.05"),
        ("KT5BRXV:0.6 KT58RXV:0.4", ["--exact"], "needs a likely best reading"),
    ],
)
def test_match_explains_a_miss(permits, plate, options, reason):
    arguments = "match", plate, "--watchlist", permits, "--json", "--at", "2026-01-01", *options
    (report,) = json_lines(vigil(*arguments).stdout)
    assert report["matches"] == []
    assert [(miss["line"], reason in miss["reason"]) for miss in report["misses"]] == [(3, True)]


def test_match_goes_on_after_a_bad_file(permits, tmp_path):
    missing = tmp_path / "missing.csv"
    result = vigil("match", "HN24WFA", "--watchlist", missing, "--watchlist", permits, status=1)
    assert f"{missing}: No such file" in result.stderr
    assert "on line 4: pattern" in result.stdout


def test_match_takes_a_files_format(tmp_path):
    extract = tmp_path / "extract.txt"
    extract.write_text("01KT58RXV 03/04/2027\n02HN24WFA 03/04/2027\n")
    columns = "--fixed", "kind=1-2", "--fixed", "plate=3-10", "--fixed", "until=11-20"
    arguments = "match", "KT58RXV", "--watchlist", extract, *columns, "--at", "2027-03-20"
    assert "could come first" in vigil(*arguments, status=1).stderr
    assert "does not match" in vigil(*arguments, "--month-first").stdout
    assert "on line 1: exact" in vigil(*arguments, "--day-first").stdout
    assert "does not match" in vigil(*arguments, "--day-first", "--only", "kind=02").stdout


def test_match_refuses_wrong_usage(permits):
    assert "--watchlist" in vigil("match", "KT58RXV", status=2).stderr
    assert "is not a plate" in vigil("match", "?", "--watchlist", permits, status=2).stderr


def typed_sightings(folder, lists):
    """A config whose sightings are typed in, and whose alerts are printed."""
    stages = {
        "jsonl": {"fields": {"plate": "text", "visit": "text"}},
        "watchlist": {"lists": lists},
        "print": {"format": "json"},
    }
    config = folder / "config.yaml"
    config.write_text(json.dumps({"stages": stages}))
    return config


def test_a_list_reloads_while_plates_flow(tmp_path):
    wanted = tmp_path / "wanted.csv"
    wanted.write_text("AB12CD\n")
    with Running("run", typed_sightings(tmp_path, "wanted.csv"), stdin=subprocess.PIPE) as run:

        def see(*plates):
            count = len(run.out)
            for plate in plates:
                print(json.dumps({"plate": plate, "visit": str(count)}), file=run.process.stdin)
            run.process.stdin.flush()
            wait_for(lambda: len(run.out) > count)

        see("EF34GH", "AB12CD")
        wanted.write_text("EF34GH\n")
        wait_for(lambda: run.said("reloaded: 1 entry"))
        see("AB12CD", "EF34GH")
        wanted.write_text("")
        wait_for(lambda: run.said("suddenly empty"))
        see("AB12CD", "EF34GH")
        assert run.stop() == 0
    assert [alert["plate"] for alert in run.events()] == ["AB12CD", "EF34GH", "EF34GH"]


def test_the_first_car_meets_the_list_as_it_is_by_then(tmp_path):
    wanted = tmp_path / "wanted.csv"
    wanted.write_text("AB12CD\nEF34GH\nN/A\n")
    with Running("run", typed_sightings(tmp_path, "wanted.csv"), stdin=subprocess.PIPE) as run:
        wait_for(lambda: run.said("'N/A'"))
        wanted.write_text("KT58RXV\nEF34GH\n")
        wait_for(lambda: run.said("reloaded"))
        run.process.stdin.write('{"plate": "AB12CD"}\n{"plate": "KT58RXV"}\n')
        run.process.stdin.close()
        run.process.wait()
    assert [alert["plate"] for alert in run.events()] == ["KT58RXV"]


def test_a_lists_options_may_be_spelled_as_a_stages_may(tmp_path):
    (tmp_path / "wanted.csv").write_text("AB12CD\n")
    config = typed_sightings(tmp_path, {"File": "wanted.csv", "cool-down": "1h"})
    visits = "".join(json.dumps({"plate": "AB12CD", "visit": visit}) + "\n" for visit in "ab")
    assert len(json_lines(vigil("run", config, input=visits).stdout)) == 1
