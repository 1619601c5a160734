"""Packed games in a real window of Chromium, with keys and a mouse from X, and sound to a real server."""

import json
import shutil
import time
from functools import partial
from pathlib import Path

from other_machines import ROOT

from . import pictures
from .browser import StaticHost, packed_player
from .chromium import Chromium, Tab
from .devices import Display, Speaker
from .machines import Linux, require, wait_until

GAMES = Path(__file__).with_name("games")
PATIENCE_SECONDS = 90

# The fox starts at z = 26, and the camera behind it has no yaw.
REPORTS = """fn on_update(dt) {
    if tick() == 10 { print("the game has begun"); }
    if tick() % 10 == 0 && this.entity.position.z < 24 { print("the fox has walked"); }
    if tick() % 10 == 0 && this.camera.rotation.yaw.abs() > 0.3 { print("the camera has turned"); }
    if this.entity.velocity.y > 5 { print("the fox has jumped"); }
"""

# No browser can be given a pad from outside, so this stands in for the page's list of them.
PAD = """
globalThis.pad = {id: "pad", index: 0, connected: true, mapping: "standard", timestamp: 0, axes: [0, 0, 0, 0],
    buttons: Array.from({length: 17}, () => ({pressed: false, value: 0}))};
navigator.getGamepads = () => [pad];
"""


class Player:
    """Somebody at a browser."""

    def __init__(self, linux: Linux, folder: Path) -> None:
        self.linux = linux
        self.folder = folder
        self.display = Display(linux)
        self.speaker = Speaker(linux)
        self.host = StaticHost(folder)
        self.chromium = Chromium(
            linux.home / "profile", linux.environment, "--window-size=640,500", "--window-position=0,0"
        )
        self.window = self.display.focus()

    def pack(self, level: str | Path, site: str) -> None:
        arguments = ["pack", str(level), "--target=web", f"--player={packed_player()}", f"--out={site}"]
        self.linux.run(arguments, self.folder).succeeds()

    def open(self, site: str, script: str = "") -> Tab:
        tab = self.chromium.new_tab()
        tab.call("Page.addScriptToEvaluateOnNewDocument", source=script)
        tab.call("Page.navigate", url=f"{self.host.url}{site}/")
        return tab

    def press(self, *keys: str) -> None:
        for key in keys:
            self.display.tool("xdotool", "key", key, "sleep", "1")

    def click(self, tab: Tab, x: float, y: float) -> None:
        """At a place on the page, from 0 to 1."""
        place = tab.evaluate(f"[screenX + {x} * innerWidth, screenY + outerHeight - (1 - {y}) * innerHeight]")
        self.display.tool("xdotool", "mousemove", *(str(int(pixels)) for pixels in place), "sleep", "1", "click", "1")

    def photograph(self, name: str) -> None:
        pictures.FOLDER.mkdir(exist_ok=True)
        time.sleep(2)
        self.display.tool("import", "-window", self.window, str(pictures.FOLDER / f"{name}.png"))

    def close(self) -> None:
        self.chromium.close()
        self.host.close()


def expect(tab: Tab, words: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    wait_until(lambda: words in tab.stdout or message(tab) or time.monotonic() > deadline, f"`{words}`")
    printed = [line for line in tab.stdout.splitlines() if not line.startswith("tick ")]
    require(words in tab.stdout, f"no `{words}` in {printed}\n{tab.stderr}{tab.complaints}\n{message(tab)}")


def message(tab: Tab) -> str:
    return str(tab.evaluate("document.querySelector('#message')?.textContent ?? ''"))


def finish(tab: Tab) -> None:
    require(not tab.complaints and not tab.stderr, f"{tab.complaints}\n{tab.stderr}")
    tab.close()


def check(folder: Path) -> None:
    with Linux() as linux:
        player = Player(linux, folder)
        try:
            player.pack(shutil.copytree(GAMES / "devices", folder / "Devices"), "devices")
            check_devices(player)
            check_failures(player)
            check_lantern_isle(player)
        finally:
            player.close()


def check_devices(player: Player) -> None:
    tab = player.open("devices", PAD)
    expect(tab, "visit 1, with a save: false")
    expect(tab, "tick 30")

    # A pad counts only while the page has the focus.
    player.click(tab, 0.9, 0.9)
    tab.evaluate("pad.axes[1] = -1; pad.buttons[0] = {pressed: true, value: 1}")
    expect(tab, "stick is 0,1")
    expect(tab, "jump is true")
    tab.evaluate("pad.axes[1] = 0; pad.buttons[0] = {pressed: false, value: 0}")

    player.click(tab, 0.1, 0.05)
    player.press("a", "b", "BackSpace")
    tab.call("Input.imeSetComposition", text="か", selectionStart=1, selectionEnd=1)
    tab.call("Input.insertText", text="火")
    expect(tab, "text is [a火]")
    player.press("ctrl+a", "ctrl+c", "End", "ctrl+v", "Return")
    expect(tab, "text is [a火a火]")
    expect(tab, "Field was used")

    tab.call("Emulation.setDeviceMetricsOverride", width=400, height=300, deviceScaleFactor=1, mobile=False)
    expect(tab, "size is 400x300")
    tab.call("Emulation.setTouchEmulationEnabled", enabled=True)
    tab.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[{"x": 200, "y": 150}])
    tab.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
    expect(tab, "Button was used")
    print("a pad, typing, an input method, the clipboard, resizing and a tap all reach the game")

    other = player.chromium.new_tab()
    wait_until(lambda: tab.evaluate("document.hidden"), "the page to be hidden")
    before = tab.stdout.count("tick ")
    time.sleep(10)
    rate = 30 * (tab.stdout.count("tick ") - before) / 10
    print(f"a hidden page runs {rate:.0f} ticks a second")
    require(rate >= 54, "it should run 60")
    other.close()

    tab.call("Page.reload")
    expect(tab, "visit 2, with a save: true")
    print("a setting and a save are there after a reload")
    finish(tab)

    tab = player.open("devices")
    expect(tab, "tick 30")
    tab.evaluate(
        "document.querySelector('canvas').getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()"
    )
    wait_until(lambda: message(tab), "a message", PATIENCE_SECONDS)
    printed = tab.stdout
    time.sleep(2)
    require(tab.stdout == printed, "the game goes on after its graphics were lost")
    tab.close()


