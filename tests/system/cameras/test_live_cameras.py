import contextlib
import itertools
import os
import signal
import ssl
import time
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

import pytest
from camera_probe import Watching, column, config, failure, ffmpeg, jpeg
from camera_servers import CODECS, HttpCamera, RtspCamera, stream
from driver import TESTDATA, Running, certify, free_port, need_plugin, wait_for

PASSWORD = "p@ss/w#rd:42"
PATIENT = {"timeout": 60}  # so that a busy machine is not taken for a silent camera


def seconds(row):
    return datetime.fromisoformat(row["time"]).timestamp()


@pytest.fixture(scope="module")
def rtsp():
    codecs = {codec: stream(codec) for codec in ("h264", "h265", "mjpeg")}
    with RtspCamera(**codecs, sound=stream(sound=True)) as camera:
        yield camera


def test_rtsp_in_each_codec_while_one_camera_is_offline(tmp_path, rtsp):
    mounts = ("h264", "h265", "mjpeg", "sound")
    cameras = [{"source": f"{mount}={rtsp.url(mount)}", **PATIENT} for mount in mounts]
    udp = {"source": rtsp.url("h264"), "transport": "udp", "id": "udp", **PATIENT}
    began = time.time()
    with Watching(tmp_path, f"off=rtsp://127.0.0.1:{free_port()}/a", *cameras, udp) as run:
        run.wait_for_health("down", camera="off")
        for name in (*mounts, "udp"):
            first = run.wait_for_frames(3, name)[0]
            assert (first["width"], first["height"], first["still"]) == (160, 96, False)
            assert first["type"] == ("image/jpeg" if name == "mjpeg" else "video/x-raw")
            assert began < seconds(first) < time.time()
        assert run.stop() == 0
    assert run.health() == ["down"] and run.said("warning: camera off is down: no connection")
    assert not run.said("CRITICAL")


def test_a_camera_that_reboots_goes_down_and_comes_up(tmp_path):
    with RtspCamera(live=stream()) as camera:
        run = Watching(tmp_path, {"source": camera.url("live"), **PATIENT})
        with run, contextlib.ExitStack() as later:
            run.wait_for_frames(1)
            camera.tell("drop")  # it is back at once, which is no news
            run.wait_for_frames(10)
            assert run.health() == []
            camera.process.kill()
            run.wait_for_health("down")
            later.enter_context(RtspCamera(port=camera.port, live=stream(width=322)))
            run.wait_for_health("down", "up")
            assert run.wait_for_frames(1)[-1]["width"] == 322
            assert run.stop() == 0
    assert column(run.frames(), "time") == sorted(set(column(run.frames(), "time")))
    assert len({event["id"] for event in run.events() if "event" in event}) == 2


def test_the_size_may_change_within_a_connection(tmp_path):
    day, night = (stream(width=width).split(" ! valve")[0] for width in (160, 322))
    day = day.replace("is-live=true", "is-live=true num-buffers=3")
    launch = f"concat name=both ! {CODECS['h264']} name=pay0 {day} ! both. {night} ! both."
    with (
        RtspCamera(live=launch) as camera,
        Watching(tmp_path, {"source": camera.url("live"), **PATIENT}) as run,
    ):
        wait_for(lambda: set(column(run.frames(), "width")) == {160, 322})
        camera.tell("count")
        assert int(camera.hear()) == 1


def test_the_end_of_a_stream_is_not_final(tmp_path):
    short = stream().replace("is-live=true", "is-live=true num-buffers=3")
    with RtspCamera(short=short) as camera, Watching(tmp_path, camera.url("short")) as run:
        run.wait_for_frames(7)


def test_a_connected_camera_that_sends_nothing_is_down(tmp_path):
    with (
        RtspCamera(live=stream()) as camera,
        Watching(tmp_path, {"source": camera.url("live"), "timeout": 2}) as run,
    ):
        run.wait_for_frames(1)
        camera.tell("mute")  # only that connection, so a new one works
        run.wait_for_health("down", "up")
        assert run.events("down")[-1]["detail"] == "no frame for 2 s"


def test_a_camera_that_hangs_is_down_and_does_not_hold_up_the_exit(tmp_path):
    with (
        RtspCamera(live=stream()) as camera,
        Watching(tmp_path, {"source": camera.url("live"), "timeout": 1}) as run,
    ):
        run.wait_for_frames(1)
        camera.process.send_signal(signal.SIGSTOP)
        run.wait_for_health("down")
        assert run.stop() == 0


def test_a_parked_car_alerts_once_through_an_outage():
    need_plugin("plates")
    parked = (TESTDATA / "stills" / "near.jpg").read_bytes()
    job = "--watchlist", TESTDATA / "watchlist.csv", "--json"
    with contextlib.ExitStack() as stack:
        with HttpCamera(lambda number: parked, fps=10) as camera:
            run = stack.enter_context(Running("watch", camera.url("stream"), *job))
            wait_for(lambda: run.events("alert"))
        wait_for(lambda: run.events("down"))
        time.sleep(4)  # longer than a passing car may go unseen
        with HttpCamera(lambda number: parked, fps=10, port=camera.server_port) as camera:
            wait_for(lambda: camera.sent > 15)
            assert run.stop() == 0
    assert column(run.events(), "event") == ["alert", "down", "up", "visit"]


