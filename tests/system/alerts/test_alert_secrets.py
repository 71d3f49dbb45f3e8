"""A planted password reaches its receiver, and appears nowhere else."""

import base64
from urllib.parse import quote

from driver import vigil, wait_for
from mosquitto_rig import Mosquitto

PASSWORD = "Pl@nted/s3cret"
LOGIN = base64.b64encode(f"bo:{PASSWORD}".encode()).decode()
FORMS = ["s3cret", LOGIN]


def test_no_output_and_no_outbox_holds_a_secret(rig, receiver, tmp_path):
    receiver.status = 401
    host = receiver.url.removeprefix("http://")
    with Mosquitto(tmp_path, "allow_anonymous false") as broker:
        sinks = {
            "raw": {"url": f"http://bo:{PASSWORD}@{host}/"},
            "encoded": {"url": f"http://bo:{quote(PASSWORD, safe='')}@{host}/"},
            "apart": {"url": receiver.url, "user": "bo", "password": PASSWORD},
            "tokens": {
                "url": f"{receiver.url}/services/path-s3cret?token=query-s3cret",
                "headers": {"Authorization": "Bearer header-s3cret"},
                "body": '{"key": "body-s3cret", "plate": {{plate}}}',
                "secret": "signing-s3cret",
            },
            "mqtt": {
                "operator": "mqtt",
                "url": f"mqtt://bo:{PASSWORD}@127.0.0.1:{broker.guarded_port}",
            },
            "exec": {
                "operator": "exec",
                "command": ["sh", "-c", 'echo "$0 header-s3cret"; exit 1', PASSWORD],
            },
        }
        common = {"operator": "webhook", "outbox": "outbox", "linger": 0}
        sinks = {name: {**common, **options} for name, options in sinks.items()}
        with rig.start(**sinks) as run:
            rig.see(run, "AB1")
            wait_for(lambda: sum("1 waiting" in line for line in list(run.err)) == len(sinks))
            assert run.stop() == 0
        tried = vigil("run", rig.config(**sinks), "--test-alert", status=1)

    logins = [request.headers["Authorization"] for request in receiver.requests]
    assert set(logins) == {f"Basic {LOGIN}", "Bearer header-s3cret"}
    files = list((tmp_path / "outbox").iterdir())
    assert len(files) == len(sinks) and all(file.stat().st_mode & 0o077 == 0 for file in files)
    stored = [file.name + file.read_text(errors="replace") for file in files]
    assert all("AB1" in content for content in stored)
    for output in [*run.out, *run.err, tried.stdout, tried.stderr, *stored]:
        assert not any(form in output for form in FORMS), output
