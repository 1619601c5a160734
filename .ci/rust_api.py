"""Lists the public Rust API of the `tickstone` crate, one promise to a line, from rustdoc's JSON.

Nearly all of that API is re-exported from the internal crates, which `cargo-public-api` and `cargo-semver-checks`
do not follow. Here every item goes by its public path, so moving one between internal crates changes no line.

A line holds all that must stay for a program to compile: so an exhaustive struct's line names its fields, and adding
one changes it, while a `#[non_exhaustive]` struct's fields have a line each.
"""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = Any
# An item's kind and where it is defined, which names it in the JSON of any crate.
Key = tuple[str, ...]

# The version of rustdoc's JSON that this was written for, which is Rust 1.95's.
FORMAT_VERSION = 57

# Auto traits that only unstable code can name.
UNSTABLE_TRAITS = {"Freeze", "UnsafeUnpin", "StructuralPartialEq", "TrivialClone"}


def kind_of(tagged: Json) -> tuple[str, Json]:
    """The variant and the contents of one of rustdoc's enums."""
    return (tagged, None) if isinstance(tagged, str) else next(iter(tagged.items()))


class Crate:
    """One crate's JSON, and how its types are written."""

    def __init__(self, file: Path, public_paths: dict[Key, str]) -> None:
        self.json = json.loads(file.read_text(encoding="utf-8"))
        if self.json["format_version"] != FORMAT_VERSION:
            print(f"warning: {file.name} has rustdoc's format {self.json['format_version']}, not {FORMAT_VERSION};")
            print("if the check now fails everywhere, bring .ci/rust_api.py up to date")
        self.public_paths = public_paths
        self.local_ids = {self.key(id): id for id, path in self.json["paths"].items() if path["crate_id"] == 0}

    def key(self, id: Json) -> Key:
        summary = self.json["paths"].get(str(id))
        return (summary["kind"], *summary["path"]) if summary else ("unknown", "tickstone_", "?")

    def items(self, ids: list[Json]) -> list[Json]:
        """Those that rustdoc shows."""
        return [self.json["index"][str(id)] for id in ids if str(id) in self.json["index"]]

    def path(self, path: Json) -> str:
        """`api::Name` for ours, `_::Name` for one of ours that a game cannot name, and `crate::Name` for others'."""
        key = self.key(path["id"])
        name = path["path"].split("::")[-1] if key[-1] == "?" else key[-1]
        if key in self.public_paths:
            name = self.public_paths[key]
        elif key[1].startswith("tickstone"):
            name = f"_::{name}"
        elif key[1] not in ("std", "core", "alloc"):
            name = f"{key[1]}::{name}"
        return name + self.arguments(path.get("args"))

    def arguments(self, arguments: Json) -> str:
        kind, inner = kind_of(arguments or "none")
        if kind == "parenthesized":
            return f"({self.types(inner['inputs'])}){self.returned(inner['output'])}"
        if kind != "angle_bracketed":
            return ""
        parts = [self.term(argument) for argument in inner["args"]]
        for constraint in inner["constraints"]:
            relation, value = kind_of(constraint["binding"])
            text = f" = {self.term(value)}" if relation == "equality" else f": {self.bounds(value)}"
            parts.append(constraint["name"] + text)
        # Whether a lifetime is elided is a matter of style.
        parts = [part for part in parts if part != "'_"]
        return f"<{', '.join(parts)}>" if parts else ""

    def term(self, term: Json) -> str:
        kind, inner = kind_of(term)
        if kind == "type":
            return self.type(inner)
        return str(inner["expr"] if kind in ("const", "constant") else inner or "_")

    def types(self, types: list[Json]) -> str:
        return ", ".join(self.type(type) for type in types)

    def returned(self, type: Json) -> str:
        return f" -> {self.type(type)}" if type else ""

    def type(self, type: Json) -> str:
        kind, inner = kind_of(type)
        match kind:
            case "resolved_path":
                return self.path(inner)
            case "generic" | "primitive":
                return str(inner)
            case "tuple":
                return f"({self.types(inner)})"
            case "slice":
                return f"[{self.type(inner)}]"
            case "array":
                return f"[{self.type(inner['type'])}; {inner['len']}]"
            case "borrowed_ref":
                lifetime = f"{inner['lifetime']} " if inner["lifetime"] not in (None, "'_") else ""
                return f"&{lifetime}{'mut ' * inner['is_mutable']}{self.type(inner['type'])}"
            case "raw_pointer":
                return f"*{'mut' if inner['is_mutable'] else 'const'} {self.type(inner['type'])}"
            case "impl_trait":
                return f"impl {self.bounds(inner)}"
            case "dyn_trait":
                traits = [self.path(bound["trait"]) for bound in inner["traits"]]
                return "dyn " + " + ".join(traits + ([inner["lifetime"]] if inner["lifetime"] else []))
            case "function_pointer":
                signature = inner["sig"]
                return (
                    f"fn({self.types([type for _, type in signature['inputs']])}){self.returned(signature['output'])}"
                )
            case "qualified_path":
                return f"{self.type(inner['self_type'])}::{inner['name']}{self.arguments(inner['args'])}"
        raise ValueError(f"rustdoc's JSON has a type of the unknown kind {kind}")

    def bounds(self, bounds: list[Json]) -> str:
        parts = []
        for kind, inner in map(kind_of, bounds):
            if kind == "trait_bound":
                parts.append("?" * (inner["modifier"] == "maybe") + self.path(inner["trait"]))
            else:
                parts.append(str(inner) if kind == "outlives" else f"use<{', '.join(kind_of(it)[1] for it in inner)}>")
        return " + ".join(parts)

    def generics(self, generics: Json) -> str:
        """The parameters, and after them the `where` clause, in one pair of angle brackets."""
        parts = []
        for parameter in generics["params"]:
            kind, inner = kind_of(parameter["kind"])
            if kind == "type" and not inner["is_synthetic"]:
                bounds = f": {self.bounds(inner['bounds'])}" if inner["bounds"] else ""
                default = f" = {self.type(inner['default'])}" if inner["default"] else ""
                parts.append(parameter["name"] + bounds + default)
            elif kind != "type":
                parts.append(parameter["name"])
        for kind, inner in map(kind_of, generics["where_predicates"]):
            # Serde's derive may add a bound on a concrete type, which asks nothing of a caller.
            if kind == "bound_predicate" and "resolved_path" not in inner["type"]:
                parts.append(f"where {self.type(inner['type'])}: {self.bounds(inner['bounds'])}")
        return f"<{', '.join(parts)}>" if parts else ""

    def describe(self, name: str, item: Json) -> Iterator[str]:
        """The lines of an item that goes by `name`, and of its members."""
        kind, inner = kind_of(item["inner"])
        generics = self.generics(inner["generics"]) if isinstance(inner, dict) and "generics" in inner else ""
        is_open = "non_exhaustive" in item["attrs"]
        if kind == "function":
            qualifiers = "const " * inner["header"]["is_const"] + "unsafe " * inner["header"]["is_unsafe"]
            inputs = [("self: " if it == "self" else "") + self.type(type) for it, type in inner["sig"]["inputs"]]
            yield f"{name}: {qualifiers}fn{generics}({', '.join(inputs)}){self.returned(inner['sig']['output'])}"
        elif kind in ("constant", "static", "assoc_const"):
            yield f"{name}: const {self.type(inner['type'])}"
        elif kind in ("type_alias", "assoc_type"):
            yield f"{name}: type{generics}" + (f" = {self.type(inner['type'])}" if inner["type"] else "")
        elif kind == "struct_field":
            yield f"{name}: field {self.type(inner)}"
        elif kind in ("struct", "variant"):
            yield from self.describe_fields(name, f"{kind}{generics}", inner["kind"], is_open)
        elif kind == "enum":
            variants = self.items(inner["variants"])
            is_open = is_open or inner["has_stripped_variants"]
            yield f"{name}: enum{generics} {{ {'..' if is_open else ', '.join(it['name'] for it in variants)} }}"
            yield from self.describe_members(name, variants)
        elif kind == "trait":
            yield from self.describe_trait(name, generics, inner)
        else:
            raise ValueError(f"{name} is of the unknown kind {kind}")

    def describe_members(self, name: str, members: list[Json]) -> Iterator[str]:
        for member in members:
            yield from self.describe(f"{name}::{member['name']}", member)

    def describe_fields(self, name: str, heading: str, shape: Json, is_open: bool) -> Iterator[str]:
        _, contents = kind_of(shape)
        ids = contents["fields"] if isinstance(contents, dict) else contents or []
        fields = self.items(ids)
        if is_open or len(fields) < len(ids) or (isinstance(contents, dict) and contents["has_stripped_fields"]):
            yield f"{name}: {heading} {{ .. }}"
        elif contents is None:
            yield f"{name}: {heading}"
        else:
            yield f"{name}: {heading} {{ {', '.join(field['name'] for field in fields)} }}"
        yield from self.describe_members(name, fields)

    def describe_trait(self, name: str, generics: str, trait: Json) -> Iterator[str]:
        members = self.items(trait["items"])
        bounds = self.bounds(trait["bounds"])
        yield f"{name}: trait{generics}" + (f": {bounds}" if bounds else "")
        # A game cannot implement a sealed trait, so only the others must gain no required method.
        if "Sealed" not in bounds:
            required = [it["name"] for it in members if not it["inner"].get("function", {}).get("has_body")]
            yield f"{name}: requires {{ {', '.join(required)} }}"
        if trait["is_dyn_compatible"]:
            yield f"{name}: dyn compatible"
        yield from self.describe_members(name, members)

    def describe_impls(self) -> Iterator[str]:
        """Every `impl` that concerns only what a game can name."""
        names = set(self.public_paths.values())
        for item in self.json["index"].values():
            block = item["inner"].get("impl")
            if not block or block["blanket_impl"] or block["is_negative"]:
                continue
            owner = self.type(block["for"])
            trait = self.path(block["trait"]) if block["trait"] else ""
            mentioned = f"{owner} {trait}".translate(str.maketrans("<>,&()[];", " " * 9)).split()
            if any(it.startswith("_::") for it in mentioned) or trait in UNSTABLE_TRAITS:
                continue
            if not any(it in names for it in mentioned):
                continue
            members = self.items(block["items"])
            if not trait:
                # `impl<'a> Pen<'a>` and `impl Pen<'_>` are the same block.
                yield from self.describe_members(re.sub(r"<'\w+>", "", owner), members)
                continue
            yield f"{owner}: impl{self.generics(block['generics'])} {trait}"
            yield from self.describe_members(
                f"{owner} as {trait}", [it for it in members if "assoc_type" in it["inner"]]
            )


