"""Real NATS servers on loopback, and a link to them that can be cut."""

import contextlib
import socket
import subprocess
import threading

from driver import free_port, wait_for


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Servers:
    """One server, or a cluster of them, as a context manager."""

    def __init__(self, folder, count=1, settings=""):
        self.ports = [free_port() for _ in range(count)]
        self.urls = ",".join(f"nats://127.0.0.1:{port}" for port in self.ports)
        self.processes = {}
        self.configs = [folder / f"nats-{index}.conf" for index in range(count)]
        route_ports = [free_port() for _ in range(count)]
        routes = ", ".join(f"nats://127.0.0.1:{port}" for port in route_ports)
        for index, config in enumerate(self.configs):
            cluster = f"name: city, listen: 127.0.0.1:{route_ports[index]}, routes: [{routes}]"
            config.write_text(
                f"server_name: s{index}\nlisten: 127.0.0.1:{self.ports[index]}\n"
                f'jetstream {{store_dir: "{folder}/nats-{index}", max_file_store: 100GB}}\n'
                # A client that learned of other servers could go round a cut link.
                + (f"cluster {{{cluster}, no_advertise: true}}\n" if count > 1 else "")
                + settings
            )

    def start(self, index=0):
        command = ["/usr/sbin/nats-server", "-c", self.configs[index]]
        self.processes[index] = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.ports[index]))

    def kill(self, index=0):
        process = self.processes.pop(index)
        process.kill()
        process.wait()

    def __enter__(self):
        for index in range(len(self.ports)):
            self.start(index)
        return self

    def __exit__(self, *details):
        for index in list(self.processes):
            self.kill(index)


class Cable:
    """Relays to a port. While it is cut, connections stay open and nothing passes."""

    def __init__(self, port):
        self.target = port
        self.whole = threading.Event()
        self.whole.set()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"nats://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            near, _ = self.listener.accept()
            far = socket.create_connection(("127.0.0.1", self.target))
            for ends in (near, far), (far, near):
                threading.Thread(target=self._relay, args=ends, daemon=True).start()

    def _relay(self, source, sink):
        with contextlib.suppress(OSError):
            while piece := source.recv(1 << 16):
                self.whole.wait()
                sink.sendall(piece)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