def check_failures(player: Player) -> None:
    shutil.copytree(player.folder / "devices", player.folder / "broken", ignore=shutil.ignore_patterns("game.pack"))
    no_webgl = "HTMLCanvasElement.prototype.getContext = () => null"
    for site, script, words in (("devices", no_webgl, "WebGL2"), ("broken", "", "game.pack: HTTP status 404")):
        tab = player.open(site, script)
        wait_until(partial(message, tab), "a message", PATIENCE_SECONDS)
        require(words in message(tab), f"the page shows `{message(tab)}`")
        player.photograph(f"a page that says {words.partition(':')[0]}")
        tab.close()
    print("a page with no WebGL2, or without its game, says so")

    # winit panics if it cannot ask for a frame.
    tab = player.open("devices")
    expect(tab, "tick 60")
    tab.evaluate("requestAnimationFrame = () => { throw new Error() }; 0")
    wait_until(lambda: message(tab), "the crash", PATIENCE_SECONDS)
    player.photograph("a crash in Chromium")
    fetch = "fetch(document.querySelector('[download=\"%s\"]').href).then(r => r.bytes()).then(b => [...b])"
    log, recording = (bytes(tab.evaluate(fetch % name)) for name in ("crash.log", "crash.replay"))
    require(b"tick 60" in log and b"panicked" in log, f"the log is {log!r}")
    (player.folder / "crash.replay").write_bytes(recording)
    replay = ["replay", "crash.replay", "--headless", "--level=Devices"]
    require("tick 60" in player.linux.run(replay, player.folder).succeeds().stdout, "the recording is short")
    print("after a panic the page offers the log, and a recording that Linux replays")
    tab.close()


def check_lantern_isle(player: Player) -> None:
    for part in ("assets/lantern-isle", "scripts"):
        shutil.copytree(ROOT / part, player.folder / "source" / part)
    script = player.folder / "source/scripts/hero.rhai"
    script.write_text(script.read_text().replace("fn on_update(dt) {", REPORTS))
    player.pack("source/assets/lantern-isle/isle.scene.json", "isle")

    tab = player.open("isle")
    expect(tab, "the game has begun")
    require(player.speaker.peak() == 0, "there is sound before the first click")
    player.click(tab, 0.5, 0.5)
    wait_until(lambda: tab.evaluate("document.pointerLockElement !== null"), "the pointer's lock", PATIENCE_SECONDS)
    wait_until(lambda: player.speaker.peak() > 0.01, "sound", PATIENCE_SECONDS)
    print(f"a click locks the pointer and starts the sound, whose loudest sample is {player.speaker.peak():.2f}")

    for key, report in (("w", "the fox has walked"), ("space", "the fox has jumped")):
        require(report not in tab.stdout, f"{report} with no key pressed")
        player.display.tool("xdotool", "keydown", key)
        expect(tab, report)
        player.display.tool("xdotool", "keyup", key)
    require("the camera has turned" not in tab.stdout, "the camera has turned by itself")
    for _ in range(8):
        player.display.tool("xdotool", "mousemove_relative", "25", "0", "sleep", "0.3")
    expect(tab, "the camera has turned")
    player.photograph("isle in a window of Chromium")

    # The second button of the menu is Save, and the third Load.
    player.press("Escape", "Tab", "Return")
    wait_until(
        lambda: "lantern-isle.save" in json.dumps(tab.evaluate("tickstone.files.paths()")),
        "the menu's save",
        PATIENCE_SECONDS,
    )
    player.photograph("isle's menu in Chromium")
    finish(tab)

    tab = player.open("isle")
    expect(tab, "the game has begun")
    player.press("p", "Tab", "Tab", "Return")
    expect(tab, "the fox has walked")
    print("the fox walked, jumped and looked round, Escape opened the menu, and its save loads on the next visit")
    finish(tab)
