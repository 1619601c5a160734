"""Ticks go on while Windows holds the event loop, and while the window is minimised."""

import json
from pathlib import Path

from .devices import Display
from .machines import Process, Windows, require, wait_until

SCRIPTS = [{"type": "SCRIPT", "script": "clock"}, {"type": "SCRIPT", "script": "hud", "local": True}]
LEVEL = {"version": 5, "entities": [{"id": "a", "name": "A", "components": SCRIPTS}]}
CLOCK = 'fn on_update(dt) { if tick() % 60 == 0 { print("a second"); } }'
HUD = """fn on_frame(dt) {
    if screen_size().x > 340 { print("wider"); }
    if screen_size().x > 400 { print("quitting"); quit(); }
}"""
STALLED_SECONDS = 60


def check(folder: Path) -> None:
    (folder / "main.scene.json").write_text(json.dumps(LEVEL))
    (folder / "clock.rhai").write_text(CLOCK)
    (folder / "hud.rhai").write_text(HUD)
    with Windows() as windows:
        display = Display(windows)
        # With no help from the window manager, Wine draws the frame and runs its own loops for it, as Windows does.
        option = [r"HKCU\Software\Wine\X11 Driver", "/v", "Managed", "/d", "N", "/f"]
        windows.start_program(["wine", "reg", "add", *option]).finish().succeeds()

        # The window opens in the display's corner, with a title bar 23 pixels high and borders of 4.
        game = windows.start(["run", "main.scene.json", "--size=300x200", "--screenshot=after.png"], folder)
        game.wait_for("a second")
        xdotool(display, "mousemove 100 13 mousedown 1 sleep 1 mousemove 150 63 sleep 1 mousemove 200 113")
        require_ticks(game, "dragged")

        # The window is now at (100, 100), or else these find nothing.
        xdotool(display, "mouseup 1 sleep 1 mousemove 405 324 mousedown 1 sleep 1 mousemove 430 330 mousemove 465 330")
        wait_until(lambda: "wider" in game.printed("stdout"), "the window to grow", STALLED_SECONDS)
        require_ticks(game, "resized")

        xdotool(display, "mousemove 555 330")
        game.wait_for("quitting")
        xdotool(display, "sleep 1 mouseup 1")
        game.finish(STALLED_SECONDS).succeeds()
        require((folder / "after.png").exists(), "there is no screenshot")
        print("a game that quit during a drag ended with it, and drew its screenshot")

        game = windows.start(["run", "main.scene.json", "--size=300x200"], folder)
        game.wait_for("a second")
        xdotool(display, "mousemove 260 13 click 1")
        shape = "search --onlyvisible --name . getwindowgeometry %@"
        wait_until(lambda: "160x24" in xdotool(display, shape), "the window to shrink to its title", STALLED_SECONDS)
        require_ticks(game, "minimised")


def xdotool(display: Display, line: str) -> str:
    return display.tool("xdotool", *line.split())


def require_ticks(game: Process, state: str) -> None:
    def seconds() -> int:
        return game.printed("stdout").count("a second")

    before = seconds()
    wait_until(lambda: seconds() >= before + 3, f"ticks while the window is {state}", STALLED_SECONDS)
    print(f"ticks go on while the window is {state}")
