"""`vigil run`, `vigil check` and the help."""

import re
import signal
import subprocess

import pytest
from driver import CONFIGS, ROOT, Running, json_lines, need_plugin, vigil, wait_for

CONFIG = """
stages:
  jsonl:
    fields: {n: int}
  large:
    operator: filter
    where: n > ${least}
  print:
    format: json
    fields: [n]
"""


def write(tmp_path, text=CONFIG):
    config = tmp_path / "numbers.yaml"
    config.write_text(text)
    return config


def test_a_run_explains_and_counts_its_discards(tmp_path):
    typed = '{"n": 1}\n{"n": 5}\n'
    result = vigil("run", write(tmp_path), "--set", "least=2", "--explain", input=typed)
    assert json_lines(result.stdout) == [{"n": 5}]
    assert re.search(r"discarded by large: .*n = 1", result.stderr)
    assert re.search(r"large +2 +1 +1 +- ", result.stderr)


def test_check_finds_a_wrong_field_with_its_line(tmp_path):
    config = write(tmp_path, CONFIG.replace("n >", "speed >"))
    message = vigil("check", config, "--set", "least=2", status=2).stderr
    assert "numbers.yaml:7: large: " in message and "speed" in message


def test_check_draws_the_graph_and_warns_of_an_unused_setting(tmp_path):
    result = vigil("check", write(tmp_path), "--set", "least=2", "--set", "most=3", "--graph")
    assert re.search(r'"jsonl" -> "large" \[label=".* n: int', result.stdout)
    assert "has no ${most}" in result.stderr


@pytest.mark.parametrize("config", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.name)
def test_a_config_can_be_checked_but_not_run_without_its_settings(config):
    need_plugin("plates")
    if "has no value" in vigil("check", config).stderr:
        assert "has no value; give it one" in vigil("run", config, status=2).stderr


def test_sighup_takes_a_good_config_and_keeps_the_old_over_a_bad_one(tmp_path):
    config = write(tmp_path, CONFIG.replace("${least}", "0"))
    with Running("run", config, stdin=subprocess.PIPE) as running:

        def send(*numbers):
            running.process.stdin.write("".join(f'{{"n": {n}}}\n' for n in numbers))
            running.process.stdin.flush()
            wait_for(lambda: {"n": numbers[-1]} in running.events())

        def reload(least, answer):
            write(tmp_path, CONFIG.replace("${least}", least))
            running.process.send_signal(signal.SIGHUP)
            wait_for(lambda: running.said(answer))

        send(1)
        reload("10", "reloaded")
        send(2, 11)
        reload("((", "keeping the old config")
        send(3, 12)
        assert running.stop() == 0
        assert running.events() == [{"n": 1}, {"n": 11}, {"n": 12}]


def test_every_command_has_help_with_examples():
    commands = re.findall(r"^  (\w+) +[A-Z][a-z]", vigil("--help").stdout, re.MULTILINE)
    assert {"watch", "read", "run", "check", "inspect"} <= set(commands)
    for command in commands:
        assert f"Examples:\n  vigil {command}" in vigil(command, "--help").stdout
    assert "no command 'wach'" in vigil("wach", status=2).stderr


def test_layers_point_one_way():
    layers = ["core", "image", "sql", "archive", "engine"]
    sources = [
        path
        for top in ("pipeline", "operators", "plugins")
        for path in (ROOT / top).rglob("*.[ch]")
    ]
    assert len(sources) > 100
    for source in sources:
        top, folder = source.relative_to(ROOT).parts[:2]
        allowed = (
            layers[: layers.index(folder) + 1] if top == "pipeline" and folder in layers else []
        )
        for included in re.findall(r'#include "([^"]+)"', source.read_text()):
            first = included.split("/")[0]
            assert first != "..", f"{source} reaches out of its folder for {included}"
            assert first not in layers or first in allowed, f"{source} includes {included}"
