"""Collects a level's two halves, as Blender's exporter would: nodes in a `.glb`, and components in a manifest."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from colours import Colour
from glb import Copy, Glb, Json, Material
from shapes import Shape, Vec, turn


def component(kind: str, **fields: Any) -> Json:
    return {"type": kind, **fields}


def script(name: str, **variables: Any) -> Json:
    return component("SCRIPT", script=name, **({"vars": variables} if variables else {}))


def layer(name: str) -> Json:
    return component("COLLISION_LAYER", layer=name)


def sound(name: str, volume: float = 1.0, **fields: Any) -> Json:
    return component("AUDIO", file=f"sounds/{name}.wav", volume=volume, **fields)


def particles(name: str, **fields: Any) -> Json:
    return component("PARTICLE", file=f"particles/{name}.json", **fields)


def trigger(radius: float, **fields: Any) -> list[Json]:
    """A sphere that only the hero sets off."""
    return [component("COLLIDER", shape="SPHERE", isTrigger=True, autoFit=False, radius=radius, **fields), layer("Triggers")]


def post_collider(radius: float, height: float, base: float = 0) -> list[Json]:
    """Stops walkers, but not the camera."""
    size = {"radius": radius, "height": height, "center": [0, base + height / 2, 0]}
    return [component("COLLIDER", shape="CYLINDER", autoFit=False, **size), layer("Scenery")]


def box_collider(size: Vec, centre: Vec) -> Json:
    return component("COLLIDER", shape="BOX", autoFit=False, size=size, center=centre)


def lamp(colour: Colour, watts: float, reach: float) -> Json:
    return {"type": "POINT", "color": colour, "energy": watts, "range": reach}


class Level:
    def __init__(self, materials: Mapping[str, Material]) -> None:
        self.glb = Glb(materials)
        self.entities: list[Json] = []
        self._nodes: dict[str, int] = {}
        self._counts: Counter[str] = Counter()

    def scenery(self, name: str, shape: Shape, position: Vec, yaw: float = 0, scale: float = 1, shadow: bool = True) -> None:
        """Plain geometry, which needs no row in the manifest."""
        extras = None if shadow else {"bjs_cast_shadows": 0}
        self.glb.node(name, shape, position, turn(yaw=yaw), scale, extras=extras)

    def scatter(self, name: str, shape: Shape, copies: Sequence[Copy], shadow: bool = True) -> None:
        """Many copies of plain geometry as one node, which the simulation sees as one entity."""
        self.glb.repeat(self.glb.node(name, shape, extras=None if shadow else {"bjs_cast_shadows": 0}), copies)

    def entity(
        self,
        name: str,
        position: Vec = (0, 0, 0),
        components: Sequence[Json] = (),
        shape: Shape | None = None,
        *,
        yaw: float = 0,
        pitch: float = 0,
        scale: float = 1,
        parent: str | None = None,
        shadow: bool = True,
        **blocks: Any,
    ) -> str:
        """Adds a node with a row, and returns its id: the name in lower case, numbered from the second on."""
        self._counts[name] += 1
        identity = name.lower().replace(" ", "-") + (f"-{self._counts[name]}" if self._counts[name] > 1 else "")
        extras = {"bjs_id": identity} | ({} if shadow else {"bjs_cast_shadows": 0})
        rotation = turn(pitch, yaw) if pitch or yaw else None
        light = _gltf_light(blocks["light"]["type"]) if "light" in blocks else None
        above = self._nodes[parent] if parent else None
        self._nodes[identity] = self.glb.node(name, shape, position, rotation, scale, above, extras, light)
        row = {"id": identity, "name": name} | ({"parent": parent} if parent else {})
        self.entities.append(row | blocks | {"components": list(components)})
        return identity

    def manifest(self, glb_file: str, top_level: Json) -> str:
        document = {"version": 5, "glb": glb_file, **top_level, "entities": self.entities}
        return _layout(_rounded(document)) + "\n"


def _gltf_light(kind: str) -> Json:
    """A lamp of the right kind. Its colour and strength come from the manifest."""
    kinds: dict[str, Json] = {"POINT": {"type": "point"}, "SUN": {"type": "directional"}, "SPOT": {"type": "spot", "spot": {}}}
    return kinds[kind]


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_rounded(item) for item in value]
    return round(value, 4) if isinstance(value, float) else value


def _layout(value: Any, indent: str = "") -> str:
    """JSON in which whatever fits on a line stays on one."""
    line, inner = json.dumps(value), indent + "  "
    if len(indent + line) <= 170 or not isinstance(value, (dict, list)):
        return line
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _layout(item, inner) for item in value) + f"\n{indent}]"
    return "{\n" + ",\n".join(f'{inner}"{key}": {_layout(item, inner)}' for key, item in value.items()) + f"\n{indent}}}"
