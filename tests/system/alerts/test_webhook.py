import base64
import hashlib
import hmac
import json
import signal
import time

import pytest
from alert_rig import HANG, NOTE, PICTURE, Receiver
from driver import free_port, json_lines, vigil, wait_for

KEY = b"0123456789abcdef01234567"
SECRET = "whsec_" + base64.b64encode(KEY).decode()


def test_each_alert_arrives_in_order_signed_and_as_printed(rig, receiver):
    plates = [f"AB{number}" for number in range(20)]
    result = rig.run(plates, webhook={"url": receiver.url + "/hook", "secret": SECRET})
    assert [request.event for request in receiver.requests] == json_lines(result.stdout)
    assert receiver.taken() == plates
    for request in receiver.requests:
        assert (request.method, request.path) == ("POST", "/hook")
        assert request.headers["Content-Type"] == "application/json"
        assert request.headers["webhook-id"] == request.event["id"]
        stamp = request.headers["webhook-timestamp"]
        assert abs(int(stamp) - time.time()) < 600
        signed = f"{request.event['id']}.{stamp}.".encode() + request.body
        digest = base64.b64encode(hmac.digest(KEY, signed, hashlib.sha256)).decode()
        assert request.headers["webhook-signature"] == f"v1,{digest}"


def test_a_note_stays_text_in_the_url_the_headers_and_the_body(rig, receiver):
    webhook = {
        "url": receiver.url + "/{{plate}}?owner={{details.owner}}&note={{note}}",
        "headers": {"Title": "{{note}}"},
        "body": '{"text": "Note: {{note}}", "time": {{time}}, "picture": {{picture}}}',
        "picture": "crop",
    }
    rig.run(["AB1"], webhook=webhook)
    (request,) = receiver.requests
    assert request.path.startswith("/AB1?owner=Bo&note=Said%20%22%3C%21channel%3E%22%20%26%20left")
    assert "X-Evil" not in request.headers and "X-Evil" in request.headers["Title"]
    assert request.event["text"] == f"Note: {NOTE}"
    assert base64.b64decode(request.event["picture"]) == PICTURE.read_bytes()


def test_the_picture_joins_the_events_json(rig, receiver):
    rig.run(["AB1"], webhook={"url": receiver.url, "picture": "crop"})
    assert receiver.taken() == ["AB1"]
    assert base64.b64decode(receiver.requests[0].event["picture"]) == PICTURE.read_bytes()


def test_retries_back_off_keep_the_id_and_order_and_follow_no_redirect(rig, receiver):
    receiver.script = [(307, {"Location": "/elsewhere"}), (429, {"Retry-After": "3"})]
    with rig.start(webhook={"url": receiver.url + "/hook"}) as run:
        rig.see(run, "AB1", "AB2")
        wait_for(lambda: receiver.taken() == ["AB1", "AB2"])
        assert run.stop() == 0
    first, second, third, _ = receiver.requests
    assert {request.path for request in receiver.requests} == {"/hook"}
    assert first.headers["webhook-id"] == second.headers["webhook-id"] == third.event["id"]
    assert second.time - first.time >= 1 and third.time - second.time >= 3
    assert run.said("answered 307; redirects are not followed") and run.said("delivering again")


def test_a_backlog_survives_a_kill(rig, receiver):
    receiver.status = 503
    with rig.start(webhook={"url": receiver.url}) as run:
        rig.see(run, "AB1", "AB2", "AB3")
        wait_for(lambda: len(receiver.requests) >= 2)
        run.stop(signal.SIGKILL)
    receiver.status = 200
    result = rig.run(["AB4"], webhook={"url": receiver.url, "linger": 60})
    assert receiver.taken() == ["AB1", "AB2", "AB3", "AB4"]
    assert "3 left from an earlier run" in result.stderr
    assert len({request.headers["webhook-id"] for request in receiver.requests}) == 4


def test_the_backlog_of_a_changed_sink_is_named_and_can_be_handed_on(rig, receiver):
    outbox = rig.folder / "outbox"

    def sink(url):
        return {"operator": "webhook", "url": url, "outbox": outbox, "linger": 0}

    with Receiver(503) as down:
        rig.run(["AB1", "AB2"], first=sink(down.url + "/typo"), second=sink(down.url))
        (stray,) = outbox.glob("first-*.outbox")
        sinks = {"first": sink(receiver.url), "second": sink(down.url)}
        assert rig.run([], **sinks).stderr.count("not running") == 1
        with rig.start(**sinks) as run:
            wait_for(lambda: run.said(f"{stray}: 2 undelivered, for a sink that is not running"))
            assert receiver.taken() == []
            (own,) = set(outbox.glob("first-*.outbox")) - {stray}
            stray.rename(outbox / (own.name.rpartition("-")[0] + "-old.outbox"))
            wait_for(lambda: receiver.taken() == ["AB1", "AB2"])
    assert "".join(run.err).count("not running") == 1


