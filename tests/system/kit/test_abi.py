"""What a plugin that was built long ago, or by someone else, relies on."""

import re
import subprocess
from pathlib import Path

import pytest
from driver import BUILD, CC, ROOT, json_lines, vigil

CURRENT = ROOT / "pipeline" / "include"
FROZEN = Path(__file__).parent / "abi-1.0"
OLD_PLUGIN = (FROZEN / "old_plugin.c").read_text()

# A plugin states the sizes of these, so they may grow at their ends.
GROWING = {
    "VigilPlugin",
    "VigilOperator",
    "VigilOption",
    "VigilFieldSpec",
    "VigilOutputSpec",
    "VigilFunction",
}


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def build_plugin(folder, source, name="old.so", headers=FROZEN):
    folder.mkdir(exist_ok=True)
    output_of(CC, "-shared", "-fPIC", "-I", headers, "-xc", "-", "-o", folder / name, input=source)
    return folder


def code_in(headers):
    text = "".join(path.read_text() for path in sorted((headers / "vigil").glob("*.h")))
    return re.sub(r"/\*.*?\*/|^#.*?(?<!\\)$", "", text, flags=re.DOTALL | re.MULTILINE)


def declarations(headers):
    return re.findall(r"VIGIL_API (?!extern)[^;]*;", code_in(headers))


def exported(library):
    return set(output_of("nm", "-D", "--defined-only", "--format=just-symbols", library).split())


def layout_facts():
    """C expressions for each offset, size and constant in the frozen headers."""
    code = code_in(FROZEN)
    for body, name in re.findall(r"^typedef struct \{(.*?)^\} (\w+);", code, re.S | re.M):
        if name not in GROWING:
            yield f"sizeof({name})"
        body = re.sub(r"\(\*(\w+)\)\([^)]*\)", r"\1", body)
        for member in re.findall(r"(\w+)(?:\[\w+\])?[,;]", body):
            yield f"offsetof({name}, {member})"
            yield f"sizeof((({name} *)0)->{member})"
    for body in re.findall(r"enum \{(.*?)\}", code, re.S):
        yield from re.findall(r"VIGIL_\w+", body)


def test_offsets_sizes_and_constants_have_not_moved(tmp_path):
    facts = list(layout_facts())
    assert {"offsetof(VigilOperator, interrupt)", "sizeof(VigilValue)"} <= set(facts)
    prints = "".join(f'printf("{fact} %ld\\n", (long){fact});\n' for fact in facts)
    source = f"#include <stdio.h>\n#include <vigil/plugin.h>\nint main(void) {{ {prints} }}"

    def layout(headers):
        output_of(CC, "-I", headers, "-xc", "-", "-o", tmp_path / "layout", input=source)
        return output_of(tmp_path / "layout").splitlines()

    assert layout(CURRENT) == layout(FROZEN)


def test_the_first_calls_keep_their_signatures():
    assert len(declarations(FROZEN)) > 100
    names = {re.search(r"vigil_\w+", line)[0] for line in declarations(FROZEN)}
    assert names <= exported(BUILD / "libvigil.so")
    source = "#include <vigil/plugin.h>\n" + "\n".join(declarations(FROZEN))
    output_of(CC, "-I", CURRENT, "-fsyntax-only", "-xc", "-", input=source)


def test_exactly_the_public_calls_are_exported():
    declared = {re.search(r"vigil_\w+", line)[0] for line in declarations(CURRENT)}
    assert exported(BUILD / "libvigil.so") == declared


def test_a_plugin_exports_only_its_tables():
    for plugin in BUILD.glob("plugins/*/*.so"):
        if plugin.stem == plugin.parent.name:
            symbols = {name for name in exported(plugin) if not name.startswith("__odr_asan")}
            cluster = {"vigil_cluster"} if plugin.stem == "nats" else set()
            assert symbols == {"vigil_plugin"} | cluster, plugin


@pytest.mark.parametrize("standard", ["c11", "c23", "c++11", "c++23"])
def test_each_header_compiles_alone(standard):
    compiler = ["c++", "-xc++"] if "++" in standard else [CC, "-xc"]
    strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", "-I", CURRENT]
    output_of(*compiler, f"-std={standard}", *strict, *CURRENT.glob("vigil/*.h"))


def test_a_plugin_built_with_the_first_headers_runs(tmp_path):
    (tmp_path / "sum.yaml").write_text("""
        stages:
          jsonl: {fields: {amount: int}}
          filter: {where: old_odd(amount)}
          old_sum: {step: 10}
          print: {from: [old_sum, old_sum.end], format: json, fields: [sum, final]}
    """)
    lines = "".join(f'{{"amount": {amount}}}\n' for amount in (1, 2, 3))
    folder = build_plugin(tmp_path / "plugins", OLD_PLUGIN)
    result = vigil("run", tmp_path / "sum.yaml", "--plugin-dir", folder, input=lines)
    assert json_lines(result.stdout) == [{"sum": 10}, {"sum": 40}, {"final": 40}]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("VIGIL_ABI,", "{2, 0},", "ABI version 2.0"),
        ("VIGIL_ABI,", "{1, 999},", "ABI version 1.999"),
        ("VIGIL_ABI,", "{1, 0},", "struct sizes"),
        ("VigilPlugin vigil_plugin", "VigilPlugin other", "no symbol `vigil_plugin`"),
        ("vigil_output_select(out, 1)", "(void *)(long)vigil_unheard_of()", "vigil_unheard_of"),
        ('"old_sum"', '"filter"', "'filter' is already taken"),
        ('"old_odd"', '"blob_length"', "blob_length"),
    ],
)
def test_an_unfit_plugin_is_refused_with_file_and_reason(tmp_path, old, new, reason):
    source = "int vigil_unheard_of(void);\n" + OLD_PLUGIN.replace(old, new)
    message = vigil("inspect", "--plugin-dir", build_plugin(tmp_path, source), status=2).stderr
    assert str(tmp_path / "old.so") in message and reason in message


def test_two_plugins_cannot_share_a_name(tmp_path):
    build_plugin(tmp_path, OLD_PLUGIN, "a.so")
    build_plugin(tmp_path, OLD_PLUGIN, "b.so")
    message = vigil("inspect", "--plugin-dir", tmp_path, status=2).stderr
    assert "b.so" in message and "old_sum" in message


def test_plugins_load_from_where_the_user_says_and_nowhere_else(tmp_path, monkeypatch):
    folder = build_plugin(tmp_path / "plugins", OLD_PLUGIN)
    config = "stages: {jsonl: {fields: {amount: int}}, old_sum: }\n"
    (tmp_path / "named.yaml").write_text(config + "plugin_dirs: [plugins]")
    vigil("check", tmp_path / "named.yaml")
    vigil("inspect", "old_sum", cwd=folder, status=2)
    monkeypatch.setenv("VIGIL_PLUGIN_PATH", ":")
    vigil("inspect", "old_sum", cwd=folder, status=2)
    monkeypatch.setenv("VIGIL_PLUGIN_PATH", str(folder))
    assert "step" in vigil("inspect", "old_sum").stdout
