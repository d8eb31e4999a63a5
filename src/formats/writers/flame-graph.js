// Zoom and search for a flame graph in a browser. Escape undoes both.
(() => {
  "use strict";

  const MARGIN = 10, PADDING = 3, CELL = 7.25;
  const byId = (id) => document.getElementById(id);
  const page = document.documentElement;
  const frames = byId("frames");

  const boxes = Array.from(frames.children, (group) => {
    const [title, rect, text] = group.children;
    const label = title.textContent.replace(/ \([^(]*$/, "");
    const start = Number(rect.getAttribute("fg:x"));
    const end = start + Number(rect.getAttribute("fg:w"));
    const name = label.replace(/ \([^(]*\)$/, "");
    return { group, title, rect, text, label, name, start, end, y: Number(rect.getAttribute("y")) };
  });
  const boxOf = new Map(boxes.map((box) => [box.group, box]));
  const depthOf = (box) => Math.abs(box.y - boxes[0].y);

  // The file may have been saved zoomed in: then the last box of full width is where it starts.
  const home = boxes.filter((box) => box.rect.getAttribute("width") === "100.0000%").pop();
  let focus = home;
  let query = "";

  function fit(box, pixels) {
    const cells = Math.floor((pixels - 2 * PADDING) / CELL);
    if (cells < 3) return "";
    if (box.label.length <= cells) return box.label;
    return box.name.length <= cells ? box.name : `${box.name.slice(0, cells - 1)}…`;
  }

  function draw() {
    const pageWidth = page.getBoundingClientRect().width;
    const width = Math.max(pageWidth - 2 * MARGIN, 1);
    const scale = width / (focus.end - focus.start || 1);

    frames.setAttribute("width", width);
    byId("search").setAttribute("x", pageWidth - MARGIN);
    byId("unzoom").textContent = focus === home ? "" : "Reset Zoom";

    for (const box of boxes) {
      const left = (Math.max(box.start, focus.start) - focus.start) * scale;
      const pixels = (Math.min(box.end, focus.end) - focus.start) * scale - left;
      box.group.classList.toggle("hidden", pixels <= 0);
      box.group.classList.toggle("caller", focus !== home && depthOf(box) < depthOf(focus));
      if (pixels <= 0) continue;
      box.rect.setAttribute("x", left);
      box.rect.setAttribute("width", pixels);
      box.text.setAttribute("x", left + PADDING);
      box.text.textContent = fit(box, pixels);
    }
    highlight();
  }

  // The text as it is, in any case, or else as a regular expression.
  function makeMatcher() {
    let pattern = null;
    try {
      pattern = new RegExp(query, "i");
    } catch {
      // Half a label, such as "step (train", is a fair search.
    }
    const plain = query.toLowerCase();
    return (label) => label.toLowerCase().includes(plain) || Boolean(pattern?.test(label));
  }

  function highlight() {
    const matches = makeMatcher();
    const found = boxes.filter((box) =>
      box.group.classList.toggle("match", query !== "" && box !== boxes[0] && matches(box.label)));

    // Nested matches count once.
    let covered = 0, reached = focus.start;
    for (const box of found.sort((a, b) => a.start - b.start)) {
      const end = Math.min(box.end, focus.end);
      covered += Math.max(end - Math.max(box.start, reached), 0);
      reached = Math.max(reached, end);
    }
    const share = (100 * covered) / (focus.end - focus.start || 1);
    byId("matched").textContent = query === "" ? "" : `Matched: ${share.toFixed(1)}%`;
    byId("search").textContent = query === "" ? "Search" : "Reset Search";
  }

  function search() {
    query = prompt("Search for a name or a regular expression:", query) ?? query;
    highlight();
  }

  function zoom(box) {
    focus = box.end - box.start < home.end - home.start ? box : home;
    draw();
  }

  frames.addEventListener("click", (event) => zoom(boxOf.get(event.target.parentNode) ?? focus));
  frames.addEventListener("mouseover", (event) => {
    byId("details").textContent = boxOf.get(event.target.parentNode)?.title.textContent ?? "";
  });
  frames.addEventListener("mouseout", () => (byId("details").textContent = ""));
  byId("unzoom").addEventListener("click", () => zoom(home));
  byId("search").addEventListener("click", () => {
    if (query === "") return search();
    query = "";
    highlight();
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      query = "";
      zoom(home);
    } else if (event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey))) {
      event.preventDefault();
      search();
    }
  });
  addEventListener("resize", draw);

  page.removeAttribute("viewBox");
  page.setAttribute("width", "100%");
  page.style.background = byId("background").getAttribute("fill");
  draw();
})();
