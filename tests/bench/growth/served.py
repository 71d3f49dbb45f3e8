"""The jobs that need a server, which runs on loopback."""

import contextlib
import sys
from typing import Any

from measure import ROOT, VIGIL, cost
from suites.cluster import Site, wait_for

from growth import inputs
from growth.inputs import Command, fresh, run, sightings
from growth.jobs import Job, on_tuples

sys.path += [str(ROOT / "tests/system"), str(ROOT / "tests/system/alerts")]
from alert_rig import Receiver  # noqa: E402
from driver import free_port  # noqa: E402

UNTIL_LINES = (
    'n=$1; shift; : >out; "$@" >out & until [ $(wc -l <out) -ge $n ]; do sleep 1; done; '
    "kill $!; wait"
)


def delivery(url: str) -> dict[str, Any]:
    return {"url": url, "outbox": fresh(), "linger": 120}


def receiving(count: int) -> Command:
    cost(run(jsonl=sightings(count), nats_sink={"stream": f"in{count}"}))
    source = {"stream": f"in{count}", "fields": inputs.FIELDS}
    return ["sh", "-c", UNTIL_LINES, "-", str(count), *run(nats_source=source, print={})]


def pushing(count: int) -> Command:
    config = inputs.config({"nats_source": {"stream": "idle", "fields": inputs.FIELDS}})
    return [VIGIL, "cluster", "push", config, inputs.watchlist(count)]


def served_jobs(stack: contextlib.ExitStack) -> list[Job]:
    receiver = stack.enter_context(Receiver())
    site, port = Site(stack), free_port()
    site.start("node", VIGIL, "node", "--name", "one")
    site.start("broker", "/usr/sbin/mosquitto", "-p", str(port))
    wait_for(lambda: "running" in site.said("broker") and site.said("node"))
    return [
        on_tuples("webhook", 100, lambda: delivery(receiver.url)),
        on_tuples("mqtt", 100, lambda: delivery(f"mqtt://127.0.0.1:{port}")),
        on_tuples("nats_sink", 300, lambda: {"stream": "out"}),
        Job("nats_source", "tuples", 300, receiving),
        Job("cluster push", "entries", 100_000, pushing),
    ]
