"""How soon the workbench shows its answer after a key is pressed. It needs Chromium."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from statistics import median

from benchmarks.bench import CHECKOUT, Bench, Row
from benchmarks.scenarios import PARTY

_WANTED = 1.0  # seconds
_STAGES = "first answer", "figures of `sim run`", "first plot"
_SIX_CELLS = """\
[[matchups]]
a = "knight"
b = ["ogre", "troll", "barbarian 5"]

[variants.ac]

[variants.protection]
armor_model = "protection"

[fighters.knight]
bab = 5
str = 16
weapon = "longsword"
armor = "full plate"
hp = 50"""
# A key changes the last digit of each text.
_PARTY = f"""{PARTY.replace("wizard 7", "hero")}
[fighters.hero]
class = "wizard"
level = 7
hp = 40"""
# Timed inside the page, from the key to each of `_STAGES`.
_WATCH = """() => {
  window.times = new Promise(done => addEventListener("input", () => {
    const started = performance.now(), times = [];
    const stages = [
      "#shown:not(.stale)", "#results[aria-busy=false]", "#pictures > :first-child:not(.old)"
    ];
    new MutationObserver((_, observer) => {
      while (times.length < stages.length && document.querySelector(stages[times.length]))
        times.push(performance.now() - started);
      if (times.length === stages.length) { observer.disconnect(); done(times); }
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
  }, { once: true }));
}"""


def rows(bench: Bench) -> Iterator[Row]:
    yield from _timed(bench, "six cells", _SIX_CELLS, "123456789")
    yield from _timed(bench, "the party", _PARTY, "12345")


def _timed(bench: Bench, name: str, text: str, digits: str) -> Iterator[Row]:
    from playwright.sync_api import sync_playwright

    (file := bench.folder / f"{name}.toml").write_text(text)
    command = [sys.executable, "-m", "sim", "serve", str(file), "--port", "0", "--no-browser"]
    times = []
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=CHECKOUT) as server,
        sync_playwright() as playwright,
    ):
        try:
            chromium = shutil.which("chromium") or shutil.which("chromium-browser")
            page = playwright.chromium.launch(executable_path=chromium).new_page()
            page.goto(re.search(r"http\S+", server.stdout.readline())[0])
            page.locator("#pictures img").first.wait_for()
            page.locator("#text-tab").click()
            page.locator("#text").press("ControlOrMeta+End")
            # Each key makes new fights, and comes while the other plots are being drawn.
            for digit in digits:
                page.keyboard.press("Shift+ArrowLeft")
                page.evaluate(_WATCH)
                page.keyboard.press(digit)
                times.append(page.evaluate("times"))
        finally:
            server.terminate()
    for shown, each in zip(_STAGES, zip(*times, strict=True), strict=True):
        seconds = median(each) / 1e3
        yield Row(
            f"workbench, {name}: time from a key to the {shown} / 1 s",
            f"{seconds:.2f} s; the slowest of {len(each)} {max(each) / 1e3:.2f} s",
            seconds / _WANTED,
            1 if shown == _STAGES[0] else None,
            at_most=True,
        )
