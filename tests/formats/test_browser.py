"""The flame graph's script, in a real browser."""

import html
import json
import re
import subprocess

from support import spell
from support.programs import cli

# Runs in the SVG after its own script, and leaves what it saw in the document.
DRIVER = """
const box = (name) => [...document.querySelectorAll("#frames g")]
  .find((group) => group.firstChild.textContent.startsWith(name));
const width = (name) => Math.round(100 * box(name).children[1].getBoundingClientRect().width
  / box("all").children[1].getBoundingClientRect().width);
const click = (element) => element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
const look = () => [width("step"), width("load"), document.getElementById("matched").textContent,
  document.querySelectorAll(".match").length];
const seen = [look()];
window.prompt = () => "GRÖßE|step";
click(document.getElementById("search"));
seen.push(look());
click(box("load").children[1]);
seen.push(look());
dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
seen.push(look());
document.documentElement.setAttribute("data-seen", JSON.stringify(seen));
"""


def test_zoom_and_search(folder):
    (folder / "in").write_bytes(spell.speedscope(spell.SMALL))
    start, end, _ = cli("convert", folder / "in", "--to", "svg").stdout.rpartition("</svg>")
    (folder / "graph.svg").write_text(f"{start}<script><![CDATA[{DRIVER}]]></script>{end}")

    command = ["chromium", "--headless", "--no-sandbox", "--dump-dom", folder / "graph.svg"]
    page = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert json.loads(html.unescape(re.search('data-seen="(.*?)"', page)[1])) == [
        [50, 40, "", 0],
        [50, 40, "Matched: 60.0%", 3],
        [0, 100, "Matched: 25.0%", 3],
        [50, 40, "", 0],
    ]
