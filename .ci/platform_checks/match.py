"""A player from each platform, in one match on one Linux server."""

import json
import random
import shutil
from contextlib import ExitStack
from pathlib import Path

from other_machines import dumped_hash

from .browser import Browser
from .hashes import final_hash
from .machines import Linux, Machine, require

GAME = Path(__file__).with_name("games") / "match"
RUNNERS = ["First", "Second", "Third"]
# Ten minutes. The match ends far sooner, once every runner has played.
TICKS = 36000


def key_presses(seed: int) -> str:
    """An input list that turns and jumps at random, so that the other players' predictions keep failing."""
    chance = random.Random(seed)
    entries = []
    tick = 0
    while tick < TICKS:
        release = tick + chance.randint(5, 40)
        for key in (chance.choice("wasd"), "space"):
            entries += [{"tick": tick, "key": key, "value": 1}, {"tick": release, "key": key, "value": 0}]
        tick = release + 2
    return json.dumps(sorted(entries, key=lambda entry: entry["tick"]))


def check(kinds: list[type[Machine]], folder: Path) -> None:
    shutil.copytree(GAME, folder, dirs_exist_ok=True)
    both = ["main.scene.json", "--timeout=120"]
    with ExitStack() as stack:
        machines = [stack.enter_context(kind()) for kind in kinds]
        linux = stack.enter_context(Linux())
        outputs = ["--record=server.replay", "--dump=server.json"]
        server = linux.start(["serve", *both, "--address=127.0.0.1:0", *outputs], folder)
        address = server.wait_for("listening at ")

        players = []
        for index, machine in enumerate(machines):
            (folder / f"keys-{index}.json").write_text(key_presses(index))
            flags = [f"--ticks={TICKS}", f"--input=keys-{index}.json", f"--record=player-{index}.replay"]
            # A page cannot wait for the network between two frames, so it needs its window.
            flags.append("--quality=low" if isinstance(machine, Browser) else "--headless")
            players.append(machine.start(["join", address, *both, *flags], folder))
            players[-1].wait_for(f"you are player {index}")
        for runner in RUNNERS:
            server.wait_for(f"{runner} has played")

        # The server tells its players at which tick the match ends.
        server.child.terminate()
        for running in (*players, server):
            result = running.finish().succeeds()
            require("warning" not in result.stderr, result.stderr)

        # A player who diverges is put right, so equal hashes at the end would not show it. But it leaves these files.
        require(not any(folder.glob("desync-*")), "there was a desync")

        # Each recording has the hashes that its own machine worked out, and a replay checks them all.
        expected = dumped_hash(folder / "server.json")
        for name in ("server", *(f"player-{index}" for index in range(len(players)))):
            actual = final_hash(linux, folder, "replay", f"{name}.replay")
            require(actual == expected, f"{name}.replay ends with {actual}, and the server with {expected}")

    ticks = json.loads((folder / "server.json").read_bytes())["tick"]
    print(f"{', '.join(machine.name for machine in machines)} and the server end tick {ticks} with {expected}")
