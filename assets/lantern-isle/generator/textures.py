"""Paints every picture: block tiles, the sky, the shallows and lantern paper."""

import math
from collections.abc import Callable
from itertools import product

import png
from colours import LANTERNS, WHITE, Colour, mix, rgb, shade, srgb_bytes
from glb import Material
from noise import fractal, noise, smoothstep, speckle
from terrain import Block, Terrain

TILE, ATLAS_COLUMNS = 16, 4
# Degrees from north towards west.
SUNSET_BEARING = 48
# The sky is stored this many times too dark, which leaves room for the sun.
SKY_HEADROOM = 3
# Metres from the island's middle to the edge of the picture of its shallows.
CHARTED = 56
DEEP_WATER = rgb(0x143A5C)

Painter = Callable[[int, int], Colour]


def _grain(code: int, amount: float, seed: int) -> Painter:
    return lambda x, y: shade(rgb(code), 1 - amount * (speckle(x // 2, y // 2, seed) + speckle(x, y, seed + 1) / 2))


def _masonry(code: int, width: int, height: int, stagger: int, seed: int) -> Painter:
    def paint(x: int, y: int) -> Colour:
        row = y // height
        across = (x + row * stagger) % TILE
        joint = y % height == height - 1 or across % width == width - 1
        tone = 0.55 if joint else (1.08 if y % height == 0 else 1) - 0.22 * speckle(across // width, row, seed)
        return shade(_grain(code, 0.08, seed)(x, y), tone)

    return paint


def _fringed(top: Painter, below: Painter) -> Painter:
    def paint(x: int, y: int) -> Colour:
        depth = 4 + int(3 * speckle(x // 2, 0, 6))
        return top(x, y) if y < depth else shade(below(x, y), 0.65 if y == depth else 1)

    return paint


def _mossy(base: Painter) -> Painter:
    return lambda x, y: mix(base(x, y), _MOSS(x, y), 0.7 * smoothstep(0.1, 0.5, noise(x / 4, y / 4, seed=2)))


_GRASS, _MOSS, _EARTH = _grain(0x74AC58, 0.14, 1), _grain(0x5E9C58, 0.14, 2), _grain(0x8F6B52, 0.2, 3)
_BRICK = _masonry(0xB3A9A8, 8, 4, 4, 4)
TILES: dict[str, Painter] = {
    "grass": _GRASS,
    "grass side": _fringed(_GRASS, _EARTH),
    "moss": _MOSS,
    "moss side": _fringed(_MOSS, _EARTH),
    "earth": _EARTH,
    "sand": _grain(0xE6CE9E, 0.1, 5),
    "rock": lambda x, y: shade(_grain(0x8B879A, 0.12, 6)(x, y), 1 - 0.25 * speckle((x + y // 3 * 5) % TILE // 8, y // 3, 1)),
    "path": _masonry(0xC4B39E, 8, 8, 4, 7),
    "brick": _BRICK,
    "old brick": _mossy(_BRICK),
    "planks": _masonry(0xB08258, 16, 4, 5, 8),
    "hedge": _grain(0x3F8450, 0.42, 9),
    "tiles": _masonry(0xA9A6BA, 16, 16, 0, 10),
}


def block_tiles(block: Block) -> tuple[int, int, int]:
    """The atlas tiles of a block's top, sides and bottom."""
    name, names = block.name.lower().replace("_", " "), list(TILES)
    if f"{name} side" in TILES:
        return names.index(name), names.index(f"{name} side"), names.index("earth")
    return (names.index(name),) * 3


def atlas() -> bytes:
    painters = list(TILES.values())

    def pixel(x: int, y: int) -> bytes:
        tile = y // TILE * ATLAS_COLUMNS + x // TILE
        return srgb_bytes(painters[tile % len(painters)](x % TILE, y % TILE))

    return png.encode(TILE * ATLAS_COLUMNS, TILE * ATLAS_COLUMNS, pixel)


def _gradient(stops: list[tuple[float, Colour]], at: float) -> Colour:
    for (start, low), (end, high) in zip(stops, stops[1:]):
        if at < end:
            return mix(low, high, max(at - start, 0) / (end - start))
    return stops[-1][1]


def sky() -> bytes:
    """A panorama of dusk, with the sunset in the middle of the picture."""
    width, height = 1536, 768
    sunward = [(0, rgb(0xFFA860)), (3, rgb(0xE87C5C)), (8, rgb(0x9C5480)), (18, rgb(0x484080)), (55, rgb(0x222C60))]
    away = [(0, rgb(0x7E5C8C)), (5, rgb(0x5C4C88)), (16, rgb(0x343C78)), (55, rgb(0x222C60))]
    sun, lit_cloud, dark_cloud, haze = shade(rgb(0xFFD8A0), SKY_HEADROOM), rgb(0xFF9478), rgb(0x5A4880), rgb(0x3A3868)

    def light(x: int, y: int) -> Colour:
        bearing, elevation = 360 * ((x + 0.5) / width - 0.5), 180 * (0.5 - (y + 0.5) / height)
        if elevation < -12 or elevation > 55:
            return haze if elevation < 0 else away[-1][1]
        warmth = math.cos(math.radians(bearing / 2)) ** 8
        colour = mix(_gradient(away, elevation), _gradient(sunward, elevation), warmth)
        if elevation < 0:
            return mix(colour, haze, smoothstep(0, -12, elevation))
        from_sun = math.hypot(bearing, elevation - 4)
        colour = mix(colour, sun, max(smoothstep(2.0, 1.6, from_sun), 0.3 * math.exp(-from_sun / 4)))
        # Clouds thin out before the picture's seam.
        band = smoothstep(2, 8, elevation) * smoothstep(40, 18, elevation) * smoothstep(180, 160, abs(bearing))
        if band:
            cloud = fractal(bearing / 20, math.sqrt(elevation) * 2.6 + bearing / 90, seed=12, octaves=4)
            tint = mix(dark_cloud, lit_cloud, (0.15 + 0.85 * warmth) * smoothstep(36, 4, elevation))
            colour = mix(colour, tint, 0.75 * band * smoothstep(0.05, 0.35, cloud))
        return colour

    return png.encode(width, height, lambda x, y: srgb_bytes(shade(light(x, y), 1 / SKY_HEADROOM)))


def _shallows(terrain: Terrain) -> bytes:
    """The sea's colour, which pales towards the shore and ends in foam."""
    per_metre, reach = 4, 4
    size = 2 * CHARTED * per_metre
    land = {(x, z) for x, y, z in terrain.blocks if y == 3}
    shore = [(x, z) for x, z in land if not {(x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1)} <= land]
    distances: dict[tuple[int, int], float] = {}
    for x, z in shore:
        for i, j in product(range(-reach * per_metre - 2, reach * per_metre + 2), repeat=2):
            distance = math.hypot(max(abs(i + 0.5) / per_metre - 0.5, 0), max(abs(j + 0.5) / per_metre - 0.5, 0))
            texel = ((x + CHARTED) * per_metre + i, (z + CHARTED) * per_metre + j)
            distances[texel] = min(distance, distances.get(texel, reach))

    def pixel(x: int, y: int) -> bytes:
        distance = distances.get((x, y), reach)
        water = mix(rgb(0x2A8C98), DEEP_WATER, smoothstep(-1, reach, distance))
        return srgb_bytes(mix(water, rgb(0xCFE8E8), 0.6 * smoothstep(0.4, 0.1, distance)))

    return png.encode(size, size, pixel)


def _paper() -> bytes:
    """Brightest level with the flame, and crossed by ribs."""
    rows = 64

    def pixel(_x: int, y: int) -> bytes:
        glow = 0.2 + 0.8 * math.sin(math.pi * (y + 0.5) / rows) ** 2
        return srgb_bytes(shade(WHITE, glow * (0.6 if y % 8 == 0 else 1)))

    return png.encode(2, rows, pixel)


def materials(terrain: Terrain) -> dict[str, Material]:
    paper = _paper()
    return {
        "Painted": Material(),
        "Sea": Material(roughness=0.18, texture=_shallows(terrain)),
        "Reflection": Material(roughness=1),
        "Window": Material(glow=LANTERNS["amber"], glow_strength=2.0),
        "Ember": Material(glow=rgb(0xFF8A30), glow_strength=8.0),
        **{f"Paper {name}": Material(glow=glow, glow_strength=2.6, glow_texture=paper) for name, glow in LANTERNS.items()},
    }
