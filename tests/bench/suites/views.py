"""The usual sequences of views of one 1080p frame, as a JPEG and as decoded video."""

from collections.abc import Iterator

from measure import BUILD, CACHE, ROOT, Row, cost


def rows() -> Iterator[Row]:
    frame = CACHE / "frame-1080.jpg"
    clip = ROOT / "testdata/traffic.mp4"
    scale = "scale=1920:1080,noise=alls=8"  # with a sensor's noise, as large as a camera's JPEG
    cost(["ffmpeg", "-y", "-i", clip, "-frames", "1", "-vf", scale, "-q", "5", frame])
    lines = cost([BUILD / "tests/bench/programs/image/bench_views", frame]).stdout.splitlines()
    size = f"a JPEG of {frame.stat().st_size // 1000} kB"
    for work, milliseconds in (line.split("\t") for line in lines):
        yield Row(work, f"{float(milliseconds):.2f} ms", size if "JPEG" in work else "")
