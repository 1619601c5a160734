"""A game that is packed for Windows and then signed, as its player meets it."""

import os
import shutil
import subprocess
from pathlib import Path

from . import pictures, tools
from .devices import Display
from .machines import Linux, Process, Windows, program, require, wait_until

WIN = "--headless --input=tests/win.input.json --ticks=240"


def check(folder: Path) -> None:
    pictures.FOLDER.mkdir(exist_ok=True)
    with Windows() as windows, Linux() as linux:
        display = Display(windows)
        linux.run(["new", "."], folder).succeeds()
        flags = [f"--player={program(tools.WINDOWS)}", "--name=My Coins", "--game-version=1.2.3", "--out=unsigned.exe"]
        linux.run(["pack", *flags], folder).succeeds()
        sign(folder)
        shell_source = Path(__file__).with_name("shell.c")
        subprocess.run(
            ["x86_64-w64-mingw32-gcc", "-municode", shell_source, "-lversion", "-oshell.exe"], cwd=folder, check=True
        )

        def shell(action: str, game: str, flags: str = "") -> Process:
            return windows.start_program(["wine", "shell.exe", action, game, f"{game} {flags}"], folder)

        described = shell("describe", "game.exe").finish().succeeds().stdout.strip()
        require(described == "My Coins 1.2.3 with 2 icons", f"Windows describes it as `{described}`")
        redirected = windows.start_program(["wine", "game.exe", *WIN.split()], folder).finish().succeeds()
        require(redirected.stdout == "You win!\n", f"it printed `{redirected.stdout}` to a file")
        at_prompt = shell("prompt", "game.exe", "--version").finish().succeeds()
        require(at_prompt.stdout.startswith("tickstone "), f"it printed `{at_prompt.stdout}` to its parent's console")
        print("the signed game has its name, version and icon, and prints to a file and to its parent's console")

        look_and_close(shell("click", "game.exe", "--size=640x360"), display, "My Coins", 0)
        shutil.copy(folder / "unsigned.exe", folder / "cut.exe")
        os.truncate(folder / "cut.exe", (folder / "cut.exe").stat().st_size - 100)
        look_and_close(shell("click", "cut.exe"), display, "cut", 1)
        print("a click opens its window and no console, and a copy that has lost its game shows a message box")


def sign(folder: Path) -> None:
    for command in (
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=throwaway",
        "osslsigncode sign -certs certificate.pem -key key.pem -in unsigned.exe -out game.exe",
        "osslsigncode verify -CAfile certificate.pem -in game.exe",
    ):
        result = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True)
        require(result.returncode == 0, f"`{command}` failed:\n{result.stdout}{result.stderr}")


def look_and_close(game: Process, display: Display, title: str, status: int) -> None:
    window = display.focus()
    titles = [line.split(maxsplit=3)[3] for line in display.tool("wmctrl", "-l").splitlines()]
    require(titles == [title], f"the windows are {titles}")
    picture = str(pictures.FOLDER / f"{title} packed for Windows.png")

    def count_colours() -> int:
        display.tool("import", "-window", window, picture)
        return int(display.tool("identify", "-format", "%k", picture))

    wait_until(lambda: count_colours() > 100, "more than an empty window")
    display.tool("wmctrl", "-i", "-c", window)
    require(game.finish().status == status, f"it did not end with status {status}")
