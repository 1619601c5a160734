"""What a game's own render feature may ask of glium works in the browser too."""

import subprocess
from contextlib import closing
from pathlib import Path

from . import tools
from .browser import StaticHost
from .chromium import Chromium
from .machines import Linux, require, wait_until

PAGE = """<!doctype html>
<link rel="icon" href="data:,">
<script type="module">
  import start, { run_checks } from "./checks.js";
  globalThis.tickstone = { detachedCanvas: () => document.createElement("canvas") };
  await start();
  run_checks();
  console.log("passed");
</script>
"""


def check(folder: Path) -> None:
    programs = tools.cargo(tools.WEB, "test", "--no-run", "--package=tickstone-gl", "--test=through_glium")
    run(programs[0][0], folder)


def run(program: Path, folder: Path) -> None:
    subprocess.run(["wasm-bindgen", "--target=web", "--out-name=checks", "--out-dir", folder, program], check=True)
    (folder / "index.html").write_text(PAGE)
    with (
        Linux() as linux,
        closing(StaticHost(folder)) as host,
        closing(Chromium(linux.home / "profile", linux.environment)) as chromium,
    ):
        tab = chromium.new_tab()
        tab.call("Page.navigate", url=host.url)
        wait_until(lambda: "passed" in tab.stdout or bool(tab.complaints), "the end of the checks")
        require(not tab.stderr and not tab.complaints, "\n".join([tab.stderr, *tab.complaints]))
