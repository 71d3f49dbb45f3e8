"""`vigil read` on real photos, beside fast-alpr's models run by the same C."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import CACHE, ROOT, SHARED, VIGIL, Row, cost, in_turns

PEER_DETECTOR = SHARED / "peers/yolo_v9_t_384_plates.onnx"
PEER_RECOGNISER = SHARED / "peers/cct_xs_v2_global.onnx"
# fast-alpr reports every reading, however doubtful.
PEER: list[str | Path] = [
    "--detector",
    PEER_DETECTOR,
    "--recogniser",
    PEER_RECOGNISER,
    "--min-confidence",
    "0",
]
PHOTOS = SHARED / "scenes/openalpr-us"


def score(folder: Path, *options: str | Path) -> dict:
    sheet = CACHE / "mistakes.html"
    return json.loads(cost([VIGIL, "score", folder, "--json", "--sheet", sheet, *options]).stdout)


def rows() -> Iterator[Row]:
    start = cost([VIGIL, "read", ROOT / "testdata/stills/near.jpg"], repeat=5).wall * 1000
    yield Row("Start to first result, one photo", f"{start:.0f} ms", "", "under 100", start < 100)
    if not PHOTOS.exists():
        print("reading: ../shared/data is absent, so the other rows are skipped", file=sys.stderr)
        return
    count = len(list(PHOTOS.glob("*.jpg")))
    read: list[str | Path] = [VIGIL, "read", "--threads", "1", PHOTOS]
    ours, peers = (run.cpu * 1000 / count for run in in_turns([read, [*read, *PEER]], 5))
    yield Row(
        "CPU a photo, with start-up and decoding",
        f"{ours:.1f} ms ({ours / peers:.2f} of the peer)",
        f"{peers:.1f} ms",
        "a quarter, and 8 ms",
        ours <= min(peers / 4, 8),
    )
    result, peer = score(PHOTOS), score(PHOTOS, *PEER)
    shown = [f"{r['right']} ({r['strict']} strictly), {r['others']} others" for r in (result, peer)]
    met = result["right"] >= 104 and result["others"] <= 15
    yield Row(f"Right, of those {count}", shown[0], shown[1], "104, at most 15 others", met)
