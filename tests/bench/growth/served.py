"""The jobs that need a server, which runs on loopback."""

import contextlib
import shlex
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


def serving(command: Command, port: int, *requests: str) -> Command:
    """Runs a server for as long as curl needs for `requests`, whose own CPU time counts too."""
    asked = shlex.join(["curl", "-sSf", *requests]).replace("SITE", f"localhost:{port}")
    ready = f"until curl -sf localhost:{port}/healthz; do sleep 0.3; done"
    script = f'"$@" & {ready}; {asked} >/dev/null; status=$?; kill $!; wait; exit $status'
    return ["sh", "-c", script, "-", *command]


def browsing(count: int) -> Command:
    port = free_port()
    site = {"listen": port, "archive": inputs.archive(count), "watchlists": inputs.watchlist(count)}
    routes = "visits?plate=B00", "visits.csv", "choices", "watchlists/list/entries?find=none"
    return serving(run(serve=site), port, *(f"SITE/api/{route}" for route in routes))


def uploading(count: int) -> Command:
    port = free_port()
    command = run(push={"listen": port}, web={"listen": 0})
    return serving(command, port, "--data-binary", f"@{inputs.TINY}", f"SITE/api/push/[1-{count}]")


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
        on_tuples("web", 3000, lambda: {"listen": 0}),
        Job("serve", "rows and entries", 2000, browsing),
        Job("push", "cameras", 200, uploading),
        Job("cluster push", "entries", 100_000, pushing),
    ]
