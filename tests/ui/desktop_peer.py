"""The rest of a desktop: a session manager and a notification service that print the calls they
get, and a window from which the argument, a path or a text, can be dragged."""

import sys

import gi

gi.require_versions({"Gdk": "4.0", "Gtk": "4.0"})
from gi.repository import Gdk, Gio, GLib, Gtk  # noqa: E402

INTERFACES = """<node>
  <interface name="org.gnome.SessionManager">
    <method name="Inhibit">
      <arg type="s"/><arg type="u"/><arg type="s"/><arg type="u"/><arg type="u" direction="out"/>
    </method>
    <method name="Uninhibit"><arg type="u"/></method>
    <method name="RegisterClient">
      <arg type="s"/><arg type="s"/><arg type="o" direction="out"/>
    </method>
  </interface>
  <interface name="org.freedesktop.Notifications">
    <method name="Notify">
      <arg type="s"/><arg type="u"/><arg type="s"/><arg type="s"/><arg type="s"/><arg type="as"/>
      <arg type="a{sv}"/><arg type="i"/><arg type="u" direction="out"/>
    </method>
  </interface>
</node>"""
REPLIES = {"Inhibit": ("(u)", (7,)), "Notify": ("(u)", (1,)), "RegisterClient": ("(o)", ("/c",))}


def answer(bus, sender, path, interface, method, parameters, invocation):
    print(method, parameters.unpack(), flush=True)
    invocation.return_value(GLib.Variant(*REPLIES[method]) if method in REPLIES else None)


bus = Gio.bus_get_sync(Gio.BusType.SESSION)
for interface in Gio.DBusNodeInfo.new_for_xml(INTERFACES).interfaces:
    bus.register_object("/" + interface.name.replace(".", "/"), interface, answer)
    Gio.bus_own_name_on_connection(bus, interface.name, Gio.BusNameOwnerFlags.NONE)

if sys.argv[1].startswith("/"):
    kind, content = "text/uri-list", f"{GLib.filename_to_uri(sys.argv[1])}\r\n"
else:
    kind, content = "text/plain;charset=utf-8", sys.argv[1]
label = Gtk.Label(label="Drag")
label.add_controller(
    Gtk.DragSource(
        content=Gdk.ContentProvider.new_for_bytes(kind, GLib.Bytes.new(content.encode()))
    )
)
Gtk.Window(title="Peer", child=label, default_width=200, default_height=200).present()
GLib.MainLoop().run()
