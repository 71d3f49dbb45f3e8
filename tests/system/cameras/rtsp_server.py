"""An RTSP camera on loopback, with gst-rtsp-server.

Usage: rtsp_server.py PORT USER:PASSWORD|- MOUNT=LAUNCH...
It prints its port once it listens, and obeys lines on standard input: `drop [MOUNT]` closes
connections, and `mute` and `unmute` work every element named `valve`.
"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtsp", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtsp, GstRtspServer  # noqa: E402

Gst.init(None)
port, login, *mounts = sys.argv[1:]
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
loop = GLib.MainLoop()
valves = []
paths = {}  # by client


def note_valve(factory, media):
    if valve := media.get_element().get_by_name("valve"):
        valves.append(valve)


def note_client(server, client):
    client.connect("play-request", lambda _, request: paths.update({client: request.uri.abspath}))
    client.connect("closed", lambda _: paths.pop(client, None))


def obey(*_):
    command, *mount = sys.stdin.readline().split() or ["quit"]
    if command == "quit":
        loop.quit()
    elif command == "drop":
        for client, path in list(paths.items()):
            if not mount or path.strip("/") == mount[0]:
                client.close()
    else:
        for valve in valves:
            valve.set_property("drop", command == "mute")
    return True


if login != "-":
    token = GstRtspServer.RTSPToken()
    token.set_string("media.factory.role", "user")
    auth = GstRtspServer.RTSPAuth()
    auth.set_supported_methods(GstRtsp.RTSPAuthMethod.DIGEST)
    auth.add_digest(*login.split(":", 1), token)
    server.set_auth(auth)

for mount in mounts:
    name, launch = mount.split("=", 1)
    factory = GstRtspServer.RTSPMediaFactory(launch=f"( {launch} )")
    role = "user, media.factory.access=true, media.factory.construct=true"
    factory.add_role_from_structure(Gst.Structure.new_from_string(role))
    factory.connect("media-configure", note_valve)
    server.get_mount_points().add_factory(f"/{name}", factory)

server.connect("client-connected", note_client)
server.attach(None)
GLib.io_add_watch(sys.stdin, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, obey)
print(server.get_bound_port(), flush=True)
loop.run()
