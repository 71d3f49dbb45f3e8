"""The engine's own cost: five stages that do nothing, beside GStreamer's `identity`."""

from collections.abc import Iterator

from measure import BUILD, Row, cost

COUNT = 2_000_000


def rows() -> Iterator[Row]:
    # Empty buffers are GStreamer's best case, so they are the reference for every size.
    launch = f"fakesrc num-buffers={COUNT} ! {'identity ! ' * 5}fakesink"
    reference = COUNT / cost(["gst-launch-1.0", "-q", *launch.split()], repeat=3).cpu
    for size in ("16", "200kB", "25MB"):
        run = cost([BUILD / "tests/bench/programs/engine/pass-through", str(COUNT), size], repeat=3)
        rate = int(run.stdout) / run.cpu
        yield Row(
            f"Five pass-through stages, blobs of {size}",
            f"{rate / 1e6:.2f} million a second ({rate / reference:.1f} times)",
            f"GStreamer: {reference / 1e6:.2f} million",
            "twice",
            rate >= 2 * reference,
        )
