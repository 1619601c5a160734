"""The browser draws what the desktop does, with no error from GL."""

import shutil
from pathlib import Path

from other_machines import ROOT

from . import pictures
from .browser import Browser
from .machines import Linux, require

LARGEST_MEAN_DIFFERENCE = 4
FOLDERS = ["assets/lantern-isle", "scripts", "examples/gallery", "examples/interface"]
SCENES = {
    "isle": ["run", "--ticks=30"],
    "isle at low quality": ["run", "--ticks=30", "--quality=low"],
    "won isle": ["replay", "assets/lantern-isle/win.replay"],
    "gallery": ["run", "examples/gallery", "--ticks=30"],
    "interface": ["run", "examples/interface", "--ticks=30"],
}


def check(folder: Path) -> None:
    for part in FOLDERS:
        shutil.copytree(ROOT / part, folder / part)
    with Linux() as linux, Browser() as browser:
        for name, arguments in SCENES.items():
            drawn = [pictures.draw(machine, folder, name, arguments) for machine in (linux, browser)]
            difference = pictures.mean_difference(*drawn)
            print(f"{name:20} differs by a mean of {difference:.2f}/255")
            require(difference <= LARGEST_MEAN_DIFFERENCE, f"compare the pictures in {pictures.FOLDER}")
