"""Fails if a golden scene ends with another hash in surroundings that stand for another machine.

`skewed` is a C maths library that is one last bit off, a Turkish locale, and the game in another folder.
`trixie` is Debian 13's own C library, which is fetched once from this machine's Debian mirror.
"""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SCENES = Path("benches/scenes")

# It has a decimal comma, and the capital of its `i` is not `I`.
LOCALE = "tr_TR"

# A program without Tickstone. It prints one line for each function, with its results for a hundred arguments.
CONTROL = """
fn main() {
    let functions: [fn(f32) -> f32; 4] = [f32::sin, f32::cos, f32::acos, f32::log2];
    for function in functions {
        println!("{:?}", Vec::from_iter((1..=100).map(|step| function(step as f32 / 101.0))));
    }
}
"""


@dataclass
class Machine:
    """How to start a program, and where it finds the scenes."""

    working_folder: Path
    scenes: Path
    environment: dict[str, str] = field(default_factory=dict)
    loader: list[str | Path] = field(default_factory=list)

    def run(self, *command: str | Path) -> str:
        environment = os.environ | self.environment
        return subprocess.check_output([*self.loader, *command], cwd=self.working_folder, env=environment, text=True)


def golden_hashes() -> dict[str, str]:
    """Each scene's hash after `golden_ticks`."""
    return dict(line.split() for line in (ROOT / SCENES / "golden.txt").read_text().splitlines())


def golden_ticks() -> int:
    return int(re.findall(r"const TICKS: u64 = (\d+);", (ROOT / SCENES / "mod.rs").read_text())[0])


def copy_scenes(destination: Path) -> None:
    """Copies the scenes and all that they name, as they lie in the repository."""
    for folder in ("benches", "assets/lantern-isle"):
        shutil.copytree(ROOT / folder, destination / folder, ignore=shutil.ignore_patterns("target"))


def dumped_hash(dump: Path) -> str:
    return str(json.loads(dump.read_bytes())["hash"])


def count_changed_functions(machine: Machine, scratch: Path) -> int:
    """How many of the control program's four functions give other results there."""
    control = scratch / "control"
    subprocess.run(["rustc", "--edition=2024", "-o", control, "-"], input=CONTROL, text=True, check=True)
    here = subprocess.check_output([control], text=True).splitlines()
    there = machine.run(control).splitlines()
    return sum(ours != theirs for ours, theirs in zip(here, there, strict=True))


def skewed(scratch: Path) -> Machine:
    library = scratch / "skewed_maths.so"
    source = ROOT / ".ci/skewed_maths.c"
    subprocess.run(["cc", "-shared", "-fPIC", "-fno-builtin", "-o", library, source, "-lm", "-ldl"], check=True)
    subprocess.run(["localedef", "-i", LOCALE, "-f", "UTF-8", scratch / f"{LOCALE}.UTF-8"], check=True)

    # The scenes' project is moved, and named by a relative path from a folder outside it.
    copy = scratch / "başka bir klasör"
    copy_scenes(copy)
    environment = {"LD_PRELOAD": str(library), "LOCPATH": str(scratch), "LC_ALL": f"{LOCALE}.UTF-8", "TZ": "XXX-13"}
    machine = Machine(copy / "assets", ".." / SCENES, environment)

    if count_changed_functions(machine, scratch) != 4:
        sys.exit("the skewed library does not reach a plain Rust program, so this check would show nothing")
    if machine.run("locale", "decimal_point").strip() != ",":
        sys.exit("the locale is not in use, so this check would show nothing")
    return machine


def fetch_trixie(destination: Path, scratch: Path) -> None:
    """Unpacks trixie's C library, with an apt that shares no lists or cache with the system's."""
    system = platform.freedesktop_os_release()
    release = f"Release: {system.get('VERSION_CODENAME')}"
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)", release]
    mirrors = subprocess.check_output(query, text=True).split()
    if system["ID"] != "debian" or not mirrors:
        sys.exit("apt has no Debian mirror to fetch trixie's C library from")

    # Run by root, apt downloads as another user, who has to reach its folder.
    scratch.chmod(0o755)
    apt = scratch / "apt"
    (apt / "lists/partial").mkdir(parents=True)
    (apt / "archives/partial").mkdir(parents=True)
    (apt / "sources.list").write_text(f"deb {mirrors[0]} trixie main\n")
    options = {
        "Dir::Etc::SourceList": apt / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": apt / "lists",
        "Dir::State::Status": os.devnull,
        "Dir::Cache": apt,
        "Acquire::IndexTargets::deb::DEP-11::DefaultEnabled": "false",
        "Acquire::Languages": "none",
        "Acquire::Retries": 3,
    }
    apt_get = ["apt-get", "-qq", *(f"--option={name}={value}" for name, value in options.items())]
    subprocess.run([*apt_get, "update"], check=True)
    subprocess.run([*apt_get, "install", "--download-only", "--no-install-recommends", "libc6"], check=True)
    for package in apt.glob("archives/*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, scratch / "unpacked"], check=True)
    destination.parent.mkdir(exist_ok=True)
    shutil.move(scratch / "unpacked", destination)


def trixie(scratch: Path) -> Machine:
    system = ROOT / "target/trixie"
    if not system.exists():
        fetch_trixie(system, scratch)
    loader = next(system.glob("usr/lib/*-linux-gnu/ld-linux-*"))
    machine = Machine(ROOT, SCENES, loader=[loader, "--library-path", loader.parent])

    # None changes on a machine that is itself trixie.
    version = machine.run("/usr/bin/getconf", "GNU_LIBC_VERSION").strip()
    print(f"{version} changes {count_changed_functions(machine, scratch)} of a plain Rust program's 4 functions")
    return machine


def count_mismatches(machine: Machine, program: Path, scratch: Path) -> int:
    golden = golden_hashes()

    def final_hash(scene: str) -> str:
        dump = scratch / f"{scene}.json"
        level = machine.scenes / f"{scene}.scene.json"
        machine.run(program, "run", level, "--headless", "--ticks", str(golden_ticks()), "--dump", dump)
        return dumped_hash(dump)

    mismatches = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for scene, actual in zip(golden, pool.map(final_hash, golden), strict=True):
            if actual == golden[scene]:
                print(f"{scene:8} {actual}")
            else:
                print(f"{scene:8} {actual} differs from the golden {golden[scene]}")
                mismatches += 1
    return mismatches


def main() -> None:
    machines = {"skewed": skewed, "trixie": trixie}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machine", choices=machines)
    parser.add_argument("--program", type=Path, default=ROOT / "target/debug/tickstone")
    arguments = parser.parse_args()
    if not arguments.program.exists():
        sys.exit(f"there is no {arguments.program}; run `cargo build`")

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        machine = machines[arguments.machine](scratch)
        if count_mismatches(machine, arguments.program.resolve(), scratch) > 0:
            sys.exit("something outside the game reaches the simulation, or the golden hashes are out of date")


if __name__ == "__main__":
    main()
