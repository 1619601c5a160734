"""The test suite, built for Windows and run under Wine."""

import re
from pathlib import Path

from . import tools
from .machines import Windows, require

# Tests that would pass on Windows, and why they cannot here.
SKIPPED = {
    "a_new_rust_project_names_this_engine": "it starts Cargo, which is a Linux program here",
}

SUITE_SECONDS = 3600


def check(_: Path) -> None:
    programs = tools.cargo(tools.WINDOWS, "test", "--no-run")
    skips = [f"--skip={name}" for name in SKIPPED]
    passed = 0
    failures = []
    with Windows() as windows:
        for program, package in programs:
            # The others are the command and the examples, which tests start.
            if program.parent.name != "deps":
                continue
            windows.environment["CARGO_MANIFEST_DIR"] = str(package)
            result = windows.start_program(["wine", program, *skips], package).finish(SUITE_SECONDS)
            passed += len(re.findall(r"^test .* ok$", result.stdout, re.MULTILINE))
            if result.status != 0:
                failures.append(f"{program.name} of {package}:\n{result.stdout}{result.stderr}")
    print(f"{passed} tests passed")
    for name, reason in SKIPPED.items():
        print(f"skipped {name}: {reason}")
    require(not failures, "\n".join(failures))
    require(passed > 0, "no test ran")
