"""Fails if a dependency, on any platform, cannot be used under a permissive licence.

A game ships all of them inside its program, so none may ask more of its author than a notice.
"""

import json
import re
import subprocess
import sys

PERMISSIVE = {
    "0BSD",
    "Apache-2.0",
    "Apache-2.0 WITH LLVM-exception",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSL-1.0",
    "CC0-1.0",
    "CDLA-Permissive-2.0",
    "ISC",
    "MIT",
    "MIT-0",
    "Unicode-3.0",
    "Unlicense",
    "Zlib",
}

# Licences that are accepted for particular crates, by the start of their names.
EXCEPTIONS = {
    # Fonts, which may be embedded in any program.
    "epaint_default_fonts": {"OFL-1.1", "Ubuntu-font-1.0"},
    # Copyleft for these crates' own files only. A game must say where their source is, and publish changes to them.
    "option-ext": {"MPL-2.0"},
    "smartstring": {"MPL-2.0+"},
    "symphonia": {"MPL-2.0"},
}


def is_satisfied(expression: str, accepted: set[str]) -> bool:
    """Whether an SPDX expression can be met with only the accepted licences."""
    while group := re.search(r"\(([^()]*)\)", expression):
        verdict = "MIT" if is_satisfied(group[1], accepted) else "refused"
        expression = expression.replace(group[0], verdict)
    # Older crates write OR as a slash. AND binds more tightly.
    alternatives = re.split(r" OR |/", expression)
    return any(all(name.strip() in accepted for name in choice.split(" AND ")) for choice in alternatives)


def main() -> int:
    metadata = subprocess.check_output(["cargo", "metadata", "--locked", "--all-features", "--format-version=1"])
    packages = json.loads(metadata)["packages"]
    refused = 0
    for package in packages:
        name, licence = package["name"], package["license"] or "no SPDX licence"
        accepted = PERMISSIVE.union(*(extra for prefix, extra in EXCEPTIONS.items() if name.startswith(prefix)))
        if not is_satisfied(licence, accepted):
            print(f"error: {name} {package['version']} is under {licence}")
            refused += 1
    if refused:
        print("help: use another crate, or read the licence and add it to .ci/licences.py with the reason")
        return 1
    print(f"all {len(packages)} crates have accepted licences")
    return 0


if __name__ == "__main__":
    sys.exit(main())
