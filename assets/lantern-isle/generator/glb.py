"""Writes binary glTF files."""

import json
import struct
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from colours import Colour
from shapes import Face, Quat, Shape, Vec

Json = dict[str, Any]
# Position, rotation and scale.
Copy = tuple[Vec, Quat, Vec]
COMPONENT_TYPES = {"f": 5126, "H": 5123}
ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER = 34962, 34963
CLAMP_TO_EDGE = 33071


@dataclass(frozen=True)
class Material:
    """The base colour comes from the faces, times `texture` (a PNG) if there is one."""

    roughness: float = 0.85
    metallic: float = 0.0
    texture: bytes | None = None
    glow: Colour | None = None
    glow_strength: float = 1.0
    glow_texture: bytes | None = None

    @property
    def textured(self) -> bool:
        return bool(self.texture or self.glow_texture)


class Glb:
    def __init__(self, materials: Mapping[str, Material]) -> None:
        self._library = materials
        self._arrays: dict[str, list[Json]] = defaultdict(list)
        self._lights: list[Json] = []
        self._roots: list[int] = []
        self._extensions = {"KHR_materials_emissive_strength"}
        self._binary = bytearray()
        self._meshes: dict[Shape, int] = {}
        self._materials: dict[str, int] = {}
        self._textures: dict[bytes, int] = {}

    def node(
        self,
        name: str,
        shape: Shape | None = None,
        position: Vec = (0, 0, 0),
        rotation: Quat | None = None,
        scale: float = 1,
        parent: int | None = None,
        extras: Json | None = None,
        light: Json | None = None,
    ) -> int:
        """Adds a node and returns its index. Equal shapes share one mesh."""
        node: Json = {"name": name, "translation": [round(value, 4) for value in position]}
        if rotation:
            node["rotation"] = [round(value, 7) for value in rotation]
        if scale != 1:
            node["scale"] = [round(scale, 3)] * 3
        if shape:
            node["mesh"] = self._mesh(shape)
        if extras:
            node["extras"] = extras
        if light:
            if light not in self._lights:
                self._lights.append(light)
            node["extensions"] = {"KHR_lights_punctual": {"light": self._lights.index(light)}}
        index = self._push("nodes", node)
        siblings = self._roots if parent is None else self._arrays["nodes"][parent].setdefault("children", [])
        siblings.append(index)
        return index

    def repeat(self, node: int, copies: Sequence[Copy]) -> None:
        """Draws a node's mesh at each of several places, in place of its own."""
        columns = zip(("TRANSLATION", "ROTATION", "SCALE"), zip(*copies))
        attributes = {name: self._accessor(column) for name, column in columns}
        self._arrays["nodes"][node]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
        self._extensions.add("EXT_mesh_gpu_instancing")

    def clip(self, name: str, seconds: float, tracks: Mapping[tuple[int, str], Sequence[Sequence[float]]]) -> None:
        """Adds an animation. `tracks` maps a node and a property to evenly spaced keys."""
        samplers, channels = [], []
        for (node, path), keys in tracks.items():
            times = [(seconds * n / (len(keys) - 1),) for n in range(len(keys))]
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            samplers.append({"input": self._accessor(times, bounded=True), "output": self._accessor(keys)})
        self._push("animations", {"name": name, "samplers": samplers, "channels": channels})

    def encode(self) -> bytes:
        document: Json = {
            "asset": {"version": "2.0", "generator": "Lantern Isle's generator"},
            "extensionsUsed": sorted(self._extensions),
            "scene": 0,
            "scenes": [{"nodes": self._roots}],
            "buffers": [{"byteLength": len(self._binary)}],
            **self._arrays,
        }
        if self._lights:
            document["extensionsUsed"].append("KHR_lights_punctual")
            document["extensions"] = {"KHR_lights_punctual": {"lights": self._lights}}
        if self._textures:
            document["samplers"] = [{"wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE}]
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self._binary), b"BIN\0") + self._binary
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def _push(self, array: str, item: Json) -> int:
        self._arrays[array].append(item)
        return len(self._arrays[array]) - 1

    def _view(self, data: bytes, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(data)}
        self._binary += data + bytes(-len(data) % 4)
        return self._push("bufferViews", view | ({"target": target} if target else {}))

    def _accessor(
        self, rows: Sequence[Sequence[float]], code: str = "f", target: int | None = None, bounded: bool = False
    ) -> int:
        layout = struct.Struct(f"<{len(rows[0])}{code}")
        data = b"".join(layout.pack(*row) for row in rows)
        accessor: Json = {
            "bufferView": self._view(data, target),
            "componentType": COMPONENT_TYPES[code],
            "count": len(rows),
            "type": f"VEC{len(rows[0])}" if len(rows[0]) > 1 else "SCALAR",
        }
        if code == "H" and target == ARRAY_BUFFER:
            accessor["normalized"] = True
        if bounded:
            columns = list(zip(*layout.iter_unpack(data)))
            accessor |= {"min": list(map(min, columns)), "max": list(map(max, columns))}
        return self._push("accessors", accessor)

    def _mesh(self, shape: Shape) -> int:
        if shape not in self._meshes:
            groups: dict[str, list[Face]] = defaultdict(list)
            for face in shape.faces:
                groups[face.material].append(face)
            primitives = [self._primitive(material, faces) for material, faces in groups.items()]
            self._meshes[shape] = self._push("meshes", {"primitives": primitives})
        return self._meshes[shape]

    def _primitive(self, material: str, faces: list[Face]) -> Json:
        positions: list[Vec] = []
        normals, colours, indices = [], [], []
        for face in faces:
            first, count = len(positions), len(face.points)
            positions += face.points
            normals += [face.normal()] * count
            colours += [[round(65535 * min(channel, 1)) for channel in (*face.colour, 1)]] * count
            indices += [(first + corner,) for n in range(1, count - 1) for corner in (0, n, n + 1)]
        attributes = {
            "POSITION": self._accessor(positions, "f", ARRAY_BUFFER, bounded=True),
            "NORMAL": self._accessor(normals, "f", ARRAY_BUFFER),
            "COLOR_0": self._accessor(colours, "H", ARRAY_BUFFER),
        }
        if self._library[material].textured:
            attributes["TEXCOORD_0"] = self._accessor([uv for face in faces for uv in face.uvs], "f", ARRAY_BUFFER)
        triangles = self._accessor(indices, "H", ELEMENT_ARRAY_BUFFER)
        return {"attributes": attributes, "indices": triangles, "material": self._material(material)}

    def _material(self, name: str) -> int:
        if name not in self._materials:
            source = self._library[name]
            surface: Json = {"metallicFactor": source.metallic, "roughnessFactor": source.roughness}
            material: Json = {"name": name, "pbrMetallicRoughness": surface}
            if source.texture:
                surface["baseColorTexture"] = self._texture(source.texture)
            if source.glow:
                material["emissiveFactor"] = [round(channel, 4) for channel in source.glow]
                material["extensions"] = {"KHR_materials_emissive_strength": {"emissiveStrength": source.glow_strength}}
            if source.glow_texture:
                material["emissiveTexture"] = self._texture(source.glow_texture)
            self._materials[name] = self._push("materials", material)
        return self._materials[name]

    def _texture(self, png: bytes) -> Json:
        if png not in self._textures:
            image = self._push("images", {"bufferView": self._view(png), "mimeType": "image/png"})
            self._textures[png] = self._push("textures", {"source": image, "sampler": 0})
        return {"index": self._textures[png]}
