"""A screen reader finds a name on every control."""

from support.folders import dump, make_job, put
from support.programs import wait_until
from support.window import VIEW_KEYS
from support.window_jobs import configure, select, start_script

CONTROLS = {
    *("button", "check box", "combo box", "entry", "progress bar"),
    *("slider", "spin button", "switch", "text"),
}


def is_named(node):
    """GTK 4.8 falls back on the name of a type. A part goes by the name of its control."""
    own = node.name and not node.name.startswith(("Gtk", "Adw", "Stk"))
    return own or (node.parent.role in CONTROLS and is_named(node.parent))


def lineage(node):
    return [*lineage(node.parent), f"{node.role} {node.name}"] if node else []


def is_turned_off(node):
    """The preferences window keeps its search on a page that is never shown."""
    return node.name == "GtkSearchEntry" and node.parent.parent.name == "GtkStackPage"


def check(window, text):
    window.wait_for(text)
    controls = [n for n in window.nodes() if n.role in CONTROLS and not is_turned_off(n)]
    assert controls
    unnamed = [" > ".join(lineage(node)[-7:]) for node in controls if not is_named(node)]
    assert not unnamed, "\n".join(unnamed)


def test_the_list_and_what_it_leads_to(desktop, spawn, folder):
    configure(desktop, duration=0)
    start_script(spawn, folder, "serve.py")
    window = desktop.open()
    select(window, "serve.py")
    check(window, "1 process to sample")
    for action, text in (("preferences", "Reports Folder"), ("hosts", "Add a Host")):
        window.action(action)
        check(window, text)
        window.key("Escape")
        window.wait_gone(text)
    window.key("ctrl+n")
    check(window, "Run In")
    window.key("Escape")
    window.wait_gone("Run In")
    for action in ("dump", "live"):
        window.action(action)
        check(window, "crunch_numbers")
        window.action("back")
        window.wait_gone("crunch_numbers")
    window.action("record")
    check(window, "Sampling")
    window.wait_gone("Recording 0:00")
    window.action("stop")
    window.wait_for("What Was Checked")
    window.action("reports")
    check(window, "Move to Trash")
    window.press("Title and Note")
    check(window, "They are kept")
    window.wait_for_focus("Title and Note")
    window.key("Escape")
    window.wait_for_focus()
    window.key("ctrl+l")
    check(window, "A path, a URI")


def test_every_view_of_a_result(desktop, folder):
    job = make_job(folder / "job")
    put(job / "dump/pid-100000.json", dump(100000, "main;step"))
    window = desktop.open(job)
    window.wait_for("What Was Checked")
    check(window, "Show the Evidence")
    for key in VIEW_KEYS:
        before = window.texts()
        window.key(key)
        wait_until(lambda seen=before: window.texts() != seen, "the view")
        check(window, "Result Menu")
    window.key("ctrl+f")
    check(window, "Nothing to Compare Yet")
