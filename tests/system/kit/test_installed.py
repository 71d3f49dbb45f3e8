"""The tutorials, followed from an empty folder against an installed copy."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from driver import BUILD, CC, PATIENCE, ROOT, SANITIZED, json_lines, vigil


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The variables that a user sets after installing under a prefix of their own."""
    if SANITIZED:
        pytest.skip("a user's programs are not built with the sanitizers")
    root = tmp_path_factory.mktemp("installed")
    install = ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", root]
    subprocess.run(install, check=True)
    description = next(root.rglob("vigil.pc"))
    return {
        "PATH": f"{next(root.rglob('bin/vigil')).parent}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": str(description.parent),
    }


def shell(script, folder, installed):
    result = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | installed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE,
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


@pytest.mark.parametrize("page", ["plugins", "replay"])
def test_a_tutorial_works_and_prints_what_it_shows(page, tmp_path, installed):
    """Runs the `sh` blocks in one shell. Each `text` block is in the output; `...` is anything."""
    text = (ROOT / "docs" / f"{page}.md").read_text()
    commands = re.findall(r"^```sh\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    shown = re.findall(r"^```text\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert commands and shown
    output = shell("".join(commands), tmp_path, installed)
    for block in shown:
        assert re.search(".*".join(map(re.escape, block.split("..."))), output), output


def test_a_program_embeds_vigil(tmp_path, installed):
    script = f"""
        {CC} -std=c23 -Wall -Werror '{Path(__file__).parent}/embed.c' \\
            $(pkg-config --cflags --libs vigil)
        LD_LIBRARY_PATH=$(pkg-config --variable libdir vigil) ./a.out
    """
    results = json_lines(shell(script, tmp_path, installed))
    assert [(line["lane"], line["brightness"]) for line in results] == [(2, 120), (2, 180)]


@pytest.mark.parametrize("name", ["../out", "my plugin", "9lives", "", "a\n", "filter", "test"])
def test_an_unfit_name_writes_nothing(tmp_path, name):
    (tmp_path / "here").mkdir()
    vigil("new", "plugin", name, cwd=tmp_path / "here", status=2)
    assert list(tmp_path.rglob("*")) == [tmp_path / "here"]


def test_a_dash_in_the_name_is_an_underscore_in_the_operator(tmp_path):
    assert "vigil run low_light.yaml" in vigil("new", "plugin", "low-light", cwd=tmp_path).stdout
    assert '.name = "low_light"' in (tmp_path / "low-light" / "low_light.c").read_text()


def test_a_folder_that_exists_is_left_alone(tmp_path):
    (tmp_path / "dusk").mkdir()
    assert "already exists" in vigil("new", "plugin", "dusk", cwd=tmp_path, status=2).stderr
    assert list((tmp_path / "dusk").iterdir()) == []
