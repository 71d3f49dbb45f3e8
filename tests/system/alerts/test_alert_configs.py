"""The shipped configs, from a picture to a receiver on loopback."""

import os

import pytest
from alert_rig import PICTURE
from driver import CONFIGS, need_plugin, vigil


@pytest.fixture
def run_config(tmp_path):
    need_plugin("plates")
    wanted = tmp_path / "wanted.csv"
    wanted.write_text('plate,note\nKT58 RXV,"<!channel> ""R&D"""\n')

    def run(name, environment=(), status=0, **settings):
        settings = {"source": f"gate={PICTURE}", "watchlist": wanted, **settings}
        options = [f"--set={key}={value}" for key, value in settings.items()]
        vigil(
            "run", CONFIGS / name, *options, status=status, env={**os.environ, **dict(environment)}
        )

    return run


def test_ntfy_gets_the_picture_with_words_in_headers(run_config, receiver):
    run_config("ntfy.yaml", {"NTFY_AUTHORIZATION": ""}, url=receiver.url + "/topic")
    (request,) = receiver.requests
    assert (request.method, request.path, request.body[:2]) == ("PUT", "/topic", b"\xff\xd8")
    assert request.headers["Title"] == "KT58RXV at gate"
    assert request.headers["Message"].endswith('(exact match). <!channel> "R&D"')
    assert "Authorization" not in request.headers


def test_slack_gets_text_that_mentions_nobody(run_config, receiver):
    run_config("slack.yaml", {"SLACK_WEBHOOK": receiver.url})
    text = 'KT58RXV at gate is on wanted (exact match). &lt;!channel&gt; "R&amp;D"'
    assert [request.event["text"] for request in receiver.requests] == [text]


def test_the_gate_opens_unless_its_rules_say_otherwise(run_config, receiver):
    relay = receiver.url + "/relay/0?turn=on"
    run_config("gate.yaml", status=2, relay=relay)
    run_config("gate.yaml", relay=relay, zones="", zone="", direction="in")
    assert receiver.requests == []
    run_config("gate.yaml", relay=relay, zones="", zone="", direction="")
    (request,) = receiver.requests
    assert (request.method, request.path, request.body) == ("GET", "/relay/0?turn=on", b"")
