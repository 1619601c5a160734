"""Fails if the files of a crate import each other in a circle. Rust allows that, and it makes a crate hard to read.

A name counts as imported from the file that defines it, through any `use` that passes it on. A method call is not
an import, so `impl` blocks of one type in several files may call each other.
Run it from the repository's root, with folders to check only those.
"""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

ModulePath = tuple[str, ...]

# Files that are mutually recursive by nature. Each group counts as one file.
RECURSIVE_GROUPS = [
    # A value may hold a map, which holds values.
    r"systems/data/src/value/(map|tree)\.rs",
    # A `Sim` holds its registry, whose systems and handlers are functions of a `Sim`.
    r"systems/sim/src/(handler|registry|row|schedule|sim)\.rs",
    # A compiled program holds its lowered functions, which run on a frame that refers to the program.
    r"systems/script/src/(program/compiled|lower/frame)\.rs",
]

COMMENT_OR_STRING = re.compile(
    r'//[^\n]*|r(#+)".*?"\1|\'(?:\\.|[^\'\\])\'|"(?:\\.|[^"\\])*"|pub\(in [\w:]+\)', re.DOTALL
)
INLINE_TESTS = re.compile(r"^#\[cfg\(test\)\]\nmod \w+ \{.*", re.DOTALL | re.MULTILINE)
USE = re.compile(r"\b(pub(?:\([\w ]+\))? )?use ([^;]*);")
QUALIFIED_PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")


def expand(tree: str, prefix: ModulePath = ()) -> Iterator[tuple[ModulePath, str]]:
    """Each path in a `use` tree, with the name that it goes by."""
    head, brace, rest = tree.partition("{")
    if not brace:
        path, _, alias = head.strip().partition(" as ")
        steps = prefix + tuple(step for step in path.split("::") if step != "self")
        if path and steps:
            yield steps, alias or steps[-1]
        return
    prefix += tuple(step for step in head.strip().split("::") if step not in ("", "self"))
    depth, start = 0, 0
    inner = rest[: rest.rindex("}")] + ","
    for index, letter in enumerate(inner):
        depth += (letter == "{") - (letter == "}")
        if letter == "," and depth == 0:
            yield from expand(inner[start:index], prefix)
            start = index + 1


class Crate:
    """The modules under one `src` folder, and what each one imports."""

    def __init__(self, source: Path) -> None:
        self.files: dict[ModulePath, Path] = {}
        self.code: dict[ModulePath, str] = {}
        self.imported: dict[ModulePath, dict[str, ModulePath]] = {}
        for file in sorted(source.rglob("*.rs")):
            steps = file.relative_to(source).with_suffix("").parts
            if {"bin", "templates", "tests"} & set(steps):
                continue
            module = steps[:-1] if steps[-1] in ("mod", "lib") else steps
            code = COMMENT_OR_STRING.sub("", INLINE_TESTS.sub("", file.read_text(encoding="utf-8")))
            self.files[module] = file
            self.code[module] = code
            self.imported[module] = {name: path for _, tree in USE.findall(code) for path, name in expand(tree)}

    def definer(self, module: ModulePath, path: ModulePath, hops: int = 0) -> ModulePath | None:
        """The module that defines `path`, as written in `module`; None if it is outside the crate."""
        for index, step in enumerate(path):
            if step == "crate":
                module = ()
            elif step == "super":
                module = module[:-1]
            elif (*module, step) in self.files:
                module = (*module, step)
            elif step in self.imported.get(module, {}) and hops < 16:
                return self.definer(module, self.imported[module][step] + path[index + 1 :], hops + 1)
            else:
                return module if index > 0 else None
        return module

    def dependencies(self, module: ModulePath) -> set[Path]:
        """The files whose names this module's own code uses. To pass a name on is not to use it."""
        body = USE.sub("", self.code[module])
        words = set(re.findall(r"\w+", body))
        paths = [tuple(path.split("::")) for path in QUALIFIED_PATH.findall(body)]
        for name, path in self.imported[module].items():
            if name == "*" or (name in words and not re.search(rf"(?<![\w:]){name}::\w", body)):
                paths.append(path)
        definers = {self.definer(module, path) for path in paths}
        return {self.files[found] for found in definers if found in self.files}


def group_of(file: Path) -> str:
    name = file.as_posix()
    return next((group for group in RECURSIVE_GROUPS if re.match(group, name)), name)


def main() -> int:
    sources = [Path(folder) for folder in sys.argv[1:]] or [Path("src"), *sorted(Path("systems").glob("*/src"))]
    graph: dict[str, set[str]] = {}
    for source in sources:
        crate = Crate(source)
        for module, file in crate.files.items():
            targets = graph.setdefault(group_of(file), set())
            targets.update(group_of(target) for target in crate.dependencies(module))
            targets.discard(group_of(file))

    circles = 0
    while True:
        try:
            TopologicalSorter({file: sorted(targets) for file, targets in graph.items()}).prepare()
            break
        except CycleError as error:
            circle = error.args[1][::-1]
            print("error: a circle of imports:", " -> ".join(circle))
            graph[circle[0]].discard(circle[1])
            circles += 1
    if circles:
        print("help: move what the files share into a file of its own, or the call into the caller")
    return 1 if circles else 0


if __name__ == "__main__":
    sys.exit(main())