def exports(crate: Crate, module: Json, prefix: str) -> Iterator[tuple[str, Key]]:
    """Each public path under one of the root crate's modules, and what it names."""
    for item in crate.items(module["inner"]["module"]["items"]):
        use = item["inner"].get("use")
        if use and use["is_glob"]:
            raise ValueError(f"{prefix} has a glob export; list the names")
        name, id = (use["name"], use["id"]) if use else (item["name"], item["id"])
        target = crate.json["index"].get(str(id))
        if target and "module" in target["inner"]:
            yield from exports(crate, target, f"{prefix}::{name}")
        else:
            yield f"{prefix}::{name}", crate.key(id)


def dependency_versions(metadata: Json) -> dict[str, str]:
    """For each direct dependency of the workspace, the part of its version that Cargo keeps when it updates."""
    nodes = [node for node in metadata["resolve"]["nodes"] if node["id"] in metadata["workspace_members"]]
    direct = {id for node in nodes for id in node["dependencies"]}
    versions = {}
    for package in metadata["packages"]:
        if package["id"] in direct:
            major, minor = package["version"].split(".")[:2]
            versions[package["name"]] = major if major != "0" else f"0.{minor}"
    return versions


def listing(workspace: Path) -> set[str]:
    """Documents the workspace's libraries, and lists the API."""
    environment = {**os.environ, "RUSTDOC": str(Path(__file__).resolve().with_name("rustdoc-json"))}
    document = ["cargo", "doc", "--quiet", "--locked", "--workspace", "--lib", "--no-deps"]
    metadata = json.loads(subprocess.check_output(["cargo", "metadata", "--format-version=1"], cwd=workspace))
    # After an ordinary `cargo doc`, Cargo would think these up to date, and leave old JSON in place.
    for page in Path(metadata["target_directory"], "doc").glob("tickstone*/index.html"):
        page.unlink()
    subprocess.run(document, cwd=workspace, env=environment, check=True)

    public_paths: dict[Key, str] = {}
    members = [it for it in metadata["packages"] if it["id"] in metadata["workspace_members"]]
    names = [member["name"].replace("-", "_") for member in members]
    crates = {name: Crate(Path(metadata["target_directory"], "doc", f"{name}.json"), public_paths) for name in names}
    root = crates["tickstone"]
    exported = list(exports(root, root.json["index"][str(root.json["root"])], "tickstone"))

    # An item with several paths is described once, under one that is not in the prelude.
    lines = set()
    versions = dependency_versions(metadata)
    for path, key in sorted(exported, key=lambda it: ("::prelude::" in it[0], it[0])):
        if key[1] not in crates:
            version = f" {versions[key[1]]}" if key[0] == "module" else ""
            lines.add(f"{path}: use {key[1]}::{key[-1]}{version}")
        elif key in public_paths:
            lines.add(f"{path}: use {public_paths[key]}")
        else:
            public_paths[key] = path
    for key, path in public_paths.items():
        crate = crates[key[1]]
        lines.update(crate.describe(path, crate.json["index"][crate.local_ids[key]]))
    for crate in crates.values():
        lines.update(crate.describe_impls())
    features = next(member["features"] for member in members if member["name"] == "tickstone")
    lines.update(f"feature {name}" + " (default)" * (name in features["default"]) for name in features)
    return {line.replace("tickstone::", "") for line in lines}
