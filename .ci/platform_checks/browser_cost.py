"""The size and the speed of the player that `pack` builds. Run it when the machine is otherwise idle."""

import gzip
import json
import shutil
import statistics
from pathlib import Path

from other_machines import ROOT, SCENES, copy_scenes, golden_hashes

from .browser import Browser, packed_player
from .machines import Linux, Machine, program, require

LARGEST_PLAYER_BYTES = 5_000_000
LARGEST_RATIO = 2
LANTERN_ISLE = "assets/lantern-isle/isle.scene.json"
# Chromium optimises a function only once it has run for a while, so each scene runs for about this long natively.
SECONDS = 1
PROBE_TICKS = 300
ROUNDS = 3


class OptimisedLinux(Linux):
    def command(self) -> list[str | Path]:
        return [program(None, "--release")]


def check(folder: Path) -> None:
    copy_scenes(folder)
    shutil.copytree(ROOT / "scripts", folder / "scripts")
    check_size(packed_player())
    with OptimisedLinux() as linux, Browser(packed_player()) as browser:
        levels = [f"{SCENES}/{scene}.scene.json" for scene in golden_hashes()]
        ratios = [compare_ticks(linux, browser, folder, level) for level in [*levels, LANTERN_ISLE]]
    require(max(ratios) <= LARGEST_RATIO, f"a tick should cost at most {LARGEST_RATIO} native ones")


def check_size(site: Path) -> None:
    files = [file.read_bytes() for file in site.iterdir() if file.name != "game.pack"]
    compressed = sum(len(gzip.compress(file, compresslevel=6)) for file in files)
    print(f"the player is {sum(map(len, files)) / 1e6:.1f} MB, and {compressed / 1e6:.2f} MB with gzip at level 6")
    require(compressed < LARGEST_PLAYER_BYTES, "that is too much")


def compare_ticks(linux: Machine, browser: Machine, folder: Path, level: str) -> float:
    probe = json.loads(linux.run(["bench", level, f"--ticks={PROBE_TICKS}", "--json"], folder).succeeds().stdout)
    ticks = round(SECONDS * 1e6 / probe["tick_us"])
    arguments = ["bench", level, f"--ticks={ticks}", "--json"]
    scene = Path(level).name.removesuffix(".scene.json")
    rounds = [
        [json.loads(machine.run(arguments, folder).succeeds().stdout) for machine in (linux, browser)]
        for _ in range(ROUNDS)
    ]
    require(len({run["hash"] for runs in rounds for run in runs}) == 1, f"{scene} ends with different hashes")
    native, web = (statistics.median(float(run["tick_us"]) for run in runs) for runs in zip(*rounds, strict=True))
    print(f"{scene:8} {ticks:6} ticks: {native:8.0f} µs natively, {web:8.0f} µs in Chromium: {web / native:.2f} times")
    return web / native
