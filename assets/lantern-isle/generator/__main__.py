"""Makes Lantern Isle's level, models, pictures and sounds: `python3 assets/lantern-isle/generator`.

Name parts to make only those, from `level`, `pictures` and `sounds`.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import cast
import characters
import settings
import sounds
import textures
import vwr
from level import Level
from scenery import Scenery
from terrain import Terrain

Files = dict[str, bytes]


def make_level() -> Files:
    terrain = Terrain()
    materials = textures.materials(terrain)
    level = Level(materials)
    cast.place(level)
    Scenery(level, terrain).dress()
    # What `party.rhai` adds for each player who joins.
    fox = Level(materials)
    cast.hero(fox)
    cast.camera(fox)
    return {
        "isle.scene.json": level.manifest("isle.glb", {"scene": settings.scene(), "materials": settings.MATERIALS}).encode(),
        "isle.glb": level.glb.encode(),
        "fox.scene.json": fox.manifest("fox.glb", {}).encode(),
        "fox.glb": fox.glb.encode(),
        "isle.vwr": vwr.encode(terrain.blocks),
        "hero.glb": characters.hero(materials),
        "guard.glb": characters.guard(materials),
    }


def make_pictures() -> Files:
    return {"tiles.png": textures.atlas(), "sky.png": textures.sky()}


def make_sounds() -> Files:
    return {f"sounds/{name}.wav": wav for name, wav in sounds.all_sounds().items()}


def main() -> None:
    parts: dict[str, Callable[[], Files]] = {"level": make_level, "pictures": make_pictures, "sounds": make_sounds}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"no part is called {min(unknown)}; the parts are {', '.join(parts)}")
    for part in sys.argv[1:] or parts:
        for name, data in parts[part]().items():
            path = Path(__file__).resolve().parent.parent / name
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(data)
            print(f"{len(data):9,}  {name}")


if __name__ == "__main__":
    main()
