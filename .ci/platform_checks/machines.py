"""The `tickstone` command on each platform, behind one interface."""

import os
import shutil
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol, Self

from . import tools

# It allows for an unoptimised build under an emulator, on a busy machine.
PATIENCE_SECONDS = 900


class Failure(Exception):
    """A check has found something wrong."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise Failure(problem)


def wait_until(condition: Callable[[], object], what: str, seconds: float = PATIENCE_SECONDS) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        require(time.monotonic() < deadline, f"waited {seconds} seconds for {what}")
        time.sleep(0.1)


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    def succeeds(self) -> Self:
        require(self.status == 0, f"it ended with status {self.status}:\n{self.stdout}{self.stderr}")
        return self


class Running(Protocol):
    """A command that has been started."""

    def wait_for(self, words: str) -> str:
        """Waits for a line that has `words`, on either stream, and returns the rest of that line."""

    def finish(self) -> Result:
        """Waits for its end. Its files are then in its folder."""


class Machine(ABC):
    """One platform, with user folders of its own. Leaving its `with` block ends all that it has started."""

    name: str

    @abstractmethod
    def start(self, arguments: list[str], folder: Path) -> Running:
        """Starts `tickstone`, which reads and writes files relative to `folder`."""

    @abstractmethod
    def close(self) -> None: ...

    def run(self, arguments: list[str], folder: Path) -> Result:
        return self.start(arguments, folder).finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Process:
    """A program on this machine. It prints to files, as Wine's services would keep a pipe open after its end."""

    def __init__(self, command: Sequence[str | Path], folder: Path, environment: dict[str, str], logs: Path) -> None:
        self.logs = Path(tempfile.mkdtemp(dir=logs))
        with open(self.logs / "stdout", "wb") as stdout, open(self.logs / "stderr", "wb") as stderr:
            self.child = subprocess.Popen(
                command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
            )

    def printed(self, stream: str) -> str:
        return (self.logs / stream).read_text(errors="replace")

    def wait_for(self, words: str) -> str:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            is_over = self.child.poll() is not None or time.monotonic() > deadline
            streams = [self.printed("stdout"), self.printed("stderr")]
            for text in streams:
                rest, line_end, _ = text.partition(words)[2].partition("\n")
                if line_end:
                    return rest
            require(not is_over, f"it did not print `{words}`:\n{''.join(streams)}")
            time.sleep(0.05)

    def finish(self, seconds: float = PATIENCE_SECONDS) -> Result:
        try:
            return Result(self.child.wait(seconds), self.printed("stdout"), self.printed("stderr"))
        except subprocess.TimeoutExpired:
            raise Failure(f"it is still running:\n{self.printed('stdout')}{self.printed('stderr')}") from None

    def stop(self) -> None:
        """Asks first, so that a server can remove its sockets."""
        self.child.terminate()
        try:
            self.child.wait(10)
        except subprocess.TimeoutExpired:
            self.child.kill()
            self.child.wait()


@cache
def program(target: str | None, *features: str) -> Path:
    """Builds the command, unoptimised."""
    built = tools.cargo(target, "build", *features)
    return next(file for file, _ in built if file.stem == "tickstone")


class Linux(Machine):
    """This machine. It has no display and no sound server, until `environment` names them."""

    name = "Linux x86-64"

    def __init__(self) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="tickstone-"))
        self.processes: list[Process] = []
        self.environment = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "HOME": str(self.home)}
        self.environment["XDG_RUNTIME_DIR"] = str(self.home)

    def command(self) -> list[str | Path]:
        return [program(None)]

    def start(self, arguments: list[str], folder: Path) -> Process:
        return self.start_program([*self.command(), *arguments], folder)

    def start_program(self, command: Sequence[str | Path], folder: Path | None = None) -> Process:
        """Starts any program in the same surroundings."""
        self.processes.append(Process(command, folder or self.home, self.environment, self.home))
        return self.processes[-1]

    def close(self) -> None:
        for process in reversed(self.processes):
            process.stop()
        shutil.rmtree(self.home)


class Arm(Linux):
    """The server build, under qemu."""

    name = "Linux aarch64"

    def command(self) -> list[str | Path]:
        return ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", program(tools.ARM, "--no-default-features")]


class Windows(Linux):
    """Wine, with a prefix and so a Wine server of its own."""

    name = "Windows"

    def __init__(self) -> None:
        super().__init__()
        self.prefix = self.home / "wine"
        # The system's own folder is large, and nothing that runs here changes it.
        shutil.copytree(tools.WINE_PREFIX, self.prefix, symlinks=True, ignore=shutil.ignore_patterns("windows"))
        (self.prefix / "drive_c/windows").symlink_to(tools.WINE_PREFIX / "drive_c/windows")
        self.environment |= tools.WINE_VARIABLES | {"WINEPREFIX": str(self.prefix)}

    def command(self) -> list[str | Path]:
        return ["wine", program(tools.WINDOWS)]

    def close(self) -> None:
        for option in ("--kill", "--wait"):
            subprocess.run(["wineserver", option], env=self.environment)
        super().close()
