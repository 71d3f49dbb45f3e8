"""Short ways to fill and ask an archive through the command."""

import random

from driver import json_lines, vigil


def rows(store, *arguments):
    return json_lines(vigil("query", store, *arguments, "--json").stdout)


def column(store, *arguments):
    return [next(iter(row.values())) for row in rows(store, *arguments)]


def change(store, sql, **options):
    return vigil("query", store, "--write", sql, **options)


def cat(store, choice, *options, status=0):
    return vigil("archive", "cat", store, choice, *options, text=False, status=status).stdout


def content_of(name):
    return f"SELECT content FROM files WHERE file GLOB '*/{name}'"


def import_noise(store, folder, sizes, *options):
    """Imports a new file of each name and size into the table `files`; returns their bytes."""
    folder.mkdir(exist_ok=True)
    files = {name: random.Random(name).randbytes(size) for name, size in sizes.items()}
    for name, content in files.items():
        (folder / name).write_bytes(content)
    vigil("archive", "import", store, "files", *(folder / name for name in files), *options)
    return files


def packs(folder):
    return sorted(folder.rglob("*.pack"))


def everything_in(folder):
    return b"".join(path.read_bytes() for path in sorted(folder.rglob("*")) if path.is_file())


def sink_config(path, store, fields, options=""):
    """A pipeline from JSON lines on standard input to the table `t`, and to standard output."""
    path.write_text(
        f"""stages:
          jsonl: {{fields: {{{fields}}}}}
          archive: {{folder: '{store}', table: t, {options}}}
          print: {{from: jsonl, format: json, fields: [id]}}
        """
    )
    return path
