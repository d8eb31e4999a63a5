"""Reads the names in the accessible tree.

pyatspi waits for each answer in turn, which takes seconds for a window. This asks for many at once.
"""

import functools
from typing import NamedTuple

INTERFACE = "org.a11y.atspi.Accessible"
PROPERTIES = "org.freedesktop.DBus.Properties"
DESKTOP = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")


class Entry(NamedTuple):
    place: tuple  # child indices from the desktop
    name: str
    role: str


@functools.cache
def _bus():
    from gi.repository import Gio

    return Gio.bus_get_sync(Gio.BusType.SESSION)


def read_tree(with_roles):
    """Every object, in the order of the widget tree. One that goes away meanwhile is left out."""
    import pyatspi
    from gi.repository import GLib

    context = GLib.MainContext()
    names, roles, waiting = {}, {}, []

    def answered(bus, result, then):
        waiting.pop()
        try:
            answer = bus.call_finish(result).get_child_value(0)
        except GLib.Error:
            return
        then(answer)

    def ask(address, interface, method, arguments, then):
        waiting.append(method)
        _bus().call(*address, interface, method, arguments, None, 0, 30_000, None, answered, then)

    def get(address, name, then):
        arguments = GLib.Variant("(ss)", (INTERFACE, name))
        ask(address, PROPERTIES, "Get", arguments, lambda value: then(value.get_variant()))

    def visit(place, reference):
        # Not GetChildren: GTK 4.8 leaves some out there, and counts them differently.
        def got_count(count):
            for index in range(count.get_int32()):
                got_child = functools.partial(visit, (*place, index))
                ask(address, INTERFACE, "GetChildAtIndex", GLib.Variant("(i)", (index,)), got_child)

        def got_name(name):
            names[place] = name.get_string()

        def got_role(role):
            roles[place] = pyatspi.Atspi.role_get_name(role.get_uint32())

        address = [reference.get_child_value(i).get_string() for i in range(2)]
        if not address[0]:
            return
        get(address, "ChildCount", got_count)
        if place:
            get(address, "Name", got_name)
        if place and with_roles:
            ask(address, INTERFACE, "GetRole", None, got_role)

    context.push_thread_default()
    try:
        visit((), GLib.Variant("(so)", DESKTOP))
        while waiting:
            context.iteration(True)
    finally:
        context.pop_thread_default()
    return [Entry(place, names[place], roles.get(place, "")) for place in sorted(names)]


def object_at(place):
    """The pyatspi object, or None if it has gone."""
    import pyatspi
    from gi.repository import GLib

    node = pyatspi.Registry.getDesktop(0)
    try:
        for index in place:
            node.clear_cache()
            if (node := node.getChildAtIndex(index)) is None:
                return None
    except GLib.Error:
        return None
    node.clear_cache()
    return node
