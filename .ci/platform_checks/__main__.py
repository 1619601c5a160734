"""Checks the engine on Windows under Wine, on aarch64 under qemu and in Chromium, and type-checks it for macOS."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from other_machines import ROOT

from . import (
    browser_cost,
    browser_glium,
    browser_limits,
    browser_pictures,
    browser_play,
    hashes,
    match,
    tools,
    windows_drag,
    windows_packed,
    windows_play,
    windows_suite,
)
from .browser import Browser
from .machines import Arm, Failure, Linux, Windows, require


def check_workflow(_: Path) -> None:
    require(subprocess.run(["actionlint"], cwd=ROOT).returncode == 0, "actionlint has found mistakes")


def check_macos(_: Path) -> None:
    # This stands in for ring's build script, which would need a C compiler for macOS.
    no_c = f"--config=target.{tools.MACOS}.ring_core_0_17_14_.rustc-link-lib=[]"
    tools.cargo(tools.MACOS, "check", "--all-features", "--all-targets", no_c)


def check_lints(_: Path) -> None:
    """`.ci/run` sees only the code that is compiled for Linux."""
    tools.cargo(tools.WEB, "clippy", "--", "--deny=warnings")
    # With MinGW, that lint fires on initialisers that are `const` already.
    tools.cargo(tools.WINDOWS, "clippy", "--", "--deny=warnings", "--allow=clippy::missing_const_for_thread_local")


def check_hashes(folder: Path) -> None:
    hashes.check([Linux, Arm, Windows, Browser], folder)


def check_match(folder: Path) -> None:
    match.check([Linux, Windows, Browser], folder)


def check_slow_tests(_: Path) -> None:
    programs = tools.cargo(None, "test", "--no-run")
    with Windows() as windows:
        # They start Cargo for the other targets, and Wine.
        environment = os.environ | tools.WINE_VARIABLES | {"WINEPREFIX": str(windows.prefix)}
        for program, package in programs:
            if program.parent.name == "deps":
                tests = subprocess.run([program, "--ignored", "on_platforms"], cwd=package, env=environment)
                require(tests.returncode == 0, f"a test of {package} failed")


# Each takes an empty folder, and raises `Failure`.
CHECKS: dict[str, Callable[[Path], None]] = {
    "workflow": check_workflow,
    "macos": check_macos,
    "lints": check_lints,
    "hashes": check_hashes,
    "match": check_match,
    "browser-glium": browser_glium.check,
    "browser-pictures": browser_pictures.check,
    "browser-play": browser_play.check,
    "browser-limits": browser_limits.check,
    "browser-cost": browser_cost.check,
    "windows-drag": windows_drag.check,
    "windows-packed": windows_packed.check,
    "windows-play": windows_play.check,
    "windows-suite": windows_suite.check,
    "tests": check_slow_tests,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog=".ci/platforms", description=__doc__)
    choices = f"{', '.join(CHECKS)}; or `windows` or `browser` for all that start so [default: all]"
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=choices)
    parser.add_argument("--install", action="store_true", help="only install the tools")
    arguments = parser.parse_args()

    chosen = [] if arguments.checks else list(CHECKS)
    for word in arguments.checks:
        names = [name for name in CHECKS if word in (name, name.partition("-")[0])]
        if not names:
            parser.error(f"there is no check `{word}`; choose from {', '.join(CHECKS)}")
        chosen += names

    # So that what has been started is ended too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    tools.install()
    if arguments.install:
        return

    start = time.monotonic()
    failed = []
    for name in chosen:
        print(f"\n== {name} (at {time.monotonic() - start:.0f} s)")
        with tempfile.TemporaryDirectory() as folder:
            try:
                CHECKS[name](Path(folder))
            except Failure as failure:
                print(f"FAILED: {failure}")
                failed.append(name)
    if failed:
        sys.exit(f"\n== failed: {', '.join(failed)}")
    print(f"\n== passed (at {time.monotonic() - start:.0f} s)")


main()
