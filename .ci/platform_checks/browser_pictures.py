"""The browser draws what the desktop does, with no error from GL."""

import shutil
from pathlib import Path

from other_machines import ROOT

from . import pictures
from .browser import Browser
from .machines import Linux, require

LARGEST_MEAN_DIFFERENCE = 4
FOLDERS = ["assets/lantern-isle", "scripts", "examples/gallery", "examples/interface", "tests/scenes/effects"]
SCENES = {
    "isle": ["run", "--ticks=30"],
    "isle at low quality": ["run", "--ticks=30", "--quality=low"],
    "won isle": ["replay", "assets/lantern-isle/win.replay"],
    "gallery": ["run", "examples/gallery", "--ticks=30"],
    "interface": ["run", "examples/interface/interface.scene.json", "--ticks=30"],
    "effects": ["run", "tests/scenes/effects", "--ticks=3"],
}
# Leaves WebGL with only the extensions in the list that replaces `%s`.
ONLY_EXTENSIONS = """
const getExtension = WebGL2RenderingContext.prototype.getExtension;
WebGL2RenderingContext.prototype.getExtension = function (name) {
  return %s.includes(name) ? getExtension.call(this, name) : null;
};
"""


def check(folder: Path) -> None:
    for part in FOLDERS:
        shutil.copytree(ROOT / part, folder / part)
    with Linux() as linux, Browser() as browser:
        for name, arguments in SCENES.items():
            compare(linux, browser, folder, name, arguments)

        # Many phones cannot filter the 32-bit floats of a sky or of a panorama.
        browser.first_script = ONLY_EXTENSIONS % ["EXT_color_buffer_float"]
        for name in ("gallery", "effects"):
            compare(linux, browser, folder, f"{name} with no extras", SCENES[name])

        browser.first_script = ONLY_EXTENSIONS % []
        refused = browser.run([*SCENES["gallery"], "--headless", "--screenshot=none.png"], folder)
        require(refused.status == 1 and "lacks EXT_color_buffer_float" in refused.stderr, f"with none, {refused}")


def compare(linux: Linux, browser: Browser, folder: Path, name: str, arguments: list[str]) -> None:
    drawn = [pictures.draw(machine, folder, name, arguments) for machine in (linux, browser)]
    difference = pictures.mean_difference(*drawn)
    print(f"{name:24} differs by a mean of {difference:.2f}/255")
    require(difference <= LARGEST_MEAN_DIFFERENCE, f"compare the pictures in {pictures.FOLDER}")
