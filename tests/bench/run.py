"""Runs benchmark suites, each row beside its reference, and prints Markdown tables.

A suite is a module in suites/ with a docstring and `rows() -> Iterator[Row]`. One that sets
`LONG = True` runs only when named.
"""

import argparse
import importlib
import sys
from pathlib import Path

from measure import CACHE

VERDICTS = {True: "met", False: "MISSED", None: ""}


def main() -> int:
    known = sorted(path.stem for path in (Path(__file__).parent / "suites").glob("[a-z]*.py"))
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(known))
    chosen = parser.parse_args().suites
    if unknown := set(chosen) - set(known):
        parser.error(f"no suite {', '.join(unknown)}; there are {', '.join(known)}")

    CACHE.mkdir(parents=True, exist_ok=True)
    missed = False
    for name in chosen or known:
        suite = importlib.import_module(f"suites.{name}")
        if getattr(suite, "LONG", False) and not chosen:
            continue
        print(f"\n## {name}\n\n| Work | Vigil | Reference | Target | |\n|---|---|---|---|---|")
        for row in suite.rows():
            cells = row.work, row.measured, row.reference, row.target, VERDICTS[row.met]
            print(f"| {' | '.join(cells)} |", flush=True)
            missed |= row.met is False
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
