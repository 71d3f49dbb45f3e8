"""A Mosquitto broker on loopback, and its own client as the subscriber."""

import getpass
import json
import shutil
import socket
import subprocess
import threading
from dataclasses import dataclass

import pytest
from driver import free_port, need_plugin, wait_for


@dataclass
class Publication:
    topic: str
    qos: int
    retained: bool
    payload: bytes

    @property
    def json(self):
        return json.loads(self.payload)


class Mosquitto:
    """`settings` are those of a second listener, on `guarded_port`; the first is open."""

    def __init__(self, folder, *settings):
        need_plugin("mqtt")
        self.program = shutil.which("mosquitto") or shutil.which("/usr/sbin/mosquitto")
        if not self.program:
            pytest.skip("mosquitto is not installed")
        self.port, self.guarded_port = free_port(), free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.config = folder / "mosquitto.conf"
        lines = [
            f"user {getpass.getuser()}",
            "per_listener_settings true",
            f"listener {self.guarded_port} 127.0.0.1",
            *settings,
            f"listener {self.port} 127.0.0.1",
            "allow_anonymous true",
        ]
        self.config.write_text("\n".join(lines) + "\n")
        self.processes, self.heard = [], []

    def _spawn(self, *command):
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.processes.append(process)
        return process

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def _collect(self, subscriber):
        for line in subscriber.stdout:
            topic, qos, retained, payload = line.decode().rstrip("\n").split(" ")
            self.heard.append(Publication(topic, int(qos), retained == "1", bytes.fromhex(payload)))

    def start(self):
        """Returns once the subscriber hears every topic, with each message's own flags."""
        self.broker = self._spawn(self.program, "-c", self.config)
        wait_for(self._is_listening)
        address = "-h", "127.0.0.1", "-p", str(self.port)
        subprocess.run(["mosquitto_pub", *address, "-r", "-t", "ready", "-m", "1"], check=True)
        flags = "-V", "5", "--retain-as-published", "-q", "1", "-F", "%t %q %r %x"
        subscriber = self._spawn("mosquitto_sub", *address, "-t", "#", *flags)
        self.heard.clear()
        threading.Thread(target=self._collect, args=[subscriber], daemon=True).start()
        wait_for(lambda: self.on("ready"))

    def stop(self):
        while self.processes:
            process = self.processes.pop()
            process.kill()
            process.wait()

    def on(self, topic):
        return [message for message in list(self.heard) if message.topic == topic]

    def plates(self, topic="vigil/gate/alert"):
        return [message.json["plate"] for message in self.on(topic)]

    def status(self):
        return [message.payload.decode() for message in self.on("vigil/status")]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *details):
        self.stop()
