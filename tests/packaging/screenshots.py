"""Run by build-aux/screenshots. It fails rather than save a picture that shows the wrong thing."""

import os
from pathlib import Path

from support.installed import DEMO_SELECTED, record_selection, run
from support.programs import APP, SOURCE
from support.window import FRAME
from support.window_jobs import configure

IMAGES = SOURCE / "docs/images"
LOOK = "[Settings]\ngtk-font-name=Cantarell 11\ngtk-decoration-layout=:close\n"
# Two services and the window, where this script, itself a Python process, is out of sight.
SESSION = (
    *("unshare", "--pid", "--fork", "--kill-child", "--mount-proc"),
    *("setpriv", "--reuid=alice", "--regid=alice", "--init-groups", "sh", "-c"),
    f"gunicorn --workers 3 shop & python3 -m http.server --bind 127.0.0.1 8080 & {APP} --demo",
)
SERVICE = """
def application(environ, start_response):
    start_response("200 OK", [])
    return []
"""


def save(window, name, folder):
    shot = window.screenshot(folder / name)
    run("convert", shot, "-shave", FRAME, "+repage", "-strip", IMAGES / name)
    os.chown(IMAGES / name, IMAGES.stat().st_uid, IMAGES.stat().st_gid)


def test_take_screenshots(desktop, folder):
    home = Path("/run/home/alice")
    (home / "shop.py").write_text(SERVICE)
    configure(desktop, "alice", duration=10, reports_folder=str(home / "Stakeout"))
    config = desktop.home / "config-alice"
    (config / "gtk-4.0").mkdir()
    (config / "gtk-4.0/settings.ini").write_text(LOOK)

    env = {"HOME": str(home), "XDG_CONFIG_HOME": str(config), "XDG_RUNTIME_DIR": "/run/user/alice"}
    window = desktop.open(program=SESSION, env=env, cwd=home)
    window.resize(1280, 730)
    window.point(1500, 900)
    window.wait_for(DEMO_SELECTED)
    window.wait_for("gunicorn")
    save(window, "jobs.png", folder)

    record_selection(window, home / "Stakeout")
    window.wait_for("Rank 2 holds the others back")
    save(window, "report.png", folder)
