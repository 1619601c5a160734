"""Lantern Isle on Windows, as a player and its author use it."""

import json
import shutil
import signal
from pathlib import Path

from other_machines import ROOT, dumped_hash

from . import pictures
from .devices import Display, Speaker
from .machines import Linux, Windows, require, wait_until

LEVEL = r"assets\lantern-isle\isle.scene.json"

# The fox starts at z = 26, and faces the island's middle.
REPORTS = """fn on_update(dt) {
    if tick() % 10 == 0 { print("the script is new"); }
    if this.entity.position.z < 24 { print("the fox has walked"); }
    if this.entity.velocity.y > 5 { print("the fox has jumped"); }
"""


def check(folder: Path) -> None:
    for part in ("assets/lantern-isle", "scripts"):
        shutil.copytree(ROOT / part, folder / part)
    with Windows() as windows, Linux() as linux:
        display = Display(windows)
        check_picture(windows, linux, folder)
        check_window(windows, linux, display, folder)
        check_server(windows, linux, folder)


def check_picture(windows: Windows, linux: Linux, folder: Path) -> None:
    drawn = [pictures.draw(machine, folder, "isle", ["--ticks=30"]) for machine in (windows, linux)]
    difference = pictures.mean_difference(*drawn)
    print(f"a picture with no window differs from Linux's by a mean of {difference:.2f}/255")
    require(difference < 1, f"compare the pictures in {pictures.FOLDER}")


def check_window(windows: Windows, linux: Linux, display: Display, folder: Path) -> None:
    menu = folder / "scripts/menu.rhai"
    menu.write_text(menu.read_text().replace("this.show_options();", 'this.show_options(); print("the menu is open");'))
    speaker = Speaker(windows)
    game = windows.start(["run", LEVEL, "--size=640x360", "--record=played.replay", "--dump=played.json"], folder)
    window = display.focus()
    wait_until(lambda: speaker.peak() > 0.01, "sound")
    print(f"the speaker's loudest sample is {speaker.peak():.2f}")

    script = folder / "scripts/hero.rhai"
    script.write_text(script.read_text().replace("fn on_update(dt) {", REPORTS))
    game.wait_for("the script is new")
    print("a script was reloaded")

    for key, report in (("w", "the fox has walked"), ("space", "the fox has jumped")):
        require(report not in game.printed("stdout"), f"{report} with no key pressed")
        display.tool("xdotool", "keydown", key)
        game.wait_for(report)
        display.tool("xdotool", "keyup", key)
    display.tool("import", "-window", window, str(pictures.FOLDER / "isle in a window on Windows.png"))

    display.tool("xdotool", "key", "Escape")
    game.wait_for("the menu is open")
    # Its second button is Save.
    display.tool("xdotool", "key", "Tab", "Return")
    slots = "drive_c/users/*/AppData/Roaming/tickstone/*/lantern-isle.save"
    wait_until(lambda: any(windows.prefix.glob(slots)), "the menu's save")
    display.tool("wmctrl", "-i", "-c", window)
    game.finish().succeeds()

    shutil.copy(next(windows.prefix.glob(slots)), folder / "slot.save")
    linux.run(["run", "--load=slot.save", "--headless", "--ticks=1"], folder).succeeds()
    linux.run(["replay", "played.replay", "--headless", "--dump=replayed.json"], folder).succeeds()
    entities = json.loads((folder / "played.json").read_bytes())["entities"]
    fox = next(entity for entity in entities if entity["id"] == "hero")
    require(fox["position"][2] > 4, "the fox crossed the bridge, so the key's release came late")
    require(dumped_hash(folder / "replayed.json") == dumped_hash(folder / "played.json"), "the replay ends elsewhere")
    print("the fox walked and jumped by keyboard, the menu saved, and Linux reads the save and replays the recording")


def check_server(windows: Windows, linux: Linux, folder: Path) -> None:
    server = windows.start(["serve", "--address=127.0.0.1:0", "--save=served.save", "--timeout=120"], folder)
    address = server.wait_for("listening at ")
    joined = linux.run(["join", address, "--headless", "--ticks=60", "--timeout=120"], folder).succeeds()
    require("warning" not in joined.stderr, joined.stderr)

    # Wine turns this into a console's Ctrl-C.
    server.child.send_signal(signal.SIGINT)
    server.finish().succeeds()
    linux.run(["run", "--load=served.save", "--headless", "--ticks=1"], folder).succeeds()
    print("a Linux player joined a Windows server, which saved on Ctrl-C")
