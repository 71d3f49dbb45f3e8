import re

import pytest
from driver import ROOT, need_plugin, vigil


@pytest.mark.parametrize("page", ["operators", "functions"])
def test_the_reference_pages_are_what_the_tables_say(page):
    for plugin in ROOT.glob("plugins/*/meson.build"):
        need_plugin(plugin.parent.name)
    cure = f"run: build/vigil inspect --markdown {page} > docs/{page}.md"
    written = (ROOT / "docs" / f"{page}.md").read_text()
    assert vigil("inspect", "--markdown", page).stdout == written, cure


def test_every_option_field_and_output_is_explained():
    page = vigil("inspect", "--markdown", "operators").stdout
    assert re.findall(r"^.*\| (?: |\(.*)\|$", page, re.MULTILINE) == []


def test_the_overview_lists_operators_and_functions():
    names = re.findall(r"^  (\w+) ", vigil("inspect").stdout, re.MULTILINE)
    assert {"exif", "filter", "blob_length"} <= set(names)


def test_one_entry_shows_options_fields_and_arguments():
    operator = vigil("inspect", "EXIF").stdout
    assert re.search(r"input +text +frame ", operator)
    assert re.search(r"latitude +double ", operator)
    assert re.search(r"blob_length\(\w+ blob\) -> int", vigil("inspect", "blob_length").stdout)


def test_a_dash_stands_for_an_underscore():
    assert vigil("inspect", "save-images").stdout == vigil("inspect", "save_images").stdout


def test_a_mistyped_name_gets_a_suggestion():
    assert "'exif'" in vigil("inspect", "exiff", status=2).stderr