def test_logins_work_and_their_passwords_stay_secret(tmp_path):
    env = os.environ | {"GST_DEBUG": "rtspsrc:5"}
    login = f"admin:{PASSWORD}"
    with RtspCamera(login=login, live=stream()) as rtsp, HttpCamera(jpeg, login=login) as http:
        good = {
            "raw": {"source": rtsp.url("live", login)},
            "escaped": {"source": rtsp.url("live", f"admin:{quote(PASSWORD, safe='')}")},
            "options": {"source": rtsp.url("live"), "user": "admin", "password": PASSWORD},
            "http": {"source": http.url("stream", login)},
        }
        bad = {
            "wrong-rtsp": {"source": rtsp.url("live", f"guest:{PASSWORD}")},
            "wrong-http": {"source": http.url(f"stream?password={quote(PASSWORD)}")},
        }
        cameras = [{"id": name, **options} for name, options in (good | bad).items()]
        with Watching(tmp_path, *cameras, env=env) as run:
            for name in good:
                run.wait_for_frames(1, name)
            for name in bad:
                run.wait_for_health("down", camera=name)
            assert run.stop() == 0
    details = {event["camera"]: event["detail"] for event in run.events("down")}
    assert all("check the user and password" in details[name] for name in bad)
    for form in (PASSWORD, quote(PASSWORD), quote(PASSWORD, safe="")):
        assert form not in "".join(run.out + run.err)


def test_http_cameras_take_a_digest_login(tmp_path):
    with HttpCamera(jpeg, login=f"admin:{PASSWORD}", digest=True) as http:
        cameras = [
            {"id": "stream", "source": http.url("stream", f"admin:{PASSWORD}")},
            {"id": "polled", "source": http.url("snapshot"), "user": "admin", "password": PASSWORD},
            {"id": "wrong", "source": http.url("snapshot", "admin:not-the-password")},
        ]
        with Watching(tmp_path, *cameras) as run:
            run.wait_for_frames(2, "stream")
            run.wait_for_frames(2, "polled")
            run.wait_for_health("down", camera="wrong")
    assert not run.frames("wrong")


def test_a_password_in_a_launch_line_stays_secret(tmp_path):
    said = failure(tmp_path, 'gst:nonesuch user-pw="top secret" ! other password=hunter22')
    assert "nonesuch" in said and "top secret" not in said and "hunter22" not in said


def test_a_cut_or_corrupt_jpeg_costs_only_itself(tmp_path):
    def picture(number):
        whole = jpeg(number, size=(64 + number, 48))
        return {3: whole[:30], 5: whole[:-100], 7: b"no picture", 8: whole[:200] + whole[-2:]}.get(
            number, whole
        )

    with (
        HttpCamera(picture) as camera,
        Watching(tmp_path, {"source": camera.url("stream"), **PATIENT}) as run,
    ):
        rows = run.wait_for_frames(7)[:7]
        assert run.stop() == 0
    assert [row["width"] - 64 for row in rows] == [0, 1, 2, 4, 6, 9, 10]
    assert rows[0]["bytes"] == len(picture(0)) and camera.requests == 1


def test_a_corrupt_video_packet_does_not_end_the_stream(tmp_path):
    line = (
        "gst:videotestsrc is-live=true pattern=ball ! video/x-raw,width=160,height=96 "
        "! x264enc tune=zerolatency threads=1 key-int-max=5 ! identity drop-probability=0.2"
    )
    with Watching(tmp_path, {"source": line, **PATIENT}) as run:
        run.wait_for_frames(20)
        assert run.stop() == 0
    assert run.health() == []


def test_snapshots_are_polled_at_their_rate(tmp_path):
    with HttpCamera(jpeg) as camera:
        quick = {"source": camera.url("snapshot"), "id": "quick", "fps": 10}
        slow = {"source": camera.url("snapshot"), "id": "slow", "fps": 0.01, "timeout": 0.5}
        began = time.monotonic()
        with Watching(tmp_path, quick, slow) as run:
            run.wait_for_frames(12, "quick")
            wait_for(lambda: run.frames("slow"))
            assert run.stop() == 0
    assert len(run.frames("quick")) <= 10 * (time.monotonic() - began) + 1
    assert len(run.frames("slow")) == 1 and run.health("slow")[-1:] != ["down"]
    assert not any(column(run.frames(), "still"))  # or a parked car would alert at every poll


