"""The `tickstone` command in Chromium, on the page that `pack` writes."""

import base64
import json
import shutil
import subprocess
import threading
from contextlib import suppress
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

from other_machines import ROOT

from . import tools
from .chromium import Chromium, Tab
from .machines import Linux, Machine, Result, program, require, wait_until

PAGE = ROOT / "src/cli/pack/page"
# In CSS pixels. It is small, since the CPU draws.
WINDOW_SIZE = (480, 270)


@cache
def packed_player() -> Path:
    """The folder of the optimised player, as `pack` builds it for a user."""
    site = tools.FOLDER / "site"
    pack: list[str | Path] = [program(None), "pack", "examples/tag", "--target=web", "--out", site]
    subprocess.run(pack, cwd=ROOT, env=tools.cross_environment(tools.WEB), check=True)
    return site


def unoptimised_program() -> Path:
    return program(tools.WEB, "--no-default-features", "--features=window")


@cache
def unoptimised_player() -> Path:
    """Builds the command for the web, and returns the folder of its `player.js`."""
    built = unoptimised_program()
    folder = tools.FOLDER / "web-player"
    subprocess.run(
        ["wasm-bindgen", "--target=web", "--no-typescript", "--out-name=player", "--out-dir", folder, built], check=True
    )
    return folder


class QuietHandler(SimpleHTTPRequestHandler):
    def handle(self) -> None:
        # A tab may be closed during a download.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *arguments: object) -> None:
        pass


class StaticHost:
    """Serves a folder on loopback, with no special headers."""

    def __init__(self, folder: Path) -> None:
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=str(folder)))
        self.url = f"http://127.0.0.1:{self.server.server_port}/"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self.server.shutdown()
        self.server.server_close()


class Page:
    """One run. It begins with a copy of its folder, and writes back the files that its arguments name."""

    def __init__(self, tab: Tab, arguments: list[str], folder: Path) -> None:
        self.tab = tab
        self.arguments = arguments
        self.folder = folder

    def status(self) -> int | None:
        status: int | None = self.tab.evaluate("globalThis.tickstone?.status")
        return status

    def printed(self) -> str:
        return self.tab.stdout + self.tab.stderr

    def wait_for(self, words: str) -> str:
        wait_until(lambda: self.status() is not None or words in self.printed(), f"`{words}`")
        require(words in self.printed(), f"it did not print `{words}`:\n{self.printed()}{self.tab.complaints}")
        return self.printed().partition(words)[2].partition("\n")[0]

    def finish(self) -> Result:
        wait_until(lambda: self.status() is not None, "the page's end")
        status = self.status() or 0
        for path in self.tab.evaluate("tickstone.files.paths()"):
            if any(path[1:] in (argument, argument.partition("=")[2]) for argument in self.arguments):
                text = self.tab.evaluate(f"tickstone.files.read({json.dumps(path)}).toBase64()")
                (self.folder / path[1:]).write_bytes(base64.b64decode(text))
        shown = self.tab.evaluate("document.querySelector('#message').textContent") if status else ""
        self.tab.close()
        # An error of GL's fails any check.
        complaints = "".join(f"Chromium: {complaint}\n" for complaint in self.tab.complaints)
        return Result(status or len(self.tab.complaints), self.tab.stdout, self.tab.stderr + complaints + shown)


class Browser(Machine):
    name = "Chromium"

    def __init__(self, player: Path | None = None) -> None:
        self.system = Linux()
        self.site = self.system.home / "site"
        shutil.copytree(PAGE, self.site)
        for name in ("player.js", "player_bg.wasm"):
            (self.site / name).symlink_to((player or unoptimised_player()) / name)
        (self.site / "icon.png").touch()
        self.host = StaticHost(self.site)
        self.chromium = Chromium(self.system.home / "profile", self.system.environment)
        self.runs = 0
        # JavaScript that each page runs before its own.
        self.first_script = ""

    def start(self, arguments: list[str], folder: Path) -> Page:
        self.runs += 1
        run = f"run-{self.runs}"
        (self.site / run).symlink_to(folder.resolve())
        files = [file.relative_to(folder) for file in folder.rglob("*") if file.is_file()]
        downloads = {f"/{file}": quote(f"{run}/{file}") for file in files}

        page = (PAGE / "index.html").read_text().replace("{{title}}", "Tickstone")
        start = f"page.start({json.dumps(arguments)}, {json.dumps(downloads)})"
        (self.site / f"{run}.html").write_text(page.replace("page.start()", start))

        tab = self.chromium.new_tab()
        width, height = WINDOW_SIZE
        tab.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        tab.call("Page.addScriptToEvaluateOnNewDocument", source=self.first_script)
        tab.call("Page.navigate", url=f"{self.host.url}{run}.html")
        return Page(tab, arguments, folder)

    def close(self) -> None:
        self.chromium.close()
        self.host.close()
        self.system.close()
