"""Fails if anything that a release offered has gone or changed. Additions pass.

`tests/release` lists the Rust API, the script API, the commands and flags, and the fields of levels.
Run it from the repository's root, after `cargo build`.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import rust_api

LISTINGS = Path(__file__).resolve().parent.parent / "tests" / "release"


def output_of(program: Path, *arguments: str) -> str:
    return subprocess.check_output([program, *arguments], encoding="utf-8")


def script_api(program: Path) -> Iterator[str]:
    """Each signature in the reference. A script does not see the names of parameters, so they are left out."""
    for row in re.finditer(r"^\| `(.+?)` \| (.*) \|$", output_of(program, "script-api"), re.MULTILINE):
        signature, description = row.groups()
        yield re.sub(r"(?<=[(\[ ])\w+: ", "", signature)
        if re.match(r"[\w.]+: ", signature) and "Read-only" not in description:
            yield f"{signature.partition(':')[0]} can be assigned"


def commands(program: Path) -> Iterator[str]:
    """Each command, with its arguments, flags, defaults and choices, from its help."""
    overview = output_of(program, "-h")
    listed = overview.partition("Commands:\n")[2].partition("\n\n")[0]
    for command in ["", *(name for name in re.findall(r"^  (\S+)", listed, re.MULTILINE) if name != "help")]:
        text = output_of(program, command, "-h") if command else overview
        prefix = f"tickstone {command}".strip()
        # What is required must stay exactly so. An optional argument only has to keep its position.
        usage = re.findall(r"^Usage: \S+(.*)", text, re.MULTILINE)[0]
        yield "tickstone" + re.sub(r" \[\S+", "", usage)
        for position, optional in enumerate(re.findall(r"\[\S+", usage.replace("[OPTIONS]", "")), start=1):
            yield f"{prefix} has {optional} as optional argument {position}"
        for short, long, value, description in re.findall(
            r"^ +(?:(-\w), )?(--[\w-]+)( <\S+>)?(.*)", text, re.MULTILINE
        ):
            flag = f"{prefix} {long}"
            yield flag + " VALUE" * bool(value)
            if short:
                yield f"{flag} is also {short}"
            for default in re.findall(r"\[default: ([^ \]]+)\]", description):
                yield f"{flag} defaults to {default}"
            for choices in re.findall(r"\[possible values: ([^\]]+)\]", description):
                yield from (f"{flag} takes {choice}" for choice in choices.split(", "))


def schema_fields(schema: Any, path: str) -> Iterator[str]:
    """Each field, with its types and choices, in a JSON Schema."""
    if isinstance(schema, list):
        for alternative in schema:
            yield from schema_fields(alternative, path)
    elif isinstance(schema, dict):
        yield from (f"{path} takes {choice}" for choice in schema.get("enum", []))
        types = schema.get("type", [])
        yield from (f"{path} may be {name}" for name in ([types] if isinstance(types, str) else types))
        if "required" in schema:
            yield f"{path} requires {', '.join(schema['required'])}"
        # A row's fields are in a branch that matches its type in any case: "^([Tt][Aa][Gg])$".
        if pattern := schema.get("if", {}).get("properties", {}).get("type", {}).get("pattern"):
            path += re.sub(r"\[(\w)\w\]", r"\1", pattern).strip("^$")
        for keyword, inner in schema.items():
            if keyword not in ("properties", "definitions"):
                yield from schema_fields(inner, path)
                continue
            for name, member in inner.items():
                yield f"{path}.{name}"
                yield from schema_fields(member, f"{path}.{name}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspace", type=Path, default=Path("."), help="the source to list")
    parser.add_argument("--program", type=Path, default=Path("target/debug/tickstone"), help="its `tickstone` command")
    parser.add_argument("--extend", action="store_true", help="add what is new to the listings; for a release")
    arguments = parser.parse_args()

    current = {
        "rust-api.txt": rust_api.listing(arguments.workspace),
        "script-api.txt": set(script_api(arguments.program)),
        "commands.txt": set(commands(arguments.program)),
        "level-fields.txt": set(schema_fields(json.loads(output_of(arguments.program, "schema")), "level")),
    }
    broken = 0
    for name, offered in current.items():
        file = LISTINGS / name
        released = set(file.read_text(encoding="utf-8").splitlines())
        for line in sorted(released - offered):
            print(f"error: gone or changed since its release: {line}\n  --> tests/release/{name}")
            broken += 1
        print(f"{name}: {len(released & offered)} of {len(released)} lines hold, and {len(offered - released)} are new")
        if arguments.extend:
            file.write_text("".join(f"{line}\n" for line in sorted(released | offered)), encoding="utf-8")
    if broken:
        print("help: keep it as it was, and add the new form beside it; see docs/compatibility.md")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
