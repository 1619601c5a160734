"""Every platform reaches the golden hashes, from the start and from every other platform's saves."""

from contextlib import ExitStack
from itertools import permutations
from pathlib import Path

from other_machines import SCENES, copy_scenes, dumped_hash, golden_hashes, golden_ticks

from .machines import Machine, require

WINNING_RECORDING = "assets/lantern-isle/win.replay"
# How many ticks are played after a save.
RESUMED_TICKS = 30


def check(kinds: list[type[Machine]], folder: Path) -> None:
    copy_scenes(folder)
    with ExitStack() as stack:
        machines = [stack.enter_context(kind()) for kind in kinds]
        print(f"on {', '.join(machine.name for machine in machines)}")
        for scene, golden in golden_hashes().items():
            check_scene(machines, folder, scene, golden)
        check_lantern_isle(machines, folder)


def final_hash(machine: Machine, folder: Path, *arguments: str) -> str:
    dump = folder / "dump.json"
    dump.unlink(missing_ok=True)
    machine.run([*arguments, "--headless", "--dump", dump.name], folder).succeeds()
    return dumped_hash(dump)


def save_of(machine: Machine, game: str) -> str:
    return f"{game} on {machine.name}.save"


def check_scene(machines: list[Machine], folder: Path, scene: str, golden: str) -> None:
    play = ["run", f"{SCENES}/{scene}.scene.json", "--ticks"]
    for machine in machines:
        actual = final_hash(machine, folder, *play, str(golden_ticks()))
        require(actual == golden, f"{scene} ends with {actual} on {machine.name}, and its golden hash is {golden}")
        final_hash(machine, folder, *play, str(golden_ticks() - RESUMED_TICKS), "--save", save_of(machine, scene))
    check_saves(machines, folder, scene, golden)


def check_lantern_isle(machines: list[Machine], folder: Path) -> None:
    # A replay fails at the first tick whose hash is not the recorded one.
    won = {}
    for machine in machines:
        won[machine.name] = final_hash(machine, folder, "replay", WINNING_RECORDING, "--save", save_of(machine, "isle"))
    require(len(set(won.values())) == 1, f"Lantern Isle's winning recording ends with {won}")
    print(f"{'isle':8} {won[machines[0].name]} at the end of its winning recording")
    check_saves(machines, folder, "isle", resume(machines[0], folder, save_of(machines[0], "isle")))


def resume(machine: Machine, folder: Path, save: str) -> str:
    return final_hash(machine, folder, "run", "--load", save, "--ticks", str(RESUMED_TICKS))


def check_saves(machines: list[Machine], folder: Path, game: str, expected: str) -> None:
    pairs = list(permutations(machines, 2))
    for writer, reader in pairs:
        save = save_of(writer, game)
        actual = resume(reader, folder, save)
        require(actual == expected, f"`{save}` resumes to {actual} on {reader.name}, and not to {expected}")
    print(f"{game:8} {expected} from each other's saves too, in {len(pairs)} pairs")
