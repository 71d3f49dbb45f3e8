"""SQL conditions, for one tuple."""

from collections.abc import Iterator

from measure import BUILD, Row, cost

CONDITIONS = [
    "motion > 0.1 and motion < 0.9 and camera = 'gate'",
    "time > '2027-01-02 03:04'",
    "box_area(box) > 900",
    "time_between(time, '22:00', '6:00', 'Europe/Paris')",
]


def rows() -> Iterator[Row]:
    program = BUILD / "tests" / "bench" / "programs" / "sql" / "bench_expressions"
    floor, *times = cost([program, "floor", *CONDITIONS], repeat=3).stdout.split()
    for condition, nanoseconds in zip(CONDITIONS, times, strict=True):
        yield Row(f"`{condition}`", f"{nanoseconds} ns", f"{floor} ns for SQLite's `SELECT 1`")
