"""GStreamer's RTSP server, on loopback. Run by the system's Python; prints its port.

It shows red, or plays a Matroska file of H.264.
"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtsp, GstRtspServer  # noqa: E402

Gst.init(None)
if not all(map(Gst.ElementFactory.find, ("videotestsrc", "jpegenc", "rtpjpegpay"))):
    sys.exit("GStreamer's base and good plugins are missing")

user, password, *clip_or_size = sys.argv[1:]
stream = GstRtspServer.RTSPMediaFactory()
if len(clip_or_size) == 1:
    stream.set_launch(
        f'( filesrc location="{clip_or_size[0]}" ! matroskademux'
        " ! rtph264pay name=pay0 config-interval=-1 )"
    )
else:
    width, height = clip_or_size or (320, 240)
    stream.set_launch(
        "( videotestsrc pattern=red is-live=true"
        f" ! video/x-raw,format=I420,width={width},height={height},framerate=15/1"
        " ! jpegenc ! rtpjpegpay name=pay0 )"
    )
stream.set_protocols(GstRtsp.RTSPLowerTrans.TCP)
rights = GstRtspServer.RTSPPermissions()
for right in ("media.factory.access", "media.factory.construct"):
    rights.add_permission_for_role("viewer", right, True)
stream.set_permissions(rights)

token = GstRtspServer.RTSPToken()
token.set_string("media.factory.role", "viewer")
login = GstRtspServer.RTSPAuth()
login.add_basic(GstRtspServer.RTSPAuth.make_basic(user, password), token)

server = GstRtspServer.RTSPServer(address="127.0.0.1", service="0")
server.set_auth(login)
server.get_mount_points().add_factory("/door", stream)
server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
