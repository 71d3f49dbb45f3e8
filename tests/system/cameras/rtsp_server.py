"""An RTSP camera on loopback, with gst-rtsp-server.

Usage: rtsp_server.py PORT USER:PASSWORD|- MOUNT=LAUNCH...
It prints its port once it listens, and obeys lines on standard input: `drop [MOUNT]` closes
connections, `mute` closes the elements named `valve` of those now open, and `count` prints how many
have been played. For an element named `stamp` it prints the Unix time of the stream's start.
"""

import sys
import time

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtsp", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtsp, GstRtspServer  # noqa: E402

Gst.init(None)
port, login, *mounts = sys.argv[1:]
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
loop = GLib.MainLoop()
valves = {}  # by media
paths = {}  # by client
plays = []


def tell_start(pad, probe):
    seconds = probe.get_buffer().pts / Gst.SECOND
    if seconds < 1:  # the first frames wait for the client
        return Gst.PadProbeReturn.OK
    print(time.time() - seconds, flush=True)
    return Gst.PadProbeReturn.REMOVE


def note_media(factory, media):
    if valve := media.get_element().get_by_name("valve"):
        valves[media] = valve
        media.connect("unprepared", lambda _: valves.pop(media, None))
    if stamp := media.get_element().get_by_name("stamp"):
        stamp.get_static_pad("src").add_probe(Gst.PadProbeType.BUFFER, tell_start)


def note_play(client, request):
    paths[client] = request.uri.abspath
    plays.append(request.uri.abspath)


def note_client(server, client):
    client.connect("play-request", note_play)
    client.connect("closed", lambda _: paths.pop(client, None))


def obey(*_):
    command, *mount = sys.stdin.readline().split() or ["quit"]
    if command == "quit":
        loop.quit()
    elif command == "drop":
        for client, path in list(paths.items()):
            if not mount or path.strip("/") == mount[0]:
                client.close()
    elif command == "count":
        print(len(plays), flush=True)
    elif command == "mute":
        for valve in list(valves.values()):
            valve.set_property("drop", True)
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
    factory.connect("media-configure", note_media)
    server.get_mount_points().add_factory(f"/{name}", factory)

server.connect("client-connected", note_client)
server.attach(None)
GLib.io_add_watch(sys.stdin, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, obey)
print(server.get_bound_port(), flush=True)
loop.run()
