import re
import signal
import subprocess

import pytest
from alert_rig import PICTURE
from driver import TESTDATA, Running, need_plugin, vigil, wait_for
from mosquitto_rig import Mosquitto


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as running:
        yield running


def configs(broker):
    return [message for message in list(broker.heard) if message.topic.endswith("/config")]


def test_home_assistant_finds_the_camera_its_events_and_its_picture(rig, broker):
    rig.run(["AB1", "AB2"], mqtt={"url": broker.url})
    wait_for(lambda: broker.status()[-1:] == ["offline"])
    assert broker.status() == ["online", "offline"]
    entities = {message.topic: message.json for message in configs(broker)}
    assert all(message.retained for message in configs(broker) + broker.on("vigil/status"))
    assert len({entity["unique_id"] for entity in entities.values()}) == 4
    for entity in entities.values():
        assert entity["device"]["identifiers"] == ["vigil_gate"]
        assert entity["availability_topic"] == "vigil/status"

    alert = entities["homeassistant/event/vigil_gate/alert/config"]
    events = broker.on(alert["state_topic"])
    assert [event.json["plate"] for event in events] == ["AB1", "AB2"]
    assert all(event.json["event_type"] in alert["event_types"] for event in events)
    pictures = broker.on(entities["homeassistant/image/vigil_gate/picture/config"]["image_topic"])
    assert [picture.payload for picture in pictures] == [PICTURE.read_bytes()] * 2
    assert {(message.qos, message.retained) for message in events + pictures} == {(1, False)}
    order = [broker.heard.index(first[0]) for first in (configs(broker), pictures, events)]
    assert order == sorted(order)


def test_any_camera_name_gives_a_valid_topic_of_its_own(rig, broker):
    lines = rig.lines(["AB1"], camera="Tor 1/#") + rig.lines(["AB2"], camera="Tor 1/+")
    vigil("run", rig.config(mqtt={"url": broker.url + "/yard/east"}), input=lines)
    wait_for(lambda: len({message.topic for message in configs(broker)}) == 8)
    for message in configs(broker):
        assert re.fullmatch(r"homeassistant/\w+/[\w-]+/\w+/config", message.topic, re.ASCII)
        assert message.json.get("state_topic", "yard/east/").startswith("yard/east/")


def test_a_live_camera_is_announced_before_its_first_car(tmp_path, broker):
    config = tmp_path / "live.yaml"
    source = "gst:videotestsrc is-live=true ! video/x-raw,width=64,height=48,framerate=2/1"
    config.write_text(
        f"stages: {{camera: {{id: drive, source: '{source}'}}, never: {{operator: filter,"
        f" where: 0 = 1}}, mqtt: {{url: '{broker.url}'}}}}"
    )
    with Running("run", config):
        wait_for(lambda: broker.on("homeassistant/event/vigil_drive/alert/config"))


def test_availability_follows_the_last_process_that_runs(rig, broker):
    with rig.start(mqtt={"url": broker.url}) as run:
        wait_for(lambda: broker.status() == ["online"])
        vigil("run", rig.config(mqtt={"url": broker.url}), "--test-alert")
        wait_for(lambda: broker.status()[-2:] == ["offline", "online"])
        run.stop(signal.SIGKILL)
    wait_for(lambda: broker.status()[-1] == "offline")
    assert broker.plates("vigil/test/alert") == ["TEST123"] and not configs(broker)


def test_alerts_wait_out_a_broker_that_is_down(rig, broker):
    with rig.start(mqtt={"url": broker.url}) as run:
        rig.see(run, "AB1")
        wait_for(lambda: broker.plates() == ["AB1"])
        broker.stop()
        rig.see(run, "AB2", "AB3")
        wait_for(lambda: run.said("waiting, and trying again"))
        run.process.send_signal(signal.SIGSTOP)  # so that the subscriber is back first
        broker.start()
        run.process.send_signal(signal.SIGCONT)
        wait_for(lambda: broker.plates()[-2:] == ["AB2", "AB3"])
        assert configs(broker) and broker.status() == ["online"]


def test_an_event_counts_as_sent_only_once_the_broker_says_so(rig, broker):
    with rig.start(mqtt={"url": broker.url, "timeout": 1, "linger": 0}) as run:
        wait_for(broker.status)
        broker.broker.send_signal(signal.SIGSTOP)
        rig.see(run, "AB1")
        wait_for(lambda: run.said("the broker does not answer"))
        assert run.stop() == 0
    broker.stop()
    broker.start()
    rig.run([], mqtt={"url": broker.url, "linger": 60})
    wait_for(lambda: broker.plates() == ["AB1"])


def test_tls_with_a_login_and_a_client_certificate(rig, tmp_path, certificate):
    cert, key = certificate
    passwords, rights = tmp_path / "passwords", tmp_path / "rights"
    subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "bo", "p@ss/1"], check=True)
    rights.write_text("user bo\ntopic readwrite vigil/#\n")
    settings = f"cafile {cert}", f"certfile {cert}", f"keyfile {key}", "require_certificate true"
    with Mosquitto(tmp_path, *settings, f"password_file {passwords}", f"acl_file {rights}") as tls:
        url = f"mqtts://bo:p@ss/1@localhost:{tls.guarded_port}"
        good = {"url": url, "ca_file": cert, "cert_file": cert, "key_file": key}

        def try_alert(status, **changes):
            config = rig.config(mqtt={**good, **changes})
            return vigil("run", config, "--test-alert", status=status).stderr

        assert "certificate verify failed" in try_alert(1, ca_file=None)
        assert "Not authorized" in try_alert(1, password="wrong")
        assert "refused other/test/alert: Not authorized" in try_alert(1, topic="other")
        try_alert(0)
        wait_for(lambda: tls.plates("vigil/test/alert") == ["TEST123"])


def test_watch_needs_only_the_url(broker):
    need_plugin("plates")
    source = f"gate={TESTDATA / 'stills' / 'near.jpg'}"
    vigil("watch", source, "--watchlist", TESTDATA / "watchlist.csv", "--mqtt", broker.url)
    wait_for(lambda: broker.plates() == broker.plates("vigil/gate/visit") == ["KT58RXV"])
    assert broker.on("vigil/gate/picture")[0].payload.startswith(b"\xff\xd8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"url": "http://localhost"}, "mqtt://HOST"),
        ({"url": "localhost", "topic": "a/#"}, "without + or #"),
        ({"url": "localhost", "ca_file": "wanted.csv"}, "mqtts://"),
    ],
)
def test_a_wrong_option_fails_the_check(rig, options, message):
    need_plugin("mqtt")
    assert message in vigil("check", rig.config(mqtt=options), status=2).stderr
