"""A thousand alerts to a webhook, through outages of the receiver and twenty `kill -9`."""

import json
import random
import signal
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from measure import ROOT, Row

sys.path += [str(ROOT / "tests" / "system"), str(ROOT / "tests" / "system" / "alerts")]
from alert_rig import HANG, Receiver, Rig  # noqa: E402

LONG = True
ALERTS = 1000
KILLS = 20


def survive_kills(rig: Rig, receiver: Receiver, webhook: dict) -> list[dict]:
    """The alerts that were printed, each of which is owed. No printed sighting is fed again."""
    chance = random.Random(1)
    printed: list[dict] = []
    for kill in range(1, KILLS + 1):
        with rig.start(webhook=webhook) as run:
            first = len(printed)
            rig.see(run, f"AB{first}")
            # Each run is killed while sightings still arrive, under a receiver that comes and goes.
            for number in range(first + 1, ALERTS * kill // (KILLS + 1)):
                if number % 10 == 0:
                    receiver.status = chance.choice([200, 200, 200, 503, 500, HANG])
                time.sleep(chance.uniform(0, 0.06))
                run.process.stdin.write(rig.lines([f"AB{number}"]))
                run.process.stdin.flush()
            time.sleep(chance.uniform(0, 0.003))
            run.stop(signal.SIGKILL)
        printed += run.events()
    receiver.status = 200
    rest = [f"AB{number}" for number in range(len(printed), ALERTS)]
    last = rig.run(rest, webhook={**webhook, "linger": 60})
    return printed + [json.loads(line) for line in last.stdout.splitlines()]


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, Receiver() as receiver:
        webhook = {"url": receiver.url, "outbox": "outbox", "timeout": 0.5}
        printed = survive_kills(Rig(Path(folder)), receiver, webhook)
    taken = receiver.taken()
    ids = defaultdict(set)
    for request in receiver.requests:
        ids[request.event["plate"]].add(request.headers["webhook-id"])
    failed = len(receiver.requests) - len(taken)
    lost = len({alert["plate"] for alert in printed} - set(taken))
    renamed = sum(ids[alert["plate"]] - {alert["id"]} != set() for alert in printed)
    firsts = [int(plate[2:]) for plate in dict.fromkeys(taken)]
    late = sum(a > b for a, b in zip(firsts, firsts[1:], strict=False))
    work = f"Lost, of {len(printed)} through {KILLS} kills and {failed} failed attempts"
    yield Row(work, str(lost), "", "0", lost == 0)
    work = f"Under a second id, with {len(taken) - len(firsts)} delivered twice"
    yield Row(work, str(renamed), "", "0", renamed == 0)
    yield Row("Out of order", str(late), "", "0", late == 0)