def test_a_picture_that_stands_is_frozen_and_one_that_stops_is_down(tmp_path):
    with HttpCamera(lambda number: jpeg()) as camera:
        options = {"source": camera.url("stream"), "frozen_after": 0.5, "timeout": 2}
        with Watching(tmp_path, options) as run:
            run.wait_for_health("frozen")
            camera.picture = jpeg
            run.wait_for_health("frozen", "up")
            camera.picture = lambda number: None
            run.wait_for_health("down")
            assert run.stop() == 0


def test_what_is_no_camera_says_why_and_is_retried_less_and_less(tmp_path):
    with HttpCamera(pages={"/": ("text/html", b"<html>")}) as camera:
        sources = {
            "page": (camera.url(""), "a web page"),
            "gone": (camera.url("gone"), "HTTP status 404"),
            "usb": ("/dev/video987", "/dev/video987: No such file"),
        }
        began = time.monotonic()
        with Watching(tmp_path, *(f"{name}={at}" for name, (at, _) in sources.items())) as run:
            wait_for(lambda: camera.requests >= 8)
            assert time.monotonic() - began > 0.25 + 0.5 + 1
            assert run.stop() == 0
    details = {event["camera"]: event["detail"] for event in run.events("down")}
    assert len(run.health()) == 3
    assert all(cause in details[name] for name, (_, cause) in sources.items())


def test_a_mistyped_scheme_fails_at_once(tmp_path):
    assert "begins with rstp://" in failure(tmp_path, f"rstp://127.0.0.1:{free_port()}/a")


def test_other_video_over_http_plays_in_real_time(tmp_path):
    video = ffmpeg(tmp_path / "a.ts", "-c:v", "libx264", "-preset", "ultrafast", seconds=3)
    with HttpCamera(pages={"/a.ts": ("video/mp2t", video.read_bytes())}) as camera:
        began = time.monotonic()
        with Watching(tmp_path, camera.url("a.ts")) as run:
            assert run.wait_for_frames(15)[0]["width"] == 160
    assert time.monotonic() - began > 1.2


def test_an_untrusted_certificate_is_refused_unless_accepted(tmp_path):
    key, certificate = certify(tmp_path, "camera")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with HttpCamera(jpeg, tls=tls) as camera:
        lenient = {"source": camera.url("stream"), "id": "lenient", "verify_tls": False}
        with Watching(tmp_path, f"strict={camera.url('stream')}", lenient) as run:
            run.wait_for_frames(1, "lenient")
            run.wait_for_health("down", camera="strict")
    assert run.said("verify_tls") and not run.frames("strict")


def test_overload_sheds_fairly_and_then_before_the_decoder(tmp_path):
    slow = (  # work that no machine does in a frame's time
        "(WITH RECURSIVE n(i) AS (SELECT number UNION ALL SELECT i + 1 FROM n WHERE i < 150000) "
        "SELECT count(*) FROM n)"
    )

    def decodes_few(name):
        """A frame's number counts those that were decoded; keyframes alone come at 10 a second."""
        rows = run.frames(name)
        return any(
            seconds(late) - seconds(early) > 0.5 + (late["number"] - early["number"]) / 30
            for early, late in itertools.combinations(rows, 2)
        )

    with RtspCamera(live=stream(fps=50)) as camera:
        cameras = [{"source": f"{name}={camera.url('live')}", **PATIENT} for name in "ab"]
        with Watching(tmp_path, *cameras, measures={"sum int": slow}, threads=1) as run:
            wait_for(lambda: decodes_few("a") and decodes_few("b"))
            assert run.stop() == 0
    assert run.said("a: shedding frames") and run.said("b: shedding frames")
    assert run.health() == []


def test_a_reload_touches_only_the_cameras_that_changed(tmp_path):
    with HttpCamera(jpeg) as kept, HttpCamera(jpeg) as added:
        first = {"source": f"kept={kept.url('stream')}", **PATIENT}
        with Watching(tmp_path, first) as run:
            run.wait_for_frames(1)
            (tmp_path / "probe.yaml").write_text("stages: {camera: {sauce: 1}}")
            run.process.send_signal(signal.SIGHUP)
            wait_for(lambda: run.said("sauce"))
            config(tmp_path, first, f"added={added.url('stream')}")
            run.process.send_signal(signal.SIGHUP)
            run.wait_for_frames(1, "added")
            run.wait_for_frames(1, "kept")
            assert run.stop() == 0
    assert kept.requests == 1


def test_reconnecting_leaves_no_descriptor_or_thread_behind(tmp_path, rtsp):
    def usage():
        process = Path(f"/proc/{run.process.pid}")
        return len(list((process / "fd").iterdir())) + len(list((process / "task").iterdir()))

    def reconnect(times):
        for _ in range(times):
            rtsp.tell("drop")
            run.wait_for_frames(3)

    with Watching(tmp_path, {"source": rtsp.url("h264"), **PATIENT}) as run:
        run.wait_for_frames(1)
        reconnect(1)
        before = max(usage() for _ in range(5))
        reconnect(6)
        wait_for(lambda: usage() < before + 6)
