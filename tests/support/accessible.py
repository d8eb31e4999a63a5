"""The accessible tree, read straight from the bus.

pyatspi waits for each answer in turn, which takes seconds for a window, and it can crash when a
program goes away. This asks many questions at once and keeps nothing.
"""

import functools

ACCESSIBLE = "org.a11y.atspi.Accessible"
PROPERTIES = "org.freedesktop.DBus.Properties"
DESKTOP = ("org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root")
WINDOW_COORDINATES = 1


@functools.cache
def _libraries():
    """Loaded late: most tests have no window, and the bus does not exist at first."""
    import gi

    gi.require_version("Atspi", "2.0")
    from gi.repository import Atspi, Gio, GLib

    return Atspi, GLib, Gio.bus_get_sync(Gio.BusType.SESSION)


def _plain(name):
    """GTK 4.8 keeps a label's mnemonic in its name and repeats the label: "_Record Record"."""
    first, rest = name[: (len(name) + 1) // 2], name[(len(name) + 1) // 2 + 1 :]
    return rest if "_" in first and first.replace("_", "", 1) == rest else name


class Node:
    """One object. Its name, role and children are those that it had when it was read."""

    def __init__(self, address, parent=None):
        self.address, self.parent = address, parent
        self.name, self.role, self.children = "", "", []

    def _call(self, interface, method, signature, *arguments):
        _, glib, bus = _libraries()
        values = glib.Variant(signature, arguments)
        return bus.call_sync(*self.address, interface, method, values, None, 0, 60_000).unpack()[0]

    def activate(self):
        """False if it is insensitive."""
        return self._call("org.a11y.atspi.Action", "DoAction", "(i)", 0)

    def box(self):
        """x, y, width and height within the window."""
        return self._call("org.a11y.atspi.Component", "GetExtents", "(u)", WINDOW_COORDINATES)

    def description(self):
        return self._call(PROPERTIES, "Get", "(ss)", ACCESSIBLE, "Description")

    def text(self):
        length = self._call(PROPERTIES, "Get", "(ss)", "org.a11y.atspi.Text", "CharacterCount")
        return self._call("org.a11y.atspi.Text", "GetText", "(ii)", 0, length)

    def walk(self, depth=999):
        """Reads it and all below it anew, and lists them in the order of the widget tree."""
        top = Node(self.address, self.parent)
        _Reading().run(top, depth)
        found, pending = [], [top]
        while pending:
            found.append(pending.pop())
            pending.extend(child for child in reversed(found[-1].children) if child is not None)
        return found


class _Reading:
    """Fills in nodes. One that goes away meanwhile stays empty."""

    def __init__(self):
        self.atspi, self.glib, self.bus = _libraries()
        self.waiting = 0

    def run(self, node, depth):
        context = self.glib.MainContext()
        context.push_thread_default()
        try:
            self.visit(node, depth)
            while self.waiting:
                context.iteration(True)
        finally:
            context.pop_thread_default()

    def ask(self, node, interface, method, arguments, then):
        def answered(bus, result):
            self.waiting -= 1
            try:
                answer = bus.call_finish(result).get_child_value(0)
            except self.glib.Error:
                return
            then(answer)

        self.waiting += 1
        self.bus.call(*node.address, interface, method, arguments, None, 0, 60_000, None, answered)

    def get(self, node, name, then):
        arguments = self.glib.Variant("(ss)", (ACCESSIBLE, name))
        self.ask(node, PROPERTIES, "Get", arguments, lambda value: then(value.get_variant()))

    def visit(self, node, depth):
        def got_name(name):
            node.name = _plain(name.get_string())

        def got_role(role):
            name = self.atspi.role_get_name(role.get_uint32())
            node.role = "button" if name in ("push button", "toggle button") else name

        def got_child(index, reference):
            address = [reference.get_child_value(i).get_string() for i in range(2)]
            if address[0]:
                node.children[index] = Node(address, node)
                self.visit(node.children[index], depth - 1)

        # Not GetChildren: GTK 4.8 leaves some out there.
        def got_count(count):
            node.children = [None] * count.get_int32()
            for index in range(len(node.children)):
                place = self.glib.Variant("(i)", (index,))
                then = functools.partial(got_child, index)
                self.ask(node, ACCESSIBLE, "GetChildAtIndex", place, then)

        self.get(node, "Name", got_name)
        self.ask(node, ACCESSIBLE, "GetRole", None, got_role)
        if depth > 0:
            self.get(node, "ChildCount", got_count)
