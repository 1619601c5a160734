"""Comparing pictures. They are kept, for a person to look at."""

import shutil
import subprocess
from pathlib import Path

from . import tools
from .machines import Machine, require

FOLDER = tools.FOLDER / "pictures"


def draw(machine: Machine, folder: Path, name: str, arguments: list[str]) -> Path:
    """The last tick of a run with no window."""
    file = f"{name} on {machine.name}.png"
    result = machine.run([*arguments, "--headless", "--size=640x360", "--screenshot", file], folder)
    result.succeeds()
    # A shader that does not compile is only a warning.
    require("warning:" not in result.stderr, result.stderr)
    FOLDER.mkdir(exist_ok=True)
    return Path(shutil.move(folder / file, FOLDER / file))


def mean_difference(first: Path, second: Path) -> float:
    """Of the red, green and blue of every pixel, from 0 to 255."""
    command: list[str | Path] = ["compare", "-alpha", "off", "-metric", "MAE", first, second, "null:"]
    # It prints `ABSOLUTE (SHARE)`.
    return 255 * float(subprocess.run(command, capture_output=True, text=True).stderr.split()[1].strip("()"))
