"""Where a browser is not like a desktop: 32-bit sizes, a small stack, no threads, and panics that cannot be caught."""

import shutil
from pathlib import Path

from other_machines import ROOT

from .browser import Browser, StaticHost, packed_player
from .hashes import final_hash
from .machines import Linux, require

GAMES = Path(__file__).with_name("games")


def check(folder: Path) -> None:
    shutil.copytree(GAMES, folder, dirs_exist_ok=True)
    with Linux() as linux, Browser(packed_player()) as browser:
        for mode in ("fast", "plain"):
            arguments = ["run", "widths", "--headless", "--ticks=1", f"--scripts={mode}"]
            native, web = (
                machine.run(arguments, folder).succeeds().stdout.splitlines() for machine in (linux, browser)
            )
            differences = [pair for pair in zip(native, web, strict=True) if pair[0] != pair[1]]
            require(native and not differences, f"Linux and Chromium print {differences[:5]}")
            print(f"{len(native)} results with numbers beyond 32 bits and deep recursion are Linux's, in {mode} mode")
        check_downloads(linux, browser, folder)


def check_downloads(linux: Linux, browser: Browser, folder: Path) -> None:
    """A level at a URL, whose models are binary files, and whose text begins with a byte-order mark."""
    for part in ("benches/scenes", "assets/lantern-isle"):
        shutil.copytree(ROOT / part, browser.site / part)
    level = "benches/scenes/shapes.scene.json"
    (browser.site / level).write_text((ROOT / level).read_text().replace('"Hull', '"Hüll'), encoding="utf-8-sig")
    hashes = [final_hash(machine, folder, "run", browser.host.url + level, "--ticks=1") for machine in (linux, browser)]
    require(hashes[0] == hashes[1], f"a level from a URL gives {hashes}")

    other_origin = StaticHost(browser.site)
    refused = browser.run(["run", other_origin.url + level, "--headless", "--ticks=1"], folder)
    other_origin.close()
    require("Access-Control-Allow-Origin" in refused.stderr, f"a host that allows no origin gave {refused}")
    print("a level loads from a URL, and a host that does not allow the page is named as the cause")