def test_a_repeat_that_the_receiver_rejects_holds_up_no_later_alert(rig, receiver):
    receiver.script = [(409, {})] * 3
    rig.run(["AB1", "AB2"], webhook={"url": receiver.url, "linger": 60})
    assert receiver.taken() == ["AB2"]


def test_a_hung_receiver_holds_up_nothing_else(rig, receiver):
    plates = [f"AB{number}" for number in range(50)]
    with Receiver(HANG) as hung:
        stuck = {"operator": "webhook", "url": hung.url, "timeout": "1h", "linger": 0}
        with rig.start(stuck=stuck, webhook={"url": receiver.url}) as run:
            rig.see(run, *plates)
            wait_for(lambda: receiver.taken() == plates and hung.requests)
            assert run.stop() == 0
    assert run.said("stuck: 50 undelivered, kept in")


def test_an_attempt_that_times_out_is_made_again(rig, receiver):
    receiver.script = [(HANG, {})]
    result = rig.run(["AB1"], webhook={"url": receiver.url, "timeout": 0.5, "linger": 60})
    assert "timed out" in result.stderr and "AB1" in receiver.taken()


def test_a_gate_does_not_open_past_the_deadline(rig, receiver):
    receiver.status = 503
    with rig.start(webhook={"url": receiver.url, "deadline": "0.5s"}) as run:
        rig.see(run, "AB1")
        wait_for(lambda: run.said(f"dropped {run.events()[0]['id']}, which is past its deadline"))
        receiver.status = 200
        assert run.stop() == 0
    assert receiver.taken() == []


def test_alerts_go_on_where_the_outbox_cannot_be_written(rig, receiver):
    result = rig.run(["AB1"], webhook={"url": receiver.url, "outbox": "wanted.csv/outbox"})
    assert receiver.taken() == ["AB1"] and "wait in memory" in result.stderr


def test_a_test_alert_proves_a_receiver_or_fails_and_is_gone(rig, receiver):
    config = rig.config(webhook={"url": receiver.url})
    receiver.script = [(401, {})]
    failure = vigil("run", config, "--test-alert", status=1).stderr
    assert "the test alert was not delivered" in failure and "answered 401" in failure
    vigil("run", config, "--test-alert")
    assert [request.status for request in receiver.requests] == [401, 200]


def test_https_needs_a_trusted_certificate(rig, certificate):
    with Receiver(certificate=certificate) as secure:
        config = rig.config(webhook={"url": secure.url})
        assert "certificate" in vigil("run", config, "--test-alert", status=1).stderr
        rig.run(["AB1"], webhook={"url": secure.url, "ca_file": certificate[0]})
        assert secure.taken() == ["AB1"]


def test_digest_login_answers_the_challenge(rig, receiver):
    receiver.script = [(401, {"WWW-Authenticate": 'Digest realm="relay", nonce="abc"'})]
    login = {"user": "bo", "password": "open-up", "auth": "digest", "method": "GET"}
    rig.run(["AB1"], webhook={"url": receiver.url + "/on", **login})

    def md5(text):
        return hashlib.md5(text.encode()).hexdigest()

    expected = md5(f"{md5('bo:relay:open-up')}:abc:{md5('GET:/on')}")
    assert f'response="{expected}"' in receiver.requests[1].headers["Authorization"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"url": "localhost/hook"}, "must begin with http://"),
        ({"url": "http://localhost{{note}}/"}, "not its host"),
        ({"body": json.dumps({"text": "{{plat}}"})}, "plat"),
        ({"headers": {"Bad name": "x"}}, "not the name of a header"),
        ({"picture": "frame"}, "frame"),
        ({"content_type": "image/jpeg"}, "set `picture`"),
    ],
)
def test_a_wrong_option_fails_the_check(rig, options, message):
    config = rig.config(webhook={"url": f"http://127.0.0.1:{free_port()}", **options})
    assert message in vigil("check", config, status=2).stderr
